"""The edges from a service to the datastores and brokers that it uses."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set

from archproof.languages.relational import ANY_RELATIONAL
from archproof.links import hosts
from archproof.links.directory import Service
from archproof.links.stores.clients import Client, clients_of, required_products
from archproof.links.stores.connections import Connection, without_stand_ins
from archproof.links.stores.identity import node_of, only_one_running, server_of
from archproof.links.stores.technologies import (
    ANY_DATABASE,
    covers,
    is_broker,
    is_vague,
    may_be_same,
)
from archproof.links.stores.usage import ServiceConnections
from archproof.links.system_map.addresses import is_shared
from archproof.links.system_map.code import SystemCode, evidence_of
from archproof.links.system_map.values import DetailKind, Edge, EdgeKind, Node, service_node
from archproof.links.values import Evidence, Site
from archproof.model import ids
from archproof.model.facts import TABLE_KINDS, Confidence
from archproof.model.refs import TableRef

_EMBEDDED = re.compile(r"(?:.*[:.])?(?:h2|hsqldb|derby|EntityFrameworkCore\.InMemory)")
_MAX_CLIENT_LINES = 3
_Store = tuple[Connection, Confidence]


def store_edges(service: Service, code: SystemCode) -> Iterator[Edge]:
    connections = ServiceConnections(service, code)
    if code.is_mostly_unread(service):
        # Its code cannot be seen, so an address that it is given is all there is to go by.
        given = (c for c in connections.configured if c.host and not c.is_local)
        yield from (_edge(service, connection, (), "probable", code) for connection in given)
    clients = defaultdict(list)
    for client in sorted(clients_of(service, code), key=lambda client: not client.is_used):
        clients[client.technology].append(client)
    edges: list[Edge] = []
    for technology in sorted(clients, key=lambda name: (name == "sqlite", is_vague(name), name)):
        has = {edge.target.technology or "" for edge in edges}
        if technology == "sqlite" and any(covers(ANY_RELATIONAL, other) for other in has):
            continue  # Beside a server's database, it is there for development.
        lines = tuple(dict.fromkeys(c.evidence for c in clients[technology]))[:_MAX_CLIENT_LINES]
        candidates = connections.of_service(technology)
        stores = list(_known(service, technology, candidates, code))
        if not stores and not _is_explained(service, technology, has):
            stores += _guessed(service, clients[technology], candidates, code)
        edges += (_edge(service, store, lines, confidence, code) for store, confidence in stores)
    if not any(edge.kind == "broker" for edge in edges) and not code.is_mostly_unread(service):
        brokers = _given_brokers(service, connections, code)
        edges += (_edge(service, broker, (), "probable", code) for broker in brokers)
    yield from _with_tables(service, _most_exact(edges), connections, code)


def _given_brokers(
    service: Service, connections: ServiceConnections, code: SystemCode
) -> Iterator[Connection]:
    """A broker's client often hides in a package of the company, or in one that is not read."""
    records, settings = code.records(service.repo_id), code.resolver.settings(service)
    gaps = (gap for path in code.files_of(service) for gap in records[path].gaps)
    has_unread_client = any(gap.kind == "unsupported_broker" for gap in gaps)
    for connection in without_stand_ins(connections.configured):
        if is_broker(connection.technology) and connection.answered_by:
            values = (value for key in connection.keys for value in settings.values(key))
            if has_unread_client or not all(is_shared(service, value, code) for value in values):
                yield connection


def _known(
    service: Service, technology: str, candidates: Sequence[Connection], code: SystemCode
) -> Iterator[_Store]:
    """The stores whose address the code or the settings give."""
    sure = [connection for connection in candidates if connection.is_sure]
    # A setting that nothing is seen to read can only say where an unknown connection leads.
    is_open = any(connection.host is None or connection.is_local for connection in sure)
    known = [c for c in (candidates if is_open else sure) if c.host or c.technology == "sqlite"]
    answered = {connection.origin for connection in known if connection.answered_by}
    product = _product(service, technology, candidates)
    known = without_stand_ins(known)
    # With one server to choose from, it does not matter which setting the code reads.
    is_only = len({connection.host for connection in known}) == 1
    for connection in known:
        if is_vague(connection.technology):
            connection = connection._replace(technology=product)
        is_default = not connection.answered_by and not connection.variant
        if (
            is_default
            and connection.origin in answered
            and hosts.is_internal(connection.host or "")
        ):
            continue  # No deployment has this host, and one gives the same setting another.
        if connection.is_local and not connection.answered_by:
            connection = _at_only_server(connection, service, code) or connection
        is_plain = connection.is_sure or (is_only and connection.answered_by)
        is_guess = not is_plain or (connection.is_local and connection.answered_by)
        yield connection, "probable" if is_guess else "definite"


