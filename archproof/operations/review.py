"""org_review."""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from typing import Literal

from pydantic import Field

from archproof import __version__
from archproof.diagrams.ordering import tangles
from archproof.engine.context import RequestContext
from archproof.engine.links.organisation import indexed_organisation
from archproof.engine.map_drift.history import recent_drift
from archproof.engine.services import Services
from archproof.exemptions.instants import format_instant
from archproof.links.overview import RepositoryLink, links_between_repositories
from archproof.model.facts import Confidence
from archproof.operations.registry import operation
from archproof.operations.wire.base import Output, Request, Response, Warning, absent
from archproof.operations.wire.map_drift import ArchitectureChange, architecture_changes
from archproof.operations.wire.targets import Name
from archproof.operations.wire.verdicts import warnings_of
from archproof.review.reviewer import Reviewed, Reviewer
from archproof.review.summaries import RepositorySummary

Status = Literal["failing", "error", "unknown", "no_spec", "passing"]


class ReviewRequest(Request):
    spans_repositories = True

    repo_ids: list[Name] | None = Field(None, description="Review only these. By default all.")
    details: bool = Field(
        False, description="Also list each repository's violations, components and dependencies."
    )
    expiring_within_days: int = Field(30, ge=0, le=3650, description="Which waivers to list.")


class ReviewedViolation(Output):
    violation_id: str
    type: str
    invariant: str
    message: str
    owner: str | None
    file: str
    line: int
    source_line: str
    suppressed_by: str | None
    counted_in: str | None = absent("Another repository that reports it too, and counts it.")


class ReviewedEntity(Output):
    id: str
    kind: str
    note: str | None


class ReviewedDependency(Output):
    source: str = Field(serialization_alias="from")
    to: str
    places: int
    violating: bool


class RepositoryDetails(Output):
    violations: list[ReviewedViolation]
    entities: list[ReviewedEntity]
    dependencies: list[ReviewedDependency]
    doubts: list[str]
    warnings: list[str]


class ReviewedRepository(Output):
    repo_id: str
    status: Status = Field(
        description="`error`: it could not be checked, so nothing is known. `unknown`: no violation"
        " was seen, but repositories that are hidden from the token could change that."
        " `no_spec`: it is mapped and linked, and no spec judges it."
    )
    error: str | None = absent()
    stale: str | None = absent("Why the last attempt to index it failed.")
    indexed_at: str | None = absent()
    commit: str | None = absent()
    working_tree: bool = Field(False, description="Files on disk were read, on top of `commit`.")
    spec_hash: str | None = absent()
    rules: int = 0
    violations: int = Field(0, description="Each is counted in only one of the repositories.")
    counted_elsewhere: int = Field(0, description="It takes part in these too, and they fail it.")
    suppressed: int = 0
    doubts: int = Field(0, description="Gaps and unchecked rules that could hide a violation.")
    files: int = 0
    files_without_rule: int = Field(0, description="In no component that a rule speaks of.")
    contracts: list[str] = Field([], description="Those that its spec declares.")
    details: RepositoryDetails | None = absent()


class OwnerShare(Output):
    owner: str | None = Field(description="Null for components that name none.")
    violations: int
    repo_ids: list[str]


class Link(Output):
    source: str = Field(serialization_alias="from")
    to: str
    kind: str
    contract: str | None
    confidence: Confidence
    places: int


class TrendDay(Output):
    date: str
    violations: int
    new: int
    resolved: int


class ExpiringWaiver(Output):
    waiver_id: str
    repo_id: str
    owner: str
    reason: str
    expires_at: str
    expired: bool


class ReviewResponse(Response):
    tool_version: str
    reviewed_at: str
    repositories: list[ReviewedRepository]
    owners: list[OwnerShare] = Field(description="The most violations first.")
    links: list[Link] = Field(description="Calls, messages and libraries between repositories.")
    cycles: list[list[str]] = Field(description="Groups of repositories that reach each other.")
    trend: list[TrendDay] = Field(description="The last days on which a scan ran.")
    architecture_drift: list[ArchitectureChange] = Field(
        description="The newest 100 changes of the map in the last 30 days."
    )
    expiring_waivers: list[ExpiringWaiver] = Field(description="The earliest first.")
    unresolved_calls: int = Field(description="Each could be a link that is not shown.")
    warnings: list[Warning]


