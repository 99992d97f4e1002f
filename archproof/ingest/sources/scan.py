"""Which files a folder holds now: those that git tracks or does not ignore."""

import os
import time
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from archproof.ingest.git import Git, path_text
from archproof.ingest.sources import Listing
from archproof.ingest.sources.objects import SUBMODULE_MODE, SYMLINK_MODE
from archproof.model.errors import ArchproofError
from archproof.model.text import decode

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

Stamp = tuple[int, int, int, int]
Entries = dict[bytes, Literal["file", "link", "directory", "other"]]

# A second change within a file system's clock tick leaves the same stamp, so a young stamp
# proves nothing. The coarsest clock in use (FAT) ticks every two seconds.
_TICK_NS = 2_000_000_000
# Where there is no git to ask, these are never the project's own source.
_NEVER_SOURCE = frozenset({b".git", b".hg", b".svn", b"node_modules", b"__pycache__"})


def stamp_of(status: os.stat_result) -> Stamp | None:
    """What must stay equal for a file to be unchanged, or None if it is too young to tell."""
    if time.time_ns() - max(status.st_mtime_ns, status.st_ctime_ns) < _TICK_NS:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


class Scan(NamedTuple):
    listing: Listing
    raw_names: dict[str, bytes]  # for the names that are not plain ASCII
    sparse: dict[str, str]  # files that a sparse checkout left out, with their object ids
    directories: dict[bytes, Entries]  # all that each visited directory held; keys end in /


def entries_of(folder: bytes) -> Entries:
    try:
        with os.scandir(folder) as found:
            return {
                entry.name: "file"
                if entry.is_file(follow_symlinks=False)
                else "link"
                if entry.is_symlink()
                else "directory"
                if entry.is_dir()
                else "other"
                for entry in found
            }
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        message = f"cannot list the folder {path_text(folder)}: {error.strerror}"
        raise ArchproofError("unreadable_path", message) from error


class _Collector:
    def __init__(self, root: Path) -> None:
        self.root = os.fsencode(root) + b"/"
        self.files: list[bytes] = []
        self.links: dict[str, str] = {}
        self.submodules: list[str] = []
        self.sparse: dict[str, str] = {}
        self.directories: dict[bytes, Entries] = {}

    def entries(self, directory: bytes) -> Entries:
        """Empty unless every step to `directory` is a real directory, not a symlink."""
        if directory not in self.directories:
            parent, slash, name = directory[:-1].rpartition(b"/")
            if directory and self.entries(parent + slash).get(name) != "directory":
                return {}
            self.directories[directory] = entries_of(self.root + directory)
        return self.directories[directory]

    def add(self, path: bytes, kind: str | None) -> None:
        if kind == "file":
            self.files.append(path)
        elif kind == "link":
            text = os.readlink(self.root + path)
            if text.startswith(self.root):  # an absolute link that stays inside
                text = os.path.relpath(text, os.path.dirname(self.root + path))
            self.links[path_text(path)] = path_text(text)

    def result(self) -> Scan:
        names = path_text(b"\0".join(self.files)).split("\0") if self.files else []
        raw_names = {path_text(raw): raw for raw in self.files if not raw.isascii()}
        listing = Listing([*names, *self.sparse], self.links, self.submodules)
        return Scan(listing, raw_names, self.sparse, self.directories)


def scan_checkout(git: Git) -> Scan:
    found = _Collector(git.root)
    found.entries(b"")
    by_directory: dict[bytes, dict[bytes, bytes]] = defaultdict(dict)
    listed = git.run("ls-files", "-z", "-t", "--stage", "--others", "--exclude-standard")
    for row in listed.split(b"\0")[:-1]:
        fields, _, path = (b"?", b"", row[2:]) if row[0] == ord("?") else row.partition(b"\t")
        if path.endswith(b"/") or fields[2:8] == SUBMODULE_MODE:
            found.submodules.append(path_text(path.rstrip(b"/")))
        else:
            cut = path.rfind(b"/") + 1
            by_directory[path[:cut]][path[cut:]] = fields
    # git lists what the index holds. The disk says which of those are still files.
    for directory, names in by_directory.items():
        entries = found.entries(directory)
        for name, fields in names.items():
            kind = entries.get(name)
            if kind is None and fields.startswith(b"S") and fields[2:8] != SYMLINK_MODE:
                found.sparse[path_text(directory + name)] = fields.split()[2].decode()
            elif kind is None and entries and os.path.isfile(found.root + directory + name):
                found.add(directory + name, "file")  # a file system that folds case or accents
            else:
                found.add(directory + name, kind)
    return found.result()


def scan_folder(root: Path) -> Scan:
    """A folder outside git. Its .gitignore files still count."""
    from pathspec import GitIgnoreSpec

    found = _Collector(root)
    pending: list[tuple[bytes, list[tuple[bytes, GitIgnoreSpec]]]] = [(b"", [])]
    while pending:
        directory, rules = pending.pop()
        entries = found.entries(directory)
        if directory and b"pyvenv.cfg" in entries:
            continue
        if entries.get(b".gitignore") == "file":
            rules = [(directory, _ignore_rules(found.root + directory + b".gitignore")), *rules]
        for name, kind in entries.items():
            path = directory + name + (b"/" if kind == "directory" else b"")
            if name in _NEVER_SOURCE or _is_ignored(path, rules):
                continue
            if kind == "directory":
                pending.append((path, rules))
            found.add(path, kind)
    return found.result()


def _ignore_rules(path: bytes) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    try:
        with open(path, "rb") as file:
            return GitIgnoreSpec.from_lines(decode(file.read()).splitlines())
    except (OSError, ValueError) as error:
        raise ArchproofError("invalid_file", f"cannot use {path_text(path)}: {error}") from error


def _is_ignored(path: bytes, nearest_first: "list[tuple[bytes, GitIgnoreSpec]]") -> bool:
    for directory, rules in nearest_first:
        verdict = rules.check_file(path_text(path[len(directory) :])).include
        if verdict is not None:
            return verdict
    return False
