"""Runs patterns with RE2: a user's so that it cannot stall a check, and our own for speed."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

_LONGEST = 2_000
_BYTES_WORTH_RE2 = 300_000
_bytes_searched = 0


def compiled(pattern: str) -> Any | None:
    """For a user's pattern. RE2 takes linear time, and refuses look-arounds and back-references."""
    return _with_re2(pattern) if len(pattern) <= _LONGEST else None


def matches_in(source: bytes, pattern: str) -> Iterator[int]:
    """Yields where one of archproof's own patterns matches in UTF-8 text.

    Python tries most patterns at every position. RE2 is many times quicker, but a small check would
    spend more on loading it than it saves.
    """
    global _bytes_searched
    _bytes_searched += len(source)
    engine = (_bytes_searched > _BYTES_WORTH_RE2 and _with_re2(pattern)) or _with_python(pattern)
    return (match.start() for match in engine.finditer(source))


def is_found(source: bytes, pattern: str) -> bool:
    return next(matches_in(source, pattern), None) is not None


@lru_cache(maxsize=4096)
def _with_re2(pattern: str) -> Any | None:
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except (re2.error, UnicodeError):
        return None


@cache
def _with_python(pattern: str) -> re.Pattern[bytes]:
    return re.compile(pattern.encode())
