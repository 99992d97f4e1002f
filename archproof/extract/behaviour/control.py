"""Keeps what must hold through conditions, branches, loops, exits and `try`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence

from archproof.extract.behaviour.branches import Arm, Choice
from archproof.extract.behaviour.conditions import CASE, Context, Meaning
from archproof.extract.behaviour.dialects import Dialect
from archproof.extract.behaviour.knowledge import UNREACHABLE, Knowledge, after_write, joined
from archproof.extract.behaviour.spelling import without_casts
from archproof.languages import ir
from archproof.languages.ir import Expr
from archproof.model.behaviour import CodePosition, Path, combined

Write = tuple[Path, str | None]  # the arguments of `Knowledge.after_write`


class ControlFlow(ABC):
    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect
        self._known = Knowledge()
        self._variables: set[str] = set()
        self._place = CodePosition()
        self._counter = 0
        self._writes: list[Write] = []  # those of this function so far
        self._breaks: list[Knowledge] = []  # what holds at each `break` of the nearest switch
        self._rehearsing = False  # a loop is first walked only to learn what it writes

    @property
    def _context(self) -> Context:
        return Context(self._known, self._variables, self._dialect)

    @abstractmethod
    def walk(self, node: Expr) -> None:
        """Goes through a node in the order of evaluation."""

    def walk_all(self, nodes: Iterable[Expr]) -> None:
        for node in nodes:
            self.walk(node)

    def _leave(self, node: ir.Return | ir.Jump) -> None:
        self.walk(node.value)
        if node.is_labelled if isinstance(node, ir.Return) else node.kind == "break":
            self._breaks.append(self._known)
        is_label = isinstance(node, ir.Jump) and node.kind == "label"
        self._known = Knowledge() if is_label else UNREACHABLE

    def _operation(self, node: ir.Operation) -> None:
        if node.operator in ("and", "or"):
            test = (
                node.left if node.operator == "and" else node._replace(operator="not", right=None)
            )
            self._choose(Choice([Arm([test], node.right)]), self.walk)
        elif node.operator == "assert":
            when_true, _ = self._test(node.left)
            self._choose(Choice([Arm([None], node.right)]), self.walk)
            self._known = self._known.assuming(when_true)
        else:
            self.walk(None if node.operator == CASE else node.left)  # a subject runs only once
            self.walk(node.right)

    def _test(self, test: Expr) -> Meaning:
        """Walks a condition. A write in it voids what was compared before, as `o := f()` does."""
        test = without_casts(test)
        if isinstance(test, ir.Operation) and test.operator == "not":
            return self._test(test.left)[::-1]
        if (
            isinstance(test, ir.Operation)
            and test.operator in ("and", "or")
            and not test.tests_null
        ):
            return self._test_each([test.left, test.right], is_and=test.operator == "and")
        context, writes = self._context, len(self._writes)
        self.walk(test)
        return self._remaining((context.guard(test), context.guard(test, holds=False)), writes)

    def _test_each(self, tests: Sequence[Expr], is_and: bool) -> Meaning:
        meanings = [self._test(tests[0])]
        certain, first_writes = self._known, len(self._writes)  # the others may not be reached
        for test in tests[1:]:
            self._known = self._known.assuming(meanings[-1][0 if is_and else 1])
            writes = len(self._writes)
            latest = self._test(test)
            meanings = [*(self._remaining(meaning, writes) for meaning in meanings), latest]
        self._known = _forgetting(certain, self._writes[first_writes:])
        when_true, when_false = zip(*meanings, strict=True)
        operator, opposite = ("and", "or") if is_and else ("or", "and")
        return combined(operator, when_true), combined(opposite, when_false)

    def _remaining(self, meaning: Meaning, since: int) -> Meaning:
        """Returns what is left of a meaning after the writes from number `since` on."""
        when_true, when_false = meaning
        for write in self._writes[since:]:
            when_true, when_false = after_write(when_true, *write), after_write(when_false, *write)
        return when_true, when_false

    def _choose(self, choice: Choice, visit: Callable[[Expr], None]) -> None:
        self.walk(choice.subject)
        before, place, outer_breaks = self._known, self._place, self._breaks
        writes = len(self._writes)
        entries = [self._entry(arm) for arm in choice.arms]
        unmatched, fallen, serial = self._known, UNREACHABLE, self._next()
        ends = [] if None in entries else [unmatched]
        self._breaks = ends if choice.catches_break else outer_breaks
        changes_nothing, number = True, 0
        for entry, arm in zip(entries, choice.arms, strict=True):
            number += not fallen.reachable
            self._place = place._replace(arms=(*place.arms, (serial, number)))
            self._known = start = joined([entry or unmatched, fallen])
            visit(arm.body)
            changes_nothing &= self._known == start
            fallen = self._known if choice.falls_through else UNREACHABLE
            ends += [] if choice.falls_through else [self._known]
        changes_nothing &= len(self._writes) == writes
        self._known = before if changes_nothing else joined([*ends, fallen])
        self._place, self._breaks = place, outer_breaks

    def _entry(self, arm: Arm) -> Knowledge | None:
        """Returns what holds if the arm is taken, and goes on as if it was not."""
        if not arm.tests:
            return None
        when_true, when_false = self._test_each(arm.tests, is_and=False)
        entry = self._known.assuming(when_true)
        self._known = self._known.assuming(when_false)
        return entry

    def _loop(self, test: Expr, *body: Expr) -> None:
        before, breaks, writes = self._known, self._breaks, len(self._writes)
        was_rehearsing, self._rehearsing, self._breaks = self._rehearsing, True, []
        self.walk_all((test, *body))
        self._rehearsing = was_rehearsing
        self._known = before = _forgetting(before, self._writes[writes:])
        if not was_rehearsing:
            self._choose(Choice([Arm([test], ir.Effects("any", body))]), self.walk)
        self._known, self._breaks = before, breaks

    def _try(self, node: ir.Try) -> None:
        before, writes = self._known, len(self._writes)
        self.walk_all((*node.body, node.otherwise))
        ends, interrupted = [self._known], _forgetting(before, self._writes[writes:])
        for handler in node.handlers:
            self._known = interrupted
            self.walk(handler)
            ends.append(self._known)
        self._known, writes = _forgetting(before, self._writes[writes:]), len(self._writes)
        self.walk(node.final)
        self._known = _forgetting(joined(ends), self._writes[writes:])

    def _forget(self, path: Path, variable: str | None) -> None:
        self._writes.append((path, variable))
        if self._known.conditions or self._known.aliases:
            self._known = self._known.after_write(path, variable)

    def _next(self) -> int:
        self._counter += 1
        return self._counter


def _forgetting(known: Knowledge, writes: Sequence[Write]) -> Knowledge:
    for write in dict.fromkeys(writes):
        known = known.after_write(*write)
    return known
