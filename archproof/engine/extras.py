"""What needs the `server` extra."""

from collections.abc import Iterator
from contextlib import contextmanager

from archproof.model.errors import ArchproofError


@contextmanager
def server_extra() -> Iterator[None]:
    """Wraps the imports of its packages."""
    try:
        yield
    except ModuleNotFoundError as error:
        message = f"this needs '{error.name}': install archproof with its [server] extra"
        raise ArchproofError("unavailable", message) from error
