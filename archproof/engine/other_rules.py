"""Judges a change by the rules that it is not written against: its base's, and its target's.

The base's rules show what the change excuses itself from. The target's show what an old branch
would break once it is merged. Only a diff in which steering files differ comes here.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from archproof.engine.config_files import (
    CheckConfig,
    Target,
    changed_config_files,
    earlier_spec,
    spec_files,
)
from archproof.engine.exemptions import load_exemptions
from archproof.engine.extra_rules import extra_rules
from archproof.engine.inputs import queries_in
from archproof.engine.moved_globs import fitted_to
from archproof.engine.revisions import Revision
from archproof.engine.specs import detectable_technologies
from archproof.exemptions.paths import BASELINE, WAIVERS
from archproof.model.errors import ArchproofError
from archproof.model.graph import Edge
from archproof.model.violations import Violation
from archproof.policy.advice import Adviser
from archproof.policy.covers import merged
from archproof.policy.verdict import Judgement, violation_id
from archproof.spec.declarations import Spec

JudgeBy = Callable[[CheckConfig], Judgement]


class Change(NamedTuple):
    revision: Revision
    base: Revision
    steering_files: Sequence[str]  # those that it edits
    is_trusted: bool  # it may excuse itself


def with_other_rules(
    own: Judgement, change: Change, target: Target | None, judge_by: JudgeBy
) -> Judgement:
    """`own`, with the violations that only the base's or the target's rules report."""
    spec = own.evidence.entities.spec
    by_target = target and _judge_by_target(change, target, spec, judge_by)
    by_base = None if change.steering_files else own
    if change.steering_files and (by_target or not change.is_trusted):
        by_base = _judge_by_base(change, spec, judge_by)
    judgement = own
    if by_base and by_base is not own and not change.is_trusted:
        judgement = _joined(judgement, by_base, _excused(own, by_base, by_target, change))
    if target and by_target:
        gained = [v._replace(rule_from=target.ref) for v in _gained(by_target, by_base)]
        judgement = _with_gaps_of(by_target, _joined(judgement, by_target, gained))
    return judgement


def _judge_by_base(change: Change, spec: Spec, judge_by: JudgeBy) -> Judgement | None:
    """None if the change adopts archproof, or repairs a base that could not be checked."""
    revision, base = change.revision, change.base
    try:
        base_spec = _spec_in(base, spec)
    except ArchproofError as error:
        if error.code == "git_failed" and not change.is_trusted:
            raise
        base_spec = spec  # the change's waivers and baseline can still be told from the base's
    if base_spec is None or not base_spec.components:
        return None
    # To repair the base's waivers or queries is no licence to drop the rules of its spec.
    policy_revision = base if _is_usable(base, base_spec) else revision
    if policy_revision is revision and base_spec.digest == spec.digest:
        return None
    config = CheckConfig(
        policy_revision, fitted_to(base_spec, base.source, revision.source, spec), base_spec
    )
    try:
        return judge_by(config)
    except ArchproofError as error:
        if change.is_trusted:
            return None
        message = "the change edits the rules, and those of the base cannot judge it"
        advice = "If a reviewer agrees with the edit, check with --accept-exceptions"
        raise ArchproofError(error.code, f"{message}: {error.message}\n{advice}") from error


def _judge_by_target(
    change: Change, target: Target, spec: Spec, judge_by: JudgeBy
) -> Judgement | None:
    """None if the target has the base's rules, or none."""
    revision, base = change.revision, change.base
    tip = Revision.of_commit(revision.repository, target.commit)
    base_spec = None
    with suppress(ArchproofError):
        base_spec = _spec_in(base, spec)
    if not changed_config_files(base, tip, base_spec or spec):
        return None
    try:
        if (target_spec := _spec_in(tip, spec)) is None:
            return None
        for_base = fitted_to(target_spec, tip.source, base.source, base_spec)
        return judge_by(
            CheckConfig(tip, fitted_to(for_base, base.source, revision.source, spec), for_base)
        )
    except ArchproofError as error:
        message = f"the rules of {target.ref} have changed, and cannot judge this branch"
        raise ArchproofError(error.code, f"{message}: {error.message}") from error


def _spec_in(commit: Revision, spec: Spec) -> Spec | None:
    return earlier_spec(commit, spec) if spec_files(commit, spec) else spec


def _is_usable(base: Revision, spec: Spec) -> bool:
    try:
        queries_in(base)
        extra_rules(base, spec)
        load_exemptions(base, base)
        detectable_technologies(base)
    except ArchproofError:
        return False
    return True


def _new_edges(judgement: Judgement, violation: Violation) -> set[Edge]:
    finding, base = judgement.findings[violation.id], judgement.terms.base
    edges = {hop.fact.edge for hop in finding.offending()}
    return edges.difference(base.cover.get(finding.key, ()) if base else ())


def _breaches(judgement: Judgement, by: Callable[[Violation], str]) -> set[tuple[str, Edge]]:
    violations = judgement.verdict.violations
    return {(by(v), edge) for v in violations for edge in _new_edges(judgement, v)}


