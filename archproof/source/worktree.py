"""The files on disk, in a git checkout or a plain folder."""

import os
import stat
from pathlib import Path

from archproof.source import MAX_FILE_BYTES, Blob, TooLarge, Unreadable
from archproof.source.git import Git
from archproof.source.objects import ObjectReader
from archproof.source.scan import DiskScan, Stamp, stamp_of

# Neither follow a link nor wait on a pipe that took a file's place since the scan.
_OPEN_FLAGS = os.O_RDONLY | sum(
    getattr(os, name, 0) for name in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY")
)


class WorkTree:
    def __init__(self, root: Path, scan: DiskScan, known_ids: dict[str, tuple[Stamp, str]]) -> None:
        """`known_ids` outlives this object, so that an unchanged file is not hashed again."""
        self.listing = scan.listing
        self._root = os.fsencode(root) + b"/"
        self._scan = scan
        self._known_ids = known_ids
        self._objects = ObjectReader(Git(root)) if scan.sparse else None

    def content_id(self, path: str) -> str:
        if path in self._scan.sparse:
            return self._scan.sparse[path]
        known = self._known_ids.get(path)
        try:
            if known and known[0] == stamp_of(os.lstat(self._on_disk(path))):
                return known[1]
        except OSError as error:
            raise Unreadable(error.strerror) from error
        return self.read(path).id

    def read(self, path: str) -> Blob:
        if self._objects and path in self._scan.sparse:
            return self._objects.read(self._scan.sparse[path])
        try:
            with open(os.open(self._on_disk(path), _OPEN_FLAGS), "rb", buffering=0) as file:
                status = os.fstat(file.fileno())
                if not stat.S_ISREG(status.st_mode):
                    raise Unreadable("it is not a regular file")
                if status.st_size > MAX_FILE_BYTES:
                    raise TooLarge.at(status.st_size)
                stamp = stamp_of(status)
                blob = Blob.of(file.readall(), self._scan.hash_name)
        except OSError as error:
            raise Unreadable(error.strerror) from error
        if stamp:
            self._known_ids[path] = stamp, blob.id
        return blob

    def _on_disk(self, path: str) -> bytes:
        if path not in self.listing.files:
            raise Unreadable("there is no such file")
        return self._root + (self._scan.raw_names.get(path) or path.encode())
