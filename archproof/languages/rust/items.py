"""The items that each module of a Rust file declares, and the names that the file uses."""

import re
from typing import TypedDict

from tree_sitter import Node

from archproof.languages.analysis import Reader
from archproof.languages.nodes import child, children_of, field
from archproof.languages.rust.lexing import Code
from archproof.languages.rust.scanning import CRATE, PRIVATE, PUBLIC
from archproof.languages.syntax import text_of

_IN_A_MACRO = re.compile(
    rb"\b(pub\b\s*(?:\([^()]*\))?[\w\s]*?)?\b(?:struct|enum|union|trait|type|fn|const|static)\s+"
    rb"(?:(?:mut|ref|fn)\s+)?(?:r#)?(\w+)"
)
# A name in lower case is a local variable or a field, unless it is called or starts a path.
_USED = re.compile(rb"(?<![\w'])(?<![^.]\.)(?<!::)(?<!\bfn )([A-Z]\w*+|\w++(?=\s*(?:[(!]|::)))")
_ALIASED = {"type_item": "type", "const_item": "value", "static_item": "value"}
_PATHS = ("identifier", "type_identifier", "scoped_identifier", "scoped_type_identifier")


class ModuleItems(TypedDict):
    # Each item's name, its visibility, and the path for which it is only another name.
    items: list[tuple[str, int, str]]
    has_macros: bool  # they may declare more


class FileItems(TypedDict):
    modules: dict[tuple[str, ...], ModuleItems]  # by the names of the inline modules on the way
    used: list[str]


def _visibility(modifier: str) -> int:
    return CRATE if "(" in modifier else PUBLIC if modifier else PRIVATE


def _read(suffix: str, content: bytes) -> FileItems:
    code = Code(content)
    modules: dict[tuple[str, ...], ModuleItems] = {}
    pending: list[tuple[tuple[str, ...], Node]] = [((), code.root)]
    for path, body in pending:
        module = modules.setdefault(path, {"items": [], "has_macros": False})
        for node in children_of(body):
            name, inner = text_of(field(node, "name")).removeprefix("r#"), field(node, "body")
            if node.type in ("mod_item", "foreign_mod_item"):
                pending += [((*path, name) if name else path, inner)] if inner else []
            elif name:
                written = text_of(child(node, "visibility_modifier"))
                visibility = _visibility("pub" if node.type == "macro_definition" else written)
                module["items"].append((name, visibility, _aliased(node)))
            elif node.type in ("macro_invocation", "expression_statement", "ERROR"):
                module["has_macros"] = True
                declared = _IN_A_MACRO.findall(code.text, node.start_byte, node.end_byte)
                module["items"] += [
                    (item.decode(), _visibility(pub.decode()), "") for pub, item in declared
                ]
    return {
        "modules": modules,
        "used": sorted({word.decode() for word in _USED.findall(code.text)}),
    }


def _aliased(item: Node) -> str:
    value = field(item, _ALIASED.get(item.type, "-"))
    if value and value.type == "generic_type":
        value = field(value, "type")
    path = (
        "".join(text_of(value).split()).replace("r#", "") if value and value.type in _PATHS else ""
    )
    return "" if "<" in path else path


ITEMS = Reader("rust-items", _read)
