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


def whole(read: Callable[[], Sequence[Properties]]) -> Sequence[Properties]:
    """A seal that stays broken is no race: someone edited the node, and it is taken as it is."""
    for pause in _PAUSES:
        rows = read()
        if all(row.get(_SEAL) == _digest(row) for row in rows):
            return rows
        time.sleep(pause)
    return read()


def _digest(properties: Properties) -> str:
    return digest_of(sorted((k, v) for k, v in properties.items() if k != _SEAL and v is not None))
