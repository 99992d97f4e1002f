"""Where a file calls, constructs, extends or passes on what it imported."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from archproof.languages.analysis import Reader
from archproof.languages.nodes import has_token
from archproof.languages.syntax import line_of, nodes_at, normalised, parse, text_of
from archproof.languages.technologies import DIALECT_OPTIONS
from archproof.languages.typescript.extraction import IMPORT, loader_names
from archproof.languages.typescript.nodes import (
    arguments_of,
    grammar_of,
    holder,
    literal_of,
    operands,
    outermost,
)
from archproof.languages.typescript.reading import scripts_of

PlainUse = tuple[str, str, int, list[str]]  # as `technologies.Use`, with the specifier as written
_Origin = tuple[str, ...]  # a specifier, then the names that lead from that module to a value

# Each of these hands back the module that it is given, or is called on.
_INTEROP_HELPERS = ("__importDefault", "__importStar", "__toESM", "_interopRequireDefault")
_SAME_MODULE = ("default", "verbose")


class _Tracer:
    """Follows imported values through local names. Scopes are not told apart."""

    def __init__(self, root: Node, source: bytes) -> None:
        self._root = root
        self._source = source
        self._bound: set[tuple[bytes, str]] = set()
        self._pending: list[tuple[bytes, _Origin]] = []
        self._uses: list[PlainUse] = []

    def uses(self) -> list[PlainUse]:
        for node in nodes_at(self._root, self._source, IMPORT):
            if node.type == "import" and (parent := node.parent):
                if parent.type == "import_statement":
                    self._statement(parent)
                else:
                    self._load(parent if parent.type == "import" else node)
        for loader in loader_names(self._source):
            for node in self._mentions(loader):
                self._load(node)
        while self._pending:
            name, origin = self._pending.pop()
            for node in self._mentions(name):
                self._follow(node, origin)
        return self._uses

    def _mentions(self, name: bytes) -> Iterator[Node]:
        for node in nodes_at(self._root, self._source, re.compile(re.escape(name) + rb"(?![\w$])")):
            if node.type == "identifier" and node.text == name:
                yield node

    def _statement(self, statement: Node) -> None:
        if has_token(statement, "type") or not (parts := operands(statement)):
            return
        clause = parts[0]
        name = statement.child_by_field_name("source") or clause.child_by_field_name("source")
        if name is None or (specifier := literal_of(name)) is None:
            return
        for part in operands(clause):
            if part.type == "named_imports":
                for operand in operands(part):
                    if not has_token(operand, "type") and (names := operands(operand)):
                        self._bind(names[-1], _member((specifier,), names[0]))
            else:
                self._bind((operands(part) or [part])[0], (specifier,))

    def _load(self, loader: Node) -> None:
        call = holder(loader, "call_expression", "function")
        if call and (arguments := arguments_of(call)) and (specifier := literal_of(arguments[0])):
            self._follow(call, (specifier,))

    def _bind(self, pattern: Node | None, origin: _Origin) -> None:
        if pattern is None:
            return
        if pattern.type in ("identifier", "shorthand_property_identifier_pattern"):
            name = pattern.text or b""
            if name and (name, origin[0]) not in self._bound:
                self._bound.add((name, origin[0]))
                self._pending.append((name, origin))
        elif pattern.type == "object_pattern":
            for entry in operands(pattern):
                key = entry.child_by_field_name("key") or entry.child_by_field_name("left") or entry
                self._bind(entry.child_by_field_name("value") or key, _member(origin, key))
        elif pattern.type in ("formal_parameters", "required_parameter", "assignment_pattern"):
            self._bind(next(iter(operands(pattern)), None), origin)

    def _follow(self, node: Node, origin: _Origin) -> None:
        while member := holder(node, "member_expression", "object"):
            name = member.child_by_field_name("property") or member
            call = holder(member, "call_expression", "function")
            if call and name.text == b"then" and len(origin) == 1:
                for callback in arguments_of(call)[:1]:
                    parameters = callback.child_by_field_name("parameters")
                    self._bind(parameters or callback.child_by_field_name("parameter"), origin)
                return
            node = call if call and name.text == b"verbose" else member
            origin = _member(origin, name)
        if declarator := holder(node, "variable_declarator", "value"):
            self._bind(declarator.child_by_field_name("name"), origin)
        elif assignment := holder(node, "assignment_expression", "right"):
            self._bind(assignment.child_by_field_name("left"), origin)
        elif call := holder(node, "call_expression", "function") or holder(
            node, "new_expression", "constructor"
        ):
            self._record(node, origin, _dialect_hints(arguments_of(call)))
        elif parent := outermost(node).parent:
            call = parent.parent if parent.type == "arguments" else None
            if call and text_of(call.child_by_field_name("function")).endswith(_INTEROP_HELPERS):
                self._follow(call, origin)
            elif parent.type in ("arguments", "extends_clause", "class_heritage", "pair"):
                self._record(node, origin, [])

    def _record(self, node: Node, origin: _Origin, literals: list[str]) -> None:
        self._uses.append((origin[0], ".".join(origin[1:]), line_of(node), literals))


def _member(origin: _Origin, name: Node) -> _Origin:
    text = literal_of(name) or text_of(name)
    return origin if text in _SAME_MODULE else (*origin, text)


def _dialect_hints(arguments: list[Node]) -> list[str]:
    options = [
        value
        for argument in arguments
        if argument.type == "object"
        for pair in operands(argument)
        if text_of(pair.child_by_field_name("key")).strip("\"'") in DIALECT_OPTIONS
        and (value := pair.child_by_field_name("value"))
    ]
    # Only the scheme is kept: the rest of a URL may hold a password, and summaries are stored.
    hints = [
        literal_of(node) or text_of(node).lstrip("`")
        for node in options + arguments[:1]
        if node.type in ("string", "template_string")
    ]
    return [hint.partition(":")[0] for hint in hints]


def _read(suffix: str, content: bytes) -> list[PlainUse]:
    uses = []
    for source, dialect in scripts_of(suffix, normalised(content)):
        uses += _Tracer(parse(grammar_of(dialect), source).root_node, source).uses()
    return sorted(uses, key=lambda use: (use[2], use))


USES = Reader("typescript-uses", _read)
