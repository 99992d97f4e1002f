"""`deny cycle`: one violation for each group of components that reach each other."""

from collections.abc import Set

from archproof.policy.findings import Finding, OffendingPaths, Outcome, hops_along
from archproof.policy.network import Network, NoOtherCycle, path_to
from archproof.policy.reader import FlowView
from archproof.spec.rules import DenyCycle, Rule

_NAMES_SHOWN = 8


def judge(rule: Rule, view: FlowView) -> Outcome:
    assert isinstance(rule.body, DenyCycle)
    entities, network = view.entities, view.flows()
    members = entities.select(*rule.body.among) if rule.body.among else entities.components
    nodes = members | files_reached(network, members, entities.outline.unowned)
    cycle_groups = network.cycle_groups(nodes)
    yield NoOtherCycle(network, nodes, cycle_groups)
    for cycle_group in cycle_groups:
        components = [node for node in cycle_group if node in members]
        if len(components) < 2:  # a component has no flow to itself, even by way of other files
            continue
        inside = frozenset(cycle_group)
        outside = frozenset(end for node in inside for end in network.links[node]) - inside
        first = components[0]
        names = ", ".join(f"'{name}'" for name in components[:_NAMES_SHOWN])
        unnamed = len(components) - _NAMES_SHOWN
        more = f" and {unnamed} more" if unnamed > 0 else ""
        yield Finding(
            rule,
            type="cycle_violation",
            name=(rule.kind, first),
            key=(rule.block, rule.kind),
            source=first,
            target=first,
            message=f"{entities.noun}s {names}{more} depend on each other in a cycle",
            predicate=network.predicate,
            hops=hops_along(network, _shortest_cycle(network, components, outside)),
            route=OffendingPaths(
                network,
                "CanReach",
                sources=inside,
                targets=inside,
                blocked=outside,
                is_cycle=True,
                files=inside - members,
            ),
        )


def files_reached(network: Network, members: Set[str], unowned: Set[str]) -> set[str]:
    """Returns the files in no component to which the members lead by way of such files alone."""
    reached: set[str] = set()
    frontier = members if unowned else set()
    while frontier:
        network.load(frontier)
        frontier = {end for node in frontier for end in network.links[node] if end in unowned}
        frontier -= reached
        reached |= frontier
    return reached


def _shortest_cycle(network: Network, components: list[str], outside: Set[str]) -> list[str]:
    """Returns a cycle that starts at the first component and passes another."""
    first, others = components[0], components[1:]
    shortest = path_to(first, network.explore([first], outside), [first])
    if any(node in others for node in shortest):
        return shortest
    there = network.path([first], others, outside) or []
    return there + (network.path(there[-1:], [first], outside) or [])[1:]
