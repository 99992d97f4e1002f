"""Works out what a check has to gather, from what each of its rules says that it reads."""

from functools import cache, partial

from archproof.model.facts import CALL_KINDS, DEPENDENCY_KINDS, MESSAGE_KINDS, FactKind
from archproof.model.graph import Outline
from archproof.model.links import CallPlan
from archproof.policy.facts import Facts
from archproof.policy.reader import NO_CALLS, Needs
from archproof.policy.rules.flows import bans
from archproof.policy.rules.paths import path_ban
from archproof.policy.strictness import Strictness
from archproof.spec.declarations import Spec
from archproof.spec.entities import Entities
from archproof.spec.rules import Rule, selectors_of


def plan_calls(spec: Spec, strictness: Strictness, has_custom_rules: bool) -> CallPlan:
    """Decides how far a graph goes to link a call. A custom rule may look at any flow."""
    if has_custom_rules or any(rule.traits.reads == "paths" for rule in _seeing_calls(spec)):
        return CallPlan(strictness.evaluates_whole_program)
    return CallPlan(strictness.evaluates_whole_program, partial(_forbidden_targets, spec))


def needs_of(graph: Facts) -> Needs:
    entities, spec = graph.entities, graph.entities.spec
    # A library's code is in another repository, so only a path or a declared component gets there.
    leaves_repository = bool(spec.repos) or any(r.traits.reads == "paths" for r in spec.rules)
    return Needs(
        kinds=DEPENDENCY_KINDS if _needs_technologies(graph) else frozenset({"imports"}),
        follows_libraries=leaves_repository,
        calls_for=cache(partial(_calls_for, entities)),
    )


def _seeing_calls(spec: Spec) -> list[Rule]:
    return [rule for rule in spec.rules if rule.traits.is_on_flows and not rule.ignore_calls]


def _forbidden_targets(spec: Spec, outline: Outline, caller: str | None) -> set[str]:
    entities = Entities(spec, outline)
    pairs = (pair for rule in _seeing_calls(spec) for pair in bans(rule, entities))
    return {target for sources, targets in pairs if caller in sources for target in targets}


def _calls_for(entities: Entities, rule: Rule) -> frozenset[FactKind]:
    if rule.ignore_calls:
        return NO_CALLS
    # A call ends at a component, so a rule on single flows to a database need not look for any.
    targets = (targets for _, targets in bans(rule, entities))
    if rule.traits.reads == "flows" and all(map(entities.components.isdisjoint, targets)):
        return NO_CALLS
    return CALL_KINDS - MESSAGE_KINDS if rule.ignore_messages else CALL_KINDS


def _needs_technologies(graph: Facts) -> bool:
    """Technologies matter only if a path can end at something that receives one, or pass it."""
    entities, spec = graph.entities, graph.entities.spec
    # A query or a plugin can lead on from a node, such as from a queue to its consumers.
    if spec.has_plugins or any(query.kind == "flow" for query in graph.queries):
        return True
    rules = spec.judged_rules
    named = entities.select(*(selector for rule in rules for selector in selectors_of(rule.body)))
    named = named.union(*(ban.targets for rule in rules if (ban := path_ban(rule, entities))))
    # A component receives a technology by having its name, and those names are in lower case.
    return bool(named - entities.components) or any(name.islower() for name in spec.components)
