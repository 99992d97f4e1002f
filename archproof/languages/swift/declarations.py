"""What rules on symbols need of Swift files. No other pass reads Swift as IR."""

from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar

from tree_sitter import Node

from archproof.languages import ir
from archproof.languages.analysis import Project
from archproof.languages.declarations import Declarations
from archproof.languages.ir import Plain
from archproof.languages.lowering import NULL, THIS, name_of
from archproof.languages.names.symbols import NameResolver
from archproof.languages.nodes import child, children_of, descendants, field, has_token
from archproof.languages.resolver import CodeFiles, Resolved
from archproof.languages.swift.analyser import SwiftAnalyser
from archproof.languages.swift.syntax import SwiftWalker
from archproof.languages.syntax import normalised, text_of

_TYPES = (
    "user_type",
    "optional_type",
    "opaque_type",
    "existential_type",
    "array_type",
    "dictionary_type",
    "function_type",
    "tuple_type",
    "protocol_composition_type",
)


_BODIES = ("class_body", "enum_class_body", "protocol_body")


class _SwiftResolver(NameResolver):
    def __init__(self, project: Project, sources: CodeFiles) -> None:
        super().__init__(project, sources, SwiftAnalyser(project))

    def imported(self, path: str, module: str, name: str) -> Resolved:
        """A module of the repository has no file, and `visible` finds its names."""
        return module


