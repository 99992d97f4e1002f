"""Text to tokens. Bad characters become tokens too, so the parser can say what it expected."""

import re
from typing import NamedTuple, cast

from archproof.spec.problems import Problems
from archproof.spec.tokens import Source, Token, TokenKind

# A string may span lines, but only if its last quote looks like the end of something. Otherwise
# one forgotten quote would turn the rest of the file inside out.
_TOKEN = re.compile(
    r"""
      (?P<blank>   \s+ | //[^\r\n]* )
    | (?P<import>  import [ \t]+ (?P<path> "[^"\r\n]*" ) )
    | (?P<word>    [A-Za-z_][A-Za-z0-9_]*+ (?! -?\w ) )
    | (?P<string>  "[^"\r\n]*" | "[^"]*" (?= [\s;,)}] | -> | // | \Z ) )
    | (?P<number>  -?[0-9][0-9A-Za-z.]* )
    | (?P<symbol>  -> | [=!<>]= | [{}()\[\]:;,|.<>@*=] )
    | (?P<comment> (?<!\S) (?: \#[^\r\n]* | /\* .*? (?: \*/ | \Z ) ) )
    | (?P<unclosed> "[^\r\n]* )
    | (?P<invalid> '[^'\r\n]*' | \w+ (?: -\w+ )* | . )
    """,
    re.VERBOSE | re.DOTALL,
)
_REST_OF_IMPORT_LINE = re.compile(r"[ \t]*(?://|[\r\n]|\Z)")


class Lexed(NamedTuple):
    tokens: list[Token]  # the last is of the kind "end"
    imports: list[Token]  # their paths; an import may stand anywhere, so the parser never sees it


def lex(source: Source, problems: Problems) -> Lexed:
    text = source.text
    tokens: list[Token] = []
    imports: list[Token] = []
    starts_line = True
    for match in _TOKEN.finditer(text):
        kind, written = match.lastgroup, match[0]
        if kind == "blank":
            starts_line = starts_line or "\n" in written or "\r" in written
        elif kind == "comment":
            opener = Token("invalid", "#" if written[0] == "#" else "/*", match.start(), source)
            problems.error(opener, f"{opener} does not start a comment", "use '//'")
        elif kind == "import":
            path = Token("string", match["path"], match.start("path"), source)
            if starts_line and _REST_OF_IMPORT_LINE.match(text, match.end()):
                imports.append(path)
            else:
                tokens += (Token("word", "import", match.start(), source, starts_line), path)
                starts_line = False
        else:
            tokens.append(Token(cast(TokenKind, kind), written, match.start(), source, starts_line))
            starts_line = False
    tokens.append(Token("end", "", len(text), source, True))
    return Lexed(tokens, imports)
