"""A queue that a test empties itself, so that it sees every job and what holds before each."""

from unittest.mock import patch

from archproof.engine.running import run_job
from archproof.engine.summaries.conditions import Conditions
from archproof.operations.registry import call
from archproof.store.records import Job


class Backlog(list):
    send, length = list.append, list.__len__

    def __init__(self, context):
        self.context = context.with_services(queue=lambda: self)

    def ask(self, operation, **request):
        return call(operation, request, self.context)

    def index(self, folder, *names):
        """Returns the kind and the repository of every job that follows."""
        for name in names:
            self.ask("index_repo", repo_id=name, url=(folder / name).as_uri(), wait=False)
        return self.run()

    def run(self):
        jobs = []
        while self:
            jobs.append(self.context.services.store().get(Job, self.pop(0)))
            run_job(self.context, jobs[-1].job_id)
        return [(job.kind, job.repo_id) for job in jobs]

    def review_as_fresh(self):
        """The review, which must judge nothing itself, and equal one that judges everything."""
        with patch("archproof.engine.summaries.summarising.revision_at") as opened:
            opened.side_effect = AssertionError("a verdict was not kept")
            kept = self.ask("org_review", details=True)
        with patch.object(Conditions, "can_be_kept", return_value=False):
            fresh = self.ask("org_review", details=True)
        assert (kept["repositories"], kept["owners"]) == (fresh["repositories"], fresh["owners"])
        return kept
