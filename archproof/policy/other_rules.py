"""Gives one verdict on a change from its own rules, its base's and its target's.

The base's rules show what the change excuses itself from. The target's show what an old branch
would break once it is merged.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from archproof.model.exemptions import BASELINE, WAIVERS
from archproof.model.graph import Edge
from archproof.model.violations import Notice, Violation
from archproof.policy.advice import Adviser
from archproof.policy.covers import merged
from archproof.policy.verdict import Judgement, build_verdict, violation_id


class OtherRules(NamedTuple):
    """How rules other than its own judge a change."""

    by_base: Judgement | None
    by_target: Judgement | None
    target_ref: str | None
    edited: Sequence[str]  # the config files that the change edits
    is_trusted: bool  # the change may excuse itself


def combine(own: Judgement, other: OtherRules, approvals: Sequence[Notice]) -> Judgement:
    """Adds the violations that only the base's or the target's rules report."""
    by_base, by_target = other.by_base, other.by_target
    borrowed: list[tuple[Judgement, Violation]] = []
    if by_base and by_base is not own and not other.is_trusted:
        borrowed += ((by_base, v) for v in _excused(own, by_base, by_target, other.edited))
    if by_target:
        gained = _gained(by_target, by_base)
        borrowed += ((by_target, v._replace(rule_from=other.target_ref)) for v in gained)

    verdict, base, repo_id = own.verdict, own.options.base, own.reader.graph.repo_id
    assert base
    violations = {violation.id: violation for violation in verdict.violations}
    findings, rules = dict(own.findings), {rule.id: rule for rule in own.rules}
    judged_by: dict[str, Judgement] = {}
    advisers = {id(j): Adviser(j.reader) for j in (by_base, by_target) if j}
    for judgement, violation in borrowed:
        if violation.id not in violations:
            message = f"{violation.message}. {violation.remark}"
            violations[violation.id] = violation._replace(message=message)
            judged_by[violation.id], finding = judgement, judgement.findings[violation.id]
            # Advice needs the components of the spec that has the rule, so it is worked out now.
            findings[violation.id] = finding._replace(
                advice=advisers[id(judgement)].advise(finding)
            )
            rules.setdefault(finding.rule.id, finding.rule)
    own_ids = {rule.id for rule in own.rules}
    added_rules = [rule for rule in rules.values() if rule.id not in own_ids]

    # A plan of repairs must know which edges of these findings the base had already.
    raw_findings = [f for f in own.raw_findings if violation_id(repo_id, f) not in judged_by]
    covers = [base.cover]
    for judgement in filter(None, [by_base, by_target]):
        assert judgement.options.base
        for finding in judgement.raw_findings:
            if judged_by.get(violation_id(repo_id, finding)) is judgement:
                raw_findings.append(finding)
                edges = judgement.options.base.cover.get(finding.key, frozenset())
                covers.append({finding.key: edges})

    # A gap in a file that only the target's rules need could hide a violation too.
    coverage = verdict.coverage
    gaps = dict.fromkeys([*coverage.gaps, *(by_target.verdict.coverage.gaps if by_target else ())])
    combined = build_verdict(
        own.options.strictness,
        violations=list(violations.values()),
        suppressed=[s for s in verdict.suppressed if s.violation.id not in judged_by],
        existing=[violation for violation in verdict.existing if violation.id not in judged_by],
        warnings=[*verdict.warnings, *approvals],
        coverage=coverage._replace(
            gaps=tuple(gaps),
            harmless_gaps=tuple(gap for gap in coverage.harmless_gaps if gap not in gaps),
            rules_checked=coverage.rules_checked + len(added_rules),
        ),
    )
    return own._replace(
        verdict=combined,
        findings=findings,
        rules=[*own.rules, *added_rules],
        options=own.options._replace(base=base._replace(cover=merged(covers))),
        raw_findings=raw_findings,
    )


def _new_edges(judgement: Judgement, violation: Violation) -> set[Edge]:
    finding, base = judgement.findings[violation.id], judgement.options.base
    edges = {hop.fact.edge for hop in finding.offending()}
    return edges.difference(base.cover.get(finding.key, ()) if base else ())


def _breaches(judgement: Judgement, by: Callable[[Violation], str]) -> set[tuple[str, Edge]]:
    violations = judgement.verdict.violations
    return {(by(v), edge) for v in violations for edge in _new_edges(judgement, v)}


def _excused(
    own: Judgement, by_base: Judgement, by_target: Judgement | None, edited: Sequence[str]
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
        excuse = _excuse(own, by_base, violation, suppressions, edited)
        yield violation._replace(excused_by=excuse)


def _excuse(
    own: Judgement,
    by_base: Judgement,
    violation: Violation,
    suppressions: Mapping[Edge, str],
    edited: Sequence[str],
) -> str:
    """Returns the part of the change that hides a violation, as a phrase that follows "by"."""
    rule = by_base.findings[violation.id].rule
    successor = next((candidate for candidate in own.rules if candidate.id == rule.id), None)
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
    old, new = by_base.reader.graph.outline.owners, own.reader.graph.outline.owners
    for path in (end for hop in violation.hops for end in hop.fact.edge):
        if left := sorted(set(old.get(path, ())).difference(new.get(path, ()))):
            return f"taking {path} out of {left[0]} in {own.reader.entities.spec.files[0]}"
    return f"editing {', '.join(others or edited)}"


def _gained(by_target: Judgement, by_base: Judgement | None) -> Iterator[Violation]:
    """Yields what only the target forbids.

    The base's rules decide the rest, with its exceptions.
    """
    known = _breaches(by_base, lambda violation: violation.rule_id) if by_base else set()
    for violation in by_target.verdict.violations:
        if any((violation.rule_id, edge) not in known for edge in _new_edges(by_target, violation)):
            yield violation
