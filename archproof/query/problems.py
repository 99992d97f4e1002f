"""Why a program cannot be read, checked or run."""

from typing import NamedTuple

from archproof.model.errors import ArchproofError, ErrorCode
from archproof.spec.tokens import Source


class Place(NamedTuple):
    """A range of a program's text, in code points."""

    start: int
    end: int


class Problem(Exception):
    """One without a place gets that of the expression at which it surfaces."""

    def __init__(
        self, message: str, place: Place | None = None, code: ErrorCode = "invalid_program"
    ) -> None:
        super().__init__(message)
        self.message = message
        self.place = place
        self.code = code

    def at(self, place: Place) -> "Problem":
        self.place = self.place or place
        return self

    def in_file(self, name: str, text: str) -> ArchproofError:
        span = Source(name, text).span(*(self.place or (0, len(text))))
        return ArchproofError(self.code, self.message, span)
