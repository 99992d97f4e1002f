"""Regular expressions that run in linear time, so that none can stall a check."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

_LONGEST = 2_000
_BYTES_WORTH_RE2 = 16_000


@lru_cache(maxsize=1024)
def compiled(pattern: str) -> Any | None:
    """RE2 takes linear time on any pattern. It refuses look-arounds and back-references."""
    import re2

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options) if len(pattern) <= _LONGEST else None
    except (re2.error, UnicodeError):
        return None


def matches_in(source: bytes, pattern: str) -> Iterator[int]:
    """Yields where one of archproof's own patterns matches in UTF-8 text.

    Python tries most patterns at every position. RE2 is many times quicker, once it is loaded.
    """
    engine = (len(source) >= _BYTES_WORTH_RE2 and compiled(pattern)) or _for_bytes(pattern)
    return (match.start() for match in engine.finditer(source))


@cache
def _for_bytes(pattern: str) -> re.Pattern[bytes]:
    return re.compile(pattern.encode())
