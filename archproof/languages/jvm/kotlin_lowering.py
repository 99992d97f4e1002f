"""Lowers Kotlin to the IR. Its grammar names few fields, so most children are found by type."""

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
    combined,
    implied,
    joined,
    name_of,
    negated,
    repeatable,
    traits_of,
    unescaped,
    with_trait,
)
from archproof.languages.nodes import child, children_of, field, has_token
from archproof.languages.syntax import text_of

_TYPES = ("user_type", "nullable_type")
_RESPELT_ANNOTATIONS = ("identifier", "call_expression", "navigation_expression")
# The grammar takes these words for identifiers.
_CONSTANTS: dict[str, Plain] = {"null": NULL, "true": True, "false": False}
_CONSTANTS |= {"break": ("jump", "break"), "continue": ("jump", "continue")}
_SHORT_TEMPLATE = re.compile(r"(?<!\\)\$([A-Za-z_]\w*)")


def _identifier(node: Node | None) -> str:
    return text_of(child(node, "identifier")).strip("`")


def _pattern(node: Node) -> Plain:
    """What a property or a `for` declares: one variable, or several in brackets."""
    several = child(node, "multi_variable_declaration")
    return _items(several) if several else _identifier(child(node, "variable_declaration"))


def _items(declaration: Node) -> Plain:
    return ("items", tuple(map(_identifier, children_of(declaration))))


