"""The map as entities of Backstage's catalog."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import yaml

from archproof.links.exports.names import describe_node, distinct_names, slug
from archproof.links.system_map.values import Edge, Node
from archproof.model.deployment import NO_OWNER, NODE_ANNOTATION

_KINDS_AND_TYPES = {
    "service": ("Component", "service"),
    "library": ("Component", "library"),
    "datastore": ("Resource", "database"),
    "broker": ("Resource", "message-broker"),
    "external": ("Resource", "external-service"),
}
# The code shows no schemas, so an API gets a type of our own, which Backstage shows as plain text.
_API_TYPES = {"call": "endpoints", "message": "topics"}
_TAG = re.compile(r"(?=.{1,63}$)[a-z0-9:+#]+(?:-[a-z0-9:+#]+)*")
_LIFECYCLE = "unknown"


class _QuotingDumper(yaml.SafeDumper):
    """Backstage reads YAML 1.2, in which more texts are numbers, such as `1e3`."""


_QuotingDumper.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"\d"), "0123456789")


def to_backstage(nodes: Sequence[Node], edges: Sequence[Edge]) -> str:
    entities = _Entities(nodes, edges)
    documents = [entity for node in nodes for entity in entities.of(node)]
    return yaml.dump_all(
        documents, Dumper=_QuotingDumper, sort_keys=False, allow_unicode=True, explicit_start=True
    )


class _Entities:
    def __init__(self, nodes: Sequence[Node], edges: Sequence[Edge]) -> None:
        # A name need only be unique in its kind.
        self._names = distinct_names([n for n in nodes if _kind(n) == "Component"], slug)
        self._names |= distinct_names([n for n in nodes if _kind(n) == "Resource"], slug)
        self._references: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        self._apis: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for edge in edges:
            self._add(edge)

    def _add(self, edge: Edge) -> None:
        user, provider = edge.source, edge.target
        if edge.kind == "message":
            user, provider = provider, user
        references = self._references[user.id]
        references["dependsOn"].add(f"{_kind(provider).lower()}:{self._names[provider.id]}")
        if api_type := _API_TYPES.get(edge.kind):
            api = self._api_name(provider, api_type)
            self._apis[provider.id][api_type].update(edge.uses)
            self._references[provider.id]["providesApis"].add(api)
            references["consumesApis"].add(api)

    def _api_name(self, provider: Node, api_type: str) -> str:
        return f"{self._names[provider.id]}-{api_type}"

    def of(self, node: Node) -> Iterator[dict[str, Any]]:
        """The node's own entity, and those of the APIs that others use of it."""
        (kind, its_type), name = _KINDS_AND_TYPES[node.kind], self._names[node.id]
        metadata = {
            "name": name,
            "title": node.name if node.name != name else None,
            "description": describe_node(node),
            "annotations": {NODE_ANNOTATION: node.id},
            "tags": sorted(filter(_TAG.fullmatch, {*node.tags, node.technology or ""})),
        }
        common = {
            "lifecycle": _LIFECYCLE if kind == "Component" else None,
            "owner": slug(node.owners[0]) if node.owners else NO_OWNER,
            "system": node.system and slug(node.system),
        }
        references = {
            key: sorted(names) for key, names in sorted(self._references[node.id].items())
        }
        yield _entity(kind, metadata, {"type": its_type, **common, **references})
        for api_type, uses in sorted(self._apis[node.id].items()):
            definition = "\n".join(sorted(uses)) or "None is known by name."
            metadata = {
                "name": self._api_name(node, api_type),
                "description": f"The {api_type} of {node.name} that other services use",
            }
            yield _entity("API", metadata, {"type": api_type, **common, "definition": definition})


def _kind(node: Node) -> str:
    return _KINDS_AND_TYPES[node.kind][0]


def _entity(kind: str, metadata: dict[str, Any], spec: dict[str, Any]) -> dict[str, Any]:
    return {
        "apiVersion": "backstage.io/v1alpha1",
        "kind": kind,
        "metadata": {key: value for key, value in metadata.items() if value},
        "spec": {key: value for key, value in spec.items() if value},
    }