class SwiftDeclarations(Declarations):
    NAMES = "simple_identifier type_identifier"
    INNER = """try_expression await_expression directly_assignable_expression type_annotation
    interpolated_expression opaque_type existential_type inheritance_specifier"""
    BLOCKS = """statements function_body switch_entry catch_block computed_getter"""
    IGNORED = """value_argument_label type_parameters type_constraints array_type dictionary_type
    function_type tuple_type directive"""
    CONSTANTS: ClassVar = {
        "self_expression": THIS,
        "super_expression": ("name", "super"),
        "nil_literal": NULL,
    }
    ALWAYS_OPEN = ("", "Swift")
    CREATES_BY_CALL = MEMBERS_ARE_IN_SCOPE = HAS_DETACHED_METHODS = True
    WRAPPERS = ("Any", "AnyObject")
    RESOLVER = _SwiftResolver

    on_optional_type = on_postfix_expression = Declarations.first

    def trees(self, suffix: str, content: bytes) -> Iterable[tuple[Node, bytes]]:
        return super().trees(suffix, SwiftWalker().prepared(normalised(content)))

    def types_named(self, node: Node) -> Sequence[Plain]:
        return [self.lower(node)] if node.type == "user_type" else ()

    def visibility(self, name: str, holder: str) -> str:
        return "internal"

    def modifiers(self, node: Node) -> set[str]:
        words = super().modifiers(node) | {"var"} & {text_of(child(node, "value_binding_pattern"))}
        return words | {"public"} if "open" in words else words

    def throws(self, function: Node) -> Sequence[Plain]:
        if clause := child(function, "throws_clause"):
            return [self.at(clause, "type")]
        return [None] * bool(child(function, "throws"))  # it may throw anything

    def on_import_declaration(self, node: Node) -> Plain:
        return ("use", text_of(child(child(node, "identifier"))))

    def on_user_type(self, node: Node) -> Plain:
        return ir.path_of([text_of(part) for part in children_of(node, "type_identifier")] or [""])

    def on_line_string_literal(self, node: Node) -> Plain:
        holes = children_of(node, "interpolated_expression")
        return self.anything(self.lower_all(holes)) if holes else text_of(node)[1:-1]

    def on_tuple_expression(self, node: Node) -> Plain:
        values = self.lower_all(node.children_by_field_name("value"))
        return values[0] if len(values) == 1 else self.anything(values)

    def on_navigation_expression(self, node: Node) -> Plain:
        name = text_of(field(field(node, "suffix"), "suffix"))
        return self.first(node) if name in ("self", "init") else ("get", self.first(node), name)

    def on_prefix_expression(self, node: Node) -> Plain:
        """In `.now`, the compiler infers the type that has the member."""
        target = field(node, "target")
        if has_token(node, ".") and target and target.type == "simple_identifier":
            return ("get", None, text_of(target))
        return self.lower(target)

    def on_as_expression(self, node: Node) -> Plain:
        return ("as", self.at(node, "expr"), self.inner(node))

    def on_call_expression(self, node: Node) -> Plain:
        suffix = child(node, "call_suffix", "constructor_suffix")
        written = children_of(child(suffix, "value_arguments"))
        values = [
            *(field(part, "value") for part in written),
            *children_of(suffix, "lambda_literal"),
        ]
        arguments = [("", self.lower(value)) for value in values]
        if text_of(suffix).startswith("["):
            return ("index", self.first(node), self.anything(value for _, value in arguments))
        if (callee := self.first(node)) == ("name", "super"):
            return self.implied_call(callee, arguments, node)
        return self.call(node, callee, arguments, suffix)

    on_constructor_expression = on_call_expression

    def on_assignment(self, node: Node) -> Plain:
        return self.assignment(node, self.at(node, "target"), "=", self.at(node, "result"))

    def on_control_transfer_statement(self, node: Node) -> Plain:
        values = self.anything(self.lower_all(children_of(node)))
        return ("jump", "throw", values) if child(node, "throw_keyword") else values

    def on_pattern(self, node: Node) -> Plain:
        """Only the variables that it binds. A name after a dot is a case of an enum."""
        names = (part for part in descendants(node) if part.type == "simple_identifier")
        bound = (name for name in names if text_of(name.prev_sibling) != ".")
        return self.anything(self.typed_variable(name, None) for name in bound)

    def on_guard_statement(self, node: Node) -> Plain:
        """In `guard let a = b`, the name and its value are children like any other."""
        parts: list[Plain] = []
        names = node.children_by_field_name("bound_identifier")
        for part in children_of(node):
            before = part.prev_sibling
            if before and before.type == "=" and (name := before.prev_sibling) in names:
                parts.append(("let", text_of(name), self.lower(part), None))
            elif part not in names:
                parts.append(self.lower(part))
        return self.anything(parts)

    def on_if_statement(self, node: Node) -> Plain:
        return ("block", (self.on_guard_statement(node),))

    on_while_statement = on_for_statement = on_if_statement

    def on_lambda_literal(self, node: Node) -> Plain:
        listed = child(field(node, "type"), "lambda_function_type_parameters")
        parameters = map(self._parameter, children_of(listed))
        return self.function(node, "", parameters, self.lower(child(node, "statements")))

    def _parameter(self, node: Node) -> ir.Parameter:
        name = text_of(next(reversed(children_of(node, "simple_identifier")), None))
        following = node.next_sibling
        is_optional = following is not None and following.type == "="
        default = (self.lower(node.next_named_sibling) or NULL) if is_optional else None
        kind = "rest" * has_token(node, "...")
        return self.parameter(node, name, child(node, *_TYPES), default, kind=kind)

    def _attributes(self, node: Node) -> tuple[Plain, ...]:
        written = children_of(child(node, "modifiers"), "attribute") + children_of(
            node, "attribute"
        )
        return tuple(
            self.implied_call(self.first(mark), self.positional(mark)[1:], mark) for mark in written
        )

    def on_function_declaration(self, node: Node) -> Plain:
        return self.function(
            node,
            text_of(child(node, "simple_identifier")),
            map(self._parameter, children_of(node, "parameter")),
            self.at(node, "body"),
            annotations=self._attributes(node),
            returns=child(node, *_TYPES),
            traits=("constructor",) * (node.type == "init_declaration"),
        )

    on_init_declaration = on_protocol_function_declaration = on_function_declaration

    def on_property_declaration(self, node: Node) -> Plain:
        return self.anything(self._properties(node))

    on_protocol_property_declaration = on_property_declaration

    def _properties(self, node: Node) -> Iterator[Plain]:
        """One declaration may have several, as in `let a = 1, b: B`."""
        groups: list[list[Node]] = []
        for part in children_of(node):
            if part.type == "pattern":
                groups.append([part])
            elif groups:
                groups[-1].append(part)
        is_member = node.parent is not None and node.parent.type in _BODIES
        for pattern, *rest in groups:
            declared = child(next((p for p in rest if p.type == "type_annotation"), None), *_TYPES)
            values = self.lower_all(part for part in rest if part.type != "type_annotation")
            value = values[0] if len(values) == 1 else self.anything(values)
            name = text_of(child(pattern, "simple_identifier"))
            if is_member:
                yield self.field(node, name, value, declared, annotations=self._attributes(node))
            elif name:
                yield ("let", name, value, self.lower(declared))
            else:
                yield self.anything([value, self.lower(pattern)])

    def on_enum_entry(self, node: Node) -> Plain:
        names = children_of(node, "simple_identifier")
        return self.anything(
            self.field(node, text_of(name), None, traits=("static",)) for name in names
        )

    def on_typealias_declaration(self, node: Node) -> Plain:
        return ("const", name_of(node), self.lower(child(node, *_TYPES)), None)

    def on_class_declaration(self, node: Node) -> Plain:
        members = self.statements(children_of(field(node, "body")))
        bases = children_of(node, "inheritance_specifier")
        if has_token(node, "extension"):
            return ("impl", self.at(node, "name"), self.lower_all(bases), members)
        traits = ("interface",) * has_token(node, "protocol") + ("enum",) * has_token(node, "enum")
        marks = self._attributes(node)
        return self.type_declaration(node, bases, members, annotations=marks, traits=traits)

    on_protocol_declaration = on_class_declaration
