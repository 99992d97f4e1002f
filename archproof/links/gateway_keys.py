"""The index keys under which a repository's gateways are found from the services behind them."""

import re
from collections.abc import Iterable, Iterator

from archproof.formats.addresses import addresses_in
from archproof.links import hosts
from archproof.links.index import index_key
from archproof.model.deployment import EVERY_SERVICE, Application, Deployment, Forward

REGISTERS = index_key("registers", "itself")
_TO_ANY = index_key("forwards", "*")  # Settings, a registry or the path decide where to.
_ROUTE_KEY = re.compile(r"(?i)spring.cloud.gateway|zuul[._]|[^.:]+[.:_]+clusters[.:_]")
_GATEWAY_PACKAGE = re.compile(r"(?i)spring-cloud-[\w-]*(?:gateway|zuul)|yarp")
_REGISTRY_CLIENT = re.compile(
    r"starter-(?:netflix-)?eureka(?:-client)?$|(?:consul|nacos|zookeeper)-(?:discovery|all)$"
)


def gateway_keys(deployment: Deployment) -> Iterator[str]:
    for application in deployment.applications:
        if any(shapes_a_route(setting.key) for setting in application.settings) or any(
            _GATEWAY_PACKAGE.search(package.name) for package in application.requires
        ):
            yield _TO_ANY
        if registers(application):
            yield REGISTERS
        yield from _of_forwards(application.forwards)
    for workload in deployment.workloads:
        yield from _of_forwards(workload.forwards)


def for_targets(names: Iterable[str]) -> set[str]:
    return {_TO_ANY, *(_to(name) for name in names)}


def for_virtual_host(host: str) -> list[str]:
    """A name and a wildcard for it have one key, that of their last two labels."""
    return [index_key("virtual-host", ".".join(host.split(".")[-2:]))]


def shapes_a_route(key: str) -> bool:
    return _ROUTE_KEY.match(key) is not None


def registers(application: Application) -> bool:
    """Whether it is a client of a registry of services, such as Eureka."""
    return any(_REGISTRY_CLIENT.search(package.name) for package in application.requires) or any(
        setting.key.startswith("eureka.client.") for setting in application.settings
    )


def _of_forwards(forwards: Iterable[Forward]) -> Iterator[str]:
    for forward in forwards:
        yield from (key for host in forward.hosts for key in for_virtual_host(host))
        if "$" in forward.target or forward.target == EVERY_SERVICE:
            yield _TO_ANY
        for address in addresses_in(forward.target):
            if not hosts.is_nameless(address.host):
                yield _to(address.host)
            elif forward.rewrites or forward.replacement is not None or address.path:
                yield _TO_ANY


def _to(host: str) -> str:
    label = host.partition(".")[0] if hosts.is_internal(host) else host
    return index_key("forwards", hosts.loose_name(label))
