"""A change is judged by the rules of its base and of its target, as well as by its own."""

import json

import pytest

from tests.policy.judging import query
from tests.support import ask, commit, git, run_cli, write

WEB, DB = 'component Web { paths: "web/**" }\n', 'component Db { paths: "db/**" }\n'
APART = "invariant Apart { deny flow Web -> Db }\n"
OTHER = "invariant Other { deny flow Db -> Web }\n"
SPEC = WEB + DB + APART + OTHER
ROWS = "ROWS = [1, 2, 3]\n"
PAGE = "TITLE = 'A page with enough text to be known again after a move'\n"
FILES = {"architecture.ag": SPEC, "web/page.py": PAGE, "db/rows.py": ROWS}
BREAKS = {"web/page.py": f"{PAGE}import db.rows\n"}
MOVED = {"db/rows.py": None, "database/rows.py": ROWS}
BREAKS_MOVED = {"web/page.py": f"{PAGE}import database.rows\n"}
CUSTOM_RULE = """(map (lambda (f) (finding (fact-file f) "uses requests" (list f)))
    (filter (lambda (f) (= (fact-package f) "requests")) (facts)))"""
DRIVER = """[[driver]]
ecosystem = "pypi"
technology = "postgres"
modules = ["ourdb"]
clients = ["open"]
"""
WAIVER = {"owner": "web", "reason": "for now", "expires_at": "2999-01-01"}


@pytest.fixture
def repo(tmp_path):
    commit(tmp_path / "repo", FILES)
    return tmp_path / "repo"


def diff(root, base="HEAD", **options):
    return ask(root, "check_repo", {"mode": "diff", "base": base, "options": options})


def broken(root, base="HEAD", **options):
    verdict = diff(root, base, **options)
    assert verdict["passed"] == (not verdict["violations"])
    return [(v["invariant"], v["detected"]["file"]) for v in verdict["violations"]]


def excuse(root):
    """What excuses the change's one violation, which counts until that is accepted."""
    (violation,) = diff(root)["violations"]
    assert violation["excused_by"] in violation["message"]
    assert broken(root, accept_exceptions=True) == []
    return violation["excused_by"]


def waive(root):
    (violation,) = ask(root, "check_repo")["violations"]
    ask(root, "manage_waiver", {"violation_id": violation["violation_id"], **WAIVER})


def on_main(root, files):
    """Moves main on, and returns to the branch."""
    git(root, "checkout", "-q", "main")
    commit(root, files)
    git(root, "checkout", "-q", "feature")


def on_branch(root, files):
    git(root, "checkout", "-q", "-B", "feature")
    commit(root, files)


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        (WEB + DB + OTHER, "removing or rewriting the rule in architecture.ag"),
        (SPEC.replace('"web/**"', '"web/**" exclude: "**/page.py"'), "web/page.py out of Web"),
        (SPEC.replace('"db/**"', '"gone/**" optional: true'), "db/rows.py out of Db"),
        (SPEC + 'component Page { paths: "web/page.py" }', "web/page.py out of Web"),
        (SPEC.replace('"db/**"', '"{db/**,web/page.py}"').replace("web/**", "web/a*"), "out of"),
        (SPEC.replace("> Db }", '> Db ignore import "web/*" -> "db/*" }'), "the block Apart"),
    ],
)
def test_a_spec_cannot_excuse_its_own_change(repo, spec, expected):
    commit(repo, {"web/about.py": ""})
    write(repo, {"architecture.ag": spec})
    assert broken(repo) == []
    write(repo, BREAKS)
    assert expected in excuse(repo)


def test_nor_by_ignoring_calls(repo):
    route = "import express from 'express';\nexpress().get('/api/rows', () => []);\n"
    commit(repo, {"db/server.ts": route})
    spec = SPEC.replace("> Db }", "> Db ignore calls }")
    write(repo, {"architecture.ag": spec, "web/rows.ts": "fetch('/api/rows');\n"})
    assert "the block Apart" in excuse(repo)


def test_an_imported_file_cannot_either(repo):
    commit(repo, {"architecture.ag": f'import "rules.ag"\n{WEB}{DB}{OTHER}', "rules.ag": APART})
    write(repo, {"rules.ag": "", **BREAKS})
    assert "rules.ag" in excuse(repo)
    write(repo, {"rules.ag": None, "architecture.ag": WEB + DB + OTHER})
    assert "rules.ag" in excuse(repo)


