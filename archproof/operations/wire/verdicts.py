"""A verdict on the wire."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, get_args

from pydantic import Field

from archproof.engine.approvals import APPROVAL_CODES
from archproof.engine.checking import Check
from archproof.languages import extractor_of
from archproof.model import facts, violations
from archproof.model.graph import FileRecord
from archproof.operations.wire.base import Error, Output, Response, Warning, absent
from archproof.operations.wire.violations import Presenter, Violation

_ALWAYS_COUNTED = ("flow_violation", "reach_violation", "workflow_violation")


class Gap(Output):
    kind: facts.GapKind
    file: str
    line: int | None
    message: str
    could_hide_violation: bool = Field(description="A rule depends on this file's facts.")

    @classmethod
    def of(cls, gap: facts.Gap, could_hide_violation: bool) -> "Gap":
        return cls(
            kind=gap.kind,
            file=gap.file,
            line=gap.line,
            message=gap.message,
            could_hide_violation=could_hide_violation,
        )


class RuleNote(Output):
    rule_id: str
    reason: str
    could_hide_violation: bool = Field(description="If so, a strict check cannot pass.")


class Coverage(Output):
    """What the verdict rests on. The four counts of files add up to `files_checked`."""

    files_read: int
    files_partly_read: int
    files_skipped: int
    files_not_needed: int = Field(description="No rule depends on them, so they were not parsed.")
    unresolved_imports: list[Gap]
    gaps: list[Gap] = Field(description="All else that could not be read.")
    unowned_files: list[str] = Field(description="Code in no component.")
    empty_components: list[str]
    rules_checked: int
    rules_without_evidence: list[RuleNote]
    unchecked_rules: list[RuleNote] = Field(description="Stated in the spec, and not enforced.")
    calls_left_out: bool = Field(description="Every rule on flows has `ignore calls`.")

    @classmethod
    def of(cls, coverage: violations.Coverage) -> "Coverage":
        gaps = [Gap.of(gap, could_hide_violation=True) for gap in coverage.gaps]
        gaps += [Gap.of(gap, could_hide_violation=False) for gap in coverage.harmless_gaps]
        return cls(
            files_read=coverage.read,
            files_partly_read=coverage.partly_read,
            files_skipped=coverage.skipped,
            files_not_needed=coverage.not_needed,
            unresolved_imports=[gap for gap in gaps if gap.kind == "unresolved_import"],
            gaps=[gap for gap in gaps if gap.kind != "unresolved_import"],
            unowned_files=list(coverage.unowned_files),
            empty_components=list(coverage.empty_components),
            rules_checked=coverage.rules_checked,
            calls_left_out=coverage.calls_left_out,
            rules_without_evidence=[
                RuleNote(**n._asdict()) for n in coverage.rules_without_evidence
            ],
            unchecked_rules=[RuleNote(**note._asdict()) for note in coverage.unchecked],
        )


class Summary(Output):
    files_checked: int = Field(description="The code files in scope.")
    facts_emitted: int
    violations: int = Field(description="All of them, even if `limit` cut the list short.")
    suppressed: int
    existing: int | None = absent("In a diff: the violations that the base has too.")
    violations_by_type: dict[str, int]
    components_touched: list[str] = Field(description="Those that take part in a violation.")


class DebugLine(Output):
    extractor: str
    stage: str
    message: str
    file: str


class Pinned(Output):
    commit: str
    snapshot: str


class Verdict(Response):
    passed: bool
    repo_id: str
    commit: str | None = absent("The commit that was read, unless it was the working tree.")
    base_commit: str | None = absent()
    snapshots: dict[str, Pinned] | None = absent("By repository: the indexed state that was used.")
    summary: Summary
    violations: list[Violation]
    contract_violations: list[Violation]
    workflow_violations: list[Violation]
    change_violations: list[Violation]
    suppressed: list[Violation] = Field(description="Waived or baselined. They fail nothing.")
    warnings: list[Warning]
    requires_architecture_approval: bool | None = absent(
        "In a diff: it may loosen the spec, or adds to the waivers or the baseline. See `warnings`."
    )
    coverage: Coverage
    extractor_debug: list[DebugLine] | None = absent()
    error: Error | None = absent(
        "Set if a rule had nothing to check, or `strict` or `require_ast` found a gap."
    )


def verdict_fields(
    check: Check, limit: int | None = None, with_scripts: bool = False, debug: bool = False
) -> dict[str, Any]:
    """Returns the fields of `Verdict`, for it or a response that extends it."""
    verdict, presenter = check.verdict, Presenter(check, with_scripts)
    by_type = Counter(violation.type for violation in verdict.violations)
    summary = Summary(
        files_checked=verdict.coverage.files,
        facts_emitted=verdict.coverage.facts,
        violations=len(verdict.violations),
        suppressed=len(verdict.suppressed),
        existing=len(verdict.existing) if check.base else None,
        violations_by_type={**dict.fromkeys(_ALWAYS_COUNTED, 0), **dict(sorted(by_type.items()))},
        components_touched=components_in(check, verdict.violations),
    )
    lists: dict[str, list[Violation]] = {name: [] for name in get_args(violations.ListName)}
    for violation in verdict.violations[:limit]:
        lists[violation.listed_in].append(presenter.violation(violation))
    return {
        "passed": verdict.passed,
        "repo_id": check.graph.repo_id,
        "commit": check.revision.commit,
        "base_commit": check.base.commit if check.base else None,
        "snapshots": {p.repo_id: Pinned(commit=p.commit, snapshot=p.snapshot) for p in check.pins}
        or None,
        "summary": summary,
        **lists,
        "suppressed": [
            presenter.violation(suppressed.violation) for suppressed in verdict.suppressed[:limit]
        ],
        "warnings": warnings_of(verdict.warnings),
        "requires_architecture_approval": check.base
        and any(warning.code in APPROVAL_CODES for warning in verdict.warnings),
        "coverage": Coverage.of(verdict.coverage),
        "extractor_debug": list(_debug_lines(check)) if debug else None,
        "error": verdict.failure and verdict.failure.as_json(),
    }


def warnings_of(notices: Iterable[violations.Notice]) -> list[Warning]:
    return [Warning(**notice._asdict()) for notice in notices]


def gap_warnings(gaps: Iterable[facts.Gap]) -> list[Warning]:
    return [
        Warning(code=gap.kind, message=gap.message, file=gap.file, line=gap.line) for gap in gaps
    ]


def components_in(check: Check, listed: Iterable[violations.Violation]) -> list[str]:
    names: set[str | None] = set()
    for violation in listed:
        names.update(
            violation.members, *((hop.fact.subject, hop.fact.target) for hop in violation.hops)
        )
    return sorted(name for name in names if name and name in check.graph.outline.components)


def _debug_lines(check: Check) -> Iterator[DebugLine]:
    paths = check.scope if check.scope is not None else check.judgement.reader.records
    for record in check.graph.records(sorted(paths), facts.DEPENDENCY_KINDS).values():
        extractor = extractor_of(record.path)
        for stage, message in _stages(record):
            yield DebugLine(extractor=extractor, stage=stage, message=message, file=record.path)


def _stages(record: FileRecord) -> Iterator[tuple[str, str]]:
    distinct = dict.fromkeys(placed.fact for placed in record.facts)
    yield "ast_query", f"{record.status.replace('_', ' ').capitalize()}: {len(distinct)} fact(s)"
    for fact in distinct:
        target = fact.target_file or fact.technology or f"the package {fact.package}"
        how = f"{fact.confidence}, {fact.strategy}"
        yield "resolve", f"Line {fact.line}: {fact.evidence} -> {target} ({how})"
    for gap in record.gaps:
        yield "gap", f"Line {gap.line}: {gap.message}" if gap.line else gap.message
