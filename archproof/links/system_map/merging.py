"""Joins the edges between the same two nodes, and the maps of several repositories."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain

from archproof.links.system_map.values import Edge, MapGap, RepositoryMap, SystemMap
from archproof.links.values import Evidence
from archproof.model.facts import Confidence

_SUREST_FIRST: tuple[Confidence, ...] = ("definite", "probable", "possible")


def joined(parts: Sequence[RepositoryMap]) -> SystemMap:
    edges = merged(edge for part in parts for edge in part.edges)
    nodes = {node.id: node for edge in edges for node in (edge.source, edge.target)}
    nodes |= {service.id: service for part in parts for service in part.services}
    return SystemMap(
        nodes=[nodes[node_id] for node_id in sorted(nodes)],
        edges=edges,
        gaps=[MapGap(part.repo_id, gap) for part in parts for gap in part.gaps],
        unresolved=sorted(call for part in parts for call in part.unresolved),
        repo_ids=[part.repo_id for part in parts],
        files=sum(part.files for part in parts),
    )


def merged(edges: Iterable[Edge]) -> list[Edge]:
    """One edge for each key, sorted. None leads from a node to itself."""
    groups = defaultdict(list)
    for edge in edges:
        if edge.source.id != edge.target.id:
            groups[edge.key].append(edge)
    return [_merge(groups[key]) for key in sorted(groups)]


def _merge(edges: list[Edge]) -> Edge:
    edges = sorted(edges, key=lambda edge: (_SUREST_FIRST.index(edge.confidence), edge.evidence))
    is_in_all_variants = not all(edge.variants for edge in edges)
    variants = () if is_in_all_variants else chain.from_iterable(edge.variants for edge in edges)
    by_place: dict[tuple[str, str, int], Evidence] = {}
    for line in (line for edge in edges for line in edge.evidence):
        by_place.setdefault(line[:3], line)
    return edges[0]._replace(
        evidence=tuple(by_place.values()),
        variants=tuple(sorted(set(variants))),
        uses=tuple(sorted({name for edge in edges for name in edge.uses})),
        links=tuple(dict.fromkeys(link for edge in edges for link in edge.links)),
    )
