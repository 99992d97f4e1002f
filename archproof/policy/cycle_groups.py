"""The cycles in a strongly connected group of components and of files that are in no component.

A cycle counts only if it passes through two components. A component that leads back to itself by
way of such files depends on no other, and a cycle of files alone is no cycle of components.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set

from archproof.policy.network import Network, network_of, path_to


def edges_on_cycles(
    network: Network, group: Set[str], files: Set[str]
) -> Iterator[tuple[str, str]]:
    edges = [(a, b) for a in sorted(group) for b in network.links[a] if b in group]
    if files.isdisjoint(group):
        return iter(edges)
    components = group - files
    before = _nearest(edges, components)
    after = _nearest([(b, a) for a, b in edges], components)
    return ((a, b) for a, b in edges if len(before[a] | after[b]) > 1)


def cycle_through(
    network: Network, group: Set[str], files: Set[str], start: str, end: str
) -> list[str] | None:
    """Returns a short cycle that uses this edge, from the last component before the edge."""
    outside = {node for member in group for node in network.links[member]} - group
    components = group - files
    stops = outside | components
    onward = {end: start} if end in components else network.explore([end], stops)
    for first in [start] if start in components else sorted(components):
        last = next((node for node in onward if node in components and node != first), None)
        if last and (head := network.path([first], [start], stops)):
            tail = [end] if last == end else path_to(last, onward, [end])
            return [*head, *tail[:-1], *(network.path([last], [first], outside) or ())]
    return None


def _nearest(edges: Iterable[tuple[str, str]], components: Set[str]) -> Mapping[str, set[str]]:
    """Maps each file to the components that reach it through files alone.

    A component maps to itself.
    """
    successors = defaultdict(list)
    for a, b in edges:
        if b not in components:
            successors[a].append(b)
    network, by_file = network_of(successors), defaultdict(set)
    for component in components:
        for node in (component, *network.explore([component])):
            by_file[node].add(component)
    return by_file
