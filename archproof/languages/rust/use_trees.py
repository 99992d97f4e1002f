"""The leaves of a `use` declaration."""

import re
from typing import NamedTuple

_TOKEN = re.compile(r"::|(?:r#|\$)?\w+|\S")
_MAX_NESTING = 100


class Leaf(NamedTuple):
    path: str  # it starts with "::" if it is absolute
    name: str  # what it binds: "*" for a glob, "_" for nothing


def leaves(tree: str) -> list[Leaf] | None:
    """Returns the paths in the text between `use` and `;`, or None if it is malformed."""
    paths: list[Leaf] = []
    prefixes: list[list[str]] = [[]]
    path: list[str] = []
    alias: str | None = None
    previous = "{"
    for token in [*_TOKEN.findall(tree), ","]:
        starts = previous in ("{", ",")
        if token in (",", "}"):
            if previous in ("::", "as") or (token == "}" and len(prefixes) == 1):
                return None
            if path:
                paths.append(_leaf([*prefixes[-1], *path], alias))
            if token == "}":
                prefixes.pop()
            path, alias = [], None
        elif token == "::" and alias is None and previous not in ("::", "*", "}"):
            path += [""] * starts
        elif token == "as" and path and alias is None and previous != "::":
            alias = ""
        elif previous == "as" and _is_name(token):
            alias = token.removeprefix("r#")
        elif not (starts or previous == "::"):
            return None
        elif token == "{" and len(prefixes) < _MAX_NESTING:
            prefixes.append([*prefixes[-1], *path])
            path = []
        elif token == "*" or _is_name(token):
            path.append(token.removeprefix("r#"))
        else:
            return None
        previous = token
    return paths if len(prefixes) == 1 else None


def _is_name(token: str) -> bool:
    return token.removeprefix("r#").removeprefix("$").isidentifier()


def _leaf(segments: list[str], alias: str | None) -> Leaf:
    if segments[-1] == "*":
        return Leaf("::".join(segments[:-1]) or "crate", "*")
    if segments[-1] == "self" and len(segments) > 1:
        segments = segments[:-1]
    return Leaf("::".join(segments), alias or segments[-1])
