"""Registering, following and scanning repositories, and what is held for them, on both stores."""

import json
from datetime import timedelta

import pytest

from archproof.engine.context import RequestContext
from archproof.engine.graphs import snapshot_of
from archproof.engine.repositories import locate
from archproof.engine.revisions import revision_at
from archproof.engine.schedules import start_due_scans
from archproof.engine.specs import load_spec
from archproof.model.errors import ArchproofError
from archproof.operations.registry import call
from archproof.store.records import Job, Schedule
from tests.platform.cluster import entry_of, index, warning_codes
from tests.platform.remotes import PASSWORD, git_server
from tests.shop import DATABASE, FLOW, REACH, REPO_ID, USES_DATA, WAIVER, ids_in
from tests.support import ask, commit, git, run_cli

NEW_FLOW = FLOW.replace("orders", "users")
CENTRAL = """
repo Web "https://git.example/acme/web.git"
repo Far "https://git.example/acme/far.git"
component Ui { repo: Web paths: "src/api/**" consumes: Users }
component Data { repo: Web paths: "src/data/**" }
component Backend { repo: Far paths: "**" implements: Users }
contract Users { GET "/users" }
"""


def about_shop(context, operation, **request):
    return call(operation, {"repo_id": REPO_ID, **request}, context)


def refusal(context, operation, **request):
    with pytest.raises(ArchproofError) as caught:
        call(operation, request, context)
    return caught.value.as_json()


def test_a_failed_job_leaves_the_last_good_snapshot_serving_as_stale(context, shop, tmp_path):
    good = index(context, shop, REPO_ID)["commit"]
    guarded = context.with_caller(git_hosts={"git.example"})
    commit(shop, {"architecture.ag": "component {"})
    for request, code, cause in [
        ({}, "invalid_spec", "architecture.ag:1"),
        ({"repo": {"ref": {"kind": "branch", "branch": "mian"}}}, "unknown_ref", "'main'"),
        ({"url": (tmp_path / "absent").as_uri()}, "clone_failed", "cannot fetch"),
        ({"url": "http://127.0.0.1/x.git"}, "forbidden", "may not clone from"),
        ({"url": "not a url"}, "invalid_request", "a git URL is"),
        ({"url": f"http://me:{PASSWORD}@127.0.0.1/x"}, "invalid_request", "holds credentials"),
    ]:
        error = refusal(guarded, "index_repo", repo_id=REPO_ID, **request)
        job = call("get_job", {"job_id": error["job_id"]}, context)
        assert (job["state"], job["failure"]["code"], error["code"]) == ("failed", code, code)
        entry, verdict = entry_of(context, REPO_ID), about_shop(context, "check_repo")
        assert cause in entry["last_error"] == job["failure"]["message"]
        assert (entry["stale"], entry["url"], "ref" in entry) == (True, shop.as_uri(), False)
        assert (verdict["commit"], ids_in(verdict)) == (good, [FLOW, REACH, DATABASE])
        assert "stale_snapshot" in warning_codes(verdict)
    assert PASSWORD not in repr(
        [context.services.store().registrations(), context.services.store().find(Job)]
    )
    broken = {"ref": {"kind": "commit", "commit": git(shop, "rev-parse", "HEAD")}}
    git(shop, "revert", "--no-edit", "HEAD")
    assert call("index_repo", {"repo_id": REPO_ID}, context)["commit"] != good
    # The job of the broken commit may well end after that of its repair.
    assert refusal(context, "index_repo", repo_id=REPO_ID, repo=broken)["code"] == "invalid_spec"
    assert not entry_of(context, REPO_ID)["stale"]


