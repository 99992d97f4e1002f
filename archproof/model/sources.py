"""What some rules read from a repository's files on demand. No snapshot holds it."""

from collections.abc import Mapping, Sequence, Set
from typing import TYPE_CHECKING, Protocol

from archproof.model.facts import Fact, Gap

if TYPE_CHECKING:
    from archproof.model.behaviour import Behaviour, Method
    from archproof.model.requirements import Manifests
    from archproof.model.symbols import Symbols
    from archproof.model.workflows import Workflow

CONFIGURATION_SUFFIXES = (".yml", ".yaml", ".conf")
Words = Sequence[Sequence[str]]  # a file matters only if it has one word of each group


class SourceFiles(Protocol):
    @property
    def paths(self) -> Set[str]:
        """Every file, of any type."""

    def extractor(self, path: str) -> str: ...

    def is_test(self, path: str) -> bool: ...

    def is_build_script(self, path: str) -> bool: ...

    def is_project_file(self, path: str) -> bool: ...

    def reads_role_checks(self, path: str) -> bool: ...

    def language_family(self, path: str) -> str:
        """Returns a name that is the same for all the languages whose files can name each other."""

    def files_meant(self, path: str, name: str, candidates: Sequence[str]) -> Sequence[str]:
        """Narrows the files that declare a class called `name` to those that `path` may mean."""

    def behaviour(self, paths: Sequence[str], words: Words = ()) -> Mapping[str, "Behaviour"]:
        """Returns what the code does, for those of `paths` that have the words."""

    def methods(self, paths: Sequence[str]) -> tuple[Mapping[str, Sequence["Method"]], list[Gap]]:
        """Returns the methods of files for which `reads_role_checks` holds."""

    def symbols(self) -> "Symbols": ...

    def manifests(self) -> "Manifests": ...

    def linked_projects(self) -> Sequence[str]:
        """Lists the manifests that could refer to one another."""

    def outside_names(self, paths: Sequence[str]) -> Mapping[str, Sequence[Fact]]:
        """Returns what each file uses of outside modules with no import line of its own."""

    def unread_scripts(self, among: Set[str] | None) -> list[Gap]:
        """Returns a gap for each program without a suffix that a component owns."""

    def workflow_files(self) -> Sequence[str]: ...

    def workflow(self, path: str) -> "Workflow | None": ...

    def configuration(self, component: str) -> Sequence[str]:
        """Lists the component's YAML and .conf files, other than workflows."""

    def value_words(self, path: str) -> Sequence[tuple[str, int]] | None:
        """Returns the words in such a file's values with their lines, or None if it is invalid."""

    def touched(self) -> Sequence[str] | None:
        """Lists the files that the change adds, edits or deletes. It is None without a diff."""

    def owners(self, path: str) -> tuple[str, ...]:
        """Returns the components that own a file, which need not be code."""

    def matching(self, component: str, paths: Sequence[str] | None = None) -> list[str]:
        """Lists those of `paths`, or of all files, that its glob matches, whoever owns them."""

    def lives_here(self, component: str) -> bool:
        """Is false for a component of another repository."""

    def why_empty(self, component: str) -> str:
        """Gives the likely reason why a component has no file, and what to do about that."""
