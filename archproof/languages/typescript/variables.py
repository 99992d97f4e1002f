"""The mentions of one variable, told apart from others of its name by their scopes."""

import re

from tree_sitter import Node

from archproof.languages.nodes import field
from archproof.languages.syntax import nodes_at

NAME_TYPES = (
    "identifier",
    "type_identifier",
    "shorthand_property_identifier",
    "shorthand_property_identifier_pattern",
)
FUNCTIONS = (
    *("function_declaration", "generator_function_declaration", "method_definition"),
    *("function_expression", "generator_function", "arrow_function"),
)
_BLOCKS = ("statement_block", "for_statement", "for_in_statement", "switch_body", "catch_clause")
_PATTERNS = ("object_pattern", "array_pattern", "rest_pattern")
# Each with the field that holds what it declares.
_INSIDE_PATTERNS = {
    "pair_pattern": "value",
    "assignment_pattern": "left",
    "object_assignment_pattern": "left",
    "required_parameter": "pattern",
    "optional_parameter": "pattern",
}
_DECLARERS = {
    "variable_declarator": "name",
    "function_declaration": "name",
    "class_declaration": "name",
    "arrow_function": "parameter",
    "catch_clause": "parameter",
    "for_in_statement": "left",
}


class Variables:
    def __init__(self, root: Node, source: bytes) -> None:
        self._root, self._source = root, source
        self._by_name: dict[bytes, tuple[list[Node], set[Node]]] = {}

    def mentions(self, name: Node) -> list[Node]:
        """Returns every node that means the same variable as `name`, its declarations too."""
        nodes, scopes = self._named(name.text or b"")
        if not scopes:
            return nodes
        own = _innermost(name, scopes)
        return [node for node in nodes if _innermost(node, scopes) == own]

    def _named(self, name: bytes) -> tuple[list[Node], set[Node]]:
        """Returns the nodes with this text, and the inner scopes that declare it."""
        if name not in self._by_name:
            word = re.compile(re.escape(name) + rb"(?![\w$])")
            nodes = [
                node
                for node in nodes_at(self._root, self._source, word)
                if node.type in NAME_TYPES and node.text == name and not _is_member(node)
            ]
            self._by_name[name] = nodes, set(filter(None, map(_scope_declaring, nodes)))
        return self._by_name[name]


def _is_member(node: Node) -> bool:
    """Whether this is the `b` of the type `a.b`, or a name on the other side of an import."""
    parent = node.parent
    if parent is None:
        return False
    if parent.type in ("nested_type_identifier", "nested_identifier"):
        return node != parent.named_children[0]
    if parent.type == "import_specifier":
        return node != parent.named_children[-1]
    if parent.type == "export_specifier":
        statement = parent.parent and parent.parent.parent
        return node != field(parent, "name") or field(statement, "source") is not None
    return False


def _scope_declaring(node: Node) -> Node | None:
    """Returns None if `node` declares nothing, or declares it for the whole file."""
    while (parent := node.parent) and (
        parent.type in _PATTERNS or node == field(parent, _INSIDE_PATTERNS.get(parent.type, "-"))
    ):
        node = parent
    if parent is None:
        return None
    if parent.type == "formal_parameters":
        return parent.parent
    if node != field(parent, _DECLARERS.get(parent.type, "-")):
        return None
    if parent.type in ("arrow_function", "catch_clause", "for_in_statement"):
        return parent
    is_hoisted = parent.parent is not None and parent.parent.type == "variable_declaration"
    scope = parent.parent
    while scope and scope.type not in (FUNCTIONS if is_hoisted else _BLOCKS):
        scope = scope.parent
    return scope


def _innermost(node: Node, scopes: set[Node]) -> Node | None:
    at = node.parent
    while at and at not in scopes:
        at = at.parent
    return at