def test_the_followed_branch_decides_what_is_current(context, shop):
    def current_after(ref=None):
        index(context, shop, REPO_ID, ref=ref)
        return entry_of(context, REPO_ID)["commit"]

    first, second = git(shop, "rev-parse", "HEAD"), commit(shop)
    git(shop, "checkout", "-q", "-b", "side")
    side = commit(shop, {"a.py": ""})
    git(shop, "checkout", "-q", "main")
    assert [current_after(each) for each in (None, first, side)] == [second] * 3
    git(shop, "reset", "-q", "--hard", first)  # a forced push
    assert [current_after(each) for each in (None, "side", None, "HEAD")] == [
        first,
        side,
        side,
        first,
    ]


def test_a_commit_on_no_branch_is_fetched_by_its_id(context, shop):
    git(shop, "checkout", "-q", "--detach")
    proposed = commit(shop, {"a.py": ""})
    git(shop, "update-ref", "refs/pull/1/head", proposed)
    git(shop, "checkout", "-q", "main")
    assert index(context, shop, REPO_ID, ref=proposed)["commit"] == proposed


def test_a_private_repository(context, shop, tmp_path, monkeypatch):
    with git_server(shop) as url:
        assert refusal(context, "index_repo", url=url, repo_id=REPO_ID)["code"] == "clone_failed"
        secrets = tmp_path / "my credentials"
        secrets.write_text(url.replace("://", f"://me:{PASSWORD}@").removesuffix("/.git") + "\n")
        monkeypatch.setenv("ARCHPROOF_GIT_CREDENTIALS", str(secrets))
        assert call("index_repo", {"url": url, "repo_id": REPO_ID}, context)["status"] == "indexed"
    told = [call(name, {}, context) for name in ("list_jobs", "list_repos", "export_records")]
    clone = context.services.store().registration(REPO_ID).root
    assert PASSWORD not in json.dumps(told) + git(clone, "config", "--list")


def test_a_central_spec(context, tmp_path):
    central, web = tmp_path / "architecture", tmp_path / "acme" / "web"
    commit(central, {"architecture.ag": CENTRAL})
    commit(web, {"src/api/orders.ts": USES_DATA, "src/data/store.ts": ""})
    index(context, central)
    index(context, web, "web-app")
    assert entry_of(context, "web-app")["spec_repo"] == "architecture"
    assert call("check_repo", {"repo_id": "web-app"}, context)["passed"]
    users = call("list_contract_consumers", {"contract_id": "Users"}, context)
    parties = [
        (p["repo_id"], p["component_id"]) for p in users["implementers"] + users["consumers"]
    ]
    assert parties == [("acme/far", "Backend"), ("web-app", "Ui")]

    before = context.services.store().registration("web-app").snapshot
    commit(central, {"architecture.ag": CENTRAL + "invariant Apart { deny flow Ui -> Data }"})
    index(RequestContext.local(tmp_path), central)
    job = call("list_jobs", {"repo_id": "web-app"}, context)["jobs"][0]
    assert (job["cause"], job["state"], job["files_parsed"]) == ("spec", "succeeded", 0)
    assert context.services.store().registration("web-app").snapshot != before
    [broken] = ids_in(call("check_repo", {"repo_id": "web-app"}, context))

    # The repository tries to excuse itself, with a spec and a waiver of its own.
    commit(web, {"architecture.ag": (central / "architecture.ag").read_text()})
    local = RequestContext.local(web).embedded()
    call(
        "manage_waiver", {"violation_id": ids_in(call("check_repo", {}, local))[0], **WAIVER}, local
    )
    commit(web, {"architecture.ag": CENTRAL})
    index(context, web, "web-app")
    verdict = call("check_repo", {"repo_id": "web-app"}, context)
    assert (ids_in(verdict), "ignored_exemptions" in warning_codes(verdict)) == ([broken], True)
    call("manage_waiver", {"repo_id": "web-app", "violation_id": broken, **WAIVER}, context)
    assert call("check_repo", {"repo_id": "web-app"}, context)["passed"]
    assert refusal(context, "remove_repo", repo_id="architecture")["code"] == "conflict"