def _excused(
    own: Judgement, by_base: Judgement, by_target: Judgement | None, change: Change
) -> Iterator[Violation]:
    # Violations are compared by type and edge, since a block or a component may have been renamed.
    reported = _breaches(own, lambda violation: violation.type)
    forbidden = {edge for _, edge in _breaches(by_target, lambda _: "")} if by_target else None
    suppressions = {
        edge: "an addition to the baseline" if waiver_id is None else f"the waiver {waiver_id}"
        for violation, _, waiver_id in own.verdict.suppressed
        for edge in _new_edges(own, violation)
    }
    for violation in by_base.verdict.violations:
        edges = _new_edges(by_base, violation)
        if all((violation.type, edge) in reported for edge in edges):
            continue
        if forbidden is not None and forbidden.isdisjoint(edges):
            continue  # the target has granted the same exception since
        excuse = _excuse(own, by_base, violation, suppressions, change.steering_files)
        yield violation._replace(excused_by=excuse)


def _excuse(
    own: Judgement,
    by_base: Judgement,
    violation: Violation,
    suppressions: Mapping[Edge, str],
    edited: Sequence[str],
) -> str:
    """The part of the change that hides a violation, as a phrase that follows "by"."""
    rule = by_base.findings[violation.id].rule
    successor = next((each for each in own.rules if each.id == rule.id), None)
    suppressed = sorted(suppressions.keys() & _new_edges(by_base, violation))
    others = [path for path in edited if path not in (WAIVERS, BASELINE)]
    if suppressed and len(others) < len(edited):
        return suppressions[suppressed[0]]
    if successor is None:
        return f"removing or rewriting the rule in {rule.span.file}"
    unworded = successor._replace(span=rule.span, text=rule.text, because=rule.because)
    if unworded._replace(ignored_imports=()) != rule._replace(ignored_imports=()) or any(
        str(line) not in map(str, rule.ignored_imports) for line in successor.ignored_imports
    ):
        return f"editing the block {rule.block} in {successor.span.file}"
    old, new = by_base.evidence.graph.outline.owners, own.evidence.graph.outline.owners
    for path in (end for hop in violation.hops for end in hop.fact.edge):
        if left := sorted(set(old.get(path, ())).difference(new.get(path, ()))):
            return f"taking {path} out of {left[0]} in {own.evidence.entities.spec.files[0]}"
    return f"editing {', '.join(others or edited)}"


def _gained(by_target: Judgement, by_base: Judgement | None) -> Iterator[Violation]:
    """What the base's rules forbid too is left to them, since its exception may be accepted."""
    known = _breaches(by_base, lambda violation: violation.rule_id) if by_base else set()
    for violation in by_target.verdict.violations:
        if any((violation.rule_id, edge) not in known for edge in _new_edges(by_target, violation)):
            yield violation


def _joined(judgement: Judgement, other: Judgement, violations: Iterable[Violation]) -> Judgement:
    """With some of `other`'s violations, each of which keeps the rule that it was found by."""
    verdict, adviser = judgement.verdict, Adviser(other.evidence)
    reported = {violation.id for violation in verdict.violations}
    added = {v.id: v._replace(message=f"{v.message}. {v.remark}") for v in violations}
    added = {key: violation for key, violation in added.items() if key not in reported}
    findings = {key: other.findings[key] for key in added}
    # Advice is worked out here, since it needs the components of the spec that has the rule.
    findings = {
        key: found._replace(advice=adviser.advise(found)) for key, found in findings.items()
    }
    known = {rule.id for rule in judgement.rules}
    rules = {f.rule.id: f.rule for f in findings.values() if f.rule.id not in known}
    verdict = verdict._replace(
        violations=(*verdict.violations, *added.values()),
        suppressed=tuple(
            suppressed for suppressed in verdict.suppressed if suppressed.violation.id not in added
        ),
        existing=tuple(violation for violation in verdict.existing if violation.id not in added),
        coverage=verdict.coverage._replace(
            rules_checked=verdict.coverage.rules_checked + len(rules)
        ),
    )
    repo_id = other.evidence.graph.repo_id
    searched = [finding for finding in other.found if violation_id(repo_id, finding) in added]
    base, other_base = judgement.terms.base, other.terms.base
    assert base and other_base
    # A plan of repairs must know which edges of these findings the base had already.
    covers = {finding.key: other_base.cover.get(finding.key, frozenset()) for finding in searched}
    return judgement._replace(
        verdict=verdict,
        findings={**judgement.findings, **findings},
        rules=[*judgement.rules, *rules.values()],
        terms=judgement.terms._replace(base=base._replace(cover=merged([base.cover, covers]))),
        found=[*(f for f in judgement.found if violation_id(repo_id, f) not in added), *searched],
    )


def _with_gaps_of(other: Judgement, judgement: Judgement) -> Judgement:
    """A gap in a file that only the target's rules need could hide a violation too."""
    verdict, coverage = judgement.verdict, judgement.verdict.coverage
    gaps = dict.fromkeys([*coverage.gaps, *other.verdict.coverage.gaps])
    harmless = tuple(gap for gap in coverage.harmless_gaps if gap not in gaps)
    coverage = coverage._replace(gaps=tuple(gaps), harmless_gaps=harmless)
    return judgement._replace(verdict=verdict._replace(coverage=coverage))