def test_a_waiver_or_a_baseline_excuses_only_what_the_base_had(repo):
    write(repo, BREAKS)
    waive(repo)
    assert excuse(repo).startswith("the waiver waiver:repo:Apart")
    assert diff(repo)["suppressed"] == []
    write(repo, {".archproof/waivers.yml": None})
    ask(repo, "manage_baseline")
    assert excuse(repo) == "an addition to the baseline"
    write(repo, {".archproof/baseline.json": None})
    commit(repo)
    waive(repo)
    assert broken(repo) == []


def test_a_spec_from_outside_the_repository_is_held_against_a_new_baseline(repo, tmp_path):
    write(tmp_path, {"outside.ag": SPEC})
    write(repo, BREAKS)
    ask(repo, "manage_baseline")
    assert run_cli(repo, "check", "--diff=HEAD", "--spec", tmp_path / "outside.ag").returncode == 1


def test_deleting_a_query_or_a_custom_rule_or_a_driver_is_an_excuse(repo):
    emits = query(
        {"kind": "call", "callee": "connect"}, {"kind": "flow", "from": "$subject", "to": "Db"}
    )
    commit(repo, emits)
    write(repo, {**dict.fromkeys(emits), "web/page.py": "connect()\n"})
    assert excuse(repo) == f"editing {next(iter(emits))}"

    git(repo, "checkout", "-q", ".")
    rule = ".archproof/rules/none.lisp"
    commit(repo, {rule: CUSTOM_RULE})
    write(repo, {rule: None, "web/page.py": "import requests\n"})
    assert rule in excuse(repo)

    git(repo, "checkout", "-q", ".")
    spec = f"{SPEC}node store : postgres {{}}\ninvariant NoSql {{ deny flow Web -> store }}"
    commit(repo, {"architecture.ag": spec, ".archproof/drivers.toml": DRIVER})
    write(repo, {".archproof/drivers.toml": None, "web/page.py": "import ourdb\nourdb.open()\n"})
    assert excuse(repo) == "editing .archproof/drivers.toml"


def test_a_violation_is_reported_once_when_its_block_is_renamed(repo):
    write(repo, {"architecture.ag": SPEC.replace("Apart", "Separate"), **BREAKS})
    assert broken(repo) == [("Separate", "web/page.py")]


@pytest.mark.parametrize("locked", [False, True])
def test_a_folder_may_move_with_its_glob_even_into_another_component(repo, locked):
    spec = f'{SPEC}invariant Pure {{ deny package Web -> "sqlite3" }}'
    commit(repo, {"architecture.ag": spec, "db/rows.py": f"import sqlite3\n{ROWS}"})
    moved = {"web/db/rows.py": f"import sqlite3\n{ROWS}", "web/db/new.py": "import sqlite3\n"}
    write(
        repo, {"architecture.ag": spec.replace("db/**", "web/db/**"), "db/rows.py": None, **moved}
    )
    assert broken(repo, locked=locked) == []
    write(repo, {"web/page.py": "import web.db.new\n"})
    assert broken(repo, locked=locked) == [("Apart", "web/page.py")]


def test_excluded_and_ignored_files_move_with_their_globs(repo):
    spec = SPEC.replace('"web/**"', '"web/**" exclude: "web/old.py"')
    spec = spec.replace("> Db }", '> Db ignore import "web/admin.py" -> "db/**" }')
    files = {"web/old.py": "import db.rows  # old\n", "web/admin.py": "import db.rows\n"}
    commit(repo, {"architecture.ag": spec, **files})
    git(repo, "mv", "web", "site")
    write(repo, {"architecture.ag": spec.replace("web/", "site/")})
    assert broken(repo) == []


@pytest.mark.parametrize(
    "spec",
    [
        WEB + DB.replace("db/", "database/") + OTHER,
        (WEB + DB.replace("db/", "database/") + OTHER).replace("Db", "Storage"),
        WEB + 'invariant Other { deny package Web -> "x" }',
    ],
)
def test_a_move_does_not_hide_a_dropped_rule(repo, spec):
    write(repo, {"architecture.ag": spec, **MOVED})
    assert broken(repo) == []
    write(repo, BREAKS_MOVED)
    assert "removing or rewriting" in excuse(repo)


