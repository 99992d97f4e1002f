"""What one Go file imports, as written."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import TypedDict

from tree_sitter import Node

from archproof.languages import syntax
from archproof.languages.analysis import Reader
from archproof.languages.nodes import descendants, field, line_at

ImportRow = tuple[str, str, int]  # the path, the name that it is given or "", and the line

_TOKEN = re.compile(
    rb"//[^\n]*|/\*.*?\*/|'(?:[^'\\\n]|\\.)*+'"
    rb'|(?:(?P<name>\.|\b(?!import\b)\w++)[ \t]*)?(?P<literal>"(?:[^"\\\n]|\\.)*+"|`[^`]*`)'
    rb"|\b(?P<keyword>import|func|type|var|const)\b|(?P<unclosed>/\*|`)"
    rb"""|["'][^\n]*""",  # a string that is never closed takes its line
    re.DOTALL,
)
_LATE_IMPORT = re.compile(rb"\n[ \t]*import\b")
_ESCAPE = re.compile(r"\\(?:[xuU]((?<=x)\w{2}|(?<=u)\w{4}|(?<=U)000\w{5})|([0-7]{3}))")
_HEADER = ("package_clause", "import_declaration", "comment")


class ImportSummary(TypedDict):
    imports: list[ImportRow]
    broken: int | None  # the line of a syntax error among the imports


def parsed(source: bytes) -> Node:
    return syntax.parse(syntax.grammar("tree_sitter_go"), source).root_node


def read_imports(suffix: str, content: bytes) -> ImportSummary:
    """Imports precede every other declaration, so only that part of the file is parsed."""
    source = syntax.normalised(content)
    keywords = (token for token in _tokens(source) if token["keyword"])
    end = next(
        (keyword.start() for keyword in keywords if keyword["keyword"] != b"import"), len(source)
    )
    root = parsed(source[:end] + b"\n")
    strays = (node for node in root.named_children if node.type not in _HEADER)
    error = next(syntax.error_nodes(root), None) or next(strays, None)
    broken = syntax.line_of(error) if error else None
    if broken is None and _LATE_IMPORT.search(source, end):
        late = next((keyword for keyword in keywords if keyword["keyword"] == b"import"), None)
        broken = line_at(source, late.start()) if late else None
    rows = _from_tree(root) if broken is None else _from_tokens(source)
    return {"imports": list(rows), "broken": broken}


def _tokens(source: bytes) -> Iterator[re.Match[bytes]]:
    """Yields the tokens up to an unclosed comment or string, which takes the rest of the file."""
    return takewhile(lambda token: not token["unclosed"], _TOKEN.finditer(source))


def _from_tree(root: Node) -> Iterator[ImportRow]:
    for node in descendants(root):
        if node.type == "import_spec":
            path, name = (syntax.text_of(field(node, key)) for key in ("path", "name"))
            yield _unquoted(path), name, syntax.line_of(node)


def _from_tokens(source: bytes) -> Iterator[ImportRow]:
    """Yields every string between an `import` and the next declaration."""
    importing, line, counted = False, 1, 0
    for token in _tokens(source):
        if token["keyword"]:
            importing = token["keyword"] == b"import"
        elif importing and token["literal"]:
            line += source.count(b"\n", counted, token.start())
            counted = token.start()
            yield _unquoted(token["literal"].decode()), (token["name"] or b"").decode(), line


def _unquoted(literal: str) -> str:
    def character(escape: re.Match[str]) -> str:
        try:
            return chr(int(escape[1], 16) if escape[1] else int(escape[2], 8)).encode().decode()
        except ValueError:  # no number, or a surrogate
            return escape[0]

    return _ESCAPE.sub(character, literal[1:-1]) if literal[0] == '"' else literal[1:-1]


IMPORTS = Reader("go-imports", read_imports)
