"""Lowers C# to the IR. Namespaces and `#if` are flattened away."""

import re
from typing import ClassVar

from tree_sitter import Node

from archproof.languages import ir
from archproof.languages.ir import Plain
from archproof.languages.lowering import (
    LABEL,
    NULL,
    THIS,
    UNKNOWN_TEST,
    Lowering,
    combined,
    joined,
    name_of,
    negated,
    repeatable,
    switch_statement,
    traits_of,
    unescaped,
)
from archproof.languages.nodes import child, children_of, field, has_token
from archproof.languages.syntax import line_of, text_of

_INFERRED = ("name", "new")  # the type of `new(...)`, until its declaration gives it
_GOTO = re.compile(r"\bgoto\s+(?:case\s[^;]*?)?(\w*)\W?\s*;")  # the last word of its target


def _typed(value: Plain, declared: Plain) -> Plain:
    if ir.is_form(value, "with"):
        return ("with", _typed(value[1], declared), value[2])
    if ir.is_form(value, "call") and value[1] == _INFERRED and declared:
        return ("call", declared, *value[2:])
    return value


def _plain_name(node: Node | None) -> str:
    return text_of(child(node, "identifier") or node)


def _pattern(node: Node | None) -> Plain:
    inside = children_of(node)
    return ("items", tuple(map(_pattern, inside))) if inside else text_of(node)


