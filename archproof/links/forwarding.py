"""Follows a request through gateways, to the service that gets it and the path that it then has."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple

from archproof.deployment.gateways.patterns import fixed_start
from archproof.formats.addresses import NetworkAddress
from archproof.languages import BY_SUFFIX, suffix_of
from archproof.links import hosts, keys, linking
from archproof.links.directory import Service
from archproof.links.gateways import Gateways, Route, has_host
from archproof.links.keys import KeyRange
from archproof.links.resolution import Destination, HostResolver
from archproof.links.rewriting import sent_path, winners
from archproof.links.values import Address, Link, Site
from archproof.model.deployment import SAME_GATEWAY

MAX_HOPS = 6
_MAX_STEPS = 200  # of one request, which routes that tie could otherwise multiply without end


class Hop(NamedTuple):
    gateway: Service
    route: Route
    destination: Destination | None  # None if it led to no other service


class Arrival(NamedTuple):
    """A request as a service behind one or more gateways gets it."""

    caller: Service
    service: Service | None  # None if it is unknown where the last gateway sends it
    address: Address
    hops: tuple[Hop, ...]
    doubt: str | None = None


class _Request(NamedTuple):
    method: str
    path: str
    host: str = ""
    port: int | None = None
    hops: tuple[Hop, ...] = ()
    doubt: str | None = None


class Forwarding:
    def __init__(self, resolver: HostResolver) -> None:
        self.gateways = Gateways(resolver)
        self._resolver, self._directory = resolver, resolver.directory
        self.arrivals = cache(self._arrivals)

    def links(
        self, call: Site, direct: Sequence[Link], offered: Callable[[Arrival], Sequence[Site]]
    ) -> list[Link]:
        """The links of a call that gateways send on. Without them, it would have `direct`."""
        arrivals, followed = self.arrivals(call), dict[Site, Link]()
        for arrival in sorted(arrivals, key=lambda arrival: bool(arrival.doubt)):
            via = tuple(hop.route.evidence for hop in arrival.hops)
            for link in self._links_of(call, arrival, offered(arrival)):
                link = link._replace(caller=call, via=via, sent_on=arrival.address)
                doubt = arrival.doubt
                followed.setdefault(link.callee, _doubted(link, doubt) if doubt else link)
        first = {arrival.hops[0].gateway for arrival in arrivals}
        is_lost = any(arrival.service is None for arrival in arrivals) and not followed
        for link in direct:
            runners = self._directory.services_at(link.callee.repo_id, link.callee.placed.file)
            closeness = linking.fit_of(call, link.callee)
            is_gateways_own = not first.isdisjoint(runners)
            # A gateway's route for all other paths hides no provider behind it.
            holds = bool(closeness and not closeness.is_vague) if is_gateways_own else is_lost
            if holds or link.basis == "contract":
                followed.setdefault(link.callee, link)
        if followed:
            return list(followed.values())
        last = arrivals[-1]
        if all(arrival.address == call.address for arrival in arrivals):
            return list(direct)
        # A prefix that we do not know of could still make the call fit.
        doubt = f"{last.hops[-1].gateway.name} sends it on as {last.address.name}"
        return [_doubted(link, doubt) for link in direct]

    def _links_of(self, call: Site, arrival: Arrival, offered: Sequence[Site]) -> list[Link]:
        request, (gateway, route, _) = call.at(arrival.address), arrival.hops[-1]
        if arrival.service:
            return linking.link_into(arrival.service, request, offered, self._resolver)
        if arrival.address == call.address or not self.gateways.names_no_service(gateway, route):
            return []
        # Only the new path says who is meant, as it does for a call without a host.
        return linking.link(request, offered, self._resolver)

    def ranges_before(self, served: Iterable[Site]) -> Iterator[KeyRange]:
        """The keys of the calls that a gateway could turn into requests for these routes."""
        files = {
            (site.repo_id, site.placed.file) for site in served if site.fact.protocol == "http"
        }
        for repo_id in {repo_id for repo_id, _ in files}:
            for gateway, route in self.gateways.leading_anywhere(repo_id):
                if self._changes_paths(gateway, route):
                    yield keys.starting_with(fixed_start(route.forward))
        services = (service for file in files for service in self._directory.services_of(*file))
        yield from self._ranges_into(services)

    def ranges_through(self, repo_id: str) -> Iterator[KeyRange]:
        """The keys of the calls that could pass the routes which this repository declares."""
        routes = self.gateways.declared_in(repo_id)
        yield from (keys.starting_with(fixed_start(route.forward)) for _, route in routes)
        yield from self._ranges_into(gateway for gateway, _ in routes)

    def _ranges_into(self, services: Iterable[Service]) -> Iterator[KeyRange]:
        """The keys of the calls whose paths a gateway changes on their way to these services."""
        reached = set(services)
        pending = list(reached)
        while pending:
            for gateway, route in self.gateways.leading_to(pending.pop()):
                rerouting = (r for r in self.gateways.routes(gateway) if _reroutes(r))
                for own in (route, *rerouting):
                    if self._changes_paths(gateway, own):
                        yield keys.starting_with(fixed_start(own.forward))
                if gateway not in reached:
                    reached.add(gateway)
                    pending.append(gateway)

    def _changes_paths(self, gateway: Service, route: Route) -> bool:
        forward, destinations = route.forward, self.gateways.destinations(gateway, route)
        has_base = any(destination.address.path for destination in destinations)
        return bool(forward.rewrites) or forward.replacement is not None or has_base

    def _arrivals(self, call: Site) -> list[Arrival]:
        """There are none for a call that passes no gateway."""
        if call.fact.endpoint_in("http") is None:
            return []
        method, _, path = call.address.name.partition(" ")
        return [
            Arrival(
                caller, service, Address("http", f"{method} {sent.path}"), sent.hops, sent.doubt
            )
            for caller in self._directory.services_of(call.repo_id, call.placed.file)
            for gateway, request in self._entries(call, caller, _Request(method, path))
            for service, sent in self._followed(gateway, request)
        ]

    def _entries(
        self, call: Site, caller: Service, request: _Request
    ) -> Iterator[tuple[Service, _Request]]:
        """Each service that gets the request first."""
        for destination in self._resolver.destinations(call, caller):
            address = destination.address
            first = [resolved.service for resolved in destination.answered_by]
            if not first and not hosts.is_nameless(address.host):
                first = self.gateways.serving(caller.repo_id, address.host)
            # A deployment's base URL may have a path that the default in the code lacks.
            base = "" if f"{request.path}/".startswith(f"{address.path}/") else address.path
            aimed = _Request(request.method, base + request.path, address.host, _port(address))
            yield from ((service, aimed) for service in first)
        language = BY_SUFFIX.get(suffix_of(call.placed.file))
        if hosts.is_relative(call.fact) and language and language.ecosystem == "npm":
            yield from self._origins(caller, request)

    def _origins(self, page: Service, request: _Request) -> Iterator[tuple[Service, _Request]]:
        """A browser sends a relative request to whoever gave it the page."""
        yield page, request
        for gateway, route in self.gateways.leading_to(page):
            host = next(iter(route.forward.hosts), "").replace("*", "any")
            yield gateway, request._replace(host=host, port=next(iter(route.forward.ports), None))
        root = f"{page.application.root}/" if page.application else None
        for other in self._directory.services_in(page.repo_id) if root else ():
            mounts = (mount for run in other.workloads for mount in run.workload.mounts)
            if other.kind == "gateway" and any(f"{m}/".startswith(root or "") for m in mounts):
                yield other, request

    def _followed(
        self, first: Service, request: _Request
    ) -> Iterator[tuple[Service | None, _Request]]:
        pending: list[tuple[Service | None, _Request]] = [(first, request)]
        for _ in range(_MAX_STEPS):
            if not pending:
                return
            service, request = pending.pop(0)
            # A gateway may have routes of its own, so it counts as reached too.
            if request.hops:
                yield service, request
            if service and len(request.hops) < MAX_HOPS:
                pending += islice(self._sent_on(service, request), _MAX_STEPS)

    def _sent_on(
        self, gateway: Service, request: _Request
    ) -> Iterator[tuple[Service | None, _Request]]:
        used = [hop.route for hop in request.hops if hop.gateway == gateway]
        routes = [route for route in self.gateways.routes(gateway) if route not in used]
        chosen, is_named = _chosen(routes, request)
        is_one_way = (
            is_named or len({route.forward.hosts for route in chosen if route.forward.target}) < 2
        )
        if not is_one_way and len({route.forward.target for route in chosen} - {""}) > 1:
            request = request._replace(doubt=f"{gateway.name} routes it by a host that is unknown")
        for route in (route for route in chosen if route.forward.target):
            path = sent_path(route.forward, request.path)
            sent = request._replace(path=path or request.path)
            if path and _reroutes(route):
                yield gateway, sent._replace(hops=(*sent.hops, Hop(gateway, route, None)))
                continue
            destinations = self.gateways.destinations(gateway, route)
            if not (path and any(destination.answered_by for destination in destinations)):
                base = destinations[0].address.path if destinations else ""
                hops = (*sent.hops, Hop(gateway, route, None))
                yield None, sent._replace(path=base + sent.path, hops=hops)
            for destination in destinations if path else ():
                address = destination.address
                onward = sent._replace(
                    path=address.path + sent.path,
                    host=address.host,
                    port=_port(address),
                    hops=(*sent.hops, Hop(gateway, route, destination)),
                )
                yield from ((resolved.service, onward) for resolved in destination.answered_by)


def _port(address: NetworkAddress) -> int | None:
    return address.port or {"http": 80, "https": 443}.get(address.scheme)


def _doubted(link: Link, doubt: str) -> Link:
    return link._replace(confidence="probable", doubt=link.doubt or doubt)


def _reroutes(route: Route) -> bool:
    return route.forward.target == SAME_GATEWAY


def _chosen(routes: Sequence[Route], request: _Request) -> tuple[list[Route], bool]:
    """The routes that win, and whether the request's host picked their virtual host."""
    at_port = [r for r in routes if not r.forward.ports or request.port in r.forward.ports]
    routes = at_port if any(route.forward.ports for route in at_port) else routes
    if named := _winning([r for r in routes if has_host(r.forward, request.host)], request):
        return named, True
    # The gateway's own name in its network is no virtual host's, but a header may still name one.
    for_any = _winning([route for route in routes if not route.forward.hosts], request)
    if any(has_host(route.forward, request.host) for route in routes):
        return for_any, True
    return for_any or _winning(routes, request), False


def _winning(routes: Sequence[Route], request: _Request) -> list[Route]:
    """Those that win at some listener, in some variant."""
    listeners = defaultdict(list)
    for route in routes:
        listeners[route.forward.listener, route.forward.hosts].append(route.forward)
    won = {
        forward
        for forwards in listeners.values()
        for variant in {"", *(forward.variant for forward in forwards)}
        for forward in winners(
            [f for f in forwards if f.variant in ("", variant)], request.method, request.path
        )
    }
    return [route for route in routes if route.forward in won]
