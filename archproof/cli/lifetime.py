"""How a process that runs one command differs from a server."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

from archproof.source.parallel import forks_allowed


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
