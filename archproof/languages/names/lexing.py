"""Tells code from comments and strings without a grammar, and splits `#if` branches."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import NamedTuple

CHARACTER = rb"'(?:\\.[^'\n]{0,8}|[^'\\\n]{1,4})'"
MAX_VARIANTS = 24  # of one file, past which the rest of its `#if` branches are a gap
_BLANKS = bytes(10 if byte == 10 else 32 for byte in range(256))
_COMMENT_MARK = re.compile(rb"/\*|\*/")
_DIRECTIVE = re.compile(rb"^[ \t]*#[ \t]*(if|elif|elseif|else|endif)\b.*", re.M)


class Lexis(NamedTuple):
    quote: bytes  # a pattern for what opens a string
    # From what opened a string, a pattern for its escapes, its `end` and any `hole` for code.
    inside: Callable[[bytes], bytes]
    atoms: bytes = CHARACTER  # a pattern for tokens that may hold a quote or a bracket
    nested_comments: bool = False


class Code(NamedTuple):
    text: bytes  # the source, with spaces for its comments and strings
    unbalanced: int | None  # the offset of a bracket, string or comment that has no other end


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def blank(text: bytes) -> bytes:
    return text.translate(_BLANKS)


def code_of(source: bytes, lexis: Lexis) -> Code:
    text, tokens = bytearray(source), _tokens(lexis)
    # Each open bracket, and for a hole the string that goes on after it.
    brackets: list[tuple[int, re.Pattern[bytes] | None]] = []
    faults: list[int] = []
    position = 0
    while token := tokens.search(source, position):
        start, position = token.span()
        string = None
        if token.lastgroup == "open":
            brackets.append((start, None))
            continue
        if token.lastgroup == "close":
            if not brackets:
                faults.append(start)
            if not brackets or (string := brackets.pop()[1]) is None:
                continue
        elif token.lastgroup == "quote":
            string = re.compile(lexis.inside(token[0]), re.S)
        elif token.lastgroup == "comment":
            if (end := comment_end(source, position, lexis.nested_comments)) is None:
                faults.append(start)
            position = end or len(source)
        elif token[0].lstrip().startswith(b"#"):
            continue
        if string is not None:
            stop = next(
                (match for match in string.finditer(source, position) if match.lastgroup), None
            )
            position = stop.end() if stop else len(source)
            if stop is None or stop[0] == b"\n":
                faults.append(start)
            elif stop.lastgroup == "hole":
                brackets.append((stop.start(), string))
        text[start:position] = blank(source[start:position])
    return Code(bytes(text), min([*faults, *(start for start, _ in brackets)], default=None))


@cache
def _tokens(lexis: Lexis) -> re.Pattern[bytes]:
    return re.compile(
        rb"//.*|(?P<comment>/\*)|(?P<quote>%b)|%b|(?P<open>[{(])|(?P<close>[})])"
        % (lexis.quote, lexis.atoms),
        re.M,
    )


def comment_end(source: bytes, position: int, nested: bool) -> int | None:
    if not nested:
        end = source.find(b"*/", position)
        return end + 2 if end >= 0 else None
    depth = 1
    for mark in _COMMENT_MARK.finditer(source, position):
        depth += 1 if mark[0] == b"/*" else -1
        if not depth:
            return mark.end()
    return None


@dataclass
class _Branch:
    start: int
    end: int
    groups: list[list["_Branch"]] = field(default_factory=list)
    done: bool = False  # it and every branch in it were in some variant


def variants(source: bytes, lexis: Lexis) -> Iterator[bytes]:
    """Yields copies of the source with one branch of each `#if`, until every branch was in one.

    A directive may cut a declaration anywhere, so no grammar can parse the branches side by side.
    """
    if not _DIRECTIVE.search(source):
        yield source
        return
    plain = bytearray(source)
    path = [whole := _Branch(0, len(source))]
    for directive in _DIRECTIVE.finditer(code_of(source, lexis).text):
        start, end = directive.span()
        plain[start:end] = blank(source[start:end])
        if directive[1] == b"if":
            path[-1].groups.append([])
        elif len(path) == 1:
            continue
        else:
            path.pop().end = start
        if directive[1] != b"endif":
            path[-1].groups[-1].append(branch := _Branch(end, len(source)))
            path.append(branch)
    while not whole.done:
        text = plain.copy()
        _choose(whole, text)
        yield bytes(text)


def _choose(branch: _Branch, text: bytearray) -> None:
    for group in branch.groups:
        chosen = next((option for option in group if not option.done), group[-1])
        _choose(chosen, text)
        for option in group:
            if option is not chosen:
                text[option.start : option.end] = blank(bytes(text[option.start : option.end]))
    branch.done = all(option.done for group in branch.groups for option in group)
