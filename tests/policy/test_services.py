"""Rules on services in one repository. tests/cases/services.yml says what each rule means."""

import json

import pytest

from archproof.model.errors import ArchproofError
from tests.links.systems import calling
from tests.support import ask, commit, run_cli, write

STORE = 'import psycopg\npsycopg.connect("postgresql://db/shop").execute("select 1")\n'
EVERY_KIND = """deny cycle among service *  deny shared datastore  max hops 2 from service "a"
only exposed service "a"  deny flow service * -> external "*.psp.example"
"""


def calls(*names):
    return calling(*(f"http://{name}/state" for name in names))


def compose(names, exposed=()):
    services = {
        name: {"build": name, **({"ports": ["80:80"]} if name in exposed else {})} for name in names
    }
    return json.dumps({"services": services}, indent=1)


def estate(root, rules, code, exposed=()):
    files = {
        "architecture.ag": f"invariant Org {{ {rules} }}",
        "compose.yaml": compose(code, exposed),
    }
    for name, text in code.items():
        files |= {f"{name}/Dockerfile": "FROM python:3.12\n", f"{name}/app.py": text}
    commit(root, files)
    return root


@pytest.fixture
def broken(tmp_path):
    code = {
        "a": calls("b") + STORE,
        "b": calls("a") + STORE,
        "c": calling("https://x.psp.example/"),
    }
    return estate(tmp_path, EVERY_KIND, code, exposed="c")


