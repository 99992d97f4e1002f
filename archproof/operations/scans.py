"""scan_repo, list_scans and manage_schedule."""

from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, model_validator

from archproof.engine.context import Caller, RequestContext
from archproof.engine.jobs import LONGEST_WAIT_SECONDS, require_no_failure, wait_for
from archproof.engine.notifications import allowed_receiver
from archproof.engine.repositories import require_registered
from archproof.engine.running import start
from archproof.engine.schedules import next_run
from archproof.engine.visibility import HiddenNames, hidden_names
from archproof.model.errors import ArchproofError
from archproof.operations.registry import operation
from archproof.operations.wire.base import Output, Response, absent
from archproof.operations.wire.history import HistoryRequest
from archproof.operations.wire.map_drift import ArchitectureChange, architecture_changes
from archproof.operations.wire.paging import PagedResponse
from archproof.operations.wire.targets import Name, RepoRequest
from archproof.store import records


class Scan(Output):
    scan_id: str
    repo_id: str
    job_id: str
    schedule_id: str | None = absent()
    scanned_at: str
    commit: str | None = absent()
    passed: bool
    no_spec: bool = Field(False, description="Nothing was judged: it neither passed nor failed.")
    summary: dict[str, int] = Field(description="The length of each list of drift.")
    new_drift: list[str] = Field(description="Violation ids, against the last scan that ran.")
    existing_drift: list[str]
    resolved_drift: list[str]
    architecture_drift: list[ArchitectureChange] = Field(
        description="What appeared on the map or went, at this repository's services."
    )
    suppressed: int = Field(description="How many of the violations are waived or baselined.")
    doubts: int = Field(description="How many gaps could hide a violation; see `check_repo`.")
    expiring_waivers: list[str] = Field(description="Those that have ended, or do in 14 days.")
    failure: str | None = absent("Why the repository could not be scanned.")
    notification: str | None = absent("`delivered`, or why it was not.")

    @classmethod
    def of(cls, scan: records.Scan, hidden: HiddenNames, caller: Caller) -> "Scan":
        """A scan sees every repository, so an id may name something that the caller may not see."""
        lists = {f"{name}_drift": getattr(scan, name) for name in ("new", "existing", "resolved")}
        summary = {name: len(identifiers) for name, identifiers in lists.items()}
        shown = {
            name: [identifier for identifier in identifiers if not hidden.occur_in_id(identifier)]
            for name, identifiers in (*lists.items(), ("expiring_waivers", scan.expiring_waivers))
        }
        changes = architecture_changes(scan.architecture_drift(caller.repo_ids))
        return cls(
            **scan._asdict() | shown,
            summary=summary,
            architecture_drift=changes,
            failure=scan.error,
        )


class ScanRequest(RepoRequest):
    wait: bool = Field(True, description="Wait up to ten minutes for the job.")


class ScanResponse(Response):
    job_id: str
    state: records.JobState
    scan: Scan | None = absent("Once the job has ended.")


@operation("write")
def scan_repo(request: ScanRequest, context: RequestContext) -> ScanResponse:
    """Scan a registered repository now: fetch and index the branch that it follows, and add to its
    history which violations are new, existing and resolved since its last scan, and what
    appeared on the map or went."""
    if request.repo and request.repo.ref:
        raise ArchproofError("invalid_request", "a scan takes no `ref`; `list_drift` compares any")
    named = request.repo_id or (request.repo.repo_id if request.repo else None)
    entry = require_registered(context, named or request.repository(context).repo_id)
    job = start(context, records.JobRequest("scan", entry.repo_id))
    job = wait_for(context.services, job, LONGEST_WAIT_SECONDS if request.wait else 0)
    require_no_failure(job)
    record = context.services.store().get(records.Scan, job.scan_id) if job.scan_id else None
    scan = (
        Scan.of(record, hidden_names(context, record.repo_id), context.caller) if record else None
    )
    return ScanResponse(job_id=job.job_id, state=job.state, scan=scan)


class ListScansResponse(PagedResponse):
    scans: list[Scan]


