"""Text for people to read."""

import re

_CONTROL = "[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def printable(text: str) -> str:
    """`text` with control characters escaped, so that it cannot steer a terminal."""
    if text.isprintable():  # nearly always, and then the pattern need not even be compiled
        return text
    return re.sub(_CONTROL, lambda match: ascii(match[0])[1:-1], text)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
