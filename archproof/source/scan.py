"""Which files a folder holds now: those that git tracks or does not ignore."""

import os
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from archproof.formats.decoding import decode
from archproof.model.errors import ArchproofError
from archproof.source import Blob, Listing, hash_of
from archproof.source.git import Git, path_text
from archproof.source.objects import SUBMODULE_MODE, SYMLINK_MODE
from archproof.source.untracked import UntrackedFiles

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

Stamp = tuple[int, int, int, int]
Entries = dict[bytes, Literal["file", "link", "directory", "other"]]

# A second change within a file system's clock tick leaves the same stamp, so a young stamp
# proves nothing. The coarsest clock in use (FAT) ticks every two seconds. One that gives fractions
# of a second ticks at least every 16 ms.
SECOND_NS = 1_000_000_000
_TICK_NS, _FINE_TICK_NS = 2 * SECOND_NS, SECOND_NS // 5
_PATH = re.compile(rb"\t([^\0]*)")  # in a row of the index
_LINK_ROW = re.compile(rb" %s (\w+) 0\t([^\0]*)" % SYMLINK_MODE)
_LONGEST_LINK = 4096
# Where there is no git to ask, these are never the project's own source.
_NEVER_SOURCE = frozenset({b".git", b".hg", b".svn", b"node_modules", b"__pycache__"})


def stamp_of(status: os.stat_result, read_at_ns: int | None = None) -> Stamp | None:
    """Returns what stays equal while a file is unchanged, or None if it is too young to tell.

    `read_at_ns` is for a file that was read before its stat was taken.
    """
    modified, changed = status.st_mtime_ns, status.st_ctime_ns
    tick = _FINE_TICK_NS if modified % SECOND_NS and changed % SECOND_NS else _TICK_NS
    if (read_at_ns or time.time_ns()) - max(modified, changed) < tick:
        return None
    return modified, changed, status.st_size, status.st_ino


class DiskScan(NamedTuple):
    listing: Listing
    raw_names: dict[str, bytes]  # for the names that are not plain ASCII
    sparse: dict[str, str]  # files that a sparse checkout left out, with their object ids
    directories: dict[bytes, Entries]  # all that each visited directory held; keys end in /
    hash_name: str = "sha1"  # of the repository's object ids


def entries_of(folder: bytes) -> Entries:
    try:
        with os.scandir(folder) as entries:
            return {
                entry.name: "file"
                if entry.is_file(follow_symlinks=False)
                else "link"
                if entry.is_symlink()
                else "directory"
                if entry.is_dir()
                else "other"
                for entry in entries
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
        self.submodules: dict[str, str] = {}
        self.sparse: dict[str, str] = {}
        self.directories: dict[bytes, Entries] = {}

    def entries(self, directory: bytes) -> Entries:
        """Returns nothing unless every step to `directory` is a real directory, not a symlink."""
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
            self.links[path_text(path)] = path_text(text).replace(os.sep, "/")

    def take_for_link(self, path: bytes, object_id: bytes) -> None:
        """On Windows, git checks a symlink out as a file that holds its text."""
        with suppress(OSError, ValueError), open(self.root + path, "rb") as file:
            text = file.read(_LONGEST_LINK)
            if Blob.of(text, hash_of(object_id)).id == object_id.decode():
                self.files.remove(path)
                self.links[path_text(path)] = path_text(text)

    def result(self) -> DiskScan:
        joined = b"\0".join(self.files)
        names = path_text(joined).split("\0") if joined else []
        unusual = () if joined.isascii() else (raw for raw in self.files if not raw.isascii())
        raw_names = {path_text(raw): raw for raw in unusual}
        listing = Listing([*names, *self.sparse], self.links, self.submodules)
        return DiskScan(listing, raw_names, self.sparse, self.directories)


def scan_checkout(git: Git) -> DiskScan:
    collector = _Collector(git.root)
    index = git.run("ls-files", "-z", "-t", "--stage")
    tracked = dict(zip(_PATH.findall(index), index.split(b"\0"), strict=False))
    for path in _take_plain_files(collector, tracked, git):
        row, cut = tracked.get(path, b""), path.rfind(b"/") + 1
        if path.endswith(b"/") or row[2:8] == SUBMODULE_MODE:
            collector.submodules[path_text(path.rstrip(b"/"))] = (
                row.split()[2].decode() if row else ""
            )
            continue
        entries = collector.entries(path[:cut])
        kind = entries.get(path[cut:])
        if kind is None and row.startswith(b"S") and row[2:8] != SYMLINK_MODE:
            collector.sparse[path_text(path)] = row.split()[2].decode()
        elif kind is None and entries and os.path.isfile(collector.root + path):
            collector.add(path, "file")  # a file system that folds case or accents
        else:
            collector.add(path, kind)
    for object_id, path in _LINK_ROW.findall(index):
        cut = path.rfind(b"/") + 1
        if collector.entries(path[:cut]).get(path[cut:]) == "file":
            collector.take_for_link(path, object_id)
    first_id = index[:100].split()[2] if index else b""
    return collector.result()._replace(hash_name=hash_of(first_id))


def _take_plain_files(collector: _Collector, tracked: Iterable[bytes], git: Git) -> list[bytes]:
    """Adds the tracked files that still are files. Returns the rest, and the untracked paths."""
    unseen = set(tracked)
    folders = _folders_of(unseen)
    with UntrackedFiles(git) as untracked:
        for folder in sorted(folders):
            for name, kind in collector.entries(folder).items():
                path = folder + name
                if kind == "file" and path in unseen:
                    unseen.remove(path)
                    collector.files.append(path)
                elif (kind != "directory" or path + b"/" not in folders) and name != b".git":
                    untracked.look_at(path)
        return [*unseen, *untracked.result()]


def _folders_of(paths: Iterable[bytes]) -> set[bytes]:
    folders = {b""}
    for folder in {path[: path.rfind(b"/") + 1] for path in paths}:
        while folder not in folders:
            folders.add(folder)
            folder = folder[: folder.rfind(b"/", 0, -1) + 1]
    return folders


def scan_folder(root: Path) -> DiskScan:
    """Scans a folder outside git. Its .gitignore files still count."""
    from pathspec import GitIgnoreSpec

    collector = _Collector(root)
    pending: list[tuple[bytes, list[tuple[bytes, GitIgnoreSpec]]]] = [(b"", [])]
    while pending:
        directory, rules = pending.pop()
        entries = collector.entries(directory)
        if directory and b"pyvenv.cfg" in entries:
            continue
        if entries.get(b".gitignore") == "file":
            rules = [(directory, _ignore_rules(collector.root + directory + b".gitignore")), *rules]
        for name, kind in entries.items():
            path = directory + name + (b"/" if kind == "directory" else b"")
            if name in _NEVER_SOURCE or _is_ignored(path, rules):
                continue
            if kind == "directory":
                pending.append((path, rules))
            collector.add(path, kind)
    return collector.result()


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
