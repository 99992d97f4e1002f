"""The routes into a cluster: Ingress, the Gateway API, Istio and OpenShift."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from archproof.deployment.kubernetes.resources import Resource
from archproof.formats.yaml_tree import Table
from archproof.model.deployment import Forward, PathMatch, Rewrite

_NGINX_PREFIXES = ("nginx.ingress.kubernetes.io/", "ingress.kubernetes.io/")
_MATCHES: dict[str | None, PathMatch] = {"Exact": "exact", "RegularExpression": "regex"}
_ISTIO_MATCHES: tuple[PathMatch, ...] = ("exact", "prefix", "regex")


class Route(NamedTuple):
    """Its `forward` has the name of a Service as its target."""

    forward: Forward
    namespace: str = ""  # that of the Service, if it is another one


def is_inside_mesh(resource: Resource) -> bool:
    """Whether it steers the calls between services, and opens nothing to the outside."""
    if resource.kind == "VirtualService":
        return set(resource.spec.texts("gateways")) <= {"mesh"}
    parents = resource.spec.tables("parentRefs")
    return bool(parents) and all(parent.text("kind") == "Service" for parent in parents)


def _forward(resource: Resource, service: str, path: str, hosts: tuple[str, ...]) -> Forward:
    named = tuple(host.rpartition("/")[2].lower() for host in hosts)
    location = resource.location_of(service)
    return Forward(str(path), str(service), *location, hosts=() if "*" in named else named)


def _matching(forward: Forward, match: PathMatch) -> Forward:
    """Envoy, which serves both Istio and the Gateway API, matches the whole path."""
    return forward._replace(
        match=match, path=f"^(?:{forward.path})$" if match == "regex" else forward.path
    )


def _whole_path(replacement: str, pattern: str = "") -> tuple[Rewrite, ...]:
    return (Rewrite(f"^(?:{pattern}).*" if pattern else "^.*", str(replacement)),)


def _ingress_routes(ingress: Resource) -> Iterator[Route]:
    def service_of(backend: Table) -> str | None:
        return backend.table("service").text("name") or backend.text("serviceName")

    for rule in ingress.spec.tables("rules"):
        for entry in rule.table("http").tables("paths"):
            if service := service_of(entry.table("backend")):
                forward = _forward(ingress, service, entry.text("path") or "/", rule.texts("host"))
                yield Route(_as_controller_reads(forward, entry.text("pathType"), ingress))
    for field in ("defaultBackend", "backend"):
        if service := service_of(ingress.spec.table(field)):
            yield Route(_forward(ingress, service, "/", ())._replace(priority=-1))


def _as_controller_reads(forward: Forward, path_type: str | None, ingress: Resource) -> Forward:
    annotations, path = ingress.metadata.table("annotations"), forward.path
    targets = (annotations.text(f"{prefix}rewrite-target") for prefix in _NGINX_PREFIXES)
    target = next(filter(None, targets), None)
    uses_regex = target or annotations.flag(f"{_NGINX_PREFIXES[0]}use-regex")
    if path_type == "Exact":
        forward = forward._replace(match="exact")
    elif uses_regex and re.search(r"[(*+?\[|$]", path):
        forward = forward._replace(path=f"^{path}", match="regex")
    elif path.endswith("*"):  # The load balancers of Google and AWS take a glob.
        forward = forward._replace(path=path.rstrip("*"), match="prefix")
    elif path_type != "Prefix":
        forward = forward._replace(match="prefix")
    if not target:
        return forward
    if "$" not in target and "beta" in (ingress.body.text("apiVersion") or ""):
        return forward._replace(replacement=str(target))  # So it was before ingress-nginx 0.22.
    return forward._replace(rewrites=_whole_path(target, path))


def _gateway_routes(route: Resource) -> Iterator[Route]:
    hosts = route.spec.texts("hostnames")
    for rule in route.spec.tables("rules"):
        filters = (entry.table("urlRewrite").table("path") for entry in rule.tables("filters"))
        rewrite = next(filter(None, filters), Table())
        prefix, whole = rewrite.text("replacePrefixMatch"), rewrite.text("replaceFullPath")
        for match in rule.tables("matches") or [Table()]:
            path, kind = _gateway_path(match)
            for backend in rule.tables("backendRefs"):
                if service := backend.text("name"):
                    forward = _matching(_forward(route, service, path, hosts), kind)._replace(
                        replacement=None if prefix is None else str(prefix),
                        rewrites=_whole_path(whole) if whole else (),
                        methods=tuple(method.upper() for method in match.texts("method")),
                        is_conditional="headers" in match or "queryParams" in match,
                    )
                    yield Route(forward, backend.text("namespace") or "")


def _gateway_path(match: Table) -> tuple[str, PathMatch]:
    rpc, path = match.table("method"), match.table("path")
    if not rpc:
        return path.text("value") or "/", _MATCHES.get(path.text("type"), "segments")
    service, method = rpc.text("service"), rpc.text("method")
    if not service or rpc.text("type") == "RegularExpression":
        return f"/{service or '[^/]+'}/{method or '[^/]+'}", "regex"
    return (f"/{service}/{method}", "exact") if method else (f"/{service}", "segments")


def _istio_routes(resource: Resource) -> Iterator[Route]:
    for position, rule in enumerate(resource.spec.tables("http")):
        for match in rule.tables("match") or [Table()]:
            uri = match.table("uri")
            kind: PathMatch = next((kind for kind in _ISTIO_MATCHES if uri.text(kind)), "prefix")
            for entry in rule.tables("route"):
                if host := entry.table("destination").text("host"):
                    path, hosts = uri.text(kind) or "/", resource.spec.texts("hosts")
                    forward = _matching(_forward(resource, host, path, hosts), kind)._replace(
                        priority=-position,  # The first rule that fits takes the request.
                        methods=tuple(m.upper() for m in match.table("method").texts("exact")),
                        is_conditional=not match.keys() <= {"uri", "method", "name"},
                    )
                    yield Route(_with_istio_rewrite(forward, rule.table("rewrite")))


def _with_istio_rewrite(forward: Forward, rewrite: Table) -> Forward:
    if (uri := rewrite.text("uri")) is not None:
        return forward._replace(replacement=uri.strip())
    regex = rewrite.table("uriRegexRewrite")
    if pattern := regex.text("match"):
        replacement = re.sub(r"\\(\d)", r"$\1", str(regex.text("rewrite") or ""))
        return forward._replace(rewrites=(Rewrite(str(pattern), replacement),))
    return forward


def _openshift_routes(route: Resource) -> Iterator[Route]:
    spec = route.spec
    target = route.metadata.table("annotations").text("haproxy.router.openshift.io/rewrite-target")
    for backend in (spec.table("to"), *spec.tables("alternateBackends")):
        if service := backend.text("name"):
            forward = _forward(route, service, spec.text("path") or "/", spec.texts("host"))
            yield Route(forward._replace(replacement=target and str(target)))


ROUTE_READERS: Mapping[str, Callable[[Resource], Iterator[Route]]] = {
    "Ingress": _ingress_routes,
    "HTTPRoute": _gateway_routes,
    "GRPCRoute": _gateway_routes,
    "VirtualService": _istio_routes,
    "Route": _openshift_routes,
}
