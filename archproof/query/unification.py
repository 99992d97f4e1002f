"""Makes two types agree, and gives a `let` name a fresh copy of its type at each use."""

from collections.abc import Iterator

from archproof.query import limits
from archproof.query.limits import Budget
from archproof.query.problems import Problem
from archproof.query.types import (
    GENERIC,
    Arrow,
    Call,
    Effects,
    Named,
    Type,
    Variable,
    escaping,
    parts_of,
    reached,
    resolved,
    shown,
)


class _Mismatch(Exception):
    pass


class Unifier:
    def __init__(self) -> None:
        self.level = 0
        self.budget = Budget(limits.TYPE_STEPS, "steps of type inference; a type is too large")

    def variable(self) -> Variable:
        return Variable(self.level)

    def require(self, expected: Type, actual: Type) -> None:
        try:
            self._unify(expected, actual, 0)
        except _Mismatch:
            raise Problem("expected {}, found {}".format(*shown(expected, actual))) from None

    def add_call(self, caller: Effects, call: Call) -> None:
        caller.current().calls.append(call)
        self._lower(call.effects, caller.current().level)

    def generalise(self, type_: Type) -> None:
        """Frees the variables that belong to the `let` value that has just been left."""
        own: dict[Effects, None] = {}
        for part in self._parts(type_):
            if isinstance(part, Variable) and part.level > self.level:
                part.level = GENERIC
            elif isinstance(part, Arrow) and part.effects.current().level > self.level:
                own[part.effects.current()] = None
        # The calls inside a function are summed up here. Copying them all at each use would
        # double the work with every function that calls another twice.
        for effects in own:
            calls = list(reached(effects))
            self.budget.spend(len(calls))
            effects.own = {effect for call in calls for effect in escaping(call)}
            kept = (c for c in calls if c.effects in own or c.effects.level <= self.level)
            effects.calls = [call for call in dict.fromkeys(kept) if call.effects is not effects]
        for effects in own:
            effects.level = GENERIC

    def instance(self, type_: Type) -> Type:
        variables: dict[Variable, Variable] = {}
        copies: dict[Effects, Effects] = {}
        pending: list[Effects] = []

        def effects_copy(effects: Effects) -> Effects:
            effects = effects.current()
            if effects.level == GENERIC and effects not in copies:
                copies[effects] = Effects(self.level, set(effects.own))
                pending.append(effects)
            return copies.get(effects, effects)

        def copy(part: Type, depth: int) -> Type:
            self.budget.spend()
            part, depth = resolved(part), limits.deeper(depth, "a type is", most=limits.VALUE_DEPTH)
            if isinstance(part, Variable):
                is_free = part.level == GENERIC
                return variables.setdefault(part, self.variable()) if is_free else part
            if isinstance(part, Named):
                return Named(
                    part.name, tuple([copy(argument, depth) for argument in part.arguments])
                )
            parameters = tuple([copy(parameter, depth) for parameter in part.parameters])
            rest = part.rest and copy(part.rest, depth)
            return Arrow(parameters, rest, copy(part.result, depth), effects_copy(part.effects))

        copied = copy(type_, 0)
        while pending:
            original = pending.pop()
            self.budget.spend(len(original.calls))
            copies[original].calls = [Call(effects_copy(e), caught) for e, caught in original.calls]
        return copied

    def _unify(self, expected: Type, actual: Type, depth: int) -> None:
        self.budget.spend()
        expected, actual = resolved(expected), resolved(actual)
        if expected is actual:
            return
        depth = limits.deeper(depth, "a type is", most=limits.VALUE_DEPTH)
        if isinstance(expected, Variable):
            self._bind(expected, actual)
        elif isinstance(actual, Variable):
            self._bind(actual, expected)
        elif isinstance(expected, Named) and isinstance(actual, Named):
            if expected.name != actual.name:
                raise _Mismatch
            for wanted, given in zip(expected.arguments, actual.arguments, strict=True):
                self._unify(wanted, given, depth)
        elif isinstance(expected, Arrow) and isinstance(actual, Arrow):
            for taken, passed in _argument_pairs(expected, actual):
                self._unify(taken, passed, depth)
            self._unify(expected.result, actual.result, depth)
            self._merge(expected.effects.current(), actual.effects.current())
        else:
            raise _Mismatch

    def _bind(self, variable: Variable, type_: Type) -> None:
        for part in self._parts(type_):
            if part is variable:
                raise Problem("this needs an infinite type, as a function applied to itself does")
            if isinstance(part, Variable):
                part.level = min(part.level, variable.level)
            elif isinstance(part, Arrow):
                self._lower(part.effects, variable.level)
        variable.link = type_

    def _merge(self, first: Effects, second: Effects) -> None:
        if first is not second:
            self._lower(first, second.level)
            self._lower(second, first.level)
            self.budget.spend(len(second.calls))
            first.own |= second.own
            first.calls += second.calls
            second.link = first

    def _lower(self, effects: Effects, level: int) -> None:
        """What an outer function calls is as fixed as that function is."""
        pending = [effects]
        while pending:
            self.budget.spend()
            part = pending.pop().current()
            if part.level > level:
                part.level = level
                pending += (call.effects for call in part.calls)

    def _parts(self, type_: Type) -> Iterator[Type]:
        pending = [type_]
        while pending:
            self.budget.spend()
            part = resolved(pending.pop())
            yield part
            if not isinstance(part, Variable):
                pending += parts_of(part)


def _argument_pairs(expected: Arrow, actual: Arrow) -> list[tuple[Type, Type]]:
    """What `found` takes, beside what it will be given. `+` can stand in for a function of two."""
    more = len(expected.parameters) - len(actual.parameters)
    if more < 0 or (actual.rest is None and (more or expected.rest)):
        raise _Mismatch
    given = [*expected.parameters, *([expected.rest] if expected.rest else ())]
    taken = [*actual.parameters, *([actual.rest] * len(given) if actual.rest else ())]
    return list(zip(taken, given, strict=False))
