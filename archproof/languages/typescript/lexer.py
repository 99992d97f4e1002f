"""Tells code from comments, strings, regular expressions and JSX text, with no grammar.

The result is a mask: a copy of the source, of equal length, in which only code can be read.
Comments are spaces, and the insides of other text are underscores.
"""

import re

_STOP = re.compile(rb"[\"'`/]")
_STOP_NESTED = re.compile(rb"[\"'`/{}]")
_STOP_JSX = re.compile(rb"[\"'`/<]")
_STOP_NESTED_JSX = re.compile(rb"[\"'`/{}<]")
_STRING = re.compile(rb""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'""", re.DOTALL)
_COMMENT = re.compile(rb"//[^\n]*|/\*.*?\*/", re.DOTALL)
_REGEX = re.compile(rb"/(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*+\])++/")
_TEMPLATE_TEXT = re.compile(rb"(?:[^`\\$]|\\.|\$(?!\{))*+", re.DOTALL)
_OPERATOR_WORD = re.compile(
    rb"(?<![\w$.])(?:return|typeof|instanceof|in|of|new|delete|void|throw|case|default|do|else"
    rb"|yield|await)$"
)
_CONDITION_WORD = re.compile(rb"(?<![\w$.])(?:if|while|for|with)\s*$")
_TAG_OPEN = re.compile(rb"<(?:[A-Za-z_$][\w$.:-]*(?:<(?:[^<>]|<[^<>]*>)*+>)?|(?=>))")
_TAG_WORDS = re.compile(rb"""(?:[\s\w$.:=-]|"[^"]*"|'[^']*'|//[^\n]*|/\*.*?\*/)*+""", re.DOTALL)
_TAG_TEXT = re.compile(rb"[^<>{}]*")
_TAG_CLOSE = re.compile(rb"</\s*[\w$.:-]*\s*>")
_MAX_FAULTS = 200  # each can cost a search to the end of the file


class Lexer:
    def __init__(self, source: bytes, *, jsx: bool) -> None:
        self._source = source
        self._stops = (_STOP_JSX, _STOP_NESTED_JSX) if jsx else (_STOP, _STOP_NESTED)
        self._not_elements: set[int] = set()
        self.mask = bytearray(source)
        self.faults: list[tuple[int, str]] = []  # offset and cause

    def scan(self, start: int, *, nested: bool = False) -> int | None:
        """Masks up to the end or, if `nested`, up to the closing brace, and says where that is."""
        try:
            return self._code(start, nested=nested)
        except RecursionError:
            self.faults.append((start, "templates or elements are nested too deeply"))
            return None

    def _code(self, at: int, *, nested: bool) -> int | None:
        depth = 0
        while stop := self._stops[nested].search(self._source, at):
            if len(self.faults) > _MAX_FAULTS:
                break
            at, token = stop.start(), stop[0]
            if token == b"/":
                at = self._slash(at)
            elif token == b"`":
                at = self._template(at)
            elif token == b"<":
                at = (self._expects_operand(at) and self._element(at)) or at + 1
            elif token in b"{}":
                depth += 1 if token == b"{" else -1
                at += 1
                if depth < 0:
                    return at
            else:
                at = self._string(at)
        return None if nested else len(self._source)

    def _hide(self, start: int, end: int, filler: bytes = b"_") -> None:
        self.mask[start:end] = filler * (end - start)

    def _unterminated(self, start: int, what: str) -> int:
        # What follows is read as code, since an import too many is the smaller harm.
        self.faults.append((start, f"a {what} is never closed"))
        return start + 1

    def _string(self, start: int) -> int:
        match = _STRING.match(self._source, start)
        if match is None:
            return self._unterminated(start, "string")
        self._hide(start + 1, match.end() - 1)
        return match.end()

    def _slash(self, start: int) -> int:
        if match := _COMMENT.match(self._source, start):
            self._hide(start, match.end(), b" ")
            return match.end()
        if self._source.startswith(b"/*", start):
            return self._unterminated(start, "comment")
        if self._expects_operand(start) and (match := _REGEX.match(self._source, start)):
            self._hide(start, match.end())
            return match.end()
        return start + 1

    def _template(self, start: int) -> int:
        at: int | None = start + 1
        while at is not None and (text := _TEMPLATE_TEXT.match(self._source, at)):
            end = text.end()
            if not self._source.startswith((b"`", b"${"), end):
                break
            self._hide(at, end)
            if self._source.startswith(b"`", end):
                return end + 1
            at = self._code(end + 2, nested=True)
        resume = self._unterminated(start, "template literal")
        return at or max(resume, len(self._source))

    def _expects_operand(self, at: int) -> bool:
        """Whether a `/` here starts a regular expression, and a `<` may start an element."""
        mask = self.mask
        while at and mask[at - 1] in b" \t\n":
            at -= 1
        before = bytes(mask[max(at - 12, 0) : at])
        if before.endswith((b"++", b"--")):
            return False
        if before.endswith(b"!"):  # Attached to an operand, it asserts that it is not null.
            return re.search(rb"[\w$)\]]!$", before) is None
        if before.endswith(b")"):
            return self._closes_condition(at - 1)
        return (
            not before
            or before[-1] in b"([{},;:?=+-*%&|^~<>"
            or bool(_OPERATOR_WORD.search(before))
        )

    def _closes_condition(self, close: int) -> bool:
        depth = 0
        for at in range(close, max(close - 2000, -1), -1):
            depth += (self.mask[at] == ord(")")) - (self.mask[at] == ord("("))
            if depth == 0:
                return bool(_CONDITION_WORD.search(self.mask, max(at - 12, 0), at))
        return False

    def _element(self, start: int) -> int | None:
        """Returns the end of the JSX element here.

        None leaves no trace: `<T>(x) => x` is not one.
        """
        if start in self._not_elements:
            return None
        faults = len(self.faults)
        end, complete = self._opening_tag(start)
        if complete and not self._source.endswith(b"/>", start, end):
            end, complete = self._children(end)
        if complete:
            self._hide(end - 1, end)  # What follows an element follows an operand.
            return end
        self._not_elements.add(start)
        self.mask[start:end] = self._source[start:end]
        del self.faults[faults:]
        return None

    def _opening_tag(self, start: int) -> tuple[int, bool]:
        name = _TAG_OPEN.match(self._source, start)
        if name is None:
            return start, False
        at = self._text_and_expressions(name.end(), _TAG_WORDS)
        for close in (b"/>", b">"):
            if self._source.startswith(close, at):
                return at + len(close), True
        return at, False

    def _children(self, at: int) -> tuple[int, bool]:
        while True:
            at = self._text_and_expressions(at, _TAG_TEXT)
            if close := _TAG_CLOSE.match(self._source, at):
                self._hide(at, close.end())
                return close.end(), True
            end = self._element(at)
            if end is None:
                return at, False
            at = end

    def _text_and_expressions(self, at: int, pattern: re.Pattern[bytes]) -> int:
        while text := pattern.match(self._source, at):
            self._hide(at, text.end())
            if not self._source.startswith(b"{", text.end()):
                return text.end()
            at = self._code(text.end() + 1, nested=True) or len(self._source)
        return at
