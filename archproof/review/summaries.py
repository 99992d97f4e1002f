"""Reduces a check of one repository to what a review shows of it."""

from typing import NamedTuple

from archproof.diagrams.values import Diagram
from archproof.engine.checking import Check, CheckOptions
from archproof.engine.context import RequestContext
from archproof.engine.limited_checks import check_for_caller
from archproof.engine.revisions import Revision
from archproof.model.exemptions import Waiver
from archproof.model.violations import Violation
from archproof.onboarding.picture import component_diagram
from archproof.policy.limited import NOT_KNOWN
from archproof.spec.rules import DenyCycle, selectors_of


class ViolationSummary(NamedTuple):
    violation_id: str
    type: str
    invariant: str
    message: str
    owner: str | None
    file: str
    line: int
    source_line: str
    suppressed_by: str | None
    counted_in: str | None


class RepositorySummary(NamedTuple):
    commit: str | None  # for a working tree, the commit that it started from
    working_tree: bool
    spec_hash: str
    rules: int
    files: int
    files_without_rule: int
    violations: list[ViolationSummary]  # those that count come first
    doubts: list[str]
    warnings: list[str]
    waivers: dict[str, Waiver]
    contracts: list[str]
    diagram: Diagram
    depends_on_hidden: bool  # on repositories that the caller may not see


def summarise(context: RequestContext, revision: Revision) -> RepositorySummary:
    judged = check_for_caller(context, revision, CheckOptions(read_all=True))
    verdict = judged.verdict
    if verdict.failure and not verdict.withheld:
        raise verdict.failure
    git = revision.checkout.git
    violations = [_summarise_violation(judged, violation, None) for violation in verdict.violations]
    violations += (
        _summarise_violation(judged, entry.violation, entry.by) for entry in verdict.suppressed
    )
    return RepositorySummary(
        commit=revision.commit or (git.find_commit("HEAD") if git else None),
        working_tree=revision.commit is None,
        spec_hash=judged.spec.digest,
        rules=verdict.coverage.rules_checked,
        files=verdict.coverage.files,
        files_without_rule=_files_without_rule(judged),
        violations=violations,
        doubts=verdict.coverage.incomplete_reasons,
        warnings=[warning.message for warning in verdict.warnings],
        waivers=dict(judged.exemptions.waivers),
        contracts=sorted(judged.spec.contracts),
        diagram=component_diagram(context, judged),
        depends_on_hidden=NOT_KNOWN in verdict.warnings,
    )


def _summarise_violation(
    judged: Check, violation: Violation, suppressed_by: str | None
) -> ViolationSummary:
    first, revision = violation.first, judged.revision
    return ViolationSummary(
        violation_id=violation.id,
        type=violation.type,
        invariant=violation.block,
        message=judged.judgement.findings[violation.id].message,
        owner=violation.owner,
        file=first.file,
        line=first.fact.line,
        source_line=revision.line(first.file, first.fact.line).strip()[:200],
        suppressed_by=suppressed_by,
        counted_in=violation.counted_in,
    )


def _files_without_rule(judged: Check) -> int:
    """Counts the code files whose component no rule or contract mentions, nor their service."""
    entities, spec = judged.judgement.reader.entities, judged.spec
    is_on_services = any(rule.level != "components" for rule in spec.rules)
    in_services = judged.judgement.reader.searched if is_on_services else set()
    if any(isinstance(rule.body, DenyCycle) and not rule.body.among for rule in spec.rules):
        ruled = entities.components
    else:
        ruled = entities.select(
            *(selector for rule in spec.rules for selector in selectors_of(rule.body))
        )
        ruled |= {
            name
            for name, declared in entities.outline.components.items()
            if (component := spec.components[declared]).implements
            or component.consumes
            or component.handles
        }
    files = entities.outline.owners.items()
    return sum(ruled.isdisjoint(owners) and path not in in_services for path, owners in files)
