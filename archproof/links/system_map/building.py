"""Gathers the edges of every service, and merges them into one map."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from archproof.links.aims import services_named, unlinked
from archproof.links.directory import Service
from archproof.links.organisation import Organisation
from archproof.links.system_map.calls import call_edges
from archproof.links.system_map.code import REQUEST_KINDS, SystemCode, evidence_of
from archproof.links.system_map.gateways import gateway_edges
from archproof.links.system_map.libraries import library_edges
from archproof.links.system_map.merging import joined, merged, without_servers
from archproof.links.system_map.messages import (
    FindSubscribers,
    Subscribers,
    message_edges,
    subscribed_keys,
    topic_gaps,
)
from archproof.links.system_map.platform import configured_call_edges, platform_edges
from archproof.links.system_map.stores import store_edges
from archproof.links.system_map.values import Edge, RepositoryMap, SystemMap, described_node
from archproof.links.values import Site
from archproof.model.facts import Gap
from archproof.model.links import unanswered_gap

# Each of these gives the edges of one kind that start at a service.
_EDGE_FINDERS: Sequence[Callable[[Service, SystemCode], Iterable[Edge]]] = (
    call_edges,
    gateway_edges,
    library_edges,
    platform_edges,
    configured_call_edges,
    store_edges,
)


def system_map(organisation: Organisation, repo_ids: Sequence[str]) -> SystemMap:
    """Works the map out from the facts. That of the indexed repositories is stored already."""
    code = SystemCode(organisation)
    subscribers = Subscribers({repo_id: subscribed_keys(repo_id, code) for repo_id in repo_ids})
    return joined([repository_map(repo_id, code, subscribers.within) for repo_id in repo_ids])


def repository_map(
    repo_id: str, code: SystemCode, find_subscribers: FindSubscribers
) -> RepositoryMap:
    services = code.services_in(repo_id)
    unmerged = [edge for service in services for edge in edges_from(service, code)]
    unmerged += message_edges(services, code, find_subscribers)
    explained = {line[:3] for edge in unmerged for line in edge.evidence}
    requests = [call for service in services for call in code.sites(service, REQUEST_KINDS)]
    calls = set(map(evidence_of, requests))
    return RepositoryMap(
        repo_id,
        code.organisation.repository(repo_id).commit,
        services=tuple(described_node(service, code.directory) for service in services),
        edges=tuple(merged(unmerged)),
        gaps=(
            *gaps_in(repo_id, code),
            *dict.fromkeys(_unanswered(requests, code)),
            *(g for s in services for g in topic_gaps(s, unmerged, code)),
        ),
        unresolved=tuple(sorted(call for call in calls if call[:3] not in explained)),
        files=len(code.records(repo_id)),
    )


def _unanswered(requests: Sequence[Site], code: SystemCode) -> Iterator[Gap]:
    """Such a call has its edge, but the map cannot say what answers it."""
    named = {c: services_named(c, code.resolver) for c in requests if c.fact.endpoint}
    for call in unlinked(code.organisation, [call for call in named if named[call]]):
        if not code.organisation.forwarding.arrivals(call):
            for service in named[call]:
                yield unanswered_gap(call.placed.file, call.fact.line, service.name)


def edges_from(service: Service, code: SystemCode) -> list[Edge]:
    """One edge for each line that gives one, apart from messages."""
    edges = [as_platform(edge) for find in _EDGE_FINDERS for edge in find(service, code)]
    return without_servers(edges)


def as_platform(edge: Edge) -> Edge:
    is_wiring = edge.kind == "call" and (edge.source.is_platform or edge.target.is_platform)
    return edge._replace(kind="platform") if is_wiring else edge


def gaps_in(repo_id: str, code: SystemCode) -> tuple[Gap, ...]:
    """Those that could hide an edge. An import that is not resolved stays within its service."""
    in_code = (gap for record in code.records(repo_id).values() for gap in record.gaps)
    gaps = [
        *code.directory.deployment(repo_id).gaps,
        *(gap for gap in in_code if gap.kind not in ("unresolved_import", "computed_import")),
    ]
    # A snapshot of the first release has no deployment, and so shows no service.
    organisation, paths = code.organisation, code.records(repo_id)
    is_bare = bool(paths) and not code.directory.deployment(repo_id).applications
    if is_bare and (why := organisation.lag(organisation.repository(repo_id))):
        message = f"Its services are not known, since '{repo_id}' {why}"
        gaps.append(Gap("unread_deployment", min(paths), None, message))
    return tuple(dict.fromkeys(gaps))
