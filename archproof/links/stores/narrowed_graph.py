"""A repository's graph without the flows to nodes that its connections rule out.

A snapshot keeps those flows, since the settings that decide may lie in another repository.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from typing import Literal

from archproof.model.facts import Fact, FactKind
from archproof.model.graph import FactQuery, FileRecord, Graph, Outline, PlacedFact, field_of


class NarrowedGraph:
    def __init__(self, whole: Graph, reached: Callable[[PlacedFact], Mapping[str, Fact]]) -> None:
        """`reached` gives the nodes that an access reaches, each with the fact to show."""
        self._whole, self._reached = whole, reached
        self.repo_id = whole.repo_id

    @property
    def outline(self) -> Outline:
        return self._whole.outline

    def records(self, paths: Sequence[str], kinds: frozenset[FactKind]) -> Mapping[str, FileRecord]:
        records = self._whole.records(paths, kinds).items()
        return {path: r._replace(facts=tuple(self._narrowed(r.facts))) for path, r in records}

    def flows_at(self, end: Literal["subject", "target"], names: Set[str]) -> list[PlacedFact]:
        return list(self._narrowed(self._whole.flows_at(end, names)))

    def facts(self, query: FactQuery) -> list[tuple[int, PlacedFact]]:
        # These two fields may change here, so the whole graph cannot filter on them.
        wanted, rows = query.equal, []
        stable = {k: v for k, v in wanted.items() if k not in ("confidence", "target")}
        query = query._replace(equal=stable)
        while True:
            page = self._whole.facts(query)
            rows += [
                (position, narrowed)
                for position, placed in page
                for narrowed in self._narrowed([placed])
                if all(field_of(narrowed, name) == value for name, value in wanted.items())
            ]
            if not query.limit or len(page) < query.limit or len(rows) >= query.limit:
                return rows[: query.limit]
            query = query._replace(after=(page[-1][1].file, page[-1][0]))

    def _narrowed(self, facts: Iterable[PlacedFact]) -> Iterator[PlacedFact]:
        for placed in facts:
            if placed.fact.kind != "accesses_technology" or placed.target is None:
                yield placed
            elif fact := self._reached(placed).get(placed.target):
                yield placed._replace(fact=fact)
            elif placed.kind != "flow" and not self._reached(placed):
                yield placed._replace(target=None)  # It is still an access, though to no node.
