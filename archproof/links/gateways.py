"""The routes that a service has when it runs, and the gateways that lead to a service."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from archproof.deployment.gateways.patterns import fixed_start
from archproof.formats.addresses import addresses_in
from archproof.links import gateway_keys, hosts
from archproof.links.directory import Deployed, Service
from archproof.links.resolution import Destination, HostResolver
from archproof.links.values import Evidence
from archproof.model.deployment import EVERY_SERVICE, SAME_GATEWAY, Forward, Setting


class Route(NamedTuple):
    forward: Forward
    evidence: Evidence
    is_implied: bool = False  # no line names its target, which the gateway finds in a registry


class Gateways:
    def __init__(self, resolver: HostResolver) -> None:
        self._resolver, self._directory = resolver, resolver.directory
        self.routes = cache(self._routes)
        self.destinations = cache(self._destinations)
        self.leading_to = cache(self._leading_to)

    def serving(self, repo_id: str, host: str) -> list[Service]:
        """The gateways of this repository's system that have a virtual host for the name."""
        keys = gateway_keys.for_virtual_host(host)
        return [
            service
            for service in self._services_under(repo_id, keys)
            if any(has_host(route.forward, host) for route in self.routes(service))
        ]

    def names_no_service(self, gateway: Service, route: Route) -> bool:
        """Whether its target is a setting without a value, or a port that no known service has."""
        return route.forward.target not in ("", SAME_GATEWAY) and all(
            hosts.is_nameless(destination.address.host) and not destination.answered_by
            for destination in self.destinations(gateway, route)
        )

    def leading_anywhere(self, repo_id: str) -> list[tuple[Service, Route]]:
        """The routes in this repository's system that name no service, each with its gateway."""
        return [
            (gateway, route)
            for gateway in self._services_under(repo_id, gateway_keys.for_targets([]))
            for route in self.routes(gateway)
            if self.names_no_service(gateway, route)
        ]

    def declared_in(self, repo_id: str) -> list[tuple[Service, Route]]:
        """The routes that are written in this repository, each with its gateway."""
        configures_others = self._directory.deployment(repo_id).settings_files
        keys = gateway_keys.for_targets([]) if configures_others else ()
        return [
            (gateway, route)
            for gateway in self._services_under(repo_id, keys)
            for route in self.routes(gateway)
            if route.evidence.repo_id == repo_id
        ]

    def _leading_to(self, service: Service) -> list[tuple[Service, Route]]:
        """Each gateway with each of its routes that sends requests to the service."""
        names = [service.name, *(service.application.names if service.application else ())]
        names += (host for deployed in service.workloads for host in deployed.workload.hosts)
        return [
            (gateway, route)
            for gateway in self._services_under(service.repo_id, gateway_keys.for_targets(names))
            for route in self.routes(gateway)
            for destination in self.destinations(gateway, route)
            if any(resolved.service == service for resolved in destination.answered_by)
        ]

    def _services_under(self, repo_id: str, keys: Iterable[str]) -> Iterator[Service]:
        """Those of this repository, and of the others in its system that have one of the keys."""
        directory = self._directory
        repo_ids = {
            repo_id,
            *(other for key in keys for other in directory.in_system(repo_id, key)),
        }
        services = dict.fromkeys(
            service
            for other in sorted(repo_ids)
            for service in (
                *directory.services_in(other),
                *(
                    directory.service_running(Deployed(other, workload))
                    for workload in directory.deployment(other).workloads
                    if workload.forwards
                ),
            )
        )
        return iter(services)

    def _destinations(self, gateway: Service, route: Route) -> list[Destination]:
        forward = route.forward
        if forward.target in ("", SAME_GATEWAY):
            return []
        return [
            self._resolver.destination(
                gateway, address, forward.variant or value.variant, value.evidence
            )
            for value in self._resolver.settings(gateway).filled(forward.target)
            for address in addresses_in(value.text)
        ]

    def _routes(self, service: Service) -> list[Route]:
        own = service.application.forwards if service.application else ()
        written = [(service.repo_id, forward) for forward in own]
        for repo_id, workload in service.workloads:
            variant = workload.variant
            written += (
                (repo_id, forward._replace(variant=forward.variant or variant))
                for forward in workload.forwards
            )
        routes = [_route(*pair) for pair in dict.fromkeys(written)]
        zuul = next((route for route in routes if route.forward.target == EVERY_SERVICE), None)
        routes = [route for route in routes if route.forward.target != EVERY_SERVICE]
        return [*routes, *self._in_settings(service, zuul)] if service.application else routes

    def _in_settings(self, service: Service, zuul: Route | None) -> Iterator[Route]:
        """A config server or a deployment may give these, so they are read only when linking."""
        values = self._resolver.settings(service).all()
        if not (zuul or any(gateway_keys.shapes_a_route(value.key) for value in values)):
            return
        from archproof.deployment.gateways import spring
        from archproof.deployment.gateways.keys import key_tree
        from archproof.deployment.gateways.yarp import yarp_forwards

        lines = [value.evidence[0] for value in values]
        homes = {(line.file, line.line): line.repo_id for line in lines}
        settings = [
            Setting(value.key, value.text, line.file, line.line, value.variant)
            for value, line in zip(values, lines, strict=True)
        ]
        tables: list[list[Forward]] = []
        for variant in sorted({"", *(setting.variant for setting in settings)}):
            root = key_tree(spring.in_force(settings, variant))
            named = [*spring.gateway_forwards(root), *spring.zuul_forwards(root)]
            named += yarp_forwards(root)
            implied: list[Forward] = []
            if zuul:
                names = self._registered(service)
                implied += spring.implicit_zuul_forwards(root, zuul.forward, names)
            if locator := spring.discovery_locator(root):
                implied += spring.located_forwards(locator, self._registered(service))
            tables.append([*named, *implied])
            if variant and tables[-1] == tables[0]:
                continue
            for number, forward in enumerate(tables[-1]):
                repo_id = homes.get((forward.file, forward.line), service.repo_id)
                # A variant has all of its routes, so those without a variant do not compete.
                route = _route(repo_id, forward._replace(variant=variant, listener=variant))
                yield route._replace(is_implied=number >= len(named))

    def _registered(self, gateway: Service) -> Sequence[str]:
        """The names under which the other services of the system enter a registry."""
        names = []
        for service in self._services_under(gateway.repo_id, [gateway_keys.REGISTERS]):
            application = service.application
            if application and gateway_keys.registers(application) and service != gateway:
                settings = self._resolver.settings(service)
                switches = settings.values("eureka.client.register-with-eureka")
                is_off = switches and all(switch.text == "false" for switch in switches)
                if not (is_off or service.kind == "platform"):
                    given = [value.text for value in settings.values("spring.application.name")]
                    names += given or [application.name]
        return list(dict.fromkeys(names))


def has_host(forward: Forward, host: str) -> bool:
    return any(
        host == name or (name.startswith(("*", ".")) and host.endswith(name.lstrip("*")))
        for name in forward.hosts
    )


def _route(repo_id: str, forward: Forward) -> Route:
    start = fixed_start(forward) or "/"
    paths = start if forward.match == "exact" else f"{start}*"
    verb = "Rewrites" if forward.target == SAME_GATEWAY else "Forwards"
    target = f" to {forward.target}" if verb == "Forwards" else ""
    return Route(forward, Evidence(repo_id, forward.file, forward.line, f"{verb} {paths}{target}"))
