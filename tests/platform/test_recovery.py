"""Indexing recovers from a race with another job, and a restore from a branch that has gone."""

import shutil

import pytest

from archproof.engine import indexing
from archproof.engine.context import RequestContext
from archproof.links.pins import PinnedIndex
from archproof.model.errors import ArchproofError
from archproof.operations.registry import call
from tests.links.systems import calling, serving
from tests.platform.cluster import entry_of, index
from tests.shop import FLOW, REPO_ID, WAIVER
from tests.support import commit, git

CENTRAL = """repo Users "https://git.example/acme/users.git"
repo Web "https://git.example/acme/web.git"
component Users { repo: Users paths: "**" }
component Web { repo: Web paths: "**" }
"""


@pytest.mark.parametrize("context", ["sqlite"], indirect=True)  # The race is in no store.
def test_a_central_change_survives_other_jobs_that_publish(context, tmp_path, monkeypatch):
    rules, users, web = (tmp_path / "acme" / name for name in ("rules", "users", "web"))
    commit(rules, {"architecture.ag": CENTRAL})
    commit(users, {"api.py": serving("/users/{id}")})
    commit(web, {"client.py": calling("http://users/users/1")})
    for root in (rules, users, web):
        index(context, root, f"acme/{root.name}")
    pin, record_breakage = PinnedIndex._pin, indexing.record_breakage
    races = [str(number) for number in range(7)]  # more than a request would try

    def record_in_a_race(context, revision, spec, current):
        with monkeypatch.context() as patch:
            if current.repo_id == "acme/users":
                patch.setattr(PinnedIndex, "_pin", pin_and_publish)
            record_breakage(context, revision, spec, current)

    def pin_and_publish(self, snapshot):
        """Another worker publishes the consumer just after the provider's job has found it."""
        is_first = snapshot.repo_id not in self.pins
        pinned = pin(self, snapshot)
        if races and is_first and pinned and snapshot.repo_id == "acme/web":
            with monkeypatch.context() as patch:
                patch.setattr(PinnedIndex, "_pin", pin)
                commit(web, {"notes.txt": races.pop()})
                index(context, web, "acme/web")
            self.confirm()  # as any later look-up of the consumer would
        return pinned

    before = context.services.store().registration("acme/users").snapshot
    monkeypatch.setattr(indexing, "record_breakage", record_in_a_race)
    commit(rules, {"architecture.ag": CENTRAL + "invariant Apart { deny flow Users -> Web }"})
    index(context, rules, "acme/rules")
    entry = context.services.store().registration("acme/users")
    assert (races, entry.error, entry.snapshot == before) == ([], None, False)


def test_mending_the_central_repository_ends_the_staleness_that_it_caused(context, tmp_path):
    rules, users = tmp_path / "acme/rules", tmp_path / "acme/users"
    commit(rules, {"architecture.ag": CENTRAL})
    commit(users, {"api.py": serving("/users/{id}")})
    for root in (rules, users):
        index(context, root, f"acme/{root.name}")
    # As in a restore, where a worker can reach a repository before the central one is cloned.
    shutil.rmtree(context.services.store().registration("acme/rules").root)
    with pytest.raises(ArchproofError, match="acme/rules"):
        index(context, users, "acme/users")
    assert entry_of(context, "acme/users")["stale"]
    commit(rules, {"architecture.ag": CENTRAL + "invariant Apart { deny flow Users -> Web }"})
    index(context, rules, "acme/rules")
    assert not entry_of(context, "acme/users")["stale"]


@pytest.mark.parametrize("gone", ["branch", "repository"])
def test_a_restore_lists_the_waivers_of_what_has_gone(context, shop, tmp_path, monkeypatch, gone):
    git(shop, "branch", "release")
    index(context, shop, REPO_ID, ref="release")
    waiver = call("manage_waiver", {"repo_id": REPO_ID, "violation_id": FLOW, **WAIVER}, context)
    records = call("export_records", {}, context)["records"]
    git(shop, "branch", "-D", "release")
    if gone == "repository":
        shutil.rmtree(shop)

    monkeypatch.setenv("ARCHPROOF_DATA_DIR", str(tmp_path / "restored"))
    restored = RequestContext.local(tmp_path).embedded()
    call("import_records", {"format_version": 1, "records": records}, restored)
    listed = call("manage_waiver", {"repo_id": REPO_ID, "action": "list"}, restored)["waivers"]
    assert [(w["waiver_id"], w["held_in"]) for w in listed] == [(waiver["waiver_id"], "store")]
    entry = entry_of(restored, REPO_ID)
    assert entry["stale"] == (gone == "repository")
    if gone == "branch":
        assert (entry["commit"], "ref" in entry) == (git(shop, "rev-parse", "HEAD"), False)
        events = call("list_audit_events", {"repo_id": REPO_ID}, restored)["events"]
        assert events[0]["action"] == "repository.change"
