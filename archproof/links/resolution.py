"""Resolves a host as a service's deployment would, and says where each call is aimed."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from archproof.deployment.projects import JVM_MANIFESTS
from archproof.formats.addresses import NetworkAddress, addresses_in
from archproof.links import hosts
from archproof.links.directory import Deployed, Directory, Service
from archproof.links.hosts import exact_name, loose_name
from archproof.links.index import index_key, repository_key
from archproof.links.service_settings import ServiceSettings
from archproof.links.systems import Distance
from archproof.links.values import Evidence, Site
from archproof.model.deployment import Workload
from archproof.model.fact_data import EndpointData

_SPRING_PORT = 8080


class Resolved(NamedTuple):
    service: Service
    evidence: tuple[Evidence, ...] = ()
    is_exact: bool = True  # False if only a looser spelling or a port fits


class Destination(NamedTuple):
    """An address at which a service aims a call, and who answers there."""

    caller: Service
    address: NetworkAddress
    answered_by: Sequence[Resolved]
    variant: str = ""
    evidence: tuple[Evidence, ...] = ()  # the settings that give the address


def without_alias(address: NetworkAddress, caller: Service) -> NetworkAddress:
    """The address that is meant, if the caller's deployment makes its host stand for another."""
    aliases = (alias for deployed in caller.workloads for alias in deployed.workload.aliases)
    meant = (target for host, target in aliases if host == address.host)
    return address._replace(host=next(meant, address.host))


def is_elsewhere(workload: Workload, host: str) -> bool:
    """Whether it is a database of another namespace. A service is the same in each of them."""
    label = host.partition(".")[0]
    has_namespace = f"{label}.default" not in workload.hosts and any(
        name.endswith(".svc") for name in workload.hosts
    )
    is_another = ".svc" in host and host not in workload.hosts
    return bool(workload.product) and has_namespace and is_another


