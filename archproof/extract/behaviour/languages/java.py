"""Java."""

import re
from collections.abc import Mapping
from typing import ClassVar

from tree_sitter import Node

from archproof.extract.behaviour.lowering import Lowering, type_name
from archproof.extract.behaviour.shapes import (
    UNKNOWN,
    Block,
    Choice,
    Constant,
    Exit,
    Operation,
    Parameter,
    Shape,
    Type,
    member,
)
from archproof.languages.nodes import child, children_of, field, has_token
from archproof.languages.syntax import line_of, text_of

INJECTED = re.compile(r"@(?:[\w.]+\.)?(?:Autowired|Inject|Resource)\b")
_ASSERTIONS = ("checkState", "checkArgument", "isTrue", "state")  # Guava's and Spring's


class Java(Lowering):
    implicit_this = accessors = True
    kinds: ClassVar[Mapping[str, str]] = {
        "name": "identifier this",
        "word": "true false null_literal",
        "number": "decimal_integer_literal hex_integer_literal decimal_floating_point_literal",
        "string": "string_literal",
        "named_type": "class_literal",
        "first": "parenthesized_expression expression_statement",
        "last": "cast_expression",
        "nothing": "import_declaration package_declaration modifiers",
        "unary": "unary_expression update_expression",
        "binary": "binary_expression",
        "assignment": "assignment_expression",
        "branch": "if_statement ternary_expression",
        "while_loop": "while_statement",
        "loop": "for_statement enhanced_for_statement do_statement",
        "attempt": "try_statement try_with_resources_statement",
        "leave": "return_statement throw_statement continue_statement",
        "labelled": "labeled_statement",
        "break_out": "break_statement",
        "assume": "assert_statement",
        "creation": "object_creation_expression",
        "function": "method_declaration constructor_declaration lambda_expression",
        "_type": "class_declaration interface_declaration record_declaration",
    }

    def on_field_access(self, node: Node) -> Shape:
        return member(self.lower(field(node, "object")), text_of(field(node, "field")))

    def on_array_access(self, node: Node) -> Shape:
        return self.element(self.lower(field(node, "array")), self.lower(field(node, "index")))

    def on_method_invocation(self, node: Node) -> Shape:
        holder, name = field(node, "object"), field(node, "name")
        function = member(self.lower(holder), text_of(name)) if holder else self.lower(name)
        arguments = self.each(children_of(field(node, "arguments")))
        if text_of(name) in _ASSERTIONS and text_of(holder) in ("", "Preconditions", "Assert"):
            return self.asserting(node, function, arguments)
        types = [type_name(part) for part in children_of(field(node, "type_arguments"))]
        return self.call(node, function, arguments, types)

    def on_variable_declarator(self, node: Node) -> Shape:
        value = self.lower(field(node, "value"))
        if self.inside(node, "field_declaration", 1):
            return Block([value])
        return self.declared(field(node, "name"), value)

    def on_yield_statement(self, node: Node) -> Shape:
        return Exit("break", self.first(node))

    def on_switch_expression(self, node: Node) -> Shape:
        before, subject = self.subject(field(node, "condition"))
        cases = children_of(field(node, "body"))
        arms: list[tuple[Shape | None, Shape]] = []
        for case in cases:
            labels = children_of(case, "switch_label")
            tests = [
                self._matches(subject, part) for label in labels for part in children_of(label)
            ]
            is_default = any(has_token(part, "default") for part in labels)
            body = self.each(part for part in children_of(case) if part not in labels)
            arms.append((None if is_default else Operation("or", tests), Block(body, True)))
        falls = any(case.type != "switch_rule" for case in cases)
        return Block([before, Choice(arms, catches_break=True, falls_through=falls)], True)

    def _matches(self, subject: Shape, label: Node) -> Shape:
        if label.type in ("pattern", "guard"):
            return UNKNOWN
        is_bare = label.type == "identifier"
        return Operation(
            "==", [subject, Constant(text_of(label)) if is_bare else self.lower(label)]
        )

    def _type(self, node: Node) -> Shape:
        body, annotations = field(node, "body"), self.annotations(node)
        bases = [
            *children_of(field(node, "superclass")),
            *children_of(child(field(node, "interfaces"))),
        ]
        needs = self.parameters(field(node, "parameters"))
        # Lombok writes the constructor, from the final fields.
        is_generated = any("ArgsConstructor" in a and "NoArgs" not in a for a in annotations)
        for part in children_of(body, "field_declaration"):
            modifiers = text_of(child(part, "modifiers"))
            is_final = "final" in modifiers.split() and "static" not in modifiers.split()
            if INJECTED.search(modifiers) or (is_generated and is_final):
                needs.append(Parameter("", type_name(field(part, "type")), line_of(part)))
        return Type(
            text_of(field(node, "name")),
            list(map(type_name, bases)),
            annotations,
            needs,
            self.lower(body),
            line_of(node),
            is_value=node.type == "record_declaration",
        )
