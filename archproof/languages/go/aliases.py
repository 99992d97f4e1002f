"""The names that one Go file selects from packages, and those that it only declares anew."""

import re
from collections.abc import Iterator
from typing import TypedDict

from tree_sitter import Node

from archproof.languages.analysis import Reader
from archproof.languages.go.imports import parsed
from archproof.languages.go.symbols import declared_in
from archproof.languages.nodes import child, children_of, field
from archproof.languages.syntax import nodes_at, normalised, text_of

Qualified = tuple[str, str]  # the name of a package or "", and a name in it
_CAPITALISED = re.compile(rb"(?<![\w\x80-\xff])[A-Z\x80-\xff][\w\x80-\xff]*")
_DECLARATIONS = ("type_declaration", "var_declaration", "const_declaration", "var_spec_list")
_INSTANCES = {"generic_type": "type", "index_expression": "operand"}


class AliasSummary(TypedDict):
    package: str
    aliases: list[tuple[str, Qualified]]
    declared: list[str]  # its types, variables, constants and functions
    used: list[Qualified]
    is_broken: bool


def _read(suffix: str, content: bytes) -> AliasSummary:
    source = normalised(content) + b"\n"
    root = parsed(source)
    words = nodes_at(root, source, _CAPITALISED)
    used = (_qualified(word.parent) or _qualified(word) for word in words)
    return {
        "package": text_of(child(child(root, "package_clause"))),
        "aliases": list(_aliases(root)),
        "declared": list(declared_in(root, with_methods=False)),
        "used": sorted(set(filter(None, used))),
        "is_broken": root.has_error,
    }


def _aliases(node: Node) -> Iterator[tuple[str, Qualified]]:
    for part in children_of(node):
        if part.type in _DECLARATIONS:
            yield from _aliases(part)
        elif part.type in ("type_alias", "var_spec", "const_spec"):
            is_type = part.type == "type_alias"
            values = [field(part, "type")] if is_type else [*children_of(field(part, "value"))]
            names = [name for name in part.children_by_field_name("name") if name.is_named]
            for name, value in zip(names, values, strict=False):
                if original := _qualified(value):
                    yield text_of(name), original


def _qualified(node: Node | None) -> Qualified | None:
    if node is None:
        return None
    if node.type in _INSTANCES:
        return _qualified(field(node, _INSTANCES[node.type]))
    if node.type in ("identifier", "type_identifier"):
        return "", text_of(node)
    if node.type in ("selector_expression", "qualified_type"):
        first, last = node.named_children[0], node.named_children[-1]
        return (text_of(first), text_of(last)) if first.type.endswith("identifier") else None
    return None


ALIASES = Reader("go-aliases", _read)
