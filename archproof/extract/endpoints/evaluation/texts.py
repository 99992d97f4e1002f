"""Values as text with holes, one for each way in which their branches can go."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from archproof.extract.endpoints.evaluation.alternatives import (
    MAX_ALTERNATIVES,
    alternatives,
    either,
    force,
    items_of,
    peek,
)
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Either,
    External,
    Items,
    Lazy,
    Record,
    Text,
    Unknown,
    Value,
    contents,
    unknown_of,
)
from archproof.model.budget import spend, spend_on_text

Pieces = tuple[str | Unknown, ...]  # no two texts are adjacent, and none is empty
_Stack = tuple[Value, "_Stack"] | None  # a linked list, so that branches can share their tails
# The values that are spelt out, the pieces of the next one, and the text at its end.
_Spelling = tuple[tuple[Pieces, ...], Pieces, str]
_MAX_LENGTH = 50_000
_STEPS_PER_PART = 2
_MAX_WORK = 4_000
_FEW_CHOICES = 6
_URL_NAME = re.compile(r"(?i)ur[li]|base|endpoint|host|address|server|root|origin")
_END = Unknown()  # ends each of the values that are expanded together; told by its identity


def concatenated(parts: Sequence[Value]) -> Value:
    texts = [part for part in parts if type(part) is str]
    if len(texts) < len(parts):
        return Text(tuple(UNKNOWN if part is NULL else part for part in parts))
    return _joined(texts)


def _joined(texts: Sequence[str]) -> str | Unknown:
    if (length := sum(map(len, texts))) > _MAX_LENGTH:
        return UNKNOWN
    spend_on_text(length)
    return "".join(texts)


def is_url(text: Value) -> bool:
    """Other types have a `resolve` or a `Path` too, so an unknown must be named like a URL."""
    return type(text) is not Unknown or bool(text.env or _URL_NAME.search(text.name))


def has_query(text: Value) -> bool:
    return all("?" in "".join(known_parts(pieces)) for pieces in expand(text))


def with_default(value: Value, default: Value) -> Value:
    """`value or default`. Where the value is unknown, the text keeps a trace of it."""
    value = force(value)
    if type(value) is Either and all(type(text) is str and text for text in value.values):
        return value  # It is returned as it is, so that it keeps its test.
    return either([_or(choice, default) for choice in alternatives(value)])


def _or(value: Value, default: Value) -> Value:
    if value is NULL or value == "" or value is False:
        return default
    if type(value) not in (Unknown, External) or (default := force(default)) is NULL:
        return value
    hole = unknown_of(value)
    if (type(default) is int or default == "") and not hole.env:
        return value
    if type(default) in (str, int, Text, Unknown, Either):
        return Text((replace(hole, is_optional=True), default))
    is_empty = type(default) is Record and not default.fields
    return value if is_empty or type(default) is Items else default


def expand_together(*values: Value) -> Iterator[tuple[Pieces, ...]]:
    """Each value's text, for every consistent choice of branches. Past the bound, one unknown."""
    start: _Stack = None
    for value in reversed(values):
        start = (value, (_END, start))
    pending: list[tuple[_Stack, _Spelling, dict[object, int]]] = [(start, ((), (), ""), {})]
    seen: set[tuple[Pieces, ...]] = set()
    reduced: dict[Either, Value] = {}
    work = 0
    while pending:
        rest, (texts, pieces, text), chosen = pending.pop()
        paid = work  # Most of a large evaluation is spent in this loop, so it pays in one sum.
        while rest is not None and (work := work + 1) < _MAX_WORK:
            value, rest = rest
            if type(value) is Lazy:
                value = force(value)
            if type(value) is Either:
                value = reduced.get(value) or _without_like_holes(value, reduced)
            if type(value) is str or type(value) is int:
                text = text if len(text) > _MAX_LENGTH else f"{text}{value}"
            elif type(value) is Text or (type(value) is Items and value.is_text):
                parts = value.parts if type(value) is Text else contents(value)
                spend(len(parts))
                for part in reversed(tuple(parts)):
                    rest = (part, rest)
            elif type(value) is Either:
                key = (value.test or id(value), len(value.values))
                if key not in chosen:
                    spend(len(value.values) * (1 + len(chosen) // 4))
                    for index in range(len(value.values) - 1, 0, -1):
                        branch = (value.values[index], rest)
                        pending.append((branch, (texts, pieces, text), {**chosen, key: index}))
                    chosen = {**chosen, key: 0}
                rest = (value.values[chosen[key]], rest)
            elif value is not NULL:
                if text:
                    spend_on_text(len(text) + len(pieces))
                    pieces, text = (*pieces, text if len(text) <= _MAX_LENGTH else UNKNOWN), ""
                if value is _END:
                    texts, pieces = (*texts, pieces), ()
                else:
                    pieces += (value if type(value) is Unknown else unknown_of(value),)
        spend((work - paid) * _STEPS_PER_PART)
        if rest is not None or len(seen) == MAX_ALTERNATIVES:
            yield ((UNKNOWN,),) * len(values)
            return
        if texts not in seen:
            seen.add(texts)
            yield texts


def _without_like_holes(choice: Either, reduced: dict[Either, Value]) -> Value:
    """Unknowns of one origin give the same text, so a choice among them need not multiply it.

    The result is noted in `reduced`, unless work that is still to be done could change it.
    """
    if type(peek(choice.values[0])) not in (Unknown, External):
        return choice
    leaves = alternatives(choice, peek)
    kept: dict[object, Value] = {}
    for leaf in leaves:
        hole = unknown_of(leaf)
        origin = (hole.owner, hole.parameter, hole.env, hole.is_optional)
        kept.setdefault(origin if type(leaf) in (Unknown, External) else id(leaf), leaf)
    # A small choice stays as it is, so that it still takes the same branches as others.
    is_small = len(kept) > 1 and len(leaves) <= _FEW_CHOICES
    result = choice if is_small else either(kept.values(), choice)
    if Lazy not in map(type, leaves):
        reduced[choice] = result
    return result


def expand(value: Value) -> list[Pieces]:
    return [pieces for [pieces] in expand_together(value)]


def holes(pieces: Pieces) -> list[Unknown]:
    return [piece for piece in pieces if isinstance(piece, Unknown)]


def known_parts(pieces: Pieces) -> list[str]:
    return [piece for piece in pieces if isinstance(piece, str)]


def literal(pieces: Pieces) -> str | None:
    """The text, with defaults in place of what has one. None if anything else is unknown."""
    is_known = all(hole.is_optional for hole in holes(pieces))
    return "".join(known_parts(pieces)) if is_known else None


def literals(value: Value) -> list[str]:
    """The known texts of a value, or of the items of a list."""
    texts = (literal(pieces) for item in items_of(value) for pieces in expand(item))
    return [text for text in texts if text is not None]


def first_literal(value: Value) -> str:
    return next(iter(literals(value)), "")


def value_of(pieces: Pieces) -> Value:
    return pieces[0] if len(pieces) == 1 else concatenated(pieces)


def map_pieces(text: Value, change: Callable[[Pieces], Pieces]) -> Value:
    """Applies a change to each alternative of a text."""
    return either(value_of(change(pieces)) for pieces in expand(text))


def map_known_parts(text: Value, change: Callable[[str], str]) -> Value:
    return map_pieces(text, lambda ps: tuple(change(p) if isinstance(p, str) else p for p in ps))
