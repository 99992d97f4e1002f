"""What manifests and lock files say of the packages and projects that code depends on."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, Protocol

from archproof.model.facts import Fact, Gap

Scope = Literal["runtime", "dev", "optional", "peer"]


class Requirement(NamedTuple):
    """One entry of a manifest or a lock file."""

    name: str  # in its registry
    version: str | None  # as written. "" is any, and None is one that only the build can work out
    file: str
    line: int
    scope: Scope = "runtime"
    alias: str | None = None  # what code calls it, if the manifest renames it
    project: str | None = None  # the manifest that it refers to, if that is in the repository
    is_locked: bool = False  # `version` is then one version, whatever the notation

    @property
    def is_dev(self) -> bool:
        return self.scope == "dev"


class Declaration(NamedTuple):
    """How the manifests of a file declare a package that it imports."""

    package: str
    manifest: str | None  # the one that has the entry, or that lacks it
    scopes: frozenset[Scope]  # empty if it is undeclared
    is_certain: bool = True  # otherwise the entry's name only resembles the import's


class AllowedVersions(NamedTuple):
    """An entry that decides which version of a package is installed."""

    entry: Requirement
    lies_within: Callable[[str], bool]  # takes a rule's range
    is_certain: bool = True  # otherwise only another project of the same lock file may need it


class Manifests(Protocol):
    """A gap says why a question has no answer."""

    def declaration(self, path: str, imported: Fact) -> Declaration | Gap | None:
        """Returns None for an import that needs no entry, such as one of the standard library."""

    def why_imports_are_unmatched(self, path: str) -> str | None:
        """Says why no import of this file can be traced to an entry of a manifest."""

    def versions(self, path: str, pattern: str) -> Sequence[AllowedVersions | Gap]:
        """Returns what a code file may be built with, of the packages that match."""

    def references(self, manifest: str) -> Sequence[Requirement]:
        """Returns the entries that name another project of the repository."""
