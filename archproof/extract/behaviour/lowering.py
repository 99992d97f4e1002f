"""What the languages' lowerings share. A method `on_<node type>` lowers nodes of that type."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import ClassVar

from tree_sitter import Node

from archproof.extract.behaviour.shapes import (
    UNKNOWN,
    Assign,
    Block,
    Call,
    Choice,
    Constant,
    Exit,
    Function,
    Loop,
    Member,
    Name,
    Operation,
    Parameter,
    Shape,
    Try,
    negated,
)
from archproof.languages.nodes import child, children_of, field
from archproof.languages.syntax import line_of, text_of

_OPERATORS = {"&&": "and", "||": "or", "===": "==", "!==": "!=", "is": "==", "is not": "!="}
_UNDERSTOOD = ("and", "or", "==", "!=", "<", "<=", ">", ">=", "in")
_DECIMAL = re.compile(r"(\d+(?:\.\d*)?(?:[eE][+-]?\d+)?|\.\d+)[a-zA-Z]{0,2}")
_QUALIFIER = re.compile(
    r"\w+(?:\.|::)(?=\w)|@\w+(?:\([^)]*\))?|\|\s*(?:None|null|undefined)|[\s?\"']"
)


def type_name(node: Node | None) -> str:
    """A type without its namespaces and its nullability: `IStore<Order>`."""
    text = _QUALIFIER.sub("", text_of(node).lstrip(":").replace("[]", ""))
    return text.replace("[", "<").replace("]", ">")


def _declared_by(shapes: Iterable[Shape]) -> Iterator[str]:
    for shape in shapes:
        if isinstance(shape, Assign) and shape.declares and isinstance(shape.target, Name):
            yield shape.target.parts[0]
        elif isinstance(shape, Block) and not shape.ends:
            yield from _declared_by(shape.items)


class Lowering:
    implicit_this: ClassVar[bool] = False  # a bare name may be a field
    accessors: ClassVar[bool] = False  # `getX()` and `setX(v)` stand for the property `x`
    headers: ClassVar[Sequence[str]] = ("parameters", "formal_parameters")
    # The node types that share a method, by that method's name.
    kinds: ClassVar[Mapping[str, str]] = {}

    def __init__(self) -> None:
        self._handlers: dict[str, Callable[[Node], Shape]] = {
            name[3:]: getattr(self, name) for name in dir(self) if name.startswith("on_")
        }
        for method, types in self.kinds.items():
            self._handlers.update(dict.fromkeys(types.split(), getattr(self, method)))

    def lower(self, node: Node | None) -> Shape:
        if node is None:
            return UNKNOWN
        return self._handlers.get(node.type, self.block)(node)

    def each(self, nodes: Iterable[Node | None]) -> list[Shape]:
        return [self.lower(node) for node in nodes]

    def block(self, node: Node) -> Shape:
        if not node.named_child_count:
            return UNKNOWN
        return Block([shape for shape in self.each(node.named_children) if shape is not UNKNOWN])

    def nothing(self, node: Node) -> Shape:
        return UNKNOWN

    def first(self, node: Node) -> Shape:
        """For parentheses, `await`, `x as T` and the like."""
        return self.lower(child(node))

    def last(self, node: Node) -> Shape:
        return self.lower(([None, *children_of(node)])[-1])

    def name(self, node: Node) -> Shape:
        return Name((text_of(node),))

    def named_type(self, node: Node) -> Shape:
        """`typeof(T)` or `T.class`."""
        return Name((type_name(child(node)),))

    def word(self, node: Node) -> Shape:
        text = text_of(node).lower()
        return Constant("null" if text in ("none", "undefined") else text)

    def number(self, node: Node) -> Shape:
        text = text_of(node).replace("_", "")
        if re.fullmatch(r"0[xXbBoO][0-9a-fA-F]{1,32}", text):
            try:
                return Constant(str(int(text, 0)))
            except ValueError:
                return UNKNOWN
        return Constant(match[1]) if (match := _DECIMAL.fullmatch(text)) else UNKNOWN

    def string(self, node: Node) -> Shape:
        pieces = [p for p in node.named_children if p.type not in ("string_start", "string_end")]
        if all(p.type.endswith(("fragment", "content")) for p in pieces):
            return Constant("".join(map(text_of, pieces)))
        return self.block(node)

    def collection(self, node: Node) -> Shape:
        return Operation("list", self.each(children_of(node)))

    def unary(self, node: Node) -> Shape:
        operand = self.first(node)
        operator = next((c.type for c in node.children if not c.is_named), "")
        if operator == "!!" and node.children[0].is_named:
            return operand
        if operator in ("!", "not"):
            return operand if node.children[0].is_named else negated(operand)
        if operator in ("++", "--", "delete"):
            return Assign(operand, None, line_of(node))
        if operator == "-" and isinstance(operand, Constant):
            return Constant(f"-{operand.text}")
        return Block([operand])

    def binary(self, node: Node) -> Shape:
        left, right = self.lower(field(node, "left")), self.lower(field(node, "right"))
        return self.operation(text_of(field(node, "operator")), left, right)

    def operation(self, operator: str, left: Shape, right: Shape) -> Shape:
        operator = " ".join(operator.split())
        if operator in ("??", "?:"):
            return Choice([(UNKNOWN, left), (None, right)])
        if operator in ("not in", "!in"):
            return negated(Operation("in", [left, right]))
        operator = _OPERATORS.get(operator, operator)
        return (
            Operation(operator, [left, right]) if operator in _UNDERSTOOD else Block([left, right])
        )

    def assignment(self, node: Node) -> Shape:
        target, value = self.lower(field(node, "left")), self.lower(field(node, "right"))
        operator = text_of(field(node, "operator")) or "="
        if operator == "=":
            return self.assigned(target, value, line_of(node))
        if operator in ("??=", "||="):
            return Choice([(UNKNOWN, Assign(target, value, line_of(node)))])
        return Block([value, Assign(target, None, line_of(node))])

    def assigned(self, target: Shape, value: Shape, line: int) -> Shape:
        """One write, or one for each element of `a, b = …`."""
        if not isinstance(target, Operation):
            return Assign(target, value, line)
        values = value.operands if isinstance(value, Operation) and value.operator == "list" else ()
        if len(values) == len(target.operands):
            pairs = zip(target.operands, values, strict=True)
            return Block([self.assigned(*pair, line) for pair in pairs])
        return Block(
            [value, *(self.assigned(operand, UNKNOWN, line) for operand in target.operands)]
        )

    def declared(self, names: Node | None, value: Shape | None = None) -> Shape:
        """Local variables. Only a single one is known to have `value`."""
        if names is not None and not names.named_child_count:
            return Assign(self.name(names), value, line_of(names), declares=True)
        return Block([value or UNKNOWN, *map(self.declared, children_of(names))])

    def scoped(self, node: Node) -> Block:
        """A block whose variables may hide those around it."""
        items = [shape for shape in self.each(children_of(node)) if shape is not UNKNOWN]
        return Block(items, ends=list(_declared_by(items)))

    def branch(self, node: Node) -> Shape:
        arms: list[tuple[Shape | None, Shape]] = []
        rest: Node | None = node
        while rest is not None and rest.type == node.type:  # `else if`, without recursing
            condition, body = self.each([field(rest, "condition"), field(rest, "consequence")])
            arms.append((condition, body))
            rest = field(rest, "alternative")
            rest = child(rest) if rest is not None and rest.type == "else_clause" else rest
        return Choice(arms if rest is None else [*arms, (None, self.lower(rest))])

    def while_loop(self, node: Node) -> Shape:
        condition = field(node, "condition")
        return self._repeated(node, condition, UNKNOWN)

    def loop(self, node: Node) -> Shape:
        variable = field(node, "left") or field(node, "name")
        variable = variable or child(node, "variable_declaration", "multi_variable_declaration")
        return self._repeated(node, None, self.declared(variable))

    def _repeated(self, node: Node, condition: Node | None, start: Shape) -> Shape:
        after = field(node, "alternative")  # Python's `else`
        body = self.each(part for part in children_of(node) if part not in (condition, after))
        loop = Loop(condition and self.lower(condition), Block([start, *body]))
        return Block([loop, Choice([(UNKNOWN, self.lower(after))])]) if after else loop

    def labelled(self, node: Node) -> Shape:
        """`break label` can leave it at any point, as an exception that is caught would."""
        return Try(self.last(node), [UNKNOWN], None)

    def attempt(self, node: Node) -> Shape:
        handlers = [c for c in children_of(node) if c.type.startswith(("catch", "except"))]
        final = next((c for c in children_of(node) if c.type.startswith("finally")), None)
        body = Block(self.each(c for c in children_of(node) if c != final and c not in handlers))
        return Try(body, self.each(handlers), final and self.lower(final))

    def leave(self, node: Node) -> Shape:
        return Exit("leave", self.block(node))

    def break_out(self, node: Node) -> Shape:
        return Exit("break")

    def assume(self, node: Node) -> Shape:
        return Operation("assume", [self.first(node)])

    def call(
        self, node: Node, function: Shape, arguments: Sequence[Shape], types: Sequence[str] = ()
    ) -> Shape:
        """`node` gives the line."""
        if isinstance(function, Name):
            receiver = Name(function.parts[:-1]) if len(function.parts) > 1 else None
            return Call(receiver, function.parts[-1], types, arguments, line_of(node))
        if isinstance(function, Member):
            return Call(function.holder, function.name, types, arguments, line_of(node))
        return Block([function, *arguments])

    def creation(self, node: Node) -> Shape:
        made = field(node, "type") or field(node, "constructor")
        arguments = self.each(children_of(field(node, "arguments")))
        arguments += self.each(children_of(node, "class_body", "initializer_expression"))
        return Call(None, type_name(made), (), arguments, line_of(node), creates=True)

    def function(self, node: Node) -> Shape:
        name = text_of(field(node, "name"))
        listed = field(node, "parameters") or field(node, "parameter")
        return Function(
            name,
            self.parameters(listed),
            self.after_header(node, field(node, "body") or child(node, "block")),
            line_of(node),
            self.annotations(node),
            type_name(field(node, "type") or field(node, "return_type")),
            name in ("constructor", "__init__") or node.type == "constructor_declaration",
        )

    def after_header(self, node: Node, body: Node | None) -> Shape:
        """A body, after the code in its declaration's header: defaults, and calls of a base."""
        header = [self.lower(part) for part in children_of(node, *self.headers)]
        return Block([*header, self.lower(body)]) if header else self.lower(body)

    def parameters(self, listed: Node | None) -> list[Parameter]:
        found = []
        for node in [listed] if listed and not listed.child_count else children_of(listed):
            name = field(node, "name") or field(node, "pattern") or child(node) or node
            found.append(Parameter(text_of(name), type_name(field(node, "type")), line_of(node)))
        return found

    def annotations(self, node: Node) -> list[str]:
        holders = [node, *children_of(node, "modifiers")]
        if node.parent and node.parent.type in ("export_statement", "decorated_definition"):
            holders.append(node.parent)
        types = ("decorator", "annotation", "marker_annotation")
        return [text_of(part) for holder in holders for part in children_of(holder, *types)]

    def asserting(self, node: Node, function: Shape, arguments: Sequence[Shape]) -> Shape:
        """A call that returns only if its first argument is true."""
        assumed = Operation("assume", arguments[:1] or [UNKNOWN])
        return Block([assumed, self.call(node, function, arguments[1:])])

    def element(self, holder: Shape, index: Shape) -> Shape:
        """`items[i]` is a name too, so that a guard on it holds until `i` changes."""
        if isinstance(holder, Name) and isinstance(index, Constant):
            return Name((*holder.parts, f"[{index.text}]"))
        if isinstance(holder, Name) and isinstance(index, Name) and len(index.parts) == 1:
            return Name((*holder.parts, f"[{index.parts[0]}]"))
        return Block([holder, index])

    def subject(self, node: Node | None) -> tuple[Shape, Shape]:
        """Of a switch: what to evaluate once, and what each arm compares."""
        shape = self.lower(node)
        is_getter = isinstance(shape, Call) and self.accessors and not shape.arguments
        return (
            (UNKNOWN, shape)
            if is_getter or isinstance(shape, Name | Constant)
            else (shape, UNKNOWN)
        )

    def inside(self, node: Node, ancestor: str, levels: int) -> bool:
        above: Node | None = node
        for _ in range(levels):
            above = above and above.parent
        return above is not None and above.type == ancestor
