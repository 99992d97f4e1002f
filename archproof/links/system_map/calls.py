"""The edges that a service's requests give."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from archproof.links import hosts, search
from archproof.links.directory import Service
from archproof.links.resolution import Destination
from archproof.links.system_map.code import REQUEST_KINDS, SystemCode, evidence_of
from archproof.links.system_map.values import Edge, external_node, service_node
from archproof.links.values import Evidence, Link, Site
from archproof.model.facts import Confidence


def call_edges(service: Service, code: SystemCode) -> Iterator[Edge]:
    """A call whose host is known gives an edge even if no route of that service fits it."""
    calls = code.sites(service, REQUEST_KINDS)
    links = defaultdict(list)
    for link in search.links_from(code.organisation, [c for c in calls if c.fact.endpoint]):
        links[link.caller].append(link)
    for call in calls:
        destinations = code.resolver.destinations(call, service)
        edges = [
            _with_route(edge, call, links[call], code)
            for destination in destinations
            for edge in edges_to(destination, (evidence_of(call),), code)
        ]
        followed = list(_through_gateways(service, call, links[call], code))
        # A public host that a gateway of the system serves is no outside system.
        edges = [edge for edge in edges if not (followed and edge.kind == "external")]
        direct = [link for link in links[call] if not link.via]
        yield from (*edges, *followed)
        is_sent_elsewhere = any(edge.source.id == service.id for edge in followed)
        if not (edges or is_sent_elsewhere):
            yield from _edges_by_route(service, direct, code)


def _through_gateways(
    service: Service, call: Site, links: Sequence[Link], code: SystemCode
) -> Iterator[Edge]:
    """Adds the call to the edge into its first gateway, and to each edge on its way from there."""
    for arrival in code.organisation.forwarding.arrivals(call):
        if arrival.caller != service or arrival.service == service:
            continue
        confidence: Confidence = "probable" if arrival.doubt else "definite"
        first, last, line = arrival.hops[0], arrival.hops[-1], evidence_of(call)
        # A gateway that only hands a page's request back to its server is no provider of it.
        if all(hop.gateway != service for hop in arrival.hops):
            ends, uses = (service_node(service), service_node(first.gateway)), (call.address.name,)
            yield Edge(*ends, "call", "definite", (line, first.route.evidence), uses=uses)
        routes = [link for link in links if link.sent_on == arrival.address]
        if arrival.service is None:
            for edge in _edges_by_route(last.gateway, routes, code):
                lines = (*edge.evidence, last.route.evidence)
                yield edge._replace(evidence=lines, uses=(arrival.address.name,))
        elif last.destination:
            for edge in edges_to(last.destination, (last.route.evidence, line), code, confidence):
                yield _with_route(edge, call.at(arrival.address), routes, code)


def edges_to(
    destination: Destination,
    evidence: tuple[Evidence, ...],
    code: SystemCode,
    confidence: Confidence = "definite",
) -> Iterator[Edge]:
    """The edges of a request to this destination: to services, or else to an outside host."""
    source, evidence = service_node(destination.caller), (*evidence, *destination.evidence)
    variants = (destination.variant,) if destination.variant else ()
    if code.resolver.is_outside(destination):
        target = external_node(destination.address.host)
        yield Edge(source, target, "external", confidence, evidence, variants)
    for service, lines, is_exact in destination.answered_by:
        if service.kind not in ("datastore", "broker"):
            certainty = confidence if is_exact else "probable"
            yield Edge(source, service_node(service), "call", certainty, evidence + lines, variants)


def _with_route(edge: Edge, call: Site, links: Sequence[Link], code: SystemCode) -> Edge:
    routes = tuple(
        evidence_of(link.callee)
        for link in links
        if any(service.id == edge.target.id for service in code.services_running(link.callee))
    )
    return edge._replace(
        confidence="definite" if routes else edge.confidence,
        evidence=edge.evidence + routes,
        uses=(call.fact.endpoint,) if call.fact.endpoint else (),
    )


def _edges_by_route(service: Service, links: Sequence[Link], code: SystemCode) -> Iterator[Edge]:
    """The edges of one call that names no host.

    If its own service has the route too, a bare path stays at home, and a whole URL does not.
    """
    by_provider = {other: link for link in links for other in code.services_running(link.callee)}
    if (own := by_provider.pop(service, None)) and hosts.is_relative(own.caller.fact):
        return
    for provider, link in by_provider.items():
        evidence = evidence_of(link.caller), evidence_of(link.callee)
        confidence = link.confidence if len(by_provider) == 1 and not own else "probable"
        ends = service_node(service), service_node(provider)
        yield Edge(*ends, "call", confidence, evidence, uses=(link.caller.address.name,))
