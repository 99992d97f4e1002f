"""The history of the map that indexing keeps, on both stores."""

import json
import random
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest

from archproof.engine import indexing, notifications
from archproof.engine.context import RequestContext
from archproof.engine.running import start
from archproof.exemptions.instants import format_instant
from archproof.links.drift.values import MapDrift
from archproof.model.errors import ArchproofError
from archproof.operations.registry import call
from archproof.store.records import JobRequest
from tests.links.systems import System, calling, serving
from tests.links.test_map import IMAGE, compose
from tests.support import commit

START = datetime.now(UTC).replace(microsecond=0) - timedelta(days=20)
STRIPE = calling("https://api.stripe.com/v1")


def deployment(backend):
    web = {"image": "acme/web", "environment": {"BACKEND": f"http://{backend}"}}
    others = {name: {"image": f"acme/{name}"} for name in ("stock", "prices")}
    return {"compose.yaml": compose(web=web, **others)}


class Shop(System):
    def __init__(self, context, folder):
        self.day = 0
        super().__init__(context.with_services(now=self.now, isolates_jobs=False), folder)
        self.add("web", {"Dockerfile": IMAGE, "c.py": calling("$BACKEND/items")})
        for name in ("stock", "prices"):
            self.add(name, {"Dockerfile": IMAGE, "app.py": serving("/items", f"/{name}")})
        self.add("deploy", deployment("stock"))

    def now(self):
        return START + timedelta(days=self.day)

    def drift(self, since=0, until=None, sees=None):
        days = {"since": since, "until": until}
        period = {k: format_instant(START + timedelta(d)) for k, d in days.items() if d is not None}
        return causes(self.ask(None, "system_map", sees, **period)["drift"])


def causes(changes):
    return {
        (change["change"], change["description"]): (cause["repo_id"], cause["commit"])
        for change in changes
        if not (cause := change["cause"])["after_commit"]
    }


@pytest.fixture
def shop(context, tmp_path):
    return Shop(context, tmp_path)


@pytest.fixture
def embedded_shop(tmp_path):
    return Shop(RequestContext.local(tmp_path), tmp_path)


def rerouted(made):
    cause = ("acme/deploy", made)
    return {("appeared", "web calls prices"): cause, ("went", "web calls stock"): cause}


def test_a_deployment_s_commit_is_the_cause_and_a_first_index_is_none(shop):
    assert shop.context.services.store().find(MapDrift) == []
    shop.day = 1
    made = commit(shop.folder / "deploy", deployment("prices"))
    shop.add("deploy", {"README.md": "Pushed with it\n"})
    assert shop.drift() == rerouted(made)
    assert shop.drift(sees=["web", "stock", "prices"]) == {}
    listed = shop.ask("web", "list_drift", since=format_instant(START))
    assert causes(listed["architecture_drift"]) == rerouted(made)
    assert causes(shop.ask(None, "org_review")["architecture_drift"]) == rerouted(made)
    shop.day = 3
    back = shop.add("deploy", deployment("stock"))
    assert shop.drift() == {}
    assert shop.drift(until=2) == rerouted(made)
    assert shop.drift(since=2)["appeared", "web calls stock"] == ("acme/deploy", back)


def test_a_repository_that_is_founded_later_appears(embedded_shop, monkeypatch):
    shop, code = embedded_shop, {"Dockerfile": IMAGE, "app.py": serving("/posts")}
    shop.day = 1
    shop.add("legacy", code)
    assert shop.drift() == {}
    monkeypatch.setenv("GIT_COMMITTER_DATE", format_instant(datetime.now(UTC) + timedelta(days=1)))
    founded = commit(shop.folder / "blog", code)
    called = commit(shop.folder / "blog", {"c.py": calling("http://stock/items")})
    shop.add("blog", {"README.md": "Pushed with them\n"})
    assert shop.drift() == {
        ("appeared", "the service blog"): ("acme/blog", founded),
        ("appeared", "blog calls stock"): ("acme/blog", called),
    }


def test_a_provider_s_commit_is_the_cause(embedded_shop):
    shop = embedded_shop
    shop.add("prices", {"c.py": calling("$API_URL/stock")})
    shop.day = 2
    made = shop.add("stock", {"app.py": serving("/items")})
    assert shop.drift(since=1) == {("went", "prices calls stock"): ("acme/stock", made)}


