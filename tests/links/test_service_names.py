"""Which service of one repository a call means, by its host or its setting."""

import pytest

from archproof.extract.calls import SMALL_REPOSITORY
from tests.links.systems import calling, serving
from tests.support import ask, write

ROUTES = serving("/health", "/items")
SPRING = """package shop.billing;
import org.springframework.web.bind.annotation.*;
@RestController class Api { @GetMapping("/items") String items() { return ""; } }
"""
REST_TEMPLATE = """package shop.client;
import org.springframework.web.client.RestTemplate;
class Client { RestTemplate rest; void go() { rest.getForObject("%s", String.class); } }
"""


def linked(root, caller, providers, more=None):
    """The providers that the caller's file is linked to, each with the link's confidence."""
    components = {path: f"Part{number}" for number, path in enumerate([*caller, *providers])}
    spec = "".join(f'component {name} {{ paths: "{path}" }}\n' for path, name in components.items())
    write(root, {"architecture.ag": spec} | caller | providers | (more or {}))
    flows = ask(root, "list_facts", {"filters": {"kind": "flow"}})["facts"]
    paths = {name: path for path, name in components.items()}
    return {paths[flow["target"]]: flow["confidence"] for flow in flows if "link" in flow}


@pytest.mark.parametrize(
    ("client", "api", "manifest"),
    [
        ("client.py", "api.py", "README"),
        ("app/clients/a.py", "app/api/a.py", "pyproject.toml"),
        ("clients/a.py", "api/a.py", "Dockerfile"),
        ("front/clients/a.py", "front/api/a.py", "front/requirements.txt"),
    ],
)
@pytest.mark.parametrize(
    ("url", "confidence"),
    [
        ("http://billing:8000/health", None),
        ("http://billing.shop.svc.cluster.local/items", None),
        ("https://api.stripe.com/items", None),
        ("http://shop-service/items", None),
        ("http://backend/health", None),
        ("http://backend/items", "probable"),
        ("$BILLING_URL/health", None),
        ("$BILLING_URL/items", "probable"),
        ("$API_BASE_URL/items", "definite"),
        ("http://localhost:8000/health", "definite"),
        ("http://127.0.0.1/items", "definite"),
        ("http://shop/health", "definite"),
    ],
)
def test_only_its_own_names_lead_to_a_service_itself(
    tmp_path, client, api, manifest, url, confidence
):
    links = linked(tmp_path / "shop", {client: calling(url)}, {api: ROUTES}, {manifest: ""})
    assert links == ({api: confidence} if confidence else {})


@pytest.mark.parametrize(
    ("url", "confidence"),
    [
        ("http://stock/items", None),
        ("http://billing/items", "probable"),
        ("http://shop/items", "definite"),
    ],
)
def test_a_package_of_an_application_is_not_a_service(tmp_path, url, confidence):
    api = "src/main/java/shop/billing/Api.java"
    client = {"src/main/java/shop/client/Client.java": REST_TEMPLATE % url}
    pom = {"pom.xml": "<project><artifactId>shop</artifactId></project>"}
    assert linked(tmp_path, client, {api: SPRING}, pom) == ({api: confidence} if confidence else {})


@pytest.mark.parametrize("parent", ["", "services/", "src/"])
@pytest.mark.parametrize("manifest", ["README", "pyproject.toml"])
@pytest.mark.parametrize(
    "url",
    [
        "http://orders/health",
        "http://orders-service:8000/items",
        "http://orders.shop.svc.cluster.local/items",
        "http://orders.shop/items",
        "$ORDERS_URL/items",
        "$ORDERS_SERVICE_BASE_URL/items",
    ],
)
def test_a_folder_names_a_service_that_has_no_manifest(tmp_path, parent, manifest, url):
    providers = {f"{parent}{name}/app.py": ROUTES for name in ("orders", "stock")}
    links = linked(tmp_path, {f"{parent}web/a.py": calling(url)}, providers, {manifest: ""})
    assert links == {f"{parent}orders/app.py": "definite"}


@pytest.mark.parametrize(
    ("url", "folders"),
    [
        ("http://orders-api/items", ["orders-api"]),
        ("http://orders-service/items", ["orders-service"]),
        ("$ORDERS_API_URL/items", ["orders-api"]),
        ("http://orders/items", ["orders-api", "orders-service"]),
    ],
)
@pytest.mark.parametrize("manifest", ["Dockerfile", "README"])
def test_an_exact_name_comes_before_a_loose_one(tmp_path, url, folders, manifest):
    providers = {f"orders-{role}/app.py": ROUTES for role in ("api", "service")}
    manifests = {path.replace("app.py", manifest): "" for path in providers}
    confidence = "probable" if len(folders) > 1 else "definite"
    links = linked(tmp_path, {"web/a.py": calling(url)}, providers, manifests)
    assert links == {f"{folder}/app.py": confidence for folder in folders}


