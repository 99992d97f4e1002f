"""What each language yields and misses, from its package's `support.toml`. No grammar is loaded."""

import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from archproof.languages import LANGUAGES, UNREAD_BY_SUFFIX, Language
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
    return tuple(map(_description, LANGUAGES))


def _description(language: Language) -> Support:
    path = Path(__file__).parent / language.family.name / "support.toml"
    table = tomllib.loads(path.read_text("utf-8"))[language.name]
    return Support(
        name=language.name,
        suffixes=language.suffixes,
        resolves=table["resolves"],
        drivers=language.ecosystem,
        technologies=tuple(sorted(driver_table(language.ecosystem).technologies - {""})),
        page=table["page"],
        blind_spots=tuple(table["blind_spots"]),
    )


def unread() -> dict[str, list[str]]:
    """Returns the languages whose files a verdict counts as skipped, each with its suffixes."""
    by_language: dict[str, list[str]] = {}
    for suffix, name in UNREAD_BY_SUFFIX.items():
        by_language.setdefault(name, []).append(suffix)
    return by_language
