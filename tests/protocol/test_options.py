"""Scopes, refs, overlays and options."""

import pytest

from archproof.engine.context import RequestContext
from archproof.model.errors import ArchproofError
from archproof.operations.registry import call
from tests.shop import DATABASE, FLOW, REACH, SPEC, USES_DATA, ids_in
from tests.support import ask, commit, git, write


@pytest.mark.parametrize(
    ("scope", "expected"),
    [
        ({"kind": "file", "file": "src/service/orders.ts"}, [REACH]),
        ({"kind": "files", "files": ["src/api/orders.ts", "src/ui/orders.ts"]}, [FLOW, REACH]),
        ({"kind": "component", "component": "Controllers"}, [DATABASE]),
        ({"kind": "components", "components": ["Data", "Repositories"]}, []),
        ({"kind": "diff", "base": "HEAD"}, []),
        ({"kind": "repo"}, [FLOW, REACH, DATABASE]),
    ],
)
def test_scopes(shop, scope, expected):
    assert ids_in(ask(shop, "check_scope", {"scope": scope})) == expected


def test_refs_are_read_without_a_checkout(shop):
    first = git(shop, "rev-parse", "HEAD")
    git(shop, "switch", "-q", "-c", "fix")
    commit(shop, {"src/api/orders.ts": ""})
    write(shop, {"src/ui/orders.ts": ""})

    def at(**ref):
        return ids_in(ask(shop, "check_repo", {"repo": {"ref": ref}}))

    assert at(kind="commit", commit=first) == [FLOW, REACH, DATABASE]
    assert at(kind="branch", branch="fix") == [REACH, DATABASE]
    assert at(kind="working_tree") == [DATABASE]


def test_an_overlay_is_judged_and_not_written(shop):
    overlay = {"src/api/orders.ts": None, "src/api/new.ts": USES_DATA}
    new = FLOW.replace("orders", "new")
    assert ids_in(ask(shop, "check_repo", {"overlay": overlay})) == [new, REACH, DATABASE]
    trace = ask(shop, "trace_violation", {"overlay": overlay, "violation_id": new})["trace"]
    assert trace["files"] == ["src/api/new.ts"]
    assert git(shop, "status", "--porcelain") == ""


def test_a_probable_fact_warns_and_blocks_when_strict(shop):
    write(shop, {"app/controllers/orders.py": "import psycopg2\n"})
    request = {"file_path": "app/controllers/orders.py"}
    lenient = ask(shop, "check_file", request)
    assert (lenient["passed"], lenient["warnings"][0]["code"]) == (True, "probable_violation")
    assert ids_in(ask(shop, "check_file", {**request, "options": {"strict": True}})) == [DATABASE]


def test_a_gap_is_named_and_fails_when_strict(shop):
    write(shop, {"src/api/orders.ts": "import './missing';\n"})
    request = {"file_path": "src/api/orders.ts"}
    [gap] = ask(shop, "check_file", request)["coverage"]["unresolved_imports"]
    assert (gap["line"], gap["could_hide_violation"]) == (1, True)
    strict = ask(shop, "check_file", {**request, "options": {"strict": True}})
    assert (strict["passed"], strict["error"]["code"]) == (False, "incomplete")


def test_require_ast_refuses_recovered_facts(shop):
    write(
        shop,
        {"app/controllers/orders.py": "def f(:\n  x = [\nfrom app.repositories import users\n"},
    )
    request = {"file_path": "app/controllers/orders.py", "options": {"require_ast": True}}
    answer = ask(shop, "check_file", request)
    assert (answer["passed"], answer["error"]["code"]) == (False, "incomplete")


def test_only_the_changed_file_is_parsed_again(shop):
    ask(shop, "check_repo")
    write(shop, {"app/controllers/orders.py": "import os\n"})
    steps = []
    context = RequestContext.local(shop).with_services(progress=lambda *step: steps.append(step))
    assert ids_in(call("check_repo", {}, context)) == [FLOW, REACH]
    assert set(steps) == {(1, 1)}  # each reader had one file to read


@pytest.mark.parametrize(
    ("options", "nodes"),
    [
        ({"direction": "outgoing"}, ["Ui", "Service"]),
        ({"direction": "outgoing", "depth": 2}, ["Ui", "Service", "Data"]),
        ({"direction": "incoming", "depth": 2}, ["Ui"]),
    ],
)
def test_graph_component(shop, options, nodes):
    options = {**options, "include_provenance": False}
    answer = ask(shop, "graph_component", {"component_id": "Ui", "options": options})
    assert answer["nodes"] == nodes
    assert not any("provenance" in fact for fact in answer["facts"])


def test_facts_are_paged(shop):
    whole, request, seen = ask(shop, "list_facts")["facts"], {"limit": 3}, []
    while request.get("cursor", True):
        page = ask(shop, "list_facts", request)
        seen += page["facts"]
        request["cursor"] = page["next_cursor"]
    assert seen == whole and len(whole) > 9


def test_approval_is_needed_when_no_lawful_way_exists(shop):
    write(
        shop, {"architecture.ag": SPEC + "invariant Never { deny reach Controllers -> orders_db }"}
    )
    answer = ask(shop, "suggest_fix_targets", {"violation_id": DATABASE})
    assert (answer["safe_fix_class"], answer["requires_architecture_approval"]) == (
        "change_architecture",
        True,
    )


def test_rules_for_a_file_that_does_not_exist_yet(shop):
    answer = ask(shop, "get_rules_for_file", {"file_path": "src/api/planned.ts"})
    assert "Service" in answer["may_depend_on"] and "Data" not in answer["may_depend_on"]


def test_a_misspelt_id_is_never_resolved(shop):
    request = {"changed_files": [], "previous_violation_ids": [FLOW.replace(":Api:", ":Apy:")]}
    with pytest.raises(ArchproofError, match="did you mean 'Api'"):
        ask(shop, "recheck_scope", request)
