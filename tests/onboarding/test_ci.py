"""SARIF, annotations, and the scripts of the action and the examples."""

import json
import os
import shlex
import subprocess
import sys

import pytest
import yaml

from tests.support import PROJECT, commit, git, run_cli, write

SPEC = """
component Ui { paths: "ui/**" }
component Logic { paths: "logic/**" }
component Db { paths: "db/**" }
component Gone { paths: "gone/**" }
invariant Stack {
  because "See [here](1) at {0}, 100%"
  deny reach Ui -> Db
  deny flow Gone -> Db
}
"""
CLEAN = {
    "architecture.ag": SPEC,
    "ui/a.ts": "import '../logic/b c,d';\n",
    "logic/b c,d.ts": "",
    "db/rows.ts": "",
}
BREAKS = {"logic/b c,d.ts": "\nimport '../db/rows'; // ##[error]x\n"}


@pytest.fixture
def broken(tmp_path):
    """A project in a subfolder, whose last change added the second hop of a forbidden path."""
    write(tmp_path / "repo/app", CLEAN)
    commit(tmp_path / "repo")
    write(tmp_path / "repo/app", BREAKS)
    commit(tmp_path / "repo")
    return tmp_path / "repo"


def place(location):
    physical = location["physicalLocation"]
    return physical["artifactLocation"]["uri"], physical["region"]["startLine"]


def test_sarif_is_anchored_on_the_new_hop(broken):
    done = run_cli(broken, "check", "app", "--diff", "HEAD~", "--format", "sarif")
    log = json.loads(done.stdout)
    assert (done.returncode, log["version"]) == (1, "2.1.0")
    (run,) = log["runs"]
    (result,) = run["results"]
    assert place(result["locations"][0]) == ("app/logic/b%20c%2Cd.ts", 2)
    steps = result["codeFlows"][0]["threadFlows"][0]["locations"]
    assert [place(each["location"]) for each in steps] == [
        ("app/ui/a.ts", 1),
        ("app/logic/b%20c%2Cd.ts", 2),
    ]
    assert r"See \[here\](1) at {{0}}" in result["message"]["text"]
    rules = run["tool"]["driver"]["rules"]
    assert rules[result["ruleIndex"]]["id"] == result["ruleId"]
    for rule in rules:  # what GitHub requires beyond the schema
        assert all(
            0 < len(rule[k]["text"]) <= 1024 for k in ("shortDescription", "fullDescription")
        )
        assert rule["help"]["text"]
    notes = [
        each["message"]["text"] for each in run["invocations"][0]["toolExecutionNotifications"]
    ]
    assert "Rules that met no evidence: Stack:DenyFlow:Gone:Db: 'Gone' has no file" in notes


def test_sarif_leaves_out_the_baseline_and_admits_an_incomplete_run(broken):
    run_cli(broken / "app", "baseline")
    done = run_cli(broken, "check", "app", "--strict", "--format", "sarif")
    (run,) = json.loads(done.stdout)["runs"]
    assert (done.returncode, run["results"]) == (2, [])
    assert run["invocations"][0]["executionSuccessful"] is False


OTHER_LISTS = """
component Code { paths: "code/**" }
component Docs { paths: "docs/**" }
component Ci { paths: ".github/workflows/ci.yml" }
change_policy Documented { require touched Docs when touched Code }
workflow_policy Tokens { deny permission Ci contents: write }
"""
WORKFLOW = "on: push\npermissions:\n  contents: write\njobs: {}\n"


def test_sarif_has_the_violations_of_other_lists(tmp_path):
    commit(tmp_path, {"architecture.ag": OTHER_LISTS, "code/a.py": "", "docs/a.md": ""})
    write(tmp_path, {"code/a.py": "x = 1\n", ".github/workflows/ci.yml": WORKFLOW})
    done = run_cli(tmp_path, "check", "--diff", "HEAD", "--format", "sarif")
    results = json.loads(done.stdout)["runs"][0]["results"]
    assert {each["properties"]["list"]: place(each["locations"][0])[0] for each in results} == {
        "change_violations": "code/a.py",
        "workflow_violations": ".github/workflows/ci.yml",
    }


