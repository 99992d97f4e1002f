"""Python."""

from typing import ClassVar

from tree_sitter import Node

from archproof.languages import ir
from archproof.languages.ir import Plain
from archproof.languages.lowering import (
    NULL,
    Lowering,
    effects,
    joined,
    name_of,
    unescaped,
)
from archproof.languages.nodes import child, children_of, field
from archproof.languages.syntax import text_of

_WRAPPING_TYPES = ("Optional", "Annotated", "Final", "ClassVar", "Union")


class _Python(Lowering):
    INNER = "parenthesized_expression await else_clause finally_clause except_clause decorator"
    BLOCKS = "block try_statement"
    IGNORED = "future_import_statement global_statement nonlocal_statement"
    NUMBERS = "integer"
    LISTS = "list tuple set expression_list"
    CONSTANTS: ClassVar = {"true": True, "false": False, "none": NULL}
    MEMBERS: ClassVar = {"attribute": ("object", "attribute")}
    INDEXES: ClassVar = {"subscript": ("value", "subscript")}

    on_binary_operator = on_boolean_operator = Lowering.on_binary_expression
    on_not_operator = Lowering.on_unary_expression

    def on_expression_statement(self, node: Node) -> Plain:
        return None if child(node, "string") else self.inner(node)

    def on_except_clause(self, node: Node) -> Plain:
        return ("if", None, self.inner(node), None)

    def on_yield(self, node: Node) -> Plain:
        return ("if", None, ("return", self.inner(node)), None)

    def on_string(self, node: Node) -> Plain:
        prefix, parts = text_of(node.children[0]).lower(), []
        for part in children_of(node):
            if part.type == "interpolation":
                parts.append(self.at(part, "expression"))
            elif part.type == "string_content":
                text = text_of(part) if "r" in prefix else unescaped(text_of(part))
                parts.append(text.replace("{{", "{").replace("}}", "}") if "f" in prefix else text)
        return joined(parts)

    def on_concatenated_string(self, node: Node) -> Plain:
        return joined(list(self.each(children_of(node))))

    def on_comparison_operator(self, node: Node) -> Plain:
        operands = self.each(children_of(node))
        if len(operands) != 2:
            return self.anything(operands)
        return self.operation(name_of(node, "operators"), *operands)

    def on_conditional_expression(self, node: Node) -> Plain:
        then, test, otherwise, *_ = (*self.each(children_of(node)), None, None)
        return ("if", test, then, otherwise)

    def on_call(self, node: Node) -> Plain:
        callee, arguments = field(node, "function"), field(node, "arguments")
        is_list = arguments is None or arguments.type == "argument_list"
        given = (
            map(self._argument, children_of(arguments))
            if is_list
            else [("", self.lower(arguments))]
        )
        return self.call(self.lower(callee), given, field(callee, "attribute") or node)

    def _argument(self, node: Node) -> tuple[str, Plain]:
        if node.type == "keyword_argument":
            return name_of(node), self.at(node, "value")
        return (
            ("**", self.inner(node)) if node.type == "dictionary_splat" else ("", self.lower(node))
        )

    def on_list_splat(self, node: Node) -> Plain:
        return ("spread", self.inner(node))

    def on_dictionary(self, node: Node) -> Plain:
        entries = (
            (self.at(part, "key"), self.at(part, "value"))
            if part.type == "pair"
            else (None, self.inner(part))
            for part in children_of(node)
        )
        return ("map", tuple(entries))

    def on_list_comprehension(self, node: Node) -> Plain:
        found = self.at(node, "body")
        if tests := effects(map(self.inner, children_of(node, "if_clause"))):
            found = ("block", (*tests, found))
        for clause in reversed(children_of(node, "for_in_clause")):
            found = ("for", self._pattern(field(clause, "left")), self.at(clause, "right"), found)
        return found

    on_generator_expression = on_set_comprehension = on_list_comprehension

    def on_assignment(self, node: Node) -> Plain:
        left, value = field(node, "left"), self.at(node, "right")
        if left is not None and left.type in ("attribute", "subscript"):
            declared = self.at(node, "type")
            return ("set", self.lower(left), ("as", value, declared) if declared else value)
        return ("let", self._pattern(left), value, self.at(node, "type"))

    on_augmented_assignment = Lowering.on_assignment_expression

    def on_named_expression(self, node: Node) -> Plain:
        return ("let", name_of(node), self.at(node, "value"), None)

    def _pattern(self, node: Node | None) -> Plain:
        if node is not None and node.type in ("pattern_list", "tuple_pattern", "list_pattern"):
            return ("items", tuple(map(self._pattern, children_of(node))))
        return text_of(node)

    def on_type(self, node: Node) -> Plain:
        return self._type(next(iter(children_of(node)), None))

    def _type(self, node: Node | None) -> Plain:
        if node is None or not (inside := children_of(node)):
            return self.lower(node)
        if node.type == "string":
            return ir.path_of(text_of(node).strip("\"'").partition(" ")[0].split("."))
        if node.type in ("binary_operator", "union_type", "type", "type_parameter"):
            return self._type(inside[0])
        if node.type in ("generic_type", "subscript"):
            return self._type(
                inside[-1 if len(inside) < 2 else text_of(inside[0]).endswith(_WRAPPING_TYPES)]
            )
        return self.lower(node)

    def on_if_statement(self, node: Node) -> Plain:
        found = self.lower(child(node, "else_clause"))
        for arm in reversed([node, *children_of(node, "elif_clause")]):
            found = ("if", self.at(arm, "condition"), self.at(arm, "consequence"), found)
        return found

    def on_case_clause(self, node: Node) -> Plain:
        return ("if", None, self.at(node, "consequence"), None)

    def on_for_statement(self, node: Node) -> Plain:
        pattern = self._pattern(field(node, "left"))
        return self._with_else(
            node, ("for", pattern, self.at(node, "right"), self.at(node, "body"))
        )

    def on_while_statement(self, node: Node) -> Plain:
        return self._with_else(node, super().on_while_statement(node))

    def _with_else(self, node: Node, loop: Plain) -> Plain:
        otherwise = self.at(node, "alternative")
        return ("any", (loop, ("if", None, otherwise, None))) if otherwise else loop

    def on_as_pattern(self, node: Node) -> Plain:
        return ("let", name_of(node, "alias"), self.first(node), None)

    def on_import_statement(self, node: Node) -> Plain:
        found = []
        for part in children_of(node):
            module = name_of(part) or text_of(part)
            if part.type == "aliased_import":
                found.append(("let", name_of(part, "alias"), ("import", module, ""), None))
            else:
                top = module.partition(".")[0]
                found.append(("let", top, ("import", top, ""), None))
        return self.anything(found)

    def on_import_from_statement(self, node: Node) -> Plain:
        module = name_of(node, "module_name")
        if child(node, "wildcard_import"):
            return ("use", module)
        names = (
            (name_of(part) or text_of(part), name_of(part, "alias"))
            for part in node.children_by_field_name("name")
        )
        return self.anything(
            ("let", alias or name, ("import", module, name), None) for name, alias in names
        )

    def on_lambda(self, node: Node) -> Plain:
        parameters = map(self._parameter, children_of(field(node, "parameters")))
        return self.function(node, "", parameters, ("return", self.at(node, "body")))

    def _parameter(self, node: Node) -> ir.Parameter:
        written = field(node, "name") or (
            node.children[0] if node.type == "typed_parameter" else node
        )
        name = text_of(written)
        kind = "keywords" if name.startswith("**") else "rest" if name.startswith("*") else ""
        return ir.Parameter(
            name.lstrip("*"), self.at(node, "type"), self.at(node, "value"), (), kind
        )

    def on_decorated_definition(self, node: Node) -> Plain:
        definition = field(node, "definition")
        if definition is None:
            return None
        is_class = definition.type == "class_definition"
        lower_it = self.on_class_definition if is_class else self.on_function_definition
        return lower_it(definition, self.each(children_of(node, "decorator")))

    def on_function_definition(self, node: Node, decorators: tuple[Plain, ...] = ()) -> Plain:
        written = children_of(field(node, "parameters"))
        parameters = [self._parameter(e) for e in written if not e.type.endswith("_separator")]
        if parameters and parameters[0].pattern in ("self", "cls"):
            parameters[0] = parameters[0]._replace(kind="self")
        names, name = set(map(ir.last_name, decorators)), name_of(node)
        if "overload" in names:
            return None
        traits = ("getter",) * bool(names & {"property", "cached_property"})
        traits += ("constructor",) * (name == "__init__")
        traits += (ir.ASIDE,) * bool(names & {"setter", "deleter"})
        body, returns = self.at(node, "body"), self.at(node, "return_type")
        return self.function(node, name, parameters, body, decorators, returns, traits)

    def on_class_definition(self, node: Node, decorators: tuple[Plain, ...] = ()) -> Plain:
        members = []
        for part in children_of(field(node, "body")):
            member = self.lower(part)
            if ir.is_form(member, "let") and type(member[1]) is str:
                member = self.field(part, *member[1:])
            members.append(member)
        given = children_of(field(node, "superclasses"))
        bases = (each for each in given if each.type != "keyword_argument")
        return self.type_declaration(node, map(self._type, bases), members, decorators)


LOWERING = _Python
