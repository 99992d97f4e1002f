"""The API, workers and the scheduler together, each a process of its own."""

import base64
import hmac
import json
import time

import pytest

from archproof import settings
from archproof.api.tokens import Tokens
from archproof.model.errors import ArchproofError
from tests.platform.cluster import entry_of, eventually, index
from tests.platform.remotes import receiver
from tests.servers import http_client
from tests.shop import FLOW, REPO_ID, USES_DATA, ids_in
from tests.support import commit, run_cli

NEW_FLOW = FLOW.replace("orders", "users")
KEY = b"a key of the sender's"
SECRET = f"whsec_{base64.b64encode(KEY).decode()}"


def test_a_scheduler_notices_a_violation_that_is_committed_later(cluster, shop, monkeypatch):
    monkeypatch.setenv("ARCHPROOF_NOTIFY_HOSTS", "127.0.0.1")
    monkeypatch.setenv("ARCHPROOF_NOTIFY_SECRET", SECRET)
    cluster.worker()
    cluster.scheduler()
    index(cluster.context, shop, REPO_ID)
    with receiver() as (url, received):
        made = cluster.call(
            "manage_schedule", repo_id=REPO_ID, cron="* * * * * */2", notify_url=url
        )
        eventually(lambda: received)
        head = commit(shop, {"src/api/users.ts": USES_DATA})
        eventually(lambda: len(received) == 2)
    headers, body = received[1]
    signed = f"{headers['X-Archproof-Timestamp']}.".encode() + body
    signature = hmac.new(SECRET.encode(), signed, "sha256").hexdigest()
    assert headers["X-Archproof-Signature-256"] == f"sha256={signature}"
    news = json.loads(body)
    assert (news["new"], len(news["existing"]), news["commit"]) == ([NEW_FLOW], 3, head)

    def recorded():
        scans = cluster.call("list_scans", repo_id=REPO_ID)["scans"]
        return [s for s in scans if s["scan_id"] == news["scan_id"] and "notification" in s]

    [scan] = eventually(recorded)
    assert (scan["notification"], scan["schedule_id"]) == ("delivered", made["schedule_id"])


def test_a_check_of_a_new_commit_starts_its_job(cluster, shop, monkeypatch):
    first = index(cluster.context.with_services(queue=None), shop, REPO_ID)["commit"]
    head = commit(shop, {"src/api/users.ts": USES_DATA})
    repo = {"repo_id": REPO_ID, "ref": {"kind": "commit", "commit": head}}
    monkeypatch.setenv("ARCHPROOF_WAIT_SECONDS", "0")
    with pytest.raises(ArchproofError, match="not indexed yet") as caught:
        cluster.call("check_repo", repo=repo)
    job_id = caught.value.as_json()["job_id"]
    assert cluster.call("get_job", job_id=job_id)["state"] == "queued"
    assert cluster.call("check_repo", repo_id=REPO_ID)["commit"] == first
    monkeypatch.delenv("ARCHPROOF_WAIT_SECONDS")
    cluster.worker()
    assert NEW_FLOW in ids_in(cluster.call("check_repo", repo=repo))
    assert cluster.ended(job_id)["commit"] == head
    with pytest.raises(ArchproofError, match="unknown git ref"):
        cluster.call("check_repo", repo={**repo, "ref": {"kind": "branch", "branch": "absent"}})
    assert not entry_of(cluster.context, REPO_ID)["stale"]


def from_github(payload, secret=SECRET, event="push"):
    body = json.dumps(payload).encode()
    signature = hmac.new(secret.encode(), body, "sha256").hexdigest()
    headers = {"X-GitHub-Event": event, "X-Hub-Signature-256": f"sha256={signature}"}
    return {"url": "/webhooks/github", "content": body, "headers": headers}


def from_gitlab(payload, age=0, token=None):
    body, stamp = json.dumps(payload).encode(), str(int(time.time()) - age)
    signature = base64.b64encode(hmac.digest(KEY, f"7.{stamp}.".encode() + body, "sha256")).decode()
    signed = {
        "webhook-id": "7",
        "webhook-timestamp": stamp,
        "webhook-signature": f"v1,x v1,{signature}",
    }
    headers = {"X-Gitlab-Event": "Push Hook", **({"X-Gitlab-Token": token} if token else signed)}
    return {"url": "/webhooks/gitlab", "content": body, "headers": headers}


def test_the_served_platform(cluster, shop, tmp_path):
    token = Tokens(settings.data_dir()).create("ci", "write")
    worker = cluster.worker()
    url = cluster.server(ARCHPROOF_WEBHOOK_SECRET=SECRET)
    remote = {"ARCHPROOF_URL": url, "ARCHPROOF_TOKEN": token, "ARCHPROOF_NEO4J_URI": ""}
    done = run_cli(tmp_path, "index", shop, "--wait", env=remote)
    assert f"Indexed {REPO_ID} at" in done.stdout
    main = {"ref": "refs/heads/main"}
    github = {**main, "repository": {"full_name": "Acme/Shop", "default_branch": "main"}}
    gitlab = {**main, "repository": {}, "project": {"path_with_namespace": "group/acme/shop"}}
    with http_client(url) as anyone, http_client(url, token) as ci:
        for push in (from_github(github), from_gitlab(gitlab), from_gitlab(gitlab, token=SECRET)):
            head, answer = commit(shop), anyone.post(**push)
            [job_id] = answer.json()["job_ids"]
            assert (answer.status_code, cluster.ended(job_id)["commit"]) == (202, head)
        assert ci.post("/v1/check_repo", json={"repo_id": REPO_ID}).json()["commit"] == head
        for push, status in [
            (from_github(github, secret="wrong"), 401),
            (from_gitlab(gitlab, age=3600), 401),
            (from_gitlab(gitlab, token="é".encode()), 401),
            (from_github([]), 400),
            (from_github({}, event="ping"), 200),
            (from_github({**github, "ref": "refs/heads/side"}), 200),
        ]:
            assert anyone.post(**push).status_code == status
        assert len(cluster.call("list_jobs")["jobs"]) == 4
        statuses = [anyone.get(path).status_code for path in ("/healthz", "/readyz", "/metrics")]
        assert statuses == [200, 200, 401]
        metrics = ci.get("/metrics").text
    assert 'archproof_repositories{state="fresh"} 1.0' in metrics
    assert 'archproof_request_seconds_count{route="webhooks",status="401"} 3.0' in metrics
    eventually((tmp_path / "alive").exists)
    logs = worker.log.read_text() + cluster.server_process.log.read_text()
    lines = [json.loads(each) for each in logs.splitlines() if not each.startswith("Serving")]
    assert {"route": "index_repo", "actor": "ci"}.items() <= next(
        each for each in lines if each.get("route") == "index_repo"
    ).items()
    assert any(each.get("job_id") == job_id for each in lines)
    assert not any(each in logs for each in (token, SECRET, settings.redis_url()))
