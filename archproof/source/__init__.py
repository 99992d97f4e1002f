"""Where files come from: a working tree, the index, a commit, or unsaved text over one of them."""

import hashlib
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import count
from typing import NamedTuple, Protocol

MAX_FILE_BYTES = 16 * 1024 * 1024
_MAX_LINK_HOPS = 40
_listing_numbers = count()


class Unreadable(Exception):
    """One file cannot be read. The message says why."""


class TooLarge(Unreadable):
    @classmethod
    def at(cls, size: int) -> "TooLarge":
        return cls(f"it has {size:,} bytes, and the limit is {MAX_FILE_BYTES:,}")


class Blob(NamedTuple):
    id: str
    content: bytes

    @classmethod
    def of(cls, content: bytes, hash_name: str = "sha1") -> "Blob":
        """Uses git's own id, so that a working tree and its commits share one cache."""
        digest = hashlib.new(hash_name, b"blob %d\0" % len(content), usedforsecurity=False)
        digest.update(content)
        return cls(digest.hexdigest(), content)


def hash_of(object_id: bytes) -> str:
    """Names the hash of the repository that has an object with this id."""
    return "sha256" if len(object_id) == 64 else "sha1"


class Listing:
    """The names of a source's files. While they stay the same, a source returns the same object."""

    def __init__(
        self,
        files: Iterable[str],
        links: Mapping[str, str],
        submodules: Mapping[str, str] | None = None,
    ) -> None:
        self.files = frozenset(files)  # regular files only
        self.links = dict(links)  # each symlink's text
        self.submodules = dict(submodules or {})  # each one's commit, if git has recorded it
        self._number = next(_listing_numbers)
        self._matching: dict[object, list[str]] = {}

    def same_as(self, other: "Listing") -> bool:
        """Two that prove the same share a number from then on, since a server asks again."""
        mine, theirs = ((each.files, each.links, each.submodules) for each in (self, other))
        if self._number != other._number and mine != theirs:
            return False
        self._number = other._number = min(self._number, other._number)
        return True

    @cached_property
    def ordered(self) -> list[str]:
        return sorted(self.files)

    @cached_property
    def digest(self) -> str:
        names = "\0".join([*self.ordered, repr(sorted(self.links.items()))])
        return hashlib.sha256(names.encode("utf-8", "surrogatepass")).hexdigest()

    @cached_property
    def by_suffix(self) -> Mapping[str, list[str]]:
        """Groups the files, in no order. Those without a suffix are under the empty one."""
        groups: dict[str, list[str]] = defaultdict(list)
        for path in self.files:
            suffix = path[path.rfind(".") :] if "." in path else ""
            groups["" if "/" in suffix else suffix].append(path)
        return dict(groups)

    @cached_property
    def directories(self) -> frozenset[str]:
        return directories_of(self.files)

    def matching(self, pattern: re.Pattern[str], suffixes: tuple[str, ...]) -> list[str]:
        """The files with one of the suffixes whose paths have a match. The answer is kept."""
        if (pattern, suffixes) not in self._matching:
            paths = (path for suffix in suffixes for path in self.by_suffix.get(suffix, ()))
            self._matching[pattern, suffixes] = sorted(filter(pattern.search, paths))
        return self._matching[pattern, suffixes]

    def follow(self, path: str) -> str | None:
        """Resolves symlinks by their text alone. Returns None if `path` leads out of the tree."""
        done: list[str] = []
        pending, hops = path.split("/")[::-1], 0
        while pending:
            segment = pending.pop()
            if segment == "..":
                if not done:
                    return None
                done.pop()
            elif segment not in ("", "."):
                target = self.links.get("/".join([*done, segment]))
                if target is None:
                    done.append(segment)
                elif posixpath.isabs(target) or (hops := hops + 1) > _MAX_LINK_HOPS:
                    return None
                else:
                    pending += target.split("/")[::-1]
        return "/".join(done)

    @cached_property
    def aliases(self) -> dict[str, str]:
        """Maps each other name that a symlink gives a file to the file's own name."""
        aliases = {}
        for link in self.links:
            target = self.follow(link)
            if target in self.files:
                aliases[link] = target
            elif target in self.directories and target and not link.startswith(f"{target}/"):
                below = (file for file in self.ordered if file.startswith(f"{target}/"))
                aliases.update({link + file[len(target) :]: file for file in below})
        return aliases


def directories_of(paths: Iterable[str]) -> frozenset[str]:
    directories = {""}
    for directory in {path.rpartition("/")[0] for path in paths}:
        while directory not in directories:
            directories.add(directory)
            directory = directory.rpartition("/")[0]
    return frozenset(directories)


class Source(Protocol):
    """One state of a repository's files. `content_id` and `read` may raise `Unreadable`."""

    @property
    def listing(self) -> Listing: ...

    def content_id(self, path: str) -> str: ...

    def read(self, path: str) -> Blob: ...
