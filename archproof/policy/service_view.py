"""The part of the system map that one rule needs, in the form that the judges of flows take."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

from archproof.model.graph import Outline, PlacedFact
from archproof.model.services import MapEdge, MapNode
from archproof.policy.network import Network, Successors
from archproof.policy.reader import View
from archproof.spec.declarations import NO_SPEC
from archproof.spec.entities import Entities, fits, names_of_owner
from archproof.spec.rules import MAP_KINDS, Rule, Selector, selectors_of

# The kind of edge that a rule on flows sees only if it selects that kind of node.
_EDGES_TO: dict[str, str] = {
    "datastore": "store",
    "broker": "broker",
    "external": "external",
}


def selects(selector: Selector, node: MapNode) -> bool:
    if any(selects(exception, node) for exception in selector.exceptions):
        return False
    pattern, names = selector.name, [node.name]
    match selector.by:
        case "tag":
            return node.kind == "service" and fits(pattern, node.tags)
        case "owner":  # the map knows a team by the last part of its name
            return node.kind == "service" and fits(names_of_owner(pattern)[-1], node.owners)
        case "all":
            return node.kind == "service"
        case "service" if "/" in pattern:
            names = [f"{node.repo_id}/{node.name}"]
        case "datastore":
            names.append(node.name.partition("/")[0])
    return node.kind == selector.by and fits(pattern, names)


class ServiceEntities(Entities):
    """Services take the place of components. They have no files, and no declarations."""

    noun = "Service"

    def __init__(self, nodes: Collection[MapNode]) -> None:
        super().__init__(NO_SPEC, Outline({}, {}, frozenset(), (), {}))
        self.components = frozenset(node.label for node in nodes if node.kind == "service")
        self._nodes = nodes

    def unlisted(self, allowed: Iterable[Selector]) -> frozenset[str]:
        """A list closes the services, and each other kind of node that it names."""
        kinds = {"service", *(selector.by for selector in allowed)}
        listed = self.select(*allowed)
        return frozenset(node.label for node in self._nodes if node.kind in kinds) - listed

    def are_subject_to(self, rule: Rule) -> bool:
        return rule.level != "components"

    def _select(self, selector: Selector) -> Iterable[str]:
        return (node.label for node in self._nodes if selects(selector, node))


class ServiceView:
    """It is empty at first. Each `walk` adds services to it, and the judge comes after those."""

    def __init__(self, rule: Rule, view: View) -> None:
        self.reader = view.reader
        self.map = view.reader.graph.links.services
        self.services: dict[str, MapNode] = {}  # those whose edges were read, by id
        self.nodes: dict[str, MapNode] = {}  # those, and the ends of their edges
        self.edges: list[MapEdge] = []
        self.counts: Callable[[PlacedFact], bool] = view.counts
        self._calls = view.calls
        self._selectors = [s for s in selectors_of(rule.body) if s.by in MAP_KINDS]
        self._network: Network | None = None

    @property
    def flow_kinds(self) -> set[str]:
        named = (_EDGES_TO[selector.by] for selector in self._selectors if selector.by in _EDGES_TO)
        return {"call", "message", "library", *named}

    def walk(self, starts: Iterable[MapNode], kinds: Collection[str], steps: int) -> None:
        """Reads the edges of these services, and of those that fewer than `steps` edges lead to."""
        frontier = {node.id: node for node in starts}
        seen = set(frontier)
        while frontier and steps > 0:
            steps -= 1
            edges = [edge for node in frontier.values() for edge in self._read(node, kinds)]
            ends = (edge.target for edge in edges if edge.target.kind == "service")
            frontier = {node.id: node for node in ends if node.id not in seen}
            seen.update(frontier)

    def walk_back(
        self, starts: Iterable[MapNode], kinds: Collection[str], steps: int
    ) -> list[MapNode]:
        """Reads and returns the services that lead to these by at most `steps` edges."""
        frontier = {node.id: node for node in starts}
        callers: dict[str, MapNode] = {}
        while frontier and steps > 0:
            steps -= 1
            frontier = {
                user.id: user
                for user in self.map.users_of(frontier.values())
                if user.id not in callers
                and any(edge.target.id in frontier for edge in self._seen_from(user, kinds))
            }
            callers |= frontier
        self.walk(callers.values(), kinds, 1)
        return list(callers.values())

    def _read(self, service: MapNode, kinds: Collection[str]) -> Sequence[MapEdge]:
        edges = self._seen_from(service, kinds)
        if service.id not in self.services:
            self.services[service.id] = self.nodes[service.id] = service
            self.nodes |= {end.id: end for edge in edges for end in (edge.source, edge.target)}
            self.edges += edges
        return edges

    def _seen_from(self, service: MapNode, kinds: Collection[str]) -> list[MapEdge]:
        def is_seen(edge: MapEdge) -> bool:
            if edge.kind == "platform":
                return "call" in kinds and "calls_route" in self._calls and self._is_named(edge)
            is_sent = edge.kind in ("call", "external", "message")
            return edge.kind in kinds and (not is_sent or edge.fact.fact.kind in self._calls)

        return list(filter(is_seen, self.map.leaving(service)))

    def _is_named(self, edge: MapEdge) -> bool:
        """Every service talks to the registry and the tracer, so few rules mean those edges."""
        ends = [end for end in (edge.source, edge.target) if end.is_platform] or [edge.target]
        named = [selector for selector in self._selectors if selector.name != "*"]
        return any(selects(selector, end) for selector in named for end in ends)

    # What the judges use

    @property
    def entities(self) -> Entities:
        return ServiceEntities(list(self.nodes.values()))

    def flows(self) -> Network:
        if self._network is None:
            by_source: dict[str, list[MapEdge]] = defaultdict(list)
            for edge in self.edges:
                by_source[edge.source.label].append(edge)

            def load(labels: list[str]) -> Mapping[str, Successors]:
                return {label: self._successors(by_source[label]) for label in labels}

            self._network = Network("Flow", load)
        return self._network

    scoped_flows = flows  # a service is judged whole, and the verdict keeps what is in scope

    def _successors(self, edges: Iterable[MapEdge]) -> Successors:
        facts: dict[str, dict[str, PlacedFact]] = defaultdict(dict)
        # Of the edges that one line gives, a definite one speaks for the rest.
        for edge in sorted(edges, key=lambda edge: edge.fact.fact.confidence != "definite"):
            if edge.fact.id not in facts.get(edge.target.label, ()) and self.counts(edge.fact):
                facts[edge.target.label][edge.fact.id] = edge.fact
        return {label: list(by_id.values()) for label, by_id in facts.items()}
