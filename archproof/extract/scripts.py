"""Programs that only their first line shows to be code, such as `bin/migrate`.

A file's language is known by its suffix, so these are not read. A verdict must say so.
"""

import re
from collections.abc import Iterator, Sequence

from archproof.extract.summaries import Summary, summarise
from archproof.languages.analysis import Reader
from archproof.model.facts import Gap
from archproof.source import Source
from archproof.source.cache import SummaryCache

_FIRST_LINE = (
    rb"#![^\n]{0,200}?\b(python|pypy|uv|node|nodejs|ts-node|tsx|deno|bun|java|jbang|kotlin"
    rb"|dotnet|swift|cargo|rust-script|ruby|perl|php)[\d.]*(?:\s|$)"
)


def _interpreter(suffix: str, content: bytes) -> str | None:
    match = re.match(_FIRST_LINE, content)
    return match[1].decode() if match else None


_INTERPRETERS = Reader("interpreter", _interpreter)


def unread_scripts(source: Source, paths: Sequence[str], cache: SummaryCache) -> Iterator[Gap]:
    """A gap for each script among these files, which have no suffix.

    A file that cannot be read gives none, since it is most likely a built program.
    """
    for path, summary in sorted(summarise(_INTERPRETERS, source, paths, cache).items()):
        if isinstance(summary, Summary) and summary.value:
            message = f"Not read: this {summary.value} script has no suffix"
            yield Gap("unsupported_language", path, None, message)
