"""When a repository gets a new snapshot, those that rely on it are scanned again."""

from collections.abc import Iterator

from archproof.engine.context import RequestContext
from archproof.engine.links.removals import dependants
from archproof.store.records import EVERY_REPOSITORY, JobRequest, Schedule


def scans_after(context: RequestContext, repo_id: str) -> Iterator[JobRequest]:
    """Each is of the commit that is indexed, so that it publishes nothing and starts no more."""
    store = context.services.store()
    for name in dependants(context, repo_id):
        entry = store.registration(name)
        if entry and entry.commit:
            schedules = [*store.find(Schedule, name), *store.find(Schedule, EVERY_REPOSITORY)]
            notifying = next(
                (schedule.schedule_id for schedule in schedules if schedule.notify_url), None
            )
            yield JobRequest(
                "scan", name, ref=entry.commit, cause="provider", schedule_id=notifying
            )
