"""Directed graphs whose edges carry facts, and the searches that choose what to show.

A search only proposes. The solver confirms each path that it finds, and each absence of one.
"""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from archproof.model.connectivity import strongly_connected
from archproof.model.graph import PlacedFact

Successors = Mapping[
    str, Sequence[PlacedFact]
]  # a node's successors, each with the facts behind it
NOTHING: frozenset[str] = frozenset()


class Network:
    """Loads a node's edges when they are first needed."""

    def __init__(
        self, predicate: str, load: Callable[[list[str]], Mapping[str, Successors]]
    ) -> None:
        self.predicate = predicate  # the relation's name in SMT-LIB
        self.links: dict[str, Successors] = {}
        self._load = load
        self._bits: dict[str, int] = {}  # one for each node that `may_lead` has met
        self._below: dict[str, int] = {}  # the bits of a node and of all that it reaches

    def load(self, nodes: Iterable[str]) -> None:
        if missing := sorted(set(nodes) - self.links.keys()):
            loaded = self._load(missing)
            # Sorted, so that of several equally short paths the same one is always shown.
            self.links.update({node: dict(sorted(loaded[node].items())) for node in missing})

    def explore(self, sources: Collection[str], blocked: Set[str] = NOTHING) -> dict[str, str]:
        """Maps each node at the end of one or more edges to its predecessor on a shortest path.

        A path may end at a blocked node, but not pass through one.
        """
        previous: dict[str, str] = {}
        frontier = sorted(sources)
        while frontier:
            self.load(frontier)
            reached = []
            for node in frontier:
                for successor in self.links[node]:
                    if successor not in previous:
                        previous[successor] = node
                        reached.append(successor)
            frontier = [node for node in reached if node not in blocked and node not in sources]
        return previous

    def may_lead(self, source: str, targets: Iterable[str], blocked: Set[str]) -> bool:
        """Is false if no path leads to a target.

        All calls together cost one pass over the edges.
        """
        if source not in self._below:
            if blocked:  # what lies behind a gateway need not be loaded at all
                return True
            self._index(source)
        below = self._below[source]
        return any(below & self._bits.get(target, 0) for target in targets)

    def _index(self, source: str) -> None:
        fresh, frontier = {source}, {source}
        while frontier:
            self.load(frontier)
            reached = {end for node in frontier for end in self.links[node]}
            frontier = {node for node in reached if node not in fresh and node not in self._below}
            fresh |= frontier
        for group in reversed(self.groups(fresh)):
            below = 0
            for node in group:
                below |= self._bits.setdefault(node, 1 << len(self._bits))
                for end in self.links[node]:
                    below |= self._below.get(end, 0)
            self._below.update(dict.fromkeys(group, below))

    def path(
        self, sources: Collection[str], targets: Collection[str], blocked: Set[str]
    ) -> list[str] | None:
        """Returns a shortest path, of no edges if a source is a target."""
        if shared := sorted(set(sources) & set(targets)):
            return shared[:1]
        previous = self.explore(sources, blocked)
        end = next((node for node in previous if node in targets), None)
        return None if end is None else path_to(end, previous, sources)

    def edges_between(
        self, sources: Set[str], targets: Set[str], blocked: Set[str]
    ) -> Iterator[tuple[str, str]]:
        """Yields the edges of all walks from a source to a target that pass neither."""
        inner = self.explore(sources, blocked | targets).keys() - blocked - targets - sources
        predecessors: dict[str, list[str]] = {}
        for node in [*sorted(sources), *sorted(inner)]:
            for successor in self.links[node]:
                predecessors.setdefault(successor, []).append(node)
        pending, seen = deque(sorted(targets)), set(targets)
        while pending:
            node = pending.popleft()
            for predecessor in predecessors.get(node, ()):
                yield predecessor, node
                if predecessor in inner and predecessor not in seen:
                    seen.add(predecessor)
                    pending.append(predecessor)

    def cycle_groups(self, members: Set[str]) -> list[list[str]]:
        """Returns the strongly connected groups of two or more `members`."""
        return sorted(group for group in self.groups(members) if len(group) > 1)

    def groups(self, members: Set[str]) -> list[list[str]]:
        """Lists each strongly connected group before those that it leads to."""
        self.load(members)
        return strongly_connected(members, self.links)


def path_to(end: str, previous: Mapping[str, str], sources: Collection[str]) -> list[str]:
    path = [end, previous[end]]
    while path[-1] not in sources:
        path.append(previous[path[-1]])
    return path[::-1]


class Absence(NamedTuple):
    """The claim that no edge, or no path, leads from a source to a target."""

    network: Network
    sources: frozenset[str]
    targets: frozenset[str]
    transitive: bool = False
    blocked: frozenset[str] = NOTHING


class NoOtherCycle(NamedTuple):
    """The claim that every cycle among the members lies inside one of the cycle groups."""

    network: Network
    members: frozenset[str]
    cycle_groups: Sequence[Sequence[str]]


Claim = Absence | NoOtherCycle


def network_of(successors: Mapping[str, Iterable[str]]) -> Network:
    """Makes a network whose edges carry no facts, for searching."""
    return Network("", lambda nodes: {n: dict.fromkeys(successors.get(n, ()), ()) for n in nodes})
