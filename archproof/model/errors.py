"""The one failure type. Every transport turns it into `{"error": {code, message, span}}`."""

from collections.abc import Iterable, Sequence
from typing import Final, Literal, NamedTuple

PROTOCOL_VERSION: Final = "0.1"
SCHEMA_VERSION: Final = 1

ErrorCode = Literal[
    "invalid_request",
    "spec_not_found",
    "invalid_spec",
    "invalid_file",
    "invalid_program",
    "unhandled_effect",
    "evaluation_failed",
    "limit_exceeded",
    "refused",
    "unreadable_path",
    "unknown_operation",
    "unknown_repository",
    "unknown_ref",
    "unknown_file",
    "unknown_component",
    "unknown_violation",
    "unknown_waiver",
    "unknown_contract",
    "unknown_job",
    "unknown_schedule",
    "not_found",
    "method_not_allowed",
    "rate_limited",
    "conflict",
    "unavailable",
    "unauthorized",
    "forbidden",
    "too_large",
    "write_failed",
    "clone_failed",
    "git_failed",
    "store_failed",
    "undecided",
    "incomplete",
    "internal_error",
]


class Span(NamedTuple):
    """A range of a file: code points from 0, `line` and `column` from 1."""

    file: str
    start: int
    end: int
    line: int
    column: int


class Diagnostic(NamedTuple):
    """One problem in a file that a user wrote."""

    message: str
    span: Span
    excerpt: str  # the whole line on which the span starts
    hint: str | None = None  # such as "did you mean 'Store'?"

    def summary(self) -> str:
        text = f"{self.span.file}:{self.span.line}:{self.span.column}: {self.message}"
        return f"{text} ({self.hint})" if self.hint else text


class ArchproofError(Exception):
    """A failure whose message names its cause."""

    def __init__(
        self,
        code: ErrorCode,
        message: str,
        span: Span | None = None,
        diagnostics: Sequence[Diagnostic] = (),
    ) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.span = span
        self.diagnostics = tuple(diagnostics)

    def __reduce__(self) -> tuple[object, ...]:
        """By default, pickle would call the constructor with the message alone, and fail."""
        return type(self).__new__, (type(self), self.message), vars(self)

    def as_json(self) -> dict[str, object]:
        """The value of the "error" field on the wire."""
        fields = {"code": self.code, "message": self.message, "span": _span_json(self.span)}
        diagnostics = [
            {**diagnostic._asdict(), "span": _span_json(diagnostic.span)}
            for diagnostic in self.diagnostics
        ]
        return {**fields, "diagnostics": diagnostics} if diagnostics else fields

    @classmethod
    def of_diagnostics(cls, code: ErrorCode, diagnostics: Sequence[Diagnostic]) -> "ArchproofError":
        message = "\n".join(diagnostic.summary() for diagnostic in diagnostics)
        return cls(code, message, diagnostics[0].span, diagnostics)


class Outdated(ArchproofError):
    """Indexing replaced what a request was reading. Asking again is likely to succeed."""


def _span_json(span: Span | None) -> object:
    return span._asdict() if span else None


def failure_json(error: ArchproofError) -> dict[str, object]:
    versions = {"protocol_version": PROTOCOL_VERSION, "schema_version": SCHEMA_VERSION}
    return {**versions, "error": error.as_json()}


def did_you_mean(word: str, known: Iterable[str]) -> str | None:
    """A hint that names the nearest of `known`, if one is near."""
    from difflib import get_close_matches

    by_folded = {name.casefold(): name for name in sorted(known, reverse=True)}
    nearest = get_close_matches(word.casefold(), by_folded, n=1, cutoff=0.6)
    return f"did you mean '{by_folded[nearest[0]]}'?" if nearest else None


def unknown_name(code: ErrorCode, what: str, name: str, known: Iterable[str]) -> ArchproofError:
    hint = did_you_mean(name, known)
    return ArchproofError(code, f"unknown {what} '{name}'" + (f"; {hint}" if hint else ""))
