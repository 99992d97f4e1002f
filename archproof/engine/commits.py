"""A commit's files, in a form that a server can keep for any number of repositories."""

from functools import lru_cache

from archproof.model.errors import ArchproofError
from archproof.source import Blob
from archproof.source.git import Git
from archproof.source.objects import GitTree, ObjectReader

_MOST_READERS = 16  # each is a git process with three pipes


class CachedCommit:
    def __init__(self, git: Git, commit: str | None) -> None:
        self.git = git
        tree = GitTree.of_commit(git, commit)
        self.listing, self.content_id = tree.listing, tree.content_id
        self._config_files: dict[str, bytes] = {}

    def read(self, path: str) -> Blob:
        try:
            return _reader_of(self).read(self.content_id(path))
        except ArchproofError:
            stop_readers()  # the reader's process may have died
            raise

    def config_file(self, path: str) -> bytes:
        """Reads and remembers one of the few files that every request needs, such as the spec."""
        if path not in self._config_files:
            self._config_files[path] = self.read(path).content
        return self._config_files[path]


def stop_readers() -> None:
    """Ends git's processes, which keep their repositories open. The next read starts another."""
    _reader_of.cache_clear()


@lru_cache(maxsize=_MOST_READERS)
def _reader_of(commit: CachedCommit) -> ObjectReader:
    return ObjectReader(commit.git)
