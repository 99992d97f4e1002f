"""Which nodes an access reaches, where a spec tells them apart by host or by database.

Only what is known of a connection rules a node out, since a wrong pass is the worst outcome.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from archproof.languages.relational import ANY_RELATIONAL
from archproof.links import hosts
from archproof.links.deployment_gaps import RepositoryGap, file_gaps
from archproof.links.directory import Service
from archproof.links.organisation import Organisation
from archproof.links.stores.connections import Connection
from archproof.links.stores.technologies import covers
from archproof.links.stores.usage import ServiceConnections
from archproof.links.system_map.code import SystemCode
from archproof.links.values import Site
from archproof.model.fact_data import AccessData
from archproof.model.facts import Fact, FactKind
from archproof.spec.declarations import Infrastructure, Spec
from archproof.spec.receivers import as_reaching, likely_receivers, receivers_of

_KINDS: frozenset[FactKind] = frozenset({"imports", "opens_connection"})
_PROXY = re.compile(r"(?i)proxy|bouncer|pgpool|pgcat|pooler|maxscale|mysql-router|envoy")


class NodeReach:
    def __init__(self, organisation: Organisation, spec: Spec) -> None:
        self._spec, self._declared = spec, {**spec.nodes, **spec.resources}
        self._code = SystemCode(organisation, _KINDS)
        self._of_service = cache(lambda service: ServiceConnections(service, self._code))
        self._reached = cache(self._find)

    def reached(self, access: Site) -> dict[str, Fact]:
        """Each node that an access reaches, and the fact with its confidence in that one."""
        fact = access.fact
        if isinstance(fact.data, AccessData):  # It was probable only because several nodes fit.
            fact = fact._replace(confidence="definite")
        return self._reached(access.repo_id, access.placed.file, fact, access.placed.test)

    def gaps(self, access: Site) -> Iterator[RepositoryGap]:
        """What was not read, and could override a setting that has ruled a node out."""
        resolver, path = self._code.resolver, access.placed.file
        for service in self._running(access.repo_id, path):
            connections = self._of_service(service).of_file(path, _technology_of(access.fact))
            if keys := sorted({key for c in connections for key in (*c.keys, *c.database_keys)}):
                yield from file_gaps(service, resolver)
            yield from (gap for key in keys for gap in resolver.settings(service).unread(key))

    def _running(self, repo_id: str, path: str) -> Sequence[Service]:
        return self._code.running(repo_id, path) or self._code.directory.services_of(repo_id, path)

    def _find(self, repo_id: str, path: str, fact: Fact, is_test: bool) -> dict[str, Fact]:
        names = receivers_of(self._spec, fact)
        nodes = [self._declared[name] for name in names if name in self._declared]
        can_narrow = not is_test and len(nodes) == len(names) and any(n.has_address for n in nodes)
        connections = list(self._connections(repo_id, path, fact)) if can_narrow else []
        if not connections:
            return {name: as_reaching(self._spec, fact, name) for name in names}
        fitting = [(connection, _fitting(connection, nodes)) for connection in connections]
        certain = self._certain(fact, fitting)
        reached: dict[str, Fact] = {}
        for connection, its_nodes in fitting:
            for node in its_nodes:
                is_exact = _is_exact(connection, node)
                if node.name not in reached or is_exact:
                    shown = _with_address(fact, connection) if is_exact else fact
                    is_sure = node.name in certain
                    reached[node.name] = shown if is_sure else shown._replace(confidence="probable")
        return {name: reached[name] for name in names if name in reached}

    def _certain(
        self, fact: Fact, fitting: Sequence[tuple[Connection, Sequence[Infrastructure]]]
    ) -> set[str]:
        """A client may go to each node that fits. A query goes through one of the connections."""
        of_dialect = likely_receivers(self._spec, fact)
        likely: set[str] = set()
        by_origin: dict[object, set[str]] = defaultdict(set)
        for connection, nodes in fitting:
            if connection.is_sure:
                exact = {node.name for node in nodes if _is_exact(connection, node)}
                likely |= exact | {node.name for node in nodes if node.name in of_dialect}
                by_origin[connection.origin] |= exact
        if not fact.data_of(AccessData).query or len(likely) <= 1:
            return likely
        return set.intersection(*by_origin.values())

    def _connections(self, repo_id: str, path: str, fact: Fact) -> Iterator[Connection]:
        technology = _technology_of(fact)
        unknown = Connection(technology, None, ())
        for service in self._running(repo_id, path):
            connections = self._of_service(service).of_file(path, technology)
            yield from connections
            if not any(connection.is_sure for connection in connections):
                yield unknown


def _technology_of(access: Fact) -> str:
    technology = access.technology or ""
    is_configured = access.data_of(AccessData).configured and covers(ANY_RELATIONAL, technology)
    return ANY_RELATIONAL if is_configured else technology


def _is_proxy(server: Service) -> bool:
    images = (run.workload.image or "" for run in server.workloads)
    return any(map(_PROXY.search, (server.name, *images)))


def _fitting(connection: Connection, nodes: Sequence[Infrastructure]) -> list[Infrastructure]:
    """A node that declares no address stands for every place that no other node claims."""
    is_named = connection.host is not None and not hosts.is_nameless(connection.host)
    is_named &= not any(_is_proxy(resolved.service) for resolved in connection.answered_by)
    if not is_named and not any(_has_host(connection, node) for node in nodes):
        connection = connection._replace(host=None)  # `localhost` may be a tunnel to any of them.
    possible = [
        node
        for node in nodes
        if not (node.host and connection.host) or _has_host(connection, node)
        if not (node.database and connection.database) or _has_database(connection, node)
    ]
    is_claimed = any(_is_exact(connection, node) for node in possible)
    return [node for node in possible if node.has_address or not is_claimed]


def _is_exact(connection: Connection, node: Infrastructure) -> bool:
    """Whether the connection is known to have all that the node declares."""
    has_host = not node.host or _has_host(connection, node)
    return node.has_address and has_host and (not node.database or _has_database(connection, node))


def _has_host(connection: Connection, node: Infrastructure) -> bool:
    """A workload answers to its aliases, and to its name with a cluster's suffix."""
    if not (node.host and connection.host):
        return False
    servers = [resolved.service for resolved in connection.answered_by]
    aliases = (
        host for server in servers for run in server.workloads for host in run.workload.hosts
    )
    names = {connection.host, *aliases, *(server.name.lower() for server in servers)}
    wanted = node.host.lower()
    return any(_is_short_for(name, wanted) or _is_short_for(wanted, name) for name in names)


def _is_short_for(short: str, long: str) -> bool:
    is_in_cluster = "." not in short or hosts.is_internal(long)
    return long == short or (is_in_cluster and long.startswith(f"{short}."))


def _has_database(connection: Connection, node: Infrastructure) -> bool:
    return (connection.database or "").casefold() == (node.database or "").casefold()


def _with_address(fact: Fact, connection: Connection) -> Fact:
    """Names the line that chose the node, which is often not in the file that is reported."""
    line = connection.evidence[-1]
    address = "/".join(filter(None, [connection.host, connection.database]))
    return fact._replace(evidence=f"{fact.evidence}, at {address} ({line.file}:{line.line})")
