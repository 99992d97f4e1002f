"""list_drift."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from pydantic import Field

from archproof.engine.checking import CheckOptions, check_with
from archproof.engine.exemptions import renames_up_to
from archproof.engine.host import Host
from archproof.engine.trees import Tree
from archproof.exemptions.baselines import parse_baseline
from archproof.exemptions.paths import baseline_names, baseline_path, is_baseline_name
from archproof.ingest.renames import renames_between
from archproof.model import ids
from archproof.model.errors import ArchproofError, did_you_mean
from archproof.model.exemptions import Covered
from archproof.model.graph import Edge
from archproof.operations.registry import operation
from archproof.operations.wire.base import Output, Warning, absent
from archproof.operations.wire.paging import PagedRequest, PagedResponse
from archproof.operations.wire.targets import Name, RepoRequest
from archproof.policy.covers import cover_in, overlaps, paths_in, recorded, renamed
from archproof.policy.findings import Finding
from archproof.policy.verdict import Judgement

WORKING_TREE = "working_tree"
_EDGES_SHOWN = 100
_REF = f"A git ref, a named baseline (`baseline:NAME` if a ref has its name), or `{WORKING_TREE}`."


class DriftRequest(RepoRequest, PagedRequest):
    baseline_ref: Name = Field(description=_REF)
    current_ref: Name | None = Field(None, description=f"{_REF} By default, what `repo` names.")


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
    summary: dict[str, int] = Field(description="The length of each list, over all pages.")
    new_drift: list[Drift] = Field(description="Has an offending edge that the baseline lacks.")
    existing_drift: list[Drift]
    resolved_drift: list[Drift]
    warnings: list[Warning]


class _Side(NamedTuple):
    entries: list[Covered]
    tree: Tree | None = None  # None for a named baseline
    judgement: Judgement | None = None


@operation()
def list_drift(request: DriftRequest, host: Host) -> DriftResponse:
    """Compare the violations of two states of a repository: which are new, which both have, and
    which are resolved. The current state's spec judges both. Moving lines or renaming a file is
    not drift; a new offending dependency is, even where the same rule was already broken."""
    home = request.tree(host)
    states = [_state(home, ref) for ref in (request.baseline_ref, request.current_ref)]
    latest = states[1] if isinstance(states[1], Tree) else home
    spec = latest.spec()

    def side(state: Tree | list[Covered]) -> _Side:
        if not isinstance(state, Tree):
            return _Side(state)
        options = CheckOptions(historical=state is not latest)
        judgement = check_with(host, state, spec, options).judgement
        return _Side([recorded(each) for each in judgement.findings.values()], state, judgement)

    before, after = map(side, states)
    lists = _compare(home.repository.repo_id, before, after, _renames(before, after, latest))
    rows = [(name, each) for name, entries in lists.items() for each in entries]
    order = list(lists)
    page, cursor = request.page(rows, lambda row: f"{order.index(row[0])}{row[1].violation_id}")
    new, existing, resolved = ([each for kind, each in page if kind == name] for name in lists)
    doubts = after.judgement.verdict.coverage.doubts if after.judgement else []
    return DriftResponse(
        repo_id=home.repository.repo_id,
        baseline_commit=before.tree.commit if before.tree else None,
        current_commit=after.tree.commit if after.tree else None,
        summary={name: len(entries) for name, entries in lists.items()},
        new_drift=new,
        existing_drift=existing,
        resolved_drift=resolved,
        warnings=[Warning(code="could_hide_drift", message=each) for each in doubts],
        next_cursor=cursor,
    )


def _state(home: Tree, ref: str | None) -> Tree | list[Covered]:
    if ref is None:
        return home
    if ref == WORKING_TREE:
        return Tree.at(home.repository._replace(default_ref=None))
    name = ref.removeprefix("baseline:")
    content = home.read(baseline_path(name)) if is_baseline_name(name) else None
    git = home.repository.checkout.git
    is_ref = name == ref and git is not None and git.find_commit(ref) is not None
    if content is not None:
        return parse_baseline(baseline_path(name), content)
    hint = None if is_ref else did_you_mean(name, baseline_names(home.source.listing.files))
    if hint or name != ref or git is None:
        message = f"unknown ref or baseline '{name}'" + (f"; {hint}" if hint else "")
        raise ArchproofError("unknown_ref", message)
    return Tree.at(home.repository, ref)


def _renames(before: _Side, after: _Side, latest: Tree) -> Mapping[str, str]:
    paths = paths_in(cover_in(before.entries))
    if before.tree and after.tree:
        direct = renames_between(before.tree.source, after.tree.source, paths)
        # A file that was renamed and then rewritten is found only through the history.
        return renames_up_to(after.tree, paths - direct.keys()) | direct
    kept = paths_in(cover_in(after.entries)) if after.tree is None else set()
    return renames_up_to(latest, paths - kept)


def _compare(
    repo_id: str, before: _Side, after: _Side, moves: Mapping[str, str]
) -> dict[str, list[Drift]]:
    old, now = renamed(cover_in(before.entries), moves), cover_in(after.entries)
    findings = after.judgement.findings if after.judgement else {}
    suppressed = after.judgement.verdict.suppressed if after.judgement else ()
    excuses = {each.violation.id: each.by for each in suppressed}
    lists: dict[str, list[Drift]] = {"new_drift": [], "existing_drift": [], "resolved_drift": []}
    for entry in after.entries:
        drift = _drift(repo_id, entry)
        drift.suppressed_by = excuses.get(drift.violation_id)
        fresh = set(entry.edges) - old.get(tuple(ids.split(entry.rule)), frozenset())
        if fresh and _really_offend(findings.get(drift.violation_id), fresh):
            drift.new_edges = [DriftEdge(file=a, target=b) for a, b in sorted(fresh)[:_EDGES_SHOWN]]
        lists["new_drift" if drift.new_edges else "existing_drift"].append(drift)
    for entry in before.entries:
        if not overlaps(renamed(cover_in([entry]), moves), now):
            lists["resolved_drift"].append(_drift(repo_id, entry))
    return lists


def _really_offend(finding: Finding | None, edges: set[Edge]) -> bool:
    return finding is None or finding.involves_any(lambda fact: fact.edge in edges)


def _drift(repo_id: str, entry: Covered) -> Drift:
    return Drift(
        violation_id=f"{ids.join('viol', repo_id)}:{entry.violation}",
        type=entry.type,
        invariant=ids.split(entry.violation)[0],
        rule_id=entry.rule_id,
        message=entry.message,
        detected=DriftPlace(file=entry.file),
    )
