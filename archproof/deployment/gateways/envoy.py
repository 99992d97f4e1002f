"""The routes of Envoy's static configuration."""

from collections.abc import Iterator, Sequence

from archproof.deployment.gateways import patterns
from archproof.formats.yaml_tree import Table
from archproof.model.deployment import Forward, Rewrite


def envoy_forwards(path: str, document: Table) -> Iterator[Forward]:
    resources = document.table("static_resources")
    clusters = {
        cluster.text("name"): list(_addresses(cluster)) for cluster in resources.tables("clusters")
    }
    for listener in resources.tables("listeners"):
        port = listener.table("address").table("socket_address").texts("port_value")
        blank = Forward("/", "", path, listener.line, listener=f"{path}:{listener.line}")
        for host in _tables_with(listener, "domains"):
            hosts = patterns.virtual_hosts(host.texts("domains"))
            blank = blank._replace(hosts=hosts, ports=patterns.ports_in(port))
            for number, route in enumerate(host.tables("routes")):
                forward = _route(route, blank._replace(line=route.line, priority=-number))
                targets = [a for name in _clusters(route) for a in clusters.get(name, ())]
                yield from (forward._replace(target=target) for target in targets or [""])


def _tables_with(root: Table, key: str) -> Iterator[Table]:
    """Envoy's versions nest the same tables under different keys."""
    pending: list[object] = [root]
    seen = set()  # An alias may repeat a table without end.
    while pending:
        node = pending.pop()
        if isinstance(node, Table | list) and id(node) not in seen:
            seen.add(id(node))
            if isinstance(node, Table) and key in node:
                yield node
            pending += reversed(list(node.values()) if isinstance(node, Table) else node)


def _addresses(cluster: Table) -> Iterator[str]:
    for holder in _tables_with(cluster, "socket_address"):
        socket = holder.table("socket_address")
        yield ":".join((*socket.texts("address"), *socket.texts("port_value")))


def _clusters(route: Table) -> Sequence[str | None]:
    action = route.table("route")
    weighted = action.table("weighted_clusters").tables("clusters")
    return [*action.texts("cluster"), *(cluster.text("name") for cluster in weighted)]


def _route(route: Table, forward: Forward) -> Forward:
    match, action = route.table("match"), route.table("route")
    if pattern := match.table("safe_regex").text("regex") or match.text("regex"):
        forward = forward._replace(path=f"^(?:{pattern})$", match="regex")
    elif path := match.text("path"):
        forward = forward._replace(path=path, match="exact")
    elif path := match.text("path_separated_prefix"):
        forward = forward._replace(path=path, match="segments")
    else:
        forward = forward._replace(path=match.text("prefix") or "/", match="prefix")
    rewrite = action.table("regex_rewrite")
    if pattern := rewrite.table("pattern").text("regex"):
        replacement = patterns.with_groups(rewrite.text("substitution") or "")
        forward = forward._replace(rewrites=(Rewrite(pattern, replacement),))
    is_conditional = any(key in match for key in ("headers", "query_parameters", "grpc"))
    return forward._replace(
        replacement=action.text("prefix_rewrite"), is_conditional=is_conditional
    )
