"""Tells a whole record from one that was read while it was being replaced.

Neo4j's readers take no lock, and can see some of a node's properties from before a commit and some
from after it: a job that has succeeded and has no result, or a new snapshot with the old commit.
"""

import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from archproof.model.snapshots import digest_of

Properties = Mapping[str, Any]
_SEAL = "seal"
_PAUSES = (0.002, 0.01, 0.05, 0.2)


def sealed(properties: Properties) -> Properties:
    return {**properties, _SEAL: _digest(properties)}


def is_whole(properties: Properties) -> bool:
    return properties.get(_SEAL) == _digest(properties)


def read_whole(read: Callable[[], Sequence[Properties]]) -> Sequence[Properties]:
    """Reads until every seal fits. A node whose seal never does was edited, and is accepted."""
    for pause in _PAUSES:
        rows = read()
        if all(map(is_whole, rows)):
            return rows
        time.sleep(pause)
    return read()


def _digest(properties: Properties) -> str:
    return digest_of(sorted((k, v) for k, v in properties.items() if k != _SEAL and v is not None))
