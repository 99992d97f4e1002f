"""Lowers Go to the IR. Of a function's several results, only the first is kept."""

import re
from typing import ClassVar

from tree_sitter import Node

from archproof.languages import ir
from archproof.languages.ir import Plain
from archproof.languages.lowering import NULL, Lowering, name_of, unescaped
from archproof.languages.nodes import child, children_of, field, without
from archproof.languages.syntax import line_of, text_of

_SEQUENCES = ("slice_type", "array_type", "implicit_length_array_type")
_BASIC = re.compile(r"string|bool|byte|rune|error|any|uintptr|(u?int|float|complex)\d*")
_SLICE = re.compile(r"(?:make\(|&)?(\[\]\*?[\w.]+)")
# After `var c Config`, a library fills in the struct, so it is unknown rather than empty.
_FILLED_IN = re.compile(r"(?i)[\w.]*(?:config(?:uration)?|settings|specification)|strings\.Builder")


def package_name(import_path: str) -> str:
    """What a package is called, by the conventions that nearly all of them follow."""
    name = re.sub(r"[/.]v\d+$", "", import_path).rpartition("/")[2]
    return name.removeprefix("go-").removesuffix("-go").removesuffix(".go").replace("-", "")


class _Go(Lowering):
    NAMES = "identifier type_identifier package_identifier"
    INNER = """parenthesized_expression expression_statement pointer_type literal_element
    go_statement defer_statement"""
    BLOCKS = "statement_list"
    IGNORED = "package_clause function_type map_type channel_type slice_type"
    NUMBERS = "int_literal"
    CONSTANTS: ClassVar = {"true": True, "false": False, "nil": NULL}
    MEMBERS: ClassVar = {
        "selector_expression": ("operand", "field"),
        "qualified_type": ("package", "name"),
    }
    INDEXES: ClassVar = {"index_expression": ("operand", "index")}

    on_generic_type = Lowering.first

    def top_level(self, nodes: list[Node]) -> tuple[Plain, ...]:
        """A package's variables can be used above their declarations."""
        expressions = self.statements(nodes)
        return tuple(
            ("const", *expression[1:]) if ir.is_form(expression, "let") else expression
            for expression in expressions
        )

    def on_block(self, node: Node) -> Plain:
        return self.inner(node) or ("block", ())

    def on_import_declaration(self, node: Node) -> Plain:
        return ("any", self.statements(children_of(node)))

    on_import_spec_list = on_var_spec_list = on_type_declaration = on_import_declaration
    on_var_declaration = on_const_declaration = on_import_declaration

    def on_import_spec(self, node: Node) -> Plain:
        path, alias = name_of(node, "path")[1:-1], name_of(node)
        if alias == ".":
            return ("use", path)
        return ("let", alias or package_name(path), ("import", path, ""), None)

    def on_interpreted_string_literal(self, node: Node) -> Plain:
        return unescaped(text_of(node)[1:-1])

    def on_raw_string_literal(self, node: Node) -> Plain:
        return text_of(node)[1:-1]

    def on_type_assertion_expression(self, node: Node) -> Plain:
        return ("as", self.at(node, "operand"), self.at(node, "type"))

    def on_type_conversion_expression(self, node: Node) -> Plain:
        kind = field(node, "type")
        if kind is not None and kind.type == "generic_type":  # `fetch[Pet](url)` is parsed so too.
            return ("call", self.at(kind, "type"), (self.at(node, "operand"),), (), line_of(node))
        return self.at(node, "operand")

    def on_variadic_argument(self, node: Node) -> Plain:
        return ("spread", self.inner(node))

    def on_call_expression(self, node: Node) -> Plain:
        callee, arguments = field(node, "function"), self.positional(field(node, "arguments"))
        if text_of(callee) == "new" and arguments:
            return self.implied_call(arguments[0][1], [], node)
        return self.call(node, self.lower(callee), arguments, field(callee, "field"))

    def on_composite_literal(self, node: Node) -> Plain:
        return self._literal(field(node, "type"), field(node, "body") or node)

    def _literal(self, kind: Node | None, body: Node) -> Plain:
        def value(element: Node | None) -> Plain:
            nested = child(element, "literal_value")
            inner = field(kind, "element") or field(kind, "value")
            return self._literal(inner, nested) if nested else self.lower(element)

        keyed = children_of(body, "keyed_element")
        if kind is not None and kind.type in _SEQUENCES:
            items = (field(node, "value") or node for node in children_of(body))
            return ("list", tuple(map(value, items)))
        if kind is not None and kind.type == "map_type":
            entries = ((self.at(node, "key") or "", value(field(node, "value"))) for node in keyed)
            return ("map", tuple(entries))
        arguments = [("", value(node)) for node in children_of(body, "literal_element")]
        arguments += [(name_of(node, "key"), value(field(node, "value"))) for node in keyed]
        return self.implied_call(self.lower(kind), arguments, body)

    def on_var_spec(self, node: Node) -> Plain:
        names = [text_of(part) for part in node.children_by_field_name("name") if part.is_named]
        names = names or [text_of(part) for part in children_of(field(node, "left"))]
        written = children_of(field(node, "value") or field(node, "right"))
        values = self.lower_all(written)
        is_filled_in = _FILLED_IN.fullmatch(name_of(node, "type"))
        padded = (*values, *[None if values or is_filled_in else NULL] * len(names))
        declared = self.at(node, "type")
        typed = field(node, "type") or (written[0] if len(written) == 1 else None)
        element = _SLICE.match(text_of(typed))
        rest = (declared, element[1]) if element else (declared,)
        return self.anything(("let", *pair, *rest) for pair in zip(names, padded, strict=False))

    on_const_spec = on_short_var_declaration = on_var_spec

    def on_assignment_statement(self, node: Node) -> Plain:
        targets, values = (
            self.lower_all(children_of(field(node, side))) for side in ("left", "right")
        )
        operator, pairs = name_of(node, "operator"), zip(targets, values, strict=False)
        return self.anything(
            self.assignment(node, target, operator, value) for target, value in pairs
        )

    def on_return_statement(self, node: Node) -> Plain:
        first, *others = self.lower_all(children_of(child(node, "expression_list"))) or [NULL]
        return ("return", ("block", (*others, first)) if self.anything(others) else first)

    def on_if_statement(self, node: Node) -> Plain:
        return ("block", (self.at(node, "initializer"), super().on_if_statement(node)))

    def on_for_statement(self, node: Node) -> Plain:
        clause, body = child(node, "range_clause"), self.at(node, "body")
        if clause is None:
            header = self.lower_all(without(node, field(node, "body")))
            return ("block", (*header, ("while", None, body)))
        names = tuple(map(text_of, children_of(field(clause, "left"))))
        entries = self.implied_call(("name", "enumerate"), [("", self.at(clause, "right"))], node)
        return ("for", ("items", names), entries, body)

    def on_expression_switch_statement(self, node: Node) -> Plain:
        cases = []
        for arm in children_of(node, "expression_case", "default_case"):
            labels = self.lower_all(children_of(field(arm, "value")))
            cases.append(("case", labels, None, self.lower(child(arm, "statement_list"))))
        switch = ("switch", self.at(node, "value"), tuple(cases), False, True)
        return ("block", (self.at(node, "initializer"), switch))

    def _parameters(self, node: Node | None) -> list[ir.Parameter]:
        return [
            ir.Parameter(
                name, self.at(part, "type"), kind="rest" * part.type.startswith("variadic")
            )
            for part in children_of(node)
            for name in [*map(text_of, part.children_by_field_name("name"))] or ["_"]
        ]

    def on_function_declaration(self, node: Node) -> Plain:
        receivers = [
            parameter._replace(kind="self")
            for parameter in self._parameters(field(node, "receiver"))
        ]
        parameters = receivers + self._parameters(field(node, "parameters"))
        result = field(node, "result")
        if result is not None and result.type == "parameter_list":
            result = field(child(result, "parameter_declaration"), "type")
        body = self.at(node, "body")
        function = self.function(node, name_of(node), parameters, body, returns=result)
        return ("impl", receivers[0].type, (), (function,)) if receivers else function

    on_method_declaration = on_func_literal = on_method_elem = on_function_declaration

    def on_type_spec(self, node: Node) -> Plain:
        kind = field(node, "type")
        if kind is not None and kind.type == "interface_type":
            methods = self.lower_all(children_of(kind, "method_elem"))
            embedded = [*filter(None, map(child, children_of(kind, "type_elem")))]
            return self.type_declaration(node, embedded, methods, traits=("interface",))
        bases, fields = [], []
        if (
            kind is not None
            and kind.type == "type_identifier"
            and not _BASIC.fullmatch(text_of(kind))
        ):
            bases = [kind]  # `type Pets service` has the fields of `service`.
        for part in children_of(child(kind, "field_declaration_list")):
            declared = field(part, "type")
            names = [*map(text_of, part.children_by_field_name("name"))]
            bases += [declared] if declared and not names else []
            traits = () if names else ("embedded",)
            names = names or [ir.last_name(self.lower(declared))]
            tag = [("", self.at(part, "tag"))]
            marks = (self.implied_call(("name", ir.TAG), tag, part),) if field(part, "tag") else ()
            fields += [
                self.field(part, name, None, declared, annotations=marks, traits=traits)
                for name in names
            ]
        is_struct = kind is not None and kind.type == "struct_type"
        return (*self.type_declaration(node, bases, fields), "" if is_struct else text_of(kind))

    def on_type_alias(self, node: Node) -> Plain:
        return ("let", name_of(node), self.at(node, "type"), None)


LOWERING = _Go
