"""One module for each framework, with its `rules`. signs.toml registers them."""

import re
import tomllib
from collections.abc import Mapping, Set
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple


class _Sign(NamedTuple):
    module: str
    words: frozenset[bytes]
    patterns: list[str]
    serves_only: bool


@cache
def registered() -> Mapping[str, list[dict[str, Any]]]:
    return tomllib.loads(Path(__file__).with_name("signs.toml").read_text("utf-8"))


@cache
def _signs(family: str) -> list[_Sign]:
    return [
        _Sign(
            module,
            frozenset(sign.get("words", "").encode().split()),
            [written] if type(written := sign.get("pattern", "")) is str else written,
            sign.get("serves_only", False),
        )
        for module, signs in registered().items()
        for sign in signs
        if family in sign.get("families", family).split()
    ]


@cache
def sign_words(family: str) -> frozenset[bytes]:
    return frozenset(word for sign in _signs(family) for word in sign.words)


def signs_in(
    family: str, source: bytes, words: Set[bytes], clients_only: bool = False
) -> tuple[str, ...]:
    """The modules of which this content shows a sign."""
    present = sign_words(family) & words
    modules = [
        sign.module
        for sign in _signs(family)
        if not (clients_only and sign.serves_only)
        and not (sign.words and sign.words.isdisjoint(present))
        and any(re.search(pattern.encode(), source) for pattern in sign.patterns)
    ]
    return tuple(dict.fromkeys(modules))
