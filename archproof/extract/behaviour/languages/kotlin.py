"""Kotlin."""

from collections.abc import Mapping
from typing import ClassVar

from tree_sitter import Node

from archproof.extract.behaviour.languages.java import INJECTED
from archproof.extract.behaviour.lowering import Lowering, type_name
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
    Name,
    Operation,
    Parameter,
    Shape,
    Try,
    Type,
    member,
    negated,
)
from archproof.languages.nodes import child, children_of, field, has_token
from archproof.languages.syntax import line_of, text_of

_RESPELT = (
    "identifier",
    "call_expression",
    "navigation_expression",
    "line_comment",
    "block_comment",
)
_TYPES = ("user_type", "nullable_type")
# These run their lambda on the spot, with the receiver under this name.
_SCOPE_FUNCTIONS = {"apply": "this", "run": "this", "with": "this", "let": "it", "also": "it"}
_RUN_ON_THE_SPOT = (*_SCOPE_FUNCTIONS, "synchronized", "withLock", "use", "runCatching")


class Kotlin(Lowering):
    implicit_this = accessors = True
    headers = (
        *("function_value_parameters", "constructor_delegation_call"),
        *("primary_constructor", "delegation_specifiers"),
    )
    kinds: ClassVar[Mapping[str, str]] = {
        "number": "number_literal float_literal",
        "string": "string_literal",
        "first": "parenthesized_expression as_expression function_body",
        "last": "value_argument annotated_expression annotated_lambda callable_reference",
        "nothing": "import package_header modifiers user_type nullable_type annotation",
        "unary": "unary_expression",
        "assignment": "assignment",
        "while_loop": "while_statement",
        "loop": "for_statement do_while_statement",
        "attempt": "try_expression",
        "leave": "throw_expression",
        "_function": "function_declaration secondary_constructor anonymous_function"
        " anonymous_initializer getter setter",
        "_type": "class_declaration object_declaration",
    }

    def on_identifier(self, node: Node) -> Shape:
        # The grammar has no nodes of their own for these words.
        text = text_of(node).strip("`")
        if text in ("break", "continue"):
            return Exit("leave")
        return Constant(text) if text in ("true", "false", "null") else Name((text,))

    def on_this_expression(self, node: Node) -> Shape:
        return Name(("this",))

    def on_return_expression(self, node: Node) -> Shape:
        return Exit("break" if field(node, "label") else "leave", self.block(node))

    def on_block(self, node: Node) -> Shape:
        return self.scoped(node)._replace(has_value=True)

    def on_navigation_expression(self, node: Node) -> Shape:
        name = text_of(children_of(node)[-1]).strip("`")
        return self.first(node) if name == "class" else member(self.first(node), name)

    def on_index_expression(self, node: Node) -> Shape:
        return self.element(self.first(node), self.last(node))

    def on_in_expression(self, node: Node) -> Shape:
        return self._test(self.lower(field(node, "left")), node)

    def on_is_expression(self, node: Node) -> Shape:
        return self._test(self.lower(field(node, "left")), node)

    def _test(self, subject: Shape, node: Node) -> Shape:
        """`in` and `is`, as operators or as the conditions of a `when`."""
        operator = next(token.type for token in node.children if not token.is_named)
        if operator.endswith("in"):
            return self.operation(operator, subject, self.last(node))
        state = Name(tuple(map(text_of, children_of(children_of(node)[-1], "identifier"))) or ("",))
        return Operation("==" if operator == "is" else "!=", [subject, state])

    def on_binary_expression(self, node: Node) -> Shape:
        left, right = field(node, "left"), field(node, "right")
        operator = text_of(field(node, "operator"))
        if operator == ">" and left and right and text_of(field(left, "operator")) == "<":
            # The grammar takes `single<T> { … }` for two comparisons.
            function, types = self.lower(field(left, "left")), [type_name(field(left, "right"))]
            return self.call(node, function, [self.lower(right)], types)
        return self.binary(node)

    def on_call_expression(self, node: Node) -> Shape:
        trailing, inner = child(node, "annotated_lambda"), child(node)
        call = inner if trailing and inner and inner.type == "call_expression" else node
        callee = child(call)
        if callee and callee.type == "unary_expression" and callee.children[0].type == "!":
            # The grammar reads `!f(x)` as `(!f)(x)`.
            return negated(self._call(node, call, child(callee)))
        return self._call(node, call, callee)

    def _call(self, node: Node, call: Node, callee: Node | None) -> Shape:
        """`node` is `call` with the lambda that trails it, if there is one."""
        function, trailing = self.lower(callee), child(node, "annotated_lambda")
        arguments = self.each(children_of(child(call, "value_arguments")))
        arguments += self.each([trailing] if trailing else [])
        if function in (Name(("require",)), Name(("check",))):
            return self.asserting(node, function, arguments)
        types = [type_name(part) for part in children_of(child(call, "type_arguments"))]
        shape = self.call(node, function, arguments, types)
        if function in (Name(("error",)), Name(("TODO",))):
            return Exit("leave", shape)
        if not trailing or not isinstance(shape, Call):
            return shape
        is_skipped_on_null = has_token(callee, "?.")
        return _inlined(shape, is_skipped_on_null)

    def on_lambda_literal(self, node: Node) -> Shape:
        listed = child(node, "lambda_parameters")
        body = Block(
            self.each(part for part in children_of(node) if part != listed), has_value=True
        )
        names = self.parameters(listed) or [Parameter("it", "", line_of(node))]
        return Function("", names, body, line_of(node))

    def on_property_declaration(self, node: Node) -> Shape:
        names = child(node, "variable_declaration", "multi_variable_declaration")
        if self.inside(node, "class_body", 1) or self.inside(node, "source_file", 1):
            return self.block(node)
        value = self.last(node) if children_of(node)[-1] != names else None
        is_single = names is not None and names.type == "variable_declaration"
        return self.declared(child(names) if is_single else names, value)

    def on_if_expression(self, node: Node) -> Shape:
        condition = field(node, "condition")
        bodies = self.each(part for part in children_of(node) if part != condition)
        return Choice(list(zip([self.lower(condition), None], bodies, strict=False)))

    def on_when_expression(self, node: Node) -> Shape:
        given = children_of(child(node, "when_subject"))
        before, subject = self.subject(given[-1] if given else None)
        arms: list[tuple[Shape | None, Shape]] = []
        for entry in children_of(node, "when_entry"):
            tests = []
            for part in entry.children_by_field_name("condition"):
                if part.type in ("range_test", "type_test"):
                    tests.append(self._test(subject, part))
                else:
                    value = self.lower(part)
                    tests.append(Operation("==", [subject, value]) if given else value)
            arms.append((Operation("or", tests) if tests else None, self.last(entry)))
        return Block([before, Choice(arms)], has_value=True)

    def parameters(self, listed: Node | None) -> list[Parameter]:
        return [
            Parameter(text_of(child(p, "identifier")), type_name(child(p, *_TYPES)), line_of(p))
            for p in children_of(listed, "parameter", "class_parameter", "variable_declaration")
        ]

    def annotations(self, node: Node) -> list[str]:
        # Respelling makes a statement of each annotation at the top of a file.
        found, before = super().annotations(node), node.prev_named_sibling
        while self.inside(node, "source_file", 1) and before and before.type in _RESPELT:
            found.append(f"@{text_of(before)}")
            before = before.prev_named_sibling
        return found

    def _function(self, node: Node) -> Shape:
        return Function(
            text_of(field(node, "name")),
            self.parameters(child(node, "function_value_parameters")),
            self.after_header(node, child(node, "function_body", "block")),
            line_of(node),
            self.annotations(node),
            type_name([None, *children_of(node, *_TYPES)][-1]),
            node.type == "secondary_constructor",
        )

    def _type(self, node: Node) -> Shape:
        body = child(node, "class_body", "enum_class_body")
        needs = self.parameters(child(child(node, "primary_constructor"), "class_parameters"))
        for part in children_of(body, "property_declaration"):
            if INJECTED.search(text_of(child(part, "modifiers"))):
                needs += self.parameters(part)
        bases = children_of(child(node, "delegation_specifiers"))
        return Type(
            text_of(field(node, "name")),
            [type_name(base).partition("(")[0] for base in bases],
            self.annotations(node),
            needs,
            self.after_header(node, body),
            line_of(node),
            is_value="data" in text_of(child(node, "modifiers")).split(),
        )


def _inlined(call: Call, may_be_skipped: bool) -> Shape:
    """A lambda that runs on the spot keeps the guards around it."""
    *arguments, function = call.arguments
    if not isinstance(function, Function) or call.callee not in (*_RUN_ON_THE_SPOT, "forEach"):
        return call
    bare = call._replace(arguments=arguments)
    name = _SCOPE_FUNCTIONS.get(call.callee)
    variable = Name(("this" if name == "this" else function.parameters[0].name,))
    forget = Assign(variable, None, call.line, declares=True)
    if call.callee == "forEach":
        return Block([bare, Loop(None, Block([forget, function.body]))])
    body: Shape = Choice([(UNKNOWN if may_be_skipped else None, function.body)], catches_break=True)
    if call.callee == "runCatching":
        body = Try(body, [UNKNOWN], None)
    receiver = arguments[0] if call.callee == "with" and arguments else call.receiver
    if name is None or receiver is None:
        return Block([bare, body])
    alias = forget._replace(value=receiver if isinstance(receiver, Name) else None)
    return Block([bare, alias, body, forget])
