"""dependency-cruiser's regular expressions, as the selectors of a rule."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from archproof.formats.path_patterns import REGEX, branches, match, path_pattern_problem
from archproof.spec.rules import Selector, SelectorKind

EVERY_INSTALLED = "^(?!node:)"
_INSTALLED = re.compile(r"(?:\(\^\|/\)|(?:\.[*+])?/?)node_modules(/?)")
_PLAIN_START = re.compile(r"\^((?:[\w/@-](?![?*{]))*)")


class Unconvertible(Exception):
    """The message says why."""


class End(NamedTuple):
    """What fits one of `paths`, or anything if there is none, and fits none of `exceptions`."""

    paths: Sequence[str] = ()
    exceptions: Sequence[str] = ()

    def without(self, exceptions: Iterable[str]) -> "End":
        return self._replace(exceptions=(*self.exceptions, *exceptions))

    def selector(self, everything: Selector, kind: SelectorKind = "files") -> Selector:
        base = Selector(pattern_of(self.paths), kind) if self.paths else everything
        spared = [Selector(pattern_of(self.exceptions), kind)] if self.exceptions else []
        return base._replace(exceptions=(*spared, *base.exceptions))

    def takes(self, path: str) -> bool:
        whole = self.selector(Selector(f"{REGEX}.", "files"))
        return match(whole.name, path, but=[part.name for part in whole.exceptions]) is not None

    def lies_within(self, expressions: Sequence[str]) -> bool:
        """Whether the plain text with which each path starts already fits one of them."""
        starts = [_PLAIN_START.match(path) for whole in self.paths for path in branches(whole)]
        open_ended = End([expression for expression in expressions if "$" not in expression])
        return bool(starts and open_ended.paths) and all(
            start and open_ended.takes(start[1]) for start in starts
        )


def pattern_of(expressions: Sequence[str]) -> str:
    """A string of the spec has no escapes, so a quote or a line break is spelt by its code."""
    distinct = dict.fromkeys(branch for whole in expressions for branch in branches(whole))
    joined = "|".join(distinct).replace(r"\/", "/").replace('\\"', '"')
    pattern = REGEX + re.sub(r'["\x00-\x1f]', lambda found: f"\\x{ord(found[0]):02x}", joined)
    pattern = re.sub(r"\(\?<(?=\w)", "(?P<", pattern)
    if problem := path_pattern_problem(pattern):
        raise Unconvertible(problem)
    return pattern


def on_package_names(expressions: Iterable[str], npm: bool, core: bool) -> list[str]:
    """To dependency-cruiser, `pg` is `node_modules/pg/…`, and `node:fs` is `fs`."""
    rewritten = []
    for branch in (branch for expression in expressions for branch in branches(expression)):
        branch = branch.replace(r"\/", "/")
        if "node_modules" in branch:
            is_all = re.search(r"node_modules/?(?:\.[*+])?\$?(?:$|[|)])", branch)
            named = _INSTALLED.sub("^", branch).replace("^^", "^")
            rewritten += [EVERY_INSTALLED if is_all else named] * npm
        elif branch.startswith("^"):
            rewritten += [f"^node:{branch[1:]}"] * core
        else:
            rewritten.append(branch)
    return rewritten
