"""A limit on each caller's rate of requests."""

import time
from collections.abc import Callable

from cachetools import LRUCache

from archproof.model.errors import ArchproofError

DEFAULT_PER_SECOND = 500
_BURST_SECONDS = 10
_CALLERS_KEPT = 10_000


class RateLimit:
    """A token bucket for each caller. It is used from the event loop only."""

    def __init__(self, per_second: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._per_second = per_second
        self._clock = clock
        # Each bucket is the number of requests left, and the time at which that was counted.
        self._buckets = LRUCache[str, tuple[float, float]](_CALLERS_KEPT)

    def admit(self, caller: str) -> None:
        now, most = self._clock(), max(1, self._per_second * _BURST_SECONDS)
        left, since = self._buckets.get(caller, (most, now))
        left = min(most, left + (now - since) * self._per_second)
        self._buckets[caller] = (left - 1 if left >= 1 else left), now
        if left < 1:
            message = f"more than {self._per_second:g} requests a second; wait, and try again"
            raise ArchproofError("rate_limited", message)
