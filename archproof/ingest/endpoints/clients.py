"""Whether a file uses a client of any kind. Every check asks, so this is kept very cheap."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from archproof.ingest.analysis import Reader
from archproof.ingest.endpoints import unread
from archproof.ingest.endpoints.frameworks import sign_words, signs_in
from archproof.ingest.languages import BY_SUFFIX, suffix_of
from archproof.ingest.syntax import normalised
from archproof.model.facts import CALL_KINDS, Gap

_WORDS_ONLY = bytes(b if b > 127 or chr(b).isalnum() or b == ord("_") else 32 for b in range(256))


class Clients(NamedTuple):
    has_sign: bool  # of a client whose calls can be read
    unread_uses: Sequence[unread.Use]

    def gaps(self, path: str) -> tuple[Gap, ...]:
        """For the clients whose calls cannot be read."""
        if not self.unread_uses:
            return ()
        gaps = unread.gaps_of(BY_SUFFIX[suffix_of(path)].module, path, self.unread_uses)
        return tuple(gap for gap in gaps if gap.could_hide(CALL_KINDS))


def words_in(source: bytes) -> list[bytes]:
    return source.translate(_WORDS_ONLY).split()


@cache
def _telling_words(language: str) -> frozenset[bytes]:
    return sign_words(language).union(unread.library_words(language))


def _read(suffix: str, content: bytes) -> tuple[object, ...]:
    language, source = BY_SUFFIX[suffix].module, normalised(content)
    words = _telling_words(language).intersection(words_in(source))
    has_sign = bool(signs_in(language, source, words, clients_only=True))
    return Clients(has_sign, unread.uses_in(language, source, words, clients_only=True))[:]


CLIENTS = Reader("endpoints-clients", _read)
