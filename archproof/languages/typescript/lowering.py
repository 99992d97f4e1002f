"""Lowers TypeScript and JavaScript to the IR. An export assigns to `exports`, as in CommonJS."""

from collections.abc import Iterator
from typing import ClassVar

from tree_sitter import Node

from archproof.languages import ir
from archproof.languages.ir import Plain
from archproof.languages.lowering import (
    NULL,
    Lowering,
    combined,
    joined,
    name_of,
    switch_statement,
    traits_of,
    type_parameters,
    unescaped,
)
from archproof.languages.nodes import child, children_of, descendants, field, has_token
from archproof.languages.syntax import line_of, text_of

_TYPE_DECLARATIONS = ("interface_declaration", "class_declaration", "abstract_class_declaration")
_WITHOUT_CODE = ("interface_declaration", "type_alias_declaration", "ambient_declaration")
_EXPORTS = ("name", "exports")


def _key(node: Node | None) -> str:
    return text_of(node).strip("\"'`")


def _export(name: str, value: Plain) -> Plain:
    return ("set", ("get", _EXPORTS, name), value)


class _TypeScript(Lowering):
    NAMES = """identifier shorthand_property_identifier shorthand_property_identifier_pattern
    type_identifier this super"""
    INNER = """parenthesized_expression await_expression non_null_expression type_assertion
    expression_statement else_clause type_annotation template_substitution decorator
    computed_property_name"""
    BLOCKS = "statement_block sequence_expression"
    IGNORED = """jsx_text
    jsx_closing_element function_signature type_arguments type_parameters object_type
    function_type"""
    NUMBERS = "number"
    LISTS = "array array_pattern"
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
    on_labeled_statement = Lowering.interruptible

    def on_interface_declaration(self, node: Node) -> Plain:
        head = field(node, "type_parameters") or field(node, "name") or node
        text = (node.text or b"")[head.end_byte - node.start_byte :].decode(errors="replace")
        text = "" if node.type.endswith("class_declaration") else text.strip(" ;")
        return ("interface", name_of(node), line_of(node), text, type_parameters(node))

    on_type_alias_declaration = on_interface_declaration

    def on_ambient_declaration(self, node: Node) -> Plain:
        """`declare` has no code. Of all that it declares, only the names of types are kept."""
        types = (part for part in descendants(node) if part.type in _TYPE_DECLARATIONS)
        return self.anything(map(self.on_interface_declaration, types))

    def members_of_type(self, body: Node) -> Iterator[Plain]:
        """The fields of an interface or an object type. An index signature has no name."""
        for node in children_of(body, "property_signature", "index_signature"):
            name = _key(field(node, "name")) if node.type == "property_signature" else ""
            traits = ("optional",) * has_token(node, "?")
            yield self.field(node, name, None, field(node, "type"), traits=traits)

    def on_as_expression(self, node: Node) -> Plain:
        return ("as", self.first(node), self.inner(node) if len(children_of(node)) > 1 else None)

    def on_meta_property(self, node: Node) -> Plain:
        return ("name", text_of(node))

    def on_regex(self, node: Node) -> Plain:
        return self.implied_call(("name", "RegExp"), [("", name_of(node, "pattern"))], node)

    def on_try_statement(self, node: Node) -> Plain:
        handlers = tuple(
            (
                "block",
                (
                    ("let", self._pattern(field(clause, "parameter")), None, None),
                    self.at(clause, "body"),
                ),
            )
            for clause in children_of(node, "catch_clause")
        )
        final = self.lower(field(field(node, "finalizer"), "body"))
        return ("try", (self.at(node, "body"),), handlers, None, final)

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
            line = line_of(node) if text_of(callee) == "require" else 0
            return ("import", arguments[0][1], "", line)
        if types := children_of(field(node, "type_arguments")):
            arguments.append((ir.TYPE_ARGUMENTS, ("list", tuple(map(text_of, types[:1])))))
        lowered = self.lower(callee)
        if node.type == "new_expression":
            return self.creation(node, lowered, arguments, callee)
        if lowered == ("name", "super"):
            return self.implied_call(lowered, arguments, node)
        return self.call(node, lowered, arguments, field(callee, "property"), types)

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

    def on_object_pattern(self, node: Node) -> Plain:
        """The target of `({ a, b: c.d } = …)`. Only its places are kept, and not their keys."""
        values = (field(part, "value") or part for part in children_of(node))
        targets = (field(value, "left") or value for value in values)
        return ("list", (*map(self.lower, targets), ("spread", None)))

    def _pattern(self, node: Node | None) -> Plain:
        if node is not None and node.type == "assignment_pattern":
            return self._pattern(field(node, "left"))
        if node is None or node.type not in ("array_pattern", "object_pattern"):
            return text_of(node).lstrip(".")
        if node.type == "array_pattern":
            defaults = (self.at(item, "right") for item in children_of(node, "assignment_pattern"))
            return ("items", tuple(map(self._pattern, children_of(node))), tuple(defaults))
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
        subject, cases = self.at(node, "value"), []
        for case in children_of(field(node, "body")):
            labels = self.lower_all(case.children_by_field_name("value"))
            body = ("block", self.statements(case.children_by_field_name("body")))
            if subject is True and labels:
                cases.append(("case", (), combined("or", labels), body))
            else:
                cases.append(("case", labels, None, body))
        return switch_statement(subject, cases)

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
        decorators += self.lower_all(children_of(node, "decorator"))
        returns = field(node, "return_type")
        return self.function(
            node, name, parameters, body, annotations=decorators, returns=returns, traits=traits
        )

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
        decorators = self.lower_all(children_of(node, "decorator"))
        kind = "self" if target.type == "this" else kind
        pattern, declared = self._pattern(target), field(node, "type")
        return self.parameter(node, pattern, declared, default, decorators, kind)

    def on_class_declaration(self, node: Node, decorators: tuple[Plain, ...] = ()) -> Plain:
        bases: list[Node] = []
        for clause in children_of(child(node, "class_heritage")):
            bases += children_of(clause) if clause.type.endswith("_clause") else [clause]
        bases = [base for base in bases if base.type != "type_arguments"]
        decorators += self.lower_all(children_of(node, "decorator"))
        members, traits = self._members(field(node, "body")), self._traits(node)
        return self.type_declaration(node, bases, members, annotations=decorators, traits=traits)

    on_class = on_abstract_class_declaration = on_class_declaration

    def _members(self, body: Node | None) -> Iterator[Plain]:
        decorators: tuple[Plain, ...] = ()
        for node in children_of(body):
            if node.type == "decorator":
                decorators += (self.lower(node),)
                continue
            yield self.lower(child(node, "computed_property_name"))
            if node.type in ("method_definition", "abstract_method_signature"):
                yield self.on_function_expression(node, decorators)
            elif node.type.endswith("field_definition"):
                name = _key(field(node, "name") or field(node, "property"))
                value, declared = self._named(name, field(node, "value")), field(node, "type")
                own, traits = self.lower_all(children_of(node, "decorator")), self._traits(node)
                traits += ("optional",) * has_token(node, "?")
                yield self.field(node, name, value, declared, annotations=own, traits=traits)
            elif not node.type.endswith("_signature"):
                yield self.lower(node)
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
        if declaration.type in _WITHOUT_CODE:
            return self.lower(declaration)
        if declaration.type.endswith("class_declaration"):
            decorators = self.lower_all(children_of(node, "decorator"))
            lowered = self.on_class_declaration(declaration, decorators)
        else:
            lowered = self.lower(declaration)
        declared = lowered[1] if ir.is_form(lowered, "any") else (lowered,)
        names = [name for part in declared if part for name in _bound_by(part[1])]
        is_default = has_token(node, "default")
        exports = (_export("default" if is_default else name, ("name", name)) for name in names)
        return self.anything((*declared, *exports))


def _bound_by(pattern: Plain) -> list[str]:
    if ir.is_form(pattern, "fields"):
        return [name for entry in pattern[1] for name in _bound_by(entry[1])]
    return [pattern] if type(pattern) is str else []


LOWERING = _TypeScript
