"""What one Python file does with names: which it takes from modules, and which it has itself."""

import re
from collections.abc import Iterator
from typing import NamedTuple, TypedDict

from tree_sitter import Node

from archproof.ingest.analysis import Reader
from archproof.ingest.languages.python.excerpts import without_bodies
from archproof.ingest.languages.python.parsing import arguments_of, dotted, encoding_of, literal_of
from archproof.ingest.languages.python.statements import FileImports, Import
from archproof.ingest.nodes import child, children_of, field
from archproof.ingest.syntax import nodes_at, normalised, text_of

Name = tuple[str, ...]
ImportRow = tuple[str, tuple[str, ...], int, int, bool, bool, bool]  # the fields of Import

_DEFINITIONS = ("function_definition", "class_definition")
_SEQUENCES = ("list", "tuple", "pattern_list", "tuple_pattern", "list_pattern", "expression_list")
_COMPOUND = ("block", "_clause", "_statement", "decorated_definition", "ERROR")  # ends of types
_TARGETS = ("parameters", "typed_parameter", "_pattern", "pattern_list", "_target")  # likewise
_QUOTED_NAME = re.compile(rb"""["'][\w\[\], |]*+\.\w""")
_MAKES_NAMES = re.compile(rb"\b(?:globals|locals|vars|exec)\(|\bmodules\[\s*__name__")


class Bound(NamedTuple):
    """`local` stands for `name` in the module of `statement`."""

    local: Name  # ("a", "b") for `import a.b`, and ("*",) for a wildcard
    statement: Import
    name: Name
    node: Node | None  # None after a syntax error


class Takings(TypedDict):
    names: list[tuple[ImportRow, Name]]  # an import, and a name in its module
    words: list[str]  # only if the file has a wildcard import


class Globals(TypedDict):
    imports: list[ImportRow]
    # In the order of the source: a name, the import that binds it, the name that it stands for,
    # and whether it is bound only on some runs. Without an import, the name is the module's own.
    rows: list[tuple[Name, ImportRow | None, Name | None, bool]]
    public: list[str] | None  # `__all__`, if it is a literal
    has_all: bool
    problem: str | None


def _bound_in(file: FileImports) -> Iterator[Bound]:
    for statement, aliases, node in file.written:
        if node and node.type == "call":
            holder = node.parent
            target = field(holder, "left") if field(holder, "right") == node else None
            if target and target.type == "identifier":
                yield Bound((dotted(text_of(target)),), statement, (), node)
        elif statement.names:
            for name, alias in zip(statement.names, aliases, strict=True):
                yield Bound((alias or name,), statement, () if name == "*" else (name,), node)
        elif aliases[0]:
            yield Bound((aliases[0],), statement, (), node)
        else:  # `import a.b` gives a way into both
            parts = tuple(statement.module.split("."))
            for local in (parts[:length] for length in range(1, len(parts) + 1)):
                yield Bound(local, statement._replace(module=".".join(local)), (), node)


def _read_takings(suffix: str, content: bytes) -> Takings:
    file = FileImports(content)
    by_local: dict[Name, list[Bound]] = {}
    for bound in _bound_in(file):
        by_local.setdefault(bound.local, []).append(bound)
    stars = by_local.pop(("*",), [])
    taken: dict[tuple[Import, Name], None] = {(bound.statement, ("*",)): None for bound in stars}
    used = set()
    for name in _mentions(file, sorted({local[0] for local in by_local})):
        prefixes = (name[:length] for length in range(len(name), 0, -1))
        local = next((each for each in prefixes if each in by_local), None)
        for bound in by_local[local] if local else ():
            used.add(bound)
            taken[bound.statement, bound.name + name[len(bound.local) :]] = None
    for bound in (each for several in by_local.values() for each in several):
        if bound.name and bound not in used:
            taken[bound.statement, bound.name] = None
    for statement, _, node in file.written:
        if node and node.type == "call" and field(node.parent, "right") != node:
            is_dropped = node.parent is not None and node.parent.type == "expression_statement"
            if not is_dropped:
                taken[statement, _members_after(node)] = None
    words = _free_words(file) if stars else []
    return {"names": [(each[:], name) for each, name in taken], "words": words}


def _mentions(file: FileImports, names: list[str]) -> Iterator[Name]:
    """Each use of these names with its members, even in a quoted annotation."""
    if not names:
        return
    for written, node in file.references(names):
        if not _is_declared(node):
            yield (*written.partition(".__dict__")[0].split("."), *_members_after(node))
    for node in nodes_at(file.root, file.source, _QUOTED_NAME):
        if node.type == "string" and _is_annotation(node):
            yield from (tuple(each.split(".")) for each in re.findall(r"[\w.]+", text_of(node)))


