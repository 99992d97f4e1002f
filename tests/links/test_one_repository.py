"""Links between the services of one repository, and what a plain check is spared."""

import pytest

from archproof.extract.calls import SMALL_REPOSITORY
from tests.links.systems import CONSUMER, PROVIDER
from tests.policy.judging import query
from tests.support import ask, commit, run_cli, write

SPEC = """component Web { paths: "src/**" }
component Api { paths: "users/**" }
invariant Apart { deny flow Web -> Api }
"""
FILES = PROVIDER | CONSUMER | {"architecture.ag": SPEC}


def lines(verdict):
    return [(o["file"], o["line"]) for v in verdict["violations"] for o in v["occurrences"]]


def test_a_check_follows_calls_unless_they_are_ignored(tmp_path):
    write(tmp_path, FILES)
    calls = [("src/users.ts", 1), ("src/users.ts", 2)]
    verdict = ask(tmp_path, "check_repo")
    assert (lines(verdict), verdict["coverage"]["calls_left_out"]) == (calls, False)
    assert lines(ask(tmp_path, "check_repo", {"options": {"strict": True}})) == calls
    assert lines(ask(tmp_path, "check_file", {"file_path": "src/users.ts"})) == calls
    write(tmp_path, {"architecture.ag": SPEC.replace("-> Api", "-> Api ignore calls")})
    verdict = ask(tmp_path, "check_repo", {"options": {"strict": True}})
    assert (verdict["passed"], verdict["coverage"]["calls_left_out"]) == (True, True)


def test_a_check_of_code_without_calls_loads_no_evaluator_linking_or_store(tmp_path):
    write(tmp_path, FILES | {"src/users.ts": "export const users = [];\n"})
    done = run_cli(tmp_path, "check", env={"PYTHONVERBOSE": "1"})
    assert done.returncode == 0
    for module in ("links", "engine.links.organisation", "store", "languages.ir"):
        assert f"import 'archproof.{module}'" not in done.stderr
    assert "import 'archproof.engine.links.plan'" in done.stderr


WRAPPERS = {
    "direct": {"net.py": "import requests\ndef load(url):\n    return requests.get(url)\n"},
    "standard": {"net.py": "import urllib.request\ndef load(url): urllib.request.urlopen(url)\n"},
    "deep": {
        "net/__init__.py": "from net.client import load\n",
        "net/client.py": "from net.base import send\ndef load(url):\n    return send(url)\n",
        "net/base.py": "import httpx\ndef send(url):\n    return httpx.get(url)\n",
        "requirements.txt": "httpx==0.28\n",
    },
}


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("host", ["http://api", "https://shop.io", "https://api.github.com"])
def test_a_large_repository_gives_the_verdict_of_a_small_one(tmp_path, host, wrapper):
    root = tmp_path / "shop"
    ends = {
        "src/page.py": f"from net import load\nload('{host}/users')\n",
        "users/app.py": "from flask import Flask\napp = Flask('a')\n@app.get('/users')\ndef a(): 0",
        "users/Dockerfile": "",
        "src/Dockerfile": "",
    }
    write(root, ends | WRAPPERS[wrapper] | {"architecture.ag": SPEC})
    small = lines(ask(root, "check_repo"))
    write(root, {f"other/m{number}.py": "" for number in range(SMALL_REPOSITORY)})
    assert lines(ask(root, "check_repo")) == small
    assert small == ([("src/page.py", 2)] if "github" not in host else [])


def test_pages_of_facts_hold_each_link_once(tmp_path):
    write(tmp_path, FILES)
    whole, paged, cursor = ask(tmp_path, "list_facts")["facts"], [], None
    for _ in whole:
        page = ask(tmp_path, "list_facts", {"limit": 1, "cursor": cursor})
        paged, cursor = paged + page["facts"], page["next_cursor"]
    assert (paged, cursor) == (whole, None)
    assert sum("link" in each for each in whole) == 2
    assert len({each["fact_id"] for each in whole}) == len(whole)


def test_advice_and_programs_see_the_links_that_a_check_follows(tmp_path):
    more = 'component Cli { paths: "cli/**" }\ncontract Any { GET "/a" }\n'
    more += "invariant Far { deny reach Cli -> Api }"
    write(tmp_path, FILES | {"architecture.ag": SPEC + more})
    rules = ask(tmp_path, "get_rules_for_file", {"file_path": "cli/a.ts"})
    assert "Web" in rules["must_not_depend_on"]
    assert "Api" in ask(tmp_path, "evaluate", {"expression": "(map flow-to (flows))"})["value"]


def test_flows_from_queries_and_configuration_are_listed_and_drawn(tmp_path):
    emit = {"kind": "flow", "from": "$subject", "to": "Web"}
    more = {
        "architecture.ag": SPEC + 'component Proxy { paths: "proxy/**" }',
        "proxy/routes.yml": "upstream: Api\n",
        "users/late.py": "registry.lookup('web')\n",
    }
    write(tmp_path, FILES | more | query({"kind": "call", "callee": "lookup"}, emit))
    flows = ask(tmp_path, "list_facts", {"filters": {"kind": "flow", "target": "Web"}})["facts"]
    assert [each["provenance"]["file"] for each in flows] == ["users/late.py"]
    edges = ask(tmp_path, "graph_component", {"component_id": "Api"})["edges"]
    pairs = [(each["from"], each["to"]) for each in edges]
    assert pairs == [("Api", "Web"), ("Proxy", "Api"), ("Web", "Api")]
    assert ask(tmp_path, "draw_graph", {"format": "dot"})["text"].count("->") == 3
    whole, paged, cursor = ask(tmp_path, "list_facts")["facts"], [], None
    while not paged or cursor:
        page = ask(tmp_path, "list_facts", {"limit": 2, "cursor": cursor})
        paged, cursor = paged + page["facts"], page["next_cursor"]
    assert paged == whole


def test_a_program_sees_calls_with_no_rule_on_flows(tmp_path):
    write(tmp_path, FILES | {"architecture.ag": SPEC.rpartition("invariant")[0]})
    assert "Api" in ask(tmp_path, "evaluate", {"expression": "(map flow-to (flows))"})["value"]


@pytest.mark.parametrize(("rule", "is_loaded"), [("flow", False), ("reach", True)])
def test_other_repositories_load_linking_only_for_a_rule_that_can_reach_them(
    tmp_path, rule, is_loaded
):
    environment = {"ARCHPROOF_DATA_DIR": str(tmp_path / "data")}
    commit(tmp_path / "other", PROVIDER)
    assert run_cli(tmp_path / "other", "index", ".", env=environment).returncode == 0
    spec = SPEC.replace("deny flow", f"deny {rule}")
    commit(tmp_path / "shop", PROVIDER | {"architecture.ag": spec, "src/a.ts": "import 'react';\n"})
    done = run_cli(tmp_path / "shop", "check", env=environment | {"PYTHONVERBOSE": "1"})
    assert done.returncode == 0
    for module in ("links.organisation", "links.flows"):
        assert (f"import 'archproof.{module}'" in done.stderr) == is_loaded
