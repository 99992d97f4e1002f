"""From a spec and a graph to a verdict."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from datetime import datetime
from typing import NamedTuple

from archproof.model import ids
from archproof.model.graph import PlacedFact
from archproof.model.text import counted
from archproof.model.violations import (
    Coverage,
    Hop,
    Notice,
    Proof,
    RuleNote,
    Suppressed,
    Verdict,
    Violation,
)
from archproof.policy import smt, solver
from archproof.policy.coverage import coverage_of, ties, unmatched_ignores
from archproof.policy.covers import Cover, cover_of, merged
from archproof.policy.exemptions import NO_EXEMPTIONS, Exemptions
from archproof.policy.facts import CheckScope, Facts
from archproof.policy.findings import Finding
from archproof.policy.link_gaps import LinkGaps
from archproof.policy.reader import FactReader
from archproof.policy.search import ExtraRule, Search, reader_for, search
from archproof.policy.strictness import Strictness
from archproof.spec.entities import Entities
from archproof.spec.rules import Rule


class Base(NamedTuple):
    """The other side of a diff."""

    cover: Cover  # of its violations
    has_edge: Callable[[PlacedFact], bool]


class JudgeOptions(NamedTuple):
    """All that a verdict depends on beside the spec and the facts."""

    now: datetime
    strictness: Strictness = Strictness()
    scope: CheckScope | None = None  # a violation counts only if one of its files takes part
    base: Base | None = None
    exemptions: Exemptions = NO_EXEMPTIONS
    detectable: Callable[[], Set[str]] = frozenset  # the technologies that extraction can find
    unchecked: Sequence[RuleNote] = ()  # inputs that the caller found and could not use
    extra_rules: Sequence[ExtraRule] = ()
    warnings: Sequence[Notice] = ()  # those that came up while the check was prepared

    def covers(self) -> dict[str, Cover]:
        """Returns all that can excuse a finding, by a waiver's id, "baseline" or "base"."""
        covers = self.exemptions.in_force(self.now) | {"baseline": merged(self.exemptions.baseline)}
        return covers | ({"base": self.base.cover} if self.base else {})


class Judgement(NamedTuple):
    """A verdict, with what is needed to explain it and to repair its violations."""

    verdict: Verdict
    findings: Mapping[str, Finding]  # behind every violation, suppressed or not, by its id
    reader: FactReader
    rules: Sequence[Rule]  # all that were judged, those from outside the spec too
    options: JudgeOptions
    raw_findings: Sequence[Finding]  # as the search gave them: two rules can share a violation id
    stale_waivers: Set[str]  # the ids of those that match no violation


def judge(graph: Facts, options: JudgeOptions, reader: FactReader | None = None) -> Judgement:
    """Searches for violations, has the solver confirm the outcome, and builds the verdict.

    `reader` is one for this graph and scope that has read ahead.
    """
    strictness, reader = options.strictness, reader or reader_for(graph, options.scope)
    result = search(reader, strictness.counts_probable_facts, options.extra_rules)
    solver.confirm_absent(result.absences)
    covers = options.covers()
    settled = _settle_all(result.findings, graph.repo_id, covers, options)
    # A repository that shares a spec is not failed for what the others do among themselves.
    theirs = {key for key, case in settled.items() if _is_wholly_elsewhere(case, graph.entities)}
    ours = {key: case for key, case in settled.items() if key not in theirs}
    violations, suppressed, existing = _proved(ours, graph)
    mild = [violation for violation in violations if ours[violation.id].finding.rule.is_warning]
    for violation in mild:
        del ours[violation.id]
    violations = [violation for violation in violations if violation.id in ours]

    spec = graph.entities.spec
    warnings = [Notice("spec", w.summary(), w.span.file, w.span.line) for w in spec.warnings]
    warnings += map(as_warning, mild)
    warnings += ties(graph.entities, reader.scope)
    warnings += unmatched_ignores(reader)
    warnings += dict.fromkeys(result.notices)
    with_probable = []
    if reader.met_probable and not strictness.counts_probable_facts:
        with_probable = search(reader, True, options.extra_rules).findings
        unseen = [f for f in with_probable if violation_id(graph.repo_id, f) not in settled]
        warnings += _probable_violations(unseen, covers, options)

    link_gaps = LinkGaps(reader, result.rules)
    coverage = coverage_of(
        result,
        link_gaps,
        read_all=strictness.reads_unneeded_files,
        detectable=options.detectable() if "accesses_technology" in reader.needs.kinds else set(),
        unchecked=options.unchecked,
    )
    warnings += link_gaps.warnings()
    if theirs:
        message = f"Not counted: {counted(len(theirs), 'violation')} wholly in other repositories"
        warnings.append(Notice("violations_elsewhere", message))
    findings = {key: case.finding for key, case in ours.items()}
    stale, about_exemptions = _review_exemptions(options, result, findings.values(), with_probable)
    verdict = build_verdict(
        strictness,
        violations=violations,
        suppressed=suppressed,
        existing=existing,
        warnings=[*warnings, *options.warnings, *options.exemptions.caveats, *about_exemptions],
        coverage=coverage,
    )
    return Judgement(verdict, findings, reader, result.rules, options, result.findings, stale)


