"""get_job, list_jobs and list_audit_events."""

from typing import Literal

from pydantic import Field

from archproof.engine.context import RequestContext
from archproof.engine.jobs import wait_for
from archproof.engine.visibility import hidden_names
from archproof.model.errors import ArchproofError
from archproof.operations.registry import operation
from archproof.operations.wire.base import Output, Request, Response, absent
from archproof.operations.wire.history import HistoryRequest
from archproof.operations.wire.paging import PagedResponse
from archproof.operations.wire.targets import Name
from archproof.store import records


class Progress(Output):
    stage: str = Field(description="`fetching`, `resolving`, `parsing`, `writing` and so on.")
    done: int
    total: int = Field(description="The files of this stage, or 0 if it does not count them.")


class JobFailure(Output):
    code: str
    message: str


class Job(Output):
    job_id: str
    kind: Literal["index", "scan"]
    repo_id: str
    state: records.JobState
    cause: str = Field(description="`request`, `push`, `schedule`, `check`, `spec` or `provider`.")
    actor: str
    ref: str | None = absent()
    created_at: str
    finished_at: str | None = absent()
    attempts: int
    progress: Progress | None = absent("While it runs.")
    commit: str | None = absent()
    files: int | None = absent()
    facts: int | None = absent()
    files_parsed: int = Field(description="Parses that the cache could not spare.")
    scan_id: str | None = absent()
    failure: JobFailure | None = absent("Why it failed.")

    @staticmethod
    def fields_of(job: records.Job) -> dict[str, object]:
        progress = {"stage": job.stage, "done": job.done, "total": job.total}
        return {
            **job._asdict(),
            "progress": progress if job.stage and job.state == "running" else None,
            "failure": {"code": job.error_code, "message": job.error} if job.error_code else None,
        }


class GetJobRequest(Request):
    job_id: Name
    wait_seconds: int = Field(0, ge=0, le=600, description="How long to wait for it to end.")


class JobResponse(Job, Response):
    pass


@operation()
def get_job(request: GetJobRequest, context: RequestContext) -> JobResponse:
    """Get the state and progress of an indexing job or a scan, and its cause if it failed."""
    job = context.services.store().get(records.Job, request.job_id)
    if job is None or not context.caller.may_see(job.repo_id):
        raise ArchproofError("unknown_job", f"unknown job '{request.job_id}'")
    return JobResponse.model_validate(
        Job.fields_of(wait_for(context.services, job, request.wait_seconds))
    )


class ListJobsRequest(HistoryRequest):
    only_open: bool = Field(False, description="Only those that are queued or running.")


class ListJobsResponse(PagedResponse):
    jobs: list[Job]


@operation()
def list_jobs(request: ListJobsRequest, context: RequestContext) -> ListJobsResponse:
    """List recent indexing jobs and scans, newest first."""
    page, cursor = request.newest(context, records.Job, records.OPEN if request.only_open else None)
    jobs = [Job.model_validate(Job.fields_of(job)) for job in page]
    return ListJobsResponse(jobs=jobs, next_cursor=cursor)


class Event(Output):
    event_id: str
    at: str
    actor: str = Field(description="The name of the token.")
    action: str = Field(description="Such as `waiver.create` or `repository.add`.")
    repo_id: str = Field(description="Empty if it concerns every repository.")
    subject: str
    detail: str


class AuditResponse(PagedResponse):
    events: list[Event]


@operation()
def list_audit_events(request: HistoryRequest, context: RequestContext) -> AuditResponse:
    """List who changed what and when, newest first: the registry, schedules, and the waivers and
    baselines that the store holds."""
    page, cursor = request.newest(context, records.Event)
    waived = [event for event in page if event.action.startswith("waiver.")]
    hidden = {name: hidden_names(context, name) for name in {event.repo_id for event in waived}}
    left_out = {event for event in waived if hidden[event.repo_id].occur_in_id(event.subject)}
    events = [Event(**event._asdict()) for event in page if event not in left_out]
    return AuditResponse(events=events, next_cursor=cursor)
