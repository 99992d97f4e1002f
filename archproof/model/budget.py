"""The bound on all the work and memory of one evaluation.

Work is counted in steps, never in time, so one input always gives one answer. A step is a small,
fixed amount of work or memory. Code that loops over values, recurses into them or allocates in
proportion to them calls `spend` first. The constructors of containers do so themselves.

Steps are spent by tasks, such as running one function. A task, a file and the whole evaluation each
have an allowance, so a runaway costs its own facts first, and the total is linear in the input.
"""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal, NamedTuple

TASK_STEPS = 500_000
FILE_STEPS = 2_000_000
TOTAL_STEPS = 10_000_000
STEPS_PER_BYTE = 20  # each file that is read adds this to its own allowance, and to the total
_CHARACTERS_PER_STEP = 32
_PAIRS_PER_STEP = 1_000  # of positions in a text

Bound = Literal[
    "steps", "depth", "copies", "alternatives", "length", "rounds", "size", "syntax", "fault"
]


class Site(NamedTuple):
    path: str
    line: int


NOWHERE = Site("", 0)  # the site of work that belongs to no one file


class Exhausted(Exception):
    """The current task has no steps left."""


class Budget:
    def __init__(self) -> None:
        self.cuts: dict[Site, Bound] = {}  # where a bound was hit, and which
        self.site = NOWHERE  # of the current task
        self.left = 0  # for the current task
        self.spent = 0  # by the tasks that have ended
        self.allowed = TOTAL_STEPS
        self._spent_on: dict[str, int] = defaultdict(int)
        self._earned: dict[str, int] = {}

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Makes this the budget of `spend` and `cut`, in this thread alone."""
        token = _current.set(self)
        try:
            yield
        finally:
            _current.reset(token)

    def admit(self, path: str, size: int) -> None:
        self._earned[path] = size * STEPS_PER_BYTE
        self.allowed += self._earned[path]

    def renew(self) -> None:
        """Starts the count again, so that what was found can be reported even after a runaway."""
        self.allowed = self.spent + TOTAL_STEPS + sum(self._earned.values())
        self._spent_on.clear()

    @contextmanager
    def task(self, site: Site) -> Iterator[None]:
        """A task inside another has steps of its own."""
        for_file = FILE_STEPS + self._earned.get(site.path, 0) - self._spent_on[site.path]
        steps = max(min(TASK_STEPS, for_file, self.allowed - self.spent), 0)
        outer = self.site, self.left
        self.site, self.left = site, steps
        try:
            yield
        finally:
            used = steps - max(self.left, 0)
            self.spent += used
            self._spent_on[site.path] += used
            self.site, self.left = outer


# Values do not know their evaluation, and a server runs several evaluations at once.
_current: ContextVar[Budget] = ContextVar("budget")


def spend(steps: int = 1) -> None:
    budget = _current.get()
    budget.left -= steps
    if budget.left < 0:
        raise Exhausted


def spend_on_text(length: int) -> None:
    spend(1 + length // _CHARACTERS_PER_STEP)


def spend_on_search(length: int) -> None:
    """For a regular expression that may backtrack over the whole text from each position."""
    spend(length**2 // _PAIRS_PER_STEP)


def cut(bound: Bound, site: Site | None = None) -> None:
    """Records a gap where something was left out: by default, at the current task."""
    budget = _current.get()
    budget.cuts.setdefault(site or budget.site, bound)
