"""Queries, the rules that one of their facts can break, and what every such finding supports."""

import pytest

from archproof.model.errors import ArchproofError
from archproof.policy import solver
from archproof.spec.rules import KINDS
from tests.case_files import build, cases_in, request_for
from tests.policy.judging import codes, idle, query, verdict_of, violations_in
from tests.support import ask, commit, run_cli, write

SPEC = """
node db : postgres {}
data Card { id: UUID }
component Api { paths: "api/**" } component Wire { paths: "wire/**" }
invariant I { %s }
"""
ENCODE = {"kind": "call", "callee": "encode"}
OPERATION = query(ENCODE, {"kind": "operation", "operation": "coding", "component": "$subject"})
PLACED = {
    "architecture.ag": SPEC % "require operation coding in Wire",
    "api/a.py": "def one():\n    codec.encode(x)\n",
    "api/b.py": "",
    "wire/w.py": "codec.encode(x)\n",
    **OPERATION,
}
BROKEN = [
    case
    for name in ("policy.yml", "rules.yml", "services.yml")
    for case in cases_in(name)
    if case["expect"].get("violations") and "others" not in case
]
# The kinds that no case breaks, each with the test that does.
PROVED_ELSEWHERE = {
    "RequireOperationOnDataIn",  # test_an_operation_on_data
    "DenyLifetimeReach",  # test_injection
    "EnsureAfter",  # test_values
    *("DenyOrphan", "DenyUnresolvedImport"),  # test_file_rules
    *("DenyImport", "DenyFileChain"),  # test_import_rules
    "DenyPackageEntry",  # test_manifest_rules
    "RequireVersion",  # test_version_rules
    "DenySymbols",  # test_symbol_rules
}


def test_a_second_solver_accepts_a_proof_of_every_rule_kind(tmp_path):
    kinds = set(PROVED_ELSEWHERE)
    for case in BROKEN:
        build(case, tmp_path / case["name"])
        verdict = verdict_of(tmp_path / case["name"], request=request_for(case))
        kinds.update(each["rule"]["kind"] for each in violations_in(verdict))
    judged = {kind.name for kind in KINDS.values() if kind.judge}
    assert kinds == {*judged, "ServesContract", "ServesOnlyContract"}


@pytest.mark.parametrize(("data", "is_broken"), [("Card", True), ("Other", False)])
def test_an_operation_on_data(data, is_broken, tmp_path):
    emit = {"kind": "operation", "operation": "coding", "component": "$subject", "data": data}
    files = {"architecture.ag": SPEC % "require operation coding on Card in Wire"}
    assert verdict_of(tmp_path, PLACED | files | query(ENCODE, emit))["passed"] != is_broken


@pytest.mark.parametrize(
    ("match", "is_broken"),
    [
        ({"route": "GET /items"}, True),
        ({"host": "stock"}, True),
        ({"route": "GET /other"}, False),
        ({"topic": "GET /items"}, False),
    ],
)
def test_a_query_matches_the_endpoint_of_a_call(match, is_broken, tmp_path):
    emit = {"kind": "flow", "from": "$subject", "to": "Wire"}
    files = {
        "architecture.ag": SPEC % "deny flow Api -> Wire",
        "api/a.py": "import requests\nrequests.get('http://stock/items')\n",
        "wire/w.py": "",
        **query({"kind": "calls_route", **match}, emit),
    }
    assert verdict_of(tmp_path, files)["passed"] != is_broken


def test_a_finding_is_traced_explained_scoped_and_printed(tmp_path):
    (found,) = verdict_of(tmp_path, PLACED)["violations"]
    named = {"violation_id": found["violation_id"]}
    assert ask(tmp_path, "trace_violation", named)["trace"]["files"] == ["api/a.py"]
    assert "wire/w.py already does it" in ask(tmp_path, "explain_violation", named)["suggested_fix"]
    assert not ask(tmp_path, "check_file", {"file_path": "api/a.py"})["passed"]
    assert ask(tmp_path, "check_file", {"file_path": "api/b.py"})["passed"]
    done = run_cli(tmp_path, "check")
    assert done.returncode == 1 and "api/a.py:2  The operation 'coding' belongs in" in done.stdout
    write(tmp_path, {"api/a.py": ""})
    request = {"changed_files": ["api/a.py"], "previous_violation_ids": [found["violation_id"]]}
    assert ask(tmp_path, "recheck_scope", request)["resolved_violations"] == [found["violation_id"]]


@pytest.mark.parametrize("excuse", ["waiver", "diff"])
def test_moved_lines_stay_excused_and_a_second_offence_does_not(excuse, tmp_path):
    commit(tmp_path, PLACED)
    request = {"mode": "diff"} if excuse == "diff" else {}
    if excuse == "waiver":
        (found,) = verdict_of(tmp_path)["violations"]
        waiver = {"owner": "a", "reason": "b", "expires_at": "2999-01-01"}
        ask(tmp_path, "manage_waiver", {"violation_id": found["violation_id"], **waiver})
    moved = "\n\n" + PLACED["api/a.py"]
    assert verdict_of(tmp_path, {"api/a.py": moved}, request)["passed"]
    again = {"api/a.py": moved + "def two():\n    codec.encode(y)\n"}
    assert verdict_of(tmp_path, again, request)["violations"][0]["detected"]["line"] == 6


def test_a_stored_snapshot_gives_the_same_violations(tmp_path):
    head = commit(tmp_path, PLACED)
    live = verdict_of(tmp_path)["violations"]
    assert run_cli(tmp_path, "index", ".").returncode == 0
    request = {"repo": {"ref": {"kind": "commit", "commit": head}}}
    assert verdict_of(tmp_path, request=request)["violations"] == live != []


