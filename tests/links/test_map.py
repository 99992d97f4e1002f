"""The map: which services exist, where their calls go, and how that is shown."""

import json
from xml.etree import ElementTree

import pytest

from archproof.model.errors import ArchproofError
from tests.case_files import map_edges
from tests.links.systems import calling, serving
from tests.support import ask, commit, run_cli

IMAGE = "FROM python:3.12\nCOPY . .\n"


def compose(**services):
    return json.dumps({"services": services}, indent=1)


def shop(**web):
    return {
        "compose.yaml": compose(
            web={"build": "./web", **web}, stock={"build": "./stock"}, prices={"build": "./prices"}
        ),
        **{f"{name}/Dockerfile": IMAGE for name in ("web", "stock", "prices")},
        "stock/app.py": serving("/items"),
        "prices/app.py": serving("/items"),
    }


def mapped(tmp_path, **repositories):
    for name, files in repositories.items():
        commit(tmp_path / name, files)
    return ask(tmp_path, "system_map", {"roots": list(repositories)})


def test_an_edge_has_the_lines_of_both_sides_and_of_the_setting(tmp_path):
    files = shop(environment={"BACKEND": "http://stock"}) | {"web/c.py": calling("$BACKEND/items")}
    (edge,) = mapped(tmp_path, shop=files)["edges"]
    assert (edge["from"], edge["to"]) == ("service:shop:web", "service:shop:stock")
    assert (edge["confidence"], edge["uses"]) == ("definite", ["GET /items"])
    assert {line["file"] for line in edge["evidence"]} == {
        "web/c.py",
        "compose.yaml",
        "stock/app.py",
    }


def test_depends_on_alone_is_no_edge(tmp_path):
    assert mapped(tmp_path, shop=shop(depends_on=["stock"]))["edges"] == []


def test_a_known_host_gives_an_edge_though_no_route_fits(tmp_path):
    answer = mapped(tmp_path, shop=shop() | {"web/c.py": calling("http://stock/other")})
    assert map_edges(answer) == {("web", "stock", "call")}


def test_a_path_that_two_services_serve_is_probable_for_both(tmp_path):
    answer = mapped(tmp_path, shop=shop() | {"web/c.py": calling("$API_URL/items")})
    assert map_edges(answer) == {("web", "stock", "call"), ("web", "prices", "call")}
    assert {edge["confidence"] for edge in answer["edges"]} == {"probable"}


def test_an_image_without_source_takes_the_call_from_a_route_that_only_fits(tmp_path):
    files = shop() | {"web/c.py": calling("http://legacy/items")}
    files["compose.yaml"] = compose(
        web={"build": "./web"}, stock={"build": "./stock"}, legacy={"image": "acme/legacy"}
    )
    answer = mapped(tmp_path, shop=files)
    assert map_edges(answer) == {("web", "legacy", "call")}
    assert next(node for node in answer["nodes"] if node["name"] == "legacy")["root"] is None


def test_shared_code_counts_only_for_the_services_that_import_it(tmp_path):
    files = shop() | {"lib/stock.py": calling("http://stock/items"), "web/a.py": "import lib.stock"}
    assert map_edges(mapped(tmp_path, shop=files)) == {("web", "stock", "call")}


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("get('http://stock:80/items');", 1),
        ("get(os.getenv('STOCK_URL'));", 1),
        ("-- see http://stock/items and 'STOCK_URL'", 0),
    ],
)
def test_an_address_in_code_that_is_not_read_is_a_probable_call(tmp_path, text, edges):
    files = shop() | {"web/a.lua": text, "all.env": "STOCK_URL=http://stock\n"}
    files["compose.yaml"] = compose(
        **{name: {"build": name, "env_file": "all.env"} for name in ("web", "stock", "prices")}
    )
    answer = mapped(tmp_path, shop=files)
    assert [edge["confidence"] for edge in answer["edges"]] == ["probable"] * edges


def test_an_allowed_origin_is_not_called(tmp_path):
    settings = {"CORS_ORIGIN_URL": "http://prices", "STOCK_ADDR": "stock:50051"}
    assert map_edges(mapped(tmp_path, shop=shop(environment=settings))) == {
        ("web", "stock", "call")
    }


def test_a_deployment_repository_joins_images_to_their_sources(tmp_path):
    deployment = compose(
        front={"image": "acme/web:1", "environment": {"BACKEND": "http://store"}},
        store={"image": "acme/stock:1"},
    )
    answer = mapped(
        tmp_path,
        deploy={"compose.yaml": deployment},
        web={"c.py": calling("$BACKEND/items")},
        stock={"app.py": serving("/items")},
        prices={"app.py": serving("/items")},
    )
    assert map_edges(answer) == {("front", "store", "call")}
    assert {(node["name"], node["repo_id"], node["root"]) for node in answer["nodes"]} == {
        ("front", "web", "."),
        ("store", "stock", "."),
        ("prices", "prices", "."),
    }


