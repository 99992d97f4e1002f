"""The edges from a service to the datastores and brokers that it uses."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from archproof.languages.relational import ANY_RELATIONAL
from archproof.links.directory import Service
from archproof.links.stores.clients import Client, clients_of, required_products
from archproof.links.stores.connections import Connection, without_stand_ins
from archproof.links.stores.identity import node_of, only_one_running, server_of
from archproof.links.stores.technologies import covers, is_broker, is_vague, may_be_same
from archproof.links.stores.usage import ServiceConnections
from archproof.links.system_map.code import SystemCode
from archproof.links.system_map.values import Edge, EdgeKind, service_node
from archproof.links.values import Evidence
from archproof.model.facts import TABLE_KINDS, Confidence
from archproof.model.refs import TableRef

_EMBEDDED = re.compile(r"(?:.*[:.])?(?:h2|hsqldb|derby|EntityFrameworkCore\.InMemory)")
_MAX_CLIENT_LINES = 3


def store_edges(service: Service, code: SystemCode) -> Iterator[Edge]:
    connections = ServiceConnections(service, code)
    if not code.files_of(service):
        # Its code cannot be seen, so an address that it is given is all there is to go by.
        given = (c for c in connections.configured if c.host and not c.is_local)
        yield from (_edge(service, connection, (), "probable", code) for connection in given)
    clients = defaultdict(list)
    for client in clients_of(service, code):
        clients[client.technology].append(client)
    edges: list[Edge] = []
    for technology in sorted(clients, key=lambda name: (is_vague(name), name == "sqlite", name)):
        # SQLite beside a server's database is there for development.
        kind = ANY_RELATIONAL if technology == "sqlite" else technology
        is_explained = any(covers(kind, edge.target.technology or "") for edge in edges)
        if not (is_explained and technology == "sqlite"):
            edges += _used(service, clients[technology], connections, is_explained, code)
    yield from _with_tables(service, _most_exact(edges), connections, code)


def _used(
    service: Service,
    clients: Sequence[Client],
    connections: ServiceConnections,
    is_explained: bool,
    code: SystemCode,
) -> Iterator[Edge]:
    """The edges of one technology's clients."""
    technology = clients[0].technology
    in_order = sorted(clients, key=lambda client: not client.is_used)
    lines = tuple(dict.fromkeys(client.evidence for client in in_order))[:_MAX_CLIENT_LINES]
    candidates = connections.of_service(technology)
    sure = [connection for connection in candidates if connection.is_sure]
    # A setting that nothing is seen to read can only be where a connection leads that is unknown.
    is_open = any(connection.host is None or connection.is_local for connection in sure)
    known = [c for c in (candidates if is_open else sure) if c.host or c.technology == "sqlite"]
    required = [name for name in required_products(service) if covers(technology, name)]
    named = {c.technology for c in candidates if not is_vague(c.technology)} or set(required)
    specific = named.pop() if is_vague(technology) and len(named) == 1 else technology
    only = only_one_running(specific, service, code.directory)
    for connection in without_stand_ins(known):
        if is_vague(connection.technology):
            connection = connection._replace(technology=specific)
        is_stand_in = connection.technology == "sqlite" or (
            connection.is_local and not connection.answered_by
        )
        if is_stand_in and only and only.service.product:
            connection = connection._replace(
                technology=only.service.product.name, answered_by=[only]
            )
        is_definite = connection.is_sure and not (connection.is_local and connection.answered_by)
        yield _edge(service, connection, lines, "definite" if is_definite else "probable", code)
    if known or is_explained or (is_vague(technology) and _has_embedded_database(service)):
        return
    databases = {connection.database for connection in sure}
    unknown = Connection(
        specific, None, (), database=databases.pop() if len(databases) == 1 else None
    )
    if only and only.service.product:
        unknown = unknown._replace(technology=only.service.product.name, answered_by=[only])
        yield _edge(service, unknown, lines, "probable", code)
    elif specific != "cache" and (candidates or any(client.is_used for client in clients)):
        yield _edge(service, unknown, lines, "probable", code)


def _has_embedded_database(service: Service) -> bool:
    requires = service.application.requires if service.application else ()
    return any(_EMBEDDED.fullmatch(requirement.name) for requirement in requires)


def _edge(
    service: Service,
    connection: Connection,
    lines: tuple[Evidence, ...],
    confidence: Confidence,
    code: SystemCode,
) -> Edge:
    server = server_of(connection, service, code.directory)
    kind: EdgeKind = "broker" if is_broker(connection.technology) else "store"
    return Edge(
        service_node(service),
        node_of(connection, service, code.directory),
        kind,
        confidence,
        (*lines, *connection.evidence, *(server.evidence if server else ())),
        (connection.variant,) if connection.variant else (),
    )


def _most_exact(edges: Sequence[Edge]) -> list[Edge]:
    """A connection to a server is the one to its database, if the service names only one there."""
    nodes = {edge.target.id: edge.target for edge in edges}
    exact = []
    for edge in edges:
        inside = [node for key, node in nodes.items() if key.startswith(f"{edge.target.id}/")]
        exact += [edge._replace(target=node) for node in inside] or [edge]
    return exact


def _with_tables(
    service: Service, edges: Sequence[Edge], connections: ServiceConnections, code: SystemCode
) -> Iterator[Edge]:
    tables = defaultdict(set)
    for site in code.sites(service, TABLE_KINDS):
        if not isinstance(table := site.fact.target, TableRef):
            continue
        technology = table.technology or ANY_RELATIONAL
        holders = {e.target.id for e in edges if may_be_same(technology, e.target.technology or "")}
        if len(holders) > 1:
            used = connections.of_file(site.placed.file, technology)
            own = {node_of(c, service, code.directory).id for c in used if c.is_sure}
            holders = holders & own or holders
        for node_id in holders:
            tables[node_id].add(table.name)
    return (edge._replace(uses=tuple(sorted(tables[edge.target.id]))) for edge in edges)
