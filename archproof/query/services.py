"""The prelude's functions on the services of the system map."""

from collections.abc import Iterable, Iterator

from archproof.model.services import MapEdge, MapNode
from archproof.query.architecture import FACT, field, graph_function, labelled, records, related
from archproof.query.machine import Builtin, Machine
from archproof.query.subjects import Subject
from archproof.query.types import STR, Named, list_of
from archproof.query.values import Value

SERVICE = Named("Service")


def _services(nodes: Iterable[MapNode]) -> Iterator[tuple[str, MapNode]]:
    return iter(sorted({node.label: node for node in nodes if node.kind == "service"}.items()))


def _listing(is_whole: bool) -> Builtin:
    def run(machine: Machine) -> Value:
        home = machine.context.home()
        service_map = home.graph.links.services
        nodes = service_map.everyone() if is_whole else service_map.at_hand()
        return records(machine, SERVICE, home, _services(nodes))

    return graph_function([], list_of(SERVICE), run)


def _edges(machine: Machine, home: Subject, service: MapNode) -> list[MapEdge]:
    edges = home.edges_from(service)
    machine.steps.spend(1 + len(edges))
    return edges


def _ends_of(kind: str) -> Builtin:
    def lister(machine: Machine, home: Subject, node: MapNode) -> Iterator[tuple[str, MapNode]]:
        return _services(edge.target for edge in _edges(machine, home, node) if edge.kind == kind)

    return related(SERVICE, SERVICE, lister)


def _callers(machine: Machine, home: Subject, node: MapNode) -> Iterator[tuple[str, MapNode]]:
    users = home.graph.links.services.users_of([node])
    calls = (edge for user in users for edge in _edges(machine, home, user) if edge.kind == "call")
    return _services(call.source for call in calls if call.target.id == node.id)


def _texts(name: str) -> Builtin:
    return graph_function(
        [SERVICE], list_of(STR), lambda m, record: m.listed(getattr(record.content[1], name))
    )


FUNCTIONS: dict[str, Builtin] = {
    "services": _listing(is_whole=False),
    "all-services": _listing(is_whole=True),
    "service-name": field(SERVICE, STR, lambda node: node.name),
    "service-repository": field(SERVICE, STR, lambda node: node.repo_id),
    "service-owners": _texts("owners"),
    "service-tags": _texts("tags"),
    "service-calls": _ends_of("call"),
    "service-sends-to": _ends_of("message"),
    "service-callers": related(SERVICE, SERVICE, _callers),
    "service-facts": related(
        SERVICE, FACT, lambda m, home, node: labelled(e.fact for e in _edges(m, home, node))
    ),
}
