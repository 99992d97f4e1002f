"""The prelude's functions on numbers, strings and lists."""

import operator
import re
import time
from collections.abc import Callable, Sequence
from fnmatch import translate
from functools import reduce
from itertools import pairwise
from typing import Any

from archproof.query import limits
from archproof.query.machine import Builtin, DivisionByZero, Machine
from archproof.query.problems import Problem
from archproof.query.types import BOOL, NUM, STR, UNIT, Effects, Variable, arrow, list_of
from archproof.query.values import Number, Value, number, pieces

_A, _B, _E = Variable(), Variable(), Effects()
_AS, _BS = list_of(_A), list_of(_B)
_TEST = arrow([_A], BOOL, _E)
_KEY = arrow([_A], _B, _E)
_Items = tuple[Value, ...]


def _folded(step: Callable[[Any, Any], Number], unit: int) -> Builtin:
    """With one argument it starts from `unit`, so that (- 5) is -5."""

    def run(_: Machine, *numbers: Number) -> Number:
        terms = numbers if len(numbers) > 1 else (unit, *numbers)
        return reduce(lambda left, right: number(step(left, right)), terms)

    return Builtin(arrow([], NUM, "DivByZero" if step is _divide else None, rest=NUM), run)


def _divide(left: Number, right: Number) -> Number:
    if right == 0:
        raise DivisionByZero
    is_exact = isinstance(left, int) and isinstance(right, int) and left % right == 0
    return left // right if is_exact else left / right


def _remainder(_: Machine, left: Number, right: Number) -> Number:
    if right == 0:
        raise DivisionByZero
    return number(left % right)


def _comparison(holds: Callable[[Any, Any], bool]) -> Builtin:
    def run(machine: Machine, *values: Value) -> bool:
        return all(holds(*pair) for pair in pairwise(map(machine.key, values)))

    return Builtin(arrow([_A, _A], BOOL, rest=_A), run)


def _string_test(holds: Callable[[str, str], bool]) -> Builtin:
    def run(machine: Machine, text: str, part: str) -> bool:
        machine.scan(text, part)
        return holds(text, part)

    return Builtin(arrow([STR, STR], BOOL), run)


