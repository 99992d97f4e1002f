"""The edges that a service's requests give."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set

from archproof.links import hosts, search
from archproof.links.directory import Service
from archproof.links.resolution import Destination
from archproof.links.system_map.addresses import address_edges
from archproof.links.system_map.code import REQUEST_KINDS, SystemCode, evidence_of
from archproof.links.system_map.destinations import edges_to
from archproof.links.system_map.values import Edge, service_node
from archproof.links.values import Link, Site
from archproof.model.fact_data import EndpointData
from archproof.model.facts import Confidence, endpoint_ref

_DEVELOPERS_FILE = re.compile(r"\.env[.-](?:example|sample|template|dist|dev|local)[^/]*$")


def call_edges(service: Service, code: SystemCode) -> Iterator[Edge]:
    addressed = list(address_edges(service, code))
    yield from addressed
    given = {edge.target.id for edge in addressed}
    yield from request_edges(service, code.sites(service, REQUEST_KINDS), code, given)


def request_edges(
    service: Service, calls: Sequence[Site], code: SystemCode, given: Set[str] = frozenset()
) -> Iterator[Edge]:
    """A call whose host is known gives an edge even if no route of that service fits it.

    `given` are the ids of the nodes whose addresses the service has.
    """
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
        if not followed and (from_page := _to_own_origin(service, call, destinations, code)):
            yield from from_page
            continue
        # A public host that a gateway of the system serves is no outside system.
        edges = [edge for edge in edges if not (followed and edge.kind == "external")]
        direct = [link for link in links[call] if not link.via]
        yield from (*edges, *followed)
        is_sent_elsewhere = any(edge.source.id == service.id for edge in followed)
        if not (edges or is_sent_elsewhere):
            by_route = list(_edges_by_route(service, direct, code))
            if hosts.host_of(call.fact) is None:
                by_route = _by_port(service, call, by_route, code) or _to_given(by_route, given)
            yield from by_route


def _to_own_origin(
    service: Service, call: Site, destinations: Sequence[Destination], code: SystemCode
) -> list[Edge]:
    """A page whose base URL only a developer sets is deployed without one, behind its gateway."""
    data = call.fact.data_of(EndpointData)
    if not (call.fact.endpoint and hosts.is_built_into_page(data.setting or "")):
        return []
    if any(not hosts.is_local(destination.address.host) for destination in destinations):
        return []
    values = code.resolver.settings(service).values(data.setting or "")
    if not all(_DEVELOPERS_FILE.search(value.evidence[0].file) for value in values):
        return []
    target = endpoint_ref(call.fact.kind, call.fact.endpoint, None)
    fact = call.fact._replace(
        target=target, confidence="definite", data=data._replace(settings=(), port=None)
    )
    relative = call._replace(placed=call.placed._replace(fact=fact))
    links = search.links_from(code.organisation, [relative])
    edges = _through_gateways(service, relative, links, code)
    return [edge._replace(confidence="probable") for edge in edges]


def _by_port(service: Service, call: Site, by_route: list[Edge], code: SystemCode) -> list[Edge]:
    """Code that is written for one machine calls `localhost`, and the port says whom.

    Ports are reused, so another service's route counts for more, unless a gateway has the port.
    """
    port = call.fact.data_of(EndpointData).port
    for other, *_ in code.resolver.resolve(service, "localhost", int(port)) if port else ():
        if other == service or other.kind in ("datastore", "broker"):
            continue
        if confirmed := [edge for edge in by_route if edge.target.id == other.id]:
            return confirmed
        if not by_route or code.organisation.forwarding.gateways.routes(other):
            ends = service_node(service), service_node(other)
            edge = Edge(*ends, "call", "probable", (evidence_of(call),))
            return [_with_route(edge, call, (), code)]
    return []


def _to_given(edges: list[Edge], given: Set[str]) -> list[Edge]:
    """Of the services whose routes fit a call, it means those whose addresses its caller has."""
    meant = [edge for edge in edges if edge.target.id in given]
    if len(meant) == 1:
        return [meant[0]._replace(confidence="definite")]
    # Nearly every server has a route for `/`.
    return meant or [edge for edge in edges if not (given and edge.uses[0].endswith(" /"))]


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
        by_provider = {service: own}  # The map draws no loop, but the call counts as explained.
    elif own:
        # Every service that is started from the caller's image has this route, so it shows none.
        siblings = {other for other in by_provider if other.application == service.application}
        by_provider = {other: by_provider[other] for other in by_provider if other not in siblings}
    for provider, link in by_provider.items():
        evidence = evidence_of(link.caller), evidence_of(link.callee)
        confidence = link.confidence if len(by_provider) == 1 and not own else "probable"
        ends = service_node(service), service_node(provider)
        yield Edge(*ends, "call", confidence, evidence, uses=(link.caller.address.name,))