def test_a_move_does_not_hide_a_narrower_glob(repo):
    commit(repo, {"web/about.py": "ABOUT = 1\n"})
    git(repo, "mv", "web", "site")
    write(repo, {"architecture.ag": SPEC.replace("web/**", "site/about.py")})
    write(repo, {"site/page.py": BREAKS["web/page.py"]})
    assert "site/page.py out of Web" in excuse(repo)


def test_nor_one_that_leaves_out_a_new_file(repo):
    moved = {"web/page.py": None, "site/page.py": PAGE, "site/new.py": "import db.rows\n"}
    write(repo, {"architecture.ag": SPEC.replace("web/**", "site/page.py"), **moved})
    assert "site/new.py out of Web" in excuse(repo)


def test_a_family_moves_with_its_glob(repo):
    spec = 'component Part { each: "apps/*" }\ninvariant Apart { independent Part }'
    commit(repo, {"architecture.ag": spec, "apps/a/x.py": PAGE, "apps/b/y.py": ROWS})
    git(repo, "mv", "apps", "parts")
    write(
        repo,
        {
            "architecture.ag": spec.replace("apps", "parts").replace(
                "independent Part", "deny cycle"
            )
        },
    )
    write(repo, {"parts/a/x.py": f"{PAGE}import parts.b.y\n"})
    assert "removing or rewriting" in excuse(repo)


def test_adopting_archproof_with_a_baseline_passes(repo):
    commit(repo, {"architecture.ag": None})
    write(repo, {"architecture.ag": SPEC, **BREAKS})
    ask(repo, "manage_baseline")
    assert broken(repo) == []


@pytest.mark.parametrize("path", ["architecture.ag", ".archproof/baseline.json"])
def test_repairing_a_broken_base_passes(repo, path):
    commit(repo, {path: "<<<<<<< ours"})
    write(repo, {path: FILES.get(path)})
    assert broken(repo) == []


def test_repairing_a_baseline_does_not_hide_a_dropped_rule(repo):
    commit(repo, {".archproof/baseline.json": "{"})
    write(repo, {".archproof/baseline.json": None, "architecture.ag": WEB + DB + OTHER, **BREAKS})
    assert excuse(repo).startswith("removing or rewriting the rule")


def test_deleting_the_spec_is_no_pass(repo):
    write(repo, {"architecture.ag": None, **BREAKS})
    git(repo, "add", "-A")
    for change in ("--diff=HEAD", "--staged"):
        assert run_cli(repo, "check", change).returncode == 2
        assert run_cli(repo, "check", change, "--locked").returncode == 1


def test_every_format_says_what_excuses_the_violation(repo):
    write(repo, {"architecture.ag": WEB + DB + OTHER, **BREAKS})
    for form in ("text", "json", "sarif", "github"):
        done = run_cli(repo, "check", "--diff=HEAD", "--format", form)
        assert done.returncode == 1 and "excuses this by removing or rewriting" in done.stdout
        if form == "sarif":
            (result,) = json.loads(done.stdout)["runs"][0]["results"]
            assert "--accept-exceptions" in result["message"]["text"]
    assert run_cli(repo, "check", "--diff=HEAD", "--accept-exceptions").returncode == 0
    assert run_cli(repo, "check", "--diff=HEAD", "--accept-exceptions", "--locked").returncode == 2
    git(repo, "add", "-A")
    assert run_cli(repo, "check", "--staged").returncode == 0


def test_an_excused_violation_can_be_explained_and_planned_for(repo):
    write(repo, {"architecture.ag": WEB + 'invariant N { deny package Web -> "x" }', **BREAKS})
    (violation,) = diff(repo)["violations"]
    about = {"scope": {"kind": "diff"}, "violation_id": violation["violation_id"]}
    assert "web/page.py" in json.dumps(ask(repo, "explain_violation", about))
    assert "web/page.py" in json.dumps(ask(repo, "suggest_fix_targets", about))
    plan = ask(repo, "plan_repairs", {"scope": {"kind": "diff"}})
    assert [task["files"] for task in plan["tasks"]] == [["web/page.py"]]


