"""TypeScript and JavaScript."""

from collections.abc import Mapping
from typing import ClassVar

from tree_sitter import Node

from archproof.extract.behaviour.lowering import Lowering, type_name
from archproof.extract.behaviour.shapes import (
    UNKNOWN,
    Block,
    Choice,
    Constant,
    Function,
    Name,
    Operation,
    Shape,
    Type,
    member,
)
from archproof.languages.nodes import child, children_of, field
from archproof.languages.syntax import line_of, text_of


class TypeScript(Lowering):
    kinds: ClassVar[Mapping[str, str]] = {
        "name": "identifier this",
        "word": "true false null undefined",
        "number": "number",
        "string": "string template_string",
        "collection": "array array_pattern",
        "first": "parenthesized_expression non_null_expression as_expression await_expression"
        " satisfies_expression expression_statement",
        "last": "type_assertion",
        "nothing": "import_statement type_annotation type_alias_declaration",
        "unary": "unary_expression update_expression",
        "binary": "binary_expression",
        "assignment": "assignment_expression augmented_assignment_expression",
        "branch": "if_statement ternary_expression",
        "while_loop": "while_statement",
        "loop": "for_statement for_in_statement do_statement",
        "attempt": "try_statement",
        "leave": "return_statement throw_statement continue_statement",
        "labelled": "labeled_statement",
        "break_out": "break_statement",
        "scoped": "statement_block",
        "creation": "new_expression",
        "function": "function_declaration function_expression arrow_function method_definition"
        " generator_function generator_function_declaration",
        "on_class": "class_declaration abstract_class_declaration interface_declaration",
        "_field": "public_field_definition field_definition pair",
    }

    def on_member_expression(self, node: Node) -> Shape:
        return member(self.lower(field(node, "object")), text_of(field(node, "property")))

    def on_subscript_expression(self, node: Node) -> Shape:
        holder, index = self.lower(field(node, "object")), self.lower(field(node, "index"))
        if isinstance(index, Constant):
            return member(holder, index.text)
        return self.element(holder, index)

    def on_call_expression(self, node: Node) -> Shape:
        function = field(node, "function")
        arguments = self.each(children_of(field(node, "arguments")))
        types = [type_name(part) for part in children_of(field(node, "type_arguments"))]
        if text_of(function) in ("assert", "assert.ok", "invariant"):
            return self.asserting(node, self.lower(function), arguments)
        return self.call(node, self.lower(function), arguments, types)

    def on_variable_declarator(self, node: Node) -> Shape:
        names, value = field(node, "name"), self._named(field(node, "value"), field(node, "name"))
        if names is None or names.type != "object_pattern":
            return self.declared(names, value)
        taken = children_of(names, "shorthand_property_identifier_pattern")
        taken = taken if isinstance(value, Name) else []
        aliases = [self.declared(part, member(value, text_of(part))) for part in taken]
        return Block([self.declared(names, value), *aliases])

    def on_object_pattern(self, node: Node) -> Shape:
        """As the target of `({ a, b: c } = …)`. A key among the names only voids a guard more."""
        return self.declared(node) if node.named_child_count else UNKNOWN

    def assigned(self, target: Shape, value: Shape, line: int) -> Shape:
        if isinstance(target, Block):
            return Block([value, target])
        return super().assigned(target, value, line)

    def on_catch_clause(self, node: Node) -> Shape:
        return Block([self.declared(field(node, "parameter")), self.lower(field(node, "body"))])

    def on_switch_statement(self, node: Node) -> Shape:
        before, subject = self.subject(field(node, "value"))
        arms: list[tuple[Shape | None, Shape]] = []
        for case in children_of(field(node, "body")):
            label, body = field(case, "value"), self.each(case.children_by_field_name("body"))
            test = label and self.lower(label)
            if test is not None and subject != Constant("true"):
                test = Operation("==", [subject, test])
            arms.append((test, Block(body)))
        return Block([before, Choice(arms, catches_break=True, falls_through=True)])

    def on_class(self, node: Node) -> Shape:
        clauses = children_of(child(node, "class_heritage"))
        bases = [type_name(part) for clause in clauses for part in children_of(clause) or [clause]]
        name, body = text_of(field(node, "name")), self.lower(field(node, "body"))
        return Type(name, bases, self.annotations(node), (), body, line_of(node))

    def _field(self, node: Node) -> Shape:
        name = field(node, "name") or field(node, "key")
        return Block([self.lower(name), self._named(field(node, "value"), name)])

    def _named(self, value: Node | None, name: Node | None) -> Shape:
        """A lambda goes by the name that it is given."""
        shape = self.lower(value)
        if isinstance(shape, Function) and not shape.name:
            return shape._replace(name=text_of(name))
        return shape
