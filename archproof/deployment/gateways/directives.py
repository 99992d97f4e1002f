"""The tree of directives that the files of nginx, Apache and Caddy have in common."""

import shlex
from collections.abc import Iterable, Iterator
from typing import NamedTuple

MAX_DEPTH = 40


class Malformed(Exception):
    """The message never quotes the file, which may hold a secret."""

    def __init__(self, line: int | None, reason: str) -> None:
        self.line, self.reason = line, reason


class Directive(NamedTuple):
    name: str
    arguments: list[str]
    file: str
    line: int
    block: list["Directive"]

    @property
    def first(self) -> str:
        return self.arguments[0] if self.arguments else ""


class TreeBuilder:
    def __init__(self, path: str) -> None:
        self._open = [Directive("", [], path, 1, [])]

    def add(self, words: list[str], line: int, opens_block: bool = False) -> None:
        directive = Directive(words[0] if words else "", words[1:], self._open[0].file, line, [])
        self._open[-1].block.append(directive)
        if opens_block:
            self._open.append(directive)
        if len(self._open) > MAX_DEPTH:
            raise Malformed(line, "it is nested too deeply")

    def close(self, line: int) -> None:
        if len(self._open) == 1:
            raise Malformed(line, "a block ends that did not start")
        self._open.pop()

    def finish(self) -> list[Directive]:
        if len(self._open) > 1:
            raise Malformed(self._open[-1].line, "a block does not end")
        return self._open[0].block


def named(directives: Iterable[Directive], *names: str) -> list[Directive]:
    return [directive for directive in directives if directive.name in names]


def descendants(directives: Iterable[Directive]) -> Iterator[Directive]:
    for directive in directives:
        yield directive
        yield from descendants(directive.block)


def words_of(line: str) -> list[str]:
    """A backslash stays, since regular expressions need it."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.escape, lexer.commenters, lexer.quotes = True, "", "", '"'
    try:
        return list(lexer)
    except ValueError:  # A quotation goes on in the next line, as no route's does.
        return line.split()
