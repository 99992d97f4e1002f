"""Runs every enforced rule's search over a graph."""

from collections.abc import Callable, Iterator, Sequence, Set
from typing import NamedTuple

from archproof.model.facts import DEPENDENCY_KINDS, FactKind, Gap
from archproof.model.graph import Graph
from archproof.model.violations import Notice, RuleNote
from archproof.policy.evidence import NO_CALLS, FactReader, View, calls_seen_by
from archproof.policy.findings import Finding, Outcome, Unchecked
from archproof.policy.inputs import Inputs
from archproof.policy.network import Claim
from archproof.policy.rules import flows, load_judge
from archproof.policy.rules.paths import path_ban
from archproof.policy.statements import merged
from archproof.spec.declarations import Spec
from archproof.spec.entities import Entities
from archproof.spec.rules import Rule, implicit_rule, selectors_of


class ExtraRule(NamedTuple):
    """A rule from outside the spec, with its judge."""

    rule: Rule
    judge: Callable[[Rule, View], Outcome]


class Search(NamedTuple):
    evidence: FactReader
    findings: list[Finding]
    absences: list[tuple[str, Claim]]  # each with its rule's id
    notices: list[Notice]
    gaps: list[Gap]
    idle: list[RuleNote]  # rules that met no evidence
    unchecked: list[RuleNote]
    rules: list[Rule]  # all that were judged


def enforced_rules(spec: Spec) -> list[Rule]:
    return [rule for rule in spec.rules if rule.traits.judge]


def contract_rules(spec: Spec) -> Iterator[ExtraRule]:
    """What a component's `implements` and `consumes` ask of it. The block is the contract."""
    for name, component in spec.components.items():
        implemented, consumed = (
            tuple(dict.fromkeys(each)) for each in (component.implements, component.consumes)
        )
        duties: list[tuple[Sequence[str], str, str, str]] = [
            ((each,), "ServesContract", "serves all of", "judge_complete") for each in implemented
        ]
        duties += [(implemented, "ServesOnlyContract", "serves only", "judge_declared")]
        duties += [(consumed, "CallsOnlyContract", "calls only", "judge_calls")]
        for contracts, kind, words, judge in duties:
            if block := ", ".join(contracts):
                span = spec.contracts[contracts[0]].span
                rule = implicit_rule(block, kind, f"{name} {words} {block}", span, component=name)
                yield ExtraRule(rule, load_judge(f"contracts.{judge}"))


def gather(
    spec: Spec, graph: Graph, scope: Set[str] | None = None, inputs: Inputs | None = None
) -> FactReader:
    entities = Entities(spec, graph.outline)
    return FactReader(graph, entities, _kinds_needed(entities, inputs), scope, inputs)


def search(evidence: FactReader, probable: bool, extra: Sequence[ExtraRule] = ()) -> Search:
    found = Search(evidence, [], [], [], [], [], [], [])
    stated = [
        (r, load_judge(r.traits.judge)) for r in evidence.entities.spec.rules if r.traits.judge
    ]
    _read_ahead(evidence, [rule for rule, _ in stated])
    for rule, judge in (*stated, *contract_rules(evidence.entities.spec), *extra):
        findings = []
        for each in judge(rule, View.of(evidence, rule, probable)):
            if isinstance(each, Finding):
                findings.append(each)
            elif isinstance(each, Claim):
                found.absences.append((rule.id, each))
            elif isinstance(each, Notice):
                found.notices.append(each)
            elif isinstance(each, Gap):
                found.gaps.append(each)
            elif isinstance(each, Unchecked):
                found.unchecked.append(each.note)
            else:
                found.idle.append(each)
        found.findings.extend(merged(findings))
        found.rules.append(rule)
    found.gaps.extend(evidence.gaps)
    if evidence.emits:
        emission = evidence.emission
        found.gaps.extend(emission.gaps)
        found.notices.extend(emission.notices)
        found.idle.extend(emission.notes())
        evidence.searched.update(emission.files)
    return found


def forbidden_targets(entities: Entities, caller: str | None) -> set[str] | None:
    """Where a call from this component could break a rule. None if a path could lead on from
    wherever it ends."""
    found: set[str] = set()
    for rule in (rule for rule in entities.spec.rules if calls_seen_by(rule, entities)):
        if rule.traits.reads == "paths":
            return None
        found.update(*(ends for starts, ends in flows.bans(rule, entities) if caller in starts))
    return found


def _read_ahead(evidence: FactReader, rules: Sequence[Rule]) -> None:
    """What rules on single flows are sure to read. One batch is shared out better than several."""
    if evidence.scope is None:
        entities, files = evidence.entities, evidence.entities.outline.files
        sources: dict[frozenset[FactKind], set[str]] = {NO_CALLS: set()}
        for rule in rules:
            for banned, _ in flows.bans(rule, entities):
                sources[NO_CALLS] |= banned
                sources.setdefault(calls_seen_by(rule, entities), set()).update(banned)
        for calls, names in sources.items():
            evidence.read((path for name in sorted(names) for path in files.get(name, ())), calls)


def _kinds_needed(entities: Entities, inputs: Inputs | None) -> frozenset[FactKind]:
    """Technologies matter only if a path can end at something that receives one, or pass it."""
    spec = entities.spec
    # A query or a plugin can lead on from a node: from a queue to its consumers, say.
    emits_flows = inputs is not None and any(query.kind == "flow" for query in inputs.queries)
    if emits_flows or any(inert.keyword == "plugin" for inert in spec.inert):
        return DEPENDENCY_KINDS
    rules = enforced_rules(spec)
    named = entities.select(*(s for rule in rules for s in selectors_of(rule.body)))
    named = named.union(*(ban.targets for rule in rules if (ban := path_ban(rule, entities))))
    # A component receives a technology by having its name, and those names are in lower case.
    if named - entities.components or any(name.islower() for name in spec.components):
        return DEPENDENCY_KINDS
    return frozenset({"imports"})
