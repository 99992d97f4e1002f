"""The paths of a route that is written as a regular expression.

Choices and optional parts are spelt out, and what else varies becomes a parameter. Python's own
parser would refuse the other languages' syntax, and lose the text of each group.
"""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from archproof.extract.endpoints.findings.paths import combinations, parameter, shortened

_TOKEN = re.compile(
    r"(?P<atom>\\.|\[\^?\]?(?:\\.|[^\]\\])*+\]|\((?:\?P?<\w+>|\?<?[=!]|\?[\w-]*:?)?|.)"
    r"(?P<repeat>(?:[?*+]|\{\d*,?\d*\})[?+]?)?",
    re.DOTALL,
)
_ANCHORS = ("^", "$", r"\A", r"\Z", r"\z", r"\b")
_LOOKAROUNDS = ("(?=", "(?!", "(?<=", "(?<!")
_LOOKS_NAMED = re.compile(r"[\w-]+(\(.*\)|\?)?")


class _Term(NamedTuple):
    """A character, a class or a group, with how often it may come."""

    atom: str  # of a group, its opening
    repeat: str = ""
    branches: tuple[tuple["_Term", ...], ...] = ()

    @property
    def inner(self) -> str:
        return "|".join("".join(term.source for term in branch) for branch in self.branches)

    @property
    def source(self) -> str:
        return (f"{self.atom}{self.inner})" if self.branches else self.atom) + self.repeat

    @property
    def name(self) -> str:
        return self.atom.partition("<")[2][:-1] if self.atom.endswith(">") else ""

    @property
    def is_optional(self) -> bool:
        return self.repeat.startswith(("?", "{0,1}"))

    @property
    def is_class(self) -> bool:
        """A dot that stands alone is nearly always meant as a dot, as in `robots.txt`."""
        is_escape = self.atom[0] == "\\" and self.atom[1:].isalnum() and self.atom not in _ANCHORS
        return is_escape or self.atom[0] == "[" or (self.atom == "." and bool(self.repeat))

    @property
    def character(self) -> str:
        return "" if self.branches or self.is_class or self.atom in _ANCHORS else self.atom[-1]

    @property
    def varies(self) -> bool:
        """Whether it fits more texts than can be listed."""
        is_repeated = bool(self.repeat) and not self.is_optional and self.character != "/"
        return self.is_class or is_repeated

    @property
    def takes_slash(self) -> bool:
        if self.atom[0] == "[":
            return ("/" in self.atom) != self.atom.startswith("[^")
        return self.character == "/" or (self.is_class and self.atom in (".", r"\S", r"\W", r"\D"))

    def walk(self) -> Iterator["_Term"]:
        if self.atom not in _LOOKAROUNDS:
            yield self
            yield from (part for branch in self.branches for term in branch for part in term.walk())


def of_regex(pattern: str) -> list[str]:
    return _forms(_parsed(pattern)._replace(atom="(?:"))


def regex_parameter(name: str, pattern: str, may_span: bool = True) -> str:
    """`may_span` says whether the router lets a parameter's pattern match across a slash."""
    pattern = pattern.removeprefix("^").removesuffix("$")
    takes_rest = may_span and any(term.takes_slash for term in _parsed(pattern).walk())
    if _LOOKS_NAMED.fullmatch(pattern):  # It must not be taken for a constraint such as `int`.
        pattern = f"({pattern})"
    return parameter(name, pattern, takes_rest)


def _parsed(pattern: str) -> _Term:
    return _group("(", _TOKEN.finditer(shortened(pattern)))


def _group(opening: str, tokens: Iterator[re.Match[str]]) -> _Term:
    branches: list[list[_Term]] = [[]]
    repeat = ""
    for token in tokens:
        atom = token["atom"]
        if atom == ")":
            repeat = token["repeat"] or ""
            break
        if atom == "|":
            branches.append([])
        elif atom[0] == "(":
            branches[-1].append(_group(atom, tokens))
        else:
            branches[-1].append(_Term(atom, token["repeat"] or ""))
    return _Term(opening, repeat, tuple(map(tuple, branches)))


def _forms(term: _Term) -> list[str]:
    if term.atom in _LOOKAROUNDS:
        return [""]
    if not term.branches:
        forms = [term.character]
    elif _is_parameter(term):
        forms = [regex_parameter(term.name, term.inner)]
    else:
        forms = [form for branch in term.branches for form in combinations(_parts(branch))]
    return [*forms, ""] if term.is_optional else forms


def _is_parameter(group: _Term) -> bool:
    """A group that captures is one, unless it only wraps segments, other groups or fixed text."""
    inside = list(group.walk())[1:]
    if group.name:
        return not any(term.name for term in inside)
    is_wrapper = any(term.character == "/" or term.branches for term in inside)
    return group.atom == "(" and not is_wrapper and any(term.varies for term in inside)


def _parts(branch: tuple[_Term, ...]) -> Iterator[list[str]]:
    for varies, run in groupby(branch, lambda term: term.varies):
        if not varies:
            yield from map(_forms, run)
            continue
        terms = list(run)
        written = regex_parameter("_", "".join(term.source for term in terms))
        may_be_empty = all(term.repeat.startswith(("?", "*")) for term in terms)
        yield [written, ""] if may_be_empty and not written.startswith("{*") else [written]
