"""What the lowerings share. Each turns a syntax tree into the plain tuples that `ir` describes.

A method `on_<node type>` lowers that type of node. Any other node keeps only the effects of its
children. No handler may drop a child that can hold a call or a write: rules would not see it.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import ClassVar

from tree_sitter import Node

from archproof.languages import ir
from archproof.languages.ir import Plain
from archproof.languages.nodes import child, children_of, field, has_token, line_at, passed_over
from archproof.languages.syntax import error_nodes, line_of, text_of

NULL = ("null",)
THIS = ("name", "this")
UNKNOWN_TEST = ("any", ())  # for a case, in which a test of None would make it the default
LABEL = ("jump", "label")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "\n": ""}
_OPERATORS = {"===": "==", "!==": "!=", "is": "==", "is not": "!=", "&&": "and"}
_OPERATORS |= {"||": "or", "!in": "not in"}
_TRAITS = {"static": "static", "const": "static", "private": "private", "abstract": "abstract"}
_TRAITS |= {"final": "final", "data": "record", "required": "required"}
_TRAITS_POSITION = {"func": 7, "class": 6, "field": 6}
_LONGEST_CHAIN = 50
_INERT = ("name", "null", "number")

# A file's statements, and the line of its first syntax error.
Lowered = tuple[tuple[Plain, ...], int | None]
Arguments = Iterable[tuple[str, Plain]]  # each with its keyword, or ""


def name_of(node: Node | None, name: str = "name") -> str:
    return "" if node is None else text_of(node.child_by_field_name(name))


def type_parameters(declaration: Node) -> tuple[str, ...]:
    listed = children_of(child(declaration, "type_parameters", "type_parameter_list"))
    return tuple(text_of(child(part, "identifier", "type_identifier")) for part in listed)


def traits_of(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(_TRAITS[word] for word in words if word in _TRAITS)


def with_trait(member: Plain, trait: str) -> Plain:
    if not ir.is_form(member, *ir.MEMBER_FORMS):
        return member
    at = _TRAITS_POSITION[member[0]]
    return (*member[:at], (*member[at], trait), *member[at + 1 :])


def implied(node: Plain) -> Plain:
    """Makes a call one that the source does not show here, so that no query counts it."""
    return node[:5] if ir.is_form(node, "call") else node


def negated(test: Plain) -> Plain:
    return ("op", "not", test, None)


def combined(operator: str, tests: Sequence[Plain]) -> Plain:
    """Joins tests with `and` or `or`. A balanced tree stays shallow however many there are."""
    if len(tests) < 2:
        return (tests[0] if tests else None) or UNKNOWN_TEST
    half = len(tests) // 2
    return ("op", operator, combined(operator, tests[:half]), combined(operator, tests[half:]))


def if_chain(arms: Sequence[tuple[Plain, Plain]], otherwise: Plain) -> Plain:
    """Each arm has its test and its body. A long chain is a switch, which does not nest."""
    if len(arms) > _LONGEST_CHAIN:
        cases = [("case", (), test or UNKNOWN_TEST, body) for test, body in arms]
        return ("switch", None, (*cases, ("case", (), None, otherwise)))
    for test, body in reversed(arms):
        otherwise = ("if", test, body, otherwise)
    return otherwise


def switch_statement(subject: Plain, cases: Iterable[Plain]) -> Plain:
    """A switch in the manner of C: each case runs on into the next, until a `break`."""
    return ("switch", subject, tuple(cases), False, True, True)


def repeatable(subject: Plain) -> Plain:
    """Returns `subject` if it only names a place, so that each test of a pattern can repeat it."""
    node = subject
    while ir.is_form(node, "get", "index", "as"):
        if node[0] == "index" and type(node[2]) is tuple and node[2][0] != "name":
            return None
        node = node[1]
    return subject if ir.is_form(node, "name") else None


def unescaped(text: str) -> str:
    def replace(escape: re.Match[str]) -> str:
        code = escape[1]
        if len(code) > 1:
            point = int(code[1:], 16)
            return "\ufffd" if 0xD800 <= point <= 0xDFFF else chr(point)  # half of a pair
        return _ESCAPED.get(code, escape[0] if code.isalnum() or code == "." else code)

    return _ESCAPE.sub(replace, text) if "\\" in text else text


def joined(parts: list[Plain]) -> Plain:
    return "".join(parts) if all(type(part) is str for part in parts) else ("text", tuple(parts))


def effects(nodes: Iterable[Plain]) -> tuple[Plain, ...]:
    """Keeps the nodes that could do something. Dropping the others keeps cached trees small."""
    return tuple([n for n in nodes if type(n) is tuple and n[0] not in _INERT])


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

    def lower_all(self, nodes: Iterable[Node]) -> tuple[Plain, ...]:
        return tuple([self.lower(node) for node in nodes])

    def anything(self, nodes: Iterable[Plain]) -> Plain:
        kept = effects(nodes)
        return ("any", kept) if kept else None

    def statements(self, nodes: Iterable[Node]) -> tuple[Plain, ...]:
        """Lowers to a flat list, so that what one statement declares is in scope for the next."""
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

    def type_as_value(self, node: Node | None) -> Plain:
        """As in `typeof(IStore<>)`, where the lowered type would not show its arguments."""
        lowered, text = self.lower(node), text_of(node)
        return lowered if lowered == ("name", text) else ("as", lowered, None, text)

    def implied_call(self, callee: Plain, arguments: Arguments, node: Node | None) -> Plain:
        """Stands for something that is not written as a call. It is on the first line of `node`."""
        positional, named = [], []
        for keyword, value in arguments:
            if keyword:
                named.append((keyword, value))
            else:
                positional.append(value)
        return ("call", callee, tuple(positional), tuple(named), line_of(node) if node else 1)

    def call(
        self,
        node: Node,
        callee: Plain,
        arguments: Arguments,
        name: Node | None,
        types: Sequence[Node] = (),
    ) -> Plain:
        """`name` is the method's, which in a chain may be lines below the start of `node`."""
        call = self.implied_call(callee, arguments, name or node)
        start_line = line_of(node) if name else call[4]
        return (*call, start_line, tuple(map(text_of, types))) if types else (*call, start_line)

    def creation(
        self, node: Node, made: Plain, arguments: Arguments, written: Node | None
    ) -> Plain:
        """`new`, with the type as it is `written`."""
        return (*self.call(node, made, arguments, None), (), text_of(written))

    def positional(self, node: Node | None) -> list[tuple[str, Plain]]:
        return [("", self.lower(part)) for part in children_of(node)]

    def operation(self, operator: str, left: Plain, right: Plain) -> Plain:
        if operator in ("??", "?:"):
            return ("op", "or", left, right, True)
        if operator == "+" and type(left) is str and type(right) is str:
            return left + right
        if operator == "+" and (ir.is_form(left, "text") or type(left) is str):
            return ("text", (*(left[1] if type(left) is tuple else [left]), right))
        return ("op", _OPERATORS.get(operator, operator), left, right)

    def assignment(self, node: Node, target: Plain, operator: str, value: Plain) -> Plain:
        while ir.is_form(target, "as"):
            target = target[1]
        if not ir.is_form(target, "name", "get", "index", "list"):
            return self.anything((target, value))
        if operator in ("=", ""):
            return ("set", target, value, line_of(node))
        return ("set", target, self.operation(operator[:-1], target, value), line_of(node), True)

    def parameter(
        self,
        node: Node,
        pattern: Plain,
        declared: Node | None,
        default: Plain = None,
        annotations: tuple[Plain, ...] = (),
        kind: str = "",
    ) -> ir.Parameter:
        lowered, line, text = self.lower(declared), line_of(node), text_of(declared)
        return ir.Parameter(pattern, lowered, default, annotations, kind, line, text)

    def function(
        self,
        node: Node,
        name: str,
        parameters: Iterable[ir.Parameter],
        body: Plain,
        *,
        annotations: tuple[Plain, ...] = (),
        returns: Node | None = None,
        traits: tuple[str, ...] = (),
    ) -> Plain:
        rows = tuple([parameter[:] for parameter in parameters])
        line = line_of(field(node, "name") or node)
        function = ("func", name, rows, body, line, annotations, self.lower(returns), traits)
        return (*function, line_of(node), text_of(returns), self.span(node))

    def span(self, function: Node) -> tuple[int, int]:
        return function.byte_range

    def type_declaration(
        self,
        node: Node,
        bases: Sequence[Node],
        members: Iterable[Plain],
        *,
        annotations: tuple[Plain, ...] = (),
        traits: tuple[str, ...] = (),
    ) -> Plain:
        flat = [part for m in members for part in (m[1] if ir.is_form(m, "any") else [m])]
        kept = tuple(member for member in flat if ir.is_form(member, *ir.MEMBER_FORMS))
        if others := effects(part for part in flat if not ir.is_form(part, *ir.MEMBER_FORMS)):
            kept += (self.function(node, "", (), ("block", others), traits=(ir.ASIDE,)),)
        named = tuple(filter(None, map(self.base_type, bases)))
        line = line_of(field(node, "name") or node)
        declaration = ("class", name_of(node), named, kept, line, annotations, traits)
        return (*declaration, line_of(node), tuple(map(text_of, bases)), type_parameters(node))

    def base_type(self, node: Node) -> Plain:
        return self.lower(node)

    def field(
        self,
        node: Node,
        name: str,
        value: Plain,
        declared: Node | None = None,
        *,
        annotations: tuple[Plain, ...] = (),
        traits: tuple[str, ...] = (),
    ) -> Plain:
        member = ("field", name, value, self.lower(declared), line_of(node), annotations, traits)
        if declared is None:
            return member
        return (*member, line_of(declared.parent or node), text_of(declared))

    def on_binary_expression(self, node: Node) -> Plain:
        left, right = self.lower(field(node, "left")), self.lower(field(node, "right"))
        return self.operation(name_of(node, "operator"), left, right)

    def on_assignment_expression(self, node: Node) -> Plain:
        operator = name_of(node, "operator")
        return self.assignment(node, self.at(node, "left"), operator, self.at(node, "right"))

    def on_unary_expression(self, node: Node) -> Plain:
        operator, operand = node.children[0].type, self.inner(node)
        if operator in ("!", "not"):
            return negated(operand)
        if has_token(node, "++", "--", "delete"):
            return ("mutate", operand, line_of(node))
        if operator == "-" and (type(operand) is int or ir.is_form(operand, "number")):
            return ("number", "-" + text_of(child(node)))
        return operand if operator in ("&", "*") else self.anything([operand])

    on_update_expression = on_unary_expression

    def on_if_statement(self, node: Node) -> Plain:
        arms = []
        rest: Node | None = node
        # A loop, since a chain of `else if` can be too long for recursion.
        while rest and rest.type == node.type and (rest is node or not field(rest, "initializer")):
            arms.append((self.at(rest, "condition"), self.at(rest, "consequence")))
            rest = field(rest, "alternative")
            rest = child(rest) if rest and rest.type == "else_clause" else rest
        return if_chain(arms, self.lower(rest))

    def on_try_statement(self, node: Node) -> Plain:
        body, handlers, otherwise, final = [], [], None, None
        for part in children_of(node):
            if part.type.startswith(("catch", "except")):
                handlers.append(self.block(part))
            elif part.type.startswith("finally"):
                final = self.inner(part)
            elif part.type == "else_clause":
                otherwise = self.inner(part)
            else:
                body.append(part)
        return ("try", self.statements(body), tuple(handlers), otherwise, final)

    def interruptible(self, node: Node) -> Plain:
        """Code that may be left at any point, as by `break label`, and execution then goes on."""
        return ("try", self.statements(children_of(node)), (None,))

    def on_return_statement(self, node: Node) -> Plain:
        return ("return", self.inner(node) if child(node) else NULL)

    def on_throw_statement(self, node: Node) -> Plain:
        return ("jump", "throw", self.anything(self.lower_all(children_of(node))))

    on_throw_expression = on_throw_statement

    def on_assert_statement(self, node: Node) -> Plain:
        test, message, *_ = (*self.lower_all(children_of(node)), None, None)
        return ("op", "assert", test, message)

    def on_break_statement(self, node: Node) -> Plain:
        return ("jump", "break")

    def on_continue_statement(self, node: Node) -> Plain:
        return ("jump", "continue")

    def on_for_statement(self, node: Node) -> Plain:
        parts = node.children_by_field_name
        start = self.statements(parts("initializer") or parts("init"))
        steps = (self._step(step) for step in parts("update") or parts("increment"))
        body = ("block", (*self._turn(field(node, "body")), *steps))
        return ("block", (*start, ("while", self.at(node, "condition"), body)))

    def _step(self, node: Node) -> Plain:
        """The counter of a loop is the one `++` whose value is followed."""
        if has_token(node, "++"):
            return self.assignment(node, self.first(node), "+=", 1)
        return self.lower(node)

    def on_while_statement(self, node: Node) -> Plain:
        return ("while", self.at(node, "condition"), self.at(node, "body"))

    def on_do_statement(self, node: Node) -> Plain:
        test = field(node, "condition")
        body = next((part for part in reversed(children_of(node)) if part != test), None)
        return ("while", None, ("block", (*self._turn(body), self.lower(test))))

    def _turn(self, body: Node | None) -> tuple[Plain, ...]:
        """The body of a loop, with a label after it if a `continue` may lead there."""
        return (self.lower(body), LABEL) if "continue" in text_of(body) else (self.lower(body),)

    def _name(self, node: Node) -> Plain:
        return ("name", text_of(node))

    def _nothing(self, node: Node) -> Plain:
        return None

    def _number(self, node: Node) -> Plain:
        text = text_of(node)
        is_small = text.isascii() and text.isdigit() and len(text) < 10
        return int(text) if is_small else ("number", text)

    def _list(self, node: Node) -> Plain:
        return ("list", self.lower_all(children_of(node)))

    def _constant(self, node: Node) -> Plain:
        return self.CONSTANTS[node.type]

    def _member(self, node: Node) -> Plain:
        holder, name = self.MEMBERS[node.type]
        at = node.child_by_field_name
        return ("get", self.lower(at(holder)), text_of(at(name)))

    def _index(self, node: Node) -> Plain:
        holder, key = self.INDEXES[node.type]
        return ("index", self.at(node, holder), self.at(node, key))
