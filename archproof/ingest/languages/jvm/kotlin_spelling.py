"""Respells valid Kotlin that the grammar rejects, without changing the names in it."""

from archproof.ingest.languages.names.lexing import CHARACTER, Lexis


def _inside(quote: bytes) -> bytes:
    hole = rb"(?P<hole>\${%d}\{)" % (quote.count(b"$") or 1)
    return hole + (rb'|(?P<end>"{3,})' if quote.endswith(b'"""') else rb'|\\.|(?P<end>["\n])')


LEXIS = Lexis(rb'\$*(?:"""|")', _inside, CHARACTER + rb"|`[^`\n]*`", nested_comments=True)


def respelt(source: bytes) -> bytes:
    return source
