"""Prints text for people. Colour and progress need a terminal, and only then is rich imported."""

import json
import os
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, TextIO

from archproof.model.errors import ArchproofError, Diagnostic
from archproof.model.text import counted, printable

if TYPE_CHECKING:
    from rich.progress import Progress

    from archproof.source import parallel

Line = Sequence[str | tuple[str, str]]  # pieces of text, each with a rich style if it has one
_SECONDS_BEFORE_PROGRESS = 0.7
_SECONDS_BETWEEN_REDRAWS = 0.1
_EXCERPT_WIDTH = 120
_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def print_lines(lines: Iterable[Line], stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    pieces = ([(p, "") if isinstance(p, str) else p for p in line] for line in lines)
    safe = [[(printable(text), style) for text, style in line] for line in pieces]
    if stream.isatty() and not os.environ.get("NO_COLOR"):
        from rich.console import Console
        from rich.text import Text

        text = Text("\n").join(Text.assemble(*line) for line in safe)
        Console(file=stream, soft_wrap=True).print(text)
    else:
        plain = "".join("".join(text for text, _ in line) + "\n" for line in safe)
        encoding = stream.encoding or "utf-8"
        stream.write(plain.encode(encoding, "backslashreplace").decode(encoding))


def diff_lines(diff: str) -> Iterator[Line]:
    for line in diff.split("\n")[:-1]:
        yield [(line.removesuffix("\r").expandtabs(4), _DIFF_STYLES.get(line[:1], ""))]


def print_json(value: object) -> None:
    # Indenting is done in Python rather than C, which a program reading a long answer would feel.
    print(json.dumps(value, indent=2 if sys.stdout.isatty() else None))


def print_error(error: ArchproofError) -> None:
    if not error.diagnostics:
        first, *rest = error.message.splitlines() or [""]
        print_lines([[("error: ", "bold red"), first], *([line] for line in rest)], sys.stderr)
        return
    lines = [line for diagnostic in error.diagnostics for line in _diagnostic(diagnostic)]
    total = f"Nothing was checked: {counted(len(error.diagnostics), 'error')} to fix."
    print_lines([*lines, [(total, "bold")]], sys.stderr)


def _diagnostic(diagnostic: Diagnostic) -> Iterator[Line]:
    span, gutter = diagnostic.span, " " * len(str(diagnostic.span.line))
    skipped = max(0, span.column - _EXCERPT_WIDTH + 40)
    excerpt = diagnostic.excerpt.replace("\t", " ")[skipped : skipped + _EXCERPT_WIDTH]
    indent = len(printable(excerpt[: span.column - 1 - skipped]))
    width = max(1, min(span.end - span.start, len(excerpt) - indent))
    yield [("error: ", "bold red"), (diagnostic.message, "bold")]
    yield [f"{gutter}--> ", (f"{span.file}:{span.line}:{span.column}", "cyan")]
    yield [(f"{span.line} | ", "dim"), excerpt]
    marks = " " * indent + "^" * width
    yield [(f"{gutter} | ", "dim"), (f"{marks} {diagnostic.hint or ''}".rstrip(), "red")]
    yield []


@contextmanager
def progress_bar() -> "Iterator[parallel.Progress | None]":
    """Yields a callback that shows a bar on stderr, once the run turns out to be a long one."""
    terminal = sys.__stderr__  # A daemon holds back what goes to `sys.stderr`.
    if terminal is None or not terminal.isatty():
        yield None
        return
    due, lock = time.monotonic() + _SECONDS_BEFORE_PROGRESS, threading.Lock()
    bars: list[Progress] = []

    def advance(done: int, total: int) -> None:
        nonlocal due
        with lock:
            if time.monotonic() < due:
                return
            due = time.monotonic() + _SECONDS_BETWEEN_REDRAWS
            if not bars:
                bars.append(_new_bar(terminal))
                bars[0].start()  # It hides the cursor, so Ctrl-C must find it in the list.
            bars[0].update(bars[0].task_ids[0], completed=done, total=total, refresh=True)

    try:
        yield advance
    finally:
        for bar in bars:
            bar.stop()


def _new_bar(terminal: TextIO) -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress

    columns = ("Reading files", BarColumn(), MofNCompleteColumn())
    # The bar gets no thread to redraw it, since a process with two threads cannot fork.
    bar = Progress(*columns, console=Console(file=terminal), transient=True, auto_refresh=False)
    bar.add_task("")
    return bar
