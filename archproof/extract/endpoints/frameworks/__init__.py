"""One module for each framework, with its `rules`. markers.toml registers them."""

import tomllib
from collections.abc import Mapping, Set
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from archproof.formats.regexes import is_found


class _Marker(NamedTuple):
    module: str
    words: frozenset[bytes]
    patterns: list[str]
    serves_only: bool


@cache
def registered() -> Mapping[str, list[dict[str, Any]]]:
    return tomllib.loads(Path(__file__).with_name("markers.toml").read_text("utf-8"))


@cache
def _markers(family: str) -> list[_Marker]:
    return [
        _Marker(
            module,
            frozenset(marker.get("words", "").encode().split()),
            [pattern] if type(pattern := marker.get("pattern", "")) is str else pattern,
            marker.get("serves_only", False),
        )
        for module, markers in registered().items()
        for marker in markers
        if family in marker.get("families", family).split()
    ]


@cache
def marker_words(family: str) -> frozenset[bytes]:
    return frozenset(word for marker in _markers(family) for word in marker.words)


@cache
def plain_clients() -> frozenset[str]:
    """The modules that only find requests, and nothing on which another service could rely."""
    return frozenset(
        module
        for module, markers in registered().items()
        if all(marker.get("requests_only") for marker in markers)
    )


def frameworks_in(
    family: str, source: bytes, words: Set[bytes], clients_only: bool = False
) -> tuple[str, ...]:
    """Returns the modules of which this content has a marker."""
    present = marker_words(family) & words
    modules = [
        marker.module
        for marker in _markers(family)
        if not (clients_only and marker.serves_only)
        and not (marker.words and marker.words.isdisjoint(present))
        and any(is_found(source, pattern) for pattern in marker.patterns)
    ]
    return tuple(dict.fromkeys(modules))
