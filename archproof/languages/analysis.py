"""What a language module is given, and what it must provide.

A language works in two steps. A `Reader` reduces one file, alone, to plain values; that step is
cached by content and runs in parallel. An `Analyser` then resolves those values against the rest
of the repository.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from archproof.languages.technologies import DriverTable
from archproof.model.facts import FactKind, FileFacts
from archproof.source import Source

T = TypeVar("T")


class Reader(NamedTuple, Generic[T]):
    """A pure, thread-safe function of a file's suffix (such as ".tsx") and bytes.

    Its result is stored with `marshal`, so it may hold only None, bool, int, str, bytes, and
    plain tuples, lists and dicts (a TypedDict is one, a NamedTuple is not).
    """

    name: str
    read: Callable[[str, bytes], T]
    is_slow: bool = False  # a few files are then worth another process


class Project(Protocol):
    """The repository around a file. Paths are relative to its root and use `/`.

    Whatever is read through it is remembered, and an analyser is discarded once any of that, or
    the set of paths, changes. An analyser may therefore keep what it derives from a project.
    """

    @property
    def paths(self) -> Set[str]:
        """Every file, of any type."""

    @property
    def directories(self) -> Set[str]:
        """Every directory with a file below it. The root is ""."""

    def named(self, basename: str) -> Sequence[str]:
        """Returns the files with this last segment, sorted."""

    def with_suffix(self, suffix: str) -> Sequence[str]:
        """Returns the files whose name ends in this one suffix, such as ".csproj", sorted."""

    def text(self, path: str) -> str | None:
        """Returns a manifest's text, or None if it is absent or unreadable."""

    def drivers(self, ecosystem: str) -> DriverTable:
        """Returns the table `drivers/<ecosystem>.toml`, with the rows that the repository adds."""

    def summaries(self, reader: Reader[T], paths: Sequence[str]) -> Mapping[str, T]:
        """Returns what `reader` makes of other files. Unreadable ones are left out."""


class SourceFile(Protocol):
    """The file that is being analysed. An analyser must keep nothing that it reads from it."""

    @property
    def path(self) -> str: ...

    def summary(self, reader: Reader[T]) -> T: ...


class Analyser(Protocol):
    @property
    def reader(self) -> Reader[Any]:
        """The reader that every file needs. It is run ahead, in parallel."""

    def analyse(self, file: SourceFile, kinds: Set[FactKind]) -> FileFacts:
        """Returns the file's facts of these kinds in source order, and all of its gaps."""


class ClientFilter(Protocol):
    """Rules out files that cannot call another service, which spares a check reading them again."""

    def may_use_client(self, imports: FileFacts) -> bool: ...

    def may_wrap_client(self, source: Source, paths: Iterable[str]) -> bool:
        """Whether these files, or any that they import, could use a client."""
