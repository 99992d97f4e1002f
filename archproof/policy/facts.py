"""What rules are judged on. graph/facts.py supplies it, and no rule knows where it is kept."""

from collections.abc import Mapping, Sequence, Set
from typing import TYPE_CHECKING, NamedTuple, Protocol

from archproof.model.facts import Gap
from archproof.model.graph import BaseGraph, Graph, PlacedFact
from archproof.model.links import Links
from archproof.model.sources import SourceFiles
from archproof.spec.entities import Entities
from archproof.spec.queries import Query

if TYPE_CHECKING:
    from archproof.spec.query_results import Emission


class CheckScope(NamedTuple):
    """The part of a repository that a check is about."""

    code_files: Set[str]
    components: Set[str]  # those that the request names whole
    other_files: Set[str]


class Facts(BaseGraph, Protocol):
    """The part of `FactGraph` that rules use. Its members are described there."""

    extracted: Graph
    files: SourceFiles
    links: Links
    queries: Sequence[Query]

    @property
    def entities(self) -> Entities: ...

    @property
    def plugin_gaps(self) -> Sequence[Gap]: ...

    @property
    def has_plugin_facts(self) -> bool: ...

    @property
    def emitted_flows(self) -> Mapping[str, Sequence[PlacedFact]]: ...

    def emitted(self, kind: str, scope: Set[str] | None) -> "Emission": ...

    def is_configured(self, entity: str) -> bool: ...

    def added_flows(
        self, entity: str, follow_foreign: bool
    ) -> tuple[list[PlacedFact], list[Gap]]: ...

    def referenced_flows(self, entity: str) -> list[PlacedFact]: ...

    def all_added_flows(self) -> tuple[list[PlacedFact], list[Gap]]: ...
