"""Reads and changes the parts of a URL that has holes. A change drops the query."""

import re
from collections.abc import Iterator
from typing import Literal

from archproof.extract.endpoints.evaluation.alternatives import either
from archproof.extract.endpoints.evaluation.texts import Pieces, expand, holes
from archproof.extract.endpoints.evaluation.values import UNKNOWN, Text, Unknown, Value

Part = Literal["scheme", "host", "port", "path"]
_Parts = dict[str, Value]

_HOLE, _OPTIONAL = "\0", "\1"
# Without `//`, the leading holes are a base: they stand for the host, and may hide a prefix.
_URL = re.compile(
    r"(?P<setting>\x01*)(?:(?:(?P<scheme>[\w+\0\x01-]*):)?//(?P<host>(?:[^/?#]*@)?[^/?#:]*)"
    r"(?::(?P<port>[^/?#]*))?|(?P<base>[\0\x01]*))(?P<path>[^?#]*)"
)


def _splits(url: Value) -> Iterator[_Parts]:
    for pieces in expand(url):
        yield _split(pieces)


def _split(pieces: Pieces) -> _Parts:
    text = "".join(map(_placeholder, pieces))
    unknowns, match = iter(holes(pieces)), _URL.match(text)
    assert match  # Every part is optional.
    return {
        name: Text(
            tuple(
                next(unknowns) if chunk in (_HOLE, _OPTIONAL) else chunk
                for chunk in re.findall(r"[\0\x01]|[^\0\x01]+", written)
            )
        )
        for name, written in match.groupdict().items()
        if written
    }


def _placeholder(piece: str | Unknown) -> str:
    if isinstance(piece, str):
        return piece.replace(_HOLE, "").replace(_OPTIONAL, "")
    return _OPTIONAL if piece.is_optional else _HOLE


def _joined(parts: _Parts) -> Value:
    origin: tuple[Value, ...] = (parts["base"],) if "base" in parts else ()
    if "host" in parts or ("scheme" in parts and not origin):
        port = (":", parts["port"]) if "port" in parts else ()
        origin = (parts.get("scheme", "http"), "://", parts.get("host", UNKNOWN), *port)
    path = (*["/"] * bool(origin), parts["path"]) if "path" in parts else ()
    return Text((parts.get("setting", ""), *origin, *path))


def origin_of(url: Value) -> Value:
    return with_part(url, "path", "")


def path_of(url: Value) -> Value:
    return either(parts.get("path", "") for parts in _splits(url))


def with_part(url: Value, part: Part, value: Value) -> Value:
    # A scheme such as `https:` is written with its colon in a browser.
    value = value.removesuffix(":") if part == "scheme" and type(value) is str else value
    return either(_joined(parts | {part: value}) for parts in _splits(url))


def with_segments(url: Value, *segments: Value) -> Value:
    added = tuple(part for segment in segments for part in ("/", segment))
    return either(
        _joined(parts | {"path": Text((parts.get("path", ""), *added))}) for parts in _splits(url)
    )
