"""Regular expressions that users wrote, which must not be able to stall a check."""

from functools import lru_cache
from typing import Any

_LONGEST = 2_000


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
