"""What each language yields and misses, from its package's `support.toml`. No grammar is loaded."""

import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from archproof.languages import LANGUAGES, UNREAD_BY_SUFFIX
from archproof.languages.driver_tables import driver_table


class Support(NamedTuple):
    name: str
    suffixes: tuple[str, ...]
    resolves: str  # one sentence of Markdown
    drivers: str  # the ecosystem of its driver table
    technologies: tuple[str, ...]  # those of that table's built-in rows
    page: str  # in docs/languages
    blind_spots: tuple[str, ...]  # what gives neither a fact nor a gap


@cache
def supported() -> tuple[Support, ...]:
    """Returns the registered languages that describe themselves."""
    descriptions = []
    for language in LANGUAGES:
        path = Path(__file__).parent / language.family.name / "support.toml"
        tables = tomllib.loads(path.read_text("utf-8")) if path.is_file() else {}
        if table := tables.get(language.name):
            descriptions.append(
                Support(
                    language.name,
                    language.suffixes,
                    table["resolves"],
                    table["drivers"],
                    tuple(sorted(driver_table(table["drivers"]).technologies - {""})),
                    table["page"],
                    tuple(table["blind_spots"]),
                )
            )
    return tuple(descriptions)


def unread() -> dict[str, list[str]]:
    """Returns the languages whose files a verdict counts as skipped, each with its suffixes."""
    by_language: dict[str, list[str]] = {}
    for suffix, name in UNREAD_BY_SUFFIX.items():
        by_language.setdefault(name, []).append(suffix)
    return by_language
