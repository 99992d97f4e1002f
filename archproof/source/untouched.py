"""Finds the files that are as git last saw them, by their stat alone, as git itself does.

`git status` and `git diff-files` would say so too, but they may run a repository's filters.
"""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from archproof.source.git import Git, path_text

# git does not promise this layout. A row that differs is not matched, and its file is read instead.
_ROW = re.compile(
    rb"100\d{3} (\w+) 0\t([^\0]+)\0  ctime: (\d+):(\d+)\n  mtime: (\d+):(\d+)\n"
    rb"  dev: \d+\tino: (\d+)\n[^\n]*\n  size: (\d+)\t"
)
_SECOND = 1_000_000_000
_INODE_MASK = 0xFFFFFFFF  # the index keeps only these bits of an inode's number


def untouched_ids(git: Git, index_file: Path) -> dict[str, str]:
    """Maps each unchanged file to its object id in the index."""
    rows = _untouched(git, index_file, _index_rows(git))
    return {path_text(path): object_id.decode() for object_id, path in rows}


def tracked_and_touched(git: Git) -> tuple[str, str]:
    """The files in git's index, and those of them that may have changed, each joined by NUL."""
    index_file = git.root / os.fsdecode(git.run("rev-parse", "--git-path", "index").rstrip(b"\n"))
    rows = _index_rows(git)
    tracked = {row[1] for row in rows}
    touched = tracked.difference(path for _, path in _untouched(git, index_file, rows))
    return path_text(b"\0".join(tracked)), path_text(b"\0".join(touched))


def _index_rows(git: Git) -> list[tuple[bytes, ...]]:
    return _ROW.findall(git.run("ls-files", "-z", "--stage", "--debug"))


def _untouched(
    git: Git, index_file: Path, rows: list[tuple[bytes, ...]]
) -> Iterator[tuple[bytes, bytes]]:
    try:
        written = os.stat(index_file).st_mtime_ns // _SECOND
    except OSError:
        return
    root = os.fsencode(git.root) + b"/"
    for object_id, path, *numbers in rows:
        changed, changed_ns, modified, modified_ns, inode, size = map(int, numbers)
        # An edit in the second in which the index was written may have left the same stamps.
        if modified >= written:
            continue
        try:
            now = os.lstat(root + path)
        except OSError:
            continue
        if (
            now.st_ctime_ns == changed * _SECOND + changed_ns
            and now.st_mtime_ns == modified * _SECOND + modified_ns
            and now.st_ino & _INODE_MASK == inode
            and now.st_size == size
        ):
            yield object_id, path
