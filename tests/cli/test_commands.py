"""explain, waive, baseline, index and call."""

import json

from tests.shop import DATABASE, FLOW, REPO_ID, ids_in
from tests.support import PROJECT, ask, commit, run_cli


def test_explain(shop):
    text = run_cli(shop, "explain", DATABASE).stdout
    assert "deny flow Controllers -> orders_db" in text
    assert "Move the access there, in app/repositories/orders.py" in text


def test_waive_list_and_revoke(shop):
    assert "--owner, --reason, --expires" in run_cli(shop, "waive", FLOW).stderr
    options = ["--owner", "web", "--reason", "being split", "--expires", "2999-01-01"]
    assert run_cli(shop, "waive", FLOW, *options).returncode == 0
    assert "web: being split" in run_cli(shop, "waive", "--list").stdout
    assert "revoked" in run_cli(shop, "waive", FLOW, "--revoke").stdout


def test_baseline_makes_the_check_pass(shop):
    assert "3 violations" in run_cli(shop, "baseline").stdout
    done = run_cli(shop, "check")
    assert (done.returncode, "3 in the baseline" in done.stdout) == (0, True)


def test_a_repository_indexed_by_url_is_found_from_anywhere(shop, tmp_path):
    assert run_cli(tmp_path, "index", f"file://{shop}", "--repo-id", REPO_ID).returncode == 0
    commit(shop, {"src/api/orders.ts": ""})
    assert FLOW in ids_in(ask(tmp_path, "check_repo", {"repo_id": REPO_ID}))
    ask(tmp_path, "index_repo", {"repo_id": REPO_ID})
    assert FLOW not in ids_in(ask(tmp_path, "check_repo", {"repo_id": REPO_ID}))


def test_call_reads_its_request_from_stdin(shop):
    done = run_cli(
        shop / "src", "call", "check_file", "-", input='{"file_path": "src/api/orders.ts"}'
    )
    assert (done.returncode, ids_in(json.loads(done.stdout))) == (0, [FLOW])


def test_an_unknown_command_names_the_nearest(shop):
    done = run_cli(shop, "chek")
    assert (done.returncode, "did you mean 'check'" in done.stderr) == (2, True)


def test_of_two_equal_cuts_the_plan_keeps_the_database():
    request = {"violation_ids": ["viol:shop:DataAccess"]}
    [task] = ask(PROJECT / "examples/shop", "plan_repairs", request)["tasks"]
    assert task["files"] == ["shop/api/routes.py"]
