"""C#. Namespaces and `#if` are flattened away."""

from typing import ClassVar

from tree_sitter import Node

from archproof.languages import ir
from archproof.languages.ir import Plain
from archproof.languages.lowering import (
    NULL,
    THIS,
    Lowering,
    joined,
    name_of,
    traits_of,
    unescaped,
)
from archproof.languages.nodes import child, children_of, field, has_token
from archproof.languages.syntax import text_of

_INFERRED = ("name", "new")  # the type of `new(...)`, until its declaration gives it


def _typed(value: Plain, declared: Plain) -> Plain:
    if ir.is_form(value, "with"):
        return ("with", _typed(value[1], declared), value[2])
    if ir.is_form(value, "call") and value[1] == _INFERRED and declared:
        return ("call", declared, *value[2:])
    return value


def _plain_name(node: Node | None) -> str:
    return text_of(child(node, "identifier") or node)


class _CSharp(Lowering):
    INNER = """parenthesized_expression await_expression expression_statement global_statement
    typeof_expression collection_element expression_element finally_clause bracketed_argument_list
    argument local_declaration_statement"""
    BLOCKS = "block try_statement using_statement"
    IGNORED = "type_parameter_list type_argument_list enum_declaration implicit_type"
    NUMBERS = "integer_literal"
    LISTS = "collection_expression initializer_expression"
    CONSTANTS: ClassVar = {"null_literal": NULL, "this": THIS, "base": ("name", "super")}
    INDEXES: ClassVar = {"element_access_expression": ("expression", "subscript")}

    on_conditional_expression = Lowering.on_if_statement
    on_prefix_unary_expression = Lowering.on_unary_expression
    on_generic_name = on_nullable_type = on_postfix_unary_expression = Lowering.first
    on_primary_constructor_base_type = Lowering.first

    def __init__(self) -> None:
        self._guarded: Plain = None  # the `a` of `a?.b`

    def on_declaration_list(self, node: Node) -> Plain:
        return (
            "any",
            self.statements(part for part in children_of(node) if part != field(node, "name")),
        )

    on_namespace_declaration = on_file_scoped_namespace_declaration = on_declaration_list
    on_preproc_if = on_preproc_else = on_preproc_elif = on_declaration_list

    def on_using_directive(self, node: Node) -> Plain:
        if field(node, "name"):
            return ("const", name_of(node), self.inner(node), None)
        return ("use", text_of(next(reversed(children_of(node)), None)))

    def on_predefined_type(self, node: Node) -> Plain:
        return ("name", "String") if text_of(node) == "string" else None

    def on_boolean_literal(self, node: Node) -> Plain:
        return text_of(node) == "true"

    def on_string_literal(self, node: Node) -> Plain:
        return unescaped(text_of(node)[1:].rpartition('"')[0])

    def on_character_literal(self, node: Node) -> Plain:
        return unescaped(text_of(node)[1:-1])

    def on_verbatim_string_literal(self, node: Node) -> Plain:
        return text_of(node).lstrip("@").strip('"').replace('""', '"')

    on_raw_string_literal = on_verbatim_string_literal

    def on_interpolated_string_expression(self, node: Node) -> Plain:
        parts = []
        for part in children_of(node):
            if part.type == "interpolation":
                inside = (e for e in children_of(part) if not e.type.startswith("interpolation_"))
                parts.append(self.lower(next(inside, None)))
            elif not part.type.startswith("interpolation_"):
                parts.append(unescaped(text_of(part)).replace("{{", "{").replace("}}", "}"))
        return joined(parts)

    def on_member_access_expression(self, node: Node) -> Plain:
        holder = field(node, "expression") or field(node, "qualifier")
        return (
            "get",
            self.lower(holder) if holder else self._guarded,
            _plain_name(field(node, "name")),
        )

    on_qualified_name = on_member_binding_expression = on_member_access_expression

    def on_alias_qualified_name(self, node: Node) -> Plain:
        return self.at(node, "name")

    def on_conditional_access_expression(self, node: Node) -> Plain:
        self._guarded = self.at(node, "condition")
        return self.inner(node)

    def on_cast_expression(self, node: Node) -> Plain:
        return ("as", self.at(node, "value"), self.at(node, "type"))

    def on_array_creation_expression(self, node: Node) -> Plain:
        return self.lower(child(node, "initializer_expression"))

    on_implicit_array_creation_expression = on_array_creation_expression

    def on_catch_clause(self, node: Node) -> Plain:
        return ("if", None, self.at(node, "body"), None)

    def _arguments(self, node: Node) -> list[tuple[str, Plain]]:
        written = children_of(child(node, "argument_list", "attribute_argument_list"))
        return [(name_of(part), self.inner(part)) for part in written]

    def on_invocation_expression(self, node: Node) -> Plain:
        callee = field(node, "function")
        lowered, name = self.lower(callee), field(callee, "name") or callee
        arguments = self._arguments(node)
        if lowered == ("name", "nameof") and arguments:
            return ir.last_name(arguments[0][1])
        if types := children_of(child(name, "type_argument_list")):
            names = tuple(ir.last_name(expression) for expression in self.each(types))
            arguments.append((ir.TYPE_ARGUMENTS, ("list", names)))
        return self.call(lowered, arguments, name)

    def on_constructor_initializer(self, node: Node) -> Plain:
        callee = ("name", "super" if has_token(node, "base") else "this")
        return self.call(callee, self._arguments(node), node)

    def on_object_creation_expression(self, node: Node) -> Plain:
        made = self.call(self.at(node, "type") or _INFERRED, self._arguments(node), node)
        entries = children_of(child(node, "initializer_expression"))
        if entries and entries[0].type != "assignment_expression":
            return ("list", self.each(entries))
        fields = tuple((name_of(entry, "left"), self.at(entry, "right")) for entry in entries)
        return ("with", made, fields) if fields else made

    on_implicit_object_creation_expression = on_object_creation_expression

    def _declarators(self, node: Node | None) -> list[tuple[Node, Plain, Plain]]:
        declared = self.lower(field(node, "type"))
        return [
            (part, _typed(self.inner(part), declared) if has_token(part, "=") else None, declared)
            for part in children_of(node, "variable_declarator")
        ]

    def on_variable_declaration(self, node: Node) -> Plain:
        return self.anything(
            ("let", name_of(part), value if has_token(part, "=") else NULL, declared)
            for part, value, declared in self._declarators(node)
        )

    def on_field_declaration(self, node: Node) -> Plain:
        return self.anything(
            self.field(part, name_of(part), value, declared, (), self._traits(node))
            for part, value, declared in self._declarators(child(node, "variable_declaration"))
        )

    def on_property_declaration(self, node: Node) -> Plain:
        declared, written = self.at(node, "type"), field(node, "value")
        accessors = children_of(field(node, "accessors"))
        getter = next((accessor for accessor in accessors if name_of(accessor) == "get"), None)
        is_computed = written is None or written.type == "arrow_expression_clause"
        if is_computed and (body := written or field(getter, "body")):
            traits = (*self._traits(node), "getter")
            found = self.function(node, name_of(node), (), self.lower(body), (), declared, traits)
        else:
            value = _typed(self.lower(written), declared)
            found = self.field(node, name_of(node), value, declared, (), self._traits(node))
        setters = (self.at(accessor, "body") for accessor in accessors if accessor != getter)
        return self.anything((found, *setters))

    def on_arrow_expression_clause(self, node: Node) -> Plain:
        return ("return", self.inner(node))

    def on_foreach_statement(self, node: Node) -> Plain:
        return ("for", name_of(node, "left"), self.at(node, "right"), self.at(node, "body"))

    def on_switch_expression(self, node: Node) -> Plain:
        arms = ((None, self.inner(arm)) for arm in children_of(node, "switch_expression_arm"))
        return self.branches(self.first(node), arms)

    def on_switch_section(self, node: Node) -> Plain:
        return ("if", None, self.block(node), None)

    def on_attribute(self, node: Node) -> Plain:
        name = name_of(node).rpartition(".")[2].removesuffix("Attribute")
        return self.call(("name", name), self._arguments(node), node)

    def _attributes(self, node: Node) -> tuple[Plain, ...]:
        lists = children_of(node, "attribute_list")
        return self.each(part for written in lists for part in children_of(written, "attribute"))

    def _traits(self, node: Node) -> tuple[str, ...]:
        return traits_of(map(text_of, children_of(node, "modifier")))

    def _parameters(self, node: Node | None) -> list[ir.Parameter]:
        if node is not None and node.type != "parameter_list":
            return [ir.Parameter(text_of(node))]
        parameters = [
            ir.Parameter(
                name_of(part),
                self.at(part, "type"),
                self.inner(part) if has_token(part, "=") else None,
                self._attributes(part),
                "self" if "this" in map(text_of, children_of(part, "modifier")) else "",
            )
            for part in children_of(node, "parameter")
        ]
        return parameters + [ir.Parameter(name_of(node), kind="rest")] * bool(name_of(node))

    def on_lambda_expression(self, node: Node) -> Plain:
        body = self.at(node, "body")
        body = body if ir.is_form(body, "block") else ("return", body)
        return self.function(node, "", self._parameters(field(node, "parameters")), body)

    def on_method_declaration(self, node: Node) -> Plain:
        body, traits = self.at(node, "body"), self._traits(node)
        if node.type == "constructor_declaration":
            body = ("block", (self.lower(child(node, "constructor_initializer")), body))
            traits += ("constructor",)
        parameters, returns = self._parameters(field(node, "parameters")), self.at(node, "returns")
        attributes = self._attributes(node)
        return self.function(node, name_of(node), parameters, body, attributes, returns, traits)

    on_constructor_declaration = on_local_function_statement = on_method_declaration

    def on_class_declaration(self, node: Node) -> Plain:
        listed = child(node, "base_list")
        bases = self.each(part for part in children_of(listed) if part.type != "argument_list")
        members = list(self.statements(children_of(field(node, "body"))))
        if written := child(node, "parameter_list"):
            parameters = (
                parameter._replace(kind="field") for parameter in self._parameters(written)
            )
            start = self.call(("name", "super"), self._arguments(listed) if listed else [], node)
            members.insert(0, self.function(node, "", parameters, start, traits=("constructor",)))
        traits = self._traits(node) + ("interface",) * has_token(node, "interface")
        return self.type_declaration(node, bases, members, self._attributes(node), traits)

    on_interface_declaration = on_record_declaration = on_struct_declaration = on_class_declaration


LOWERING = _CSharp
