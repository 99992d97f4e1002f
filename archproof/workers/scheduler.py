"""Starts the scans that are due, renews an earlier version's snapshots, and resends lost jobs.

It keeps nothing itself, so it may be restarted, or run twice.
"""

import logging
import threading
import time
from pathlib import Path

from archproof.engine.host import Host
from archproof.engine.jobs import lease_seconds, submit
from archproof.engine.links.profiles import listing
from archproof.engine.schedules import start_due_scans
from archproof.model.errors import ArchproofError
from archproof.source.version import snapshot_version
from archproof.store.records import OPEN, Job, JobRequest
from archproof.workers.queue import Queue

_TICK_SECONDS = 1
_LEASES_IN_A_BUSY_QUEUE = 10
_log = logging.getLogger(__name__)


def schedule(host: Host, stop: threading.Event, alive_file: Path | None) -> None:
    _log.info("the scheduler is ready")
    last_failure, has_renewed = None, False
    while True:
        try:
            if not has_renewed:
                renew_snapshots(host)
                has_renewed = True
            start_due_scans(host)
            if host.queue:
                resend_lost_jobs(host, host.queue())
            last_failure = None
        except ArchproofError as error:
            if error.message != last_failure:
                _log.warning("waiting: %s", error.message)
            last_failure = error.message
        if alive_file:
            alive_file.touch()
        if stop.wait(_TICK_SECONDS):
            return


def renew_snapshots(host: Host) -> None:
    """A repository that no one asks about is still read for its links to the others."""
    indexed = [
        registration.repo_id
        for registration in host.store().registrations()
        if registration.snapshot
    ]
    listed = host.store().links.listed([listing("repository", n.casefold()) for n in indexed])
    current = {
        snapshot.repo_id
        for _, snapshot in listed
        if snapshot.extractor_version == snapshot_version()
    }
    for repo_id in indexed:
        if repo_id not in current:
            submit(host, JobRequest("index", repo_id))


def resend_lost_jobs(host: Host, queue: Queue) -> None:
    now, lease = time.time(), lease_seconds()
    silent = [each for each in host.store().find(Job, tag=OPEN) if now - each.seen_at > lease]
    # While the queue has messages, a job that waits is most likely among them.
    patience = lease * (_LEASES_IN_A_BUSY_QUEUE if silent and queue.length() else 1)
    for job in reversed(silent):
        if (job.state == "running" or now - job.seen_at > patience) and _requeue(host, job, now):
            _log.info("sending a job again", extra={"job_id": job.job_id, "was": job.state})
            queue.send(job.job_id)


def _requeue(host: Host, job: Job, now: float) -> bool:
    """False if it gave a sign of life after all."""
    queued = job._replace(state="queued", seen_at=now)
    return host.store().change(Job, job.key, lambda old: queued if old == job else old) == queued
