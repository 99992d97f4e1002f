"""A program after macros, with each local name turned into a position."""

from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from archproof.query.problems import SourceRange
from archproof.query.reader import Name

Operator = Literal[
    "constant",  # `value` is the value
    "local",  # `value` is how many scopes out it was bound, and its slot there
    "prelude",  # `value` is the function's name
    "lambda",  # the body
    "let",  # one part for each name, then the body
    "call",  # the function, then its arguments
    "if",
    "until",  # tests, run until one gives `value`
    "do",
    "catch",  # the body, then the fallback
    "template",  # the items of a quasiquoted list; `value` says which of them are spliced
]


class Core(NamedTuple):
    operator: Operator
    place: SourceRange
    parts: tuple["Core", ...] = ()
    value: Any = None
    # What `lambda` and `let` bind. For a local: this use, then the name that binds it.
    names: tuple[Name, ...] = ()


def nodes(core: Core) -> Iterator[Core]:
    """Every expression, each before its parts."""
    pending = [core]
    while pending:
        node = pending.pop()
        yield node
        pending += reversed(node.parts)


def meaning(core: Core) -> list[object]:
    """Equal for two programs that differ only in their local names and their layout."""
    return [(node.operator, len(node.parts), len(node.names), node.value) for node in nodes(core)]