def test_held_waivers_and_baselines_leave_an_audit_trail(context, shop, monkeypatch):
    monkeypatch.setenv("ARCHPROOF_KEPT_SNAPSHOTS", "0")
    index(context, shop, REPO_ID)
    first, ada = context.services.store().registration(REPO_ID), context.with_caller(actor="ada")
    name = about_shop(ada, "manage_waiver", violation_id=FLOW, **WAIVER)["waiver_id"]
    for _ in range(2):  # making it again must not forget what it had
        assert about_shop(ada, "manage_baseline")["baselines"][0]["violations"] == 2
    assert about_shop(context, "check_repo")["passed"]
    git(shop, "mv", "src/service/orders.ts", "src/service/all.ts")
    commit(
        shop,
        {"src/ui/orders.ts": "import '../service/all';", "src/api/users.ts": USES_DATA + "//" * 99},
    )
    index(context, shop, REPO_ID)
    assert ids_in(about_shop(context, "check_repo")) == [NEW_FLOW]
    assert NEW_FLOW in ids_in(
        about_shop(context, "list_drift", baseline_ref="default"), "new_drift"
    )

    def first_is_stored():
        revision = revision_at(locate(context, REPO_ID), first.commit)
        return (
            context.services.store().graph(snapshot_of(revision, load_spec(revision))) is not None
        )

    assert first_is_stored()
    about_shop(context, "manage_waiver", action="renew", waiver_id=name, expires_at="2001-01-01")
    [listed] = about_shop(context, "manage_waiver", action="list")["waivers"]
    assert (listed["status"], listed["held_in"]) == ("expired", "store")
    about_shop(context, "manage_waiver", action="revoke", waiver_id=name)
    about_shop(context, "manage_baseline", action="delete")
    index(context, shop, REPO_ID)
    assert not first_is_stored()
    assert len(ids_in(about_shop(context, "check_repo"))) == 4
    events = about_shop(context, "list_audit_events")["events"][::-1]
    assert [(each["actor"], each["action"]) for each in events] == [
        ("local", "repository.add"),
        ("ada", "waiver.create"),
        ("ada", "baseline.create"),
        ("local", "waiver.renew"),
        ("local", "waiver.revoke"),
        ("local", "baseline.delete"),
    ]
    assert not (shop / ".archproof").exists()


def test_scans_keep_the_history_of_drift(context, shop):
    def scanned():
        scan = about_shop(context, "scan_repo")["scan"]
        return [scan[f"{state}_drift"] for state in ("new", "existing", "resolved")], scan

    index(context, shop, REPO_ID)
    soon = (context.services.now() + timedelta(days=3)).isoformat()
    name = about_shop(context, "manage_waiver", violation_id=FLOW, **WAIVER | {"expires_at": soon})
    lists, scan = scanned()
    assert (lists, scan["expiring_waivers"]) == (
        [[REACH, DATABASE], [FLOW], []],
        [name["waiver_id"]],
    )
    commit(shop, {"architecture.ag": "broken"})
    assert refusal(context, "scan_repo", repo_id=REPO_ID)["code"] == "invalid_spec"
    git(shop, "revert", "--no-edit", "HEAD")
    commit(shop, {"src/api/users.ts": USES_DATA, "src/ui/orders.ts": ""})
    assert scanned()[0] == [[NEW_FLOW], [FLOW, DATABASE], [REACH]]
    page = about_shop(context, "list_scans", limit=2)
    rest = about_shop(context, "list_scans", cursor=page["next_cursor"])
    assert ["failure" in each for each in page["scans"] + rest["scans"]] == [False, True, False]
    assert refusal(context, "list_scans", repo_id="acme/shp")["code"] == "unknown_repository"


