"""What rules may learn of a tree beyond its graph. The engine fetches each when it is asked for."""

from collections.abc import Mapping, Sequence, Set
from typing import TYPE_CHECKING, NamedTuple, Protocol

from archproof.model.facts import Confidence, Fact, Gap
from archproof.spec.queries import Query

if TYPE_CHECKING:
    from archproof.model.behaviour import Behaviour, Method
    from archproof.model.workflows import Workflow

CONFIGURATION_SUFFIXES = (".yml", ".yaml", ".conf")
Words = Sequence[Sequence[str]]  # a file matters only if it has one word of each group


class Reported(NamedTuple):
    """A fact from a plugin."""

    kind: str
    file: str
    line: int
    evidence: str
    confidence: Confidence
    properties: Mapping[str, tuple[str, ...]]  # `subject`, `target` and `extractor` among them


class Scope(NamedTuple):
    """What a request's scope holds beside code files."""

    components: Set[str]  # those that it names whole
    other_files: Set[str]


class Inputs(Protocol):
    @property
    def queries(self) -> Sequence[Query]: ...

    @property
    def scope(self) -> Scope | None: ...

    def extractor(self, path: str) -> str: ...

    def is_test(self, path: str) -> bool: ...

    def behaviour(self, paths: Sequence[str], words: Words = ()) -> Mapping[str, "Behaviour"]:
        """Of those of `paths` that have the words."""

    def methods(self, paths: Sequence[str]) -> tuple[Mapping[str, Sequence["Method"]], list[Gap]]:
        """Of C# files."""

    def outside_names(self, paths: Sequence[str]) -> Mapping[str, Sequence[Fact]]:
        """What each file uses of outside modules, with no import line of its own."""

    def workflow_files(self) -> Sequence[str]: ...

    def workflow(self, path: str) -> "Workflow | None": ...

    def configuration(self, component: str) -> Sequence[str]:
        """Its YAML and .conf files, other than workflows."""

    def value_words(self, path: str) -> Sequence[tuple[str, int]] | None:
        """Of such a file, each with its line. None if it is not valid."""

    def reported(self) -> tuple[Sequence[Reported], Sequence[Gap]]:
        """What the spec's plugins find, and a gap for each that may not run."""

    def touched(self) -> Sequence[str] | None:
        """The files that the change adds, edits or deletes. None if there is no diff."""

    def owners(self, path: str) -> tuple[str, ...]:
        """Of a file of any type."""

    def matching(self, component: str, paths: Sequence[str] | None = None) -> list[str]:
        """Those of `paths`, or of all files, that its glob matches, whoever owns them."""

    def lives_here(self, component: str) -> bool:
        """False for a component of another repository."""

    def why_empty(self, component: str) -> str:
        """The likely reason why it has no file, and what to do about that."""
