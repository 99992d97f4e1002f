"""Collects a spec's errors and warnings, so that one run shows them all."""

from collections.abc import Collection, Iterable, Sequence

from archproof.model.errors import Diagnostic, did_you_mean
from archproof.spec.tokens import Token

# Beyond this the file is hardly a spec, and looking for each hint would take long.
MAX_ERRORS = 200
_MAX_LISTED_CHOICES = 12


class Problems:
    """`near` holds what the token could be a misspelling of; `hint` serves when none is near."""

    def __init__(self) -> None:
        self._errors: list[Diagnostic] = []
        self._warnings: list[Diagnostic] = []
        self._first_dropped: Token | None = None

    @property
    def full(self) -> bool:
        return self._first_dropped is not None

    def error(
        self, token: Token, message: str, hint: str | None = None, near: Collection[str] = ()
    ) -> None:
        if len(self._errors) < MAX_ERRORS:
            self._errors.append(_diagnostic(token, message, hint, near))
        elif self._first_dropped is None:
            self._first_dropped = token

    def warning(
        self, token: Token, message: str, hint: str | None = None, near: Collection[str] = ()
    ) -> None:
        self._warnings.append(_diagnostic(token, message, hint, near))

    def require_one_of(self, token: Token, what: str, choices: Collection[str]) -> bool:
        """Whether the token is one of a built-in set of words. An error if it is not."""
        if token.value in choices:
            return True
        listed = f"use {either(sorted(choices))}" if len(choices) <= _MAX_LISTED_CHOICES else None
        self.error(token, f"unknown {what} {token}", listed, choices)
        return False

    def errors(self, files: Sequence[str]) -> tuple[Diagnostic, ...]:
        diagnostics = _in_order(self._errors, files)
        if self._first_dropped is None:
            return diagnostics
        message = f"too many errors: only {MAX_ERRORS} are shown"
        return (*diagnostics, _diagnostic(self._first_dropped, message, None, ()))

    def warnings(self, files: Sequence[str]) -> tuple[Diagnostic, ...]:
        return _in_order(self._warnings, files)


def either(words: Iterable[str]) -> str:
    *others, last = (f"'{word}'" for word in words)
    return f"{', '.join(others)} or {last}" if others else last


def _diagnostic(token: Token, message: str, hint: str | None, near: Collection[str]) -> Diagnostic:
    span = token.span
    suggestion = did_you_mean(token.value, near) if near else None
    return Diagnostic(message, span, token.source.line(span.line), suggestion or hint)


def _in_order(diagnostics: Iterable[Diagnostic], files: Sequence[str]) -> tuple[Diagnostic, ...]:
    rank = {name: number for number, name in enumerate(files)}
    return tuple(
        sorted(
            diagnostics, key=lambda diagnostic: (rank[diagnostic.span.file], diagnostic.span.start)
        )
    )
