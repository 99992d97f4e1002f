"""Starts the scans and onboarding that are due, renews what is outdated, and resends lost jobs.

It keeps nothing itself, so it may be restarted, or run twice.
"""

import logging
import threading
import time
from pathlib import Path

from archproof.engine.context import RequestContext
from archproof.engine.jobs import lease_seconds, submit
from archproof.engine.schedules import start_due_scans
from archproof.engine.services import Queue, Services
from archproof.engine.summaries.reading import renew_summaries
from archproof.links.index import repository_key
from archproof.model.errors import ArchproofError
from archproof.onboarding.sources.running import onboard_due_sources
from archproof.source.version import snapshot_version
from archproof.store.records import OPEN, Job, JobRequest

_TICK_SECONDS = 1
_SUMMARY_SECONDS = 60
_LEASES_IN_A_BUSY_QUEUE = 10
_log = logging.getLogger(__name__)


def schedule(context: RequestContext, stop: threading.Event, alive_file: Path | None) -> None:
    _log.info("the scheduler is ready")
    threading.Thread(target=_follow_sources, args=[context, stop], daemon=True).start()
    last_failure, has_renewed, next_summaries = None, False, 0.0
    while True:
        try:
            if not has_renewed:
                renew_snapshots(context)
                has_renewed = True
            start_due_scans(context)
            if context.services.queue:
                resend_lost_jobs(context.services, context.services.queue())
                if time.monotonic() >= next_summaries:
                    renew_summaries(context)
                    next_summaries = time.monotonic() + _SUMMARY_SECONDS
            last_failure = None
        except ArchproofError as error:
            if error.message != last_failure:
                _log.warning("waiting: %s", error.message)
            last_failure = error.message
        if alive_file:
            alive_file.touch()
        if stop.wait(_TICK_SECONDS):
            return


def _follow_sources(context: RequestContext, stop: threading.Event) -> None:
    """Has a thread of its own, so that waiting out a host's rate limit holds up no scan."""
    while not stop.wait(_TICK_SECONDS):
        try:
            onboard_due_sources(context)
        except ArchproofError:
            pass  # The store is out of reach, which the main loop reports.
        except Exception:
            _log.exception("onboarding crashed")


def renew_snapshots(context: RequestContext) -> None:
    """Indexes again what an earlier version stored, since other repositories link to it."""
    indexed = [
        registration.repo_id
        for registration in context.services.store().registrations()
        if registration.snapshot
    ]
    listed = context.services.store().links.with_keys(list(map(repository_key, indexed)))
    current = {
        snapshot.repo_id
        for _, snapshot in listed
        if snapshot.extractor_version == snapshot_version()
    }
    for repo_id in indexed:
        if repo_id not in current:
            submit(context, JobRequest("index", repo_id))


def resend_lost_jobs(services: Services, queue: Queue) -> None:
    now, lease = time.time(), lease_seconds()
    silent = [job for job in services.store().find(Job, tag=OPEN) if now - job.seen_at > lease]
    # While the queue has messages, a job that waits is most likely among them.
    patience = lease * (_LEASES_IN_A_BUSY_QUEUE if silent and queue.length() else 1)
    for job in reversed(silent):
        if (job.state == "running" or now - job.seen_at > patience) and _requeue(
            services, job, now
        ):
            _log.info("sending a job again", extra={"job_id": job.job_id, "was": job.state})
            queue.send(job.job_id)


def _requeue(services: Services, job: Job, now: float) -> bool:
    """Returns false if the job has changed since it was read, so it is alive after all."""
    queued = job._replace(state="queued", seen_at=now)
    return (
        services.store().change(Job, job.key, lambda old: queued if old == job else old) == queued
    )
