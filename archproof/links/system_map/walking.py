"""Gives rules the map one service at a time, so that a check reads only what they lead to."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cache, cached_property

from archproof.links.deployment_gaps import RepositoryGap, file_gaps, setting_gaps
from archproof.links.directory import Service
from archproof.links.hosts import exact_name, loose_name
from archproof.links.index import index_key
from archproof.links.organisation import Organisation
from archproof.links.stored_map.view import MapView
from archproof.links.stores.connections import configured_for, opened_at
from archproof.links.stores.identity import has_no_address
from archproof.links.system_map.building import edges_from, gaps_in
from archproof.links.system_map.code import REQUEST_KINDS, SystemCode, evidence_of
from archproof.links.system_map.library_code import library_call_edges, library_lines
from archproof.links.system_map.messages import message_edges, topic_gaps
from archproof.links.system_map.rule_facts import RuleFacts, is_ingress
from archproof.links.system_map.values import Edge, Node, service_node
from archproof.links.systems import Distance
from archproof.model import graph
from archproof.model.facts import CALL_KINDS, TABLE_KINDS, FactKind, Gap
from archproof.model.graph import PlacedFact
from archproof.model.services import OUTSIDE, Doubts, MapEdge, MapFact, MapNode

_INFRASTRUCTURE = ("datastore", "broker")
_REPOSITORIES_AT_ONCE = 20


class MapWalker:
    """Implements `ServiceMap`."""

    def __init__(self, organisation: Organisation, stored: Callable[[], MapView] | None) -> None:
        """`stored` says who else leads to a node. It is None if no other repository is indexed."""
        self._stored = stored and cache(stored)
        self.repo_id = organisation.here.repo_id
        self._organisation = organisation
        self._code = SystemCode(organisation)
        self._directory = self._code.directory
        self._facts = RuleFacts(self._code, self.repo_id, self._node_at)
        self._services: dict[str, Service] = {}  # all that were met, by id
        self._read_repo_ids: set[str] = set()
        self._running_in = cache(self._find_running)
        self._edges = cache(self._find_edges)
        self._library_lines = cache(lambda service: library_lines(service, self._code))
        self._leaving = cache(self._find_leaving)
        self._gaps_in = cache(lambda repo_id: gaps_in(repo_id, self._code))

    # Services

    def at_hand(self) -> Sequence[MapNode]:
        return self._at_hand

    def everyone(self, likely: str | None = None) -> Iterator[MapNode]:
        yield from self._at_hand
        own = {node.id for node in self._at_hand}
        for repo_id in self._other_repositories(likely):
            yield from (node for node in self._running_in(repo_id) if node.id not in own)

    @cached_property
    def _at_hand(self) -> list[MapNode]:
        deployment, directory = self._directory.deployment(self.repo_id), self._directory
        repo_ids = {self.repo_id, *directory.deployed_by(self.repo_id)}
        configured = {exact_name(file.application) for file in deployment.settings_files}
        repo_ids.update(self._other_repositories() if configured else ())

        def is_at_hand(service: Service) -> bool:
            names = service.application.names if service.application else ()
            if any(configured & {"application", exact_name(name)} for name in names):
                return True
            return self.repo_id in (service.repo_id, *(run.repo_id for run in service.workloads))

        nodes = (node for repo_id in sorted(repo_ids) for node in self._running_in(repo_id))
        return [node for node in nodes if is_at_hand(self._services[node.id])]

    def _other_repositories(self, likely: str | None = None) -> Iterator[str]:
        def candidates() -> Iterator[str]:
            if likely:
                yield from self._organisation.with_key(index_key("host", likely.lower()))
                yield from self._organisation.with_key(index_key("application", loose_name(likely)))
            yield from self._organisation.live
            # A few at a time, since a check starts again if any that it has read is indexed anew.
            repo_ids = sorted(member.repo_id for member in self._organisation.index.memberships())
            for start in range(0, len(repo_ids), _REPOSITORIES_AT_ONCE):
                yield from self._organisation.with_ids(
                    repo_ids[start : start + _REPOSITORIES_AT_ONCE]
                )

        seen = {self.repo_id}
        for repo_id in candidates():
            if repo_id not in seen and self._is_in_system(repo_id):
                seen.add(repo_id)
                yield repo_id

    def _is_in_system(self, repo_id: str) -> bool:
        """A stranger whose spec declares this repository is no part of it."""
        return self._organisation.distance(self.repo_id, repo_id) < Distance.DECLARES_CALLER

    def _find_running(self, repo_id: str) -> list[MapNode]:
        services = self._directory.services_in(repo_id)
        return [self._described(service) for service in services if self._code.is_run(service)]

    def _described(self, service: Service) -> MapNode:
        self._services[service.id] = service
        details, is_own = self._directory.details(service), service.repo_id == self.repo_id
        return MapNode(
            service.id,
            service.kind if service.kind and service.kind in _INFRASTRUCTURE else "service",
            service.name,
            label=service.name if is_own else f"{service.repo_id}/{service.name}",
            repo_id=service.repo_id,
            owners=details.owners,
            tags=details.tags,
            is_platform=service_node(service).is_platform,
        )

    def _node_at(self, end: Node) -> MapNode:
        if end.kind == "service" and end.repo_id:
            for service in self._directory.services_in(end.repo_id):
                if service.id == end.id:
                    return self._described(service)
        database = end.name.partition("/")[2] if end.kind == "datastore" else ""
        server_id = end.id[: -len(database) - 1] if database else end.id
        label = end.repo_id if end.kind == "library" and end.repo_id else end.name
        return MapNode(end.id, end.kind, end.name, label, end.repo_id, server_id=server_id)

    def _with_code(self, node: MapNode) -> Service | None:
        """The map gives no edges that start at a database, a broker or a tool."""
        service = self._services.get(node.id)
        return service if service and service.kind not in (*_INFRASTRUCTURE, "tool") else None

    # Edges

    def leaving(self, service: MapNode) -> Sequence[MapEdge]:
        running = self._with_code(service)
        return self._leaving(running) if running else ()

    def _find_leaving(self, service: Service) -> list[MapEdge]:
        return list(self._facts.of_edges(service, self._edges(service)))

    def _find_edges(self, service: Service) -> list[Edge]:
        def find_subscribers(_: object) -> set[str]:
            sent = self._stored().leaving([service.id], {"message"}) if self._stored else ()
            return {service.repo_id, *(line.repo_id for edge in sent for line in edge.evidence)}

        self._read_repo_ids.add(service.repo_id)
        messages = message_edges([service], self._code, find_subscribers)
        borrowed = library_call_edges(service, self._library_lines(service), self._code)
        return [*edges_from(service, self._code), *messages, *borrowed]

    def users_of(self, nodes: Collection[MapNode]) -> list[MapNode]:
        if self._stored is None or not nodes:
            return list(self._at_hand) if nodes else []
        stored = self._stored()
        node_ids = {node_id for node in nodes for node_id in (node.id, node.server_id) if node_id}
        servers = (node for node in nodes if node.kind == "datastore" and node.id == node.server_id)
        node_ids.update(
            store.id for server in servers for store in stored.databases_on(server.name)
        )
        users = {edge.source.id: edge.source for edge in stored.arriving(node_ids)}
        repo_ids = self._organisation.with_ids({user.repo_id or "" for user in users.values()})
        in_system = set(filter(self._is_in_system, repo_ids))
        return [self._node_at(user) for user in users.values() if user.repo_id in in_system]

    def edges_like(self, fact: PlacedFact) -> set[graph.Edge]:
        nodes = map(self._described, list(self._services.values()))
        if (node := next((node for node in nodes if node.label == fact.subject), None)) is None:
            return set()
        if fact.target == OUTSIDE:
            return {exposure.edge for exposure in self.exposures(node)}
        return {edge.fact.edge for edge in self.leaving(node)}

    def subscribes(self, service: MapNode) -> bool:
        running = self._with_code(service)
        return bool(running and self._code.sites(running, ["subscribes_topic"]))

    def exposures(self, node: MapNode) -> Sequence[MapFact]:
        service = self._services.get(node.id)
        return list(self._facts.of_exposures(service, node)) if service else ()

    def behind_ingress(self) -> Sequence[MapNode]:
        gateways = self._organisation.forwarding.gateways
        return [
            self._described(answering.service)
            for gateway, route in gateways.declared_in(self.repo_id)
            if is_ingress(gateway)
            for destination in gateways.destinations(gateway, route)
            for answering in destination.answered_by
        ]

    # What could hide an edge

    def doubts(self, service: MapNode) -> Doubts:
        if (running := self._with_code(service)) is None:
            return Doubts()
        code, edges, place = self._code, self._edges(running), self._facts.place_of
        files, records = set(code.files_of(running)), code.records(running.repo_id)
        gaps = [gap for gap in self._gaps_in(running.repo_id) if gap.file in files]
        gaps += topic_gaps(running, edges, code)
        explained = {line[:3] for edge in edges for line in edge.evidence}
        calls = map(evidence_of, code.sites(running, REQUEST_KINDS))
        unknown_calls = [call for call in calls if call[:3] not in explained]
        unnamed = (s for s in code.sites(running, ["publishes_topic"]) if not s.fact.endpoint)
        unknown_calls += (line for line in map(evidence_of, unnamed) if line[:3] not in explained)
        stores = [edge for edge in edges if edge.kind == "store"]
        unknown = [edge for edge in stores if has_no_address(edge)]
        placed = {table for edge in stores if edge not in unknown for table in edge.uses}
        queries = code.sites(running, TABLE_KINDS)
        is_unread = bool(files) and all(records[path].status == "skipped" for path in files)
        in_libraries = [line.site for line in self._library_lines(running)]

        def in_library(kinds: Collection[FactKind]) -> list[str]:
            lines = (evidence_of(site) for site in in_libraries if site.fact.kind in kinds)
            return [place(line) for line in lines if line[:3] not in explained]

        is_gateway = bool(self._organisation.forwarding.gateways.routes(running))
        return Doubts(
            [
                *(self._facts.gap_in(running.repo_id, gap) for gap in gaps),
                *(self._facts.gap_in(*gap) for gap in dict.fromkeys(self._setting_gaps(running))),
            ],
            [*map(place, unknown_calls), *in_library([*REQUEST_KINDS, "publishes_topic"])],
            [place(edge.evidence[0]) for edge in unknown if edge.evidence]
            + in_library(["opens_connection"]),
            [place(evidence_of(query)) for query in queries if query.fact.table not in placed]
            + in_library(TABLE_KINDS),
            is_unread=is_unread and not is_gateway,  # a gateway's routes say where it leads
        )

    def deployment_gaps(self, node: MapNode) -> Sequence[Gap]:
        service = self._services.get(node.id)
        gaps = [(self.repo_id, gap) for gap in self._directory.deployment(self.repo_id).gaps]
        gaps += file_gaps(service, self._code.resolver) if service else ()
        return [self._facts.gap_in(*gap) for gap in dict.fromkeys(gaps)]

    def _setting_gaps(self, service: Service) -> Iterator[RepositoryGap]:
        resolver = self._code.resolver
        for site in self._code.sites(service, [*CALL_KINDS, "subscribes_topic"]):
            yield from setting_gaps(site, service, resolver)
        connections = configured_for(service, resolver)
        for site in self._code.sites(service, ["opens_connection"]):
            connections += opened_at(site, service, resolver)
        for key in (key for c in connections for key in (*c.keys, *c.database_keys)):
            yield from resolver.settings(service).unread(key)

    def own_files(self, service: MapNode) -> Sequence[str]:
        running = self._with_code(service)
        return self._code.files_of(running) if running and running.repo_id == self.repo_id else ()

    def stale_repositories(self) -> Mapping[str, str]:
        organisation = self._organisation
        others = map(organisation.repository, sorted(self._read_repo_ids - {self.repo_id}))
        lagging = {other.repo_id: why for other in others if (why := organisation.lag(other))}
        if self._stored and self._stored.cache_info().currsize:
            failures = self._stored().failures()
            lagging |= {name: why for name, why in failures.items() if self._is_in_system(name)}
        return lagging | organisation.stale_reasons()
