"""Calls are followed through gateways, for the map, for consumers and for breaking changes."""

import pytest

from tests.case_files import map_edges
from tests.links.systems import broken, calling, serving
from tests.links.test_map import IMAGE, compose, mapped

NGINX = "FROM nginx\nCOPY default.conf /etc/nginx/conf.d/\n"
SPRING_APP = "@org.springframework.boot.autoconfigure.SpringBootApplication class App {}"


def nginx(*locations):
    lines = (f"location {path} {{ proxy_pass {url}; }}\n" for path, url in locations)
    return {"Dockerfile": NGINX, "default.conf": f"server {{\n{''.join(lines)}}}\n"}


def under(folder, files):
    return {f"{folder}/{path}": text for path, text in files.items()}


def python_service(name, *paths):
    return under(name, {"Dockerfile": IMAGE, "app.py": serving(*paths)})


def uses(answer):
    names = {node["id"]: node["name"] for node in answer["nodes"]}
    return {(names[e["from"]], names[e["to"]]): e.get("uses", []) for e in answer["edges"]}


@pytest.fixture
def shop(system):
    """`web` reaches `payments` through two gateways, and `decoy` serves the path that it calls."""
    system.add("payments", {"app.py": serving("/pay")})
    system.add("decoy", {"app.py": serving("/api/payment/pay", "/pay")})
    system.add("inner", nginx(("/payment/", "http://payments:8080/")))
    system.add("edge", nginx(("/api/", "http://inner/")))
    system.add("web", {"c.py": calling("http://edge/api/payment/pay")})
    return system


def test_a_flow_ends_behind_the_gateways_and_names_their_lines(shop):
    assert shop.targets("web") == [("acme/payments/App", "host", "definite")]
    assert "acme/edge:default.conf:2 and acme/inner:default.conf:2" in str(shop.flows("web"))


def test_removing_the_route_behind_the_gateways_breaks_the_caller(shop):
    shop.edit("payments", {"app.py": serving("/api/payment/pay")})
    assert broken(shop.check("payments")) == [("removed_endpoint", "GET /pay", ["acme/web:c.py:2"])]


def test_a_route_that_only_looks_like_the_call_may_go(shop):
    shop.edit("decoy", {"app.py": serving("/other")})
    assert broken(shop.check("decoy")) == []


@pytest.mark.parametrize(
    "route", [("/pay/", "http://payments:8080/"), ("/payment/", "http://payments:8080")]
)
def test_changing_a_gateways_route_breaks_the_caller(shop, route):
    shop.edit("inner", nginx(route))
    lost = ("removed_endpoint", "GET /api/payment/pay", ["acme/web:c.py:2"])
    assert broken(shop.check("inner")) == [lost]


def test_a_consumer_is_listed_with_the_gateways_on_its_way(shop):
    answer = shop.ask("payments", "trace_impact", endpoint="GET /pay")
    assert "'via': ['acme/edge:default.conf:2', 'acme/inner:default.conf:2']" in str(answer)


def test_a_route_may_be_spelled_otherwise(shop):
    shop.edit("inner", nginx(("/a", "http://a"), ("= /payment/pay", "http://payments/pay")))
    assert broken(shop.check("inner")) == []


def test_gateways_that_send_to_each_other_end(system):
    system.add("ping", nginx(("/", "http://pong/a/")))
    system.add("pong", nginx(("/", "http://ping/b/")))
    system.add("web", {"c.py": calling("http://ping/x")})
    assert system.targets("web") == []


def test_the_map_keeps_the_gateway_between_the_ends(tmp_path):
    files = {
        "compose.yaml": compose(
            edge={
                "image": "nginx",
                "volumes": ["./conf/site.conf:/etc/nginx/templates/default.conf.template"],
                "environment": {"API": "stock"},
            },
            web={"build": "web"},
            stock={"build": "stock"},
        ),
        "conf/site.conf": nginx(("/", "http://web"), ("/api/", "http://${API}/"))["default.conf"],
        "web/Dockerfile": "FROM node\nCOPY . .\n",
        "web/page.js": "fetch('/api/items');\n",
        **python_service("stock", "/items"),
    }
    answer = mapped(tmp_path, shop=files)
    assert uses(answer) == {
        ("edge", "stock"): ["GET /items"],
        ("edge", "web"): [],
        ("web", "edge"): ["GET /api/items"],
    }
    files = {line["file"] for line in answer["edges"][0]["evidence"]}
    assert files == {"conf/site.conf", "compose.yaml", "web/page.js", "stock/app.py"}


