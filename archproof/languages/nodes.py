"""Ways around a syntax tree that suit every grammar. A node that is absent has nothing in it."""

import re
from collections.abc import Iterator

from tree_sitter import Node


def field(node: Node | None, name: str) -> Node | None:
    return None if node is None else node.child_by_field_name(name)


def children_of(node: Node | None, *types: str) -> list[Node]:
    """Returns the named children of these types, or else all but the comments."""
    if node is None:
        return []
    if types:
        return [part for part in node.named_children if part.type in types]
    # What the parser skipped is "extra" as a comment is, but it holds code.
    return [part for part in node.named_children if not part.is_extra or part.is_error]


def child(node: Node | None, *types: str) -> Node | None:
    """Returns the first of `children_of`."""
    for part in () if node is None else node.named_children:
        if part.type in types if types else (not part.is_extra or part.is_error):
            return part
    return None


def without(node: Node, *skipped: Node | None) -> list[Node]:
    return [part for part in children_of(node) if part not in skipped]


def has_token(node: Node | None, *types: str) -> bool:
    """Whether a child has one of these types. Keywords and punctuation count."""
    return node is not None and any(part.type in types for part in node.children)


def line_at(source: bytes, offset: int) -> int:
    return source.count(b"\n", 0, offset) + 1


def passed_over(root: Node, source: bytes) -> int | None:
    """Returns the offset of text that is in no node.

    Kotlin's grammar can drop it, and report no error.
    """
    end = root.children[-1].end_byte if root.child_count else 0
    word = re.search(rb"[A-Za-z]", source[end:])
    return end + word.start() if word else None


def descendants(root: Node) -> Iterator[Node]:
    """Yields `root` and the named nodes in it, in source order.

    Trees can be too deep to recurse.
    """
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.named_children)