def test_each_violation_is_proved_explained_and_placed(broken):
    violations = ask(broken, "check_repo", {})["violations"]
    assert len({violation["type"] for violation in violations}) == len(violations) == 5
    for violation in violations:
        assert violation["z3_proof"]["core"][0] == violation["rule_id"]
        named = {"violation_id": violation["violation_id"]}
        assert ask(broken, "explain_violation", named)["likely_fix_area"]
        assert ask(broken, "trace_violation", named)["trace"]["steps"]
    results = json.loads(run_cli(broken, "check", "--format", "sarif").stdout)["runs"][0]["results"]
    places = {r["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] for r in results}
    assert places == {"a/app.py", "c/app.py", "compose.yaml"}
    assert "a -> db/shop <- b" in run_cli(broken, "check").stdout


def test_to_carry_out_the_plan_makes_the_check_pass(broken):
    plan = ask(broken, "plan_repairs", {})
    # One cut ends both the cycle and the endless chain.
    assert (plan["cost"], plan["optimal"], plan["uncuttable"]) == (4, True, [])
    cuts = [cut for task in plan["tasks"] for cut in task["cuts"]]
    for cut in cuts:
        lines = (broken / cut["file"]).read_text().split("\n")
        kept = ("" if number in cut["lines"] else line for number, line in enumerate(lines, 1))
        write(broken, {cut["file"]: "\n".join(kept)})
    assert ask(broken, "check_repo", {})["passed"]


def test_the_service_with_the_most_lines_keeps_a_shared_store(tmp_path):
    estate(tmp_path, "deny shared table", dict.fromkeys("abc", STORE.replace("1", "id from t")))
    write(tmp_path, {"b/more.py": STORE.replace("1", "name from t")})
    tasks = ask(tmp_path, "plan_repairs", {})["tasks"]
    assert sorted(path for task in tasks for path in task["files"]) == ["a/app.py", "c/app.py"]


def test_a_baseline_covers_only_the_edges_that_it_saw(broken):
    assert run_cli(broken, "baseline").returncode == 0
    verdict = ask(broken, "check_repo", {})
    assert verdict["passed"] and not verdict["warnings"]
    write(broken, {"c/more.py": STORE, "compose.yaml": compose("abc", exposed="bc")})
    violations = ask(broken, "check_repo", {})["violations"]
    assert [(v["type"], v["detected"]["file"]) for v in violations] == [
        ("shared_store_violation", "c/more.py"),
        ("exposure_violation", "compose.yaml"),
    ]


def test_a_waiver_and_a_recheck_take_the_ids_of_services(broken):
    ids = {v["type"]: v["violation_id"] for v in ask(broken, "check_repo", {})["violations"]}
    terms = ("--owner", "core", "--reason", "soon", "--expires", "2999-01-01")
    assert run_cli(broken, "waive", ids["depth_violation"], *terms).returncode == 0
    write(broken, {"c/app.py": ""})
    previous = [ids["depth_violation"], ids["flow_violation"]]
    request = {"previous_violation_ids": previous, "changed_files": ["c/app.py"]}
    answer = ask(broken, "recheck_scope", request)
    assert [*answer["suppressed_violations"], *answer["resolved_violations"]] == previous


def test_a_check_of_one_file_has_the_violations_in_which_it_takes_part(broken):
    def types(path):
        return {v["type"] for v in ask(broken, "check_file", {"file_path": path})["violations"]}

    assert types("c/app.py") == {"flow_violation"}
    assert types("compose.yaml") == {"exposure_violation"}
    assert types("b/app.py") == {"cycle_violation", "depth_violation", "shared_store_violation"}


def test_agents_are_told_the_rules(broken):
    markdown = ask(broken, "agent_context", {})["markdown"]
    assert "No two of `service *` may use the same `datastore`." in markdown
    assert "### Components" not in markdown
    assert len(ask(broken, "get_rules_for_file", {"file_path": "c/new.py"})["rules"]) == 5


def test_a_warning_fails_nothing_and_stays_out_of_the_baseline(tmp_path):
    estate(tmp_path, "independent service *  severity warn", {"a": calls("b"), "b": ""})
    verdict = ask(tmp_path, "check_repo", {"options": {"strict": True}})
    (warning,) = verdict["warnings"]
    assert verdict["passed"] and (warning["code"], warning["file"]) == ("rule_warning", "a/app.py")


def test_a_change_cannot_turn_its_own_violation_into_a_warning(tmp_path):
    estate(tmp_path, "independent service *", {"a": "", "b": ""})
    estate(tmp_path, "independent service *  severity warn", {"a": calls("b"), "b": ""})
    verdict = ask(tmp_path, "check_repo", {"mode": "diff", "base": "HEAD~1"})
    assert "editing the block Org" in verdict["violations"][0]["excused_by"]


@pytest.mark.parametrize(
    ("old", "new", "outcome"),
    [
        ("max hops 3 from service *", "max hops 2 from service *", "only_tightens"),
        ("max hops 2 from service *", "max hops 3 from service *", "loosens"),
        ("deny shared table", "deny shared datastore", "only_tightens"),
        ("deny shared datastore", "deny shared table", "loosens"),
        ("deny shared table", "deny shared table severity warn", "loosens"),
        ("deny shared table", 'deny shared table among service * except tag "old"', "loosens"),
        ('only exposed service "a"', 'only exposed service "a", service "b"', "loosens"),
        ("deny cycle among service *", "deny cycle among service * ignore messages", "loosens"),
        ('deny flow tag "a" -> tag "b"', 'deny reach tag "a" -> tag "b"', "only_tightens"),
        ('deny flow tag "a" -> tag "b"', 'deny flow tag "a" -> service "b"', "undecided"),
    ],
)
def test_an_edit_of_a_rule_is_compared(tmp_path, old, new, outcome):
    estate(tmp_path, old, {"a": ""})
    write(tmp_path, {"architecture.ag": f"invariant Org {{ {new} }}"})
    assert ask(tmp_path, "diff_spec", {"base": "HEAD"})["verdict"] == outcome


def test_a_rule_that_another_implies_is_redundant(tmp_path):
    estate(tmp_path, "deny shared datastore  deny shared table", {"a": ""})
    (flaw,) = ask(tmp_path, "analyze_spec", {})["findings"]
    assert flaw["message"].startswith("'deny shared table' (Org) follows from")


def test_the_new_words_are_free_to_be_names(tmp_path):
    names = ["owner", "external", "datastore", "except", "max", "exposed", "severity", "shared"]
    declared = "".join(f'component {name} {{ paths: "{name}_/**" }}\n' for name in names)
    rules = f"only exposed -> except, max\nlayers {' > '.join(names)}\ndeny flow owner -> external"
    files = {f"{name}_/x.py": "" for name in names} | {"owner_/x.py": "import external_.x\n"}
    commit(tmp_path, {"architecture.ag": f"{declared}invariant Old {{\n{rules}\n}}", **files})
    assert [v["type"] for v in ask(tmp_path, "check_repo", {})["violations"]] == ["flow_violation"]


@pytest.mark.parametrize(
    ("rule", "words"),
    [
        ('deny flow service * -> external "https://x.example"', "a host alone"),
        ('deny flow service "a, b" -> service *', "is a list"),
        ("deny flow service orders -> service *", "in double quotes"),
        ('deny flow external "x.example" -> service *', "flows start only at services"),
        ("max hops 51 from service *", "from 0 to 50"),
        ("max hops -1 from service *", "from 0 to 50"),
        ("deny shared cache", "'datastore' or 'table'"),
        ("deny cycle among *", "declares no component"),
        ('deny cycle among service * except tag "a" except tag "b"', "first 'except'"),
        ("deny shared table  severity warn  severity error", "two severities"),
    ],
)
def test_a_rule_that_cannot_be_meant_is_refused(tmp_path, rule, words):
    write(tmp_path, {"architecture.ag": f"invariant Org {{ {rule} }}"})
    with pytest.raises(ArchproofError, match=words):
        ask(tmp_path, "check_repo", {})
