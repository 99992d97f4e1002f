"""An order of a graph's nodes in which few edges point backwards."""

from collections.abc import Iterable, Mapping

Weights = Mapping[tuple[str, str], float]
_IMPROVING_PASSES = 8


def top_down(nodes: Iterable[str], weights: Weights) -> list[str]:
    """Users come before what they use. Only an edge on a cycle can point backwards."""
    return [node for group in tangles(nodes, weights) for node in group]


def tangles(nodes: Iterable[str], weights: Weights) -> list[list[str]]:
    """The same order, in groups of nodes that reach each other."""
    outgoing: dict[str, dict[str, float]] = {node: {} for node in sorted(nodes)}
    for (source, target), weight in sorted(weights.items()):
        if source != target:
            outgoing[source][target] = weight
    return [_untangle(group, weights) for group in _groups(outgoing)]


def levels(order: list[str], edges: Iterable[tuple[str, str]]) -> dict[str, int]:
    """Each node's height: one more than that of the highest later node that it is joined to."""
    place = {node: index for index, node in enumerate(order)}
    below: dict[str, list[str]] = {node: [] for node in order}
    for edge in edges:
        upper, lower = sorted(edge, key=place.__getitem__)
        if upper != lower:
            below[upper].append(lower)
    height: dict[str, int] = {}
    for node in reversed(order):
        height[node] = 1 + max((height[lower] for lower in below[node]), default=-1)
    return height


def _groups(outgoing: Mapping[str, Mapping[str, float]]) -> list[list[str]]:
    """A group precedes every group that it reaches."""
    reach = {node: {node, *targets} for node, targets in outgoing.items()}
    for middle, onward in reach.items():
        for reached in reach.values():
            if middle in reached:
                reached |= onward
    groups: dict[frozenset[str], list[str]] = {}
    for node, reached in reach.items():
        groups.setdefault(frozenset(reached), []).append(node)
    return [groups[key] for key in sorted(groups, key=len, reverse=True)]


def _untangle(group: list[str], weights: Weights) -> list[str]:
    """The best order is NP-hard to find. This moves one node at a time to its best place."""

    def lead(first: str, second: str) -> float:
        return weights.get((first, second), 0) - weights.get((second, first), 0)

    order = sorted(group, key=lambda node: -sum(lead(node, other) for other in group))
    for _ in range(_IMPROVING_PASSES):
        before = list(order)
        for node in before:
            current = order.index(node)
            order.remove(node)
            costs = [0.0]
            for other in order:
                costs.append(costs[-1] + lead(node, other))
            order.insert(min(range(len(costs)), key=lambda i: (costs[i], i != current)), node)
        if order == before:
            break
    return order
