"""Gathers the edges of every service, and merges them into one map."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

from archproof.links.directory import Service
from archproof.links.organisation import Organisation
from archproof.links.system_map.addresses import address_edges
from archproof.links.system_map.calls import call_edges
from archproof.links.system_map.code import REQUEST_KINDS, SystemCode, evidence_of
from archproof.links.system_map.gateways import gateway_edges
from archproof.links.system_map.libraries import library_edges
from archproof.links.system_map.messages import message_edges
from archproof.links.system_map.platform import configured_call_edges, platform_edges
from archproof.links.system_map.stores import store_edges
from archproof.links.system_map.values import Edge, MapGap, SystemMap, described_node
from archproof.links.values import Evidence
from archproof.model.facts import Confidence

# Each of these gives the edges of one kind that start at a service.
_EDGE_FINDERS: Sequence[Callable[[Service, SystemCode], Iterable[Edge]]] = (
    call_edges,
    gateway_edges,
    address_edges,
    library_edges,
    platform_edges,
    configured_call_edges,
    store_edges,
)
_SUREST_FIRST: tuple[Confidence, ...] = ("definite", "probable", "possible")


def system_map(organisation: Organisation, repo_ids: Sequence[str]) -> SystemMap:
    code = SystemCode(organisation)
    services = [service for repo_id in repo_ids for service in code.services_in(repo_id)]
    unmerged = [
        edge for service in services for find in _EDGE_FINDERS for edge in find(service, code)
    ]
    unmerged += message_edges(services, code)
    edges = _merged(map(_as_platform, unmerged))
    nodes = {node.id: node for edge in edges for node in (edge.source, edge.target)}
    nodes |= {service.id: described_node(service, code.directory) for service in services}
    explained = {line[:3] for edge in unmerged for line in edge.evidence}
    calls = {evidence_of(call) for s in services for call in code.sites(s, REQUEST_KINDS)}
    return SystemMap(
        nodes=[nodes[node_id] for node_id in sorted(nodes)],
        edges=edges,
        gaps=[gap for repo_id in repo_ids for gap in _gaps_in(repo_id, code)],
        unresolved=sorted(call for call in calls if call[:3] not in explained),
        repo_ids=repo_ids,
        files=sum(len(code.records(repo_id)) for repo_id in repo_ids),
    )


def _as_platform(edge: Edge) -> Edge:
    is_wiring = edge.kind == "call" and (edge.source.is_platform or edge.target.is_platform)
    return edge._replace(kind="platform") if is_wiring else edge


def _merged(edges: Iterable[Edge]) -> list[Edge]:
    groups = defaultdict(list)
    for edge in edges:
        if edge.source.id != edge.target.id:
            groups[edge.source.id, edge.target.id, edge.kind].append(edge)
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
    )


def _gaps_in(repo_id: str, code: SystemCode) -> list[MapGap]:
    """Those that could hide an edge. An import that is not resolved stays within its service."""
    in_code = (gap for record in code.records(repo_id).values() for gap in record.gaps)
    gaps = [
        *code.directory.deployment(repo_id).gaps,
        *(gap for gap in in_code if gap.kind not in ("unresolved_import", "computed_import")),
    ]
    return [MapGap(repo_id, gap) for gap in dict.fromkeys(gaps)]
