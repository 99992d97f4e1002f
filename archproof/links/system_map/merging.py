"""Joins the edges between the same two nodes, and the maps of several repositories."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from itertools import chain

from archproof.links.system_map.values import Edge, MapGap, Node, RepositoryMap, SystemMap
from archproof.links.values import Evidence
from archproof.model import ids
from archproof.model.facts import Confidence

_SUREST_FIRST: tuple[Confidence, ...] = ("definite", "probable", "possible")


def joined(parts: Sequence[RepositoryMap]) -> SystemMap:
    edges = merged(without_servers([edge for part in parts for edge in part.edges]))
    nodes = {node.id: node for edge in edges for node in (edge.source, edge.target)}
    servers = _servers(edges)
    services = [node for part in parts for node in part.services if not _is_in(node, servers)]
    # Beside services with source, an image with no edge is an operator, a job or the like.
    has_source = any(service.root for service in services)
    helpers = [s for s in services if has_source and not s.root and s.id not in nodes]
    nodes |= {service.id: service for service in services}
    nodes |= {helper.id: helper._replace(is_platform=True) for helper in helpers}
    return SystemMap(
        nodes=[nodes[node_id] for node_id in sorted(nodes)],
        edges=edges,
        gaps=[MapGap(part.repo_id, gap) for part in parts for gap in part.gaps],
        unresolved=sorted(call for part in parts for call in part.unresolved),
        repo_ids=[part.repo_id for part in parts],
        files=sum(part.files for part in parts),
    )


def without_servers(edges: Sequence[Edge]) -> list[Edge]:
    """An image that we do not know is a datastore or a broker, if a driver connects to it."""
    servers = _servers(edges)
    return [e for e in edges if not (_is_in(e.source, servers) or _is_in(e.target, servers))]


def _servers(edges: Iterable[Edge]) -> set[str]:
    """The ids of the datastores and brokers, each also without its database."""
    used = {edge.target for edge in edges if edge.kind in ("store", "broker")}
    return {node.id.removesuffix("".join(node.name.partition("/")[1:])) for node in used}


def _is_in(node: Node, servers: Set[str]) -> bool:
    is_unknown_image = node.kind == "service" and not (node.root or node.technology)
    return is_unknown_image and any(
        ids.join(kind, node.repo_id or "", node.name) in servers for kind in ("datastore", "broker")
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
