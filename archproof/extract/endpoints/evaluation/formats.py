"""Format strings."""

import re
from collections.abc import Callable, Mapping, Sequence

from archproof.extract.endpoints.evaluation.alternatives import either, force
from archproof.extract.endpoints.evaluation.texts import concatenated, expand
from archproof.extract.endpoints.evaluation.values import Record, Unknown, Value
from archproof.model.budget import spend

_PERCENT = re.compile(r"%%|%(?:\((\w+)\)|\[(\d+)\]|(\d+)\$)?[-+#0 ]?\d*(?:\.\d+)?[sdvqfrxit]")
_BRACES = re.compile(r"\{\{|\}\}|\{(\w*+)[^{}]*\}")


def substituted(
    template: Value, pattern: re.Pattern[str], replacement: Callable[[re.Match[str], int], Value]
) -> Value:
    """`replacement` is given each match, and the number of placeholders before it."""
    results = []
    for pieces in expand(template):
        parts: list[Value] = []
        count = 0
        for piece in pieces:
            at = 0
            for match in pattern.finditer(piece) if isinstance(piece, str) else ():
                spend()
                is_escape = match[0] in ("%%", "{{", "}}")
                parts += [
                    match.string[at : match.start()],
                    match[0][0] if is_escape else replacement(match, count),
                ]
                at, count = match.end(), count + (not is_escape)
            parts.append(piece[at:] if isinstance(piece, str) else piece)
        results.append(concatenated(parts))
    return either(results)


def _at(values: Sequence[Value], index: int) -> Value:
    return values[index] if 0 <= index < len(values) else Unknown()


def percent_formatted(template: Value, values: Sequence[Value]) -> Value:
    def replacement(match: re.Match[str], count: int) -> Value:
        if match[1]:
            named = force(_at(values, 0))
            return (named.fields if type(named) is Record else {}).get(match[1], Unknown(match[1]))
        position = match[2] or match[3]
        return _at(values, int(position[:9]) - 1 if position else count)

    return substituted(template, _PERCENT, replacement)


def brace_formatted(template: Value, values: Sequence[Value], named: Mapping[str, Value]) -> Value:
    def replacement(match: re.Match[str], count: int) -> Value:
        if match[1] and not match[1].isdecimal():
            return named.get(match[1], Unknown(match[1]))
        return _at(values, int(match[1][:9]) if match[1] else count)

    return substituted(template, _BRACES, replacement)
