"""What the lowerings share. A method `on_<node type>` lowers that type of node."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import ClassVar

from tree_sitter import Node

from archproof.languages import ir
from archproof.languages.ir import Plain
from archproof.languages.nodes import child, children_of, field, line_at, passed_over
from archproof.languages.syntax import error_nodes, line_of, text_of

NULL = ("null",)
THIS = ("name", "this")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_OPERATORS = {"===": "==", "!==": "!=", "is": "==", "is not": "!=", "&&": "and"}
_OPERATORS |= {"||": "or", "??": "or", "?:": "or"}
_MODELLED = frozenset({"+", "%", "/", "==", "!=", "<", ">", "and", "or"})
_TRAITS = {"static": "static", "const": "static", "private": "private", "abstract": "abstract"}

# A file's statements, and the line of its first syntax error.
Lowered = tuple[tuple[Plain, ...], int | None]


def name_of(node: Node | None, name: str = "name") -> str:
    return "" if node is None else text_of(node.child_by_field_name(name))


def traits_of(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(_TRAITS[word] for word in words if word in _TRAITS)


def unescaped(text: str) -> str:
    def replace(found: re.Match[str]) -> str:
        code = found[1]
        if len(code) > 1:
            point = int(code[1:], 16)
            return "\ufffd" if 0xD800 <= point <= 0xDFFF else chr(point)  # half of a pair
        return _ESCAPED.get(code, found[0] if code.isalnum() or code == "." else code)

    return _ESCAPE.sub(replace, text) if "\\" in text else text


def joined(parts: list[Plain]) -> Plain:
    return "".join(parts) if all(type(part) is str for part in parts) else ("text", tuple(parts))


def effects(nodes: Iterable[Plain]) -> tuple[Plain, ...]:
    """The nodes that could do something. Dropping the others keeps cached trees small."""
    return tuple([n for n in nodes if type(n) is tuple and n[0] not in ("name", "null")])


def _broken_line(root: Node, source: bytes) -> int | None:
    if (error := next(error_nodes(root), None)) is not None:
        return line_of(error)
    offset = passed_over(root, source)
    return None if offset is None else line_at(source, offset)


class Lowering:
    NAMES: ClassVar[str] = "identifier"  # each of these lists node types
    INNER: ClassVar[str] = ""  # has the value of its last child
    BLOCKS: ClassVar[str] = ""
    IGNORED: ClassVar[str] = ""
    NUMBERS: ClassVar[str] = ""
    LISTS: ClassVar[str] = ""
    CONSTANTS: ClassVar[Mapping[str, Plain]] = {}
    MEMBERS: ClassVar[Mapping[str, tuple[str, str]]] = {}  # the fields of the object and the name
    INDEXES: ClassVar[Mapping[str, tuple[str, str]]] = {}

    _handlers: ClassVar[dict[str, Callable[..., Plain]]]

    def __init_subclass__(cls) -> None:
        table: dict[str, Callable[..., Plain]] = {}
        for types, handler in (
            (cls.NAMES.split(), cls._name),
            (cls.INNER.split(), cls.inner),
            (cls.BLOCKS.split(), cls.block),
            (cls.IGNORED.split(), cls._nothing),
            (cls.NUMBERS.split(), cls._number),
            (cls.LISTS.split(), cls._list),
            (cls.CONSTANTS, cls._constant),
            (cls.MEMBERS, cls._member),
            (cls.INDEXES, cls._index),
        ):
            table |= dict.fromkeys(types, handler)
        named = {name[3:]: getattr(cls, name) for name in dir(cls) if name.startswith("on_")}
        cls._handlers = table | named

    def file(self, trees: Sequence[tuple[Node, bytes]]) -> Lowered:
        expressions = self.top_level([node for root, _ in trees for node in children_of(root)])
        return expressions, next(filter(None, (_broken_line(*tree) for tree in trees)), None)

    def top_level(self, nodes: list[Node]) -> tuple[Plain, ...]:
        return self.statements(nodes)

    def lower(self, node: Node | None) -> Plain:
        if node is None:
            return None
        handler = self._handlers.get(node.type)
        return handler(self, node) if handler else self.anything(map(self.lower, children_of(node)))

    def at(self, node: Node, name: str) -> Plain:
        return self.lower(node.child_by_field_name(name))

    def each(self, nodes: Iterable[Node]) -> tuple[Plain, ...]:
        return tuple([self.lower(node) for node in nodes])

    def anything(self, nodes: Iterable[Plain]) -> Plain:
        kept = effects(nodes)
        return ("any", kept) if kept else None

    def statements(self, nodes: Iterable[Node]) -> tuple[Plain, ...]:
        """Flat, so that what one statement declares is in scope for the next."""
        expressions: list[Plain] = []
        for node in nodes:
            lowered = self.lower(node)
            if type(lowered) is tuple and lowered[0] == "any":
                expressions += lowered[1]
            else:
                expressions.append(lowered)
        return (
            (*effects(expressions[:-1]), expressions[-1])
            if len(expressions) > 1
            else tuple(expressions)
        )

    def block(self, node: Node) -> Plain:
        return ("block", self.statements(children_of(node)))

    def inner(self, node: Node) -> Plain:
        for part in reversed(node.named_children):
            if not part.is_extra:
                return self.lower(part)
        return None

    def first(self, node: Node) -> Plain:
        return self.lower(child(node))

    def call(
        self, callee: Plain, arguments: Iterable[tuple[str, Plain]], node: Node | None
    ) -> Plain:
        """Each argument has its keyword, or "". The call is on the line on which `node` starts."""
        positional, named = [], []
        for keyword, value in arguments:
            if keyword:
                named.append((keyword, value))
            else:
                positional.append(value)
        return ("call", callee, tuple(positional), tuple(named), line_of(node) if node else 1)

    def positional(self, node: Node | None) -> list[tuple[str, Plain]]:
        return [("", self.lower(part)) for part in children_of(node)]

    def operation(self, operator: str, left: Plain, right: Plain) -> Plain:
        operator = _OPERATORS.get(operator, operator)
        if operator not in _MODELLED:
            return self.anything((left, right))
        if operator == "+" and type(left) is str and type(right) is str:
            return left + right
        if operator == "+" and (ir.is_form(left, "text") or type(left) is str):
            return ("text", (*(left[1] if type(left) is tuple else [left]), right))
        return ("op", operator, left, right)

    def assignment(self, target: Plain, operator: str, value: Plain) -> Plain:
        if operator not in ("=", ""):
            value = self.operation(operator[:-1], target, value)
        return ("set", target, value) if ir.is_form(target, "name", "get", "index") else value

    def branches(self, subject: Plain, arms: Iterable[tuple[Plain, Plain]]) -> Plain:
        """A switch. Each arm has the value that selects it, or None, and its body."""
        found = None
        is_plain = ir.is_form(subject, "name", "get")
        for label, body in reversed(list(arms)):
            is_compared = is_plain and label is not None
            test = ("op", "==", subject, label) if is_compared else self.anything([label])
            found = body if found is None and label is None else ("if", test, body, found)
        return ("block", (subject, found))

    def function(
        self,
        node: Node,
        name: str,
        parameters: Iterable[Plain],
        body: Plain,
        annotations: tuple[Plain, ...] = (),
        returns: Plain = None,
        traits: tuple[str, ...] = (),
    ) -> Plain:
        rows = tuple(parameter[:] for parameter in parameters)
        line = line_of(field(node, "name") or node)
        return ("func", name, rows, body, line, annotations, returns, traits)

    def type_declaration(
        self,
        node: Node,
        bases: Iterable[Plain],
        members: Iterable[Plain],
        annotations: tuple[Plain, ...] = (),
        traits: tuple[str, ...] = (),
    ) -> Plain:
        flat = [each for m in members for each in (m[1] if ir.is_form(m, "any") else [m])]
        kept = tuple(each for each in flat if ir.is_form(each, *ir.MEMBER_FORMS))
        if others := effects(each for each in flat if not ir.is_form(each, *ir.MEMBER_FORMS)):
            kept += (self.function(node, "", (), ("block", others), traits=(ir.ASIDE,)),)
        named = tuple(base for base in bases if base)
        line = line_of(field(node, "name") or node)
        return ("class", name_of(node), named, kept, line, annotations, traits)

    def field(
        self,
        node: Node,
        name: str,
        value: Plain,
        declared: Plain = None,
        annotations: tuple[Plain, ...] = (),
        traits: tuple[str, ...] = (),
    ) -> Plain:
        return ("field", name, value, declared, line_of(node), annotations, traits)

    def on_binary_expression(self, node: Node) -> Plain:
        return self.operation(
            name_of(node, "operator"), self.at(node, "left"), self.at(node, "right")
        )

    def on_assignment_expression(self, node: Node) -> Plain:
        operator = name_of(node, "operator")
        return self.assignment(self.at(node, "left"), operator, self.at(node, "right"))

    def on_if_statement(self, node: Node) -> Plain:
        parts = ("condition", "consequence", "alternative")
        return ("if", *(self.at(node, name) for name in parts))

    def on_unary_expression(self, node: Node) -> Plain:
        operator, operand = node.children[0].type, self.inner(node)
        if operator in ("!", "not"):
            return ("op", "not", operand, None)
        return operand if operator in ("&", "*") else self.anything([operand])

    def on_return_statement(self, node: Node) -> Plain:
        return ("return", self.inner(node) if children_of(node) else NULL)

    def on_for_statement(self, node: Node) -> Plain:
        start = self.statements(
            node.children_by_field_name("initializer") or node.children_by_field_name("init")
        )
        step = field(node, "update") or field(node, "increment")
        counter = self.first(step) if step and "++" in text_of(step) else None
        body = (self.at(node, "body"), self.assignment(counter, "+=", 1))
        return ("block", (*start, ("while", self.at(node, "condition"), ("block", body))))

    def on_while_statement(self, node: Node) -> Plain:
        return ("while", self.at(node, "condition"), self.at(node, "body"))

    def _name(self, node: Node) -> Plain:
        return ("name", text_of(node))

    def _nothing(self, node: Node) -> Plain:
        return None

    def _number(self, node: Node) -> Plain:
        text = text_of(node)
        return int(text) if text.isascii() and text.isdigit() and len(text) < 10 else None

    def _list(self, node: Node) -> Plain:
        return ("list", self.each(children_of(node)))

    def _constant(self, node: Node) -> Plain:
        return self.CONSTANTS[node.type]

    def _member(self, node: Node) -> Plain:
        holder, name = self.MEMBERS[node.type]
        at = node.child_by_field_name
        return ("get", self.lower(at(holder)), text_of(at(name)))

    def _index(self, node: Node) -> Plain:
        holder, key = self.INDEXES[node.type]
        return ("index", self.at(node, holder), self.at(node, key))