def test_a_host_appears_with_its_first_user_and_goes_with_its_last(shop):
    def hosts(since):
        return {k: cause for k, cause in shop.drift(since).items() if "outside host" in k[1]}

    first = shop.add("stock", {"pay.py": STRIPE})
    shop.add("prices", {"pay.py": STRIPE})
    assert hosts(0) == {("appeared", "the outside host api.stripe.com"): ("acme/stock", first)}
    shop.day = 2
    shop.add("stock", {"pay.py": None})
    assert hosts(1) == {}
    last = shop.add("prices", {"pay.py": None})
    assert hosts(1) == {("went", "the outside host api.stripe.com"): ("acme/prices", last)}


def test_a_worker_that_dies_before_linking_loses_nothing_and_blames_no_bystander(shop, monkeypatch):
    def die(context):
        raise ArchproofError("internal_error", "killed")

    made = commit(shop.folder / "deploy", deployment("prices"))
    with monkeypatch.context() as patch, suppress(ArchproofError):
        patch.setattr(indexing, "relink", die)
        shop.add("deploy", {})
    shop.add("web", {"c.py": "# A comment\n" + calling("$BACKEND/items")})
    shop.add("deploy", {})
    assert shop.drift() == rerouted(made)
    assert len(shop.context.services.store().find(MapDrift)) == 2


def test_a_scan_reports_and_notifies_each_change_once(shop, monkeypatch):
    bodies = []
    monkeypatch.setenv("ARCHPROOF_NOTIFY_HOSTS", "127.0.0.1")
    monkeypatch.setenv("ARCHPROOF_NOTIFY_SECRET", "secret")
    monkeypatch.setattr(notifications, "_post", lambda *sent: bodies.append(sent[2]) or 200)

    def scan(sees=None):
        schedule = {"repo_id": "acme/web", "cron": "@daily", "notify_url": "http://127.0.0.1/"}
        made = shop.ask(None, "manage_schedule", sees, **schedule)
        start(shop.context, JobRequest("scan", "acme/web", schedule_id=made["schedule_id"]))
        scans = shop.ask(None, "list_scans", sees, repo_id="acme/web")["scans"]
        return [drift for each in scans if (drift := causes(each["architecture_drift"]))]

    shop.add("web", {"architecture.ag": None})  # It needs no spec.
    assert scan() == []
    made = shop.add("deploy", deployment("prices"))  # This starts a scan of its own.
    assert scan() == scan() == [rerouted(made)]
    assert scan(sees=["web"]) == []
    shop.add("deploy", deployment("stock"))
    assert scan(sees=["web"]) == []
    assert [causes(json.loads(body)["architecture_drift"]) for body in bodies] == [rerouted(made)]


def test_a_backup_keeps_the_history_and_age_prunes_it(embedded_shop, monkeypatch, tmp_path):
    shop = embedded_shop
    made = shop.add("deploy", deployment("prices"))
    shop.ask(None, "scan_repo", repo_id="acme/web")
    records = shop.ask(None, "export_records")["records"]
    monkeypatch.setenv("ARCHPROOF_DATA_DIR", str(tmp_path / "restored"))
    shop.context = RequestContext.local(tmp_path).with_services(now=shop.now, isolates_jobs=False)
    call("import_records", {"format_version": 1, "records": records}, shop.context)
    assert shop.drift() == rerouted(made)
    shop.day = 402
    shop.add("web", {})
    assert shop.context.services.store().find(MapDrift) == []


def test_the_history_of_any_commits_equals_the_difference_of_the_maps(embedded_shop):
    def parts():
        answer = shop.ask(None, "system_map", indexed=True)
        nodes = {(node["id"], node["kind"]) for node in answer["nodes"]}
        return nodes | {(edge["from"], edge["to"], edge["kind"]) for edge in answer["edges"]}

    shop, chance = embedded_shop, random.Random(17)
    urls = ["https://api.stripe.com/v1", "http://stock/stock", "$API_URL/prices", "$BACKEND/items"]
    states = [parts()]
    for shop.day in range(1, 11):
        name = chance.choice(["web", "stock", "prices", "deploy"])
        files = {"c.py": calling(*chance.sample(urls, chance.randrange(3)))}
        shop.add(
            name, deployment(chance.choice(["stock", "prices"])) if name == "deploy" else files
        )
        states.append(parts())
    for day, state in enumerate(states[:-1]):
        since = format_instant(START + timedelta(day + 1))
        changes = shop.ask(None, "system_map", since=since)["drift"]
        reported = {
            (c["change"], tuple(c[key] for key in ("node", "from", "to", "kind") if key in c))
            for c in changes
        }
        appeared = {("appeared", part) for part in states[-1] - state}
        assert reported == appeared | {("went", part) for part in state - states[-1]}
