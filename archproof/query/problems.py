"""Why a program cannot be read, checked or run."""

from typing import NamedTuple

from archproof.model.errors import ArchproofError, ErrorCode
from archproof.spec.tokens import Source


class SourceRange(NamedTuple):
    """A range of a program's text, in code points."""

    start: int
    end: int


class Problem(Exception):
    """A mistake in a program. Without a span, it gets that of the expression that raised it."""

    def __init__(
        self, message: str, place: SourceRange | None = None, code: ErrorCode = "invalid_program"
    ) -> None:
        super().__init__(message)
        self.message = message
        self.place = place
        self.code = code

    def at(self, place: SourceRange) -> "Problem":
        self.place = self.place or place
        return self

    def in_file(self, name: str, text: str) -> ArchproofError:
        span = Source(name, text).span(*(self.place or (0, len(text))))
        return ArchproofError(self.code, self.message, span)
