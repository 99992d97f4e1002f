"""Finds the files that are as git last saw them, by their stat alone, as git itself does.

`git status` and `git diff-files` would say so too, but they may run a repository's filters.
"""

import os
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from archproof.source.git import Git, path_text
from archproof.source.scan import SECOND_NS, Stamp, stamp_of

# git does not promise this layout. A row that differs is not matched, and its file is read instead.
_ROW = re.compile(
    rb"1[02]0\d{3} (\w+) 0\t([^\0]+)\0  ctime: (\d+):(\d+)\n  mtime: (\d+):(\d+)\n"
    rb"  dev: \d+\tino: (\d+)\n[^\n]*\n  size: (\d+)\t"
)
_INODE_MASK = 0xFFFFFFFF  # the index keeps only these bits of an inode's number


class GitIndex(NamedTuple):
    root: bytes  # It ends in a slash.
    paths: list[bytes]
    object_ids: list[bytes]
    stamps: list[Stamp | None]  # None where a stamp proves nothing

    def untouched_ids(self) -> dict[str, str]:
        """Maps each unchanged file to its object id."""
        touched, rows = set(self._touched()), zip(self.paths, self.object_ids, strict=True)
        return {path_text(path): known.decode() for path, known in rows if path not in touched}

    def tracked_and_touched(self) -> tuple[str, str]:
        """Its files, and those of them that may have changed, each joined by NUL."""
        return path_text(b"\0".join(self.paths)), path_text(b"\0".join(self._touched()))

    def _touched(self) -> Iterator[bytes]:
        root, lstat = self.root, os.lstat
        for path, stamp in zip(self.paths, self.stamps, strict=True):
            try:
                now = lstat(root + path)
            except OSError:
                yield path
                continue
            if stamp != (now.st_mtime_ns, now.st_ctime_ns, now.st_size, now.st_ino & _INODE_MASK):
                yield path


def git_index(git: Git) -> GitIndex:
    """Reads the index, unless this process has read it since it was last written."""
    name = os.fsdecode(git.run("rev-parse", "--git-path", "index").rstrip(b"\n"))
    try:
        status = os.stat(git.root / name)
    except OSError:
        return GitIndex(b"", [], [], [])
    stamp = stamp_of(status)
    return (_read if stamp else _read.__wrapped__)(git.root, status.st_mtime_ns // SECOND_NS, stamp)


@lru_cache(maxsize=4)
def _read(root: Path, written: int, _: Stamp | None) -> GitIndex:
    rows = _ROW.findall(Git(root).run("ls-files", "-z", "--stage", "--debug"))
    stamps = [
        # An edit in the second in which the index was written may have left the same stamp.
        None
        if (seconds := int(modified)) >= written
        else (
            seconds * SECOND_NS + int(modified_ns),
            int(changed) * SECOND_NS + int(changed_ns),
            int(size),
            int(inode),
        )
        for _, _, changed, changed_ns, modified, modified_ns, inode, size in rows
    ]
    return GitIndex(os.fsencode(root) + b"/", [r[1] for r in rows], [r[0] for r in rows], stamps)
