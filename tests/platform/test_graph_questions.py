"""Questions about the stored map: the manual's Cypher, and impact from its nodes."""

import re

import pytest

from archproof.engine.context import RequestContext
from archproof.model.errors import ArchproofError
from tests.links.systems import WHOLE, calling, codes, lines_of, serving
from tests.platform.cluster import cypher
from tests.platform.shops import FILES, indexed_shops
from tests.support import PROJECT

ANSWERS = [
    [["orders", "definite", ["GET /users/1"], "acme/orders:client.py:2 Requests GET /users/1"]],
    [["billing"], ["mail"], ["orders"], ["web"]],
    [[["web", "orders", "users"]]],
    [["billing", "orders"]],
    [["db.corp.example/shop", ["billing", "orders"]]],
    [["orders", "orders", "billing"]],
    [["mail", "GET /"], ["users", "GET /users/{id}/avatar"], ["web", "GET /"]],
    [["front", "sales", 2]],
    [["orders", "api.psp.example"]],
    [["users", 1]],
]


def test_the_queries_of_the_manual(neo4j, tmp_path):
    indexed_shops(RequestContext.local(tmp_path), tmp_path)
    page = (PROJECT / "docs/graph.md").read_text("utf-8")
    queries = re.findall(r"^```cypher\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    assert list(map(cypher, queries)) == ANSWERS


def affected(shops, at=None, **request):
    answer = shops.ask(at, "trace_impact", **request)
    return [(entry["service"], entry["distance"]) for entry in answer["affected"]]


def test_impact_starts_at_any_node_of_the_map(context, tmp_path):
    shops = indexed_shops(context, tmp_path)
    behind_orders = [("billing", 2), ("mail", 2), ("web", 2)]
    assert affected(shops, service="users") == [("orders", 1), *behind_orders]
    assert affected(shops, service="service:acme/users:users", depth=1) == [("orders", 1)]
    on_store = [("billing", 1), ("orders", 1), ("mail", 2), ("web", 2)]
    assert affected(shops, datastore="db.corp.example/shop") == on_store
    assert affected(shops, table="orders") == on_store
    assert affected(shops, topic="paid") == [("mail", 1)]
    [orders] = shops.ask(None, "trace_impact", service="users", depth=1)["affected"]
    assert (lines_of(orders["via"]), orders["confidence"]) == (
        ["acme/orders:client.py:2"],
        "definite",
    )
    with pytest.raises(ArchproofError, match="the map has no table 'people'"):
        affected(shops, table="people")

    # No path leads through a hidden service, and nothing names it.
    assert affected(shops, service="users", sees=["users", "web", "mail"]) == []
    limited = shops.ask(None, "trace_impact", service="users", sees=["users", "orders", "web"])
    assert [entry["service"] for entry in limited["affected"]] == ["orders", "web"]
    assert codes(limited) == ["limited_token"]
    seen = shops.ask(None, "system_map", sees=["orders", "web"], indexed=True)
    assert "acme/billing" not in f"{limited}{seen}"
    with pytest.raises(ArchproofError, match="the map has no service 'billing'"):
        affected(shops, service="billing", sees=["orders"])

    # A working tree or an overlay takes its snapshot's place, as a consumer and as a provider.
    shops.edit("web", {"client.py": calling("http://users/users/7")})
    assert ("web", 1) in affected(shops, "web", service="users")
    assert ("web", 2) in affected(shops, service="users")
    moved = {"api.py": "\n\n" + serving("/users/{id}", "/users/{id}/avatar")}
    for overlay in (moved, {"api.py": serving("/me", "/users/{name}")}):
        answer = shops.ask("users", "trace_impact", endpoint="GET /users/{id}", overlay=overlay)
        [endpoint] = answer["endpoints"]
        assert lines_of([endpoint["provider"], *endpoint["consumers"]]) == [
            "acme/users:api.py:5",
            "acme/orders:client.py:2",
        ]


@pytest.mark.parametrize(
    "rule",
    [
        'repo Users "https://git.example/acme/users.git"\n'
        'component Users { repo: Users paths: "**" }\ninvariant Apart { deny reach App -> Users }',
        'invariant Apart { deny reach service "web" -> service "users" }',
    ],
    ids=["components", "services"],
)
def test_a_trace_shows_the_other_routes_between_its_services(context, tmp_path, rule):
    shops = indexed_shops(context, tmp_path, ["orders", "users", "billing"])
    shops.add("billing", {"client.py": calling("http://users/users/2", "http://orders/orders/2")})
    client = calling("http://orders/orders/1", "http://billing/invoices")
    shops.add("web", {**FILES["web"], "architecture.ag": WHOLE + rule, "client.py": client})
    violation = shops.check("web")["violations"][0]
    trace = shops.ask("web", "trace_violation", violation_id=violation["violation_id"])["trace"]
    names = [[edge[end].rpartition(":")[2] for end in ("from", "to")] for edge in trace["routes"]]
    assert names == [
        ["web", "billing"],
        ["web", "orders"],
        ["billing", "users"],
        ["orders", "users"],
    ]