def build_verdict(
    strictness: Strictness,
    *,
    violations: Sequence[Violation],
    suppressed: Sequence[Suppressed],
    existing: Sequence[Violation],
    warnings: Sequence[Notice],
    coverage: Coverage,
    withheld: str | None = None,
) -> Verdict:
    """Decides whether these results are an answer. No other function makes a `Verdict`."""
    reasons = [] if violations else list(coverage.unjudged)
    reasons += filter(None, [withheld, *strictness.objections(coverage)])
    return Verdict(
        violations=tuple(violations),
        suppressed=tuple(suppressed),
        existing=tuple(existing),
        warnings=tuple(warnings),
        coverage=coverage,
        incomplete=tuple(dict.fromkeys(reasons)),
        withheld=withheld,
    )


def violation_id(repo_id: str, finding: Finding) -> str:
    return ids.join("viol", repo_id, finding.rule.block, *finding.name)


class _Settled(NamedTuple):
    finding: Finding
    by: str | None  # "base", "baseline" or a waiver's id; None if it counts


def _settle_all(
    findings: Sequence[Finding], repo_id: str, covers: Mapping[str, Cover], options: JudgeOptions
) -> dict[str, _Settled]:
    settled: dict[str, _Settled] = {}
    for finding in _in_scope(findings, options.scope):
        identifier, case = violation_id(repo_id, finding), _settle(finding, covers, options.base)
        settled[identifier] = _joined(settled[identifier], case) if identifier in settled else case
    return settled


def as_warning(violation: Violation) -> Notice:
    first = next((hop.fact for hop in violation.hops if hop.new), violation.first)
    return Notice("rule_warning", violation.message, first.file, first.fact.line)


def _is_wholly_elsewhere(case: _Settled, entities: Entities) -> bool:
    finding, outline = case.finding, entities.outline
    if case.by or finding.predicate is None or not entities.shares_spec:
        return False
    if finding.rule.level == "services":  # its judge has left those out
        return False
    if not all(outline.is_foreign(hop.source) for hop in finding.hops):
        return False
    return not outline.files.get(finding.target) and not finding.involves(outline.owners.keys())


def _proved(
    settled: Mapping[str, _Settled], graph: Facts
) -> tuple[list[Violation], list[Suppressed], list[Violation]]:
    """Returns the violations that count, the suppressed ones, and those that the base has too."""
    formal = {key: claim for key, case in settled.items() if (claim := _refutation(case.finding))}
    proofs = dict(zip(formal, solver.prove(list(formal.values())), strict=True))
    violations, suppressed, existing = [], [], []
    for identifier, (finding, by) in settled.items():
        violation = _violation(identifier, finding, proofs.get(identifier), graph)
        if by is None:
            violations.append(violation)
        elif by == "base":
            existing.append(violation)
        elif by == "baseline":
            suppressed.append(Suppressed(violation, "baseline"))
        else:
            suppressed.append(Suppressed(violation, "waiver", by))
    return violations, suppressed, existing


def _review_exemptions(
    options: JudgeOptions,
    result: Search,
    findings: Iterable[Finding],
    with_probable: Sequence[Finding],
) -> tuple[set[str], list[Notice]]:
    """Returns the ids of the stale waivers, and warnings about waivers and the baseline."""
    exemptions, is_whole = options.exemptions, options.scope is None
    if not exemptions.waivers and not exemptions.baseline:
        return set(), []
    broken, unchecked = cover_of(findings), {note.rule_id for note in result.unchecked}
    stale = exemptions.stale_waivers(broken, [r for r in result.rules if r.id in unchecked])
    warnings = list(exemptions.waiver_warnings(options.now, broken, stale, is_whole))
    if is_whole and exemptions.baseline:  # pruning keeps the entries that are only probable
        warnings += exemptions.baseline_warnings(merged([broken, cover_of(with_probable)]))
    return stale, warnings


