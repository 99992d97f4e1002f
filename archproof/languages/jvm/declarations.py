"""What rules on symbols need of Java and Kotlin files."""

from collections.abc import Sequence

from tree_sitter import Node

from archproof.languages import ir
from archproof.languages.declarations import Declarations
from archproof.languages.ir import Plain
from archproof.languages.jvm import java_lowering, kotlin_lowering
from archproof.languages.lowering import name_of
from archproof.languages.nodes import child, children_of, descendants, field
from archproof.languages.syntax import text_of


class _Jvm(Declarations):
    MEMBERS_ARE_IN_SCOPE = True
    VARIABLES_HIDE_METHODS = False
    _package: str | None = None

    def namespace(self, declaration: Node) -> str:
        if self._package is None:
            while declaration.parent:
                declaration = declaration.parent
            header = child(declaration, "package_declaration", "package_header")
            name = child(header, "identifier", "scoped_identifier", "qualified_identifier")
            self._package = "".join(text_of(name).replace("`", "").split())
        return self._package

    @classmethod
    def library_name(cls, module: str, name: str, resolved: str) -> str:
        return ".".join(filter(None, (module, name)))


class JavaDeclarations(_Jvm, java_lowering.LOWERING):
    TYPES = ("type_identifier", "scoped_type_identifier")
    ALWAYS_OPEN = ("java.lang",)

    def whole_field(self, node: Node) -> Node:
        return node.parent or node if node.type == "variable_declarator" else node

    def modifiers(self, node: Node) -> set[str]:
        words = super().modifiers(node)
        if node.type in ("constant_declaration", "enum_constant"):
            return words | {"public", "static", "final"}
        if node.type == "formal_parameter":  # a component of a record
            return {"private", "final"}
        is_bare = node.type == "method_declaration" and not field(node, "body")
        return words | {"abstract"} if is_bare and "native" not in words else words

    def visibility(self, name: str, holder: str) -> str:
        return "public" if holder == "interface" else "package"

    def throws(self, function: Node) -> Sequence[Plain]:
        return self.lower_all(children_of(child(function, "throws")))

    def on_enhanced_for_statement(self, node: Node) -> Plain:
        declared = None if name_of(node, "type") == "var" else field(node, "type")
        return self.typed_loop(super().on_enhanced_for_statement(node), declared)

    def on_catch_formal_parameter(self, node: Node) -> Plain:
        caught = children_of(child(node, "catch_type"))
        return self.typed_variable(field(node, "name"), caught[0] if len(caught) == 1 else None)

    def on_instanceof_expression(self, node: Node) -> Plain:
        variable = self.typed_variable(field(node, "name"), field(node, "right"))
        return self.anything([self.at(node, "left"), variable])

    def on_resource(self, node: Node) -> Plain:
        return super().on_resource(node) if field(node, "name") else self.first(node)

    def on_method_reference(self, node: Node) -> Plain:
        if node.children[-1].type == "new":
            return self.creation(node, self.first(node), [("", ("spread", None))], child(node))
        return self.call(node, super().on_method_reference(node), [("", ("spread", None))], None)


class KotlinDeclarations(_Jvm, kotlin_lowering.LOWERING):
    TYPES = ("user_type",)
    ALWAYS_OPEN = ("kotlin", "kotlin.collections", "kotlin.io", "kotlin.text", "java.lang")
    CREATES_BY_CALL = True
    VARIABLES_HIDE_METHODS = True

    def modifiers(self, node: Node) -> set[str]:
        words = super().modifiers(node)
        if node.type == "class_parameter" and words.isdisjoint(("val", "var")):
            return {"private", "final"}  # only the class's own initialisers see it
        is_open = not words.isdisjoint(("open", "abstract", "sealed", "var", "override"))
        is_interface = any(part.type == "interface" for part in node.children)
        return words if is_open or is_interface else words | {"final"}

    def throws(self, function: Node) -> Sequence[Plain]:
        marks = (mark for mark in self._annotations(function) if ir.last_name(mark) == "Throws")
        return [thrown for mark in marks for thrown in mark[2]]

    @classmethod
    def may_be_unseen(cls, name: str, has_member: bool) -> bool:
        return True  # a lambda or an extension may have a receiver with such a member

    def on_as_expression(self, node: Node) -> Plain:
        return ("as", self.first(node), self.inner(node))

    def on_catch_block(self, node: Node) -> Plain:
        variable = self.typed_variable(child(node, "identifier"), child(node, "user_type"))
        return ("block", (variable, self.lower(child(node, "block"))))

    def block(self, node: Node) -> Plain:
        return self.on_catch_block(node) if node.type == "catch_block" else super().block(node)

    def on_type_alias(self, node: Node) -> Plain:
        meant = next((part for part in descendants(node) if part.type == "user_type"), None)
        return ("const", text_of(child(node, "identifier")), self.lower(meant), None)
