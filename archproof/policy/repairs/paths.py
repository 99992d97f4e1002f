"""Finds the offending paths that a set of cuts leaves."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import pairwise

from archproof.policy.network import NOTHING, network_of, path_to
from archproof.policy.repairs.goals import Bundles, Clause, Goal


class Remainder:
    """A goal's graph without what is cut."""

    def __init__(self, goal: Goal, cut: Set[int]) -> None:
        self._goal = goal
        self._cut = cut
        self._network = network_of(
            {
                a: [b for b, sites in links.items() if not sites <= cut]
                for a, links in goal.arcs.items()
            }
        )

    def clauses(self) -> Iterator[Clause]:
        """Finds short paths that together use most offending edges. A met goal has none."""
        if self._goal.route.files:
            return self._cycles_through_files()
        if self._goal.route.is_cycle:
            return self._cycles()
        return self._paths() if self._goal.fresh is None else self._paths_with_fresh_step()

    def _cycles(self) -> Iterator[Clause]:
        members, network = self._goal.route.sources, self._network
        for cycle_group in network.cycle_groups(members):
            closing = defaultdict(list)
            for a, b in self._fresh_arcs(cycle_group):
                closing[b].append(a)
            outside = members.difference(cycle_group)
            for start in cycle_group:
                previous = network.explore([start], outside) if closing[start] else {}
                for last in closing[start]:
                    yield self._clause([*path_to(last, previous, [start]), start], (last, start))

    def _cycles_through_files(self) -> Iterator[Clause]:
        for cycle_group in self._network.cycle_groups(self._goal.route.sources):
            route = self._goal.route._replace(network=self._network, sources=frozenset(cycle_group))
            unused = set(route.edges())
            for step in self._fresh_arcs(cycle_group):
                if step in unused and (cycle := route.path_through(*step)):
                    unused.difference_update(pairwise(cycle))
                    yield self._clause(cycle, step)

    def _paths(self) -> Iterator[Clause]:
        sources, targets = self._goal.route.sources, self._goal.route.targets
        previous = self._network.explore(sources, targets)
        if targets.isdisjoint(previous):
            return
        starts = [*sorted(sources), *(n for n in previous if n not in targets | sources)]
        backward = defaultdict(list)
        for a in starts:
            for b in self._network.links[a]:
                backward[b].append(a)
        following = network_of(backward).explore(targets, sources)
        for b in [*sorted(targets), *(n for n in following if n not in sources | targets)]:
            tail = [b] if b in targets else path_to(b, following, targets)[::-1]
            for a in backward.get(b, ()):
                head = [a] if a in sources else path_to(a, previous, sources)
                if set(head[1:]).isdisjoint(tail):
                    yield self._clause(head + tail)

    def _paths_with_fresh_step(self) -> Iterator[Clause]:
        # The verdict's own test of whether an edge takes part, so that the two cannot disagree.
        route = self._goal.route._replace(network=self._network, blocked=NOTHING)
        taking_part = set(route.edges())
        for step in self._fresh_arcs(self._goal.arcs):
            if step in taking_part and (path := route.path_through(*step)):
                yield self._clause(path, step)

    def _fresh_arcs(self, nodes: Iterable[str]) -> Iterator[tuple[str, str]]:
        fresh = self._goal.arcs if self._goal.fresh is None else self._goal.fresh
        for a in nodes:
            yield from ((a, b) for b, sites in fresh.get(a, {}).items() if not sites <= self._cut)

    def _clause(self, path: Sequence[str], fresh_step: tuple[str, str] | None = None) -> Clause:
        arcs, fresh = self._goal.arcs, self._goal.fresh

        def bundles(a: str, b: str) -> Bundles:
            return fresh[a][b] if fresh and (a, b) == fresh_step else arcs[a][b]

        return frozenset(bundles(a, b) for a, b in pairwise(path))
