"""A glob as a deterministic automaton, to reason about every path that it could ever match.

It is built from the regular expression that matches files, so the two cannot disagree. That
expression looks ahead, so a state is a Boolean formula over positions in it.
"""

from collections.abc import Iterable, Iterator, Mapping
from importlib import import_module
from typing import Any, NamedTuple

from archproof.spec.globs import regex

DEAD = 0  # the state from which nothing matches
_OTHER = "\0"  # stands for each character that the glob does not name
_END = ""
_WIDEST_RANGE = 256

# A truth value, a position, or an operator with its operands.
Formula = bool | str | tuple[str, frozenset["Formula"]]


class TooComplex(Exception):
    """The glob uses something that the automaton cannot follow."""


class Row(NamedTuple):
    accepts: bool
    named: Mapping[str, int]  # the characters that lead somewhere else than `other`
    other: int


class Automaton:
    """States are numbers, and are made when first reached. It starts in state 1."""

    def __init__(self, pattern: str, below: bool = False) -> None:
        """With `below`, it matches whatever lies in a folder that the glob matches."""
        self._below = below
        self._positions: dict[str, tuple[str, Any, Formula]] = {}
        self._alphabet = {"/"}
        # No public module gives the syntax tree of a regular expression.
        start = self._sequence(import_module("re._parser").parse(regex(pattern)), True)
        self._states: list[tuple[Formula, str]] = [(False, _OTHER), (start, _END)]
        self._numbers = {state: number for number, state in enumerate(self._states)}
        self._rows: dict[int, Row] = {}

    def row(self, state: int) -> Row:
        if state not in self._rows:
            formula, before = self._states[state]
            accepts = self._after(formula, before, _END) is True

            def following(character: str) -> int:
                is_inside = self._below and accepts and character == "/"
                return self._number(is_inside or self._after(formula, before, character), character)

            other = following(_OTHER)
            named = {c: n for c in sorted(self._alphabet) if (n := following(c)) != other}
            self._rows[state] = Row(formula is True if self._below else accepts, named, other)
        return self._rows[state]

    def step(self, state: int, character: str) -> int:
        row = self.row(state)
        return row.named.get(character, row.other)

    def _number(self, formula: Formula, last: str) -> int:
        state = formula, "/" if last == "/" and not isinstance(formula, bool) else _OTHER
        if state not in self._numbers:
            self._numbers[state] = len(self._states)
            self._states.append(state)
        return self._numbers[state]

    def _after(
        self, formula: Formula, before: str, character: str, inside: tuple[str, ...] = ()
    ) -> Formula:
        """What must hold of the rest of the path. At its end, that is a truth value."""
        if isinstance(formula, bool):
            return formula
        if isinstance(formula, tuple):
            return _joined(
                formula[0], (self._after(f, before, character, inside) for f in formula[1])
            )
        kind, argument, onward = self._positions[formula]
        if kind == "character":
            characters, negated = argument
            return onward if character != _END and (character in characters) != negated else False
        if kind == "loop":
            return formula not in inside and self._after(
                onward, before, character, (*inside, formula)
            )
        holds = (before if kind == "behind" else character) == argument
        return holds and self._after(onward, before, character, inside)

    def _sequence(self, items: Iterable[tuple[Any, Any]], onward: Formula) -> Formula:
        for operator, argument in reversed(list(items)):
            onward = self._item(str(operator), argument, onward)
        return onward

    def _item(self, operator: str, argument: Any, onward: Formula) -> Formula:
        match operator:
            case "LITERAL" | "NOT_LITERAL":
                return self._character({chr(argument)}, operator != "LITERAL", onward)
            case "ANY":
                return self._character(set(), True, onward)
            case "IN":
                negated = str(argument[0][0]) == "NEGATE"
                return self._character(set(_members(argument[negated:])), negated, onward)
            case "SUBPATTERN":
                return self._sequence(argument[-1], onward)
            case "ATOMIC_GROUP":  # wcmatch has them only to save backtracking
                return self._sequence(argument, onward)
            case "BRANCH":
                return _joined("or", (self._sequence(each, onward) for each in argument[1]))
            case "MIN_REPEAT" | "MAX_REPEAT":
                return self._repeated(argument[0], argument[1], argument[2], onward)
            case "AT" if str(argument) in ("AT_BEGINNING", "AT_END", "AT_END_STRING"):
                return self._position("behind" if "BEGIN" in str(argument) else "at", _END, onward)
            case "FAILURE":
                return False
            case "ASSERT" | "ASSERT_NOT":
                ahead, items = argument[0] > 0, list(argument[1])
                is_slash = [(str(kind), value) for kind, value in items] == [("LITERAL", ord("/"))]
                if not ahead and not is_slash and argument[1].getwidth()[1]:
                    raise TooComplex
                if is_slash and not ahead:
                    seen: Formula = self._position("behind", "/", True)
                else:
                    seen = self._sequence(items, True)
                return _joined("and", [seen if operator == "ASSERT" else _not(seen), onward])
        raise TooComplex

    def _repeated(self, least: int, most: Any, items: Any, onward: Formula) -> Formula:
        if str(most) == "MAXREPEAT":
            loop = self._position("loop", None, False)
            choice = _joined("or", [self._sequence(items, loop), onward])
            self._positions[loop], rest = ("loop", None, choice), _joined("or", [loop])
        else:
            rest = onward
            for _ in range(most - least):
                rest = _joined("or", [self._sequence(items, rest), onward])
        for _ in range(least):
            rest = self._sequence(items, rest)
        return rest

    def _character(self, characters: set[str], negated: bool, onward: Formula) -> str:
        self._alphabet |= characters
        return self._position("character", (characters, negated), onward)

    def _position(self, kind: str, argument: object, onward: Formula) -> str:
        name = str(len(self._positions))
        self._positions[name] = kind, argument, onward
        return name


def _members(items: Iterable[tuple[Any, Any]]) -> Iterator[str]:
    for kind, value in items:
        if str(kind) == "LITERAL":
            yield chr(value)
        elif str(kind) == "RANGE" and value[1] - value[0] < _WIDEST_RANGE:
            yield from map(chr, range(value[0], value[1] + 1))
        else:
            raise TooComplex


def _not(formula: Formula) -> Formula:
    return _joined("not", [formula])


def _joined(operator: str, operands: Iterable[Formula]) -> Formula:
    if operator == "not":
        (only,) = operands
        return not only if isinstance(only, bool) else ("not", frozenset([only]))
    deciding, kept = operator == "or", set[Formula]()
    for each in operands:
        if each is deciding:
            return deciding
        if isinstance(each, tuple) and each[0] == operator:
            kept |= each[1]
        elif not isinstance(each, bool):
            kept.add(each)
    if len(kept) > 1:
        return operator, frozenset(kept)
    return kept.pop() if kept else not deciding
