"""The error `invalid_file`, with the line at which a file is wrong."""

from archproof.model.errors import ArchproofError, Diagnostic, Span

_LONGEST_EXCERPT = 200


def error_at(path: str, text: str, line: int, message: str, column: int = 1) -> ArchproofError:
    lines_before = text.split("\n")[:-1][: max(line - 1, 0)]
    start = sum(len(earlier) + 1 for earlier in lines_before) + column - 1
    return error_between(path, text, start, start, message)


def error_between(
    path: str, text: str, start: int, end: int, message: str, hint: str | None = None
) -> ArchproofError:
    line_start = text.rfind("\n", 0, start) + 1
    span = Span(path, start, end, text.count("\n", 0, start) + 1, start - line_start + 1)
    excerpt = text[line_start : line_start + _LONGEST_EXCERPT].partition("\n")[0].rstrip("\r")
    return ArchproofError.of_diagnostics("invalid_file", [Diagnostic(message, span, excerpt, hint)])
