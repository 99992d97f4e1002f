"""TypeScript and JavaScript. An export is an assignment to `exports`, as in CommonJS."""

from collections.abc import Iterator
from typing import ClassVar

from tree_sitter import Node

from archproof.languages import ir
from archproof.languages.ir import Plain
from archproof.languages.lowering import (
    NULL,
    Lowering,
    joined,
    name_of,
    traits_of,
    unescaped,
)
from archproof.languages.nodes import child, children_of, field, has_token
from archproof.languages.syntax import text_of

_EXPORTS = ("name", "exports")


def _key(node: Node | None) -> str:
    return text_of(node).strip("\"'`")


def _export(name: str, value: Plain) -> Plain:
    return ("set", ("get", _EXPORTS, name), value)


class _TypeScript(Lowering):
    NAMES = "identifier shorthand_property_identifier type_identifier this super"
    INNER = """parenthesized_expression await_expression non_null_expression type_assertion
    expression_statement else_clause type_annotation template_substitution decorator finally_clause
    computed_property_name"""
    BLOCKS = "statement_block sequence_expression try_statement"
    IGNORED = """interface_declaration type_alias_declaration ambient_declaration jsx_text
    jsx_closing_element function_signature type_arguments type_parameters object_type
    function_type"""
    NUMBERS = "number"
    LISTS = "array"
    CONSTANTS: ClassVar = {"true": True, "false": False, "null": NULL, "undefined": NULL}
    MEMBERS: ClassVar = {
        "member_expression": ("object", "property"),
        "nested_type_identifier": ("module", "name"),
    }
    INDEXES: ClassVar = {"subscript_expression": ("object", "index")}

    on_ternary_expression = Lowering.on_if_statement
    on_augmented_assignment_expression = Lowering.on_assignment_expression
    on_satisfies_expression = on_generic_type = on_union_type = Lowering.first
    on_instantiation_expression = Lowering.first

    def on_as_expression(self, node: Node) -> Plain:
        return ("as", self.first(node), self.inner(node) if len(children_of(node)) > 1 else None)

    def on_meta_property(self, node: Node) -> Plain:
        return ("name", text_of(node))

    def on_regex(self, node: Node) -> Plain:
        return self.call(("name", "RegExp"), [("", name_of(node, "pattern"))], node)

    def on_catch_clause(self, node: Node) -> Plain:
        return ("if", None, self.at(node, "body"), None)

    def on_string(self, node: Node) -> Plain:
        return unescaped(text_of(node)[1:-1])

    def on_template_string(self, node: Node) -> Plain:
        return joined(
            [
                self.lower(part)
                if part.type == "template_substitution"
                else unescaped(text_of(part))
                for part in children_of(node)
            ]
        )

    def on_spread_element(self, node: Node) -> Plain:
        return ("spread", self.inner(node))

    def on_call_expression(self, node: Node) -> Plain:
        callee = field(node, "function") or field(node, "constructor")
        given = field(node, "arguments")
        is_tag = given is not None and given.type == "template_string"
        arguments = [("", self.lower(given))] if is_tag else self.positional(given)
        if callee and callee.type == "await_expression":  # how `await a.b<T>()` is parsed
            callee = next(iter(children_of(callee)), None)
        is_loader = (
            callee
            and callee.type != "member_expression"
            and text_of(callee) in ("require", "import")
        )
        if is_loader and arguments and type(arguments[0][1]) is str:
            return ("import", arguments[0][1], "")
        if types := children_of(field(node, "type_arguments")):
            arguments.append((ir.TYPE_ARGUMENTS, ("list", tuple(map(text_of, types[:1])))))
        return self.call(self.lower(callee), arguments, field(callee, "property") or node)

    on_new_expression = on_call_expression

    def on_object(self, node: Node) -> Plain:
        entries: list[tuple[Plain, Plain]] = []
        for part in children_of(node):
            key = field(part, "key") or field(part, "name")
            if part.type == "spread_element":
                entries.append((None, self.inner(part)))
            elif key is None:
                entries.append((text_of(part), self.lower(part)))
            elif key.type == "computed_property_name":
                entries.append((self.lower(key) or "", self.lower(field(part, "value") or part)))
            else:
                entries.append((_key(key), self._named(_key(key), field(part, "value") or part)))
        return ("map", tuple(entries))

    def _named(self, name: Plain, node: Node | None) -> Plain:
        """A function without a name takes that of its variable or key."""
        value = self.lower(node)
        is_nameless = ir.is_form(value, "func") and not value[1] and type(name) is str
        return ("func", name, *value[2:]) if is_nameless else value

    def on_variable_declarator(self, node: Node) -> Plain:
        pattern = self._pattern(field(node, "name"))
        value = self._named(pattern, field(node, "value")) if field(node, "value") else NULL
        return ("let", pattern, value, self.at(node, "type"))

    def _pattern(self, node: Node | None) -> Plain:
        if node is None or node.type not in ("array_pattern", "object_pattern"):
            return text_of(node).lstrip(".")
        if node.type == "array_pattern":
            return ("items", tuple(map(self._pattern, children_of(node))))
        entries = []
        for part in children_of(node):
            value = field(part, "value") or part
            if part.type != "rest_pattern":
                target = field(value, "left") or value
                key = _key(field(part, "key") or target)
                entries.append((key, self._pattern(target), self.at(value, "right")))
        return ("fields", tuple(entries), self._pattern(child(node, "rest_pattern")))

    def on_for_in_statement(self, node: Node) -> Plain:
        items = self.at(node, "right")
        items = items if has_token(node, "of") else self.anything([items])
        return ("for", self._pattern(field(node, "left")), items, self.at(node, "body"))

    def on_switch_statement(self, node: Node) -> Plain:
        arms = (
            (self.at(arm, "value"), ("block", self.statements(arm.children_by_field_name("body"))))
            for arm in children_of(field(node, "body"))
        )
        return self.branches(self.at(node, "value"), arms)

    def on_function_expression(self, node: Node, decorators: tuple[Plain, ...] = ()) -> Plain:
        single, written = field(node, "parameter"), field(node, "body")
        parameters = map(
            self._parameter, [single] if single else children_of(field(node, "parameters"))
        )
        body = self.lower(written)
        if written is not None and written.type != "statement_block":
            body = ("return", body)
        name = _key(field(node, "name"))
        traits = self._traits(node) + ("getter",) * has_token(node, "get")
        traits += ("constructor",) * (name == "constructor") + (ir.ASIDE,) * has_token(node, "set")
        decorators += self.each(children_of(node, "decorator"))
        returns = self.at(node, "return_type")
        return self.function(node, name, parameters, body, decorators, returns, traits)

    on_arrow_function = on_method_definition = on_generator_function = on_function_expression

    def on_function_declaration(self, node: Node) -> Plain:
        return self.on_function_expression(node)

    on_generator_function_declaration = on_function_declaration

    def _traits(self, node: Node) -> tuple[str, ...]:
        modifiers = ("static", "abstract", "accessibility_modifier")
        return traits_of(text_of(part) for part in node.children if part.type in modifiers)

    def _parameter(self, node: Node) -> ir.Parameter:
        target = field(node, "pattern") or field(node, "left") or node
        is_field = child(node, "accessibility_modifier") or has_token(node, "readonly")
        kind = "rest" if target.type == "rest_pattern" else "field" if is_field else ""
        default = self.lower(field(node, "value") or field(node, "right"))
        decorators = self.each(children_of(node, "decorator"))
        kind = "self" if target.type == "this" else kind
        return ir.Parameter(self._pattern(target), self.at(node, "type"), default, decorators, kind)

    def on_class_declaration(self, node: Node, decorators: tuple[Plain, ...] = ()) -> Plain:
        bases: list[Plain] = []
        for clause in children_of(child(node, "class_heritage")):
            bases += self.each(children_of(clause) if clause.type.endswith("_clause") else [clause])
        decorators += self.each(children_of(node, "decorator"))
        members = self._members(field(node, "body"))
        return self.type_declaration(node, bases, members, decorators, self._traits(node))

    on_class = on_abstract_class_declaration = on_class_declaration

    def _members(self, body: Node | None) -> Iterator[Plain]:
        decorators: tuple[Plain, ...] = ()
        for node in children_of(body):
            if node.type == "decorator":
                decorators += (self.lower(node),)
                continue
            if node.type in ("method_definition", "abstract_method_signature"):
                yield self.on_function_expression(node, decorators)
            elif node.type == "class_static_block":
                yield self.lower(node)
            elif node.type.endswith("field_definition"):
                name = _key(field(node, "name") or field(node, "property"))
                value, own = self._named(name, field(node, "value")), children_of(node, "decorator")
                declared = self.at(node, "type")
                yield self.field(node, name, value, declared, self.each(own), self._traits(node))
            decorators = ()

    def on_enum_declaration(self, node: Node) -> Plain:
        values = children_of(field(node, "body"), "enum_assignment")
        entries = tuple((_key(field(part, "name")), self.at(part, "value")) for part in values)
        return ("let", name_of(node), ("map", entries), None)

    def on_internal_module(self, node: Node) -> Plain:
        return ("mod", name_of(node), self.statements(children_of(field(node, "body"))))

    def on_import_statement(self, node: Node) -> Plain:
        if clause := child(node, "import_require_clause"):
            module = _key(field(clause, "source"))
            return ("let", text_of(child(clause, "identifier")), ("import", module, ""), None)
        names = []
        for part in children_of(child(node, "import_clause")):
            if part.type == "named_imports":
                names += self._specifiers(part)
            elif part.type == "identifier":
                names.append(("default", text_of(part)))
            else:
                names.append(("", text_of(child(part, "identifier"))))
        module = _key(field(node, "source"))
        return self.anything(
            ("let", alias, ("import", module, name), None) for name, alias in names
        )

    def _specifiers(self, node: Node | None) -> list[tuple[str, str]]:
        return [(name_of(e), name_of(e, "alias") or name_of(e)) for e in children_of(node)]

    def on_export_statement(self, node: Node) -> Plain:
        module, declaration = _key(field(node, "source")), field(node, "declaration")
        if clause := child(node, "export_clause"):
            return self.anything(
                _export(alias, ("import", module, name) if module else ("name", name))
                for name, alias in self._specifiers(clause)
            )
        if namespace := child(node, "namespace_export"):
            return _export(text_of(child(namespace, "identifier")), ("import", module, ""))
        if module:
            return ("use", module)
        if declaration is None:
            return _export("default", self.inner(node))
        if declaration.type.endswith("class_declaration"):
            decorators = self.each(children_of(node, "decorator"))
            found = self.on_class_declaration(declaration, decorators)
        else:
            found = self.lower(declaration)
        declared = found[1] if ir.is_form(found, "any") else (found,)
        names = [name for each in declared if each for name in _bound_by(each[1])]
        is_default = has_token(node, "default")
        exports = (_export("default" if is_default else name, ("name", name)) for name in names)
        return self.anything((*declared, *exports))


def _bound_by(pattern: Plain) -> list[str]:
    if ir.is_form(pattern, "fields"):
        return [name for entry in pattern[1] for name in _bound_by(entry[1])]
    return [pattern] if type(pattern) is str else []


LOWERING = _TypeScript
