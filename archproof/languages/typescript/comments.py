"""The comments that the compiler reads as imports: triple-slash references and JSDoc types."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from archproof.languages.syntax import line_of
from archproof.languages.typescript.references import Form, Reference, string_value

_STRING = rb"""("[^"\n]*"|'[^'\n]*')"""
_DIRECTIVE = re.compile(rb"///\s*<reference\s[^>]*?\b(path|types)\s*=\s*" + _STRING)
_IMPORT_TAG = re.compile(rb"(?<![^\s*])@import\s[^@]*?\bfrom[\s*]*" + _STRING)
_TYPED_TAG = re.compile(
    rb"(?<![^\s*])@(?:type|typedef|param|arg|argument|returns?|prop|property|template|satisfies"
    rb"|extends|augments|implements|this|throws|exception|enum|yields?)[\s*]*(?=\{)"
)
_IMPORT_TYPE = re.compile(rb"\bimport\s*\([\s*]*" + _STRING)
_BRACE = re.compile(rb"[{}]")


def directives(root: Node) -> Iterator[Reference]:
    """Finds the triple-slash references, which count only before the first statement."""
    node = root.child(0) if root.child_count else None
    while node is not None and node.type in ("comment", "hash_bang_line"):
        if match := _DIRECTIVE.match(node.text or b""):
            form: Form = "path" if match[1] == b"path" else "static"
            specifier = match[2][1:-1].decode()
            # Under `outFile`, a reference to a source file orders code that does run.
            type_only = form == "static" or ".d." in specifier
            yield Reference(node.start_byte, line_of(node), specifier, form, type_only)
        node = node.next_sibling


def jsdoc_imports(comment: Node) -> Iterator[Reference]:
    text = comment.text or b""
    if not text.startswith(b"/**"):
        return
    imports = list(_IMPORT_TAG.finditer(text))
    for tag in _TYPED_TAG.finditer(text):
        imports += _IMPORT_TYPE.finditer(text, tag.end(), _end_of_type(text, tag.end()))
    for imported in imports:
        line = line_of(comment) + text.count(b"\n", 0, imported.start())
        offset = comment.start_byte + imported.start(1)
        yield Reference(offset, line, string_value(imported[1]), "static", type_only=True)


def _end_of_type(text: bytes, start: int) -> int:
    depth = 0
    for brace in _BRACE.finditer(text, start):
        depth += 1 if brace[0] == b"{" else -1
        if depth == 0:
            return brace.end()
    return len(text)
