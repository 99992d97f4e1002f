"""One module for each framework, with its `rules`. signs.toml registers them."""

import re
import tomllib
from collections.abc import Mapping, Set
from functools import cache
from pathlib import Path


@cache
def registered() -> Mapping[str, list[dict[str, str]]]:
    return tomllib.loads(Path(__file__).with_name("signs.toml").read_text("utf-8"))


@cache
def _signs(family: str) -> list[tuple[str, frozenset[bytes], re.Pattern[bytes]]]:
    return [
        (
            module,
            frozenset(sign.get("words", "").encode().split()),
            re.compile(sign.get("pattern", "").encode()),
        )
        for module, signs in registered().items()
        for sign in signs
        if family in sign.get("families", family).split()
    ]


def signs_in(family: str, source: bytes, words: Set[bytes]) -> tuple[str, ...]:
    found = (
        module
        for module, wanted, pattern in _signs(family)
        if not (wanted and wanted.isdisjoint(words)) and pattern.search(source)
    )
    return tuple(dict.fromkeys(found))
