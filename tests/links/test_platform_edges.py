"""The edges that settings and starters make with no line of code."""

import pytest

from tests.case_files import map_edges
from tests.links.test_map import compose, mapped


def spring(name, *packages, settings="", enables="Nothing"):
    dependencies = "".join(
        f"<dependency><groupId>org.acme</groupId><artifactId>{package}</artifactId></dependency>"
        for package in packages
    )
    return {
        f"{name}/pom.xml": (
            f"<project><artifactId>{name}</artifactId>"
            f"<dependencies>{dependencies}</dependencies></project>"
        ),
        f"{name}/src/main/java/App.java": f"@SpringBootApplication @Enable{enables} class A {{}}",
        f"{name}/src/main/resources/application.properties": (
            f"spring.application.name={name}\n{settings}"
        ),
    }


EUREKA_CLIENT = "spring-cloud-starter-netflix-eureka-client"
REGISTRY = spring("registry", enables="EurekaServer")


@pytest.mark.parametrize(
    ("packages", "settings", "is_client"),
    [
        ([EUREKA_CLIENT], "", True),
        ([], "eureka.client.service-url.defaultZone=http://localhost:8761/eureka", True),
        ([EUREKA_CLIENT], "eureka.client.enabled=false", False),
        ([], "", False),
    ],
)
def test_a_client_uses_the_one_registry(tmp_path, packages, settings, is_client):
    answer = mapped(tmp_path, shop=REGISTRY | spring("orders", *packages, settings=settings))
    assert map_edges(answer) == ({("orders", "registry", "platform")} if is_client else set())


def test_a_config_repository_configures_only_the_clients_of_the_server(tmp_path):
    client = "spring.config.import=optional:configserver:http://config:8888\n"
    shop = (
        spring("config", enables="ConfigServer")
        | spring("orders", "spring-security-oauth2", settings=f"{client}a.ribbon.listOfServers=old")
        | spring("reports", settings=client)
        | spring("auth")
        | spring("old")
        | spring("stock")
    )
    served = {
        "application.yml": "security.oauth2.resource.user-info-uri: http://auth/me",
        "orders.yml": "server.port: 1\na.ribbon.listOfServers: stock:80",
        "old.yml": "grpc.client.stock.address: static://stock:9090",
    }
    assert map_edges(mapped(tmp_path, shop=shop, settings=served)) == {
        ("orders", "config", "platform"),
        ("reports", "config", "platform"),
        ("orders", "auth", "call"),
        ("orders", "stock", "call"),
    }


def test_monitors_reach_what_they_watch(tmp_path):
    shop = (
        REGISTRY
        | spring("admin", EUREKA_CLIENT, enables="AdminServer")
        | spring("turbine", "spring-cloud-starter-turbine", settings="turbine.appConfig=ORDERS")
        | spring("orders", EUREKA_CLIENT)
    )
    assert map_edges(mapped(tmp_path, shop=shop)) == {
        ("admin", "registry", "platform"),
        ("orders", "registry", "platform"),
        ("admin", "orders", "platform"),
        ("turbine", "orders", "platform"),
    }


def test_a_collector_in_the_environment_is_platform_wiring(tmp_path):
    web = {"build": "web", "environment": {"OTEL_EXPORTER_OTLP_ENDPOINT": "http://traces:4317"}}
    files = {
        "compose.yaml": compose(web=web, traces={"image": "acme/traces"}),
        "web/Dockerfile": "FROM scratch",
    }
    assert map_edges(mapped(tmp_path, shop=files)) == {("web", "traces", "platform")}
