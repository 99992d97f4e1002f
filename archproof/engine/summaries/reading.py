"""Reads the stored summaries that hold, and asks the workers for the others."""

from collections.abc import Collection, Iterable
from itertools import islice

from archproof.engine.context import RequestContext
from archproof.engine.jobs import submit
from archproof.engine.links.stored_map import relink
from archproof.engine.summaries.conditions import Conditions
from archproof.engine.summaries.updates import (
    submit_follow_ups,
    summary_request,
    unhandled_outdating,
)
from archproof.store.records import OPEN, Job, Registration, StoredSummary


def read_summaries(
    context: RequestContext, conditions: Conditions, repo_ids: Collection[str]
) -> dict[str, StoredSummary]:
    store = context.services.store()
    relink(context)
    outdating = unhandled_outdating(store)
    return {
        summary.repo_id: summary
        for summary in store.get_many(StoredSummary, repo_ids)
        if conditions.holds(summary) and summary.generation >= outdating.get(summary.repo_id, 0)
    }


def request_summaries(
    context: RequestContext, entries: Iterable[Registration], most: int | None = None
) -> None:
    """Skips the repositories that have a job anyway."""
    busy = {job.repo_id for job in context.services.store().find(Job, tag=OPEN)}
    for entry in islice((entry for entry in entries if entry.repo_id not in busy), most):
        submit(context, summary_request(entry))


def renew_summaries(context: RequestContext) -> None:
    """Finds what no commit has announced, such as a new baseline or a waiver that has expired."""
    submit_follow_ups(context)
    conditions = Conditions(context.services)
    kept = {
        name: entry for name, entry in conditions.entries.items() if conditions.can_be_kept(entry)
    }
    current = read_summaries(context, conditions, kept)
    request_summaries(context, (entry for name, entry in kept.items() if name not in current))
