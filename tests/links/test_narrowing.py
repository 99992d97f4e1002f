"""Searching by name first gives the links that a search of all repositories gives, for less."""

import random
import shutil

import pytest

from archproof.engine.links.organisation import indexed_organisation
from archproof.links import search
from archproof.links.values import ANSWERING, CALLING
from tests.links.systems import WHOLE, calling, serving
from tests.support import commit

NAMES = ["cart", "cart-api", "orders", "stock", "api"]
HOSTS = [
    *NAMES,
    "billing",
    "edge",
    "old-stock",
    "depot",
    "nowhere",
    "localhost",
    "cart.example.com",
]
PATHS = ["/health", "/items", "/items/7", "/status"]
COMPONENTS = ["App", "Billing", "Api"]
CONTRACT = 'contract Probe { GET "/health" }\n'
DEPLOYMENT = {
    "docker-compose.yml": """services:
  edge: {image: nginx, volumes: ["./edge.conf:/etc/nginx/conf.d/default.conf"]}
  depot: {image: acme/stock}
  orders: {image: acme/orders, links: ["depot:old-stock"], environment: {PEER_URL: "http://depot"}}
""",
    "edge.conf": "server { location / { proxy_pass http://depot; } }\n",
}


def random_service(name, chance):
    bases = [*(f"http://{host}:8000" for host in HOSTS), "$PEER_URL", "$CART_URL", "$API_URL"]
    urls = [chance.choice(bases) + chance.choice(PATHS) for _ in range(chance.choice([1, 3, 25]))]
    role = chance.choice(["", "", "", "implements: Probe", "consumes: Probe"])
    component = f'component {chance.choice(COMPONENTS)} {{ paths: "*.py" {role} }}'
    return {
        "architecture.ag": CONTRACT + component,
        "pyproject.toml": f'[project]\nname = "{name}"\n',
        "server.py": serving(*chance.sample(["/health", "/items", "/items/{id}", "/status"], 3)),
        "client.py": calling(*urls),
    }


def knowing_only(system, repo_id):
    organisation = indexed_organisation(system.context)
    organisation.with_ids([repo_id])
    return organisation


@pytest.mark.parametrize("seed", range(2))
def test_both_searches_agree(system, seed):
    chance = random.Random(seed)
    for name in NAMES:
        system.add(name, random_service(name, chance))
    system.add("deploy", {**DEPLOYMENT, "tool.py": ""})
    whole = indexed_organisation(system.context)
    whole.has_index = False  # It then searches by path alone.
    calls = [call for repository in whole.everyone() for call in repository.sites(CALLING)]
    links = search.links_from(whole, calls)
    assert any(link.callee.repo_id != link.caller.repo_id for link in links)
    for call in calls:
        narrowed = search.links_from(knowing_only(system, call.repo_id), [call])
        assert narrowed == [link for link in links if link.caller == call]
    for route in (site for repository in whole.everyone() for site in repository.sites(ANSWERING)):
        narrowed = search.links_to(knowing_only(system, route.repo_id), [route])
        assert set(narrowed) == {link for link in links if link.callee == route}


def test_a_health_check_of_an_unknown_host_leads_to_nobody(system):
    system.add("cart", {"server.py": serving("/health", "/carts")})
    system.add("web", {"client.py": calling("http://legacy/health", "http://legacy/carts")})
    assert system.targets("web") == [("acme/cart/App", "path", "definite")]
    assert "/carts" in str(system.flows("web"))


def test_a_check_among_300_services_that_serve_health_pins_only_what_it_uses(system, tmp_path):
    commit(tmp_path / "template", {"architecture.ag": WHOLE, "server.py": serving("/health")})
    for name in (f"svc{number}" for number in range(300)):
        shutil.copytree(tmp_path / "template", tmp_path / name)
        system.ask(name, "index_repo")
    spec = WHOLE + "invariant Short { deny cycle  max hops 2 from service * }"
    client = calling("http://svc7/health", "http://svc8/health", "http://nowhere/health")
    system.add("web", {"architecture.ag": spec, "server.py": serving("/health"), "get.py": client})
    assert system.check("web")["snapshots"].keys() - {"acme/web"} == {"acme/svc7", "acme/svc8"}