def test_a_schedule_fires_once_for_all_the_runs_that_it_missed(context, shop):
    index(context, shop, REPO_ID)
    name = call("manage_schedule", {"cron": "0 6 * * *"}, context)["schedule_id"]
    stored, later = (
        context.services.store().find(Schedule)[0],
        context.services.now() + timedelta(days=3),
    )
    for clock in (context.services.now, lambda: later, lambda: later):
        start_due_scans(context.with_services(now=clock))
    context.services.store().change(
        Schedule, name, lambda _: stored
    )  # as if the scheduler had died just before
    start_due_scans(context.with_services(now=lambda: later))
    assert [each["schedule_id"] for each in call("list_scans", {}, context)["scans"]] == [name]
    for cron in ("often", "0 0 31 2 *", "61 * * * *", "*/0 * * * *"):
        assert refusal(context, "manage_schedule", cron=cron)["code"] == "invalid_request"
    unlisted = refusal(
        context, "manage_schedule", cron="@daily", notify_url="http://127.0.0.1/hook"
    )
    assert "ARCHPROOF_NOTIFY_HOSTS" in unlisted["message"]
    call("manage_schedule", {"action": "delete", "schedule_id": name}, context)
    assert call("manage_schedule", {"action": "list"}, context)["schedules"] == []


def test_a_limited_token_sees_nothing_of_other_repositories(context, shop):
    job_id = index(context, shop, REPO_ID)["job_id"]
    about_shop(context, "scan_repo")
    name = about_shop(context, "manage_schedule", cron="@daily")["schedule_id"]
    limited = context.with_caller(repo_ids={"other"})
    for operation, key in [
        ("list_jobs", "jobs"),
        ("list_scans", "scans"),
        ("list_audit_events", "events"),
    ]:
        assert call(operation, {"limit": 1}, limited)[key] == []
    for operation, request, code in [
        ("get_job", {"job_id": job_id}, "unknown_job"),
        ("index_repo", {"repo_id": REPO_ID}, "forbidden"),
        ("scan_repo", {"repo_id": REPO_ID}, "forbidden"),
        ("manage_schedule", {"cron": "@daily"}, "forbidden"),
        ("manage_schedule", {"action": "delete", "schedule_id": name}, "unknown_schedule"),
        ("export_records", {}, "forbidden"),
        ("list_contract_consumers", {"contract_id": "UsersApi"}, "unknown_contract"),
    ]:
        assert refusal(limited, operation, **request)["code"] == code


def test_a_backup_moves_everything_from_one_store_to_the_other(neo4j, shop, tmp_path):
    def everything(context):
        found = call("export_records", {}, context)["records"]
        return [each for each in found if each["fields"].get("action") != "store.import"]

    platform, file = RequestContext.local(tmp_path), tmp_path / "backup.jsonl"
    embedded, without_neo4j = platform.embedded(), {"ARCHPROOF_NEO4J_URI": ""}
    index(embedded, shop, REPO_ID)
    about_shop(embedded, "manage_waiver", violation_id=FLOW, **WAIVER)
    for operation in ("manage_baseline", "scan_repo"):
        about_shop(embedded, operation)
    about_shop(embedded, "manage_schedule", cron="@daily")
    assert run_cli(tmp_path, "backup", "export", file, env=without_neo4j).returncode == 0
    whole = file.read_text()
    for damaged, cause in [
        (whole.rsplit("\n", 2)[0], "its first line says"),
        (whole.replace('"2999-01-01T00:00:00Z", "covers', '"soon", "covers'), "a Waiver of"),
    ]:
        file.write_text(damaged)
        done = run_cli(tmp_path, "backup", "import", file)
        assert (done.returncode, cause in done.stderr, everything(platform)) == (2, True, [])
    file.write_text(whole)
    assert "Added 9 records" in run_cli(tmp_path, "backup", "import", file).stdout
    assert everything(platform) == everything(embedded)
    assert about_shop(platform, "check_repo") == about_shop(embedded, "check_repo")
    again = ask(tmp_path, "import_records", {"format_version": 1, "records": everything(embedded)})
    assert (again["added"], again["unchanged"]) == (0, 9)
    first = call("export_records", {"limit": 6}, embedded)
    rest = call("export_records", {"cursor": first["next_cursor"]}, embedded)
    assert first["records"] + rest["records"] == everything(embedded)
