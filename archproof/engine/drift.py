"""Which violations are new, which were there before, and which are resolved."""

from collections.abc import Mapping
from typing import NamedTuple

from archproof.engine.exemptions import renames_up_to
from archproof.engine.revisions import Revision
from archproof.extract.renames import renames_between
from archproof.model import ids
from archproof.model.exemptions import Covered
from archproof.model.graph import Edge
from archproof.policy.covers import cover_in, overlaps, paths_in, recorded, renamed
from archproof.policy.findings import Finding
from archproof.policy.verdict import Judgement


class Side(NamedTuple):
    """The violations on one side of a comparison."""

    entries: list[Covered]
    revision: Revision | None = None  # None for a baseline, or an earlier scan
    judgement: Judgement | None = None

    @classmethod
    def judged(cls, revision: Revision, judgement: Judgement) -> "Side":
        return cls(
            [recorded(finding) for finding in judgement.findings.values()], revision, judgement
        )


class DriftEntry(NamedTuple):
    violation_id: str
    entry: Covered
    new_edges: tuple[Edge, ...] = ()


class Comparison(NamedTuple):
    new: list[DriftEntry]
    existing: list[DriftEntry]
    resolved: list[DriftEntry]
    unknown: list[DriftEntry]  # not found any more, while a rule could not be checked


def compare(before: Side, after: Side, latest: Revision) -> Comparison:
    def id_of(entry: Covered) -> str:
        return f"{ids.join('viol', latest.repo_id)}:{entry.violation}"

    moves = _renames(before, after, latest)
    old, now = renamed(cover_in(before.entries), moves), cover_in(after.entries)
    findings = after.judgement.findings if after.judgement else {}
    comparison = Comparison([], [], [], [])
    for entry in after.entries:
        new_edges = set(entry.edges) - old.get(tuple(ids.split(entry.rule)), frozenset())
        if new_edges and _really_offend(findings.get(id_of(entry)), new_edges):
            comparison.new.append(DriftEntry(id_of(entry), entry, tuple(sorted(new_edges))))
        else:
            comparison.existing.append(DriftEntry(id_of(entry), entry))
    is_whole = not (after.judgement and after.judgement.verdict.coverage.unjudged)
    gone = comparison.resolved if is_whole else comparison.unknown
    for entry in before.entries:
        if not overlaps(renamed(cover_in([entry]), moves), now):
            gone.append(DriftEntry(id_of(entry), entry))
    return comparison


def _renames(before: Side, after: Side, latest: Revision) -> Mapping[str, str]:
    paths = paths_in(cover_in(before.entries))
    if before.revision and after.revision:
        direct = renames_between(before.revision.source, after.revision.source, paths)
        # A file that was renamed and then rewritten is found only through the history.
        return renames_up_to(after.revision, paths - direct.keys()) | direct
    kept = paths_in(cover_in(after.entries)) if after.revision is None else set()
    return renames_up_to(latest, paths - kept)


def _really_offend(finding: Finding | None, edges: set[Edge]) -> bool:
    return finding is None or finding.involves_any(lambda fact: fact.edge in edges)
