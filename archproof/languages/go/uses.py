"""Where a Go file uses what it imported. It is asked only for a driver, or for a rule."""

import re

from tree_sitter import Node

from archproof.languages.go.imports import parsed, read_imports
from archproof.languages.syntax import line_of, nodes_at, normalised, text_of

UseRow = tuple[str, str, int, tuple[str, ...]]  # the fields of technologies.Use
_EXPORTED = re.compile(rb"\b[A-Z]\w*")
_CALLED = re.compile(rb"\b[A-Z]\w*(?=[({])")
_QUALIFIED = ("selector_expression", "qualified_type")
_STRINGS = ("interpreted_string_literal", "raw_string_literal")


def read_names(suffix: str, content: bytes) -> list[UseRow]:
    return read_uses(suffix, content, only_calls=False)


def read_uses(suffix: str, content: bytes, only_calls: bool = True) -> list[UseRow]:
    imported: dict[str, list[str]] = {}
    for path, name, _ in read_imports(suffix, content)["imports"]:
        for package in [name] if name else _likely_names(path):
            imported.setdefault(package, []).append(path)
    source = normalised(content)
    rows: dict[UseRow, None] = {}
    for node in nodes_at(parsed(source), source, _CALLED if only_calls else _EXPORTED):
        whole = node.parent if node.parent and node.parent.type in _QUALIFIED else node
        user = whole.parent
        is_name = not only_calls and node.type.endswith("identifier")
        if user and (is_name or user.type in ("call_expression", "composite_literal")):
            qualifier = "." if whole == node else text_of(whole.child(0))
            for path in imported.get(qualifier, ()):
                rows[path, text_of(node), line_of(node), _literals(user)] = None
    return list(rows)


def _likely_names(path: str) -> set[str]:
    """A package's name is in its source, which is not here: `…/go-redis/v9` is `redis`."""
    last = re.sub(r"[/.]v\d+$", "", path).rpartition("/")[2]
    return {*re.findall(r"\w+", last), re.sub(r"\W", "", last)}


def _literals(call: Node) -> tuple[str, ...]:
    arguments = call.child_by_field_name("arguments")
    strings = [n for n in arguments.named_children if n.type in _STRINGS] if arguments else []
    # Only a driver's name or a scheme is kept: the rest of a URL may hold a password.
    return tuple(re.split(r"[^\w+-]", text_of(node)[1:41])[0] for node in strings[:1])
