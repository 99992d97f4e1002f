"""The routes of Kong's declarative file."""

from collections.abc import Iterator

from archproof.deployment.gateways import patterns
from archproof.formats.yaml_tree import Table
from archproof.model.deployment import Forward


def kong_forwards(path: str, document: Table) -> Iterator[Forward]:
    upstreams = {
        upstream.text("name"): [
            t for row in upstream.tables("targets") for t in row.texts("target")
        ]
        for upstream in document.tables("upstreams")
    }
    for service in document.tables("services"):
        address = ":".join((*service.texts("host"), *service.texts("port")))
        origin, base = patterns.split_url(service.text("url") or address)
        host = origin.rpartition("/")[2].partition(":")[0]
        listed = [
            route
            for route in document.tables("routes")
            if service.text("name")
            in (*route.texts("service"), *route.table("service").texts("name"))
        ]
        for route in (*service.tables("routes"), *listed):
            for target in upstreams.get(host) or [origin]:
                url = target + (base or service.text("path") or "")
                yield from _routes(route, Forward("/", url, path, route.line, "prefix"))


def _routes(route: Table, forward: Forward) -> Iterator[Forward]:
    forward = forward._replace(
        replacement="" if "strip_path" not in route or route.flag("strip_path") else None,
        methods=tuple(method.upper() for method in route.texts("methods")),
        hosts=patterns.virtual_hosts(route.texts("hosts")),
        is_conditional="headers" in route,
    )
    for path in route.texts("paths") or ["/"]:
        if path.startswith("~"):  # Expressions are tried before prefixes.
            priority = 1 + patterns.whole_number(route.text("regex_priority"))
            yield forward._replace(path=f"^(?:{path[1:]})", match="regex", priority=priority)
        else:
            yield forward._replace(path=path)
