"""The uses of libraries whose endpoints are not read. unread.toml lists them."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Set
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from archproof.formats.regexes import matches_in
from archproof.languages.nodes import line_at
from archproof.model.facts import Gap, GapKind

Use = tuple[int, int]  # a library's position among those of its language, and a line

_ROLES: dict[str, tuple[GapKind, str]] = {
    "server": ("unsupported_server", "What it serves"),
    "client": ("unsupported_client", "What it calls"),
    "broker": ("unsupported_broker", "What it sends and receives"),
}
# Before a match, on its line: a comment, an example, or an import that only names types.
_NO_USE = re.compile(rb"^\s*(?:/?\*|#(?![\[!])|>>>|import type\b)|(?<!:)//")


class _Library(NamedTuple):
    name: str
    role: str
    words: frozenset[bytes]  # a file that uses it has one of these, unless there are none
    patterns: list[str]
    path: str = ""
    parts: tuple[bytes, ...] = ()  # every match has them all, and they are far quicker to look for


@cache
def _tables() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("unread.toml").read_text("utf-8"))


def listed() -> Mapping[str, Mapping[str, Mapping[str, Any]]]:
    """Returns the libraries by language and role."""
    return {language: roles for language, roles in _tables().items() if language != "imports"}


@cache
def _libraries(language: str) -> list[_Library]:
    return [
        library
        for role, table in listed().get(language, {}).items()
        for name, entry in table.items()
        for library in _ways_to_use(language, name, role, entry)
    ]


def _ways_to_use(language: str, name: str, role: str, entry: Any) -> Iterator[_Library]:
    if isinstance(entry, dict):
        words = entry.get("words", "").split()
        pattern = entry.get("pattern", rf"\b(?:{'|'.join(words)})\b" if words else "")
        yield _Library(
            name, role, frozenset(map(str.encode, words)), [pattern], entry.get("path", "")
        )
        return
    for module in entry.split():
        parent, _, last = map(re.escape, module.rpartition("."))
        patterns = [
            template.format(module=re.escape(module), parent=parent, last=last)
            for template in _tables()["imports"][language]
            if parent or "{parent}" not in template
        ]
        parts = tuple(re.findall(rb"\w+", module.encode()))
        longest = max(parts, key=len)  # and so, most likely, the rarest
        yield _Library(name, role, frozenset([longest]), patterns, parts=parts)


@cache
def _by_word(language: str) -> Mapping[bytes, list[int]]:
    positions = defaultdict(list)
    for position, library in enumerate(_libraries(language)):
        for word in library.words or [b""]:
            positions[word].append(position)
    return dict(positions)


def library_words(language: str) -> Set[bytes]:
    return _by_word(language).keys()


def uses_in(
    language: str, source: bytes, words: Set[bytes], clients_only: bool = False
) -> list[Use]:
    """The first use of each library that this content shows."""
    by_word, uses = _by_word(language), []
    for position in sorted({index for word in by_word.keys() & words for index in by_word[word]}):
        library = _libraries(language)[position]
        is_wanted = not (clients_only and library.role == "server")
        if not (is_wanted and all(part in source for part in library.parts)):
            continue
        firsts = (_first(pattern, source) for pattern in library.patterns)
        if starts := [start for start in firsts if start is not None]:
            uses.append((position, line_at(source, min(starts))))
    return uses


def _first(pattern: str, source: bytes) -> int | None:
    for start in matches_in(source, f"(?m){pattern}"):
        nearby = source[max(0, start - 200) : start]  # A minified file is one long line.
        if not _NO_USE.search(nearby.rpartition(b"\n")[2]):
            return start
    return None


def gaps_of(language: str, path: str, uses: Iterable[Use]) -> list[Gap]:
    by_path_alone = [(position, 1) for position in _by_word(language).get(b"", ())]
    gaps: dict[tuple[str, str], Gap] = {}
    for position, line in sorted([*uses, *by_path_alone], key=lambda use: use[1]):
        name, role, _, _, wanted, _ = _libraries(language)[position]
        if re.search(wanted, path):
            kind, what = _ROLES[role]
            gap = Gap(kind, path, line, f"{what} through {name} is not read")
            gaps.setdefault((name, role), gap)
    return list(gaps.values())
