"""Traefik's IngressRoute. Its rules and middlewares are those of Traefik's own files."""

from collections.abc import Iterator

from archproof.deployment.files import Files
from archproof.deployment.gateways.keys import key_tree
from archproof.deployment.gateways.traefik import router_forwards
from archproof.deployment.kubernetes.cluster import Cluster
from archproof.deployment.kubernetes.ingress import Route
from archproof.deployment.kubernetes.resources import Resource
from archproof.formats.yaml_tree import Table
from archproof.model.deployment import Setting

_MOST_MIDDLEWARES = 50  # of one rule; chains may form a cycle


def traefik_routes(resource: Resource, cluster: Cluster, files: Files) -> Iterator[Route]:
    for rule in resource.spec.tables("routes"):
        settings = list(_middlewares(rule, resource, cluster, files))
        for key, field in (("rule", "match"), ("priority", "priority")):
            settings += _flattened(f"router.{key}", rule.get(field), resource)
        settings += _flattened("router.middlewares", _names_in(rule), resource)
        root = key_tree(settings)
        for service in rule.tables("services"):
            name = str(service.text("name") or "")
            if service.text("kind") == "TraefikService" and not name.endswith("@internal"):
                files.add_gap(
                    *resource.location_of(service["kind"]), "a TraefikService is not read"
                )
            elif name and "@" not in name:
                forwards = router_forwards(root["router"], root, name)
                yield from (Route(route, service.text("namespace") or "") for route in forwards)


def _names_in(holder: Table) -> list[str]:
    return [name for entry in holder.tables("middlewares") if (name := entry.text("name"))]


def _middlewares(
    rule: Table, resource: Resource, cluster: Cluster, files: Files
) -> Iterator[Setting]:
    entries = rule.tables("middlewares")
    for _ in range(_MOST_MIDDLEWARES):
        if not entries:
            return
        entry = entries.pop()
        name, namespace = entry.text("name") or "", entry.text("namespace") or ""
        middlewares = cluster.find("Middleware", name, resource, namespace)
        if not middlewares:
            files.add_gap(*resource.location_of(name), "this middleware is not in the repository")
        for middleware in middlewares[:1]:
            chain, key = middleware.spec.table("chain"), f"middlewares.{name}"
            entries += chain.tables("middlewares")
            steps = {"chain": {"middlewares": _names_in(chain)}} if chain else middleware.spec
            yield from _flattened(key, steps, middleware)


def _flattened(key: str, value: object, resource: Resource) -> Iterator[Setting]:
    if isinstance(value, str):
        yield Setting(key, str(value), *resource.location_of(value))
    elif isinstance(value, dict | list):
        for name, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _flattened(f"{key}.{name}", inner, resource)
