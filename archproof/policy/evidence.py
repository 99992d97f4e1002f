"""The part of a graph that the rules ask for, and a record of which files that took."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from typing import NamedTuple

from archproof.model.facts import FactKind
from archproof.model.graph import FileRecord, Graph, PlacedFact
from archproof.policy.entities import Entities
from archproof.policy.network import Links, Network

UNOWNED = "(no component)"  # the node of the files that no component has


class Evidence:
    """Shared by all rules of one check, so that each file is fetched once."""

    def __init__(
        self, graph: Graph, entities: Entities, kinds: frozenset[FactKind], scope: Set[str] | None
    ) -> None:
        self.graph = graph
        self.entities = entities
        self.kinds = kinds
        self.scope = scope
        self.records: dict[str, FileRecord] = {}
        self.met_probable = False
        self._networks: dict[object, Network] = {}

    def read(self, paths: Iterable[str]) -> list[FileRecord]:
        wanted = list(paths)
        if missing := [path for path in dict.fromkeys(wanted) if path not in self.records]:
            self.records.update(self.graph.records(missing, self.kinds))
        return [self.records[path] for path in wanted]

    def network(self, key: object, make: Callable[[], Network]) -> Network:
        if key not in self._networks:
            self._networks[key] = make()
        return self._networks[key]


class View(NamedTuple):
    """The evidence as one rule sees it."""

    evidence: Evidence
    type_only: bool  # type-only imports count
    probable: bool  # probable facts count

    @property
    def entities(self) -> Entities:
        return self.evidence.entities

    def flows(self) -> Network:
        """Between entities, from every file: a path may leave the scope and come back."""
        return self._between_components("Flow", "flow", _flow_target, None)

    def scoped_flows(self) -> Network:
        """For a rule on single edges, which only a file in scope can break."""
        return self._between_components("Flow", "flow", _flow_target, self.evidence.scope)

    def scoped_imports(self, ends: Callable[[PlacedFact], Iterable[str]]) -> Network:
        """From each component, or from UNOWNED, to whatever `ends` makes of its imports."""
        return self._between_components("Imports", "imports", ends, self.evidence.scope)

    def file_imports(self) -> Network:
        outline = self.entities.outline

        def ends(placed: PlacedFact) -> Sequence[str]:
            target = placed.fact.target_file
            return () if target is None else outline.files_at(target)

        def load(paths: list[str]) -> dict[str, Links]:
            records = self.evidence.read(path for path in paths if path in outline.owners)
            found = {each.path: _links(self._counted(each, "imports"), ends) for each in records}
            return {path: found.get(path, {}) for path in paths}

        return self.evidence.network(("files", *self[1:]), lambda: Network("Imports", load))

    def _between_components(
        self,
        predicate: str,
        kind: str,
        ends: Callable[[PlacedFact], Iterable[str]],
        scope: Set[str] | None,
    ) -> Network:
        outline = self.entities.outline

        def files_of(node: str) -> Sequence[str]:
            if scope is None and node != UNOWNED:
                return outline.files.get(node, ())
            paths = outline.owners if scope is None else sorted(scope)
            return [path for path in paths if node in (outline.owners[path] or (UNOWNED,))]

        def load(nodes: list[str]) -> dict[str, Links]:
            files = {node: files_of(node) for node in nodes}
            self.evidence.read(path for paths in files.values() for path in paths)  # in one batch
            found = {}
            for node, paths in files.items():
                facts = (f for each in self.evidence.read(paths) for f in self._counted(each, kind))
                found[node] = _links((f for f in facts if (f.subject or UNOWNED) == node), ends)
            return found

        key = (ends, scope is None, *self[1:])
        return self.evidence.network(key, lambda: Network(predicate, load))

    def _counted(self, record: FileRecord, kind: str) -> Iterator[PlacedFact]:
        for placed in record.facts:
            if placed.kind != kind or (placed.fact.type_only and not self.type_only):
                continue
            if placed.fact.confidence == "probable":
                self.evidence.met_probable = True
                if self.probable:
                    yield placed
            elif placed.fact.confidence == "definite":
                yield placed


def _flow_target(placed: PlacedFact) -> Sequence[str]:
    return (placed.target or "",)


def _links(facts: Iterable[PlacedFact], ends: Callable[[PlacedFact], Iterable[str]]) -> Links:
    found = defaultdict(list)
    for placed in facts:
        for end in ends(placed):
            found[end].append(placed)
    return found
