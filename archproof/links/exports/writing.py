"""Writes a map in the format that a request names."""

from collections.abc import Sequence
from typing import Literal

from archproof.links.exports.backstage import to_backstage
from archproof.links.exports.calm import to_calm
from archproof.links.exports.structurizr import to_structurizr
from archproof.links.system_map.values import Edge, Node

_WRITERS = {"backstage": to_backstage, "structurizr": to_structurizr, "calm": to_calm}


def exported(
    nodes: Sequence[Node], edges: Sequence[Edge], form: Literal["backstage", "structurizr", "calm"]
) -> str:
    return _WRITERS[form](nodes, edges)
