"""Whether a file uses a client of any kind. Every check asks, so this is kept very cheap."""

from functools import cache
from typing import NamedTuple

from archproof.languages import BY_SUFFIX
from archproof.languages.analysis import Reader
from archproof.languages.syntax import normalised
from archproof.model.facts import CALL_KINDS, GapKind

_WORDS_ONLY = bytes(b if b > 127 or chr(b).isalnum() or b == ord("_") else 32 for b in range(256))


class Clients(NamedTuple):
    has_marker: bool  # of a client whose calls can be read
    unread: list[tuple[GapKind, int, str]]  # the gaps for clients whose calls cannot, less the file


def words_in(source: bytes) -> list[bytes]:
    return source.translate(_WORDS_ONLY).split()


def _read(suffix: str, content: bytes) -> tuple[object, ...]:
    # The tables are loaded only here, so a check that finds every summary cached is spared them.
    from archproof.extract.endpoints import frameworks, unread

    language, source = BY_SUFFIX[suffix].family.name, normalised(content)
    words = _telling_words(language).intersection(words_in(source))
    has_marker = bool(frameworks.frameworks_in(language, source, words, clients_only=True))
    uses = unread.uses_in(language, source, words, clients_only=True)
    gaps = unread.gaps_of(language, suffix, uses) if uses else []
    return has_marker, [(g.kind, g.line, g.message) for g in gaps if g.could_hide(CALL_KINDS)]


@cache
def _telling_words(language: str) -> frozenset[bytes]:
    from archproof.extract.endpoints import frameworks, unread

    return frameworks.marker_words(language).union(unread.library_words(language))


CLIENTS = Reader("endpoints-clients", _read)
