"""The files that a command is asked to write."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from archproof.model.errors import ArchproofError


@contextmanager
def writing(path: str | Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise ArchproofError("write_failed", f"cannot write '{path}': {error.strerror}") from error
