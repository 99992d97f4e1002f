"""Onboarding indexes a source, resumes, follows renames, and keeps no token."""

import json
import shutil
from datetime import timedelta

import pytest

from archproof import settings
from archproof.engine.context import RequestContext
from archproof.engine.jobs import submit
from archproof.onboarding.sources import running
from archproof.operations.registry import call
from tests.links.systems import calling, serving
from tests.platform.cluster import cypher, entry_of, eventually
from tests.platform.git_hosts import TOKEN, give_token, outcomes
from tests.servers import serving as archproof_server
from tests.shop import FILES, FLOW, REPO_ID, WAIVER, ids_in
from tests.support import commit, git, run_cli

CATALOG = """apiVersion: backstage.io/v1alpha1
kind: Component
metadata: {name: users, tags: [pci]}
spec: {type: service, owner: identity, system: accounts}
"""
USERS = {"api.py": serving("/users/{id}"), "catalog-info.yaml": CATALOG}
WEB = {
    "app.py": serving("/") + calling("http://users/users/1"),
    ".github/CODEOWNERS": "* @acme/storefront\n",
}
NEW, UNCHANGED = ("indexed", "new"), ("unchanged", None)


def onboard(context, host, **more):
    request = {"source": f"{host.url}/acme", "host_kind": "github", **more}
    return outcomes(call("onboard_repos", request, context))


def repo_ids(context):
    return [entry.repo_id for entry in context.services.store().registrations()]


def in_two_days(context):
    then = context.services.now() + timedelta(days=2)
    return context.with_services(now=lambda: then)


def assert_is_mapped(context):
    found = call("system_map", {"indexed": True}, context)
    users, web = sorted(found["nodes"], key=lambda node: node["name"])
    assert (users["owners"], users["tags"], users["system"]) == (["identity"], ["pci"], "accounts")
    assert web["owners"] == ["storefront"]
    assert [(edge["from"], edge["to"]) for edge in found["edges"]] == [(web["id"], users["id"])]


def test_an_organisation_is_mapped_and_kept_current(context, host):
    host.add("acme/users", USERS)
    host.add("acme/web", WEB)
    host.add("acme/broken", {"architecture.ag": "component {"})
    first = onboard(context, host)
    assert (first["acme/users"], first["acme/web"], first["acme/broken"][0]) == (NEW, NEW, "failed")
    assert_is_mapped(context)
    assert call("list_sources", {}, context)["sources"][0]["last_error"].startswith("acme/broken:")

    host.push("acme/broken", {"architecture.ag": None, "notes.txt": ""})
    pushed = host.push("acme/web", {"notes.txt": ""})
    again = {"acme/broken": NEW, "acme/users": UNCHANGED, "acme/web": ("indexed", None)}
    assert onboard(context, host) == again
    assert entry_of(context, "acme/web")["commit"] == pushed

    host.named("acme/users")["name"] = "elsewhere/users"
    assert onboard(context, host)["acme/users"][0] == "gone"
    assert call("list_sources", {}, context)["sources"][0]["gone"] == ["acme/users"]
    assert "acme/users" in repo_ids(context)


def test_a_rename_keeps_waivers_through_a_restore(context, host, tmp_path, monkeypatch):
    host.add(REPO_ID, FILES)
    onboard(context, host, cron="0 3 * * *", exclude=["*-sandbox"])
    call("manage_waiver", {"repo_id": REPO_ID, "violation_id": FLOW, **WAIVER}, context)
    sources = call("list_sources", {}, context)["sources"]
    records = json.loads(json.dumps(call("export_records", {}, context)["records"]))
    monkeypatch.setenv("ARCHPROOF_DATA_DIR", str(tmp_path / "restored"))
    if context.services.on_platform:
        cypher("MATCH (n:Record) DETACH DELETE n")
    context = RequestContext.local(tmp_path)
    assert repo_ids(context) == []
    call("import_records", {"format_version": 1, "records": records}, context)
    assert call("list_sources", {}, context)["sources"] == sources

    host.named(REPO_ID)["name"] = "acme/store"
    host.add(REPO_ID, USERS)  # another takes the name that fell free
    host.add("acme/my-sandbox", WEB)
    running.onboard_due_sources(context)
    assert repo_ids(context) == [REPO_ID]  # it is not due yet
    running.onboard_due_sources(in_two_days(context))
    assert repo_ids(context) == [REPO_ID, f"{REPO_ID}-2"]
    renamed = f"{host.url}/acme/store.git"
    assert entry_of(context, REPO_ID)["url"] == renamed
    assert FLOW not in ids_in(call("check_repo", {"repo_id": REPO_ID}, context))
    assert call("index_repo", {"url": renamed}, context)["repo_id"] == REPO_ID
    assert set(onboard(context, host).values()) == {UNCHANGED, ("skipped", "excluded")}

    # The waivers follow the repository, and not its former name.
    for name, repo_id in (("acme/store", REPO_ID), (REPO_ID, f"{REPO_ID}-2")):
        git(host.root(name), "remote", "add", "origin", f"{host.url}/{name}.git")
        indexed = call("index_repo", {"repo": {"root": str(host.root(name))}}, context)
        assert indexed["repo_id"] == repo_id


