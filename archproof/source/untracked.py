"""The files that git neither tracks nor ignores."""

import os
import subprocess

from archproof.source.git import Git

_COMMAND = ("ls-files", "-z", "--others", "--exclude-standard")
_MOST_NAMED = 200  # git compares each entry that it meets with each of them


class UntrackedFiles:
    """Asks git only about the entries that a scan could not account for, while those are few."""

    def __init__(self, git: Git) -> None:
        self._git = git
        self._paths: list[str] = []
        self._walk: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> "UntrackedFiles":
        return self

    def __exit__(self, *failure: object) -> None:
        if self._walk:
            with self._walk:
                self._walk.kill()

    def look_at(self, path: bytes) -> None:
        if self._walk is None:
            self._paths.append(os.fsdecode(path))
            # git and the disk may encode an accent differently, so git might not find this path.
            if len(self._paths) > _MOST_NAMED or not path.isascii():
                self._walk = self._git.start(*_COMMAND)  # it walks all folders, beside the scan

    def result(self) -> list[bytes]:
        """Returns the paths. A repository inside this one is listed as a folder, with a slash."""
        if self._walk is None and not self._paths:
            return []
        self._walk = self._walk or self._git.start(*_COMMAND, "--", *self._paths)
        return self._git.finish(self._walk, "ls-files").split(b"\0")[:-1]
