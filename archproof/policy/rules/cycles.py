"""`deny cycle`: one violation for each tangle of components."""

from archproof.policy.evidence import View
from archproof.policy.findings import Finding, Outcome, Route, hops_along
from archproof.policy.network import NoOtherCycle, path_to
from archproof.spec.rules import DenyCycle, Rule

_NAMES_SHOWN = 8


def judge(rule: Rule, view: View) -> Outcome:
    assert isinstance(rule.body, DenyCycle)
    entities, network = view.entities, view.flows()
    members = entities.select(*rule.body.among) if rule.body.among else entities.components
    tangles = network.tangles(members)
    yield NoOtherCycle(network, members, tangles)
    for tangle in tangles:
        first, inside = tangle[0], frozenset(tangle)
        outside = frozenset({*entities.components, *entities.hosts} - inside)
        path = path_to(first, network.explore([first], outside), [first])
        names = ", ".join(f"'{name}'" for name in tangle[:_NAMES_SHOWN])
        more = f" and {len(tangle) - _NAMES_SHOWN} more" if len(tangle) > _NAMES_SHOWN else ""
        yield Finding(
            rule,
            "cycle_violation",
            (rule.kind, first),
            (rule.block, rule.kind),
            first,
            first,
            f"Components {names}{more} depend on each other in a cycle",
            network.predicate,
            hops_along(network, path),
            route=Route(network, "CanReach", inside, inside, outside, is_tangle=True),
        )