def _joined(first: _Settled, second: _Settled) -> _Settled:
    """Two rules of one block can give one id. One that counts is shown, with the lines of both."""
    shown, other = (second, first) if first.by and not second.by else (first, second)
    if shown.finding.key != other.finding.key:
        return shown
    both = (*shown.finding.occurrences, *other.finding.occurrences)
    facts = sorted({(f.id, f.edge): f for f in both}.values(), key=lambda placed: placed.fact.line)
    return shown._replace(finding=shown.finding._replace(occurrences=tuple(facts)))


def _settle(finding: Finding, covers: Mapping[str, Cover], base: Base | None) -> _Settled:
    """A finding is excused only if every edge that takes part in it is covered."""
    covering = {name: edges for name, cover in covers.items() if (edges := cover.get(finding.key))}
    if not covering and not base:
        return _Settled(finding, None)
    hops = list(finding.offending())
    fresh = [hop for hop in hops if not any(hop.fact.edge in cover for cover in covering.values())]
    uncovered = {hop.fact.edge for hop in fresh}

    def is_new(hop: Hop) -> bool:
        return not base.has_edge(hop.fact) if base else hop.fact.edge in uncovered

    if len(fresh) == len(hops) and not base:
        return _Settled(finding, None)  # the covers are about other files
    shown = finding.through(sorted(fresh, key=lambda hop: not is_new(hop)), is_new)
    if shown:
        return _Settled(shown, None)
    excused = {hop.fact.edge for hop in hops} - uncovered
    whole = (name for name, cover in covering.items() if excused <= cover)
    partial = (name for name, cover in covering.items() if not excused.isdisjoint(cover))
    return _Settled(finding, next(whole, None) or next(partial))


def _in_scope(findings: Sequence[Finding], scope: CheckScope | None) -> Iterable[Finding]:
    if scope is None:
        return findings
    files = {*scope.code_files, *scope.other_files}
    return (
        finding for finding in findings if finding.concerns is not None or finding.involves(files)
    )


def _probable_violations(
    findings: Sequence[Finding], covers: Mapping[str, Cover], options: JudgeOptions
) -> Iterator[Notice]:
    for finding in _in_scope(findings, options.scope):
        finding, by = _settle(finding, covers, options.base)
        facts = [*(hop.fact for hop in finding.hops), *finding.support]
        weak = next((fact for fact in facts if fact.fact.confidence != "definite"), facts[0])
        if by is None:
            message = f"Probably broken: {finding.message} ({finding.rule.block})"
            message += f". {weak.fact.evidence}" * (weak.fact.evidence != finding.message)
            yield Notice("probable_violation", message, weak.file, weak.fact.line)


def _refutation(finding: Finding) -> smt.Refutation | None:
    if finding.predicate is None:
        return finding.refutation
    hops = _without_loops(finding.hops)
    path = [hops[0].source, *(hop.target for hop in hops)]
    relation = finding.route.relation if finding.route else None
    facts = [hop.fact.id for hop in hops]
    return smt.refutation(
        finding.rule.id, finding.predicate, relation, path, facts, finding.premises
    )


def _without_loops(hops: Sequence[Hop]) -> list[Hop]:
    """Drops each loop on the way, since the proof does not need its facts."""
    kept: list[Hop] = []
    for hop in hops:
        ends = [earlier.target for earlier in kept]
        kept = kept[: ends.index(hop.target) + 1] if hop.target in ends else [*kept, hop]
    return kept


def _violation(identifier: str, finding: Finding, proof: Proof | None, graph: Facts) -> Violation:
    rule, source, route = finding.rule, finding.source, finding.route
    entities, owner, counted_in = graph.entities, finding.owner, finding.counted_in
    if source and rule.level != "services":
        owner = entities.declaration(source).owner if source in entities.components else None
        counted_in = _counted_in(source, graph) if finding.predicate else None
    return Violation(
        id=identifier,
        type=finding.type,
        rule_id=rule.id,
        block=rule.block,
        source=source,
        target=finding.target,
        message=f"{finding.message} (invariant: {rule.block})",
        hops=finding.hops,
        occurrences=finding.occurrences,
        members=tuple(sorted(route.sources - route.files)) if route and route.is_cycle else (),
        owner=owner,
        proof=proof,
        listed_in=finding.listed_in,
        support=finding.support,
        counted_in=counted_in,
    )


def _counted_in(source: str, graph: Facts) -> str | None:
    """The repository of a violation's source reports it too, if it has the same spec."""
    home = graph.links.repository_of(source) if graph.outline.is_foreign(source) else None
    return home if home and graph.links.shares_spec_with(home) else None