class _CSharp(Lowering):
    INNER = """parenthesized_expression await_expression expression_statement global_statement
    collection_element expression_element attribute_argument when_clause
    local_declaration_statement"""
    BLOCKS = "block using_statement"
    IGNORED = "type_parameter_list type_argument_list enum_declaration implicit_type"
    NUMBERS = "integer_literal real_literal"
    LISTS = "collection_expression tuple_expression"
    CONSTANTS: ClassVar = {"null_literal": NULL, "this": THIS, "base": ("name", "super")}
    INDEXES: ClassVar = {"element_access_expression": ("expression", "subscript")}

    on_conditional_expression = Lowering.on_if_statement
    on_prefix_unary_expression = Lowering.on_unary_expression
    on_generic_name = on_nullable_type = Lowering.first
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
            return ("const", name_of(node), self.type_as_value(children_of(node)[-1]), None)
        return ("use", text_of(next(reversed(children_of(node)), None)))

    def on_predefined_type(self, node: Node) -> Plain:
        return ("name", "String") if text_of(node) == "string" else None

    def on_typeof_expression(self, node: Node) -> Plain:
        return self.type_as_value(child(node))

    def on_postfix_unary_expression(self, node: Node) -> Plain:
        return self.first(node) if has_token(node, "!") else self.on_unary_expression(node)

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
        name = _plain_name(field(node, "name"))
        if holder and holder.type == "predefined_type":
            return ("get", self.type_as_value(holder), name)
        return ("get", self.lower(holder) if holder else self._guarded, name)

    on_qualified_name = on_member_binding_expression = on_member_access_expression

    def on_bracketed_argument_list(self, node: Node) -> Plain:
        keys = self.lower_all(children_of(node))
        return keys[0] if len(keys) == 1 else self.anything(keys)

    def on_element_binding_expression(self, node: Node) -> Plain:
        return ("index", self._guarded, self.inner(node))

    def on_alias_qualified_name(self, node: Node) -> Plain:
        return self.at(node, "name")

    def on_conditional_access_expression(self, node: Node) -> Plain:
        self._guarded = self.at(node, "condition")
        return self.inner(node)

    def on_cast_expression(self, node: Node) -> Plain:
        return ("as", self.at(node, "value"), self.at(node, "type"))

    def on_array_creation_expression(self, node: Node) -> Plain:
        items = self.lower(child(node, "initializer_expression"))
        return items or self.anything([self.at(node, "type")])

    on_implicit_array_creation_expression = on_array_creation_expression

    def on_initializer_expression(self, node: Node) -> Plain:
        """The assignments in it are to a new object, and not to variables of those names."""
        values = (
            field(entry, "right") if entry.type == "assignment_expression" else entry
            for entry in children_of(node)
        )
        return ("list", tuple(map(self.lower, values)))

    def on_argument(self, node: Node) -> Plain:
        value = self.inner(node)
        is_written = has_token(node, "out", "ref") and value != ("name", "_")
        return ("mutate", value, line_of(node)) if is_written else value

    def on_declaration_expression(self, node: Node) -> Plain:
        return ("let", name_of(node), None, None)

    def _arguments(self, node: Node) -> list[tuple[str, Plain]]:
        written = children_of(child(node, "argument_list", "attribute_argument_list"))
        return [(name_of(part), self.lower(part)) for part in written]

    def on_invocation_expression(self, node: Node) -> Plain:
        callee = field(node, "function")
        is_guarded = callee is not None and callee.type == "conditional_access_expression"
        member = children_of(callee)[-1] if is_guarded else callee
        lowered, name = self.lower(callee), field(member, "name") or member
        arguments = self._arguments(node)
        if lowered == ("name", "nameof") and arguments:
            return ir.last_name(arguments[0][1])
        if types := children_of(child(name, "type_argument_list")):
            names = tuple(ir.last_name(expression) for expression in self.lower_all(types))
            arguments.append((ir.TYPE_ARGUMENTS, ("list", names)))
        return self.call(node, lowered, arguments, None if is_guarded else name, types)

    def on_constructor_initializer(self, node: Node) -> Plain:
        callee = ("name", "super" if has_token(node, "base") else "this")
        return self.implied_call(callee, self._arguments(node), node)

    def on_object_creation_expression(self, node: Node) -> Plain:
        written, arguments = field(node, "type"), self._arguments(node)
        made = self.creation(node, self.lower(written) or _INFERRED, arguments, written)
        entries = children_of(child(node, "initializer_expression"))
        if entries and entries[0].type != "assignment_expression":
            items = ("as", ("list", self.lower_all(entries)), self.lower(written))
            return ("block", (made, items)) if arguments else items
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
            ("let", _pattern(child(part)), value if has_token(part, "=") else NULL, declared)
            for part, value, declared in self._declarators(node)
        )

    def on_field_declaration(self, node: Node) -> Plain:
        variables = child(node, "variable_declaration")
        declared, marks = field(variables, "type"), self._attributes(node)
        traits = self._traits(node)
        return self.anything(
            self.field(part, name_of(part), value, declared, annotations=marks, traits=traits)
            for part, value, _ in self._declarators(variables)
        )

    on_event_field_declaration = on_field_declaration

    def on_property_declaration(self, node: Node) -> Plain:
        name, declared, written = name_of(node), field(node, "type"), field(node, "value")
        accessors, traits = children_of(field(node, "accessors")), self._traits(node)
        getter = next((accessor for accessor in accessors if name_of(accessor) == "get"), None)
        marks = self._attributes(node)
        is_computed = written is None or written.type == "arrow_expression_clause"
        if is_computed and (body := written or field(getter, "body")):
            accessors = [accessor for accessor in accessors if accessor != getter]
            traits += ("getter",)
            member = self.function(
                node, name, (), self.lower(body), annotations=marks, returns=declared, traits=traits
            )
        else:
            value = _typed(self.lower(written), self.lower(declared))
            traits += ("property",)
            member = self.field(node, name, value, declared, annotations=marks, traits=traits)
        return self.anything((member, *(self._accessor(name, part) for part in accessors)))

    def _accessor(self, name: str, node: Node) -> Plain:
        body = self.at(node, "body")
        return body and self.function(node, name, (), body, traits=(ir.ASIDE,))

    def on_indexer_declaration(self, node: Node) -> Plain:
        accessors = children_of(field(node, "accessors"))
        computed = self.function(node, "", (), self.at(node, "value"), traits=(ir.ASIDE,))
        return self.anything((computed, *(self._accessor("", part) for part in accessors)))

    on_event_declaration = on_indexer_declaration

    def on_arrow_expression_clause(self, node: Node) -> Plain:
        return ("return", self.inner(node))

    def on_foreach_statement(self, node: Node) -> Plain:
        return ("for", _pattern(field(node, "left")), self.at(node, "right"), self.at(node, "body"))

    def on_labeled_statement(self, node: Node) -> Plain:
        return ("any", (LABEL, *self.statements(children_of(node))))

    def on_switch_statement(self, node: Node) -> Plain:
        subject, targets, cases = self.first(node), _GOTO.findall(text_of(node)), []
        for section in children_of(field(node, "body")):
            head = text_of(section).partition(":")[0] if targets else ""
            cases.append(self._case(subject, section, any(word in head for word in targets)))
        return switch_statement(subject, cases)

    def on_switch_expression(self, node: Node) -> Plain:
        subject, arms = self.first(node), children_of(node, "switch_expression_arm")
        return ("switch", subject, tuple(self._case(subject, arm) for arm in arms), True)

    def _case(self, subject: Plain, arm: Node, is_jumped_to: bool = False) -> Plain:
        marks = (part.start_byte for part in arm.children if part.type in (":", "=>"))
        mark, parts = max(marks, default=0), children_of(arm)
        tests = [
            self.lower(part)
            if part.type == "when_clause"
            else self._matches(repeatable(subject), part)
            for part in parts
            if part.start_byte < mark
        ]
        body = self.statements(part for part in parts if part.start_byte > mark)
        body = (LABEL, *body) if is_jumped_to else body
        return ("case", (), combined("and", tests) if tests else None, ("block", body))

    def on_is_expression(self, node: Node) -> Plain:
        return ("op", "matches", self.at(node, "left"), self.at(node, "right"))

    def on_is_pattern_expression(self, node: Node) -> Plain:
        subject, pattern = self.at(node, "expression"), field(node, "pattern")
        if pattern and repeatable(subject):
            return self._matches(subject, pattern)
        return self.anything([subject])

    def _matches(self, subject: Plain, pattern: Node) -> Plain:
        """The condition under which `subject` matches."""
        kind, parts = pattern.type, children_of(pattern)
        if kind == "discard":
            return True
        if kind in ("constant_pattern", "type_pattern"):
            return ("op", "matches", subject, self.first(pattern))
        if kind == "relational_pattern":
            return self.operation(pattern.children[0].type, subject, self.first(pattern))
        if kind in ("or_pattern", "and_pattern", "parenthesized_pattern", "negated_pattern"):
            tests = [self._matches(subject, part) for part in parts]
            test = combined("or" if kind == "or_pattern" else "and", tests)
            return negated(test) if kind == "negated_pattern" else test
        # Whatever stands beside `{ Status: … }`, such as a type, is a test that we do not model.
        tests = [] if kind == "recursive_pattern" and len(parts) == 1 else [UNKNOWN_TEST]
        for entry in children_of(child(pattern, "property_pattern_clause")):
            member = subject and ("get", subject, text_of(child(entry)))
            tests += [self._matches(member, part) for part in children_of(entry)[-1:]]
        return combined("and", tests)

    def on_attribute(self, node: Node) -> Plain:
        name = name_of(node).rpartition(".")[2].removesuffix("Attribute")
        return self.implied_call(("name", name), self._arguments(node), node)

    def _attributes(self, node: Node) -> tuple[Plain, ...]:
        lists = children_of(node, "attribute_list")
        return self.lower_all(
            part for written in lists for part in children_of(written, "attribute")
        )

    def _traits(self, node: Node) -> tuple[str, ...]:
        return traits_of(map(text_of, children_of(node, "modifier")))

    def _parameters(self, node: Node | None) -> list[ir.Parameter]:
        if node is not None and node.type != "parameter_list":
            return [ir.Parameter(text_of(node))]
        parameters = [
            self.parameter(
                part,
                name_of(part),
                field(part, "type"),
                self.inner(part) if has_token(part, "=") else None,
                self._attributes(part),
                "self" if "this" in map(text_of, children_of(part, "modifier")) else "",
            )
            for part in children_of(node, "parameter")
        ]
        if rest := field(node, "name"):  # the grammar gives `params T[] name` no node of its own
            parameters.append(self.parameter(rest, text_of(rest), field(node, "type"), kind="rest"))
        return parameters

    def on_lambda_expression(self, node: Node) -> Plain:
        body = self.at(node, "body")
        body = body if ir.is_form(body, "block") else ("return", body)
        parameters, attributes = self._parameters(field(node, "parameters")), self._attributes(node)
        return self.function(node, "", parameters, body, annotations=attributes)

    def on_anonymous_method_expression(self, node: Node) -> Plain:
        parameters = self._parameters(field(node, "parameters"))
        return self.function(node, "", parameters, self.lower(child(node, "block")))

    def span(self, function: Node) -> tuple[int, int]:
        start = max((part.end_byte for part in children_of(function, "attribute_list")), default=0)
        return start or function.start_byte, function.end_byte

    def on_method_declaration(self, node: Node) -> Plain:
        body, traits = self.at(node, "body"), self._traits(node)
        if node.type == "constructor_declaration":
            body = ("block", (self.lower(child(node, "constructor_initializer")), body))
            traits += ("constructor",)
        elif node.type not in ("method_declaration", "local_function_statement"):
            traits += (ir.ASIDE,)
        parameters, returns = self._parameters(field(node, "parameters")), field(node, "returns")
        attributes = self._attributes(node)
        return self.function(
            node,
            name_of(node),
            parameters,
            body,
            annotations=attributes,
            returns=returns,
            traits=traits,
        )

    on_constructor_declaration = on_local_function_statement = on_method_declaration
    on_operator_declaration = on_conversion_operator_declaration = on_method_declaration
    on_destructor_declaration = on_method_declaration

    def on_class_declaration(self, node: Node) -> Plain:
        listed = child(node, "base_list")
        bases = [part for part in children_of(listed) if part.type != "argument_list"]
        members = list(self.statements(children_of(field(node, "body"))))
        if written := child(node, "parameter_list"):
            parameters = (
                parameter._replace(kind="field") for parameter in self._parameters(written)
            )
            base = child(listed, "primary_constructor_base_type") or listed
            start = self.implied_call(
                ("name", "super"), self._arguments(base) if base else [], node
            )
            members.insert(0, self.function(node, "", parameters, start, traits=("constructor",)))
        traits = self._traits(node) + ("interface",) * has_token(node, "interface")
        traits += ("record",) * (node.type in ("record_declaration", "struct_declaration"))
        attributes = self._attributes(node)
        return self.type_declaration(node, bases, members, annotations=attributes, traits=traits)

    on_interface_declaration = on_record_declaration = on_struct_declaration = on_class_declaration


LOWERING = _CSharp
