"""A limit on each caller's rate of requests."""

import time
from collections.abc import Callable

from archproof.model.errors import ArchproofError

DEFAULT_PER_SECOND = 500
_BURST_SECONDS = 10
_CALLERS_KEPT = 10_000


class RateLimit:
    """A token bucket for each caller. It is used from the event loop only."""

    def __init__(self, per_second: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._per_second = per_second
        self._clock = clock
        self._buckets: dict[str, tuple[float, float]] = {}  # what is left, and since when

    def admit(self, caller: str) -> None:
        now, most = self._clock(), max(1, self._per_second * _BURST_SECONDS)
        left, since = self._buckets.pop(caller, (most, now))
        left = min(most, left + (now - since) * self._per_second)
        self._buckets[caller] = (left - 1 if left >= 1 else left), now
        if len(self._buckets) > _CALLERS_KEPT:
            del self._buckets[next(iter(self._buckets))]
        if left < 1:
            message = f"more than {self._per_second:g} requests a second; wait, and try again"
            raise ArchproofError("rate_limited", message)
