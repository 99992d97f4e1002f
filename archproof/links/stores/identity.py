"""The node of the map that a connection leads to. Two services that use one store get one id."""

from collections.abc import Sequence

from archproof.deployment.products import product_named_in
from archproof.links import hosts
from archproof.links.directory import Deployed, Directory, Service
from archproof.links.index import index_key
from archproof.links.resolution import Resolved, is_elsewhere
from archproof.links.stores.connections import Connection
from archproof.links.stores.technologies import covers, is_broker
from archproof.links.system_map.values import Edge, Node, NodeKind
from archproof.links.values import Evidence
from archproof.model import ids

_SPEAK_AMQP = ("rabbitmq", "message_queue", "message_bus")
_ANY_SYSTEM_HAS = ("db", "database", "cache", "queue", "broker", "mq")


def node_of(connection: Connection, user: Service, directory: Directory) -> Node:
    """The id has the place in which the host's name means one thing."""
    technology, host = connection.technology, connection.host
    if technology in _SPEAK_AMQP and (host or "").endswith(".servicebus.windows.net"):
        technology = "servicebus"
    place: tuple[str, ...] = ()
    if server := server_of(connection, user, directory):
        place, host = (server.service.repo_id,), server.service.name
    elif host is None:
        # Nothing says that another service means the same store, but a broker is always shared.
        place = _owner(user, directory) if is_broker(technology) else (user.repo_id, user.name)
        return _node(technology, technology, place)
    elif connection.is_local:
        place, host = (user.repo_id, technology), "localhost"
    elif hosts.is_internal(host):
        place, host = _owner(user, directory), host.partition(".svc")[0]
    database = None if is_broker(technology) else connection.database
    return _node(technology, "/".join(filter(None, [host, database])), place)


def has_no_address(edge: Edge) -> bool:
    """Whether it leads to the node that `node_of` gives to one user's unknown connection."""
    return ids.split(edge.target.id)[1:-1] == [edge.source.repo_id, edge.source.name]


def server_of(connection: Connection, user: Service, directory: Directory) -> Resolved | None:
    """The workload that answers. Of namesakes, it is the one that the whole system is run with."""
    servers = connection.answered_by or _run_by_others(connection, user, directory)
    return max(servers, key=lambda server: _rank(server.service, directory), default=None)


def only_one_running(technology: str, user: Service, directory: Directory) -> Resolved | None:
    """The one workload of a technology that is started together with a service."""
    deployments = {deployed.deployment for deployed in user.workloads}
    repo_ids = sorted({repo_id for repo_id, _ in deployments}) or [user.repo_id]
    everything = [
        Deployed(repo_id, workload)
        for repo_id in repo_ids
        for workload in directory.deployment(repo_id).workloads
    ]
    beside = [deployed for deployed in everything if deployed.deployment in deployments]
    # Stores are often started by a file of their own.
    for workloads in (beside, everything):
        running = (_resolved(deployed, directory) for deployed in workloads)
        fitting = [
            r for r in running if r.service.product and covers(technology, r.service.product.name)
        ]
        if fitting:
            is_one = len({server.service.name for server in fitting}) == 1
            return max(fitting, key=lambda r: _rank(r.service, directory)) if is_one else None
    return None


def _run_by_others(
    connection: Connection, user: Service, directory: Directory
) -> Sequence[Resolved]:
    """`orders-db` means the same throughout a system, but `db` or `postgres` may not."""
    host = connection.host
    if host is None or hosts.is_nameless(host) or not hosts.is_internal(host):
        return ()
    label = host.partition(".")[0]
    servers = [
        _resolved(Deployed(repo_id, workload), directory)
        for repo_id in directory.in_system(user.repo_id, index_key("host", label))
        for workload in directory.deployment(repo_id).workloads
        if label in workload.hosts and not is_elsewhere(workload, host)
    ]
    is_common = label in _ANY_SYSTEM_HAS or (label.isalpha() and product_named_in(label))
    return () if is_common and len({server.service.id for server in servers}) > 1 else servers


def _resolved(deployed: Deployed, directory: Directory) -> Resolved:
    service, workload = directory.service_running(deployed), deployed.workload
    line = Evidence(deployed.repo_id, workload.file, workload.line, f"Runs {service.name}")
    return Resolved(service, (line,))


def _rank(server: Service, directory: Directory) -> tuple[int, str]:
    deployers = {deployed.repo_id for deployed in server.workloads}
    sizes = (len(directory.deployment(repo_id).workloads) for repo_id in deployers)
    return max(sizes, default=0), server.id


def _owner(service: Service, directory: Directory) -> tuple[str, ...]:
    """Folders that have no origin count as one owner's."""
    names = directory.repositories.profile(service.repo_id).names
    return tuple(sorted(name.partition("/")[0].casefold() for name in names if "/" in name)[:1])


def _node(technology: str, name: str, place: tuple[str, ...]) -> Node:
    kind: NodeKind = "broker" if is_broker(technology) else "datastore"
    return Node(ids.join(kind, *place, name), kind, name, technology=technology)
