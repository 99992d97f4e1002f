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
    patterns: list[re.Pattern[bytes]]


@cache
def registered() -> Mapping[str, list[dict[str, Any]]]:
    return tomllib.loads(Path(__file__).with_name("signs.toml").read_text("utf-8"))


@cache
def _signs(family: str) -> list[_Sign]:
    return [
        _Sign(module, frozenset(sign.get("words", "").encode().split()), _compiled(sign))
        for module, signs in registered().items()
        for sign in signs
        if family in sign.get("families", family).split()
    ]


def _compiled(sign: Mapping[str, Any]) -> list[re.Pattern[bytes]]:
    written = sign.get("pattern", "")
    return [re.compile(each.encode()) for each in ([written] if type(written) is str else written)]


@cache
def _words(family: str) -> frozenset[bytes]:
    return frozenset(word for sign in _signs(family) for word in sign.words)


def signs_in(family: str, source: bytes, words: Set[bytes]) -> tuple[str, ...]:
    present = _words(family) & words
    found = [
        module
        for module, wanted, patterns in _signs(family)
        if not (wanted and wanted.isdisjoint(present))
        and any(pattern.search(source) for pattern in patterns)
    ]
    return tuple(dict.fromkeys(found))
