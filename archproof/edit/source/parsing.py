"""A document's syntax tree, and the way between its bytes and the document's code points."""

import ast
import re
import threading
import warnings
from collections.abc import Iterator

from tree_sitter import Language, Node

from archproof.edit.adapter import Remark
from archproof.edit.documents import Document
from archproof.languages import BY_SUFFIX, suffix_of, syntax
from archproof.languages.typescript.markup import Markup
from archproof.languages.typescript.nodes import dialect_of, grammar_of
from archproof.model.errors import ArchproofError, Span
from archproof.spec.tokens import quoted

MARKUP_SUFFIXES = (".vue", ".svelte")
_UNSAVED = "<archproof-edit>"
_MOST_ERRORS = 100
# Building syntax trees on two threads at once can fail in some releases of Python 3.11.
_PYTHON_PARSER = threading.Lock()
warnings.filterwarnings("ignore", module=_UNSAVED)


class Parsed:
    def __init__(self, path: str, text: str) -> None:
        self.path = path
        self.text = text
        self.bytes = text.encode()
        self.language = BY_SUFFIX[suffix_of(path)].name
        grammar, code = _grammar_and_code(suffix_of(path), re.sub(rb"\r(?!\n)", b"\n", self.bytes))
        try:
            self.root = syntax.parse(grammar, code).root_node
        except syntax.Unparsable as error:
            raise ArchproofError("invalid_file", f"cannot use '{path}': {error}") from None

    def byte_at(self, offset: int) -> int:
        return len(self.text[:offset].encode()) + max(offset - len(self.text), 0)

    def place(self, node: Node) -> tuple[int, int]:
        start = len(self.bytes[: node.start_byte].decode(errors="ignore"))
        return start, start + len(self.written(node))

    def written(self, node: Node) -> str:
        return self.bytes[node.start_byte : node.end_byte].decode(errors="ignore")

    def nodes_spelt(self, word: str) -> Iterator[Node]:
        """The tokens that are exactly this word, and so no part of a string or a comment."""
        spelling = word.encode()
        nodes = syntax.nodes_at(self.root, self.bytes, re.compile(re.escape(spelling)))
        return (node for node in nodes if node.text == spelling)


def _grammar_and_code(suffix: str, source: bytes) -> tuple[Language, bytes]:
    language = BY_SUFFIX[suffix]
    if suffix in MARKUP_SUFFIXES:
        # Only the scripts are parsed. Blanks stand for the markup, so that offsets stay true.
        scripts = Markup(source, suffix).scripts
        code = bytearray(re.sub(rb"[^\n]", b" ", source))
        for start, end, _ in scripts:
            code[start:end] = source[start:end]
        typed = next((script.dialect for script in scripts if script.dialect != "js"), None)
        return grammar_of(typed or "js"), bytes(code)
    if language.family.name == "typescript":
        return grammar_of(dialect_of(suffix)), source
    return syntax.grammar(f"tree_sitter_{language.name.lower().replace('#', '_sharp')}"), source


def python_tree(text: str) -> ast.Module | SyntaxError:
    """Python's own opinion. It is stricter than the grammar, but knows only its own version."""
    try:
        with _PYTHON_PARSER:
            return ast.parse(text, _UNSAVED)
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError) as error:
        return SyntaxError(str(error) or "it is nested too deeply")


def syntax_errors(document: Document, parsed: Parsed) -> list[Remark]:
    if parsed.language == "Python":
        error = python_tree(document.text)
        if not isinstance(error, SyntaxError):
            return []
        if not parsed.root.has_error:
            message = f"the Python that runs archproof cannot read this: {error.msg}"
            return [Remark("warning", message, _span_of(document, error))]
    found = []
    for node, _ in zip(syntax.error_nodes(parsed.root), range(_MOST_ERRORS), strict=False):
        what = f"{node.type} is missing" if node.is_missing else quoted(parsed.written(node))
        found.append(Remark("error", f"syntax error: {what}", document.span(*parsed.place(node))))
    return found


def _span_of(document: Document, error: SyntaxError) -> Span:
    lines = re.findall(r"[^\r\n]*(?:\r\n?|\n)", document.text)[: max((error.lineno or 1) - 1, 0)]
    start = min(sum(map(len, lines)) + max((error.offset or 1) - 1, 0), len(document.text))
    return document.span(start, start)
