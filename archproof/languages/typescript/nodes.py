"""Small questions about the trees that the TypeScript and JavaScript grammars share."""

from typing import Literal

from tree_sitter import Language, Node

from archproof.languages.syntax import grammar
from archproof.languages.typescript.references import string_value

Dialect = Literal["ts", "tsx", "js"]

# Each has the value of the expression inside it.
WRAPPERS = frozenset(
    {
        "parenthesized_expression",
        "as_expression",
        "satisfies_expression",
        "non_null_expression",
        "type_assertion",
    }
)


def dialect_of(suffix: str) -> Dialect:
    return "tsx" if suffix == ".tsx" else "ts" if suffix in (".ts", ".mts", ".cts") else "js"


def grammar_of(dialect: Dialect) -> Language:
    if dialect == "js":
        return grammar("tree_sitter_javascript")
    return grammar(
        "tree_sitter_typescript", "language_tsx" if dialect == "tsx" else "language_typescript"
    )


def operands(node: Node | None) -> list[Node]:
    if node is None:
        return []
    return [
        child for child in node.named_children if child.type not in ("comment", "type_arguments")
    ]


def arguments_of(call: Node) -> list[Node]:
    arguments = call.child_by_field_name("arguments")
    return operands(arguments) if arguments and arguments.type == "arguments" else []


def literal_of(node: Node) -> str | None:
    while node.type in WRAPPERS and (inside := operands(node)):
        node = inside[0]
    is_plain_template = node.type == "template_string" and all(
        child.type != "template_substitution" for child in node.named_children
    )
    return string_value(node.text or b"") if node.type == "string" or is_plain_template else None


def outermost(node: Node) -> Node:
    """Returns `node` with the parentheses, casts and `await` around it."""
    while (parent := node.parent) and (
        parent.type in WRAPPERS
        or parent.type == "await_expression"
        or (parent.type == "sequence_expression" and parent.end_byte == node.end_byte)
    ):
        node = parent
    return node


def holder(node: Node, kind: str, field: str) -> Node | None:
    """Returns the parent, if it is of this kind and has the value of `node` in this field."""
    node = outermost(node)
    parent = node.parent
    return (
        parent
        if parent and parent.type == kind and parent.child_by_field_name(field) == node
        else None
    )
