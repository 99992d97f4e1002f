"""Starting a job, and waiting for it."""

import logging
import math
import time
from typing import NamedTuple, cast

from archproof import settings
from archproof.engine.context import RequestContext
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
    """How long a job may give no sign of life before it is handed to another worker."""
    return max(settings.number("ARCHPROOF_LEASE_SECONDS", 60), 1)


class Limits(NamedTuple):
    seconds: float
    megabytes: float


def job_limits() -> Limits:
    """What one job may take. A setting of 0 lifts its limit."""
    return Limits(
        settings.number("ARCHPROOF_JOB_SECONDS", 1800) or math.inf,
        settings.number("ARCHPROOF_JOB_MEGABYTES", 4096) or math.inf,
    )


def as_cause(error: Exception, job: Job) -> ArchproofError:
    """What the job's record says of an error."""
    if isinstance(error, ArchproofError):
        return error
    if isinstance(error, MemoryError):
        return ArchproofError("limit_exceeded", "the system refused the job more memory")
    about = {"job_id": job.job_id, "repo_id": job.repo_id}
    logging.getLogger(__name__).error("the job crashed", exc_info=error, extra=about)
    message = f"the job failed with {type(error).__name__}; the log has the details"
    return ArchproofError("internal_error", message)


def new_job(context: RequestContext, order: JobRequest, job_id: str | None = None) -> Job:
    return Job(
        job_id or new_id("job"),
        context.caller.actor,
        context.services.instant(),
        time.time(),
        *order,
    )


def submit(context: RequestContext, order: JobRequest, job_id: str | None = None) -> Job:
    """Stores the job, and sends it to the workers if there are any."""
    store = context.services.store()
    if context.services.queue is None:
        return store.add(new_job(context, order, job_id))
    for each in store.find(Job, order.repo_id, OPEN):
        # One that is running may have fetched before the push that this order is about.
        if each.order == order and (each.state == "queued" or order.cause == "check"):
            return each
    job = store.add(new_job(context, order, job_id))
    context.services.queue().send(job.job_id)
    return job


def wait_for(context: RequestContext, job: Job, seconds: float) -> Job:
    """The job once it has ended, or as it is after `seconds`."""
    deadline, pause = time.monotonic() + seconds, 0.02
    while job.tag == OPEN and time.monotonic() < deadline:
        time.sleep(pause)
        pause = min(pause * 1.3, _LONGEST_PAUSE)
        job = context.services.store().get(Job, job.job_id) or job
    return job


def require_no_failure(job: Job) -> None:
    if job.state == "failed":
        cause = ArchproofError(cast(ErrorCode, job.error_code), job.error or "")
        raise JobError(job.job_id, cause)


def index_for_check(context: RequestContext, repo_id: str, ref: str) -> None:
    """Returns once a worker has fetched and indexed what `ref` names."""
    job = submit(context, JobRequest("index", repo_id, ref=ref, cause="check"))
    job = wait_for(context, job, settings.number("ARCHPROOF_WAIT_SECONDS", 120))
    require_no_failure(job)
    if job.tag == OPEN:
        message = f"'{ref}' is not indexed yet. Ask again when get_job says that {job.job_id} ended"
        raise JobError(job.job_id, ArchproofError("conflict", message))
