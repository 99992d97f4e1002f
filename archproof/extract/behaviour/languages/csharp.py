"""C#."""

import re
from collections.abc import Mapping
from typing import ClassVar

from tree_sitter import Node

from archproof.extract.behaviour.lowering import Lowering, type_name
from archproof.extract.behaviour.shapes import (
    UNKNOWN,
    Assign,
    Block,
    Choice,
    Constant,
    Exit,
    Function,
    Operation,
    Parameter,
    Shape,
    Type,
    member,
    negated,
)
from archproof.languages.nodes import child, children_of, field, has_token
from archproof.languages.syntax import line_of, text_of


class CSharp(Lowering):
    implicit_this = True
    headers = ("constructor_initializer",)
    kinds: ClassVar[Mapping[str, str]] = {
        "name": "identifier this",
        "word": "boolean_literal null_literal",
        "number": "integer_literal real_literal",
        "string": "string_literal",
        "collection": "collection_expression tuple_expression",
        "named_type": "typeof_expression",
        "first": "parenthesized_expression await_expression expression_statement generic_name"
        " arrow_expression_clause collection_element expression_element when_clause",
        "last": "cast_expression implicit_array_creation_expression array_creation_expression",
        "nothing": "attribute_list enum_declaration",
        "unary": "prefix_unary_expression postfix_unary_expression",
        "binary": "binary_expression",
        "assignment": "assignment_expression",
        "branch": "if_statement conditional_expression",
        "while_loop": "while_statement",
        "loop": "for_statement foreach_statement do_statement",
        "attempt": "try_statement",
        "leave": "return_statement throw_statement throw_expression continue_statement",
        "break_out": "break_statement",
        "creation": "object_creation_expression implicit_object_creation_expression",
        "function": "method_declaration constructor_declaration local_function_statement"
        " lambda_expression operator_declaration destructor_declaration"
        " anonymous_method_expression conversion_operator_declaration",
        "_type": "class_declaration struct_declaration record_declaration interface_declaration",
        "_member": "member_access_expression qualified_name",
        "_switch": "switch_statement switch_expression",
    }

    def __init__(self) -> None:
        super().__init__()
        self._bound: Shape = UNKNOWN  # what stands before the nearest `?.`
        self._aliases: dict[str, str] = {}

    def on_using_directive(self, node: Node) -> Shape:
        if alias := field(node, "name"):
            self._aliases[text_of(alias)] = type_name(children_of(node)[-1])
        return UNKNOWN

    def _unaliased(self, written: str) -> str:
        return re.sub(r"\w+", lambda name: self._aliases.get(name[0], name[0]), written)

    def parameters(self, listed: Node | None) -> list[Parameter]:
        return [p._replace(type=self._unaliased(p.type)) for p in super().parameters(listed)]

    def on_argument(self, node: Node) -> Shape:
        shape = self.last(node)
        is_written = has_token(node, "out", "ref")
        return Assign(shape, None, line_of(node)) if is_written else shape

    def _member(self, node: Node) -> Shape:
        holder = self.lower(field(node, "expression") or field(node, "qualifier"))
        return member(holder, type_name(field(node, "name")).partition("<")[0])

    def on_conditional_access_expression(self, node: Node) -> Shape:
        self._bound = self.lower(field(node, "condition"))
        return self.last(node)

    def on_member_binding_expression(self, node: Node) -> Shape:
        return member(self._bound, type_name(field(node, "name")).partition("<")[0])

    def on_element_access_expression(self, node: Node) -> Shape:
        holder = self.lower(field(node, "expression"))
        return self.element(holder, self.lower(child(field(node, "subscript"))))

    def on_invocation_expression(self, node: Node) -> Shape:
        function = named = field(node, "function")
        if function is not None and function.type == "conditional_access_expression":
            named = children_of(function)[-1]
        listed = child(named and (field(named, "name") or named), "type_argument_list")
        target, arguments = self.lower(function), self.each(children_of(field(node, "arguments")))
        types = [self._unaliased(type_name(part)) for part in children_of(listed)]
        return self.call(node, target, arguments, types)

    def on_initializer_expression(self, node: Node) -> Shape:
        """What it sets belongs to a new object, which had no state before."""
        values = (
            field(e, "right") if e.type == "assignment_expression" else e for e in children_of(node)
        )
        return Operation("list", self.each(values))

    def on_variable_declarator(self, node: Node) -> Shape:
        value = self.last(node) if len(children_of(node)) > 1 else None
        if self.inside(node, "field_declaration", 2):
            return Block([value or UNKNOWN])
        return self.declared(child(node), value)

    def on_declaration_expression(self, node: Node) -> Shape:
        return self.declared(field(node, "name"))

    def on_labeled_statement(self, node: Node) -> Shape:
        return Block([Exit("jump"), self.block(node)])

    def on_property_declaration(self, node: Node) -> Shape:
        name = text_of(field(node, "name"))
        bodies = [*children_of(field(node, "accessors")), field(node, "value")]
        return Block([Function(name, (), self.lower(body), line_of(node)) for body in bodies])

    def on_is_expression(self, node: Node) -> Shape:
        return Operation("==", self.each([field(node, "left"), field(node, "right")]))

    def on_is_pattern_expression(self, node: Node) -> Shape:
        before, subject = self.subject(field(node, "expression"))
        test = self._matches(subject, field(node, "pattern"))
        return test if before is UNKNOWN else before

    def _matches(self, subject: Shape, pattern: Node | None) -> Shape:
        kind = pattern.type if pattern else ""
        if pattern is None or kind == "discard":
            return Constant("true")
        if kind in ("constant_pattern", "type_pattern"):
            return Operation("==", [subject, self.first(pattern)])
        if kind == "relational_pattern":
            return self.operation(pattern.children[0].type, subject, self.first(pattern))
        if kind == "negated_pattern":
            return negated(self._matches(subject, child(pattern)))
        if kind in ("or_pattern", "and_pattern", "parenthesized_pattern"):
            tests = [self._matches(subject, part) for part in children_of(pattern)]
            return Operation("or" if kind == "or_pattern" else "and", tests)
        tests = [] if len(children_of(pattern)) == 1 and kind == "recursive_pattern" else [UNKNOWN]
        for node in children_of(child(pattern, "property_pattern_clause")):
            inner = member(subject, text_of(child(node)))
            tests.append(self._matches(inner, children_of(node)[-1]))
        return Operation("and", tests or [UNKNOWN])

    def _switch(self, node: Node) -> Shape:
        before, subject = self.subject(child(node))
        is_statement = node.type == "switch_statement"
        # The last word of each `goto case S.Draft;` and `goto default;`.
        jumps = re.findall(r"\bgoto\s+(?:case\s[^;]*?)?(\w*)\W?\s*;", text_of(node))
        arms: list[tuple[Shape | None, Shape]] = []
        for arm in children_of(field(node, "body")) or children_of(node, "switch_expression_arm"):
            mark = max((c.start_byte for c in arm.children if c.type in (":", "=>")), default=0)
            tests = [
                self.lower(part) if part.type == "when_clause" else self._matches(subject, part)
                for part in children_of(arm)
                if part.start_byte < mark
            ]
            body = self.each(part for part in children_of(arm) if part.start_byte > mark)
            if jumps and any(jump in text_of(arm).partition(":")[0] for jump in jumps):
                body.insert(0, Exit("jump"))
            arms.append((Operation("and", tests) if tests else None, Block(body, not is_statement)))
        return Block([before, Choice(arms, is_statement, is_statement)], has_value=True)

    def _type(self, node: Node) -> Shape:
        return Type(
            text_of(field(node, "name")),
            [type_name(part).partition("(")[0] for part in children_of(child(node, "base_list"))],
            (),
            self.parameters(child(node, "parameter_list")),
            Block(self.each(children_of(node, "base_list", "declaration_list"))),
            line_of(node),
            is_value=node.type in ("record_declaration", "struct_declaration"),
        )
