"""The map as an architecture in FINOS's Common Architecture Language Model."""

import json
from collections.abc import Sequence
from typing import Any

from archproof.links.exports.names import describe_edge, describe_node
from archproof.links.system_map.values import Edge, Node
from archproof.model import ids

_SCHEMA = "https://calm.finos.org/release/1.1/meta/calm.json"
# CALM has no type for a broker or a library, and allows types of one's own.
_NODE_TYPES = {"datastore": "database", "external": "system"}


def to_calm(nodes: Sequence[Node], edges: Sequence[Edge]) -> str:
    document = {
        "$schema": _SCHEMA,
        "nodes": list(map(_node, nodes)),
        "relationships": list(map(_relationship, edges)),
    }
    return json.dumps(document, indent=2, ensure_ascii=False) + "\n"


def _node(node: Node) -> dict[str, Any]:
    details = ("repo_id", "root", "technology", "owners", "tags", "system")
    return {
        "unique-id": node.id,
        "node-type": _NODE_TYPES.get(node.kind, node.kind),
        "name": node.name,
        "description": describe_node(node),
        "metadata": {name: value for name in details if (value := getattr(node, name))},
    }


def _relationship(edge: Edge) -> dict[str, Any]:
    ends = {"source": {"node": edge.source.id}, "destination": {"node": edge.target.id}}
    details = ("kind", "confidence", "uses", "variants")
    return {
        "unique-id": ids.join(edge.kind, *ids.split(edge.source.id), *ids.split(edge.target.id)),
        "description": describe_edge(edge),
        "relationship-type": {"connects": ends},
        "metadata": {name: value for name in details if (value := getattr(edge, name))},
    }
