"""Runs a job, in a worker or in this process. Running one twice does no harm."""

import logging
import threading
import time
from contextlib import suppress
from typing import Any

from archproof.engine.host import Host
from archproof.engine.indexing import Indexed, OffTheTip, Report, index, mark_stale
from archproof.engine.isolation import Supervisor
from archproof.engine.jobs import JobError, as_cause, lease_seconds, new_job, submit
from archproof.engine.links.rejudging import scans_after
from archproof.engine.scans import record_failed_scan, scan
from archproof.model.errors import ArchproofError
from archproof.source.parallel import ForkSafeThread, between_forks
from archproof.store.records import OPEN, Job, JobRequest

MOST_ATTEMPTS = 5
_KEPT_JOBS = 200  # of each repository
_REPORT_SECONDS = 0.5
_log = logging.getLogger(__name__)


def start(host: Host, order: JobRequest, job_id: str | None = None) -> Job:
    """Without workers it runs here, and has ended on return."""
    job = submit(host, order, job_id)
    if host.queue is None:
        run_quietly(host, job.job_id)
        return host.store().get(Job, job.job_id) or job
    return job


def run_quietly(host: Host, job_id: str) -> None:
    """A failure is only recorded on the job."""
    with suppress(JobError):
        run_job(host, job_id)


def refuse(host: Host, order: JobRequest, cause: ArchproofError) -> JobError:
    """Records an order that must not run as a job that failed."""
    job = host.store().add(new_job(host, order)._replace(**_failure(host, cause)))
    mark_stale(host, order, cause.message)
    _forget_old_jobs(host, order.repo_id)
    return JobError(job.job_id, cause)


def run_job(host: Host, job_id: str) -> None:
    """Does nothing if the job has ended, or another worker is alive on it."""
    job = _claim(host, job_id)
    if job is None:
        return
    host = host._replace(actor=job.actor, repo_ids=None, indexes_on_demand=False)
    about, started = {"job_id": job_id, "repo_id": job.repo_id}, time.monotonic()
    _log.info("%s started", job.kind, extra={**about, "attempt": job.attempts})
    with _Pulse(host, job) as pulse:
        try:
            outcome = _perform(host, job, pulse)
        except Exception as error:
            cause = as_cause(error, job)
            _log.info("%s failed: %s", job.kind, cause.message, extra=about)
            # Otherwise the store is at fault, and the job runs again when its lease ends.
            if cause.code != "unavailable" or host.queue is None:
                if not pulse.has_indexed and not isinstance(cause, OffTheTip):
                    mark_stale(host, job.order, cause.message)
                _fail(host, job, cause)
            raise JobError(job_id, cause) from error
        ending = {"state": "succeeded", "finished_at": host.instant(), "stage": None}
        _update(host, job, **ending, **outcome, files_parsed=pulse.files_parsed, done=0, total=0)
    seconds = round(time.monotonic() - started, 3)
    _log.info("%s succeeded", job.kind, extra={**about, **outcome, "seconds": seconds})
    _forget_old_jobs(host, job.repo_id)


def _claim(host: Host, job_id: str) -> Job | None:
    now, lease = time.time(), lease_seconds()
    claimed = False

    def take(job: Job | None) -> Job | None:
        nonlocal claimed
        is_busy = job is not None and job.state == "running" and now - job.seen_at < lease
        claimed = job is not None and job.tag == OPEN and not is_busy
        if job is None or not claimed:
            return job
        return job._replace(state="running", attempts=job.attempts + 1, seen_at=now)

    job = host.store().change(Job, job_id, take)
    return job if claimed else None


def _perform(host: Host, job: Job, pulse: "_Pulse") -> dict[str, Any]:
    if job.attempts > MOST_ATTEMPTS:
        message = f"{MOST_ATTEMPTS} workers died on this job, or lost the store; see their logs"
        raise ArchproofError("internal_error", message)
    supervisor = Supervisor(host, job, pulse.report)
    indexed = supervisor.run(_index)
    pulse.has_indexed = True
    outcome = {"commit": indexed.commit, **(indexed.size._asdict() if indexed.size else {})}
    # A run that died after it published cannot tell whether it had come this far.
    if indexed.spec_changed or job.attempts > 1:
        for registration in host.store().registrations():
            if registration.spec_repo == job.repo_id:
                start(host, JobRequest("index", registration.repo_id, cause="spec"))
        for order in scans_after(host, job.repo_id) if job.cause != "provider" else ():
            start(host, order)
    if job.kind == "scan":
        outcome["scan_id"] = supervisor.run(_scan)
    return outcome


def _index(host: Host, job: Job, report: Report) -> Indexed:
    return index(host, job.order, report)


def _scan(host: Host, job: Job, report: Report) -> str:
    report("judging", 0, 0)
    return scan(host, job).scan_id


def _fail(host: Host, job: Job, cause: ArchproofError) -> None:
    scan_id = record_failed_scan(host, job, cause).scan_id if job.kind == "scan" else None
    _update(host, job, **_failure(host, cause), scan_id=scan_id)
    _forget_old_jobs(host, job.repo_id)


def _failure(host: Host, cause: ArchproofError) -> dict[str, Any]:
    error = {"error_code": cause.code, "error": cause.message}
    return {"state": "failed", "finished_at": host.instant(), **error}


def _update(host: Host, run: Job, **fields: Any) -> None:
    """A run that was given up for dead, and replaced, has no say any more."""

    def update(job: Job | None) -> Job | None:
        if job and job.tag == OPEN and job.attempts == run.attempts:
            return job._replace(**{"state": "running", "seen_at": time.time(), **fields})
        return job

    host.store().change(Job, run.job_id, update)


def _forget_old_jobs(host: Host, repo_id: str) -> None:
    for job in host.store().find(Job, repo_id, limit=_KEPT_JOBS + 10)[_KEPT_JOBS:]:
        if job.tag != OPEN:
            host.store().change(Job, job.job_id, lambda _: None)


class _Pulse:
    """A thread that records the job's progress, which also keeps its lease."""

    def __init__(self, host: Host, job: Job) -> None:
        self.files_parsed = 0
        self.has_indexed = False
        self._host, self._job = host, job
        self._progress: dict[str, Any] = {}
        self._lock = threading.Lock()
        self._stop = threading.Event()
        self._thread = ForkSafeThread(target=self._beat, daemon=True)

    def report(self, stage: str, done: int, total: int) -> None:
        with self._lock:
            self.files_parsed += stage == "parsing"
            self._progress = {"stage": stage, "done": done, "total": total}

    def __enter__(self) -> "_Pulse":
        self._thread.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._stop.set()
        self._thread.join()

    def _beat(self) -> None:
        written, at, longest = self._progress, time.monotonic(), lease_seconds() / 4
        while not self._stop.wait(min(_REPORT_SECONDS, longest)):
            if self._progress != written or time.monotonic() - at >= longest:
                written, at = self._progress, time.monotonic()
                # The job itself will meet the same failure.
                with between_forks, suppress(ArchproofError):
                    _update(self._host, self._job, **written)
