"""The host of a command that runs in this process."""

import gc
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from archproof.cli.terminal import progress_bar
from archproof.engine.host import Host
from archproof.model.errors import ArchproofError


@contextmanager
def local_host() -> Iterator[Host]:
    try:
        cwd = Path.cwd()
    except OSError as error:
        message = f"cannot read the current folder: {error.strerror}"
        raise ArchproofError("unreadable_path", message) from error
    # One command makes few cycles, and the collector would walk its facts again and again.
    gc.disable()
    try:
        with progress_bar() as progress:
            yield Host.local(cwd)._replace(progress=progress)
    finally:
        gc.enable()


def perform(operation: str, request: Mapping[str, object]) -> dict[str, Any]:
    """Runs an operation. Fields whose value is None are left out of its request."""
    from archproof.operations.registry import call

    with local_host() as host:
        return call(operation, {k: v for k, v in request.items() if v is not None}, host)
