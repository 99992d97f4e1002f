"""Folders of the repository, whose root is "". One outside it starts with ".." or "/"."""

import posixpath
import re
from collections.abc import Iterator

_OUTSIDE = re.compile(r"\.\.(/|$)|/")
_DRIVE = re.compile(r"[A-Za-z]:")


def join(folder: str, relative: str) -> str:
    """Joins a path from a manifest, which may have been written on Windows, to a folder."""
    relative = relative.replace("\\", "/")
    path = posixpath.normpath(posixpath.join("/" if _DRIVE.match(relative) else folder, relative))
    return "" if path == "." else path


def parent(path: str) -> str:
    return path.rpartition("/")[0]


def upwards(folder: str) -> Iterator[str]:
    """`folder` and each one above it, up to the repository's root."""
    while folder:
        yield folder
        folder = parent(folder)
    yield ""


def is_outside(path: str) -> bool:
    return _OUTSIDE.match(path) is not None
