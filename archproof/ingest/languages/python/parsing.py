"""Python source as a tree, and the few node shapes that every reader needs."""

import re
import unicodedata

from tree_sitter import Node

from archproof.ingest import syntax

_CODING = re.compile(rb"(?:[ \t\f]*(?:#.*)?\r?\n)??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+)")


def parsed(content: bytes) -> tuple[bytes, Node]:
    declared = _CODING.match(content)
    try:
        source = syntax.normalised(content, declared[1].decode() if declared else "utf-8-sig")
    except (LookupError, UnicodeError):
        source = syntax.normalised(content)
    return source, syntax.parse(syntax.grammar("tree_sitter_python"), source).root_node


def dotted(text: str) -> str:
    """A dotted name without spaces and continuations, normalised as the interpreter does."""
    text = "".join(text.replace("\\", " ").split())
    return text if text.isascii() else unicodedata.normalize("NFKC", text)


def literal_of(node: Node | None, allow_prefix: bool = False) -> str | None:
    """A string literal's text; with `allow_prefix`, an f-string's text up to its first field."""
    if node is None or node.type not in ("string", "concatenated_string"):
        return None
    text = ""
    for string in node.named_children if node.type == "concatenated_string" else [node]:
        for part in string.named_children:
            if part.type == "interpolation":
                return text if allow_prefix else None
            if part.type == "string_content":
                text += syntax.text_of(part)
    return text


def arguments_of(call: Node) -> dict[int | str, Node]:
    """A call's arguments, by position or keyword."""
    found: dict[int | str, Node] = {}
    arguments = call.child_by_field_name("arguments")
    for node in arguments.named_children if arguments else ():
        value = node.child_by_field_name("value") if node.type == "keyword_argument" else None
        if value is not None:
            found[syntax.text_of(node.child_by_field_name("name"))] = value
        elif node.type != "comment":
            found[len(found)] = node
    return found
