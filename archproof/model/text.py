"""Bytes to text, and text that is safe to show."""

import json
import re

_CONTROL = "[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]"


def decode(content: bytes, encoding: str = "utf-8-sig") -> str:
    """The text of a file, without its byte-order mark. Undecodable bytes become U+FFFD."""
    found = json.detect_encoding(content)  # UTF-16 and UTF-32, by a mark or by their zero bytes
    return content.decode(encoding if found.startswith("utf-8") else found, "replace")


def printable(text: str) -> str:
    """`text` with control characters escaped, so that it cannot steer a terminal."""
    if text.isprintable():  # nearly always, and then the pattern need not even be compiled
        return text
    return re.sub(_CONTROL, lambda found: ascii(found[0])[1:-1], text)


def counted(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
