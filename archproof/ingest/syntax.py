"""Parsing with tree-sitter. A grammar is loaded when its language first appears."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module

from tree_sitter import Language, Node, Parser, Query, Tree

from archproof.model.text import decode


@cache
def grammar(module: str, function: str = "language") -> Language:
    return Language(getattr(import_module(module), function)())


@cache
def query(language: Language, text: str) -> Query:
    return Query(language, text)


def normalised(content: bytes, encoding: str = "utf-8-sig") -> bytes:
    """Valid UTF-8 with LF line ends and no byte-order mark. Line numbers stay as they were."""
    if not content.isascii() or encoding != "utf-8-sig":
        content = decode(content, encoding).encode("utf-8", "replace")
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content


def parse(language: Language, source: bytes) -> Tree:
    # A parser belongs to one thread, and making one costs next to nothing.
    return Parser(language).parse(source)


def text_of(node: Node | None) -> str:
    return node.text.decode() if node is not None and node.text else ""


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def nodes_at(root: Node, source: bytes, word: re.Pattern[bytes]) -> Iterator[Node]:
    """The smallest node around each match of `word`: much cheaper than visiting every node."""
    for found in word.finditer(source):
        node = root.descendant_for_byte_range(found.start(), found.end())
        if node is not None:
            yield node


def error_nodes(root: Node) -> Iterator[Node]:
    """The outermost ERROR and MISSING nodes, in source order. Trees can be too deep to recurse."""
    pending = [root]
    while pending:
        node = pending.pop()
        if node.is_error or node.is_missing:
            yield node
        elif node.has_error:
            pending.extend(reversed(node.children))
