"""Java's syntax."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from archproof.languages.jvm.walker import JvmWalker
from archproof.languages.names.lexing import Lexis, blank, words
from archproof.languages.names.outline import (
    STATIC,
    TYPE_PARAMETER,
    VALUE,
    Access,
    Kind,
    Role,
)
from archproof.languages.names.recovery import Keywords
from archproof.languages.names.walker import Local, Nodes
from archproof.languages.nodes import child, children_of, has_token, without

_TYPES = (
    "class_declaration",
    "interface_declaration",
    "enum_declaration",
    "record_declaration",
    "annotation_type_declaration",
)
_BASE_LISTS = ("superclass", "super_interfaces", "extends_interfaces")
_NAMES = ("identifier", "type_identifier")
_DOTTED = ("scoped_identifier", "scoped_type_identifier", "field_access", "generic_type")
_DECLARING = ("variable_declarator", "formal_parameter", "catch_formal_parameter", "resource")
_MODULE_IMPORT = re.compile(rb"^[ \t]*import\s+module\s+[\w.]+\s*;", re.M)


class JavaWalker(JvmWalker):
    grammar = "tree_sitter_java"
    lexis = Lexis(
        rb'"""|"', lambda quote: rb'\\.|(?P<end>""")' if quote != b'"' else rb'\\.|(?P<end>["\n])'
    )
    keywords = Keywords(
        dict.fromkeys(("class", "interface", "enum", "record"), "type"), r"(import)\s"
    )
    blocks = words(
        "block constructor_body for_statement catch_clause try_with_resources_statement "
        "switch_block switch_rule"
    )
    whole = frozenset((*_TYPES, "import_declaration", "package_declaration"))

    def prepared(self, source: bytes) -> bytes:
        return _MODULE_IMPORT.sub(lambda match: blank(match[0]), source)

    def children(self, node: Node) -> Nodes:
        if node.type not in _DECLARING and node.type != "instanceof_expression":
            return node.named_children
        name = node.child_by_field_name("name")
        self.bind(Local(self.text(name)))
        return without(node, name)

    def on_package_declaration(self, node: Node) -> Nodes:
        return children_of(node, "annotation", "marker_annotation")

    def on_import_declaration(self, node: Node) -> None:
        self.add_path(node, self._split(child(node, "identifier", "scoped_identifier"))[0])

    def on_module_declaration(self, node: Node) -> Nodes:
        yield from children_of(node, "annotation", "marker_annotation")
        body = node.child_by_field_name("body")
        for directive in children_of(body, "uses_module_directive", "provides_module_directive"):
            for name in directive.named_children:
                yield from self._name(name, "type")

    def on_class_declaration(self, node: Node) -> Nodes:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        lists = children_of(node, *_BASE_LISTS)
        bases = [base for part in lists for base in children_of(child(part, "type_list") or part)]
        is_interface = node.type in ("interface_declaration", "annotation_type_declaration")
        kind: Kind = "interface" if is_interface else "type"
        components = node.child_by_field_name("parameters")
        parameters = children_of(node.child_by_field_name("type_parameters"))
        members = [
            Local(self.text(child(parameter, "type_identifier")), TYPE_PARAMETER, private=True)
            for parameter in parameters
        ]
        members += [
            Local(self.text(part.child_by_field_name("name")), private=True)
            for part in children_of(components)
        ]
        # Unlike the rest of the header, a record's components see the types nested in it.
        return self.type_body(
            node,
            self.text(name),
            kind,
            self._access(node),
            bases=[self._split(base)[0] for base in bases],
            members=[*members, *self._fields(body)],
            header=without(node, name, body, components),
            body=[components, body],
        )

    on_interface_declaration = on_enum_declaration = on_class_declaration
    on_record_declaration = on_annotation_type_declaration = on_class_declaration

    def _access(self, node: Node) -> Access:
        modifiers = child(node, "modifiers")
        if has_token(modifiers, "private"):
            return "file"
        is_nested = self.scopes[self.scope].is_type  # an interface's types are public unmarked
        return "public" if is_nested or has_token(modifiers, "public") else "package"

    def _fields(self, body: Node | None) -> Iterator[Local]:
        for member in (*children_of(body), *children_of(child(body, "enum_body_declarations"))):
            if member.type == "enum_constant":
                yield Local(self.text(member.child_by_field_name("name")), VALUE + STATIC)
            elif member.type in ("field_declaration", "constant_declaration"):
                private = has_token(child(member, "modifiers"), "private")
                for node in member.children_by_field_name("declarator"):
                    name = self.text(node.child_by_field_name("name"))
                    yield Local(name, VALUE + STATIC, private=private)

    def on_object_creation_expression(self, node: Node) -> Nodes:
        created, body = node.child_by_field_name("type"), child(node, "class_body")
        name, inner = self._split(created)
        if node.children[0].type == "new":
            yield from without(node, body)
        else:  # `outer.new Inner()` looks in the type of `outer`
            yield from (*without(node, body, created), *inner)
        if body:
            members = list(self._fields(body))
            yield from self.type_body(
                node, "", "type", "file", bases=[name], members=members, body=[body]
            )

    def on_method_declaration(self, node: Node) -> Nodes:
        parameters = children_of(node.child_by_field_name("type_parameters"))
        names = [
            Local(self.text(child(parameter, "type_identifier")), TYPE_PARAMETER)
            for parameter in parameters
        ]
        return self.block(node.named_children, names)

    on_constructor_declaration = on_method_declaration

    def on_lambda_expression(self, node: Node) -> Nodes:
        parameters = node.child_by_field_name("parameters")
        untyped = [part for part in (parameters, *children_of(parameters)) if part]
        names = [Local(self.text(part)) for part in untyped if part.type == "identifier"]
        return self.block(node.named_children, names)

    def on_enhanced_for_statement(self, node: Node) -> Nodes:
        body = node.child_by_field_name("body")
        yield from without(node, body)
        yield from self.block([body], [Local(self.text(node.child_by_field_name("name")))])

    def on_type_pattern(self, node: Node) -> Nodes:
        self.bind(Local(self.text(child(node, "identifier"))))
        return node.named_children

    on_record_pattern_component = on_type_pattern

    def on_record_pattern(self, node: Node) -> Nodes:
        yield from self._name(node.named_children[0], "type")
        yield from node.named_children[1:]

    def on_annotation(self, node: Node) -> Nodes:
        yield from self._name(node.child_by_field_name("name"), "type")
        yield node.child_by_field_name("arguments")

    on_marker_annotation = on_annotation

    def on_method_invocation(self, node: Node) -> Nodes:
        receiver = node.child_by_field_name("object")
        yield from self._name(receiver, "name")
        yield from without(node, receiver)

    def on_method_reference(self, node: Node) -> Nodes:
        yield from self._name(node.named_children[0], "name")
        yield from node.named_children[1:]

    def on_field_access(self, node: Node) -> Nodes:
        return self._name(node, "name")

    def on_type_identifier(self, node: Node) -> None:
        if (name := self.text(node)) != "var":
            self.refer("type", name, node)

    def on_scoped_type_identifier(self, node: Node) -> Nodes:
        return self._name(node, "type")

    def _name(self, node: Node | None, role: Role) -> Nodes:
        name, inner = self._split(node)
        if node:
            self.refer(role, name, node)
        return inner

    def _split(self, node: Node | None) -> tuple[str, list[Node]]:
        """Returns the dotted name that a node spells, if any, and the other nodes in it."""
        parts: list[str] = []
        inner: list[Node] = []
        while node and node.type in (*_DOTTED, "annotated_type"):
            nodes = [part for part in node.named_children if not part.is_extra]
            node = nodes.pop(-1 if node.type == "annotated_type" else 0)
            parts += [self.text(part) for part in nodes if part.type in _NAMES]
            inner += [part for part in nodes if part.type not in _NAMES]
        if node and node.type in _NAMES:
            return ".".join(reversed([*parts, self.text(node)])), inner
        return "", [*inner, node] if node else inner
