"""Submits jobs, and waits for them."""

import logging
import math
import time
from typing import NamedTuple, cast

from archproof import settings
from archproof.engine.context import RequestContext
from archproof.engine.services import Services
from archproof.model.errors import ArchproofError, ErrorCode
from archproof.store.records import OPEN, Job, JobRequest, new_id

LONGEST_WAIT_SECONDS = 600
_LONGEST_PAUSE = 0.5


class JobError(ArchproofError):
    """A failure that `get_job` can say more about."""

    def __init__(self, job_id: str, cause: ArchproofError) -> None:
        super().__init__(cause.code, cause.message, cause.span, cause.diagnostics)
        self.job_id = job_id

    def as_json(self) -> dict[str, object]:
        return {**super().as_json(), "job_id": self.job_id}


def lease_seconds() -> float:
    """Returns how long a job may go without a heartbeat before another worker takes it."""
    return max(settings.number("ARCHPROOF_LEASE_SECONDS", 60), 1)


class Limits(NamedTuple):
    seconds: float
    megabytes: float


def job_limits() -> Limits:
    """Returns the time and memory that one job may take. A setting of 0 lifts the limit."""
    return Limits(
        settings.number("ARCHPROOF_JOB_SECONDS", 1800) or math.inf,
        settings.number("ARCHPROOF_JOB_MEGABYTES", 4096) or math.inf,
    )


def as_cause(error: Exception, job: Job) -> ArchproofError:
    """Turns any exception into the error that the job's record will show."""
    if isinstance(error, ArchproofError):
        return error
    if isinstance(error, MemoryError):
        return ArchproofError("limit_exceeded", "the system refused the job more memory")
    about = {"job_id": job.job_id, "repo_id": job.repo_id}
    logging.getLogger(__name__).error("the job crashed", exc_info=error, extra=about)
    message = f"the job failed with {type(error).__name__}; the log has the details"
    return ArchproofError("internal_error", message)


def new_job(context: RequestContext, request: JobRequest, job_id: str | None = None) -> Job:
    return Job(
        job_id or new_id("job"),
        context.caller.actor,
        context.services.instant(),
        time.time(),
        *request,
    )


def submit(context: RequestContext, request: JobRequest, job_id: str | None = None) -> Job:
    """Stores the job, and sends it to the workers if there are any."""
    store = context.services.store()
    if context.services.queue is None:
        return store.add(new_job(context, request, job_id))
    for open_job in store.find(Job, request.repo_id, OPEN):
        # A running job may have fetched before the push that this request is about.
        if open_job.request == request and (open_job.state == "queued" or request.cause == "check"):
            return open_job
    job = store.add(new_job(context, request, job_id))
    context.services.queue().send(job.job_id)
    return job


def wait_for(services: Services, job: Job, seconds: float) -> Job:
    """Returns the job once it has ended, or as it is after `seconds`."""
    deadline, pause = time.monotonic() + seconds, 0.02
    while job.tag == OPEN and time.monotonic() < deadline:
        time.sleep(pause)
        pause = min(pause * 1.3, _LONGEST_PAUSE)
        job = services.store().get(Job, job.job_id) or job
    return job


def require_no_failure(job: Job) -> None:
    if job.state == "failed":
        cause = ArchproofError(cast(ErrorCode, job.error_code), job.error or "")
        raise JobError(job.job_id, cause)


def index_for_check(context: RequestContext, repo_id: str, ref: str) -> None:
    """Returns once a worker has fetched and indexed what `ref` names."""
    job = submit(context, JobRequest("index", repo_id, ref=ref, cause="check"))
    job = wait_for(context.services, job, settings.number("ARCHPROOF_WAIT_SECONDS", 120))
    require_no_failure(job)
    if job.tag == OPEN:
        message = f"'{ref}' is not indexed yet. Ask again when get_job says that {job.job_id} ended"
        raise JobError(job.job_id, ArchproofError("conflict", message))
