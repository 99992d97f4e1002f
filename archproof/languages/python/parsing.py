"""Python source as a tree, and the few node shapes that every reader needs."""

import re
import unicodedata
from contextlib import suppress

from tree_sitter import Node

from archproof.languages import syntax
from archproof.languages.python.excerpts import excerpt_of

_CODING = re.compile(
    rb"(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)"
)
_EDITOR_SUFFIX = re.compile(r"^(utf-8|latin-1|iso-8859-1|iso-latin-1)-.*")  # as in latin-1-unix


def encoding_of(content: bytes) -> str:
    """The declared encoding, unless the declaration itself could not be written in it."""
    if declared := _CODING.match(content):
        name = _EDITOR_SUFFIX.sub(r"\1", declared[1].decode().lower().replace("_", "-"))
        name = name.replace("iso-latin-1", "latin-1")
        with suppress(LookupError, UnicodeError):
            if b"# coding".decode(name, "replace") == "# coding":
                return name
    return "utf-8-sig"


def parsed(content: bytes, only_imports: bool = False) -> tuple[bytes, Node]:
    source = syntax.normalised(content, encoding_of(content))
    language = syntax.grammar("tree_sitter_python")
    if only_imports and (excerpt := excerpt_of(source)):
        root = syntax.parse(language, excerpt).root_node
        if not root.has_error:
            return excerpt, root
    return source, syntax.parse(language, source).root_node


def dotted(text: str) -> str:
    """A dotted name without spaces and continuations, normalised as the interpreter does."""
    if " " in text or "\\" in text or not text.isprintable():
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
