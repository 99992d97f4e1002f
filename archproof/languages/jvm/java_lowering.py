"""Lowers Java to the IR."""

from typing import ClassVar

from tree_sitter import Node

from archproof.languages import ir
from archproof.languages.ir import Plain
from archproof.languages.lowering import (
    NULL,
    UNKNOWN_TEST,
    Lowering,
    name_of,
    switch_statement,
    traits_of,
    unescaped,
)
from archproof.languages.nodes import child, children_of, field, has_token
from archproof.languages.syntax import text_of


def imported(path: str, alias: str, is_wildcard: bool) -> Plain:
    if is_wildcard:
        return ("use", path)
    holder, _, name = path.rpartition(".")
    return ("const", alias or name, ("import", holder, name), None)


class _Java(Lowering):
    NAMES = "identifier type_identifier this super"
    INNER = "parenthesized_expression expression_statement"
    BLOCKS = "block constructor_body"
    IGNORED = "package_declaration type_arguments"
    NUMBERS = "decimal_integer_literal hex_integer_literal decimal_floating_point_literal"
    LISTS = "array_initializer element_value_array_initializer"
    CONSTANTS: ClassVar = {"true": True, "false": False, "null_literal": NULL}
    MEMBERS: ClassVar = {
        "field_access": ("object", "field"),
        "scoped_identifier": ("scope", "name"),
    }
    INDEXES: ClassVar = {"array_access": ("array", "index")}

    on_ternary_expression = Lowering.on_if_statement
    on_generic_type = Lowering.first
    on_try_with_resources_statement = Lowering.on_try_statement
    on_labeled_statement = Lowering.interruptible

    def on_class_literal(self, node: Node) -> Plain:
        return self.type_as_value(child(node))

    def on_scoped_type_identifier(self, node: Node) -> Plain:
        return ("get", self.first(node), text_of(children_of(node)[-1]))

    def on_import_declaration(self, node: Node) -> Plain:
        path = text_of(child(node, "scoped_identifier", "identifier"))
        return imported(path, "", child(node, "asterisk") is not None)

    def on_string_literal(self, node: Node) -> Plain:
        return unescaped("".join(map(text_of, children_of(node))))

    def on_character_literal(self, node: Node) -> Plain:
        return unescaped(text_of(node)[1:-1])

    def on_cast_expression(self, node: Node) -> Plain:
        return ("as", self.at(node, "value"), self.at(node, "type"))

    def on_array_creation_expression(self, node: Node) -> Plain:
        return self.at(node, "value") or self.anything(self.lower_all(children_of(node)))

    def on_method_invocation(self, node: Node) -> Plain:
        holder, name = field(node, "object"), name_of(node)
        callee = ("get", self.lower(holder), name) if holder else ("name", name)
        arguments = self.positional(field(node, "arguments"))
        types = children_of(field(node, "type_arguments"))
        return self.call(node, callee, arguments, field(node, "name"), types)

    def on_method_reference(self, node: Node) -> Plain:
        return ("get", self.first(node), text_of(node.children[-1]))

    def on_explicit_constructor_invocation(self, node: Node) -> Plain:
        arguments = self.positional(field(node, "arguments"))
        return self.implied_call(self.at(node, "constructor"), arguments, node)

    def on_object_creation_expression(self, node: Node) -> Plain:
        made = self.at(node, "type")
        if body := children_of(child(node, "class_body")):
            bases = node.children_by_field_name("type")
            made = self.type_declaration(node, bases, self.lower_all(body))
        arguments = self.positional(field(node, "arguments"))
        return self.creation(node, made, arguments, field(node, "type"))

    def on_local_variable_declaration(self, node: Node) -> Plain:
        declared = None if name_of(node, "type") == "var" else self.at(node, "type")
        return self.anything(
            (
                "let",
                name_of(part),
                self.at(part, "value") if field(part, "value") else NULL,
                declared,
            )
            for part in node.children_by_field_name("declarator") or [node]
        )

    on_resource = on_local_variable_declaration

    def on_enhanced_for_statement(self, node: Node) -> Plain:
        return ("for", name_of(node), self.at(node, "value"), self.at(node, "body"))

    def on_switch_expression(self, node: Node) -> Plain:
        arms = children_of(field(node, "body"))
        subject, cases = self.at(node, "condition"), tuple(map(self._case, arms))
        if any(arm.type != "switch_rule" for arm in arms):
            return switch_statement(subject, cases)
        return ("switch", subject, cases, False, True)  # `yield` leaves it, as a `break` would

    def _case(self, arm: Node) -> Plain:
        heads = children_of(arm, "switch_label")
        body = ("block", self.statements(part for part in children_of(arm) if part not in heads))
        labels = [label for head in heads for label in children_of(head)]
        if any(has_token(head, "default") for head in heads):
            return ("case", (), None, body)
        if not labels or any(label.type == "pattern" for label in labels):
            return ("case", (), self.anything(self.lower_all(labels)) or UNKNOWN_TEST, body)
        return ("case", self.lower_all(labels), None, body)

    def on_yield_statement(self, node: Node) -> Plain:
        return ("jump", "break", self.first(node))

    def on_lambda_expression(self, node: Node) -> Plain:
        written, body = field(node, "parameters"), self.at(node, "body")
        parameters = [written] if written and written.type == "identifier" else children_of(written)
        body = body if ir.is_form(body, "block") else ("return", body)
        return self.function(node, "", map(self._parameter, parameters), body)

    def _parameter(self, node: Node) -> ir.Parameter:
        if node.type == "spread_parameter":
            return ir.Parameter(name_of(child(node, "variable_declarator")), kind="rest")
        name = name_of(node) or text_of(node)
        return self.parameter(node, name, field(node, "type"), None, self._annotations(node))

    def on_annotation(self, node: Node) -> Plain:
        arguments = (
            (name_of(part, "key"), self.lower(field(part, "value") if field(part, "key") else part))
            for part in children_of(field(node, "arguments"))
        )
        return self.implied_call(self.at(node, "name"), arguments, node)

    on_marker_annotation = on_annotation

    def _annotations(self, node: Node) -> tuple[Plain, ...]:
        return self.lower_all(
            children_of(child(node, "modifiers"), "annotation", "marker_annotation")
        )

    def _traits(self, node: Node) -> tuple[str, ...]:
        modifiers = child(node, "modifiers")
        return traits_of(part.type for part in modifiers.children) if modifiers else ()

    def on_method_declaration(self, node: Node) -> Plain:
        parameters = map(self._parameter, children_of(field(node, "parameters")))
        traits = self._traits(node) + ("constructor",) * (node.type == "constructor_declaration")
        body, returns = self.at(node, "body"), field(node, "type")
        annotations = self._annotations(node)
        return self.function(
            node,
            name_of(node),
            parameters,
            body,
            annotations=annotations,
            returns=returns,
            traits=traits,
        )

    on_constructor_declaration = on_method_declaration

    def on_field_declaration(self, node: Node) -> Plain:
        return self.anything(
            self._field(node, declarator, self._traits(node))
            for declarator in node.children_by_field_name("declarator")
        )

    def _field(self, declaration: Node, declarator: Node, traits: tuple[str, ...]) -> Plain:
        name, value = name_of(declarator), self.at(declarator, "value")
        declared, annotations = field(declaration, "type"), self._annotations(declaration)
        return self.field(declarator, name, value, declared, annotations=annotations, traits=traits)

    on_constant_declaration = on_field_declaration

    def on_annotation_type_element_declaration(self, node: Node) -> Plain:
        return self._field(node, node, ())

    def on_annotation_type_declaration(self, node: Node) -> Plain:
        members, annotations = (
            self.lower_all(children_of(field(node, "body"))),
            self._annotations(node),
        )
        return self.type_declaration(
            node, (), members, annotations=annotations, traits=("interface",)
        )

    def on_class_declaration(self, node: Node) -> Plain:
        bases = children_of(field(node, "superclass"))
        for clause in children_of(node, "super_interfaces", "extends_interfaces"):
            bases += children_of(child(clause, "type_list"))
        components = children_of(field(node, "parameters"))
        members = [self._field(part, part, ("component",)) for part in components]
        for part in children_of(field(node, "body")):
            if part.type == "enum_constant":
                given = self.positional(field(part, "arguments"))
                value = (
                    self.implied_call(("name", name_of(node)), given, part)
                    if given
                    else name_of(part)
                )
                members.append(self.field(part, name_of(part), value, traits=("static",)))
                if own := field(part, "body"):
                    members.append(self.block(own))
            else:
                members.append(self.lower(part))
        traits = self._traits(node)
        traits += tuple(word for word in ("interface", "record", "enum") if has_token(node, word))
        annotations = self._annotations(node)
        return self.type_declaration(node, bases, members, annotations=annotations, traits=traits)

    on_interface_declaration = on_enum_declaration = on_record_declaration = on_class_declaration

    def on_enum_body_declarations(self, node: Node) -> Plain:
        return ("any", self.statements(children_of(node)))


LOWERING = _Java
