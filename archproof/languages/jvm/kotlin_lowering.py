"""Kotlin. Its grammar names few fields, so most children are found by type."""

import re
from collections.abc import Iterator
from typing import ClassVar

from tree_sitter import Node

from archproof.languages import ir
from archproof.languages.ir import Plain
from archproof.languages.jvm.java_lowering import imported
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

_TYPES = ("user_type", "nullable_type")
_RESPELT_ANNOTATIONS = ("identifier", "call_expression", "navigation_expression")
_CONSTANTS = {"null": NULL, "true": True, "false": False}
_SHORT_TEMPLATE = re.compile(r"(?<!\\)\$([A-Za-z_]\w*)")


def _identifier(node: Node | None) -> str:
    return text_of(child(node, "identifier")).strip("`")


class _Kotlin(Lowering):
    INNER = "parenthesized_expression interpolation annotated_lambda when_subject finally_block"
    BLOCKS = "block try_expression"
    IGNORED = "package_header type_alias type_arguments file_annotation"
    NUMBERS = "number_literal"
    LISTS = "collection_literal"
    CONSTANTS: ClassVar = {"this_expression": THIS, "super_expression": ("name", "super")}

    on_assignment = Lowering.on_assignment_expression
    on_return_expression = Lowering.on_return_statement
    on_nullable_type = on_as_expression = on_type_projection = Lowering.first

    def top_level(self, nodes: list[Node]) -> tuple[Plain, ...]:
        return self.statements(node for node in nodes if node.type not in _RESPELT_ANNOTATIONS)

    def on_identifier(self, node: Node) -> Plain:
        name = text_of(node).strip("`")
        return _CONSTANTS.get(name, ("name", name))

    def on_import(self, node: Node) -> Plain:
        path = text_of(child(node, "qualified_identifier"))
        return imported(path, _identifier(node), has_token(node, "*"))

    def on_user_type(self, node: Node) -> Plain:
        return ir.path_of([text_of(part) for part in children_of(node, "identifier")] or [""])

    def on_string_literal(self, node: Node) -> Plain:
        parts: list[Plain] = []
        run = ""  # the grammar splits `$name` at will, so such templates are found in the text
        for part in [*children_of(node), None]:
            if part is not None and part.type != "interpolation":
                run += text_of(part)
                continue
            for index, piece in enumerate(_SHORT_TEMPLATE.split(run)):
                parts.append(("name", piece) if index % 2 else unescaped(piece))
            parts.append(self.lower(part) if part else "")
            run = ""
        return joined([expression for expression in parts if expression != ""])

    on_multiline_string_literal = on_string_literal

    def on_character_literal(self, node: Node) -> Plain:
        return unescaped(text_of(node)[1:-1])

    def on_unary_expression(self, node: Node) -> Plain:
        return self.first(node) if has_token(node, "!!") else super().on_unary_expression(node)

    def on_navigation_expression(self, node: Node) -> Plain:
        name = text_of(node.children[-1]).strip("`")
        return self.first(node) if name in ("class", "java") else ("get", self.first(node), name)

    on_callable_reference = on_navigation_expression

    def on_index_expression(self, node: Node) -> Plain:
        return ("index", self.first(node), self.inner(node))

    def on_call_expression(self, node: Node) -> Plain:
        callee = children_of(node)[0]
        arguments = [
            (_identifier(part) if has_token(part, "=") else "", self.inner(part))
            for part in children_of(child(node, "value_arguments"))
        ]
        if types := children_of(child(node, "type_arguments")):
            arguments.append((ir.TYPE_ARGUMENTS, ("list", self.each(types))))
        lowered = self.lower(callee)
        if block := child(node, "annotated_lambda"):
            if ir.is_form(lowered, "call") and not child(node, "value_arguments"):
                return (*lowered[:2], (*lowered[2], self.lower(block)), *lowered[3:])
            arguments.append(("", self.lower(block)))
        is_member = callee.type == "navigation_expression"
        return self.call(lowered, arguments, callee.children[-1] if is_member else node)

    on_constructor_invocation = on_call_expression

    def on_infix_expression(self, node: Node) -> Plain:
        operands = self.each(children_of(node))
        if len(operands) != 3:
            return self.anything(operands)
        return self.call(("get", operands[0], ir.last_name(operands[1])), [("", operands[2])], node)

    def on_lambda_literal(self, node: Node) -> Plain:
        declared = child(node, "lambda_parameters")
        parameters = [self._parameter(part) for part in children_of(declared)] or [
            ir.Parameter("it")
        ]
        body = self.statements(part for part in children_of(node) if part != declared)
        return self.function(node, "", parameters, ("return", ("block", body)))

    def on_if_expression(self, node: Node) -> Plain:
        return ("if", *(*self.each(children_of(node)), None, None, None)[:3])

    def on_when_expression(self, node: Node) -> Plain:
        entries = children_of(node, "when_entry")
        arms = ((self.at(entry, "condition"), self.inner(entry)) for entry in entries)
        return self.branches(self.lower(child(node, "when_subject")), arms)

    def on_catch_block(self, node: Node) -> Plain:
        return ("if", None, self.inner(node), None)

    def on_for_statement(self, node: Node) -> Plain:
        name = _identifier(child(node, "variable_declaration"))
        return ("for", name, *(None, None, *self.each(children_of(node)))[-2:])

    def on_while_statement(self, node: Node) -> Plain:
        return ("while", self.first(node), self.inner(node))

    def _annotations(self, node: Node) -> tuple[Plain, ...]:
        nodes = children_of(child(node, "modifiers"), "annotation")
        # Respelling made statements of those at the top of a file, where no others can stand.
        above = node.prev_named_sibling if node.parent and not node.parent.parent else None
        while above is not None and (above.is_extra or above.type in _RESPELT_ANNOTATIONS):
            nodes[:0] = [] if above.is_extra else [above]
            above = above.prev_named_sibling
        return tuple(map(self._annotation, nodes))

    def _annotation(self, node: Node) -> Plain:
        found = self.inner(node) if node.type == "annotation" else self.lower(node)
        return found if ir.is_form(found, "call") else self.call(found, [], node)

    def _traits(self, node: Node) -> tuple[str, ...]:
        return traits_of(map(text_of, children_of(child(node, "modifiers"))))

    def _value(self, node: Node) -> Plain:
        """What follows the `=` of a declaration."""
        marks = [index for index, part in enumerate(node.children) if part.type == "="]
        rest = (part for part in node.children[marks[0] :] if part.is_named) if marks else ()
        return self.lower(next((part for part in rest if not part.is_extra), None))

    def on_property_declaration(self, node: Node) -> Plain:
        variable, value = child(node, "variable_declaration"), self._value(node)
        name, declared = _identifier(variable), self.lower(child(variable, *_TYPES))
        if delegate := child(node, "property_delegate"):
            value = self.inner(delegate)
        elif body := child(child(node, "getter"), "function_body"):
            value = self.call(self.function(node, "", (), self.lower(body)), [], node)
        if node.parent and node.parent.type.endswith("class_body"):
            annotations, traits = self._annotations(node), self._traits(node)
            found = self.field(node, name, value, declared, annotations, traits)
            return self.anything((found, self.lower(child(node, "setter"))))
        return ("let", name, value, declared)

    def on_function_body(self, node: Node) -> Plain:
        return ("return", self.inner(node)) if has_token(node, "=") else self.inner(node)

    def _parameter(self, node: Node) -> ir.Parameter:
        declared = self.lower(child(node, *_TYPES))
        return ir.Parameter(_identifier(node), declared, self._value(node), self._annotations(node))

    def on_function_declaration(self, node: Node) -> Plain:
        parameters: list[ir.Parameter] = []
        for part in children_of(child(node, "function_value_parameters")):
            if part.type == "parameter":
                parameters.append(self._parameter(part))
            elif part.type != "parameter_modifiers" and parameters:
                parameters[-1] = parameters[-1]._replace(default=self.lower(part))
        name, returns = field(node, "name"), None
        for each in children_of(node, *_TYPES):
            if name and each.start_byte < name.start_byte:
                parameters.insert(0, ir.Parameter(ir.RECEIVER, self.lower(each), kind="self"))
            else:
                returns = self.lower(each)
        body, annotations = self.lower(child(node, "function_body")), self._annotations(node)
        traits = self._traits(node)
        return self.function(
            node, _identifier(node), parameters, body, annotations, returns, traits
        )

    def on_class_declaration(self, node: Node) -> Plain:
        bases = [self.inner(part) for part in children_of(child(node, "delegation_specifiers"))]
        body = child(node, "class_body", "enum_class_body")
        written = children_of(child(child(node, "primary_constructor"), "class_parameters"))
        parameters = [self._parameter(part)._replace(kind="field") for part in written]
        steps = [("call", ("name", "super"), *b[2:]) for b in bases if ir.is_form(b, "call")]
        steps += [self.inner(part) for part in children_of(body, "anonymous_initializer")]
        start = self.function(
            node, "", parameters, ("block", tuple(steps)), traits=("constructor",)
        )
        traits = self._traits(node) + tuple(
            t for t in ("interface", "object") if has_token(node, t)
        )
        types = (base[1] if ir.is_form(base, "call") else base for base in bases)
        members = (start, *self._members(body, name_of(node)))
        return self.type_declaration(node, types, members, self._annotations(node), traits)

    on_object_declaration = on_object_literal = on_class_declaration

    def _members(self, body: Node | None, owner: str) -> Iterator[Plain]:
        for node in children_of(body):
            if node.type == "companion_object":
                inside = child(node, "class_body")
                for member in self._members(inside, owner):
                    is_declared = ir.is_form(member, *ir.MEMBER_FORMS)
                    yield (*member[:-1], (*member[-1], "static")) if is_declared else member
                yield from self.each(children_of(inside, "anonymous_initializer"))
            elif node.type == "enum_entry":
                given = [("", self.inner(e)) for e in children_of(child(node, "value_arguments"))]
                value = self.call(("name", owner), given, node) if given else _identifier(node)
                yield self.field(node, _identifier(node), value, traits=("static",))
                if own := child(node, "class_body"):
                    yield self.block(own)
            elif node.type.endswith("_declaration") or node.type == "secondary_constructor":
                yield from self.statements([node])


LOWERING = _Kotlin
