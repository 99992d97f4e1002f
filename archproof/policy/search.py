"""Runs every enforced rule's search over a graph."""

from collections.abc import Set
from typing import NamedTuple

from archproof.model.facts import DEPENDENCY_KINDS, FactKind
from archproof.model.graph import Graph
from archproof.policy.entities import Entities
from archproof.policy.evidence import Evidence, View
from archproof.policy.findings import Finding
from archproof.policy.network import Absence
from archproof.policy.rules import JUDGES
from archproof.spec.declarations import Spec
from archproof.spec.rules import Rule, selectors_of


class Search(NamedTuple):
    evidence: Evidence
    findings: list[Finding]
    absences: list[tuple[str, Absence]]  # each with its rule's id


def enforced_rules(spec: Spec) -> list[Rule]:
    return [rule for rule in spec.rules if rule.kind in JUDGES]


def gather(spec: Spec, graph: Graph, scope: Set[str] | None = None) -> Evidence:
    entities = Entities(spec, graph.outline)
    return Evidence(graph, entities, _kinds_needed(entities), scope)


def search(evidence: Evidence, probable: bool) -> Search:
    found = Search(evidence, [], [])
    for rule in enforced_rules(evidence.entities.spec):
        for each in JUDGES[rule.kind](rule, View(evidence, not rule.ignore_type_only, probable)):
            if isinstance(each, Finding):
                found.findings.append(each)
            else:
                found.absences.append((rule.id, each))
    return found


def _kinds_needed(entities: Entities) -> frozenset[FactKind]:
    """Technologies matter only if a rule names something that could receive one."""
    spec = entities.spec
    named = entities.select(*(s for rule in enforced_rules(spec) for s in selectors_of(rule.body)))
    # A component receives a technology by having its name, and those names are in lower case.
    if named - entities.components or any(name.islower() for name in spec.components):
        return DEPENDENCY_KINDS
    return frozenset({"imports"})