@pytest.mark.parametrize("options", [{}, {"locked": True}, {"accept_exceptions": True}])
def test_an_old_branch_obeys_a_new_rule(repo, options):
    commit(repo, {"architecture.ag": WEB + DB + OTHER, "web/old.py": "import db.rows\n"})
    on_branch(repo, {"web/about.py": ""})
    cache = 'component Cache { paths: "cache/**" }\ninvariant New { deny flow Cache -> Web }'
    on_main(repo, {"architecture.ag": SPEC + cache, "cache/keys.py": "", "web/old.py": None})
    assert broken(repo, "main", **options) == []
    write(repo, BREAKS)
    assert broken(repo, "main", **options) == [("Apart", "web/page.py")]
    assert diff(repo, "main", **options)["violations"][0]["rule_from"] == "main"


def test_an_old_branch_obeys_a_new_custom_rule_and_a_first_spec(repo):
    commit(repo, {"architecture.ag": None})
    on_branch(repo, {"web/page.py": "import db.rows, requests\n"})
    on_main(repo, {"architecture.ag": SPEC})
    assert broken(repo, "main") == [("Apart", "web/page.py")]
    git(repo, "merge", "-q", "main")
    on_main(repo, {".archproof/rules/none.lisp": CUSTOM_RULE})
    assert broken(repo, "main") == [("Apart", "web/page.py"), ("none", "web/page.py")]


def test_a_new_rule_finds_a_folder_that_either_side_moved(repo):
    commit(repo, {"architecture.ag": WEB + DB + OTHER})
    on_branch(repo, BREAKS)
    on_main(repo, {"architecture.ag": SPEC.replace("db/", "database/"), **MOVED})
    assert broken(repo, "main") == [("Apart", "web/page.py")]
    git(repo, "mv", "web", "site")
    write(repo, {"architecture.ag": (WEB + DB + OTHER).replace("web/", "site/")})
    assert broken(repo, "main") == [("Apart", "site/page.py")]


def test_the_targets_waivers_come_with_its_rule(repo):
    commit(repo, {"architecture.ag": WEB + DB + OTHER})
    on_branch(repo, BREAKS)
    git(repo, "checkout", "-q", "main")
    write(repo, {"architecture.ag": SPEC, **BREAKS})
    waive(repo)
    on_main(repo, {})
    assert broken(repo, "main") == []
    write(repo, {"web/about.py": "import db.rows\n"})
    assert broken(repo, "main") == [("Apart", "web/about.py")]


def test_a_rule_that_the_target_dropped_binds_a_branch_that_still_has_it(repo):
    on_branch(repo, BREAKS)
    on_main(repo, {"architecture.ag": WEB + DB + OTHER})
    assert broken(repo, "main") == [("Apart", "web/page.py")]
    write(repo, {"architecture.ag": WEB + DB + OTHER})
    assert broken(repo, "main") == []


def test_an_accepted_exception_stays_accepted_when_the_target_moves_on(repo):
    on_branch(repo, {"architecture.ag": WEB + DB + OTHER, **BREAKS})
    on_main(repo, {"architecture.ag": f"{SPEC}invariant More {{ deny cycle }}"})
    assert broken(repo, "main") == [("Apart", "web/page.py")]
    assert broken(repo, "main", accept_exceptions=True) == []


def test_a_strict_check_heeds_the_gaps_that_a_new_rule_meets(repo):
    commit(repo, {"architecture.ag": WEB + DB + OTHER})
    on_branch(repo, {"web/page.py": "import importlib\nimportlib.import_module(input())\n"})
    on_main(repo, {"architecture.ag": SPEC})
    assert diff(repo, "main")["coverage"]["gaps"][0]["could_hide_violation"]
    assert diff(repo, "main", strict=True)["error"]["code"] == "incomplete"


def test_a_target_whose_spec_is_broken_is_named(repo):
    on_branch(repo, {"web/about.py": ""})
    on_main(repo, {"architecture.ag": "componnet"})
    done = run_cli(repo, "check", "--diff=main")
    assert done.returncode == 2 and "the rules of main have changed" in done.stderr


def test_nothing_more_is_judged_while_the_steering_files_are_the_same(repo):
    on_branch(repo, {"web/about.py": ""})
    on_main(repo, {"db/more.py": ""})
    write(repo, {"architecture.ag": SPEC.replace("\n", "\r\n")})
    done = run_cli(repo, "check", "--diff=main", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert done.returncode == 0 and "archproof.engine.config_files" in done.stderr
    assert "other_rules" not in done.stderr and "moved_globs" not in done.stderr
