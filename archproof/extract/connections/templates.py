"""The host and the database in a connection string of which settings give some parts.

Nothing else of the string is kept, so no credential is.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from archproof.extract.endpoints.evaluation.texts import Pieces, holes, known_parts
from archproof.extract.endpoints.evaluation.values import Unknown
from archproof.formats.addresses import NetworkAddress, addresses_in

_MARK = re.compile(r"zq(\d+)qz")
_LEADING_MARKS = re.compile(r"(?:zq\d+qz)*")
_BEFORE_PORT = re.compile(r"(?i)(?::|port ?=)$")
_NO_ADDRESS = re.compile(
    r"(?i)driver|dialect|user(name)?$|pass|pwd|secret$|token|topic|queue$|key$|port$"
)
_NAME = re.compile(r"[\w.-]{1,128}")


class Part(NamedTuple):
    """A host or a database."""

    text: str | None = None  # where a setting gives it, its default
    settings: tuple[str, ...] = ()


class Target(NamedTuple):
    host: Part = Part()
    database: Part = Part()
    scheme: str = ""
    port: int | None = None


def targets_in(pieces: Pieces) -> Iterator[Target]:
    """Gives at least one. The parser is shown a mark for each hole, to learn what it stands for."""
    unknowns = holes(pieces)
    marked = addresses_in(_with_marks(pieces))
    if unknowns and pieces[0] is unknowns[0] and _is_whole(unknowns[0], marked):
        # A setting replaces the whole string, and what follows it is its default.
        first = unknowns[0]
        if not first.env:
            yield Target()
            return
        for default in targets_in(pieces[1:]) if first.is_optional else [Target()]:
            yield default._replace(
                host=default.host._replace(settings=(first.env, *default.host.settings)),
                database=default.database._replace(
                    settings=(first.env, *default.database.settings)
                ),
            )
        return
    for address in marked:
        host, database = _part(address.host, unknowns), _part(address.database or "", unknowns)
        yield Target(host, database, address.scheme, address.port)
    if not marked:
        scheme = re.match(r"(?:jdbc:|r2dbc:)?([\w+]+):", "".join(known_parts(pieces[:1])))
        yield Target(scheme=scheme[1].lower() if scheme and "sqlite" in scheme[1] else "")


def name_in(pieces: Pieces) -> Part:
    """Reads an option that holds only the name of a database."""
    return _part(_with_marks(pieces), holes(pieces))


def _is_whole(first: Unknown, marked: list[NetworkAddress]) -> bool:
    """A string may also start with its host, its scheme or its user."""
    is_host = any(address.host.startswith("zq0qz") for address in marked)
    return not is_host and not _NO_ADDRESS.search(first.env or first.name)


def _with_marks(pieces: Pieces) -> str:
    text, count = "", 0
    for piece in pieces:
        if isinstance(piece, str):
            text += piece
            continue
        if not _BEFORE_PORT.search(text):
            text += f"zq{count}qz"
        elif not piece.is_optional:
            text += "${PORT}"
        count += 1
    return text


def _part(text: str, unknowns: list[Unknown]) -> Part:
    """A part is known if it is a literal, or if it is settings that fall back on a literal."""
    default = _LEADING_MARKS.sub("", text, count=1)
    inside = [unknowns[int(mark)] for mark in _MARK.findall(text) if int(mark) < len(unknowns)]
    with_fallback = inside if default else inside[:-1]
    if _MARK.search(default) or not all(hole.is_optional for hole in with_fallback):
        return Part()
    if not all(hole.env and not _NO_ADDRESS.search(hole.env) for hole in inside):
        return Part()
    return Part(default if _NAME.fullmatch(default) else None, tuple(hole.env for hole in inside))