def test_annotations_are_escaped_and_source_text_is_fenced(broken):
    done = run_cli(broken, "check", "app", "--diff", "HEAD~", "--format", "github")
    commands, _, rest = done.stdout.partition("::stop-commands::")
    token, *report, last = rest.splitlines()
    assert (done.returncode, last) == (1, f"::{token}::")
    assert any("##[error]x" in line for line in report)
    error, *warnings = commands.splitlines()
    assert error.startswith("::error file=app/logic/b c%2Cd.ts,line=2,title=archproof%3A Stack::")
    assert "100%25%0APath: Ui -> Logic -> Db" in error
    assert "::warning title=archproof%3A Components with no file (1)::Gone" in warnings


def test_a_shallow_clone_is_told_the_fix(broken, tmp_path):
    git(tmp_path, "clone", "-q", "--depth=1", f"file://{broken}", "shallow")
    base = git(broken, "rev-parse", "HEAD~")
    done = run_cli(tmp_path / "shallow/app", "check", "--diff", base, "--format", "github")
    assert done.returncode == 2
    assert done.stdout.startswith("::error ") and "fetch-depth: 0" in done.stdout


@pytest.fixture
def shell(tmp_path):
    """Runs a script as a runner would, with archproof where the action installs it."""
    program = tmp_path / "archproof/bin/archproof"
    write(tmp_path, {program: f'#!/bin/sh\nexec {shlex.quote(sys.executable)} -m archproof "$@"\n'})
    program.chmod(0o755)

    def run(script, folder, **variables):
        environment = {
            **os.environ,
            "PYTHONPATH": str(PROJECT),
            "PATH": f"{program.parent}:{os.environ['PATH']}",
            "RUNNER_TEMP": str(tmp_path),
            "GITHUB_OUTPUT": str(tmp_path / "outputs"),
            **variables,
        }
        command = ["bash", "-eo", "pipefail", "-c", script]
        return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)

    return run


def load(path):
    return yaml.safe_load((PROJECT / path).read_text())


@pytest.mark.parametrize(
    ("base", "status"), [("", "1"), ("HEAD~", "1"), ("HEAD", "0"), ("$(touch x); y", "2")]
)
def test_the_action(broken, shell, tmp_path, base, status):
    steps = load("action.yml")["runs"]["steps"]
    assert not any("${{" in step.get("run", "") for step in steps)
    (check,) = (step for step in steps if step.get("id") == "check")
    inputs = {"PROJECT": "app", "SPEC": "", "BASE": base, "LOCKED": "true"}
    inputs |= {"STRICT": "false", "UPLOAD": "false"}
    assert inputs.keys() == check["env"].keys()
    assert shell(check["run"], broken, **inputs).returncode == 0
    outputs = dict(line.split("=", 1) for line in (tmp_path / "outputs").read_text().splitlines())
    assert (outputs["status"], "sarif" in outputs) == (status, status != "2")
    assert not (broken / "x").exists()


@pytest.mark.parametrize(("base", "status"), [("", 1), ("HEAD~", 1), ("HEAD", 0)])
def test_the_gitlab_example(broken, shell, base, status):
    (script,) = load("examples/ci/gitlab.yml")["architecture"]["script"]
    assert shell(script, broken / "app", CI_MERGE_REQUEST_DIFF_BASE_SHA=base).returncode == status


def test_the_hook_judges_what_is_staged(tmp_path, shell):
    root, entry = tmp_path / "repo", load(".pre-commit-hooks.yaml")[0]["entry"]
    commit(root, CLEAN)
    write(root, BREAKS)
    assert shell(entry, root).returncode == 0
    git(root, "add", "-A")
    assert shell(entry, root).returncode == 1
