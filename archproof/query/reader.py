"""Text to syntax. Every piece keeps its place."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from archproof.query import limits
from archproof.query.problems import Problem, SourceRange
from archproof.query.values import ESCAPES, Number, number

PREFIXES = {"'": "quote", "`": "quasiquote", ",": "unquote", ",@": "unquote-splicing"}
WRITTEN = 0  # the mark of a symbol that stands in the program's expression as the user wrote it
IMPLIED = -1  # that of the `quote` in 'x, which no local name can shadow

_TOKEN = re.compile(
    r"""
      (?P<blank>   \s+ )
    | (?P<comment> ;[^\r\n]* )
    | (?P<prefix>  ,@ | ['`,] )
    | (?P<open>    \( )
    | (?P<close>   \) )
    | (?P<string>  "(?: [^"\\] | \\. )*+" )
    | (?P<atom>    [^\s()'`,";]+ )
    | (?P<unclosed> " )
    """,
    re.VERBOSE | re.DOTALL,
)
_NUMBER = re.compile(r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?")
_BOOLEANS = {"true": True, "false": False, "#t": True, "#f": False}


class Literal(NamedTuple):
    value: Number | bool | str
    place: SourceRange


class Name(NamedTuple):
    text: str
    place: SourceRange
    mark: int = WRITTEN  # or the number of the macro expansion that introduced it


class Group(NamedTuple):
    items: tuple["Syntax", ...]
    place: SourceRange

    @property
    def head(self) -> str | None:
        return self.items[0].text if self.items and isinstance(self.items[0], Name) else None


Syntax = Literal | Name | Group


class Reading(NamedTuple):
    forms: list[Syntax]
    comments: list[SourceRange]


class _Open(NamedTuple):
    token: str  # "(" or a prefix
    place: SourceRange
    items: list[Syntax]


def read(text: str) -> Reading:
    if len(text) > limits.SOURCE:
        raise limits.exceeded(
            f"a program has more than {limits.SOURCE:,} characters", SourceRange(0, 0)
        )
    reading = Reading([], [])
    pending: list[_Open] = []
    for token in _TOKEN.finditer(text):
        kind, place = token.lastgroup, SourceRange(*token.span())
        if kind == "comment":
            reading.comments.append(place)
        elif kind in ("open", "prefix"):
            limits.deeper(len(pending), "the program is", place)
            pending.append(_Open(token[0], place, []))
        elif kind == "unclosed":
            raise Problem('this " is never closed', place)
        elif kind != "blank":
            done = _closed(pending, place) if kind == "close" else _atom(token[0], place)
            while pending and pending[-1].token != "(":
                prefix = pending.pop()
                name = Name(PREFIXES[prefix.token], prefix.place, IMPLIED)
                done = Group((name, done), SourceRange(prefix.place.start, done.place.end))
            (pending[-1].items if pending else reading.forms).append(done)
    if pending:
        raise _unfinished(pending[-1])
    return reading


def walk(forms: Sequence[Syntax]) -> Iterator[Syntax]:
    """Every piece that is written out, each before its parts."""
    pending = list(reversed(forms))
    while pending:
        syntax = pending.pop()
        if isinstance(syntax, Group):
            pending += reversed(syntax.items)
        if not (isinstance(syntax, Name) and syntax.mark == IMPLIED):
            yield syntax


def _closed(pending: list[_Open], place: SourceRange) -> Syntax:
    if not pending:
        raise Problem("this ) closes nothing", place)
    opened = pending.pop()
    if opened.token != "(":
        raise _unfinished(opened)
    return Group(tuple(opened.items), SourceRange(opened.place.start, place.end))


def _unfinished(opened: _Open) -> Problem:
    if opened.token == "(":
        return Problem("this ( is never closed", opened.place)
    return Problem(f"nothing follows this {opened.token}", opened.place)


def _atom(text: str, place: SourceRange) -> Syntax:
    if text[0] == '"':
        return Literal(_unescaped(text, place), place)
    if text in _BOOLEANS:
        return Literal(_BOOLEANS[text], place)
    if not _NUMBER.fullmatch(text):
        return Name(text, place)
    is_whole = text.lstrip("+-").isdigit() and len(text) <= limits.NUMBER_BITS
    try:
        return Literal(number(int(text) if is_whole else float(text)), place)
    except Problem as problem:
        raise problem.at(place) from None


def _unescaped(text: str, place: SourceRange) -> str:
    def character(escape: re.Match[str]) -> str:
        if escape[1] is None:
            return "\n"  # a string means the same whichever line ends a checkout has
        if escape[1] not in ESCAPES:
            start = place.start + 1 + escape.start()
            raise Problem(f"unknown escape {escape[0]}", SourceRange(start, start + 2))
        return ESCAPES[escape[1]]

    return re.sub(r"\\(.)|\r\n", character, text[1:-1], flags=re.DOTALL)
