"""What each service of a map uses, also behind a gateway."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from archproof.links.directory import Service
from archproof.links.system_map.code import REQUEST_KINDS, SystemCode, evidence_of
from archproof.links.system_map.values import Edge, Node, SystemMap
from archproof.links.values import Evidence


class Use(NamedTuple):
    """An edge, seen from one of its ends."""

    edge: Edge
    other: Node


def service_at(node: Node, code: SystemCode) -> Service | None:
    services = code.directory.services_in(node.repo_id) if node.repo_id else ()
    return next((service for service in services if service.id == node.id), None)


class Uses:
    def __init__(self, mapped: SystemMap, code: SystemCode) -> None:
        self._code = code
        self._uses: dict[str, list[Use]] = defaultdict(list)
        self._calls_to: dict[str, list[Edge]] = defaultdict(list)
        for edge in mapped.edges:
            self._uses[edge.source.id].append(Use(edge, edge.target))
            # A subscriber depends on an event's publisher, and a sender on a command's receiver.
            if edge.kind == "message":
                self._uses[edge.target.id].append(Use(edge, edge.source))
            elif edge.kind == "call":
                self._calls_to[edge.target.id].append(edge)

    def of(self, node: Node) -> Sequence[Use]:
        return self._uses.get(node.id, ())

    def calls_to(self, node: Node) -> Sequence[Edge]:
        return self._calls_to.get(node.id, ())

    def behind_gateways(self, node: Node) -> Iterator[Use]:
        """Each edge into a gateway, with a node to which it sends one of this node's own calls."""
        service = service_at(node, self._code)
        for first, gateway in self.of(node):
            if service and first.kind == "call" and self.is_gateway(gateway):
                calls = set(map(evidence_of, self._code.sites(service, REQUEST_KINDS)))
                onward = (e for e in self._sent_on(gateway) if not calls.isdisjoint(e.evidence))
                yield from (Use(first, edge.target) for edge in onward)

    def _sent_on(self, gateway: Node) -> Iterator[Edge]:
        gateways = [gateway]
        for sender in gateways:
            for edge, other in self.of(sender):
                if edge.kind in ("call", "external"):
                    yield edge
                    if other not in gateways and self.is_gateway(other):
                        gateways.append(other)

    def is_gateway(self, node: Node) -> bool:
        service = service_at(node, self._code)
        return bool(service and self._code.organisation.forwarding.gateways.routes(service))

    def lines_in(self, node: Node, edge: Edge) -> list[Evidence]:
        """Those of an edge's lines that lie in the service's own folder."""
        services_at = self._code.directory.services_at
        return [
            line
            for line in edge.evidence
            if any(service.id == node.id for service in services_at(line.repo_id, line.file))
        ]