@operation()
def org_review(request: ReviewRequest, context: RequestContext) -> ReviewResponse:
    """Review every repository at once: violations by repository and owner, the links and cycles
    between repositories, the drift trend, waivers about to expire, stale or failed indexes, and
    how much code no rule covers. It checks each repository, so the first call can be slow."""
    reviewer, only = Reviewer(context), request.repo_ids
    reviewed = list(reviewer.repositories(only))
    summaries = {
        repository.repo_id: repository.summary for repository in reviewed if repository.summary
    }
    overview = links_between_repositories(indexed_organisation(context))
    links = [k for k in overview.links if not only or k.source in only or k.target in only]
    return ReviewResponse(
        tool_version=__version__,
        reviewed_at=format_instant(context.services.now()),
        repositories=[_repository(repository, request.details) for repository in reviewed],
        owners=_owners(summaries),
        links=_links(links),
        cycles=[c for c in _cycles(overview.links) if not only or set(only).intersection(c)],
        trend=[TrendDay(**day._asdict()) for day in reviewer.trend(only)],
        architecture_drift=architecture_changes(recent_drift(context, only)),
        expiring_waivers=_expiring(summaries, context.services, request.expiring_within_days),
        unresolved_calls=sum(counts.unresolved_calls for counts in overview.unresolved_counts),
        warnings=warnings_of(overview.warnings),
    )


def _repository(reviewed: Reviewed, with_details: bool) -> ReviewedRepository:
    repo_id, entry, summary, error, no_spec = reviewed
    stale, indexed_at = (entry.error, entry.indexed_at) if entry else (None, None)
    if summary is None:
        status: Status = "no_spec" if no_spec else "error"
        return ReviewedRepository(
            repo_id=repo_id, status=status, error=error, stale=stale, indexed_at=indexed_at
        )
    failing = [violation for violation in summary.violations if violation.suppressed_by is None]
    counting = sum(violation.counted_in is None for violation in failing)
    return ReviewedRepository(
        repo_id=repo_id,
        status="failing" if failing else "unknown" if summary.depends_on_hidden else "passing",
        stale=stale,
        indexed_at=indexed_at,
        commit=summary.commit,
        working_tree=summary.working_tree,
        spec_hash=summary.spec_hash,
        rules=summary.rules,
        violations=counting,
        counted_elsewhere=len(failing) - counting,
        suppressed=len(summary.violations) - len(failing),
        doubts=len(summary.doubts),
        files=summary.files,
        files_without_rule=summary.files_without_rule,
        contracts=summary.contracts,
        details=_details(summary) if with_details else None,
    )


def _details(summary: RepositorySummary) -> RepositoryDetails:
    nodes, edges = summary.diagram.nodes, summary.diagram.edges
    return RepositoryDetails(
        violations=[ReviewedViolation(**violation._asdict()) for violation in summary.violations],
        entities=[ReviewedEntity(id=node.id, kind=node.kind, note=node.note) for node in nodes],
        dependencies=[
            ReviewedDependency(source=e.source, to=e.target, places=e.weight, violating=e.violating)
            for e in edges
        ],
        doubts=summary.doubts,
        warnings=summary.warnings,
    )


def _owners(summaries: dict[str, RepositorySummary]) -> list[OwnerShare]:
    shares: dict[str | None, Counter[str]] = {}
    for repo_id, summary in summaries.items():
        for violation in summary.violations:
            if violation.suppressed_by is None and violation.counted_in is None:
                shares.setdefault(violation.owner, Counter())[repo_id] += 1
    owner_shares = (
        OwnerShare(owner=owner, violations=counts.total(), repo_ids=list(counts))
        for owner, counts in shares.items()
    )
    return sorted(owner_shares, key=lambda share: (-share.violations, share.owner or ""))


def _links(links: Sequence[RepositoryLink]) -> list[Link]:
    places: Counter[tuple[str, str, str, str | None, Confidence]] = Counter()
    for link in links:
        places[link.source, link.target, link.kind, link.contract, link.confidence] += link.places
    return [
        Link(source=source, to=to, kind=kind, contract=contract, confidence=sure, places=count)
        for (source, to, kind, contract, sure), count in places.items()
    ]


def _cycles(links: Sequence[RepositoryLink]) -> list[list[str]]:
    weights = {(link.source, link.target): 1 for link in links if link.confidence == "definite"}
    groups = tangles({name for pair in weights for name in pair}, weights)
    return sorted(sorted(group) for group in groups if len(group) > 1)


def _expiring(
    summaries: dict[str, RepositorySummary], services: Services, days: int
) -> list[ExpiringWaiver]:
    now = services.now()
    waivers = (
        ExpiringWaiver(
            waiver_id=waiver_id,
            repo_id=repo_id,
            owner=waiver.owner,
            reason=waiver.reason,
            expires_at=format_instant(waiver.expires_at),
            expired=waiver.expires_at <= now,
        )
        for repo_id, summary in summaries.items()
        for waiver_id, waiver in summary.waivers.items()
        if waiver.expires_at <= now + timedelta(days)
    )
    return sorted(waivers, key=lambda waiver: (waiver.expires_at, waiver.waiver_id))
