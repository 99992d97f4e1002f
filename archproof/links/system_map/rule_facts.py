"""Turns the edges of a map into facts, each at the line that a repair would change."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from archproof.links.directory import Service
from archproof.links.system_map.code import SystemCode, evidence_of
from archproof.links.system_map.values import Edge, Node
from archproof.links.values import Evidence
from archproof.model import ids
from archproof.model.fact_data import MapData
from archproof.model.facts import CONNECTION_KINDS, TABLE_KINDS, Confidence, Fact, FactKind, Gap
from archproof.model.refs import FileRef
from archproof.model.services import OUTSIDE, MapEdge, MapFact, MapNode

# `ignore calls` and `ignore messages` go by these.
_FACT_KINDS: dict[str, FactKind] = {
    "call": "calls_route",
    "external": "calls_route",
    "platform": "calls_route",
    "message": "publishes_topic",
    "store": "opens_connection",
    "broker": "opens_connection",
    "library": "imports",
}


def is_ingress(gateway: Service) -> bool:
    return any(run.workload.product == "ingress" for run in gateway.workloads)


class RuleFacts:
    def __init__(self, code: SystemCode, repo_id: str, node_at: Callable[[Node], MapNode]) -> None:
        """`repo_id` is that of the repository at hand, whose files keep their plain paths."""
        self._code, self._repo_id, self._node_at = code, repo_id, node_at

    def of_edges(self, service: Service, edges: Iterable[Edge]) -> Iterator[MapEdge]:
        connections = {evidence_of(s)[:3] for s in self._code.sites(service, CONNECTION_KINDS)}
        for edge in edges:
            if edge.source.id == edge.target.id or not edge.evidence:
                continue
            source, target = self._node_at(edge.source), self._node_at(edge.target)
            # The evidence of a store starts with its clients, which may serve another store too.
            opening = (line for line in reversed(edge.evidence) if line[:3] in connections)
            is_connection = edge.kind in ("store", "broker")
            origin = next(opening, edge.evidence[0]) if is_connection else edge.evidence[0]
            causes = [line for line in edge.evidence if self._is_cause(line, edge)]
            kind, lines = _FACT_KINDS[edge.kind], (origin, *causes)
            fact = self._fact(source.label, target.label, kind, edge.confidence, lines)
            yield MapEdge(source, target, edge.kind, fact)
            if edge.kind == "store":
                yield from self._of_tables(service, edge, causes)

    def _of_tables(
        self, service: Service, edge: Edge, causes: Sequence[Evidence]
    ) -> Iterator[MapEdge]:
        source, store = self._node_at(edge.source), self._node_at(edge.target)
        for query in self._code.sites(service, TABLE_KINDS):
            if query.fact.table and query.fact.table in edge.uses:
                name = query.fact.table.casefold()
                label, server_id = f"{store.name}.{name}", f"{store.server_id} {name}"
                table = MapNode(f"{store.id} {name}", "table", name, label, server_id=server_id)
                is_sure = edge.confidence == "definite"
                confidence = query.fact.confidence if is_sure else edge.confidence
                lines = (evidence_of(query), *causes)
                fact = self._fact(source.label, label, query.fact.kind, confidence, lines)
                yield MapEdge(source, table, "table", fact)

    def of_exposures(self, service: Service, node: MapNode) -> Iterator[MapFact]:
        runs = service.workloads
        places = [(repo_id, *run.exposed_at) for repo_id, run in runs if run.exposed_at]
        # A workload knows only of an Ingress that is applied with it, and not of another's.
        known = {place[0] for place in places}
        places += dict.fromkeys(
            route.evidence[:3]
            for gateway, route in self._code.organisation.forwarding.gateways.leading_to(service)
            if is_ingress(gateway) and route.evidence.repo_id not in known
        )
        for place in places:
            line = Evidence(*place, f"Opens {node.name} to the outside")
            yield self._fact(node.label, OUTSIDE, "declaration", "definite", [line])

    def place_of(self, line: Evidence) -> str:
        return f"{self._path(line.repo_id, line.file)}:{line.line}"

    def gap_in(self, repo_id: str, gap: Gap) -> Gap:
        return gap._replace(file=self._path(repo_id, gap.file))

    def _is_cause(self, line: Evidence, edge: Edge) -> bool:
        """A setting or a subscription makes an edge. To serve a route or to be run does not."""
        if edge.kind == "message":
            return True
        workloads = self._code.directory.deployment(line.repo_id).workloads
        if any((workload.file, workload.line) == (line.file, line.line) for workload in workloads):
            return False
        repository = self._code.organisation.repository(line.repo_id)
        return line.file not in repository.graph.outline.owners

    def _fact(
        self,
        source: str,
        target: str,
        kind: FactKind,
        confidence: Confidence,
        lines: Sequence[Evidence],
    ) -> MapFact:
        origin, *causes = lines
        file = self._path(origin.repo_id, origin.file)
        data = MapData(
            via=tuple(dict.fromkeys(line.file for line in causes if line.repo_id == self._repo_id)),
            repo_ids=tuple(dict.fromkeys(line.repo_id for line in lines)),
        )
        others = dict.fromkeys(map(self.place_of, causes)).keys() - {self.place_of(origin)}
        text = f"{origin.text}, with {', '.join(sorted(others))}" if others else origin.text
        identifier = ids.join("fact", self._repo_id, source, target, file, origin.line)
        fact = Fact(kind, origin.line, text, confidence, data=data)
        return MapFact(identifier, "flow", source, target, file, "map", False, fact)

    def _path(self, repo_id: str, path: str) -> str:
        return path if repo_id == self._repo_id else FileRef(path, repo_id).label
