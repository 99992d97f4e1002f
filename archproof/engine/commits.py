"""A commit that a server keeps between requests, for any number of repositories."""

import threading
from collections import OrderedDict

from archproof.model.errors import ArchproofError
from archproof.source import Blob
from archproof.source.git import Git
from archproof.source.objects import GitTree, ObjectReader

_MOST_READERS = 16  # each is a git process with three pipes
_lock = threading.Lock()
_readers: OrderedDict["KeptCommit", ObjectReader] = OrderedDict()


class KeptCommit:
    def __init__(self, git: Git, commit: str | None) -> None:
        self._git = git
        revision = GitTree.of_commit(git, commit)
        self.listing, self.content_id = revision.listing, revision.content_id
        self._config_files: dict[str, bytes] = {}

    def read(self, path: str) -> Blob:
        with _lock:
            reader = _readers.setdefault(self, ObjectReader(self._git))
            _readers.move_to_end(self)
            if len(_readers) > _MOST_READERS:
                _readers.popitem(last=False)
        try:
            return reader.read(self.content_id(path))
        except ArchproofError:
            with _lock:
                _readers.pop(self, None)  # its process may have died
            raise

    def config_file(self, path: str) -> bytes:
        """One of the few that every request reads, such as the spec."""
        if path not in self._config_files:
            self._config_files[path] = self.read(path).content
        return self._config_files[path]