class HostResolver:
    def __init__(self, directory: Directory) -> None:
        self.directory = directory
        self.resolve = cache(self._resolve)
        self.settings = cache(self._settings)

    def destinations(self, call: Site, caller: Service) -> list[Destination]:
        """Where the call goes when this service makes it. A setting overrides a default."""
        key, settings = call.fact.data_of(EndpointData).setting, self.settings(caller)
        destinations = [
            self.destination(caller, address, value.variant, value.evidence)
            for value in (settings.values(key) if key else ())
            for address in addresses_in(value.text)
        ]
        if call.fact.host and not (key and destinations and settings.is_always_set(key)):
            destinations += (self.destination(caller, a) for a in addresses_in(call.fact.host))
        return destinations

    def destination(
        self,
        caller: Service,
        address: NetworkAddress,
        variant: str = "",
        evidence: tuple[Evidence, ...] = (),
    ) -> Destination:
        address = without_alias(address, caller)
        answered_by = self.resolve(caller, address.host, address.port)
        return Destination(caller, address, answered_by, variant, evidence)

    def is_outside(self, destination: Destination) -> bool:
        """Whether it is a public host that no service of the system answers."""
        host = destination.address.host
        return not (destination.answered_by or hosts.is_nameless(host) or hosts.is_internal(host))

    def _settings(self, service: Service) -> ServiceSettings:
        return ServiceSettings(service, self.directory)

    def _resolve(self, caller: Service, host: str, port: int | None) -> list[Resolved]:
        """Tries the caller's own deployments, then its system's, then the names of applications."""
        if hosts.is_nameless(host):
            return list(self._at_port(caller, port)) if port and hosts.is_local(host) else []
        label = host.partition(".")[0] if hosts.is_internal(host) else host
        own = caller.deployments
        repo_ids = sorted({caller.repo_id, *(repo_id for repo_id, _ in own)})
        for name in dict.fromkeys((host, label)):
            named = list(self._workloads_called(name, repo_ids))
            named = [other for other in named if not is_elsewhere(other.workload, host)]
            beside = [deployed for deployed in named if deployed.deployment in own]
            if resolved := self._running(beside or named):
                return resolved
        others = self.directory.in_system(caller.repo_id, index_key("host", label))
        distance = self.directory.distance
        others = [r for r in others if distance(caller.repo_id, r) < Distance.OTHER_SYSTEM]
        deployed_by_others = self._running(list(self._workloads_called(label, others)))
        return (
            self._applications_called(caller, label, is_exact=True)
            # Another repository's `db` is its own, but its services are the system's.
            or [resolved for resolved in deployed_by_others if resolved.service.application]
            or self._applications_called(caller, label, is_exact=False)
            or self._repositories_called(label)
        )

    def _workloads_called(self, host: str, repo_ids: Sequence[str]) -> Iterator[Deployed]:
        for repo_id in repo_ids:
            for workload in self.directory.deployment(repo_id).workloads:
                if host in workload.hosts:
                    yield Deployed(repo_id, workload)

    def _running(self, workloads: Sequence[Deployed]) -> list[Resolved]:
        resolved: dict[Service, Resolved] = {}
        for deployed in workloads:
            service, workload = self.directory.service_running(deployed), deployed.workload
            line = Evidence(deployed.repo_id, workload.file, workload.line, f"Runs {service.name}")
            resolved.setdefault(service, Resolved(service, (line,)))
        return list(resolved.values())

    def _applications_called(self, caller: Service, label: str, is_exact: bool) -> list[Resolved]:
        if "." in label or (not is_exact and hosts.is_generic(label)):
            return []
        directory, spelling = self.directory, exact_name if is_exact else loose_name
        repo_ids = directory.in_system(caller.repo_id, index_key("application", loose_name(label)))
        distances = {
            service: directory.distance(caller.repo_id, repo_id)
            for repo_id in repo_ids
            for service in directory.services_in(repo_id)
            if service.application and spelling(label) in map(spelling, service.application.names)
            if is_exact or service != caller  # `orders-api` may call `orders-service`
        }
        nearest = min(distances.values(), default=None)
        if nearest == Distance.OTHER_SYSTEM and (not is_exact or hosts.is_generic(label)):
            return []
        return [Resolved(s, is_exact=is_exact) for s, far in distances.items() if far == nearest]

    def _repositories_called(self, label: str) -> list[Resolved]:
        """Only the name of a whole repository means the same beyond a system."""
        if hosts.is_generic(label):
            return []
        repo_ids = self.directory.repositories.with_key(repository_key(label))
        return [
            Resolved(service)
            for repo_id in repo_ids
            for service in self.directory.services_at(repo_id, "")
        ]

    def _at_port(self, caller: Service, port: int) -> Iterator[Resolved]:
        """On one machine, only the port tells services apart."""
        services = self.directory.services_in(caller.repo_id)
        published = [s for s in services if any(port in run.workload.ports for run in s.workloads)]
        listening = [s for s in services if s.application and port in s.application.ports]
        listening = listening or [s for s in services if port in self._spring_ports(s)]
        fitting = [s for s in published if s in listening] or published or listening
        # Several builds of one application may each publish the port, in files of their own.
        is_one_program = len({s.application or s for s in published}) == 1
        if len(fitting) == 1 or is_one_program:
            yield from (Resolved(service, is_exact=False) for service in fitting)

    def _spring_ports(self, service: Service) -> list[int]:
        """A config server may give the port. Where nothing does, it is Spring's default."""
        application = service.application
        if not (application and application.file.endswith(JVM_MANIFESTS)):
            return []
        settings = self.settings(service)
        if texts := [value.text for value in settings.values("server.port")]:
            return [int(text) for text in texts if re.fullmatch(r"[0-9]{1,5}", text)]
        is_spring = settings.values("spring.application.name")
        return [_SPRING_PORT] if is_spring and not application.ports else []
