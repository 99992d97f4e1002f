"""Values as text with holes, one for each way in which their branches can go."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from archproof.extract.endpoints.evaluation.values import (
    MAX_ALTERNATIVES,
    NULL,
    UNKNOWN,
    Either,
    Items,
    Outside,
    Text,
    Unknown,
    Value,
    alternatives,
    either,
    force,
    items_of,
    unknown_of,
)
from archproof.model.budget import spend, spend_on_text

Pieces = tuple[str | Unknown, ...]  # no two texts are adjacent, and none is empty
_MAX_LENGTH = 50_000
_MAX_WORK = 4_000
_NEXT = object()


def concatenated(parts: Sequence[Value]) -> Value:
    if all(type(part) is str for part in parts):
        if (length := sum(map(len, parts))) > _MAX_LENGTH:
            return UNKNOWN
        spend_on_text(length)
        return "".join(parts)
    return Text(tuple(UNKNOWN if part is NULL else part for part in parts))


def with_default(value: Value, default: Value) -> Value:
    """`value or default`. Where the value is unknown, the text keeps a trace of it."""
    if type(value := force(value)) is Either and all(
        type(each) is str and each for each in value.values
    ):
        return value  # as it is, so that it keeps its test
    found = []
    for alternative in alternatives(value):
        if alternative is NULL or alternative == "" or alternative is False:
            found.append(default)
        elif (
            type(alternative) not in (Unknown, Outside)
            or (fallback := force(default)) is NULL
            or ((type(fallback) is int or fallback == "") and not unknown_of(alternative).env)
        ):
            found.append(alternative)
        elif type(fallback) in (str, int, Text, Unknown, Either):
            found.append(Text((replace(unknown_of(alternative), is_silent=True), fallback)))
        else:
            is_empty = not getattr(fallback, "fields", True) and not hasattr(fallback, "kind")
            found.append(alternative if is_empty or type(fallback) is Items else fallback)
    return either(found)


def expand_together(*values: Value) -> Iterator[tuple[Pieces, ...]]:
    """Each value's text, for every consistent choice of branches. Past the bound, one unknown."""
    start: Value = None
    for value in reversed(values):
        start = (value, (_NEXT, start))
    pending: list[tuple[Value, tuple[Value, ...], dict[object, int]]] = [(start, (), {})]
    seen: set[tuple[Pieces, ...]] = set()
    work = 0
    while pending:
        rest, done, chosen = pending.pop()
        while rest is not None and (work := work + 1) < _MAX_WORK:
            spend()
            value, rest = force(rest[0]), rest[1]
            if type(value) is Items and value.is_text:
                value = Text(tuple(value.values))
            if type(value) is Text:
                spend(len(value.parts))
                for part in reversed(value.parts):
                    rest = (part, rest)
            elif type(value) is Either:
                key = (value.test or id(value), len(value.values))
                if key not in chosen:
                    spend(len(value.values) * (1 + len(chosen) // 4))
                    for index in range(len(value.values) - 1, 0, -1):
                        pending.append(((value.values[index], rest), done, {**chosen, key: index}))
                    chosen = {**chosen, key: 0}
                rest = (value.values[chosen[key]], rest)
            elif value is not NULL:
                spend_on_text(len(done))
                done += (value,)
        if rest is not None or len(seen) == MAX_ALTERNATIVES:
            yield ((UNKNOWN,),) * len(values)
            return
        if (found := _split(done)) not in seen:
            seen.add(found)
            yield found


def _split(done: tuple[Value, ...]) -> tuple[Pieces, ...]:
    spend(len(done))
    found: list[Pieces] = []
    pieces: list[str | Unknown] = []
    for is_known, run in groupby(done, lambda value: type(value) in (str, int)):
        if is_known:
            pieces += filter(None, [concatenated([str(value) for value in run])])
            continue
        for value in run:
            if value is _NEXT:
                found.append(tuple(pieces))
                pieces = []
            else:
                pieces.append(unknown_of(value))
    return tuple(found)


def expand(value: Value) -> list[Pieces]:
    return [each[0] for each in expand_together(value)]


def holes(pieces: Pieces) -> list[Unknown]:
    return [piece for piece in pieces if isinstance(piece, Unknown)]


def literal(pieces: Pieces) -> str | None:
    """The text, with defaults in place of what has one. None if anything else is unknown."""
    if any(not hole.is_silent for hole in holes(pieces)):
        return None
    return "".join(piece for piece in pieces if isinstance(piece, str))


def literals(value: Value) -> list[str]:
    """The known texts of a value, or of the items of a list."""
    found = (literal(pieces) for item in items_of(value) for pieces in expand(item))
    return [each for each in found if each is not None]


def only_literal(value: Value) -> str:
    return next(iter(literals(value)), "")


def value_of(pieces: Pieces) -> Value:
    return pieces[0] if len(pieces) == 1 else concatenated(pieces)