def test_two_deployments_are_two_systems_that_only_an_exact_name_joins(tmp_path):
    bank = {
        "compose.yaml": compose(ledger={"build": "ledger"}, stock={"build": "stock"}),
        "ledger/app.py": serving("/balance", "/rates"),
        "stock/app.py": serving("/items"),
    }
    calls = calling("$API_URL/balance", "http://stock/items", "http://ledger-api/rates")
    answer = mapped(tmp_path, shop=shop() | {"web/c.py": calls}, bank=bank)
    assert [edge["to"] for edge in answer["edges"]] == ["service:shop:stock"]
    commit(tmp_path / "shop", {"prices/c.py": calling("http://ledger/rates")})
    answer = ask(tmp_path, "system_map", {"roots": ["shop", "bank"]})
    assert ("prices", "ledger", "call") in map_edges(answer)


def test_a_package_of_another_repository_is_a_library_and_no_service(tmp_path):
    answer = mapped(
        tmp_path,
        shared={"pyproject.toml": '[project]\nname = "money"\n', "money/__init__.py": ""},
        stock={"app.py": "import money\n" + serving("/items"), "requirements.txt": "money\n"},
    )
    assert map_edges(answer) == {("stock", "shared", "library")}
    assert {node["name"]: node["kind"] for node in answer["nodes"]}["shared"] == "library"


def test_what_is_indexed_gives_the_same_map_as_its_folders(tmp_path):
    spec = {"architecture.ag": 'component All { paths: "**" }\n'}
    files = shop(environment={"BACKEND": "http://stock"}) | {"web/c.py": calling("$BACKEND/items")}
    live = mapped(tmp_path, shop=files | spec, till=spec | {"c.py": calling("http://prices/items")})
    for name in ("shop", "till"):
        assert run_cli(tmp_path, "index", name, "--wait").returncode == 0
    assert len(live["edges"]) == 2
    assert ask(tmp_path, "system_map") == live


def test_two_folders_of_one_name_are_refused(tmp_path):
    with pytest.raises(ArchproofError, match="both called 'app'"):
        mapped(tmp_path, **{"a/app": {"a.py": ""}, "b/app": {"b.py": ""}})


def test_the_summary_names_each_edge_with_a_line(tmp_path):
    commit(tmp_path, shop() | {"web/c.py": calling("http://stock/items", "$OTHER/unknown")})
    words = run_cli(tmp_path, "map").stdout.split()
    assert " ".join(words).count("web web/ calls stock web/c.py:") == 1
    assert "Calls that lead to no known service (1)" in " ".join(words)
    assert "3 services, and 1 edge between them." in " ".join(words)


def test_names_stay_text_in_every_format(tmp_path):
    name = '<b onx="1">&`x`'
    commit(tmp_path / "shop", {f"{name}/Dockerfile": IMAGE, f"{name}/a.py": serving("/a")})
    for file in ("map.svg", "map.html", "map.mmd", "map.json", "map.txt"):
        assert run_cli(tmp_path, "map", "shop", "-o", file).returncode == 0
    assert name in "".join(ElementTree.parse(tmp_path / "map.svg").getroot().itertext())
    assert "<b " not in (tmp_path / "map.html").read_text() + (tmp_path / "map.mmd").read_text()
    assert json.loads((tmp_path / "map.json").read_text())["nodes"][0]["name"] == name
    assert name in (tmp_path / "map.txt").read_text()


def test_a_draft_has_a_component_for_each_service(tmp_path):
    deep = {f"web/{part}/m{n}.py": "" for part in ("views", "forms", "jobs") for n in range(9)}
    commit(tmp_path, shop() | deep | {"lib/money.py": ""})
    components = ask(tmp_path, "draft_spec")["components"]
    assert sorted(components) == ["Lib", "Prices", "Stock", "Support", "Web"]


@pytest.mark.parametrize(("namespace", "name"), [("a", "db/x"), ("b", "db.b/x")])
def test_a_database_of_another_namespace_is_another_database(tmp_path, namespace, name):
    metadata = {"name": "db", "namespace": "a", "labels": {"app": "db"}}
    pod = {"containers": [{"name": "db", "image": "postgres"}]}
    resources = [
        {"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": pod},
        {
            "apiVersion": "v1",
            "kind": "Service",
            "metadata": metadata,
            "spec": {"selector": {"app": "db"}},
        },
    ]
    files = {
        "k8s/db.yaml": "\n---\n".join(map(json.dumps, resources)),
        "Dockerfile": IMAGE,
        "db.py": f"import psycopg\npsycopg.connect('postgresql://db.{namespace}.svc/x')\n",
    }
    assert map_edges(mapped(tmp_path, shop=files)) == {("shop", name, "store")}


def test_a_credential_that_is_put_into_a_path_is_not_kept(tmp_path):
    code = 'requests.get("https://chat.io/bot" + os.getenv("BOT_TOKEN", "sesame") + "/send")'
    proxy = "server { location / { set $token sesame; proxy_pass http://web/$token; } }"
    files = {
        "compose.yaml": compose(web={"build": "web"}, edge={"build": "edge"}),
        "web/c.py": f"import os\nimport requests\n{code}\nrequests.get('http://edge/a')\n",
        "edge/Dockerfile": "FROM nginx\nCOPY default.conf /etc/nginx/conf.d/\n",
        "edge/default.conf": proxy,
    }
    answer = mapped(tmp_path, shop=files)
    assert map_edges(answer) >= {("web", "chat.io", "external"), ("edge", "web", "call")}
    assert "sesame" not in str(answer)
