"""The edges that a framework makes from its settings and starters, with no line of code."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from archproof.deployment.settings.secrets import relaxed
from archproof.formats.addresses import addresses_in
from archproof.links.directory import Service
from archproof.links.index import index_key
from archproof.links.resolution import Destination
from archproof.links.service_settings import SettingValue
from archproof.links.system_map.code import SystemCode
from archproof.links.system_map.destinations import edges_to
from archproof.links.system_map.values import Edge, service_node
from archproof.links.values import Evidence


class Client(NamedTuple):
    """How a service comes to use one kind of platform server. Keys are in `relaxed` spelling."""

    product: str
    address_keys: str
    packages: str  # with one of these, it needs no address
    switches: tuple[str, ...] = ()  # any of these turns it off


_EUREKA = Client(
    "eureka",
    r"eureka(?:client)?(?:serviceurl.*|(?:server)?(?:ur[il]|host|address)|defaultzone)",
    r"spring-cloud-(?:starter-(?:netflix-)?eureka|(?:starter-)?netflix-eureka-client)"
    r"|(?i:steeltoe\.discovery\.eureka\w*)|eureka-js-client|py[-_]eureka[-_]client",
    ("eureka.client.enabled", "spring.cloud.discovery.enabled"),
)
_CONSUL = Client(
    "consul",
    r"(?:springcloud)?consul(?:http)?(?:host|ur[il]|addr|address)",
    r"spring-cloud-starter-consul.*|(?i:(?:steeltoe\.discovery\.|ocelot\.provider\.)?consul)"
    r"|python-consul2?|consul/api",
    ("spring.cloud.consul.enabled",),
)
_NACOS = Client("nacos", r"springcloudnacos.*serveraddr", r"spring-cloud-starter-alibaba-nacos.*")
_REGISTRIES = (_EUREKA, _CONSUL, _NACOS)
_CLIENTS = (
    *_REGISTRIES,
    Client(
        "config-server",
        r"springcloudconfig(?:uri|discoveryserviceid)\d*|springconfigimport\d*",
        r"spring-cloud-(?:starter-config|config-client)|(?i:steeltoe\..*configserver\w*)",
        ("spring.cloud.config.enabled",),
    ),
    Client(
        "zipkin",
        r".*zipkin(?:tracing)?(?:baseurl|ur[il]|endpoint|host|address)?",
        r"spring-cloud-(?:starter|sleuth)-zipkin.*|spring-cloud-sleuth-stream|zipkin-reporter-brave"
        r"|spring-boot-starter-zipkin|(?i:opentelemetry[-./]exporter[-.]zipkin)",
        ("spring.zipkin.enabled", "management.tracing.enabled"),
    ),
    Client(
        "jaeger",
        r".*jaeger.*(?:ur[il]|endpoint|host|address)",
        r"jaeger-client(?:-go)?|opentracing-spring-jaeger.*|(?i:opentelemetry.exporter.jaeger)",
        ("opentracing.jaeger.enabled",),
    ),
    Client("opentelemetry", r".*(?:otlp|otel).*(?:endpoint|url)", ""),
    Client(
        "boot-admin", r"springbootadmin(?:client)?url\d*", "", ("spring.boot.admin.client.enabled",)
    ),
    Client("logstash", r".*logstash.*(?:ur[il]|host|destination)", "logstash-logback-encoder"),
    Client("logs", r".*(?:fluentd|graylog|loki).*(?:ur[il]|host|destination)", ""),
)
_SIGN_IN_KEY = re.compile(
    r".*(?:(?:token|tokeninfo|userinfo|jwkset|jwks|jwkkeyset|jwtkey|issuer|introspection|authserver)"
    r"(?:ur[il]|endpoint)|authority|metadataaddress|oauth2resourceserviceid)"
)
_SIGN_IN_PACKAGE = r".*(?:oauth|security|keycloak|oidc).*"
_CLIENT_KEY = re.compile(
    r"(?:springcloudopenfeign|feign)clientconfig.+url|.*ribbonlistofservers|.+mprestur[il]"
    r"|(?:spring)?grpcclient.+address|quarkus(?:restclient.+ur[il]|grpcclients.+host)"
    r"|springhttp(?:serviceclient|clientservicegroup).+baseurl|micronauthttpservices.+urls?\d*"
)


def platform_edges(service: Service, code: SystemCode) -> Iterator[Edge]:
    for client in _CLIENTS:
        yield from _client_edges(service, client, code)
    yield from _monitoring_edges(service, code)


def configured_call_edges(service: Service, code: SystemCode) -> Iterator[Edge]:
    """Requests to a sign-in server, and those of clients whose address is a setting."""
    for value in code.resolver.settings(service).all():
        key = relaxed(value.key)
        is_sign_in = _SIGN_IN_KEY.fullmatch(key) and (
            not _is_shared(value, service) or _requirements(service, _SIGN_IN_PACKAGE)
        )
        if is_sign_in or (_CLIENT_KEY.fullmatch(key) and not _is_shared(value, service)):
            for destination in _destinations(service, value, code):
                yield from edges_to(destination, (), code)


def is_wiring(key: str) -> bool:
    """Whether the setting holds the address of a platform server."""
    return any(re.fullmatch(client.address_keys, relaxed(key)) for client in _CLIENTS)


def _client_edges(service: Service, client: Client, code: SystemCode) -> list[Edge]:
    """An address that leads nowhere, such as a default `localhost`, means the one such server."""
    if any(_is_off(service, switch, code) for switch in client.switches):
        return []
    starters = _requirements(service, client.packages)
    values = [
        value
        for value in code.resolver.settings(service).all()
        if re.fullmatch(client.address_keys, relaxed(value.key))
        if starters or not _is_shared(value, service)
        if "configserver:" in value.text or "import" not in value.key.lower()
    ]
    destinations = [d for value in values for d in _destinations(service, value, code)]
    edges = [edge for destination in destinations for edge in _platform(destination, code)]
    evidence = (*starters, *(line for value in values for line in value.evidence))
    if edges or not evidence or _product_of(service) == client.product:
        return edges
    servers = _servers(service, client.product, code)
    return [_probable(service, server, evidence) for server in servers if len(servers) == 1]


def _monitoring_edges(service: Service, code: SystemCode) -> Iterator[Edge]:
    """These servers fetch from the services that they watch."""
    for value in code.resolver.settings(service).values("turbine.app-config"):
        for destination in _destinations(service, value, code):
            yield from _platform(destination, code)
    if dashboard := _requirements(service, ".*hystrix-dashboard"):
        for turbine in _servers(service, "turbine", code):
            yield _probable(service, turbine, dashboard)
    if _product_of(service) == "boot-admin":  # It watches all that its registry knows.
        registries = _registries_of(service, code)
        for other in code.directory.services_in(service.repo_id) if registries else ():
            for registry in registries.keys() & _registries_of(other, code).keys():
                if not _is_off(other, "eureka.client.register-with-eureka", code):
                    yield _probable(service, other, registries[registry])


def _registries_of(service: Service, code: SystemCode) -> dict[str, tuple[Evidence, ...]]:
    edges = (edge for client in _REGISTRIES for edge in _client_edges(service, client, code))
    return {edge.target.id: edge.evidence for edge in edges}


def _servers(service: Service, product: str, code: SystemCode) -> list[Service]:
    """Those beside the service. Failing that, those whose source is elsewhere in its system."""
    directory = code.directory
    beside = sorted({service.repo_id, *(deployed.repo_id for deployed in service.workloads)})
    for repo_ids in (beside, directory.in_system(service.repo_id, index_key("product", product))):
        services = (other for repo_id in repo_ids for other in directory.services_in(repo_id))
        if servers := [other for other in services if _product_of(other) == product]:
            return servers
    return []


def _destinations(service: Service, value: SettingValue, code: SystemCode) -> list[Destination]:
    return [
        code.resolver.destination(service, address, value.variant, value.evidence)
        for address in addresses_in(value.text)
    ]


def _platform(destination: Destination, code: SystemCode) -> Iterator[Edge]:
    return (edge._replace(kind="platform") for edge in edges_to(destination, (), code))


def _probable(source: Service, target: Service, evidence: Sequence[Evidence]) -> Edge:
    return Edge(service_node(source), service_node(target), "platform", "probable", tuple(evidence))


def _requirements(service: Service, pattern: str) -> list[Evidence]:
    """A pattern is for the end of a package's name, without its group or owner."""
    packages = service.application.requires if service.application and pattern else ()
    return [
        Evidence(service.repo_id, package.file, package.line, f"Depends on {package.name}")
        for package in packages
        if re.fullmatch(rf"(?:.*[:/])?(?:{pattern})", package.name)
    ]


def _is_shared(value: SettingValue, service: Service) -> bool:
    """Whether a config server hands it to all, also to those that have no use for it."""
    repo_id, file, *_ = value.evidence[0]
    own = service.application.settings if service.application else ()
    is_own = repo_id == service.repo_id and any(setting.file == file for setting in own)
    return not is_own and file.rpartition("/")[2].startswith("application")


def _is_off(service: Service, switch: str, code: SystemCode) -> bool:
    settings = code.resolver.settings(service)
    texts = {value.text for value in settings.values(switch)}
    return texts == {"false"} and settings.is_always_set(switch)


def _product_of(service: Service) -> str | None:
    return service.product.name if service.product else None
