"""What running the queries of a repository gives."""

from collections.abc import Mapping
from typing import NamedTuple

from archproof.model.behaviour import Act
from archproof.model.facts import Fact, Gap
from archproof.model.graph import PlacedFact
from archproof.model.statements import Statement
from archproof.model.violations import Notice
from archproof.spec.queries import Query


class Match(NamedTuple):
    properties: Mapping[str, tuple[str, ...]]  # the first value of each is what `$key` gives
    file: str
    fact: Fact
    act: Act | None = None

    def get(self, key: str) -> str | None:
        return next(iter(self.properties.get(key, ())), None)


class Emitted(NamedTuple):
    values: Mapping[str, str]  # the keys of the query's `emit`, filled in
    fact: Statement
    query: Query
    match: Match

    @property
    def detected(self) -> dict[str, object]:
        query = self.query
        return {
            "query": {
                "id": query.id,
                "version": query.version,
                "file": query.file,
                "graphFactId": self.fact.id,
            }
        }


class Emission(NamedTuple):
    """The outcome of all queries that emit one kind of fact."""

    facts: list[Emitted]
    flows: list[PlacedFact]  # for the kind "flow": those of the queries and those of plugins
    gaps: list[Gap]
    notices: list[Notice]
    searched_files: set[str]
    unmatched: dict[str, str | None]  # the ids of queries with no match, with the mistake in each
