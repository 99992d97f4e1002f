"""A system bounds every link that rests on less than an exact name."""

import shutil

import pytest

from tests.links.strangers import KINDS, verdicts_around_strangers
from tests.links.systems import CONSUMER, PROVIDER, WHOLE, broken, calling, serving

ITEMS = {"app.py": serving("/items")}


def declaring(*repo_ids):
    lines = (f'repo R{n} "https://example.com/{each}.git"\n' for n, each in enumerate(repo_ids))
    return {"architecture.ag": WHOLE + "".join(lines)}


def providers(system, name):
    return [(target.removesuffix("/App"), sure) for target, _, sure in system.targets(name)]


@pytest.mark.parametrize("seed", range(4))
def test_indexing_strangers_changes_no_verdict(system, seed):
    before, after = verdicts_around_strangers(system, seed)
    assert after == before
    assert any(violations for violations, _, _ in before.values())


def test_among_equal_names_the_nearest_wins(system):
    system.add("web", {"a.py": calling("http://orders/items")})
    system.add("far/orders", ITEMS)
    assert providers(system, "web") == [("far/orders", "definite")]
    system.add("orders", ITEMS)
    assert providers(system, "web") == [("acme/orders", "definite")]
    system.add("partner/orders", ITEMS)
    system.edit("web", declaring("partner/orders"))
    assert providers(system, "web") == [("partner/orders", "definite")]
    spec = 'component App { paths: "a.py" }\ncomponent Own { paths: "orders/**" }'
    system.edit("web", {"architecture.ag": spec, "orders/app.py": serving("/items")})
    assert providers(system, "web") == [("Own", "definite")]


def test_a_strangers_exact_name_loses_to_a_loose_one_in_the_system(system):
    system.add("web", {"a.py": calling("http://orders/items")})
    system.add("far/orders", ITEMS)
    system.add("orders-service", ITEMS)
    assert providers(system, "web") == [("acme/orders-service", "definite")]


def test_only_a_whole_repositorys_exact_name_displaces_a_declared_provider(system):
    system.add("web", {"a.py": calling("http://orders/items")} | declaring("acme/orders-service"))
    system.add("orders-service", ITEMS)
    system.add("blog", {"orders/Dockerfile": "", "orders/app.py": serving("/items")})
    assert providers(system, "web") == [("acme/orders-service", "definite")]
    system.add("orders", ITEMS)
    assert providers(system, "web") == [("acme/orders", "definite")]


def test_paths_and_topics_cross_owners_only_by_a_declaration(system):
    publisher, subscriber = KINDS["topic"]
    system.add("web", {"a.py": calling("/items", "http://orders-api/items"), "b.py": publisher})
    system.add("far/orders", ITEMS | {"b.py": subscriber})
    assert providers(system, "web") == []
    system.edit("web", declaring("far/orders"))
    assert providers(system, "web") == [("far/orders", "definite")] * 3


def test_one_owner_has_two_systems_only_if_both_declare_theirs(system):
    system.add("web", {"a.py": calling("/items")} | declaring("acme/billing"))
    system.add("orders", ITEMS)
    assert providers(system, "web") == [("acme/orders", "definite")]
    system.add("orders", declaring("acme/blog"))
    assert providers(system, "web") == []


def test_a_consumer_that_names_its_provider_is_protected_across_owners(system):
    system.add("orders", ITEMS)
    system.add("far/web", {"a.py": calling("http://orders/items")})
    system.add("third/orders", ITEMS)
    system.edit("orders", {"app.py": ""})
    assert broken(system.check("orders")) == [
        ("removed_endpoint", "GET /items", ["far/web:a.py:2"])
    ]


def test_a_gateways_own_route_hides_no_provider(system):
    system.add("gateway", ITEMS | {"a.py": calling("http://localhost:9000/items")})
    system.add("orders", ITEMS)
    assert providers(system, "gateway") == [("acme/orders", "probable")]
    system.edit("gateway", {"a.py": "", "a.ts": "fetch('/items');"})
    assert providers(system, "gateway") == []


def test_a_library_comes_from_the_nearest_publisher(system):
    money = {"package.json": '{"name": "money"}', "index.ts": ""}
    system.add("web", {"a.ts": "import 'money';"})
    system.add("far/money", money)
    assert providers(system, "web") == [("far/money", "definite")]
    system.add("cash", money)
    assert providers(system, "web") == [("acme/cash", "definite")]


def test_a_repository_whose_folder_is_gone_is_indexed_from_another(system):
    system.add("users", PROVIDER)
    system.add("web", CONSUMER)
    shutil.rmtree(system.folder / "users")
    # It has the same id, in another folder and with another history.
    made = system.add("acme/users", PROVIDER | {"README.md": "Users"})
    assert system.context.services.store().registration("acme/users").commit == made


def test_a_limited_token_learns_nothing_of_a_hidden_deployment(system):
    deployment = (
        "services:\n  hiddenfront: {image: acme/web, environment: {API_URL: 'http://hiddenback'}}\n"
        "  hiddenback: {image: acme/stock}\n"
    )
    system.add("hiddendeploy", {"compose.yaml": deployment})
    system.add("web", {"c.py": calling("$API_URL/items")})
    system.add("stock", {"app.py": serving("/items")})
    assert "hiddenback" in str(system.ask(None, "system_map", indexed=True))
    answer = system.ask(None, "system_map", sees=["web", "stock"], indexed=True)
    assert {node["name"] for node in answer["nodes"]} == {"web", "stock"}
    assert "hidden" not in str([answer["nodes"], answer["edges"]])
    assert "hiddendeploy" not in str(answer)