class _Kotlin(Lowering):
    INNER = (
        "parenthesized_expression interpolation annotated_lambda when_subject annotated_expression"
    )
    BLOCKS = "block"
    IGNORED = "package_header type_alias type_arguments file_annotation"
    NUMBERS = "number_literal float_literal"
    LISTS = "collection_literal"
    CONSTANTS: ClassVar = {"this_expression": THIS, "super_expression": ("name", "super")}

    on_assignment = Lowering.on_assignment_expression
    on_try_expression = Lowering.on_try_statement
    on_do_while_statement = Lowering.on_do_statement
    on_nullable_type = on_as_expression = on_type_projection = Lowering.first

    def top_level(self, nodes: list[Node]) -> tuple[Plain, ...]:
        return self.statements(node for node in nodes if node.type not in _RESPELT_ANNOTATIONS)

    def on_identifier(self, node: Node) -> Plain:
        name = text_of(node).strip("`")
        return _CONSTANTS.get(name, ("name", name))

    def on_return_expression(self, node: Node) -> Plain:
        label = field(node, "label")
        values = self.lower_all(part for part in children_of(node) if part != label)
        return ("return", values[-1] if values else NULL, label is not None)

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

    def on_callable_reference(self, node: Node) -> Plain:
        is_bare = node.children[0].type == "::"
        return self.inner(node) if is_bare else self.on_navigation_expression(node)

    def on_binary_expression(self, node: Node) -> Plain:
        left = field(node, "left")
        if left and name_of(node, "operator") == ">" and name_of(left, "operator") == "<":
            # The grammar takes `single<T> { … }` for two comparisons.
            arguments, types = [("", self.at(node, "right"))], left.children_by_field_name("right")
            return self.call(node, self.at(left, "left"), arguments, None, types)
        return super().on_binary_expression(node)

    def on_in_expression(self, node: Node) -> Plain:
        return self._test(self.at(node, "left"), node)

    on_is_expression = on_in_expression

    def _test(self, subject: Plain, node: Node) -> Plain:
        """`in` and `is`, as operators or as the conditions of a `when`."""
        operator = next((token.type for token in node.children if not token.is_named), "")
        if operator.endswith("in"):
            return self.operation(operator, subject, self.inner(node))
        test = ("op", "matches", subject, self.inner(node))
        return test if operator == "is" else negated(test)

    def on_index_expression(self, node: Node) -> Plain:
        return ("index", self.first(node), self.inner(node))

    def on_call_expression(self, node: Node) -> Plain:
        trailing, call = child(node, "annotated_lambda"), node
        callee = children_of(node)[0]
        if trailing and callee.type == "call_expression" and not child(node, "value_arguments"):
            call, callee = callee, children_of(callee)[0]  # `f(a) { … }` is one call
        arguments = self._arguments(call)
        arguments += [
            ("", self.lower(block))
            for holder in dict.fromkeys((call, node))
            for block in children_of(holder, "annotated_lambda")
        ]
        if callee.type == "unary_expression" and callee.children[0].type == "!":
            # The grammar reads `!f(x)` as `(!f)(x)`.
            return negated(self._call(call, child(callee) or callee, arguments))
        return self._call(call, callee, arguments)

    def _call(self, node: Node, callee: Node, arguments: list[tuple[str, Plain]]) -> Plain:
        if types := children_of(child(node, "type_arguments")):
            arguments.append((ir.TYPE_ARGUMENTS, ("list", self.lower_all(types))))
        name = callee.children[-1] if callee.type == "navigation_expression" else None
        call = self.call(node, self.lower(callee), arguments, name, types)
        if name and has_token(callee, "?."):
            return (*call[:6], tuple(map(text_of, types)), None, True)
        return call

    def _arguments(self, node: Node) -> list[tuple[str, Plain]]:
        return [
            (_identifier(part) if has_token(part, "=") else "", self.inner(part))
            for part in children_of(child(node, "value_arguments"))
        ]

    def on_constructor_invocation(self, node: Node) -> Plain:
        return self.implied_call(self.first(node), self._arguments(node), node)

    def on_infix_expression(self, node: Node) -> Plain:
        operands = self.lower_all(children_of(node))
        if len(operands) != 3:
            return self.anything(operands)
        return self.implied_call(
            ("get", operands[0], ir.last_name(operands[1])), [("", operands[2])], node
        )

    def on_lambda_literal(self, node: Node) -> Plain:
        declared = child(node, "lambda_parameters")
        parameters = [self._parameter(part) for part in children_of(declared)] or [
            ir.Parameter("it")
        ]
        body = self.statements(part for part in children_of(node) if part != declared)
        return self.function(node, "", parameters, ("return", ("block", body)))

    def on_if_expression(self, node: Node) -> Plain:
        return ("if", *(*self.lower_all(children_of(node)), None, None, None)[:3])

    def on_when_expression(self, node: Node) -> Plain:
        written = child(node, "when_subject")
        subject, cases = self.lower(written), []
        is_getter = ir.is_form(subject, "call") and not subject[2] and repeatable(subject[1])
        repeated = implied(subject) if is_getter else repeatable(subject)
        for entry in children_of(node, "when_entry"):
            labels, tests = [], []
            for condition in entry.children_by_field_name("condition"):
                if condition.type in ("range_test", "type_test"):
                    tests.append(self._test(repeated, condition))
                elif written:
                    labels.append(self.lower(condition))
                else:
                    tests.append(self.lower(condition))
            test = combined("or", tests) if tests else None
            cases.append(("case", tuple(labels), test, self.inner(entry)))
        return ("switch", subject, tuple(cases))

    def on_for_statement(self, node: Node) -> Plain:
        return ("for", _pattern(node), *(None, None, *self.lower_all(children_of(node)))[-2:])

    def on_while_statement(self, node: Node) -> Plain:
        return ("while", self.at(node, "condition"), self.inner(node))

    def _annotations(self, node: Node) -> tuple[Plain, ...]:
        nodes = children_of(child(node, "modifiers"), "annotation")
        if (before := node.prev_named_sibling) and before.type == "parameter_modifiers":
            nodes = children_of(before, "annotation")
        # Respelling made statements of those at the top of a file, where no others can stand.
        above = node.prev_named_sibling if node.parent and not node.parent.parent else None
        while above is not None and (above.is_extra or above.type in _RESPELT_ANNOTATIONS):
            nodes[:0] = [] if above.is_extra else [above]
            above = above.prev_named_sibling
        return tuple(map(self._annotation, nodes))

    def _annotation(self, node: Node) -> Plain:
        lowered = self.inner(node) if node.type == "annotation" else self.lower(node)
        return (
            implied(lowered)
            if ir.is_form(lowered, "call")
            else self.implied_call(lowered, [], node)
        )

    def _traits(self, node: Node) -> tuple[str, ...]:
        return traits_of(map(text_of, children_of(child(node, "modifiers"))))

    def _value(self, node: Node) -> Plain:
        """What follows the `=` of a declaration."""
        marks = [index for index, part in enumerate(node.children) if part.type == "="]
        rest = (part for part in node.children[marks[0] :] if part.is_named) if marks else ()
        return self.lower(next((part for part in rest if not part.is_extra), None))

    def on_property_declaration(self, node: Node) -> Plain:
        variable, value = child(node, "variable_declaration"), self._value(node)
        declared, others = child(variable, *_TYPES), [self.lower(child(node, "setter"))]
        if delegate := child(node, "property_delegate"):
            value = self.inner(delegate)
        elif body := child(child(node, "getter"), "function_body"):
            others.append(value)
            value = self.implied_call(self.function(node, "", (), self.lower(body)), [], node)
        if node.parent and node.parent.type.endswith("class_body"):
            name, marks, traits = _identifier(variable), self._annotations(node), self._traits(node)
            declaration = self.field(node, name, value, declared, annotations=marks, traits=traits)
        else:
            declaration = ("let", _pattern(node), value, self.lower(declared))
        return self.anything((declaration, *others)) if any(others) else declaration

    def on_function_body(self, node: Node) -> Plain:
        return ("return", self.inner(node)) if has_token(node, "=") else self.inner(node)

    def _parameter(self, node: Node) -> ir.Parameter:
        if node.type == "multi_variable_declaration":
            return self.parameter(node, _items(node), None)
        name, declared = _identifier(node), child(node, *_TYPES)
        return self.parameter(node, name, declared, self._value(node), self._annotations(node))

    def _parameters(self, node: Node) -> list[ir.Parameter]:
        parameters: list[ir.Parameter] = []
        for part in children_of(child(node, "function_value_parameters")):
            if part.type == "parameter":
                parameters.append(self._parameter(part))
            elif part.type != "parameter_modifiers" and parameters:
                parameters[-1] = parameters[-1]._replace(default=self.lower(part))
        return parameters

    def on_function_declaration(self, node: Node) -> Plain:
        name, parameters, returns = field(node, "name"), self._parameters(node), None
        for written in children_of(node, *_TYPES):
            if name and written.start_byte < name.start_byte:
                parameters.insert(0, self.parameter(written, ir.RECEIVER, written, kind="self"))
            else:
                returns = written
        body, annotations = self.lower(child(node, "function_body")), self._annotations(node)
        traits = self._traits(node)
        return self.function(
            node,
            _identifier(node),
            parameters,
            body,
            annotations=annotations,
            returns=returns,
            traits=traits,
        )

    on_anonymous_function = on_function_declaration

    def on_setter(self, node: Node) -> Plain:
        parts = children_of(node, "constructor_delegation_call", "function_body", "block")
        body = ("block", self.lower_all(parts))
        traits = (ir.ASIDE,) + ("constructor",) * (node.type == "secondary_constructor")
        return self.function(node, "", self._parameters(node), body, traits=traits)

    on_getter = on_secondary_constructor = on_setter

    def base_type(self, node: Node) -> Plain:
        return self.lower(child(node) if node.type == "constructor_invocation" else node)

    def on_class_declaration(self, node: Node) -> Plain:
        specifiers = children_of(child(node, "delegation_specifiers"))
        bases = [base for specifier in specifiers for base in children_of(specifier)[-1:]]
        body = child(node, "class_body", "enum_class_body")
        written = children_of(child(child(node, "primary_constructor"), "class_parameters"))
        parameters = [self._parameter(part)._replace(kind="field") for part in written]
        steps = [
            self.implied_call(("name", "super"), self._arguments(base), base)
            for base in bases
            if base.type == "constructor_invocation"
        ]
        steps += [self.inner(part) for part in children_of(body, "anonymous_initializer")]
        start = self.function(
            node, "", parameters, ("block", tuple(steps)), traits=("constructor",)
        )
        traits = self._traits(node)
        traits += tuple(word for word in ("interface", "object") if has_token(node, word))
        traits += ("enum",) * bool(child(node, "enum_class_body"))
        traits += ("sealed",) * ("sealed" in text_of(child(node, "modifiers")).split())
        members, annotations = (start, *self._members(body, name_of(node))), self._annotations(node)
        return self.type_declaration(node, bases, members, annotations=annotations, traits=traits)

    on_object_declaration = on_object_literal = on_class_declaration

    def _members(self, body: Node | None, owner: str) -> Iterator[Plain]:
        for node in children_of(body):
            if node.type == "companion_object":
                inside = child(node, "class_body")
                yield from (with_trait(member, "static") for member in self._members(inside, owner))
                yield self.lower(child(node, "delegation_specifiers"))
                yield from self.lower_all(children_of(inside, "anonymous_initializer"))
            elif node.type == "enum_entry":
                given = [("", self.inner(e)) for e in children_of(child(node, "value_arguments"))]
                value = (
                    self.implied_call(("name", owner), given, node) if given else _identifier(node)
                )
                yield self.field(node, _identifier(node), value, traits=("static",))
                if own := child(node, "class_body"):
                    yield self.block(own)
            elif node.type != "anonymous_initializer":
                yield from self.statements([node])


LOWERING = _Kotlin
