"""Chooses the bundles to cut.

There can be exponentially many offending paths, so Z3 is given some, and finds the lightest way to
break those. That weight is a lower bound. A greedy pass completes the answer to a valid plan, and
the paths that it meets go to Z3 too. The plan is optimal once its weight meets the bound.
"""

from collections.abc import Iterable, Sequence, Set
from contextlib import suppress
from typing import NamedTuple

from archproof.policy.analysis.session import OutOfBudget, Session
from archproof.policy.repairs.clusters import clusters
from archproof.policy.repairs.goals import Clause, Goal
from archproof.policy.repairs.maxsat import lightest
from archproof.policy.repairs.paths import Remainder

DEFAULT_BUDGET = 20_000_000
_WORK_PER_ARC = 10  # what searching one edge costs, in Z3's units


class CutChoice(NamedTuple):
    cut: Set[int]
    lower_bound: int  # no valid choice is lighter


def choose(goals: Sequence[Goal], weights: Sequence[int], budget: int) -> CutChoice:
    session = Session(budget)
    cut: set[int] = set()
    bound = 0
    # The small ones first, so that a large one cannot use up what would have settled them.
    for cluster in sorted(clusters(goals, Goal.bundles), key=_size):
        choice = _CutSearch(cluster, weights, session).run()
        cut |= choice.cut
        bound += choice.lower_bound
    return CutChoice(cut, bound)


def _size(goals: Iterable[Goal]) -> int:
    return sum(len(links) for goal in goals for links in goal.arcs.values())


class _CutSearch:
    def __init__(self, goals: Sequence[Goal], weights: Sequence[int], session: Session) -> None:
        self._goals = goals
        self._weights = weights
        self._session = session
        self._known: dict[Clause, None] = {}
        self._solved: dict[tuple[Clause, ...], set[int]] = {}

    def run(self) -> CutChoice:
        best, bound = self._completed(set())
        best = self._pruned(best)
        with suppress(OutOfBudget):
            while bound < self._weight(best):
                relaxed = self._lightest()
                bound = max(bound, self._weight(relaxed))
                if bound < self._weight(best):
                    best = min(best, self._pruned(self._completed(relaxed)[0]), key=self._weight)
        return CutChoice(best, bound)

    def _lightest(self) -> set[int]:
        cut: set[int] = set()
        for group in clusters(list(self._known), lambda clause: frozenset().union(*clause)):
            if (key := tuple(group)) not in self._solved:
                self._solved[key] = lightest(self._session, group, self._weights)
            cut |= self._solved[key]
        return cut

    def _completed(self, start: Set[int]) -> tuple[set[int], int]:
        """Returns a valid superset of `start`, and the least weight that any such set must add.

        This is the local-ratio method: each path takes an equal toll from every way to break it,
        and a bundle is cut when its weight is paid.
        """
        cut, tolls = set(start), 0
        left = [0 if number in cut else weight for number, weight in enumerate(self._weights)]
        while unmet := sorted(self._clauses(cut), key=len):
            for clause in unmet:
                owed = {way: sum(left[n] for n in way) for way in sorted(clause, key=sorted)}
                if not (toll := min(owed.values())):
                    continue
                self._known[clause] = None
                tolls += toll
                for way, before in owed.items():
                    due = toll - (before - sum(left[n] for n in way))  # ways can share bundles
                    for number in sorted(way):
                        paid = max(0, min(due, left[number]))
                        left[number] -= paid
                        due -= paid
                    cut.update(number for number in way if not left[number])
        return cut, tolls

    def _pruned(self, cut: set[int]) -> set[int]:
        """Takes back each cut that the others have made needless, the heaviest first."""
        relying: dict[int, list[Clause]] = {number: [] for number in cut}
        for clause in self._known:
            for number in cut.intersection(frozenset().union(*clause)):
                relying[number].append(clause)
        for number in sorted(cut, key=lambda site: (-self._weights[site], site)):
            cut.remove(number)
            if any(not any(way <= cut for way in clause) for clause in relying[number]):
                cut.add(number)
            elif clause := next(iter(self._clauses(cut)), frozenset()):
                self._known[clause] = None
                cut.add(number)
        return cut

    def _clauses(self, cut: Set[int]) -> Iterable[Clause]:
        self._session.budget -= _WORK_PER_ARC * _size(self._goals)
        return (clause for goal in self._goals for clause in Remainder(goal, cut).clauses())

    def _weight(self, cut: Iterable[int]) -> int:
        return sum(self._weights[number] for number in cut)
