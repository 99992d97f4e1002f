"""Links between the services of one repository, and what a plain check is spared."""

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


def test_a_contract_or_a_strict_check_follows_calls(tmp_path):
    write(tmp_path, FILES)
    calls = [("src/users.ts", 1), ("src/users.ts", 2)]
    assert lines(ask(tmp_path, "check_repo", {"options": {"strict": True}})) == calls
    write(tmp_path, {"architecture.ag": SPEC + 'contract Any { GET "/a" }'})
    assert lines(ask(tmp_path, "check_repo")) == calls
    assert lines(ask(tmp_path, "check_file", {"file_path": "src/users.ts"})) == calls


def test_calls_between_separate_nodes_are_followed(tmp_path):
    spec = SPEC.replace("component Web {", "component Web { runs_on: browser")
    spec = spec.replace("component Api {", "component Api { runs_on: cloud")
    nodes = "node browser : edge_desktop {}\nnode cloud : server {}\n"
    write(tmp_path, FILES | {"architecture.ag": nodes + spec})
    verdict = ask(tmp_path, "check_repo")
    assert (len(lines(verdict)), verdict["coverage"]["calls_left_out"]) == (2, False)


def test_a_plain_check_of_separate_services_says_what_it_did_not_follow(tmp_path):
    write(tmp_path, FILES)
    coverage = ask(tmp_path, "check_repo")["coverage"]
    assert (coverage["unchecked_rules"], coverage["calls_left_out"]) == ([], True)
    write(tmp_path, {"src/Dockerfile": "", "users/Dockerfile": ""})
    (note,) = ask(tmp_path, "check_repo")["coverage"]["unchecked_rules"]
    assert "calls between them were not followed" in note["reason"]


def test_a_plain_check_loads_neither_linking_nor_a_store(tmp_path):
    write(tmp_path, FILES)
    done = run_cli(tmp_path, "check", env={"PYTHONVERBOSE": "1"})
    assert done.returncode == 0
    for module in ("links.values", "engine.links.organisation", "graph.store", "ingest.endpoints"):
        assert f"import 'archproof.{module}'" not in done.stderr
    assert "import 'archproof.engine.links.occasion'" in done.stderr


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


def test_a_stranger_that_uses_nothing_costs_a_check_no_linking(system):
    system.add("stranger", PROVIDER)
    commit(system.folder / "here", FILES)
    done = run_cli(system.folder / "here", "check", env={"PYTHONVERBOSE": "1"})
    assert (done.returncode, "engine.links.organisation" in done.stderr) == (0, False)


def test_a_custom_rule_is_said_to_see_no_calls(tmp_path):
    write(tmp_path, CONSUMER | {".archproof/rules/none.lisp": "'()"})
    assert ask(tmp_path, "check_repo")["coverage"]["calls_left_out"]