def test_a_renamed_folder_is_not_doubled(tmp_path):
    context, request = RequestContext.local(tmp_path), {"source": "code"}
    commit(tmp_path / "code/users", USERS)
    commit(tmp_path / "code/web", WEB)
    call("onboard_repos", request, context)
    shutil.move(tmp_path / "code/web", tmp_path / "code/front")
    commit(tmp_path / "code/front", {"notes.txt": ""})
    assert call("onboard_repos", request, context)["summary"] == {"indexed": 1, "unchanged": 1}
    assert repo_ids(context) == ["users", "web"]
    assert entry_of(context, "web")["root"] == str(tmp_path / "code/front")


def test_a_run_that_was_interrupted_goes_on(tmp_path, monkeypatch):
    context, request, started = RequestContext.local(tmp_path), {"source": "code"}, []
    commit(tmp_path / "code/users", USERS)
    commit(tmp_path / "code/web", WEB)
    start = running.start

    def interrupted_once(context, request):
        started.append(request.repo_id)
        if len(started) == 2:
            submit(context, request)  # A process that is killed leaves its job open.
            raise KeyboardInterrupt
        return start(context, request)

    monkeypatch.setattr(running, "cores", lambda: 1)
    monkeypatch.setattr(running, "start", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        call("onboard_repos", request, context)
    progress = []
    resumed = context.with_services(progress=lambda *step: progress.append(step))
    assert outcomes(call("onboard_repos", request, resumed)) == {"web": NEW, "users": UNCHANGED}
    assert (started[2:], progress) == (["web", "users"], [(1, 2), (2, 2)])
    assert call("list_jobs", {"only_open": True}, context)["jobs"] == []
    assert_is_mapped(context)


def assert_holds_no_token(*folders):
    files = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    assert files and [path for path in files if TOKEN.encode() in path.read_bytes()] == []


def test_the_command_keeps_no_token(host, tmp_path, monkeypatch):
    host.is_private = True
    give_token(monkeypatch, host)
    host.add("acme/users", USERS)
    host.add("acme/web", WEB)
    echo = f"{TOKEN} is not allowed".encode()
    host.replies.append(("web.git/info/refs", 403, {"Content-Type": "text/plain"}, echo))
    done = run_cli(tmp_path, "onboard", f"{host.url}/acme", "--host-kind", "gitlab")
    assert (done.returncode, TOKEN in done.stdout + done.stderr) == (2, False)
    failure, total = done.stdout.splitlines()[0], done.stdout.splitlines()[-1]
    assert failure.startswith("failed  acme/web: cannot fetch") and "*** is not allowed" in failure
    assert total == f"2 repositories in {host.url}/acme: 1 indexed, 1 failed."
    assert run_cli(tmp_path, "backup", "export", "backup.jsonl").returncode == 0
    assert_holds_no_token(tmp_path, settings.data_dir().parent)


def test_a_list_is_sent_to_a_server_that_cannot_read_it(host, tmp_path):
    host.add("acme/users", USERS)
    (tmp_path / "list.txt").write_text(f"{host.url}/acme/users.git\n")
    (tmp_path / "server").mkdir()
    with archproof_server(tmp_path / "server", env={"ARCHPROOF_GIT_HOSTS": "127.0.0.1"}) as url:
        done = run_cli(tmp_path, "onboard", "list.txt", env={"ARCHPROOF_URL": url})
    assert done.stdout == f"1 repository in list:{tmp_path}/list.txt: 1 indexed.\n", done.stderr


def test_workers_onboard_and_the_scheduler_follows(cluster, host, tmp_path, monkeypatch):
    host.is_private = True
    give_token(monkeypatch, host)
    monkeypatch.setenv("ARCHPROOF_GIT_HOSTS", "127.0.0.1")
    host.add("acme/users", USERS)
    host.add("acme/web", WEB)
    cluster.worker(concurrency=2)
    done = run_cli(tmp_path, "onboard", f"{host.url}/acme", "--host-kind", "github", timeout=300)
    assert done.stdout == f"2 repositories in {host.url}/acme: 2 indexed.\n", done.stderr
    assert_is_mapped(cluster.context)

    assert set(onboard(cluster.context, host, cron="* * * * * */2").values()) == {UNCHANGED}
    host.named("acme/web")["name"] = "acme/front"
    host.add("acme/tools", {"tool.py": ""})
    cluster.scheduler()
    eventually(lambda: entry_of(cluster.context, "acme/web")["origin"] == "acme/front")
    eventually(lambda: entry_of(cluster.context, "acme/tools"))
    assert repo_ids(cluster.context) == ["acme/tools", "acme/users", "acme/web"]
    assert TOKEN not in str(cypher("MATCH (n) RETURN properties(n)"))
    assert_holds_no_token(tmp_path / "logs", settings.data_dir())
