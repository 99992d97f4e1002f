"""C#'s strings and directives."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from archproof.languages.names.lexing import CHARACTER, MAX_VARIANTS, Lexis, variants
from archproof.languages.syntax import normalised, whole_tree
from archproof.source import Unreadable

_FILE_DIRECTIVE = re.compile(rb"^#[:!].*", re.M)


def _inside(quote: bytes) -> bytes:
    dollars, quotes = quote.count(b"$"), quote.count(b'"')
    if quotes >= 3:
        hole = rb"|(?P<hole>\{{%d,})" % dollars if dollars else b""
        return b'(?P<end>"{%d})' % quotes + hole
    end = rb'""|(?P<end>")' if b"@" in quote else rb'\\.|(?P<end>["\n])'
    return end + (rb"|\{\{|(?P<hole>\{)" if dollars else b"")


LEXIS = Lexis(rb'\$*"{3,}|[$@]{0,2}"', _inside, CHARACTER + rb"|^[ \t]*#.*")


def without_file_directives(source: bytes) -> bytes:
    """The grammar does not know `#:package` and `#!`."""
    return _FILE_DIRECTIVE.sub(b"", source)


def trees_of(suffix: str, content: bytes) -> Iterator[tuple[Node, bytes]]:
    """The grammar passes over every branch of an `#if` but the first, and reports no error."""
    for count, text in enumerate(variants(without_file_directives(normalised(content)), LEXIS)):
        if count == MAX_VARIANTS:
            raise Unreadable("it has too many #if branches to read them all")
        yield whole_tree("tree_sitter_c_sharp", text)