def test_an_existing_service_is_no_other_spelling_of_another(tmp_path):
    caller, provider = {"web/a.py": calling("http://orders-api/items")}, "orders-service/app.py"
    images = {"web/Dockerfile": "", "orders-service/Dockerfile": ""}
    assert linked(tmp_path, caller, {provider: ROUTES}, images) == {provider: "definite"}
    images["orders-api/Dockerfile"] = "FROM nginx"
    assert linked(tmp_path, caller, {provider: ROUTES}, images) == {provider: "probable"}


@pytest.mark.parametrize(
    "service",
    [
        "orders: {build: ./v2}",
        "orders: {build: {context: ., dockerfile: v2/Dockerfile}}",
        "orders: {build: {context: v2, dockerfile: docker/Dockerfile}}",
        "orders: {image: 'registry.example:5000/acme/v2:1.0'}",
        "next: {build: v2, container_name: orders}",
        "next: {build: v2, networks: {back: {aliases: [orders]}}}",
    ],
)
def test_a_compose_name_comes_before_a_folders(tmp_path, service):
    providers = {"orders/app.py": ROUTES, "v2/app.py": ROUTES}
    more = {
        "compose.yaml": f"services:\n  {service}\n",
        "orders/Dockerfile": "",
        "v2/Dockerfile": "",
    }
    links = linked(tmp_path, {"web/a.py": calling("http://orders/items")}, providers, more)
    assert links == {"v2/app.py": "definite"}


@pytest.mark.parametrize(
    ("caller", "more", "confidence"),
    [
        ({"web/a.ts": "fetch('http://stock/items');"}, {}, "definite"),
        ({}, {"web/Dockerfile": "", "inventory/Dockerfile": ""}, "definite"),
        ({}, {"web/requirements.txt": "", "inventory/requirements.txt": ""}, "definite"),
        ({}, {"web/setup.cfg": "", "inventory/requirements.txt": "web==1  # ours"}, "probable"),
        ({}, {}, "probable"),
    ],
)
def test_an_unknown_host_is_linked_by_path_to_another_program(tmp_path, caller, more, confidence):
    caller = caller or {"web/a.py": calling("http://stock/items")}
    links = linked(tmp_path, caller, {"inventory/app.py": ROUTES}, more)
    assert links == {"inventory/app.py": confidence}


@pytest.mark.parametrize(("node", "passed"), [("front", True), ("back", False)])
def test_components_on_different_nodes_are_separate_services(tmp_path, node, passed):
    spec = f"""node front : server {{}}
node back : server {{}}
component Web {{ runs_on: front paths: "src/web/**" }}
component Inventory {{ runs_on: {node} paths: "src/inventory/**" }}
invariant Apart {{ deny flow Web -> Inventory }}
contract Any {{ GET "/a" }}
"""
    code = {"src/web/a.py": calling("http://stock/items"), "src/inventory/app.py": ROUTES}
    write(tmp_path, code | {"architecture.ag": spec})
    assert ask(tmp_path, "check_repo")["passed"] == passed


@pytest.mark.parametrize(
    ("name", "parent", "host", "confidence"),
    [
        ("shop", "", "billing", None),
        ("shop", "", "shop-api", "definite"),
        ("shop-api", "", "shop-service", None),
        ("shop", "", "market.herokuapp.com", "probable"),
        ("shop", "apps/", "billing", "probable"),
    ],
)
def test_the_top_folders_of_one_package_are_one_service(tmp_path, name, parent, host, confidence):
    api = f"{parent}routes/a.ts"
    routes = "import express from 'express';\nexpress().get('/items', () => {});"
    caller = {f"{parent}clients/a.ts": f"fetch('http://{host}/items');"}
    links = linked(
        tmp_path / name, caller, {api: routes}, {"package.json": f'{{"name": "{name}"}}'}
    )
    assert links == ({api: confidence} if confidence else {})


def test_a_plain_check_finds_a_folder_by_a_host_with_a_namespace(tmp_path):
    spec = """component Web { paths: "web/**" }
component Back { paths: "orders/**" }
invariant Apart { deny flow Web -> Back }
"""
    code = {"web/a.py": calling("http://orders.shop/items"), "orders/app.py": ROUTES}
    code |= {f"other/m{n}.py": "" for n in range(SMALL_REPOSITORY)}  # so it is read in parts
    write(tmp_path, code | {"architecture.ag": spec})
    assert [each["type"] for each in ask(tmp_path, "check_repo")["violations"]] == [
        "flow_violation"
    ]
