"""Snapshots that another version of archproof stored."""

import pytest

from archproof.engine import graphs
from archproof.operations.registry import call
from archproof.store.records import OPEN, Job
from archproof.workers.scheduler import renew_snapshots
from tests.platform.cluster import eventually
from tests.review.central import Organisation


def indexed_by_another_version(context, folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(graphs, "snapshot_version", lambda: "earlier")
        Organisation(context.with_services(queue=None, indexes_on_demand=False), folder)


def is_stale(context):
    return "another version" in str(call("check_repo", {"repo_id": "acme/web"}, context))


def test_a_check_says_that_they_are_stale(context, tmp_path):
    indexed_by_another_version(context, tmp_path)
    assert is_stale(context)
    call("index_repo", {"repo_id": "acme/rules"}, context)  # and so all that it judges
    assert not is_stale(context)


def test_the_scheduler_has_them_rebuilt(cluster, tmp_path):
    store = cluster.context.services.store()
    indexed_by_another_version(cluster.context, tmp_path)
    old = {each.snapshot for each in store.registrations()}
    cluster.worker()
    cluster.scheduler()
    eventually(lambda: old.isdisjoint(each.snapshot for each in store.registrations()))
    eventually(lambda: not store.find(Job, tag=OPEN))
    assert not is_stale(cluster.context)
    jobs = len(store.find(Job))
    renew_snapshots(cluster.context)
    assert len(store.find(Job)) == jobs
