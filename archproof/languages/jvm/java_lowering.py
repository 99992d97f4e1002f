"""Java."""

from typing import ClassVar

from tree_sitter import Node

from archproof.languages import ir
from archproof.languages.ir import Plain
from archproof.languages.lowering import NULL, Lowering, name_of, traits_of, unescaped
from archproof.languages.nodes import child, children_of, field, has_token
from archproof.languages.syntax import text_of


def imported(path: str, alias: str, is_wildcard: bool) -> Plain:
    if is_wildcard:
        return ("use", path)
    holder, _, name = path.rpartition(".")
    return ("const", alias or name, ("import", holder, name), None)


class _Java(Lowering):
    NAMES = "identifier type_identifier this super"
    INNER = "parenthesized_expression expression_statement class_literal finally_clause"
    BLOCKS = "block constructor_body try_statement try_with_resources_statement"
    IGNORED = "package_declaration annotation_type_declaration type_arguments"
    NUMBERS = "decimal_integer_literal"
    LISTS = "array_initializer element_value_array_initializer"
    CONSTANTS: ClassVar = {"true": True, "false": False, "null_literal": NULL}
    MEMBERS: ClassVar = {
        "field_access": ("object", "field"),
        "scoped_identifier": ("scope", "name"),
    }
    INDEXES: ClassVar = {"array_access": ("array", "index")}

    on_ternary_expression = Lowering.on_if_statement
    on_generic_type = Lowering.first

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
        return self.at(node, "value")

    def on_catch_clause(self, node: Node) -> Plain:
        return ("if", None, self.at(node, "body"), None)

    def on_method_invocation(self, node: Node) -> Plain:
        holder, name = field(node, "object"), name_of(node)
        callee = ("get", self.lower(holder), name) if holder else ("name", name)
        return self.call(callee, self.positional(field(node, "arguments")), field(node, "name"))

    def on_method_reference(self, node: Node) -> Plain:
        return ("get", self.first(node), text_of(node.children[-1]))

    def on_explicit_constructor_invocation(self, node: Node) -> Plain:
        arguments = self.positional(field(node, "arguments"))
        return self.call(self.at(node, "constructor"), arguments, node)

    def on_object_creation_expression(self, node: Node) -> Plain:
        made = self.at(node, "type")
        if body := children_of(child(node, "class_body")):
            made = self.type_declaration(node, [made], self.each(body))
        return self.call(made, self.positional(field(node, "arguments")), node)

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
        arms = (
            (self.inner(children_of(arm)[0]), ("block", self.statements(children_of(arm)[1:])))
            for arm in children_of(field(node, "body"))
            if children_of(arm)
        )
        return self.branches(self.at(node, "condition"), arms)

    def on_lambda_expression(self, node: Node) -> Plain:
        written, body = field(node, "parameters"), self.at(node, "body")
        parameters = [written] if written and written.type == "identifier" else children_of(written)
        body = body if ir.is_form(body, "block") else ("return", body)
        return self.function(node, "", map(self._parameter, parameters), body)

    def _parameter(self, node: Node) -> ir.Parameter:
        if node.type == "spread_parameter":
            return ir.Parameter(name_of(child(node, "variable_declarator")), kind="rest")
        name = name_of(node) or text_of(node)
        return ir.Parameter(name, self.at(node, "type"), None, self._annotations(node))

    def on_annotation(self, node: Node) -> Plain:
        arguments = (
            (name_of(part, "key"), self.lower(field(part, "value") if field(part, "key") else part))
            for part in children_of(field(node, "arguments"))
        )
        return self.call(self.at(node, "name"), arguments, node)

    on_marker_annotation = on_annotation

    def _annotations(self, node: Node) -> tuple[Plain, ...]:
        return self.each(children_of(child(node, "modifiers"), "annotation", "marker_annotation"))

    def _traits(self, node: Node) -> tuple[str, ...]:
        modifiers = child(node, "modifiers")
        return traits_of(part.type for part in modifiers.children) if modifiers else ()

    def on_method_declaration(self, node: Node) -> Plain:
        parameters = map(self._parameter, children_of(field(node, "parameters")))
        traits = self._traits(node) + ("constructor",) * (node.type == "constructor_declaration")
        body, returns = self.at(node, "body"), self.at(node, "type")
        annotations = self._annotations(node)
        return self.function(node, name_of(node), parameters, body, annotations, returns, traits)

    on_constructor_declaration = on_method_declaration

    def on_field_declaration(self, node: Node) -> Plain:
        rest = self.at(node, "type"), self._annotations(node), self._traits(node)
        return self.anything(
            self.field(part, name_of(part), self.at(part, "value"), *rest)
            for part in node.children_by_field_name("declarator")
        )

    on_constant_declaration = on_field_declaration

    def on_class_declaration(self, node: Node) -> Plain:
        bases = children_of(field(node, "superclass"))
        for clause in children_of(node, "super_interfaces", "extends_interfaces"):
            bases += children_of(child(clause, "type_list"))
        members = [
            self.field(each, name_of(each), None, self.at(each, "type"), self._annotations(each))
            for each in children_of(field(node, "parameters"))
        ]
        for part in children_of(field(node, "body")):
            if part.type == "enum_constant":
                given = self.positional(field(part, "arguments"))
                value = self.call(("name", name_of(node)), given, part) if given else name_of(part)
                members.append(self.field(part, name_of(part), value, traits=("static",)))
                if own := field(part, "body"):
                    members.append(self.block(own))
            else:
                members.append(self.lower(part))
        traits = self._traits(node) + ("interface",) * has_token(node, "interface")
        return self.type_declaration(
            node, self.each(bases), members, self._annotations(node), traits
        )

    on_interface_declaration = on_enum_declaration = on_record_declaration = on_class_declaration

    def on_enum_body_declarations(self, node: Node) -> Plain:
        return ("any", self.statements(children_of(node)))


LOWERING = _Java