def test_a_gateway_that_hands_a_pages_calls_back_is_not_called(tmp_path):
    files = {
        **under("edge", nginx(("/", "http://web"))),
        **under("web", nginx(("/api/", "http://stock/")) | {"page.js": "fetch('/api/items');"}),
        **python_service("stock", "/items"),
    }
    answer = mapped(tmp_path, shop=files)
    assert uses(answer) == {("edge", "web"): [], ("web", "stock"): ["GET /items"]}


def test_a_file_belongs_to_the_image_that_copies_it(tmp_path):
    files = {
        "compose.yaml": compose(
            edge={"build": {"context": ".", "dockerfile": "docker/edge/Dockerfile"}},
            stock={"build": "stock"},
        ),
        "docker/edge/Dockerfile": "FROM nginx\nCOPY conf/site.conf /etc/nginx/conf.d/\n",
        "conf/site.conf": nginx(("/", "http://stock"))["default.conf"],
        **python_service("stock", "/items"),
    }
    assert uses(mapped(tmp_path, shop=files)) == {("edge", "stock"): []}


def test_a_page_that_proxies_its_own_calls_reaches_the_provider(tmp_path):
    proxy = '{"/api": {target: "http://stock", rewrite: (p) => p.replace("/api", "")}}'
    files = {
        "web/package.json": '{"name": "web"}',
        "web/vite.config.js": f"export default {{server: {{proxy: {proxy}}}}};\n",
        "web/page.js": "fetch('/api/items');\n",
        **python_service("stock", "/items"),
        **python_service("prices", "/api/items"),
    }
    assert uses(mapped(tmp_path, shop=files)) == {("web", "stock"): ["GET /items"]}


def test_a_proxy_to_a_local_port_links_by_the_new_path(system):
    proxy = '{"/api": {target: "http://localhost:8000", rewrite: (p) => p.replace("/api", "")}}'
    config = f"export default {{server: {{proxy: {proxy}}}}};\n"
    system.add("stock", {"app.py": serving("/items")})
    system.add("web", {"vite.config.js": config, "page.js": "fetch('/api/items');\n"})
    assert system.targets("web") == [("acme/stock/App", "path", "definite")]
    assert uses(system.ask(None, "system_map")) == {("web", "stock"): ["GET /items"]}
    system.edit("stock", {"app.py": serving("/goods")})
    lost = ("removed_endpoint", "GET /items", ["acme/web:page.js:1"])
    assert broken(system.check("stock")) == [lost]


def test_traefik_routes_by_the_labels_of_containers(tmp_path):
    labels = [
        "traefik.http.routers.stock.rule=Host(`shop.io`) && PathPrefix(`/stock`)",
        "traefik.http.routers.stock.middlewares=strip",
        "traefik.http.middlewares.strip.stripprefix.prefixes=/stock",
    ]
    files = {
        "compose.yaml": compose(
            proxy={"image": "traefik:v3"},
            stock={"build": "stock", "labels": labels},
            web={"build": "web"},
        ),
        **python_service("stock", "/items"),
        **under("web", {"Dockerfile": IMAGE, "c.py": calling("https://shop.io/stock/items")}),
    }
    assert uses(mapped(tmp_path, shop=files)) == {
        ("proxy", "stock"): ["GET /items"],
        ("web", "proxy"): ["GET /stock/items"],
    }


