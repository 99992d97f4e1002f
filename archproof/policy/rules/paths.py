"""Rules on paths of flows: `deny reach` and `require flow … via`."""

from archproof.policy.evidence import View
from archproof.policy.findings import Finding, Outcome, Route, hops_along
from archproof.policy.network import NOTHING, Absence, path_to
from archproof.spec.rules import DenyReach, RequireFlowVia, Rule


def judge(rule: Rule, view: View) -> Outcome:
    body, network, select = rule.body, view.flows(), view.entities.select
    assert isinstance(body, DenyReach | RequireFlowVia)
    targets = select(body.target)
    via = str(body.via) if isinstance(body, RequireFlowVia) else None
    blocked = select(body.via) if isinstance(body, RequireFlowVia) else NOTHING
    for source in sorted(select(body.source)):
        sources = frozenset([source])
        previous = network.explore(sources, blocked)
        yield Absence(network, sources, targets.difference(previous), True, blocked)
        for target in sorted(targets.intersection(previous)):
            if via is None:
                type_, relation, subjects = "reach_violation", "CanReach", [source, target]
                message = f"Component '{source}' must NOT reach '{target}', even indirectly"
            else:
                type_, relation = "require_flow_violation", "Bypasses"
                subjects = [source, target, via]
                message = f"Component '{source}' must reach '{target}' only through '{via}'"
            yield Finding(
                rule,
                type_,
                (*subjects,) if via is None else (rule.kind, *subjects),
                (rule.block, rule.kind, *subjects),
                source,
                target,
                message,
                network.predicate,
                hops_along(network, path_to(target, previous, sources)),
                route=Route(network, relation, sources, frozenset([target]), blocked),
            )
