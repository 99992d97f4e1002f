"""A repository's own text in Markdown, where it must stay text."""

import re
from collections.abc import Iterable

from archproof.model.text import printable

MOST_ROWS = 200  # GitHub drops a step's summary above 1 MiB.
_LONGEST_CELL = 200


def code(text: str) -> str:
    """In a code span, a repository's text cannot become a link, a mention or HTML."""
    shown = printable(text)[:_LONGEST_CELL]
    fence = "`" * (max(map(len, re.findall("`+", shown)), default=0) + 1)
    return f"{fence} {shown} {fence}" if shown else ""


def row(cells: Iterable[str]) -> str:
    """A table ends a cell at a bar even within code."""
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"
