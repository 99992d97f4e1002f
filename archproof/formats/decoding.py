"""A file's bytes as text."""

import json


def decode(content: bytes, encoding: str = "utf-8-sig") -> str:
    """The text of a file, without its byte-order mark. Undecodable bytes become U+FFFD."""
    detected = json.detect_encoding(content)  # UTF-16 and UTF-32, by a mark or by their zero bytes
    return content.decode(encoding if detected.startswith("utf-8") else detected, "replace")


def lines_in(content: bytes) -> list[str]:
    """Splits only at the line ends that editors count, which `str.splitlines` goes beyond."""
    return decode(content).replace("\r\n", "\n").replace("\r", "\n").removesuffix("\n").split("\n")
