"""References to other settings, written as `${KEY}` or `${KEY:default}`. They may be nested."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_BRACE = re.compile(r"\$?\{|\}")
_SHELL_REFERENCE = re.compile(r"\$\{(\w+)(?::?[-=]|(:?\?[^{}]*+))|\$([A-Z_][A-Z0-9_]*+)(?![a-z])")


class Placeholder(NamedTuple):
    key: str
    default: str | None = None

    def __str__(self) -> str:
        return f"${{{self.key}}}" if self.default is None else f"${{{self.key}:{self.default}}}"


def pieces_of(text: str) -> Iterator[str | Placeholder]:
    """The text in order, with its outermost references. One that never closes is plain text."""
    depth = start = end = 0
    for brace in _BRACE.finditer(text) if "${" in text else ():
        if depth == 0 and brace[0] == "${":
            depth, start = 1, brace.start()
        elif depth:
            depth += -1 if brace[0] == "}" else 1
            if depth == 0:
                key, colon, default = text[start + 2 : brace.start()].partition(":")
                yield text[end:start]
                yield Placeholder(key.strip(), default if colon else None)
                end = brace.end()
    yield text[end:]


def with_defaults(template: str) -> str:
    """The text that holds if no setting is given. It is empty if a setting has no default."""
    parts = [
        piece if isinstance(piece, str) else piece.default and with_defaults(piece.default)
        for piece in pieces_of(template)
    ]
    return "" if None in parts else "".join(map(str, parts))


def from_shell(text: str) -> str:
    """Respells a shell's `$KEY`, `${KEY:-default}` and `${KEY:?message}`."""

    def respelled(match: re.Match[str]) -> str:
        return f"${{{match[3]}}}" if match[3] else f"${{{match[1]}{'' if match[2] else ':'}"

    return _SHELL_REFERENCE.sub(respelled, text)