def spring(name, package, settings, annotation=""):
    dependency = f"<groupId>org.springframework.cloud</groupId><artifactId>{package}</artifactId>"
    files = {
        "pom.xml": f"<project><artifactId>{name}</artifactId><dependencies><dependency>"
        f"{dependency}</dependency></dependencies></project>",
        "src/main/java/App.java": f"{annotation} {SPRING_APP}",
        "src/main/resources/application.yml": f"spring.application.name: {name}\n{settings}",
    }
    return under(name, files)


def gateway(settings):
    return spring("edge", "spring-cloud-starter-gateway", settings)


def zuul(settings):
    return spring("edge", "spring-cloud-starter-netflix-zuul", settings, "@EnableZuulProxy")


def yarp(settings):
    project = '<Project Sdk="Microsoft.NET.Sdk.Web"></Project>'
    return under("edge", {"edge.csproj": project, "appsettings.json": settings})


IN_SETTINGS = {
    "short filters": gateway(r"""
spring.cloud.gateway.routes:
- {uri: "lb://prices", predicates: ["Path=/api/**"], order: 1}
- uri: lb://stock
  predicates: ["Path=/other, /api/s/**"]
  filters:
  - RewritePath=/api/s/(?<rest>.*), /$\{rest}
"""),
    "a profile's list": gateway("""
spring.cloud.gateway.routes:
- {uri: "lb://stock", predicates: [Path=/api/**], filters: [StripPrefix=1, PrefixPath=/old]}
---
spring.config.activate.on-profile: docker
spring.cloud.gateway.routes:
- uri: lb://stock
  predicates: [Path=/api/**]
  filters: ["RewritePath=/api/s/(?<rest>.*), /${rest}"]
"""),
    "named filters": gateway("""
stock-url: http://stock/ignored
spring.cloud.gateway.server.webflux.routes:
- uri: ${stock-url}
  predicates: [{name: Path, args: {pattern: /api/s/**}}]
  filters: [{name: StripPrefix, args: {parts: 2}}]
"""),
    "zuul": zuul(
        "zuul: {prefix: /api, routes: {all: {path: /**, serviceId: prices}, stock: /s/**}}"
    ),
    "yarp": yarp("""{"ReverseProxy": {
  "Routes": {
    "all": {"ClusterId": "prices", "Match": {"Path": "{**all}"}},
    "s": {"ClusterId": "stock", "Match": {"Path": "/api/s/{**rest}"},
          "Transforms": [{"PathPattern": "/{**rest}"}]}},
  "Clusters": {
    "prices": {"Destinations": {"one": {"Address": "http://prices"}}},
    "stock": {"Destinations": {"one": {"Address": "http://stock/"}}}}}}"""),
}


@pytest.mark.parametrize("kind", IN_SETTINGS)
def test_routes_in_settings(tmp_path, kind):
    files = (
        IN_SETTINGS[kind] | python_service("stock", "/items") | python_service("prices", "/items")
    )
    files |= under("web", {"Dockerfile": IMAGE, "c.py": calling("http://edge/api/s/items")})
    edges = uses(mapped(tmp_path, shop=files))
    assert edges["web", "edge"] == ["GET /api/s/items"]
    assert set(edges["edge", "stock"]) - {"GET /old/s/items"} == {"GET /items"}
    assert not edges.get(("edge", "prices"))


@pytest.mark.parametrize(
    ("edge", "targets"),
    [
        (zuul(""), ["orders", "users"]),
        (zuul("zuul.ignored-services: 'or*'"), ["users"]),
        (zuul("zuul: {ignoredServices: '*', routes: {orders: /o/**}}"), ["orders"]),
        (gateway("spring.cloud.gateway.discovery.locator.enabled: true"), ["orders", "users"]),
        (gateway(""), []),
    ],
)
def test_routes_to_the_services_of_a_registry(tmp_path, edge, targets):
    client = "spring-cloud-starter-netflix-eureka-client"
    files = edge | spring("orders", client, "") | spring("users", client, "")
    files |= spring("batch", client, "eureka.client.registerWithEureka: false")
    edges = map_edges(mapped(tmp_path, shop=files))
    assert sorted(target for _, target, kind in edges if kind == "call") == targets
