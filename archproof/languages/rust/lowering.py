"""Lowers Rust to the IR. The arguments of macros and attributes are parsed a second time."""

import re
from collections.abc import Iterable, Iterator
from typing import ClassVar

from tree_sitter import Node

from archproof.languages import ir
from archproof.languages.ir import Plain
from archproof.languages.lowering import UNKNOWN_TEST, Lowering, joined, name_of, unescaped
from archproof.languages.nodes import child, children_of, field
from archproof.languages.syntax import grammar, parse, text_of

_POINTERS = re.compile("Arc|Rc|Box|Option|Result|Data|State|Extension|Lazy|LazyLock")
_MACROS = ("format", "concat", "vec", "env", "option_env", "join", "try_join", "routes")
_SQLX_MACRO = re.compile(r"query(_file)?(_as|_scalar)?(_unchecked)?")
_EVENTFUL = re.compile(r"\.await\b|\.(send|route|service)\(|reqwest")
_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(\w*)(?::[^{}]*)?\}")


def _parsed(source: bytes) -> Node:
    return parse(grammar("tree_sitter_rust"), source).root_node


class _Rust(Lowering):
    NAMES = "identifier type_identifier self crate super"
    INNER = """parenthesized_expression expression_statement reference_expression try_expression
    await_expression reference_type else_clause async_block unsafe_block dynamic_type
    abstract_type"""
    BLOCKS = "block"
    IGNORED = "macro_definition attribute_item inner_attribute_item enum_item type_arguments"
    NUMBERS = "integer_literal"
    LISTS = "array_expression tuple_expression"
    MEMBERS: ClassVar = {
        "field_expression": ("value", "field"),
        "scoped_identifier": ("path", "name"),
        "scoped_type_identifier": ("path", "name"),
    }

    on_if_expression = Lowering.on_if_statement
    on_while_expression = Lowering.on_while_statement
    on_return_expression = Lowering.on_return_statement
    on_compound_assignment_expr = Lowering.on_assignment_expression
    on_generic_function = on_type_cast_expression = Lowering.first

    def on_generic_type(self, node: Node) -> Plain:
        inside = children_of(field(node, "type_arguments"))
        outer = self.first(node)
        is_pointer = inside and _POINTERS.fullmatch(ir.last_name(outer))
        return self.lower(inside[0]) if is_pointer else outer

    def on_string_literal(self, node: Node) -> Plain:
        return unescaped("".join(map(text_of, children_of(node))))

    def on_raw_string_literal(self, node: Node) -> Plain:
        return text_of(child(node, "string_content"))

    def on_char_literal(self, node: Node) -> Plain:
        return unescaped(text_of(node)[1:-1])

    def on_use_declaration(self, node: Node) -> Plain:
        return self.anything(self._uses(field(node, "argument"), []))

    def _uses(self, node: Node | None, prefix: list[str]) -> Iterator[Plain]:
        if node is None:
            return
        if node.type in ("scoped_use_list", "use_list"):
            path = prefix + [name for name in name_of(node, "path").split("::") if name]
            for part in children_of(field(node, "list") or node):
                yield from self._uses(part, path)
            return
        written = name_of(node, "path") if node.type == "use_as_clause" else text_of(node)
        path = prefix + [name.strip() for name in written.split("::") if name]
        path = path[:-1] if path[-1:] == ["self"] and len(path) > 1 else path
        if path[-1:] == ["*"]:
            yield ("use", "::".join(path[:-1]))
        elif path:
            yield (
                "const",
                name_of(node, "alias") or path[-1],
                ("import", "::".join(path), ""),
                None,
            )

    def on_mod_item(self, node: Node) -> Plain:
        name, body = name_of(node), field(node, "body")
        if body is None:
            return ("const", name, ("import", f"self::{name}", ""), None)
        is_test = any(
            ir.last_name(attribute[2][0]) == "test"
            for attribute in self._attributes(node)
            if attribute[2]
        )
        return None if is_test else ("mod", name, self.statements(children_of(body)))

    def on_const_item(self, node: Node) -> Plain:
        return ("const", name_of(node), self.at(node, "value"), self.at(node, "type"))

    on_static_item = on_const_item

    def on_type_item(self, node: Node) -> Plain:
        return ("const", name_of(node), self.at(node, "type"), None)

    def on_let_declaration(self, node: Node) -> Plain:
        pattern = self._pattern(field(node, "pattern"))
        declaration = ("let", pattern, self.at(node, "value"), self.at(node, "type"))
        otherwise = self.at(node, "alternative")
        return ("any", (("if", None, otherwise, None), declaration)) if otherwise else declaration

    on_let_condition = on_let_declaration

    def _pattern(self, node: Node | None) -> Plain:
        if node is not None and node.type == "tuple_pattern":
            return ("items", tuple(map(self._pattern, children_of(node))))
        inside = children_of(node)  # `Some(x)`, `State(x)` and `mut x` all stand for `x`
        return self._pattern(inside[-1]) if inside else text_of(node)

    def on_for_expression(self, node: Node) -> Plain:
        pattern = self._pattern(field(node, "pattern"))
        return ("for", pattern, self.at(node, "value"), self.at(node, "body"))

    def on_match_expression(self, node: Node) -> Plain:
        arms = children_of(field(node, "body"))
        cases = tuple(("case", (), UNKNOWN_TEST, self.at(arm, "value")) for arm in arms)
        return ("switch", self.at(node, "value"), cases, True)

    def on_call_expression(self, node: Node) -> Plain:
        callee, arguments = field(node, "function"), self.positional(field(node, "arguments"))
        return self.call(node, self.lower(callee), arguments, field(callee, "field"))

    def on_struct_expression(self, node: Node) -> Plain:
        written = children_of(field(node, "body"))
        fields = ((name_of(part, "field") or text_of(part), self.inner(part)) for part in written)
        return self.implied_call(self.at(node, "name"), fields, node)

    def _tokens(self, tree: Node | None) -> list[tuple[str, Plain]]:
        """A token tree, read as the arguments of a call on the same line."""
        if tree is None:
            return []
        source = "\n" * tree.start_point[0] + f"f({text_of(tree)[1:-1]});"
        call = child(child(_parsed(source.encode()), "expression_statement"), "call_expression")
        return [
            (name_of(node, "left"), self.at(node, "right"))
            if node.type == "assignment_expression"
            else ("", self.lower(node))
            for node in children_of(field(call, "arguments"))
        ]

    def on_macro_invocation(self, node: Node) -> Plain:
        name = name_of(node, "macro").rpartition("::")[2]
        tokens = child(node, "token_tree")
        if _SQLX_MACRO.fullmatch(name):
            return self.implied_call(self.at(node, "macro"), self._tokens(tokens), node)
        if name not in _MACROS:
            return self._any_macro(tokens)
        arguments = self._tokens(tokens)
        values = [value for keyword, value in arguments if not keyword]
        if name == "format" and values and type(values[0]) is str:
            return _formatted(values[0], values[1:], dict(arguments))
        if name.endswith("env"):
            return self.implied_call(ir.path_of(["std", "env", "var"]), arguments, node)
        return joined(values) if name == "concat" else ("list", tuple(values))

    def _any_macro(self, tokens: Node | None) -> Plain:
        """Its syntax is its own, but the parser recovers the calls in it, as in `select!`."""
        if tokens is None or not _EVENTFUL.search(text := text_of(tokens)):
            return None
        source = "\n" * tokens.start_point[0] + f"fn f() {{{text[1:-1]}}}"
        root = _parsed(source.encode())
        body = field(child(root, "function_item"), "body")
        return self.anything([self.block(body or root)])

    def _attributes(self, node: Node) -> tuple[Plain, ...]:
        attributes = []
        above = node.prev_named_sibling
        while above is not None and (above.type == "attribute_item" or above.is_extra):
            if attribute := child(above, "attribute"):
                arguments = self._tokens(field(attribute, "arguments"))
                attributes.append(self.implied_call(self.first(attribute), arguments, attribute))
            above = above.prev_named_sibling
        return tuple(reversed(attributes))

    def _parameters(self, node: Node) -> Iterator[ir.Parameter]:
        for part in children_of(field(node, "parameters")):
            if part.type == "self_parameter":
                yield ir.Parameter("self", kind="self")
            elif part.type != "attribute_item":
                yield ir.Parameter(
                    self._pattern(field(part, "pattern") or part), self.at(part, "type")
                )

    def on_function_item(self, node: Node) -> Plain:
        body = ("return", self.at(node, "body")) if field(node, "body") else None
        parameters, returns = self._parameters(node), field(node, "return_type")
        attributes = self._attributes(node)
        return self.function(
            node, name_of(node), parameters, body, annotations=attributes, returns=returns
        )

    on_closure_expression = on_function_signature_item = on_function_item

    def on_struct_item(self, node: Node) -> Plain:
        written = children_of(field(node, "body"), "field_declaration")
        fields = (self.field(part, name_of(part), None, field(part, "type")) for part in written)
        return self.type_declaration(node, (), fields, annotations=self._attributes(node))

    def _items(self, node: Node) -> Iterator[Plain]:
        for part in children_of(field(node, "body")):
            item = self.lower(part)
            is_constant = ir.is_form(item, "const")
            declared = field(part, "type") if part.type != "type_item" else None
            yield self.field(part, item[1], item[2], declared) if is_constant else item

    def on_trait_item(self, node: Node) -> Plain:
        return self.type_declaration(node, (), self._items(node), traits=("interface",))

    def on_impl_item(self, node: Node) -> Plain:
        traits = (self.at(node, "trait"),) if field(node, "trait") else ()
        members = tuple(
            expression
            for expression in self._items(node)
            if ir.is_form(expression, "func", "field")
        )
        return ("impl", self.at(node, "type"), traits, members)


def _formatted(template: str, values: Iterable[Plain], named: dict[str, Plain]) -> Plain:
    listed, parts, at, following = dict(enumerate(values)), [], 0, 0
    for match in _PLACEHOLDER.finditer(template):
        key = match[1]
        if key is None:
            value: Plain = match[0][0]
        elif key and not key.isdecimal():
            value = named.get(key, ("name", key))
        else:
            value, following = listed.get(int(key or following)), following + (not key)
        parts += [template[at : match.start()], value]
        at = match.end()
    return joined([*parts, template[at:]])


LOWERING = _Rust
