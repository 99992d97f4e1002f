"""Whether an edit only adds code, in places where that can take nothing away from anyone.

It is asked of every changed file, so it compares two syntax trees and evaluates nothing.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from archproof.extract.endpoints.clients import words_in
from archproof.extract.endpoints.frameworks import frameworks_in, plain_clients
from archproof.extract.overriding import OldCode, is_function, is_import, may_override
from archproof.extract.wiring import is_annotation, may_rewire
from archproof.languages import BY_SUFFIX
from archproof.languages.syntax import normalised
from archproof.languages.trees import trees_of

_SERIALISING = re.compile(rb"@Json[A-Z]|[mM]arshal(?:JSON|Text)|@\w+_serializer|toJSON\(")
_STATEMENTS = ("block", "statement_block", "statements", "statement_list")


def only_adds(
    suffix: str, old: bytes, new: bytes, skips_bodies: bool = False, is_settings: bool = False
) -> bool:
    """Comments and layout may change freely. What is added must not speak of a framework.

    `skips_bodies` is for code on whose endpoints nothing relies. The bodies of its functions may
    change too, in a file that speaks of no framework.
    """
    family = BY_SUFFIX[suffix].family.name

    def markers(text: bytes) -> tuple[str, ...]:
        return frameworks_in(family, normalised(text), set(words_in(text)))

    before, after = (list(trees_of(suffix, text)) for text in (old, new))
    if len(before) != len(after):
        return False
    # Beside a router, any new statement could give it a prefix.
    takes_statements = plain_clients().issuperset(named := markers(new))
    comparison = _Comparison(takes_statements, skips_bodies and not (named or markers(old)))
    added: list[Node] = []
    try:
        for (was, source), (now, _) in zip(before, after, strict=True):
            nodes = comparison.additions(was, now)
            earlier = OldCode(was, source, is_settings, counts_methods=not skips_bodies)
            if nodes is None or ((old or is_settings) and may_override(nodes, earlier)):
                return False
            if not skips_bodies and may_rewire(nodes, not takes_statements, is_settings):
                return False
            added += nodes
    except RecursionError:
        return False
    text = b"\n".join(node.text or b"" for node in added)
    # Python's `__all__` hides the names that it does not list. A serialiser's hook may hide keys.
    is_hiding = (old and b"__all__" in text) or _SERIALISING.search(text)
    return not (added and (is_hiding or markers(text)))


class _Comparison:
    def __init__(self, takes_statements: bool, skips_bodies: bool) -> None:
        self._takes_statements, self._skips_bodies = takes_statements, skips_bodies

    def additions(self, old: Node, new: Node, in_function: bool = False) -> list[Node] | None:
        """Returns the nodes that `new` has beside those of `old`, or None if it differs otherwise.

        An error counts only where the text has changed, since grammars refuse some valid code.
        """
        if old.type != new.type:
            return None
        if old.text == new.text:
            return []
        # The children of a string do not cover all of its text.
        if not new.child_count or new.is_error or "string" in new.type:
            return None
        in_function |= is_function(new)
        holds_statements = new.parent is None or (in_function and new.type in _STATEMENTS)
        if self._skips_bodies and in_function and holds_statements and not new.has_error:
            return []
        wanted, added = list(_parts(old))[::-1], []
        for part in _parts(new):
            if wanted and (inner := self.additions(wanted[-1], part, in_function)) is not None:
                added += inner
                wanted.pop()
            elif self._may_be_added(part, holds_statements):
                added.append(part)
            else:
                return None
        return None if wanted else added

    def _may_be_added(self, node: Node, among_statements: bool) -> bool:
        is_statement = among_statements and (self._takes_statements or is_import(node))
        return (is_statement or is_function(node)) and not node.has_error


def _parts(node: Node) -> Iterator[Node]:
    return (part for part in node.children if "comment" not in part.type or is_annotation(part))
