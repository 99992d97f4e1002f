"""list_drift."""

from datetime import datetime
from typing import Literal, Self

from pydantic import Field, model_validator

from archproof.engine.checking import CheckOptions, check_with
from archproof.engine.context import RequestContext
from archproof.engine.drift import DriftEntry, Side, compare
from archproof.engine.links.organisation import entry_for
from archproof.engine.map_drift.history import drift_during
from archproof.engine.map_drift.revisions import drift_between
from archproof.engine.revisions import Revision, revision_at
from archproof.engine.specs import lacks_spec, load_spec
from archproof.engine.stored_exemptions import stored_baseline, stored_baselines
from archproof.engine.visibility import hidden_names
from archproof.exemptions.baselines import parse_baseline
from archproof.exemptions.paths import baseline_names, baseline_path, is_baseline_name
from archproof.links.drift.values import MapDrift
from archproof.model import ids
from archproof.model.errors import ArchproofError, did_you_mean
from archproof.model.exemptions import Covered
from archproof.operations.registry import operation
from archproof.operations.wire.base import Output, Warning, absent
from archproof.operations.wire.map_drift import (
    ArchitectureChange,
    PeriodRequest,
    architecture_changes,
)
from archproof.operations.wire.paging import PagedRequest, PagedResponse
from archproof.operations.wire.targets import Name, RepoRequest

WORKING_TREE = "working_tree"
_EDGES_SHOWN = 100
_REF = f"A git ref, a named baseline (`baseline:NAME` if a ref has its name), or `{WORKING_TREE}`."


class DriftRequest(RepoRequest, PagedRequest, PeriodRequest):
    baseline_ref: Name | None = Field(None, description=f"{_REF} Give this or `since`.")
    current_ref: Name | None = Field(None, description=f"{_REF} By default, what `repo` names.")

    @model_validator(mode="after")
    def _has_one_start(self) -> Self:
        if not (self.baseline_ref or self.since):
            raise ValueError("the field 'baseline_ref' is required, or else 'since'")
        if self.since and (self.baseline_ref or self.current_ref):
            raise ValueError("give either refs or dates, not both")
        return self


class DriftEdge(Output):
    file: str
    target: str


class DriftPlace(Output):
    file: str


class Drift(Output):
    violation_id: str
    type: str
    invariant: str
    rule_id: str
    message: str
    detected: DriftPlace
    new_edges: list[DriftEdge] | None = absent(f"Up to {_EDGES_SHOWN} that make it new.")
    suppressed_by: Literal["waiver", "baseline"] | None = absent("It fails no check for now.")


class DriftResponse(PagedResponse):
    repo_id: str
    baseline_commit: str | None = absent()
    current_commit: str | None = absent()
    summary: dict[str, int] = Field(
        description="The length of each list of violations, over all pages."
    )
    new_drift: list[Drift] = Field(description="Has an offending edge that the baseline lacks.")
    existing_drift: list[Drift]
    resolved_drift: list[Drift]
    architecture_drift: list[ArchitectureChange] | None = absent(
        "The nodes and edges of the map that appeared or went. A named baseline holds no map."
    )
    warnings: list[Warning]


