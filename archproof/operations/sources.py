"""onboard_repos and list_sources."""

from collections import Counter
from typing import Literal, Self

from pydantic import Field, model_validator

from archproof.engine.context import RequestContext
from archproof.engine.jobs import LONGEST_WAIT_SECONDS
from archproof.engine.schedules import next_run
from archproof.onboarding.sources.listing import candidates_of, kind_of, location_of_source
from archproof.onboarding.sources.planning import Status, plan
from archproof.onboarding.sources.running import carry_out, first_failure, record_outcome, remember
from archproof.operations.registry import operation
from archproof.operations.wire.base import Output, Request, Response, absent
from archproof.operations.wire.paging import PagedRequest, PagedResponse
from archproof.operations.wire.targets import Name
from archproof.store.records import EVERY_REPOSITORY, Source, SourceKind, SourceMember


class OnboardRequest(Request):
    source: Name = Field(
        description="The URL of a GitHub organisation or user, or of a GitLab group; a folder of"
        " checkouts; or a file with one git URL on each line."
    )
    urls: list[str] | None = Field(
        None, max_length=100_000, description="The lines of that file, if a server cannot read it."
    )
    host_kind: Literal["github", "gitlab"] | None = Field(
        None, description="Needed for any host but github.com and gitlab.com."
    )
    site_path: str | None = Field(
        None,
        max_length=200,
        description="For a GitLab below the top of its host, such as `gitlab`.",
    )
    include: list[Name] | None = Field(
        None, max_length=1000, description="Only paths that end in one of these, such as `shop-*`."
    )
    exclude: list[Name] | None = Field(None, max_length=1000)
    forks: bool | None = Field(None, description="Take forks too. By default they are skipped.")
    cron: str | None = Field(
        None,
        max_length=200,
        description="When the scheduler repeats this, in UTC. Empty for never.",
    )
    dry_run: bool = Field(False, description="Only say what would be done.")
    wait: bool = Field(
        True, description="Wait up to ten minutes for the workers, if there are any."
    )

    @model_validator(mode="after")
    def _can_be_repeated(self) -> Self:
        if self.cron and self.urls is not None:
            raise ValueError("a list that is sent as `urls` cannot be read again on a schedule")
        return self


class Onboarded(Output):
    name: str = Field(description="Its path on its host, or below the folder.")
    status: Status = Field(
        description="`planned` in a dry run. `gone`: it is registered, and no longer listed."
    )
    reason: str | None = absent("Why it is indexed or skipped, or why it failed.")
    repo_id: str | None = absent()
    previous_commit: str | None = absent("If its job ends at this commit, it is unchanged.")
    job_id: str | None = absent()


class OnboardResponse(Response):
    source: str
    summary: dict[str, int] = Field(description="How many repositories have each status.")
    repositories: list[Onboarded]


@operation("write")
def onboard_repos(request: OnboardRequest, context: RequestContext) -> OnboardResponse:
    """Index all the repositories of an organisation, a group, a folder or a list. Call it again to
    resume, and to take in new commits and new or renamed repositories. One that fails stops no
    other, and none is ever removed. An option that is left out keeps its last value."""
    context.caller.require_every_repository("onboard an organisation")
    source = _source(request, context)
    steps = plan(context, source, candidates_of(context.caller, source, request.urls))
    if not request.dry_run:
        detail = f"on the schedule {source.cron}" if source.cron else ""
        event = context.event(EVERY_REPOSITORY, "source.change", source.location, detail)
        context.services.store().change(Source, source.key, lambda _: source, event)
        remember(context, source, steps)
        steps = carry_out(context, steps, LONGEST_WAIT_SECONDS if request.wait else 0)
        record_outcome(context, source, first_failure(steps))
    return OnboardResponse(
        source=source.location,
        summary=Counter[str](step.status for step in steps),
        repositories=[Onboarded(**step._asdict()) for step in steps],
    )


def _source(request: OnboardRequest, context: RequestContext) -> Source:
    is_sent = request.urls is not None
    location = (
        f"list:{request.source}" if is_sent else location_of_source(context.caller, request.source)
    )
    stored = context.services.store().get(Source, location)
    kind = "list" if is_sent else kind_of(location, request.host_kind or (stored and stored.kind))
    source = (stored or Source(location, kind))._replace(kind=kind)
    if request.include is not None:
        source = source._replace(include=tuple(request.include))
    if request.exclude is not None:
        source = source._replace(exclude=tuple(request.exclude))
    if request.forks is not None:
        source = source._replace(forks=request.forks)
    if request.site_path is not None:
        source = source._replace(site_path=request.site_path.lower().strip("/"))
    if request.cron is not None:
        due = next_run(request.cron, context.services.now()) if request.cron else None
        source = source._replace(cron=request.cron or None, next_run_at=due)
    return source


class SourceEntry(Output):
    source: str
    kind: SourceKind
    include: list[str]
    exclude: list[str]
    forks: bool
    cron: str | None = absent()
    next_run_at: str | None = absent()
    last_run_at: str | None = absent()
    last_error: str | None = absent("The first failure of that run. `list_jobs` has the workers'.")
    gone: list[str] = Field(description="The registered repositories that it no longer lists.")


class ListSourcesResponse(PagedResponse):
    sources: list[SourceEntry]


@operation()
def list_sources(request: PagedRequest, context: RequestContext) -> ListSourcesResponse:
    """List the organisations, groups, folders and lists that were onboarded, each with its options,
    its schedule, how its last run ended and the repositories that have gone from it."""
    context.caller.require_every_repository("list the sources")
    store = context.services.store()
    unlisted = [m for m in store.find(SourceMember) if m.gone_at and store.registration(m.repo_id)]

    def entry(source: Source) -> SourceEntry:
        gone = sorted(member.repo_id for member in unlisted if member.source_id == source.key)
        shown = {"source": source.location, "last_error": source.error, "gone": gone}
        return SourceEntry.model_validate(source._asdict() | shown)

    page, cursor = request.page(store.find(Source), lambda source: source.key)
    return ListSourcesResponse(sources=list(map(entry, page)), next_cursor=cursor)
