"""How a process that runs one command differs from a server."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from archproof.source.parallel import forks_allowed

if TYPE_CHECKING:
    from archproof.engine.workspace import Workspaces


class Process:
    is_daemon = False  # It has outlived its own command, and runs those of others.
    workspaces: "Workspaces | None" = None  # of its last command


process = Process()


@contextmanager
def short_lived() -> Iterator[None]:
    # One command makes few cycles, and the collector would walk its facts again and again.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        with forks_allowed():
            yield
    finally:
        if was_collecting:
            gc.freeze()  # or the next collection would walk all of those facts
            gc.enable()