@operation()
def list_drift(request: DriftRequest, context: RequestContext) -> DriftResponse:
    """Compare the violations of two states of a repository: which are new, which both have, and
    which are resolved. The current state's spec judges both. Moving lines or renaming a file is
    not drift; a new offending dependency is, even where the same rule was already broken. It also
    lists the services, edges, datastores and outside hosts that appeared or went, each with the
    commit that caused it. The states are two refs, or two dates."""
    home = request.revision(context)
    period = request.period(context)
    refs = [request.baseline_ref, request.current_ref]
    if period:
        refs = [_commit_at(home, instant) if instant else None for instant in period]
    states = [_state(home, ref) for ref in refs]
    latest = states[1] if isinstance(states[1], Revision) else home
    is_only_mapped = lacks_spec(latest) and all(isinstance(state, Revision) for state in states)
    spec = None if is_only_mapped else load_spec(latest)

    def side(state: Revision | list[Covered]) -> Side:
        if not isinstance(state, Revision):
            return Side(state)
        if spec is None:
            return Side([], state)
        options = CheckOptions(historical=state is not latest)
        return Side.judged(state, check_with(context, state, spec, options).judgement)

    before, after = map(side, states)
    suppressed = after.judgement.verdict.suppressed if after.judgement else ()
    excuses = {entry.violation.id: entry.by for entry in suppressed}
    # A baseline's entry for a violation that the caller cannot see would read as resolved.
    hidden = hidden_names(context, home.repo_id)
    lists = {
        f"{name}_drift": [
            _drift(change, excuses.get(change.violation_id))
            for change in changes
            if not hidden.occur_in_covers([change.entry])
        ]
        for name, changes in compare(before, after, latest)._asdict().items()
        if name != "unknown"
    }
    map_drift = _map_drift(context, before.revision, after.revision, period)
    keyed: dict[str, Drift | MapDrift] = {
        f"{number}{entry.violation_id}": entry
        for number, entries in enumerate(lists.values())
        for entry in entries
    }
    keyed |= {f"{len(lists)}{ids.join(*change.subject)}": change for change in map_drift or ()}
    page, cursor = request.page(keyed, str)
    new, existing, resolved = (
        [entry for key in page if key[0] == number and isinstance(entry := keyed[key], Drift)]
        for number in "012"
    )
    changes = [change for key in page if isinstance(change := keyed[key], MapDrift)]
    coverage = after.judgement.verdict.coverage if after.judgement else None
    doubts = [*coverage.unjudged, *coverage.incomplete_reasons] if coverage else []
    warnings = [Warning(code="could_hide_drift", message=doubt) for doubt in doubts]
    if is_only_mapped:
        message = "No spec judges this repository, so only the changes of the map are listed"
        warnings.append(Warning(code="no_spec", message=message))
    return DriftResponse(
        repo_id=home.repo_id,
        baseline_commit=before.revision.commit if before.revision else None,
        current_commit=after.revision.commit if after.revision else None,
        summary={name: len(entries) for name, entries in lists.items()},
        new_drift=new,
        existing_drift=existing,
        resolved_drift=resolved,
        architecture_drift=None if map_drift is None else architecture_changes(changes),
        warnings=warnings,
        next_cursor=cursor,
    )


def _map_drift(
    context: RequestContext,
    old: Revision | None,
    new: Revision | None,
    period: tuple[datetime, datetime | None] | None,
) -> list[MapDrift] | None:
    """Only the history shows what other repositories' commits did, and only indexing keeps one."""
    if not (old and new):
        return None
    if period and (entry := entry_for(context, new.repository)):
        history = drift_during(context, *period)
        return [change for change in history if change.concerns({entry.repo_id})]
    return drift_between(context, old, new).drift


def _commit_at(home: Revision, instant: datetime) -> str:
    """The branch's last commit by then, or its first if it is younger."""
    git = home.checkout.require_git()
    walk = ("rev-list", "--first-parent", "--max-count=1", git.commit(home.commit or "HEAD"))
    first = git.line(*walk, "--max-parents=0")
    return git.line(*walk, f"--min-age={int(instant.timestamp())}") or first or "HEAD"


def _state(home: Revision, ref: str | None) -> Revision | list[Covered]:
    if ref is None:
        return home
    if ref == WORKING_TREE:
        return revision_at(home.repository._replace(default_ref=None))
    name = ref.removeprefix("baseline:")
    if (stored := stored_baseline(home.repository, name)) is not None:
        return stored
    content = home.read(baseline_path(name)) if is_baseline_name(name) else None
    git = home.checkout.git
    is_ref = name == ref and git is not None and git.find_commit(ref) is not None
    if content is not None:
        return parse_baseline(baseline_path(name), content)
    names = [baseline.name for baseline in stored_baselines(home.repository)]
    names += baseline_names(home.listing.files)
    hint = None if is_ref else did_you_mean(name, names)
    if hint or name != ref or git is None:
        message = f"unknown ref or baseline '{name}'" + (f"; {hint}" if hint else "")
        raise ArchproofError("unknown_ref", message)
    return revision_at(home.repository, ref)


def _drift(change: DriftEntry, excuse: Literal["waiver", "baseline"] | None) -> Drift:
    entry, edges = change.entry, change.new_edges[:_EDGES_SHOWN]
    return Drift(
        violation_id=change.violation_id,
        type=entry.type,
        invariant=ids.split(entry.violation)[0],
        rule_id=entry.rule_id,
        message=entry.message,
        detected=DriftPlace(file=entry.file),
        new_edges=[DriftEdge(file=file, target=target) for file, target in edges] or None,
        suppressed_by=excuse,
    )
