"""The imports of one script: from its tree, and from its tokens past the first parse error."""

import re
from collections.abc import Set

from tree_sitter import Node

from archproof.languages.nodes import line_at
from archproof.languages.syntax import parse
from archproof.languages.typescript.comments import directives
from archproof.languages.typescript.extraction import (
    CREATE_REQUIRE,
    DECLARE,
    DEFINE,
    FROM,
    IMPORT,
    extract,
    loader_names,
)
from archproof.languages.typescript.nodes import Dialect, grammar_of
from archproof.languages.typescript.references import Doubt, Reference, ScriptImports

_WORDS = (IMPORT, FROM, DECLARE, DEFINE, CREATE_REQUIRE, re.compile(rb"require\b|require__"))
# No code has a line such as `* import { a } from "b"`, but examples in comments have many.
_EXAMPLE_LINE = re.compile(rb"[ \t]*\*[ \t]+import[ \t]+[\w{*](?:(?!\*/)[^\n`$])*")
_LAST_STATEMENT_LINE = re.compile(rb""".*\b(?:from|import) ?(?:"[^"]*"|'[^']*');?\s*""")


def read_script(source: bytes, dialect: Dialect) -> ScriptImports:
    loaders = loader_names(source)
    root = _parse_head(source, dialect) if len(loaders) == 1 else None
    if root is not None:
        source = source[: root.end_byte]
    else:
        root = parse(grammar_of(dialect), source).root_node
    references = [*directives(root), *extract(root, source, loaders, dialect != "js")]
    if not root.has_error:
        return ScriptImports(references, [])
    return _repaired(references, source, _first_suspect(root), loaders, dialect)


def _parse_head(source: bytes, dialect: Dialect) -> Node | None:
    """Returns the tree of the import statements at the top, if no word below them could import
    anything.

    Most files are like that, and parsing is nearly all of the cost of reading one.
    """
    start, end = _last_line_of_interest(source)
    head = source[:end]
    if end > len(source) // 2 or b"/*" in head[head.rfind(b"*/") + 1 :]:
        return None
    if b"<reference" in source or not (end == 0 or _LAST_STATEMENT_LINE.fullmatch(head, start)):
        return None
    root = parse(grammar_of(dialect), head).root_node
    return None if root.has_error else root


def _last_line_of_interest(source: bytes) -> tuple[int, int]:
    start = end = 0
    for word in _WORDS:
        for match in reversed(list(word.finditer(source, end))):
            line_start = source.rfind(b"\n", 0, match.start()) + 1
            line_end = source.find(b"\n", match.start()) % (len(source) + 1)
            is_example = _EXAMPLE_LINE.fullmatch(source, line_start, line_end)
            if not is_example or source.find(b"(", line_start, line_end) >= 0:
                start, end = line_start, line_end
                break
    return start, end


def _first_suspect(root: Node) -> int:
    """Returns where the tree stops being reliable: one statement before the first error."""
    start = 0
    for statement in () if root.is_error else root.children:
        if statement.has_error:
            return start
        if statement.type not in ("comment", "hash_bang_line"):
            start = statement.start_byte
    return 0


def _repaired(
    parsed: list[Reference], source: bytes, start: int, loaders: Set[bytes], dialect: Dialect
) -> ScriptImports:
    recovered, mask = read_tokens(source, start, loaders, dialect)
    by_offset = {reference.offset: reference for reference in recovered.references}
    for reference in parsed:
        other = by_offset.get(reference.offset)
        if other is not None and other.form != "computed":
            if other._replace(recovered=False) == reference:
                by_offset[reference.offset] = reference
        elif _is_code(reference, source, mask):
            by_offset[reference.offset] = reference
        elif not recovered.doubts:
            cause = "it is unclear whether this import is code or text"
            recovered.doubts.append(Doubt(reference.line, cause))
    return ScriptImports(list(by_offset.values()), recovered.doubts)


def _is_code(reference: Reference, source: bytes, mask: bytes) -> bool:
    at = slice(reference.offset, reference.offset + 1)
    is_from_comment = reference.type_only or reference.form == "path"
    return mask[at] == source[at] or (is_from_comment and mask[at] == b" ")


def read_tokens(
    source: bytes, start: int, loaders: Set[bytes], dialect: Dialect
) -> tuple[ScriptImports, bytes]:
    """Returns what the tokens from `start` on import, and their mask."""
    from archproof.languages.typescript.lexer import (
        Lexer,  # Its patterns are costly to compile, and most checks never need them.
    )
    from archproof.languages.typescript.recovery import recover

    if start == 0 and source.startswith(b"#!"):
        start = len(source.partition(b"\n")[0])
    lexer = Lexer(source, jsx=dialect != "ts")
    lexer.scan(start)
    mask = bytes(lexer.mask)
    findings = recover(source, mask, start, loaders, dialect != "js")
    findings.doubts.extend(Doubt(line_at(source, at), cause) for at, cause in lexer.faults[:1])
    return findings, mask