def test_a_locked_check_takes_queries_and_drivers_from_the_base(tmp_path):
    table = '[[driver]]\necosystem = "pypi"\ntechnology = "postgres"\nmodules = ["own"]\n'
    steering = {**OPERATION, ".archproof/drivers.toml": table + 'clients = ["connect"]\n'}
    spec = SPEC % "require operation coding in Wire  deny flow Api -> db"
    commit(tmp_path, {"architecture.ag": spec, "wire/w.py": "", **steering})
    change = {"api/a.py": "import own\nown.connect().encode(x)\n", **dict.fromkeys(steering)}
    accepted = {"mode": "diff", "options": {"accept_exceptions": True}}
    assert verdict_of(tmp_path, change, accepted)["violations"] == []
    locked = verdict_of(tmp_path, request={"mode": "diff", "options": {"locked": True}})
    assert len(locked["violations"]) == 2


def test_imports_match_as_technologies_and_probable_facts_only_warn(tmp_path):
    match = {"kind": "accesses_technology", "technology": "Wire"}
    files = {
        "architecture.ag": SPEC % "deny reach Api -> db",
        "api/a.ts": "import '../wire/w'",
        "wire/w.ts": "",
        **query(match, {"kind": "flow", "from": "Wire", "to": "db"}, confidence="probable"),
    }
    assert codes(verdict_of(tmp_path, files)) == ["probable_violation"]
    strict = verdict_of(tmp_path, request={"options": {"strict": True}})
    assert strict["violations"][0]["detected"]["path"] == ["Api", "Wire", "db"]


def test_an_undeclared_name_is_reported_and_an_unused_fact_ignored(tmp_path):
    flow = query(ENCODE, {"kind": "flow", "from": "$subject", "to": "Vault"}, "Flow")
    verdict = verdict_of(
        tmp_path, PLACED | flow | {"architecture.ag": SPEC % "deny flow Api -> db"}
    )
    assert verdict["passed"]
    assert "names 'Vault'" in verdict["coverage"]["gaps"][0]["message"]
    assert "no rule reads" in idle(verdict)["query:Q"]


def test_rules_and_queries_that_met_no_fact_are_shown(tmp_path):
    emit = {"kind": "operation", "operation": "coding", "component": "$subject"}
    spec = SPEC % "require operation coding in Wire  require auth on flow Api -> Wire"
    notes = idle(
        verdict_of(tmp_path, PLACED | query({"kind": "cal"}, emit) | {"architecture.ag": spec})
    )
    assert "did you mean 'call'" in notes["query:Q"]
    assert "no query found" in notes["I:RequireOperationIn:coding:Wire"]
    assert "emits auth facts" in notes["I:DenyUnauthenticatedFlow:Api:Wire"]


def test_a_dry_run_shows_matches_guards_and_skips(tmp_path):
    source = "def f(o):\n    if o.n > 1:\n        o.s = S.A\n    o.s = x\n"
    write(tmp_path, PLACED | {"api/b.py": source})
    assert [each["emitted"] for each in ask(tmp_path, "dry_run_query")["queries"]] == [2]
    (text,) = query({"kind": "assignment"}, {"kind": "event", "event": "$valueMember"}).values()
    first, second = ask(tmp_path, "dry_run_query", {"query": text})["matches"]
    assert (first["guard"], first["emitted"]["event"], first["line"]) == ("o.n > 1", "A", 3)
    assert second["skipped"] == "it has no $valueMember"


GOOD = "id: A\nowner: o\nversion: 1\nconfidence: definite\nmatch: {kind: call}\n"
GOOD += "emit: {kind: transition, data: Card, field: id, to: X}\n"


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("", 1, "empty"),
        ("- a\n", 1, "must be a mapping"),
        (GOOD.replace("owner: o\n", ""), 1, "'owner' is missing"),
        (GOOD.replace("1", "0"), 3, "positive integer"),
        (GOOD.replace("definite", "definit"), 4, "did you mean 'definite'"),
        (GOOD.replace("{kind: call}", "{kind: {a: b}}"), 5, "must be text"),
        (GOOD.replace("transition", "move"), 6, "not 'move'"),
        (GOOD.replace("to: X", "to: X, form: Y"), 6, "did you mean 'from'"),
        (GOOD.replace("id: A", "id: Q"), 1, "is also that of"),
        (GOOD + "  bad: [", 7, "not valid YAML"),
        (GOOD.replace("id: ", "id:\xa0"), 2, "no-break space"),
    ],
)
def test_a_malformed_query_gets_its_file_line_and_cause(text, line, cause, tmp_path):
    path = ".aglang/extractors/z.agq.yaml"
    with pytest.raises(ArchproofError) as refusal:
        verdict_of(tmp_path, PLACED | {path: text})
    assert (refusal.value.span.file, refusal.value.span.line) == (path, line)
    assert cause in refusal.value.message


def test_an_undecided_call_names_its_rule(tmp_path, monkeypatch):
    monkeypatch.setattr(solver, "RESOURCE_LIMIT", 1)
    monkeypatch.setattr(solver, "_idle_contexts", type(solver._idle_contexts)(list))
    with pytest.raises(ArchproofError, match="could not decide the rule I:RequireOperationIn"):
        verdict_of(tmp_path, PLACED)


def test_a_plain_check_loads_none_of_this(tmp_path):
    write(tmp_path, {"architecture.ag": SPEC % "deny flow Api -> Wire", "api/a.py": ""})
    loaded = run_cli(tmp_path, "check", env={"PYTHONVERBOSE": "1"}).stderr
    assert "archproof.policy.rules.flows" in loaded
    for module in ("extract.behaviour", "graph.emission", "engine.plugins", "spec.query_files"):
        assert f"archproof.{module}" not in loaded
