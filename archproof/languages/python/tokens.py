"""Import statements from the tokens alone, for a file that the grammar cannot parse."""

import re
from collections.abc import Iterator

# A comment, or a string that ends.
CLOSED_TEXT = (
    rb"#[^\n]*+"
    rb'|"""(?:[^"\\]++|\\.|"(?!""))*+"""'
    rb"|'''(?:[^'\\]++|\\.|'(?!''))*+'''"
    rb'|"(?!"")(?:[^"\\\n]++|\\.)*+"'
    rb"|'(?!'')(?:[^'\\\n]++|\\.)*+'"
)
_STRING_OR_COMMENT = re.compile(
    CLOSED_TEXT + rb"|(?P<unclosed>\"\"\"|''')|[\"'](?:[^\\\n]++|\\.)*+", re.DOTALL
)
_GAP = rb"(?:[ \t\f]|\\\n)"
_NAMES = rb"(?:[\w.,*\x80-\xff]|" + _GAP + rb")++"
_STATEMENT = re.compile(
    rb"(?:^|(?<=[;:]))[ \t\f]*+(?:lazy[ \t]+)?(?P<statement>"
    rb"(?:from\b(?P<module>(?:[\w.\x80-\xff]|" + _GAP + rb")+?))?\bimport\b" + _GAP + rb"*+"
    # An unclosed bracket ends where the next statement starts.
    rb"(?:\((?P<bracketed>(?:(?!^[ \t]*(?:from|import|def|class)\b)[\w\s,\\\x80-\xff])*+)"
    rb"|(?P<names>" + _NAMES + rb"))?)",
    re.MULTILINE,
)
# `yield` and `raise` never leave a `from` first.
_KEYWORD = re.compile(rb"\b(import)\b|^[ \t]*(from)[ \t]+[\w.\\](?!.*\bimport\b|.*\)$)", re.M)
_ALIASED = re.compile(r"(?!as\b)[^\s\\.]+(?:\s*\.\s*[^\s\\.]+)*(?:[\s\\]+as[\s\\]+\w+)?")


def keywords_in(code: bytes) -> set[int]:
    """Returns the offsets of the words that must belong to an import statement."""
    return {match.start(match.lastindex or 0) for match in _KEYWORD.finditer(code)}


def names_in(text: str) -> list[str]:
    """Returns what stands between two commas: one name, unless a comma is missing."""
    return [match[0] for match in _ALIASED.finditer(re.sub(r"\sas\s*$|^[\s\\]+", "", text))]


def code_only(source: bytes) -> tuple[bytes, int | None]:
    """Blanks strings and comments. Also returns the offset of a quote that never closes."""
    unclosed: list[int] = []

    def blank(match: re.Match[bytes]) -> bytes:
        if match["unclosed"]:
            unclosed.append(match.start())
        return re.sub(rb"[^\n]", b" ", match[0])

    return _STRING_OR_COMMENT.sub(blank, source), min(unclosed, default=None)


def statements_in(code: bytes) -> Iterator[tuple[range, str | None, list[str]]]:
    """Yields each statement's offsets, its `from` part, and its names with their `as` clauses."""
    for match in _STATEMENT.finditer(code):
        names = (match["bracketed"] or match["names"] or b"").decode(errors="replace").split(",")
        module = None if match["module"] is None else match["module"].decode(errors="replace")
        yield range(*match.span("statement")), module, [name for name in names if name.strip()]
