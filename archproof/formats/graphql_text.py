"""Finds the definitions of GraphQL types, in a schema file or in the strings of any language."""

import re
from typing import TYPE_CHECKING, NamedTuple

from archproof.formats.errors import error_at

if TYPE_CHECKING:
    from graphql import DocumentNode

SCHEMA_SUFFIXES = (".graphql", ".graphqls", ".gql", ".sdl")
INSERTED = "__inserted"  # stands for a part of an operation that is known only at run time
_DEFINITION = (
    r"(?:extend\s+)?(?:(?:type|input|interface|enum)\s+\w+(?:\s*[{@]|\s+implements\b)"
    r"|union\s+\w+\s*[=@]|scalar\s+[A-Z]\w*|schema\s*[{@]|directive\s+@)"
)
_SIGN = re.compile(rf"\b{_DEFINITION}")
# What may stand before the first definition: comments, descriptions, and inserted text.
_LEAD = (
    r"(?:\s++|\\n|\\$|\#[^\n]{0,500}+|\$\{[^{}\n]{0,200}\}"
    r'''|"""(?s:.){0,2000}?"""|"[^"\n]{0,500}"\s*\n){0,200}+'''
)
_STRING = re.compile(
    rf"""(?P<quote>`|\"\"\"|'''|["'])(?={_LEAD}{_DEFINITION})"""
    r"""(?P<text>(?s:\\.|(?!(?P=quote)).)*+)(?P=quote)""",
    re.MULTILINE,
)
PLACEHOLDER = re.compile(r"\$\{[^{}\n]*\}")
_SURELY_A_SCHEMA = re.compile(r"\btype\s+(?:Query|Mutation|Subscription)\b|#graphql")
_TAG = re.compile(r"(?:gql|graphql|GraphQL \*/|buildSchema)\s*\(?\s*$")


class Source(NamedTuple):
    path: str
    line: int  # of the file, at which the text starts
    text: str
    document: "DocumentNode"


def may_hold_schema(text: str) -> bool:
    """A cheap test, so that most files never load the parser."""
    return bool(_SIGN.search(text))


def schema_sources(path: str, text: str, is_code: bool) -> list[Source]:
    """In code, a string that does not parse is an error only if it is clearly meant as a schema."""
    strings = [(1, text, True)]
    if is_code:
        strings = [
            (
                text.count("\n", 0, match.start()) + 1,
                _unescaped(match["text"]),
                bool(
                    _SURELY_A_SCHEMA.search(match["text"])
                    or _TAG.search(text, max(match.start() - 20, 0), match.start())
                ),
            )
            for match in _STRING.finditer(text)
        ]
    sources = []
    for line, written, is_meant in strings:
        import graphql

        try:
            sources.append(Source(path, line, written, graphql.parse(written)))
        except graphql.GraphQLError as error:
            if is_meant:
                at = line + (error.locations[0].line - 1 if error.locations else 0)
                raise error_at(path, text, at, f"not valid GraphQL: {error.message}") from None
        except RecursionError:
            raise error_at(path, text, line, "it is nested too deeply") from None
    return sources


def _unescaped(text: str) -> str:
    """Text that is inserted is mostly another string of definitions, which is found by itself."""
    escapes = {"n": " ", "t": " ", "r": "", "\n": "\n", "`": "`", '"': '"', "'": "'"}
    return re.sub(r"(?s)\\(.)", lambda m: escapes.get(m[1], m[0]), PLACEHOLDER.sub("", text))
