"""Which names a Python file takes from the modules that it imports."""

import re
from collections.abc import Iterator, Set
from typing import TypedDict

from tree_sitter import Node

from archproof.languages.analysis import Reader
from archproof.languages.nodes import children_of, field
from archproof.languages.python.bindings import COMPOUND, Bound, ImportRow, Name, bound_in
from archproof.languages.python.parsing import arguments_of, dotted, literal_of
from archproof.languages.python.statements import FileImports, Import
from archproof.languages.syntax import nodes_at, text_of

_TARGETS = ("parameters", "typed_parameter", "_pattern", "pattern_list", "_target")
_QUOTED_NAME = re.compile(rb"""["'][\w\[\], |]*+\.\w""")
_WITH_DEFAULTS = ("default_parameter", "typed_default_parameter")


class Takings(TypedDict):
    used: list[tuple[ImportRow, Name]]  # an import, and a name in its module
    unused: list[tuple[ImportRow, Name]]
    words: list[str]  # only if the file has a wildcard import


def _read(suffix: str, content: bytes) -> Takings:
    file = FileImports(content)
    by_local: dict[Name, list[Bound]] = {}
    for bound in bound_in(file):
        by_local.setdefault(bound.local, []).append(bound)
    stars = by_local.pop(("*",), [])
    taken: list[tuple[Import, Name]] = [(bound.statement, ("*",)) for bound in stars]
    unused = dict(by_local)
    for name in dict.fromkeys(_mentions(file, sorted({local[0] for local in by_local}))):
        prefixes = (name[:length] for length in range(len(name), 0, -1))
        if local := next((prefix for prefix in prefixes if prefix in by_local), None):
            unused.pop(local, None)
            taken += [
                (taking.statement, taking.name + name[len(local) :]) for taking in by_local[local]
            ]
    for statement, _, node in file.written:
        if node and node.type == "call" and node.parent and field(node.parent, "right") != node:
            is_dropped = node.parent.type == "expression_statement"
            taken += [] if is_dropped else [(statement, _members_after(node))]
    idle = (bound for several in unused.values() for bound in several if bound.name)
    return {
        "used": [(statement[:], name) for statement, name in taken],
        "unused": [(bound.statement[:], bound.name) for bound in idle],
        "words": _free_words(file) if stars else [],
    }


def _mentions(file: FileImports, names: list[str]) -> Iterator[Name]:
    """Yields each use of these names with its members, even in a quoted annotation."""
    if not names:
        return
    references = list(file.references(names))
    variables = {(name, _function_around(node)) for name, node in references if _is_declared(node)}
    for written, node in references:
        name = (*written.partition(".__dict__")[0].split("."), *_members_after(node))
        # A bare name stands for a whole module, so it must not be mistaken for a local variable.
        if len(name) > 1 or not (_is_declared(node) or _is_local(written, node, variables)):
            yield name
    for node in nodes_at(file.root, file.source, _QUOTED_NAME):
        if node.type == "string" and _is_annotation(node):
            yield from (
                tuple(dotted_name.split("."))
                for dotted_name in re.findall(r"[\w.]+", text_of(node))
            )


def _is_local(name: str, node: Node, variables: Set[tuple[str, Node | None]]) -> bool:
    function = _function_around(node)
    if function is None:
        return False
    defaults = children_of(field(function, "parameters"), *_WITH_DEFAULTS)
    return (name, function) in variables or any(text_of(field(p, "name")) == name for p in defaults)


def _function_around(node: Node | None) -> Node | None:
    while node and node.type not in ("function_definition", "lambda"):
        node = node.parent
    return node


def _is_annotation(node: Node | None) -> bool:
    while node and node.type != "type" and not node.type.endswith(COMPOUND):
        node = node.parent
    return node is not None and node.type == "type"


def _members_after(node: Node) -> Name:
    """Returns the members that attributes, or `getattr` with a literal, select from `node`."""
    members: Name = ()
    while (parent := node.parent) and parent.type == "attribute":
        members, node = (*members, dotted(text_of(field(parent, "attribute")))), parent
    call = parent.parent if parent and parent.type == "argument_list" else None
    if call and text_of(field(call, "function")) in ("getattr", "hasattr", "setattr"):
        arguments = arguments_of(call)
        if arguments.get(0) == node and (member := literal_of(arguments.get(1))):
            return (*members, member)
    return members


def _free_words(file: FileImports) -> list[str]:
    """Returns the names that the file uses and never binds. A wildcard may bring them in."""
    used, declared = set[str](), set[str]()
    for node in nodes_at(file.root, file.source, re.compile(rb"(?<![\w.])[\w\x80-\xff]+")):
        around = node.parent.type if node.parent else ""
        is_keyword = around == "keyword_argument" and _is_declared(node)
        if node.type == "identifier" and around != "dotted_name" and not is_keyword:
            (declared if _is_declared(node) else used).add(dotted(text_of(node)))
    return sorted(used - declared)


def _is_declared(node: Node) -> bool:
    """Whether this is a name that is given a value here, and is not read."""
    parent = node.parent
    if parent is None or node.type != "identifier":
        return False
    if parent.type in ("assignment", "for_statement", "for_in_clause"):
        return node == field(parent, "left")
    return parent.type.endswith(_TARGETS) or node == field(parent, "name")


TAKINGS = Reader("python-takings", _read)
