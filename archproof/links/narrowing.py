"""Which repositories the name in a call leads to, and from which a service's names are called.

Every service has `/health`, so a search by path alone would read the whole organisation.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from archproof.links import hosts, linking
from archproof.links.directory import Service
from archproof.links.index import UNLISTED, index_key, repository_key
from archproof.links.operational import (
    ANY_PROBE,
    component_name,
    host_name,
    is_operational,
    probe_key,
)
from archproof.links.organisation import Organisation
from archproof.links.roles import sends
from archproof.links.values import Site


def named_providers(organisation: Organisation, calls: Sequence[Site]) -> Mapping[Site, set[str]]:
    """For each call, the repositories that its host, its setting or a contract could mean."""
    keys_by_call = {call: set(_provider_keys(organisation, call)) for call in calls}
    by_key = organisation.with_keys(set[str]().union(*keys_by_call.values()))
    return {
        call: {
            call.repo_id,
            *organisation.live,
            *(target.repo_id for target in linking.deployed_targets(call, organisation.resolver)),
            *(repository.repo_id for key in keys for repository in by_key[key]),
        }
        for call, keys in keys_by_call.items()
    }


def _provider_keys(organisation: Organisation, call: Site) -> Iterator[str]:
    profile = organisation.profile(call.repo_id)
    if is_operational(call.address):  # Any other call that finds nothing is sought by its path.
        yield UNLISTED
    for called in hosts.called_names(call.fact, profile.names):
        if not called.is_generic:
            name = hosts.loose_name(called.name)
            yield from (index_key("service", name), index_key("component", name))
    yield from (index_key("declares", name.casefold()) for name in profile.names)
    for role in profile.roles:
        yield from map(repository_key, role.repo_names)
        if sends(role.implements, role.endpoints, call.address):
            yield index_key("contract", role.contract)


def probing_repositories(organisation: Organisation, routes: Sequence[Site]) -> set[str] | None:
    """Those that could call these operational routes. None if any name could lead to one."""
    keys, names = {ANY_PROBE, UNLISTED}, {component_name(route.placed) for route in routes}
    repo_ids = {route.repo_id for route in routes} - {""}
    for repo_id in repo_ids:
        profile = organisation.profile(repo_id)
        names.update(hosts.loose_name(service.name) for service in profile.services)
        names.update(map(host_name, profile.names))
        keys.update(index_key("declares", name.casefold()) for name in profile.names)
        for role in profile.roles:
            keys.update(
                [index_key("contract", role.contract), *map(repository_key, role.repo_names)]
            )
    directory = organisation.resolver.directory
    services = [
        s for route in routes for s in directory.services_of(route.repo_id, route.placed.file)
    ]
    called = list(_hosts_leading_to(organisation, services))
    if any(host.startswith(("*", ".")) for host in called):
        return None
    names.update(map(host_name, called))
    names.update(_aliases_of(organisation, names))
    by_key = organisation.with_keys([*keys, *map(probe_key, names)])
    others = (repository.repo_id for listed in by_key.values() for repository in listed)
    return {*repo_ids, *organisation.live, *others}


def _hosts_leading_to(organisation: Organisation, services: Iterable[Service]) -> Iterator[str]:
    """The hosts of these services, and of the gateways before them."""
    gateways, reached = organisation.forwarding.gateways, set(services)
    pending = list(reached)
    while pending:
        service = pending.pop()
        yield from (service.name, service.repo_id)
        yield from map(hosts.exact_name, service.application.names if service.application else ())
        yield from (host for run in service.workloads for host in run.workload.hosts)
        yield from (host for route in gateways.routes(service) for host in route.forward.hosts)
        before = {gateway for gateway, _ in gateways.leading_to(service)} - reached
        reached |= before
        pending += before


def _aliases_of(organisation: Organisation, names: set[str]) -> list[str]:
    by_key = organisation.with_keys([index_key("aliases", name) for name in names])
    return [
        host_name(host)
        for deployers in by_key.values()
        for deployer in deployers
        for workload in deployer.profile.deployment.workloads
        for host, target in workload.aliases
        if host_name(target) in names
    ]
