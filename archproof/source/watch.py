"""Tells a long-lived process whether a scan still holds, far more cheaply than a new scan."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from archproof.source.git import Git, path_text
from archproof.source.inotify import FolderEvents
from archproof.source.scan import DiskScan, Entries, Stamp, entries_of, stamp_of

_ABSENT: Stamp = (0, 0, 0, 0)
_FOLDERS_WORTH_INOTIFY = 500


def stamp_at(
    path: bytes | Path, follows_links: bool = False, read_at_ns: int | None = None
) -> Stamp | None:
    try:
        return stamp_of(os.stat(path, follow_symlinks=follows_links), read_at_ns)
    except OSError:
        return _ABSENT


class Watch:
    def __init__(
        self, root: Path, scan: DiskScan, git: Git | None, git_files: Iterable[Path], began_ns: int
    ) -> None:
        """`git_files` are the files outside the tree that decide what git lists.

        The scan began at `began_ns`, so it may have missed any change since then.
        """
        self._root = os.fsencode(root) + b"/"
        self._directories: dict[bytes, tuple[Stamp | None, Entries]] = {
            directory: (None, entries) for directory, entries in scan.directories.items()
        }
        # Windows keeps no ctime, on which the stamps rely, so there every request scans.
        is_possible = sys.platform != "win32"
        self._is_reliable = is_possible and (git is None or self._cover_unlisted(scan, git))
        ignore_files = [
            self._root + directory + b".gitignore"
            for directory, (_, entries) in self._directories.items()
            if b".gitignore" in entries
        ]
        links = [self._root + link.encode() for link in scan.listing.links]
        # Once an untracked repository loses its `.git`, git lists the files in it.
        untracked = (path for path, commit in scan.listing.submodules.items() if not commit)
        inner_gits = [self._root + path.encode() + b"/.git" for path in untracked]
        files = [(path, False) for path in (*ignore_files, *links, *inner_gits)]
        files += ((os.fsencode(path), True) for path in git_files)  # Dotfiles are often symlinks.
        self._files = {file: stamp_at(*file, began_ns) for file in files}
        self._wants_events = len(self._directories) >= _FOLDERS_WORTH_INOTIFY
        self._events: FolderEvents | None = None
        self._suspect: set[bytes] = set()  # an event comes only once, and listing a folder may fail

    def unchanged(self) -> bool:
        if not self._is_reliable:
            return False
        if any(stamp is None or stamp != stamp_at(*file) for file, stamp in self._files.items()):
            return False
        try:
            self._suspect.update(self._touched())
        except OSError:
            self._is_reliable = False
            return False
        for directory in list(self._suspect):
            now, entries = stamp_at(self._root + directory), self._directories[directory][1]
            # Saving through a temporary file touches the folder and leaves the same names.
            if entries_of(self._root + directory) != entries:
                return False
            self._directories[directory] = now, entries
            self._suspect.remove(directory)
        return True

    def _touched(self) -> Iterable[bytes]:
        if self._events and (touched := self._events.touched()) is not None:
            return touched
        self._events = None
        if self._wants_events:  # before the stamps, so that no change falls between the two
            self._events = FolderEvents.of(self._root, self._directories)
            self._wants_events = self._events is not None
        return self._with_new_stamps()

    def _with_new_stamps(self) -> list[bytes]:
        """Lists the folders whose stamps changed. Relative paths make each lstat cheaper."""
        root = os.open(self._root, os.O_RDONLY)
        try:
            return [
                directory
                for directory, (stamp, _) in self._directories.items()
                if stamp is None
                or (status := os.lstat(directory or b".", dir_fd=root)).st_ctime_ns != stamp[1]
                or status.st_mtime_ns != stamp[0]
                or status.st_ino != stamp[3]
            ]
        finally:
            os.close(root)

    def _cover_unlisted(self, scan: DiskScan, git: Git) -> bool:
        """Adds the folders in which git listed nothing, since a new file may appear there.

        Returns false if a file is neither listed nor ignored, since it came while the scan ran.
        """
        listing = scan.listing
        listed = listing.files.union(listing.links, listing.submodules)
        pending = list(self._directories)
        while pending:
            unlisted = {
                directory + name: kind
                for directory in pending
                for name, kind in self._directories[directory][1].items()
                if kind != "other"
                and name != b".git"
                and path_text(directory + name) not in listed
                and directory + name + b"/" not in self._directories
            }
            pending = []
            for path in unlisted.keys() - git.ignored(list(unlisted)) if unlisted else ():
                if unlisted[path] != "directory":
                    return False
                self._directories[path + b"/"] = None, entries_of(self._root + path)
                pending.append(path + b"/")
        return True