@operation()
def list_scans(request: HistoryRequest, context: RequestContext) -> ListScansResponse:
    """List the history of drift scans, newest first."""
    page, cursor = request.newest(context, records.Scan)
    hidden = {name: hidden_names(context, name) for name in {scan.repo_id for scan in page}}
    scans = [Scan.of(scan, hidden[scan.repo_id], context.caller) for scan in page]
    return ListScansResponse(scans=scans, next_cursor=cursor)


class ScheduleRequest(HistoryRequest):
    action: Literal["create", "list", "update", "delete"] = "create"
    schedule_id: Name | None = Field(None, description="For `update` and `delete`.")
    cron: Name | None = Field(
        None, description="In UTC, such as `0 6 * * 1-5`. A sixth field gives the seconds."
    )
    notify_url: str | None = Field(
        None,
        max_length=4096,
        description="Gets a signed POST for each scan that has news. Empty for none.",
    )

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        need = {"create": "cron", "update": "schedule_id", "delete": "schedule_id"}.get(self.action)
        if need and not getattr(self, need):
            raise ValueError(f"the action '{self.action}' needs `{need}`")
        return self

    @property
    def only_reads(self) -> bool:
        return self.action == "list"


class Schedule(Output):
    schedule_id: str
    repo_id: str | None = Field(description="Null for every repository.")
    cron: str
    next_run_at: str
    created_by: str
    notify_host: str | None = absent("The rest of the URL may be a secret.")

    @classmethod
    def of(cls, record: records.Schedule) -> "Schedule":
        host = urlsplit(record.notify_url).hostname if record.notify_url else None
        return cls(**record._asdict() | {"repo_id": record.repo_id or None}, notify_host=host)


class ScheduleResponse(PagedResponse):
    schedule_id: str | None = absent("Not for `list`.")
    schedules: list[Schedule] = Field(description="The one that was changed, or those listed.")


@operation("write")
def manage_schedule(request: ScheduleRequest, context: RequestContext) -> ScheduleResponse:
    """Create, list, update or delete a schedule of drift scans, for one repository or for all. A
    running `archproof scheduler` follows the change within a second."""
    if request.action == "list":
        page, cursor = request.newest(context, records.Schedule)
        return ScheduleResponse(
            schedules=[Schedule.of(schedule) for schedule in page], next_cursor=cursor
        )
    old = None if request.action == "create" else _existing(request, context)
    new = old if old and request.action == "delete" else _changed(request, context, old)
    event = context.event(new.repo_id, f"schedule.{request.action}", new.key, new.cron)
    kept = None if request.action == "delete" else new
    context.services.store().change(
        records.Schedule, new.key, lambda now: kept if now or not old else None, event
    )
    return ScheduleResponse(schedule_id=new.key, schedules=[Schedule.of(new)], next_cursor=None)


def _existing(request: ScheduleRequest, context: RequestContext) -> records.Schedule:
    schedule = context.services.store().get(records.Schedule, request.schedule_id or "")
    if schedule is None or not context.caller.may_see(schedule.repo_id):
        raise ArchproofError("unknown_schedule", f"unknown schedule '{request.schedule_id}'")
    if request.repo_id not in (None, schedule.repo_id):
        raise ArchproofError("invalid_request", "a schedule keeps its repository; create another")
    return schedule


def _changed(
    request: ScheduleRequest, context: RequestContext, old: records.Schedule | None
) -> records.Schedule:
    if old is None:
        if request.repo_id:
            require_registered(context, request.repo_id)
        else:
            context.caller.require_every_repository("schedule scans of all of them")
        repo_id = request.repo_id or records.EVERY_REPOSITORY
        old = records.Schedule(records.new_id("schedule"), repo_id, "", "", context.caller.actor)
    if request.notify_url:
        allowed_receiver(request.notify_url)
        visible = context.caller.repo_ids
        old = old._replace(notify_sees=None if visible is None else tuple(sorted(visible)))
    cron = request.cron or old.cron
    url = old.notify_url if request.notify_url is None else request.notify_url or None
    return old._replace(
        cron=cron, next_run_at=next_run(cron, context.services.now()), notify_url=url
    )
