"""Runs every enforced rule's search over a graph."""

from collections.abc import Callable, Sequence, Set
from typing import NamedTuple

from archproof.model.facts import DEPENDENCY_KINDS, FactKind, Gap
from archproof.model.graph import Graph
from archproof.model.violations import Notice, RuleNote
from archproof.policy.entities import Entities
from archproof.policy.evidence import Evidence, View
from archproof.policy.findings import Finding, Outcome, Unchecked
from archproof.policy.network import Absence
from archproof.policy.rules import JUDGES
from archproof.policy.statements import merged
from archproof.spec.declarations import Spec
from archproof.spec.rules import Rule, selectors_of


class ExtraRule(NamedTuple):
    """A rule from outside the spec, with its judge."""

    rule: Rule
    judge: Callable[[Rule, View], Outcome]


class Search(NamedTuple):
    evidence: Evidence
    findings: list[Finding]
    absences: list[tuple[str, Absence]]  # each with its rule's id
    notices: list[Notice]
    gaps: list[Gap]
    idle: list[RuleNote]  # rules that met no evidence
    unchecked: list[RuleNote]
    rules: list[Rule]  # all that were judged


def enforced_rules(spec: Spec) -> list[Rule]:
    return [rule for rule in spec.rules if rule.kind in JUDGES]


def gather(spec: Spec, graph: Graph, scope: Set[str] | None = None) -> Evidence:
    entities = Entities(spec, graph.outline)
    return Evidence(graph, entities, _kinds_needed(entities), scope)


def search(evidence: Evidence, probable: bool, extra: Sequence[ExtraRule] = ()) -> Search:
    found = Search(evidence, [], [], [], [], [], [], [])
    stated = [(rule, JUDGES[rule.kind]) for rule in enforced_rules(evidence.entities.spec)]
    for rule, judge in (*stated, *extra):
        findings = []
        for each in judge(rule, View(evidence, not rule.ignore_type_only, probable)):
            if isinstance(each, Finding):
                findings.append(each)
            elif isinstance(each, Absence):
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
    return found


def _kinds_needed(entities: Entities) -> frozenset[FactKind]:
    """Technologies matter only if a rule names something that could receive one."""
    spec = entities.spec
    named = entities.select(*(s for rule in enforced_rules(spec) for s in selectors_of(rule.body)))
    # A component receives a technology by having its name, and those names are in lower case.
    if named - entities.components or any(name.islower() for name in spec.components):
        return DEPENDENCY_KINDS
    return frozenset({"imports"})
