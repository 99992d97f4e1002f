"""From a spec and a graph to a verdict."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from types import MappingProxyType
from typing import NamedTuple

from archproof.model import ids
from archproof.model.graph import Graph, PlacedFact
from archproof.model.violations import Hop, Notice, Proof, RuleNote, Suppressed, Verdict, Violation
from archproof.policy import smt, solver
from archproof.policy.coverage import coverage_of, ties, unmatched_ignores
from archproof.policy.covers import Cover
from archproof.policy.evidence import FactReader
from archproof.policy.findings import Finding
from archproof.policy.inputs import Inputs
from archproof.policy.search import ExtraRule, gather, search
from archproof.spec.declarations import Spec
from archproof.spec.rules import Rule


class Base(NamedTuple):
    """The other side of a diff."""

    cover: Cover  # of its violations
    has_edge: Callable[[PlacedFact], bool]


class JudgeOptions(NamedTuple):
    """How to judge, beyond the spec."""

    strict: bool = False  # probable facts count, and whatever could hide a violation fails
    require_ast: bool = False  # a fact that was recovered from tokens fails
    read_all: bool = False  # also read the files in scope that no rule needs
    scope: Set[str] | None = None  # code files; a violation counts if one of them takes part in it
    base: Base | None = None
    baseline: Cover = MappingProxyType({})
    waivers: Mapping[str, Cover] = MappingProxyType({})  # those in force, by id
    detectable: Callable[[], Set[str]] = frozenset  # the technologies that extraction can find
    unchecked: Sequence[RuleNote] = ()  # inputs that the caller found and could not use
    extra: Sequence[ExtraRule] = ()
    inputs: Inputs | None = None  # without them, a rule that needs more than a graph is unchecked


class Judgement(NamedTuple):
    verdict: Verdict
    findings: Mapping[str, Finding]  # behind every violation, suppressed or not, by its id
    evidence: FactReader
    rules: Sequence[Rule]  # all that were judged, those from outside the spec too
    terms: JudgeOptions
    found: Sequence[Finding]  # as the search gave them: two rules of one block can share an id


def judge(spec: Spec, graph: Graph, terms: JudgeOptions) -> Judgement:
    evidence = gather(spec, graph, terms.scope, terms.inputs)
    found = search(evidence, terms.strict, terms.extra)
    solver.confirm_absent(found.absences)

    settled: dict[str, _Settled] = {}
    for finding in _in_scope(found.findings, terms):
        identifier, each = violation_id(graph.repo_id, finding), _settle(finding, terms)
        settled[identifier] = _joined(settled[identifier], each) if identifier in settled else each
    formal = {key: case for key, each in settled.items() if (case := _refutation(each.finding))}
    proofs = dict(zip(formal, solver.prove(list(formal.values())), strict=True))
    violations, suppressed, existing = [], [], []
    for identifier, (finding, by) in settled.items():
        violation = _violation(identifier, finding, proofs.get(identifier), evidence)
        if by is None:
            violations.append(violation)
        elif by == "base":
            existing.append(violation)
        elif by == "baseline":
            suppressed.append(Suppressed(violation, "baseline"))
        else:
            suppressed.append(Suppressed(violation, "waiver", by))

    warnings = [Notice("spec", w.summary(), w.span.file, w.span.line) for w in spec.warnings]
    warnings += ties(evidence.entities, terms.scope)
    warnings += unmatched_ignores(evidence)
    warnings += dict.fromkeys(found.notices)
    if evidence.met_probable and not terms.strict:
        warnings += _probable_violations(evidence, terms, settled.keys())
    detectable = terms.detectable() if "accesses_technology" in evidence.kinds else frozenset()
    coverage = coverage_of(found, terms.strict or terms.read_all, detectable, terms.unchecked)
    lists = tuple(violations), tuple(suppressed), tuple(existing), tuple(warnings)
    verdict = Verdict(*lists, coverage, terms.strict, terms.require_ast)
    findings = {key: each.finding for key, each in settled.items()}
    return Judgement(verdict, findings, evidence, found.rules, terms, found.findings)


def violation_id(repo_id: str, finding: Finding) -> str:
    return ids.join("viol", repo_id, finding.rule.block, *finding.name)


class _Settled(NamedTuple):
    finding: Finding
    by: str | None  # "base", "baseline" or a waiver's id; None if it counts


def _joined(first: _Settled, second: _Settled) -> _Settled:
    """Two rules of one block can give one id. One that counts is shown, with the lines of both."""
    shown, other = (second, first) if first.by and not second.by else (first, second)
    if shown.finding.key != other.finding.key:
        return shown
    both = (*shown.finding.occurrences, *other.finding.occurrences)
    facts = sorted({(f.id, f.edge): f for f in both}.values(), key=lambda placed: placed.fact.line)
    return shown._replace(finding=shown.finding._replace(occurrences=tuple(facts)))


def _settle(finding: Finding, terms: JudgeOptions) -> _Settled:
    """A finding is excused only if every edge that takes part in it is covered."""
    covers = {**terms.waivers, "baseline": terms.baseline}
    if terms.base:
        covers["base"] = terms.base.cover
    covering = {name: edges for name, each in covers.items() if (edges := each.get(finding.key))}
    if not covering and not terms.base:
        return _Settled(finding, None)
    hops = list(finding.offending())
    fresh = [hop for hop in hops if not any(hop.fact.edge in each for each in covering.values())]
    uncovered = {hop.fact.edge for hop in fresh}

    def is_new(hop: Hop) -> bool:
        return not terms.base.has_edge(hop.fact) if terms.base else hop.fact.edge in uncovered

    if len(fresh) == len(hops) and not terms.base:
        return _Settled(finding, None)  # the covers are about other files
    shown = finding.through(sorted(fresh, key=lambda hop: not is_new(hop)), is_new)
    if shown:
        return _Settled(shown, None)
    excused = {hop.fact.edge for hop in hops} - uncovered
    whole = (name for name, each in covering.items() if excused <= each)
    partial = (name for name, each in covering.items() if not excused.isdisjoint(each))
    return _Settled(finding, next(whole, None) or next(partial))


def _in_scope(findings: Sequence[Finding], terms: JudgeOptions) -> Iterable[Finding]:
    if terms.scope is None:
        return findings
    beside = terms.inputs and terms.inputs.scope
    files = {*terms.scope, *(beside.other_files if beside else ())}
    return (
        finding for finding in findings if finding.concerns is not None or finding.involves(files)
    )


def _probable_violations(
    evidence: FactReader, terms: JudgeOptions, known: Set[str]
) -> Iterator[Notice]:
    for finding in _in_scope(search(evidence, True, terms.extra).findings, terms):
        if violation_id(evidence.graph.repo_id, finding) not in known:
            finding, by = _settle(finding, terms)
            facts = [*(hop.fact for hop in finding.hops), *finding.support]
            weak = next((fact for fact in facts if fact.fact.confidence != "definite"), facts[0])
            if by is None:
                message = f"Probably broken: {finding.message} ({finding.rule.block})"
                message += f". {weak.fact.evidence}"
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
    """A loop on the way adds facts that the proof does not need."""
    kept: list[Hop] = []
    for hop in hops:
        ends = [each.target for each in kept]
        kept = kept[: ends.index(hop.target) + 1] if hop.target in ends else [*kept, hop]
    return kept


def _violation(
    identifier: str, finding: Finding, proof: Proof | None, evidence: FactReader
) -> Violation:
    rule, source, route = finding.rule, finding.source, finding.route
    components = evidence.entities.components
    return Violation(
        identifier,
        finding.type,
        rule.id,
        rule.block,
        source,
        finding.target,
        f"{finding.message} (invariant: {rule.block})",
        finding.hops,
        finding.occurrences,
        tuple(sorted(route.sources & components)) if route and route.is_tangle else (),
        evidence.entities.declaration(source or "").owner if source in components else None,
        proof,
        finding.listed_in,
        finding.support,
    )
