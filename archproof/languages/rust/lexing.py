"""Rust source with its comments and literals blanked, so that only code can match a pattern.

To tree-sitter, the body of a macro is bare tokens, yet it may hold paths, `use` and `mod`. So the
tree says what is code, and one scanner then reads code inside and outside macros alike.
"""

import re
from bisect import bisect_right

from archproof.languages import syntax
from archproof.languages.names.lexing import blank, comment_end

_OPENER = re.compile(rb"""//|/\*|"|'(?=\\|[^']'|[\x80-\xff]+')""")
_RAW_PREFIX = re.compile(rb"(?<!\w)[bc]?r(#*)\Z")
_TEXT = ("line_comment", "block_comment", "string_literal", "raw_string_literal", "char_literal")
_TEXT_WITHOUT_A_TREE = re.compile(
    rb"""//[^\n]*|"(?:[^"\\]++|\\.)*+"|'(?:[^'\\\n]|\\.){1,10}'""", re.DOTALL
)
_STRING = re.compile(rb'\s*(?:r(#*)"(.*?)"\1|"((?:[^"\\]|\\.)*+)")', re.DOTALL)


class Code:
    def __init__(self, content: bytes) -> None:
        self._source = syntax.normalised(content)
        self.root = syntax.parse(syntax.grammar("tree_sitter_rust"), self._source).root_node
        self._error_bounds = [at for e in syntax.error_nodes(self.root) for at in e.byte_range]
        self._line, self._counted = 1, 0
        self.unclosed: int | None = None  # the offset of a comment or string that never ends
        self.text = self._blanked()  # a string keeps a quote at its start

    def line_at(self, offset: int) -> int:
        if offset < self._counted:
            self._line, self._counted = 1, 0
        self._line += self._source.count(b"\n", self._counted, offset)
        self._counted = offset
        return self._line

    def string_at(self, offset: int) -> str | None:
        match = _STRING.match(self._source, offset)
        if match is None:
            return None
        return (match[2] or (match[3] or b"").replace(b"\\\\", b"\\")).decode()

    def is_in_macro(self, offset: int) -> bool:
        cursor = self.root.walk()
        while cursor.goto_first_child_for_byte(offset + 1) is not None:
            if cursor.node and cursor.node.type == "token_tree":
                return True
        return False

    def is_unparsed(self, offset: int) -> bool:
        return bisect_right(self._error_bounds, offset) % 2 == 1

    def _blanked(self) -> bytes:
        source, text, at = self._source, bytearray(self._source), 0
        while opener := _OPENER.search(source, at):
            start = opener.start()
            could_be_raw = opener[0] == b'"' and source[start - 1] in b"r#"
            raw = _RAW_PREFIX.search(source, max(start - 257, 0), start) if could_be_raw else None
            start, end = raw.start() if raw else start, self._end_of(opener, raw and raw[1])
            if end is None:
                self.unclosed, end = start, len(source)
            text[start:end] = blank(source[start:end])
            if not opener[0].startswith(b"/"):
                text[start] = ord('"')
            at = end
        return bytes(text)

    def _end_of(self, opener: re.Match[bytes], hashes: bytes | None) -> int | None:
        """`hashes` are those before the quote of a raw string."""
        start = opener.start()
        if not self.root.has_error:
            node = self.root.descendant_for_byte_range(start, opener.end())
            node = node.parent if node and node.type not in _TEXT else node
            if node and node.type in _TEXT:
                return node.end_byte
        # In recovering from an error, the parser may take text for code.
        if hashes is not None:
            closer = b'"' + hashes
            end = self._source.find(closer, opener.end())
            return end + len(closer) if end >= 0 else None
        if opener[0] == b"/*":
            return comment_end(self._source, opener.end(), nested=True)
        match = _TEXT_WITHOUT_A_TREE.match(self._source, start)
        if match is None:
            return opener.end() if opener[0] == b"'" else None
        return match.end()
