"""Readers of the files that define endpoints. Each raises `invalid_file`, with a line."""

from archproof.model.errors import ArchproofError, Diagnostic, Span


def error_at(path: str, text: str, line: int, message: str, column: int = 1) -> ArchproofError:
    lines = text.split("\n")
    line = max(1, min(line, len(lines)))
    start = sum(len(each) + 1 for each in lines[: line - 1]) + column - 1
    span = Span(path, start, start, line, column)
    diagnostic = Diagnostic(message, span, lines[line - 1].rstrip("\r")[:200])
    return ArchproofError.of_diagnostics("invalid_file", [diagnostic])
