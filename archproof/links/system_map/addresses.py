"""The probable calls that an address shows, where the request itself cannot be followed."""

import re
from collections.abc import Iterator

from archproof.formats.addresses import NetworkAddress, addresses_in
from archproof.links import hosts
from archproof.links.directory import Service
from archproof.links.service_settings import SettingValue
from archproof.links.system_map.code import REQUEST_KINDS, SystemCode, evidence_of
from archproof.links.system_map.destinations import edges_to
from archproof.links.system_map.platform import is_wiring
from archproof.links.system_map.values import Edge
from archproof.links.values import Evidence
from archproof.model.refs import ServiceRef, SettingRef

_ADDRESS_KEY = re.compile(r"(?i)url|uri|addr|host|endpoint|upstream|target|^services__")
# These say where a browser comes from or is sent, or what the service itself is called.
_NOT_CALLED_KEY = re.compile(
    r"(?i)origin|cors|redirect|callback|allowed|advertis|audience|health|listen|bind|virtual"
    r"|no_?proxy|instance|^hostname$"
)


def address_edges(service: Service, code: SystemCode) -> Iterator[Edge]:
    """An address counts if the service's code names it, or if it is given to this service alone."""
    settings = code.resolver.settings(service)
    # Where a call has the host, that call decides. Its deployment may override such a default.
    called = {call.fact.host for call in code.sites(service, REQUEST_KINDS)}
    for site in code.sites(service, ["names_address"]):
        target, line = site.fact.target, (evidence_of(site),)
        if isinstance(target, ServiceRef) and target.name not in called:
            yield from _edges(service, NetworkAddress(target.name), "", line, code)
        elif isinstance(target, SettingRef):
            for value in settings.values(target.name):
                yield from _edges_of_setting(service, value, line, code)
    for value in settings.all():
        if _ADDRESS_KEY.search(value.key) and not (
            is_wiring(value.key) or is_shared(service, value, code)
        ):
            yield from _edges_of_setting(service, value, (), code)


def is_shared(service: Service, value: SettingValue, code: SystemCode) -> bool:
    """One env file or ConfigMap often holds the addresses of all, for every service."""
    line = value.evidence[0]
    if line.repo_id != service.repo_id:
        return all((run.repo_id, run.workload.file) != line[:2] for run in service.workloads)
    others = (other for other in code.given_setting(service.repo_id)[line] if other != service)
    return any(
        not other.application or other.application != service.application for other in others
    )


def _edges_of_setting(
    service: Service, value: SettingValue, lines: tuple[Evidence, ...], code: SystemCode
) -> Iterator[Edge]:
    for address in () if _NOT_CALLED_KEY.search(value.key) else addresses_in(value.text):
        yield from _edges(service, address, value.variant, (*lines, *value.evidence), code)


def _edges(
    service: Service,
    address: NetworkAddress,
    variant: str,
    lines: tuple[Evidence, ...],
    code: SystemCode,
) -> Iterator[Edge]:
    """Only an exact name counts, since no call confirms the guess.

    So does a port that a deployment publishes, if it gives `localhost` to a service for its pages.
    """
    destination = code.resolver.destination(service, address, variant, lines)
    files = {run.workload.file for run in service.workloads}
    is_for_pages = hosts.is_local(address.host) and any(line.file in files for line in lines)
    if exact := [
        resolved
        for resolved in destination.answered_by
        if resolved.is_exact
        or (is_for_pages and _publishes(resolved.service, address.port, service))
    ]:
        yield from edges_to(destination._replace(answered_by=exact), (), code, "probable")


def _publishes(other: Service, port: int | None, caller: Service) -> bool:
    is_another = other.application != caller.application and not other.product
    return is_another and any(port in run.workload.ports for run in other.workloads)
