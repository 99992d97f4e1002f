"""What programs compute: how each value is shown, and how two are compared."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from archproof.query import limits
from archproof.query.limits import Budget
from archproof.query.problems import Problem

ESCAPES = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "\\": "\\"}
_ESCAPED = str.maketrans({char: f"\\{letter}" for letter, char in ESCAPES.items()})
_EXACT_FLOATS = 2**53


@dataclass(frozen=True, slots=True)
class Symbol:
    name: str


@dataclass(frozen=True, slots=True)
class Record:
    """Something of the host's, such as a component. Programs see it only through functions."""

    type: str
    label: str
    origin: str  # tells apart those of one label, such as components of two repositories
    content: Any = field(compare=False)


class Function:
    __slots__ = ()


Number: TypeAlias = int | float
Value: TypeAlias = "Number | bool | str | Symbol | Record | Function | tuple[Value, ...] | None"


def number(value: Number) -> Number:
    """The one form of a result: whole if it can be, and within the limit."""
    if isinstance(value, int):
        if value.bit_length() <= limits.NUMBER_BITS:
            return value
    elif math.isfinite(value) and math.frexp(value)[1] <= limits.NUMBER_BITS:
        return int(value) if value.is_integer() and abs(value) < _EXACT_FLOATS else value
    raise limits.exceeded(f"a number has more than {limits.NUMBER_BITS:,} bits")


def pieces(value: Value, plain: bool = False) -> Iterator[str]:
    """A value's text, a little at a time: shared lists can spell more than fits in memory.

    A `plain` string has no quotes.
    """
    if not isinstance(value, tuple):
        yield value if plain and isinstance(value, str) else _atom(value)
        return
    open_lists, separator = [iter(value)], "("
    while open_lists:
        for item in open_lists[-1]:
            if isinstance(item, tuple):
                limits.deeper(len(open_lists), "a value is", most=limits.VALUE_DEPTH)
                open_lists.append(iter(item))
                separator += "("
                break
            yield separator + _atom(item)
            separator = " "
        else:
            open_lists.pop()
            yield separator.rstrip() + ")"
            separator = " "


def _atom(value: Value) -> str:
    match value:
        case bool():
            return "true" if value else "false"
        case int() | float():
            return repr(value)
        case str():
            return f'"{value.translate(_ESCAPED)}"'
        case Symbol():
            return value.name
        case Record():
            return f"#<{value.type} {value.label}>"
    return "nil" if value is None else "#<function>"


def order_key(value: Value, steps: Budget, depth: int = 0) -> tuple[Any, ...]:
    """Equal for equal values, hashable, and comparable with that of any other value."""
    match value:
        case bool():
            return 1, value
        case int() | float():
            return 2, value
        case str():
            steps.spend(len(value) // 64)
            return 3, value
        case Symbol():
            steps.spend(len(value.name) // 64)
            return 4, value.name
        case Record():
            steps.spend(len(value.label) // 64)
            return 5, value.type, value.label, value.origin
        case tuple():
            steps.spend(2 + 3 * len(value))
            depth = limits.deeper(depth, "a value is", most=limits.VALUE_DEPTH)
            return 6, *[order_key(item, steps, depth) for item in value]
        case None:
            return (0,)
    raise Problem("functions cannot be compared", code="evaluation_failed")
