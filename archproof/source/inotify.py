"""Learns from Linux's inotify which folders changed, so that a request need not stat each.

The kernel queues an event before the call that made the change returns, so none is ever late.
"""

import os
import sys
import weakref
from collections.abc import Collection
from pathlib import Path

# On other file systems, such as NFS or a virtual machine's shared folder, events can be missing.
_LOCAL_FILE_SYSTEMS = frozenset({"ext2", "ext3", "ext4", "xfs", "f2fs", "zfs", "tmpfs", "overlay"})
# The user's editor draws on the same allowance of watches.
_MOST_TREES = 4
_SHARE_OF_WATCHES = 16
_in_use: "weakref.WeakSet[FolderEvents]" = weakref.WeakSet()


class FolderEvents:
    def __init__(self, root: bytes, directories: Collection[bytes]) -> None:
        """All paths end in a slash, except that the root is the empty one among `directories`."""
        from inotify_simple import INotify, flags

        self._root, self._identity = root, _identity(root)
        self._queue = INotify(nonblocking=True)
        weakref.finalize(self, self._queue.close)
        self._is_folder = flags.ISDIR
        self._lost = flags.Q_OVERFLOW | flags.IGNORED | flags.DELETE_SELF | flags.MOVE_SELF
        wanted = flags.CREATE | flags.DELETE | flags.MOVED_FROM | flags.MOVED_TO | flags.ATTRIB
        wanted |= flags.DELETE_SELF | flags.MOVE_SELF | flags.ONLYDIR
        self._by_number = {
            self._queue.add_watch(root + directory, wanted): directory for directory in directories
        }
        self._watched = set(self._by_number.values())

    @classmethod
    def of(cls, root: bytes, directories: Collection[bytes]) -> "FolderEvents | None":
        """Returns None where inotify is missing, or cannot be trusted."""
        if sys.platform != "linux" or len(_in_use) >= _MOST_TREES:
            return None
        try:
            allowance = int(Path("/proc/sys/fs/inotify/max_user_watches").read_text())
            devices = {os.lstat(root + directory).st_dev for directory in directories}
            if len(directories) * _SHARE_OF_WATCHES > allowance or not devices <= _local_devices():
                return None
            events = cls(root, directories)
        except OSError:
            return None
        _in_use.add(events)
        # A folder that is mounted in two places would be reported in only one.
        return events if len(events._watched) == len(directories) else None

    def touched(self) -> set[bytes] | None:
        """Returns the folders whose entries changed since the last call, or None if unknown."""
        changed = set()
        for event in self._queue.read(timeout=0):
            if event.mask & self._lost:
                return None
            directory = self._by_number[event.wd]
            inner = directory + os.fsencode(event.name) + b"/"
            if event.mask & self._is_folder and inner in self._watched:
                return None  # another folder may have that name now
            changed.add(directory)
        return changed if _identity(self._root) == self._identity else None


def _identity(folder: bytes) -> tuple[int, int]:
    status = os.stat(folder)
    return status.st_dev, status.st_ino


def _local_devices() -> set[int]:
    devices = set()
    for row in Path("/proc/self/mountinfo").read_text(errors="replace").splitlines():
        mount, _, source = row.partition(" - ")
        if source.partition(" ")[0] in _LOCAL_FILE_SYSTEMS:
            major, minor = mount.split()[2].split(":")
            devices.add(os.makedev(int(major), int(minor)))
    return devices
