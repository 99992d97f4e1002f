"""A commit or the index, read from git's object store without a checkout."""

import os
import subprocess
import threading
import weakref
from collections.abc import Sequence

from archproof.model.errors import ArchproofError
from archproof.source import MAX_FILE_BYTES, Blob, Listing, TooLarge, Unreadable
from archproof.source.git import Git, path_text

SYMLINK_MODE, SUBMODULE_MODE = b"120000", b"160000"
_FEW_PATHS = 100


class ObjectReader:
    """One `git cat-file` process, started at the first read."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._process: subprocess.Popen[bytes] | None = None
        self._owner = 0
        self._lock = threading.Lock()

    def read(self, object_id: str) -> Blob:
        with self._lock:
            if self._process is None or self._owner != os.getpid():  # a fork needs its own pipes
                self._process, self._owner = self._git.start("cat-file", "--batch"), os.getpid()
                weakref.finalize(self, _stop, self._process)
            requests, answers = self._process.stdin, self._process.stdout
            assert requests and answers
            try:
                requests.write(f"{object_id}\n".encode())
                requests.flush()
                size = int(answers.readline().split()[2])
            except (OSError, IndexError):
                raise ArchproofError(
                    "git_failed",
                    f"git has no object {object_id} in {self._git.root}."
                    " If this is a partial clone, run `git fetch --refetch --no-filter`",
                ) from None
            if size <= MAX_FILE_BYTES:
                return Blob(object_id, answers.read(size + 1)[:-1])
            for offset in range(0, size + 1, MAX_FILE_BYTES):
                answers.read(min(MAX_FILE_BYTES, size + 1 - offset))
            raise TooLarge.at(size)


def _stop(process: "subprocess.Popen[bytes]") -> None:
    with process:
        process.kill()


class GitTree:
    def __init__(self, git: Git, entries: list[tuple[bytes, bytes, bytes]]) -> None:
        """Each entry is a mode, an object id and a path."""
        self._objects = ObjectReader(git)
        self._ids: dict[str, str] = {}
        links, submodules = {}, {}
        for mode, object_id, raw in entries:
            if mode == SYMLINK_MODE:
                links[path_text(raw)] = path_text(self._objects.read(object_id.decode()).content)
            elif mode == SUBMODULE_MODE:
                submodules[path_text(raw)] = object_id.decode()
            else:
                self._ids[path_text(raw)] = object_id.decode()
        self.listing = Listing(self._ids, links, submodules)

    @classmethod
    def of_commit(cls, git: Git, commit: str | None, only: Sequence[str] = ()) -> "GitTree":
        """With no commit, returns the empty tree that comes before the first one.

        It may leave out all but the paths in `only`, which is quicker if they are few.
        """
        is_few = len(only) <= _FEW_PATHS and all(map(str.isascii, only))
        paths = [f"./{path}" for path in only if is_few]
        rows = _rows(git.run("ls-tree", "-r", "-z", commit, *paths)) if commit else []
        return cls(git, [(mode, object_id, path) for (mode, _, object_id), path in rows])

    @classmethod
    def of_index(cls, git: Git) -> "GitTree":
        rows = _rows(git.with_inherited_index().run("ls-files", "--stage", "-z"))
        for (_, _, stage), path in rows:
            if stage != b"0":
                message = f"'{path_text(path)}' has a merge conflict; resolve and stage it first"
                raise ArchproofError("git_failed", message)
        return cls(git, [(mode, object_id, path) for (mode, object_id, _), path in rows])

    def content_id(self, path: str) -> str:
        if path not in self._ids:
            raise Unreadable("there is no such file")
        return self._ids[path]

    def read(self, path: str) -> Blob:
        return self._objects.read(self.content_id(path))


def _rows(output: bytes) -> list[tuple[list[bytes], bytes]]:
    split = (row.partition(b"\t") for row in output.split(b"\0") if row)
    return [(fields.split(), path) for fields, _, path in split]
