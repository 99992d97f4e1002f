"""Cron schedules. They are records of the store, so they change at run time and outlive Redis."""

import logging
from datetime import datetime

from archproof.engine.context import RequestContext
from archproof.engine.running import start
from archproof.engine.services import Services, server_extra
from archproof.exemptions.instants import format_instant, parse_instant
from archproof.model.errors import ArchproofError
from archproof.model.snapshots import digest_of
from archproof.store.records import JobRequest, Schedule

_log = logging.getLogger(__name__)


def next_run(cron: str, after: datetime) -> str:
    with server_extra():
        from croniter import croniter
    try:
        return format_instant(croniter(cron, after).get_next(datetime))
    except (ValueError, LookupError, TypeError, OverflowError) as error:
        message = f"'{cron}' is no cron expression that ever fires, as '0 6 * * 1-5' is: {error}"
        raise ArchproofError("invalid_request", message) from None


def start_due_scans(context: RequestContext) -> None:
    """Starts one run for all that were missed. A second scheduler, or a restart, doubles none."""
    store, now = context.services.store(), context.services.now()
    for schedule in store.find(Schedule):
        due = parse_instant(schedule.next_run_at)
        if due > now:
            continue
        repo_ids = (
            [schedule.repo_id] if schedule.repo_id else [r.repo_id for r in store.registrations()]
        )
        for repo_id in repo_ids:
            request = JobRequest("scan", repo_id, cause="schedule", schedule_id=schedule.key)
            start(context, request, _job_id(schedule, repo_id, due))
        _advance(context.services, schedule, next_run(schedule.cron, context.services.now()))
        _log.info("a schedule fired", extra={"schedule_id": schedule.key, "scans": len(repo_ids)})


def _job_id(schedule: Schedule, repo_id: str, due: datetime) -> str:
    """Returns an id that sorts among those of `new_id`, and is the same for every scheduler."""
    return f"job-{int(due.timestamp()) * 10**6:014x}{digest_of(schedule.key, repo_id)[:12]}"


def _advance(services: Services, fired: Schedule, to: str) -> None:
    moved = fired._replace(next_run_at=to)
    services.store().change(Schedule, fired.key, lambda now: moved if now == fired else now)