def _is_annotation(node: Node | None) -> bool:
    while node and node.type != "type" and not node.type.endswith(_COMPOUND):
        node = node.parent
    return node is not None and node.type == "type"


def _members_after(node: Node) -> Name:
    """Those that attributes, or `getattr` with a literal, select from the value of `node`."""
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
    """The names that the file uses and never binds, which may come from a wildcard import."""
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


class _GlobalsReader:
    def __init__(self, content: bytes) -> None:
        is_plain = encoding_of(content) in ("utf-8", "utf-8-sig")
        self._file = FileImports(without_bodies(normalised(content)) if is_plain else content)
        if self._file.root.has_error:
            self._file = FileImports(content)
        self._rows: list[tuple[int, tuple[Name, ImportRow | None, Name | None, bool]]] = []
        self._public: list[str] | None = None
        self._literal_alls = 0
        self._loader: Node | None = None  # the module's `__getattr__`
        self._bound = list(_bound_in(self._file))

    def read(self) -> Globals:
        file = self._file
        pending = children_of(file.root)[::-1]
        while pending:
            pending += self._visit(pending.pop())[::-1]
        for local, statement, name, node in self._bound:
            owner = _definition_around(node)
            if owner is None or owner == self._loader:
                # Beside a `__getattr__`, imports for the type checker say what it loads.
                statement = statement._replace(type_only=statement.type_only and not self._loader)
                row = local, statement[:], name, node is None or node.parent != file.root
                self._rows.append((node.end_byte if node else 0, row))
        mentions = nodes_at(file.root, file.source, re.compile(rb"(?<![\w.])__all__\b"))
        alls = sum(node.type == "identifier" for node in mentions)
        return {
            "imports": [each[:] for each in file.imports],
            "rows": [row for _, row in sorted(self._rows, key=lambda each: each[0])],
            "public": self._public if alls == self._literal_alls else None,
            "has_all": alls > 0,
            "problem": self._problem(),
        }

    def _problem(self) -> str | None:
        if self._file.root.has_error:
            return "it has a syntax error"
        if self._loader or _MAKES_NAMES.search(self._file.source):
            return "it makes names at run time"
        return None

    def _visit(self, node: Node) -> list[Node]:
        """Returns what else to visit, which is never the inside of a definition."""
        if node.type in _DEFINITIONS:
            self._assign(field(node, "name"), None, node)
            if text_of(field(node, "name")) == "__getattr__":
                self._loader = node
        elif text_of(field(node, "left")) == "__all__":
            self._add_public(field(node, "right"))
        elif node.type == "assignment":
            value = right = field(node, "right")
            while value and value.type == "assignment":
                value = field(value, "right")
            self._assign(field(node, "left"), value, node)
            return [right] if right and right.type == "assignment" else []
        elif node.type == "type_alias_statement":
            self._assign(child(field(node, "left")), child(field(node, "right")), node)
        elif node.type.endswith(_COMPOUND) and not node.type.startswith("import"):
            return children_of(node)
        return []

    def _add_public(self, value: Node | None) -> None:
        names = [literal_of(each) for each in children_of(value)]
        if value and value.type in _SEQUENCES and None not in names:
            self._public = [*(self._public or ()), *filter(None, names)]
            self._literal_alls += 1

    def _assign(self, target: Node | None, value: Node | None, statement: Node) -> None:
        if target and target.type in _SEQUENCES:
            targets = children_of(target)
            values = children_of(value) if value and value.type in _SEQUENCES else []
            for index, each in enumerate(targets):
                self._assign(
                    each, values[index] if len(values) == len(targets) else None, statement
                )
        elif target and target.type == "identifier":
            local, top = (dotted(text_of(target)),), statement
            while top.parent and top.parent.type in (
                "expression_statement",
                "decorated_definition",
            ):
                top = top.parent
            # A bare annotation binds nothing, so it hides no import.
            is_bare = statement.type == "assignment" and field(statement, "right") is None
            source = _aliased(value)
            is_own_member = source is not None and source[:1] == local
            is_conditional = is_bare or is_own_member or top.parent != self._file.root
            self._rows.append((statement.end_byte, (local, None, source, is_conditional)))


def _aliased(value: Node | None) -> Name | None:
    """The dotted name that `value` is, if it is no more than that."""
    if value and value.type == "parenthesized_expression":
        return _aliased(child(value))
    if value and value.type in ("identifier", "attribute", "member_type"):
        parts = tuple(dotted(text_of(value)).split("."))
        if all(part.isidentifier() for part in parts):
            return parts
    return None


def _definition_around(node: Node | None) -> Node | None:
    while node and node.type not in _DEFINITIONS:
        node = node.parent
    return node


TAKINGS = Reader("python-takings", _read_takings)
GLOBALS = Reader("python-globals", lambda suffix, content: _GlobalsReader(content).read())
