"""One repository, reduced to what a review shows of it."""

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


class Brief(NamedTuple):
    violation_id: str
    type: str
    invariant: str
    message: str
    owner: str | None
    file: str
    line: int
    source_line: str
    suppressed_by: str | None


class Standing(NamedTuple):
    commit: str | None  # for a working tree, the commit that it started from
    working_tree: bool
    spec_hash: str
    rules: int
    files: int
    files_without_rule: int
    violations: list[Brief]  # those that count come first
    doubts: list[str]
    warnings: list[str]
    waivers: dict[str, Waiver]
    contracts: list[str]
    diagram: Diagram
    depends_on_hidden: bool  # on repositories that the caller may not see


def standing_of(context: RequestContext, revision: Revision) -> Standing:
    judged = check_for_caller(context, revision, CheckOptions(read_all=True))
    verdict = judged.verdict
    if verdict.failure and not verdict.withheld:
        raise verdict.failure
    git = revision.checkout.git
    return Standing(
        revision.commit or (git.find_commit("HEAD") if git else None),
        revision.commit is None,
        judged.spec.digest,
        verdict.coverage.rules_checked,
        verdict.coverage.files,
        _files_without_rule(judged),
        [
            *(_brief(judged, violation, None) for violation in verdict.violations),
            *(
                _brief(judged, suppressed.violation, suppressed.by)
                for suppressed in verdict.suppressed
            ),
        ],
        verdict.coverage.doubts,
        [warning.message for warning in verdict.warnings],
        dict(judged.exemptions.waivers),
        sorted(judged.spec.contracts),
        component_diagram(context, judged),
        NOT_KNOWN in verdict.warnings,
    )


def _brief(judged: Check, violation: Violation, suppressed_by: str | None) -> Brief:
    first, revision = violation.first, judged.revision
    return Brief(
        violation.id,
        violation.type,
        violation.block,
        judged.judgement.findings[violation.id].message,
        violation.owner,
        first.file,
        first.fact.line,
        revision.line(first.file, first.fact.line).strip()[:200],
        suppressed_by,
    )


def _files_without_rule(judged: Check) -> int:
    """The code files in no component, or in one that no rule or contract speaks of."""
    entities, spec = judged.judgement.evidence.entities, judged.spec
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
    return sum(ruled.isdisjoint(owners) for owners in entities.outline.owners.values())