def _matches(machine: Machine, text: str, pattern: str) -> bool:
    if len(pattern) > limits.PATTERN:
        raise limits.exceeded(f"a pattern has more than {limits.PATTERN:,} characters")
    if pattern not in machine.patterns:
        machine.steps.spend(100 + len(pattern) * 20)
        machine.patterns[pattern] = re.compile(translate(pattern.replace("[", "[[]")))
    machine.steps.spend(len(text) * (len(pattern) + 1) // 256)  # the worst case of the search
    return machine.patterns[pattern].match(text) is not None


def _split(machine: Machine, text: str, separator: str) -> _Items:
    machine.scan(text, separator)
    machine.reserve(len(text) // 8 + 8 * (text.count(separator) + 1))
    return tuple(text.split(separator) if separator else text)


def _join(machine: Machine, texts: Sequence[str], separator: str) -> str:
    parts = (part for index, text in enumerate(texts) for part in (separator * bool(index), text))
    return machine.text(parts)


def _print(machine: Machine, value: Value) -> None:
    machine.printed.append(machine.written(value, plain=True))


def _whole(value: Number) -> int:
    if not isinstance(value, int):
        raise Problem(f"expected a whole number, found {value}", code="evaluation_failed")
    return value


def _range(machine: Machine, start: Number, end: Number) -> _Items:
    count = max(_whole(end) - _whole(start), 0)
    machine.reserve(count * (1 + max(abs(int(start)), abs(int(end))).bit_length() // 64))
    return tuple(range(int(start), int(end)))


def _nth(_: Machine, items: _Items, index: Number, otherwise: Value) -> Value:
    return items[int(index)] if 0 <= _whole(index) < len(items) else otherwise


def _map(machine: Machine, function: Any, items: _Items) -> _Items:
    machine.reserve(len(items))
    return tuple([machine.apply(function, item) for item in items])


def _filter(machine: Machine, test: Any, items: _Items) -> _Items:
    return machine.listed([item for item in items if machine.apply(test, item)])


def _fold(machine: Machine, step: Any, total: Value, items: _Items) -> Value:
    for item in items:
        total = machine.apply(step, total, item)
    return total


def _until(decisive: bool) -> Builtin:
    def run(machine: Machine, test: Any, items: _Items) -> bool:
        for item in items:
            if machine.apply(test, item) == decisive:
                return decisive
        return not decisive

    return Builtin(arrow([_TEST, _AS], BOOL, _E), run)


def _keys(machine: Machine, items: _Items) -> list[tuple[Any, ...]]:
    machine.steps.spend(len(items))
    return [machine.key(item) for item in items]


def _sorted(machine: Machine, items: _Items, keys: _Items) -> _Items:
    before = machine.steps.left
    ranks = _keys(machine, keys)
    machine.steps.spend((before - machine.steps.left) * len(items).bit_length() // 8)
    return machine.listed(items[i] for i in sorted(range(len(items)), key=ranks.__getitem__))


def _groups(machine: Machine, items: _Items, keys: _Items) -> tuple[_Items, ...]:
    """Groups in the order of their first items. It sorts, as hashes can be made to collide."""
    groups: list[list[int]] = []
    ranks = _keys(machine, keys)
    for index in _sorted(machine, tuple(range(len(items))), keys):
        assert isinstance(index, int)
        if not groups or ranks[groups[-1][0]] != ranks[index]:
            groups.append([])
        groups[-1].append(index)
    return tuple(machine.listed(items[index] for index in group) for group in sorted(groups))


FUNCTIONS: dict[str, Builtin] = {
    "+": _folded(operator.add, 0),
    "-": _folded(operator.sub, 0),
    "*": _folded(operator.mul, 1),
    "/": _folded(_divide, 1),
    "mod": Builtin(arrow([NUM, NUM], NUM, "DivByZero"), _remainder),
    "min": Builtin(arrow([NUM], NUM, rest=NUM), lambda _, *numbers: min(numbers)),
    "max": Builtin(arrow([NUM], NUM, rest=NUM), lambda _, *numbers: max(numbers)),
    "abs": Builtin(arrow([NUM], NUM), lambda _, value: abs(value)),
    "round": Builtin(arrow([NUM], NUM), lambda _, value: number(round(value))),
    "=": _comparison(operator.eq),
    "!=": _comparison(operator.ne),
    "<": _comparison(operator.lt),
    "<=": _comparison(operator.le),
    ">": _comparison(operator.gt),
    ">=": _comparison(operator.ge),
    "not": Builtin(arrow([BOOL], BOOL), lambda _, value: not value),
    "print": Builtin(arrow([_A], UNIT, "Output"), _print),
    "sleep": Builtin(arrow([NUM], UNIT, "Async"), lambda _, ms: time.sleep(max(ms, 0) / 1000)),
    "show": Builtin(arrow([_A], STR), lambda m, value: m.text(pieces(value, plain=True))),
    "concat": Builtin(arrow([], STR, rest=STR), lambda m, *texts: m.text(texts)),
    "join": Builtin(arrow([list_of(STR), STR], STR), _join),
    "split": Builtin(arrow([STR, STR], list_of(STR)), _split),
    "string-length": Builtin(arrow([STR], NUM), lambda _, text: len(text)),
    "starts-with?": _string_test(str.startswith),
    "ends-with?": _string_test(str.endswith),
    "contains?": _string_test(operator.contains),
    "matches?": Builtin(arrow([STR, STR], BOOL), _matches),
    "list": Builtin(arrow([], _AS, rest=_A), lambda m, *items: m.listed(items)),
    "cons": Builtin(arrow([_A, _AS], _AS), lambda m, item, items: m.joined([[item], items])),
    "append": Builtin(arrow([], _AS, rest=_AS), lambda m, *lists: m.joined(lists)),
    "range": Builtin(arrow([NUM, NUM], list_of(NUM)), _range),
    "length": Builtin(arrow([_AS], NUM), lambda _, items: len(items)),
    "empty?": Builtin(arrow([_AS], BOOL), lambda _, items: not items),
    "member?": Builtin(arrow([_A, _AS], BOOL), lambda m, x, items: m.key(x) in _keys(m, items)),
    "nth": Builtin(arrow([_AS, NUM, _A], _A), _nth),
    "take": Builtin(arrow([NUM, _AS], _AS), lambda m, n, xs: m.listed(xs[: max(_whole(n), 0)])),
    "drop": Builtin(arrow([NUM, _AS], _AS), lambda m, n, xs: m.listed(xs[max(_whole(n), 0) :])),
    "reverse": Builtin(arrow([_AS], _AS), lambda m, items: m.listed(reversed(items))),
    "map": Builtin(arrow([_KEY, _AS], _BS, _E), _map),
    "flat-map": Builtin(
        arrow([arrow([_A], _BS, _E), _AS], _BS, _E), lambda m, f, xs: m.joined(_map(m, f, xs))
    ),
    "filter": Builtin(arrow([_TEST, _AS], _AS, _E), _filter),
    "fold": Builtin(arrow([arrow([_B, _A], _B, _E), _B, _AS], _B, _E), _fold),
    "any?": _until(True),
    "all?": _until(False),
    "sort": Builtin(arrow([_AS], _AS), lambda m, items: _sorted(m, items, items)),
    "sort-by": Builtin(
        arrow([_KEY, _AS], _AS, _E), lambda m, key, xs: _sorted(m, xs, _map(m, key, xs))
    ),
    "group-by": Builtin(
        arrow([_KEY, _AS], list_of(_AS), _E), lambda m, key, xs: _groups(m, xs, _map(m, key, xs))
    ),
    "distinct": Builtin(
        arrow([_AS], _AS), lambda m, xs: tuple(group[0] for group in _groups(m, xs, xs))
    ),
}
