"""Respells valid Kotlin that the grammar rejects or misreads. Names and line counts stay."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from archproof.languages.names.lexing import CHARACTER, Lexis, code_of
from archproof.languages.syntax import normalised, whole_tree

Edit = tuple[int, int, bytes]


def _inside(quote: bytes) -> bytes:
    hole = rb"(?P<hole>\${%d}\{)" % (quote.count(b"$") or 1)
    return hole + (rb'|(?P<end>"{3,})' if quote.endswith(b'"""') else rb'|\\.|(?P<end>["\n])')


LEXIS = Lexis(rb'\$*(?:"""|")', _inside, CHARACTER + rb"|`[^`\n]*`", nested_comments=True)

_ARGUMENTS = rb"\((?:[^()]++|\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\))*+\)"
_ANNOTATION = rb"@(?!file:)(?:\w+:)?([\w.]++(?:%b)?+)" % _ARGUMENTS
# Ordinary names that the grammar takes for keywords, or for the start of one.
_NAME = re.compile(
    rb"(?<![\w.@`])(abstract|actual|annotation|companion|const|data|enum|expect|external|final"
    rb"|infix|inline|inner|internal|open|operator|override|public|private|sealed|value)"
    rb"(?=\(|\??\.|\s*=)"
    rb"|^[ \t]*+(?!(?:internal|interface|inline|infix|inner|init)\b)((?:in|as)\w++)(?!@)",
    re.M,
)
_NO_ACCESSOR = re.compile(
    rb"^[ \t]*+(?!get\s*\(\)\s*[={:]|set\s*\([\w\s@]+(?::[^()]*)?\)\s*[={:])"
    rb"([gs]et)(?=[ \t]*[(<{])",
    re.M,
)
_GUARD = re.compile(rb"^[ \t]*+(?!else\b)(?:!?i[sn] )?[\w.<>*]++ (if)\b(?=[^\n]*->)", re.M)
_CONTEXT = re.compile(rb"^[ \t]*+(context\(\w+\s*:[^()]*\))", re.M)
_LAST_ON_LINE = re.compile(rb"[^\s{;,>][ \t]*+(?=\})")
_CONSTRUCTOR = re.compile(
    rb"\bclass\s+\w+(?:<[^(){}]*>)?((?:\s++|%b|public|internal|protected|private|actual)++"
    rb"constructor\s*\()" % _ANNOTATION
)
_BRACKET_OR_ANNOTATIONS = re.compile(rb"[(){}]|^[ \t]*+(?:%b\s*+)++" % _ANNOTATION, re.M)
_BELONGS_ABOVE = re.compile(rb"(?:\w+\s+)?(?:constructor|get|set)\b|[({]")


def respelt(source: bytes) -> bytes:
    code = code_of(source, LEXIS).text
    parts, position = [], 0
    for start, end, text in sorted(_edits(source, code)):
        if start >= position:
            parts += [source[position:start], text]
            position = end
    return b"".join([*parts, source[position:], b"\n"])


def _edits(source: bytes, code: bytes) -> Iterator[Edit]:
    accessors = (match for match in _NO_ACCESSOR.finditer(source) if code[match.start(1)] != 32)
    for match in (*_NAME.finditer(code), *accessors):
        yield *match.span(match.lastindex or 0), b"`%b`" % match[match.lastindex or 0]
    for guard in _GUARD.finditer(code):  # `is A if ready ->`
        yield *guard.span(1), b","
    for guard in _CONTEXT.finditer(code):
        yield *guard.span(1), b"private fun %b;" % guard[1]
    for guard in _LAST_ON_LINE.finditer(code):  # `class A { val b = 1 }`
        yield guard.end(), guard.end(), b";"
    for guard in re.finditer(rb'(?<![\w"$])\$\$+(?=")', source):
        yield *guard.span(), b""
    for guard in _CONSTRUCTOR.finditer(code):
        header = source[guard.start(1) : guard.end(1)]
        if b"//" not in header and b'"""' not in header:
            yield *guard.span(1), header.replace(b"\n", b" ") + b"\n" * header.count(b"\n")
    yield from _top_level_annotations(code)


def _top_level_annotations(code: bytes) -> Iterator[Edit]:
    """Makes each a statement: `@A(b) annotation class C` parses as an expression, with no error."""
    depth = 0
    for token in _BRACKET_OR_ANNOTATIONS.finditer(code):
        if len(token[0]) == 1:
            depth += 1 if token[0] in b"({" else -1
        elif depth == 0 and not _BELONGS_ABOVE.match(code, token.end()):
            for match in re.compile(_ANNOTATION).finditer(code, *token.span()):
                yield match.start(), match.start(1), b""
                yield match.end(), match.end(), b";"


def trees_of(suffix: str, content: bytes) -> list[tuple[Node, bytes]]:
    return [whole_tree("tree_sitter_kotlin", respelt(normalised(content)))]