def _is_explained(service: Service, technology: str, has: Set[str]) -> bool:
    """Whether a client that names no product is that of another edge, or of no server at all."""
    if technology != ANY_RELATIONAL:
        return any(covers(technology, other) for other in has)
    # Spring Data's repositories look alike for every kind of database.
    has_driver = any(covers(technology, name) for name in required_products(service))
    kind = ANY_RELATIONAL if has_driver else ANY_DATABASE
    return any(covers(kind, other) for other in has) or _has_embedded_database(service)


def _guessed(
    service: Service, clients: Sequence[Client], candidates: Sequence[Connection], code: SystemCode
) -> Iterator[_Store]:
    """The store of a client whose address is unknown."""
    product = _product(service, clients[0].technology, candidates)
    databases = {connection.database for connection in candidates if connection.is_sure}
    unknown = Connection(
        product, None, (), database=databases.pop() if len(databases) == 1 else None
    )
    if served := _at_only_server(unknown, service, code):
        yield served, "probable"
    elif product != "cache" and (candidates or any(client.is_used for client in clients)):
        yield unknown, "probable"


def _product(service: Service, technology: str, candidates: Sequence[Connection]) -> str:
    """The one product that the connections, or else the required drivers, leave."""
    required = {name for name in required_products(service) if covers(technology, name)}
    named = {c.technology for c in candidates if not is_vague(c.technology)} or required
    return named.pop() if is_vague(technology) and len(named) == 1 else technology


def _at_only_server(
    connection: Connection, service: Service, code: SystemCode
) -> Connection | None:
    only = only_one_running(connection.technology, service, code.directory)
    product = only and only.service.product
    return (
        connection._replace(technology=product.name, answered_by=[only])
        if only and product
        else None
    )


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
    for _, table, holders in table_uses(service, edges, connections, code):
        for node_id in holders:
            tables[node_id].add(table.name)
    return (edge._replace(uses=tuple(sorted(tables[edge.target.id]))) for edge in edges)


def table_edges(service: Service, edges: Sequence[Edge], code: SystemCode) -> Iterator[Edge]:
    """`edges` hold its edges to datastores. A table in none of them counts as the service's own."""
    own = [edge for edge in edges if edge.kind == "store" and edge.source.id == service.id]
    technologies = {edge.target.id: edge.target.technology for edge in own}
    for site, table, holders in table_uses(service, own, ServiceConnections(service, code), code):
        kind: DetailKind = "reads" if site.fact.kind == "reads_table" else "writes"
        confidence = site.fact.confidence if len(holders) < 2 else "probable"
        for holder in holders or [service.id]:
            node_id = ids.join("table", *ids.split(holder), table.name)
            technology = technologies.get(holder, table.technology)
            node = Node(node_id, "table", table.name, technology=technology)
            yield Edge(service_node(service), node, kind, confidence, (evidence_of(site),))


def table_uses(
    service: Service, edges: Sequence[Edge], connections: ServiceConnections, code: SystemCode
) -> Iterator[tuple[Site, TableRef, set[str]]]:
    """Each line that names a table, with the ids of the datastores that could hold it."""
    for site in code.sites(service, TABLE_KINDS):
        if not isinstance(table := site.fact.target, TableRef):
            continue
        technology = table.technology or ANY_RELATIONAL
        holders = {e.target.id for e in edges if may_be_same(technology, e.target.technology or "")}
        if len(holders) > 1:
            used = connections.of_file(site.placed.file, technology)
            own = {node_of(c, service, code.directory).id for c in used if c.is_sure}
            holders = holders & own or holders
        yield site, table, holders
