"""Standings of commits, kept for as long as nothing that they rest on has changed.

Another repository matters to a verdict only through the look-ups of the link index. So those are
recorded with their answers, and asking them again tells whether a new snapshot changes anything.
"""

import threading
from collections.abc import Callable, Hashable
from copy import copy
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple, cast

from cachetools import LRUCache

from archproof.engine.context import RequestContext
from archproof.engine.revisions import Revision
from archproof.engine.services import Services
from archproof.links.index import ProviderIndex
from archproof.review.standings import Standing, standing_of

_REMEMBERED = 5000
# The index's other answers never change for a snapshot, or are among a verdict's circumstances.
_RECORDED = ("endpoints", "with_keys", "unresolved_counts")


class _LookUp(NamedTuple):
    method: str
    arguments: tuple[object, ...]
    answer: frozenset[object]

    def holds_in(self, index: ProviderIndex) -> bool:
        return frozenset(getattr(index, self.method)(*self.arguments)) == self.answer


class _RecordedIndex:
    def __init__(self, index: ProviderIndex) -> None:
        self.look_ups: list[_LookUp] = []
        self._index = index

    def __getattr__(self, method: str) -> Callable[..., Any]:
        return partial(self._ask, method) if method in _RECORDED else getattr(self._index, method)

    def _ask(self, method: str, *arguments: object) -> Any:
        answer = getattr(self._index, method)(*arguments)
        self.look_ups.append(_LookUp(method, tuple(map(copy, arguments)), frozenset(answer)))
        return answer


class _Memory(NamedTuple):
    standing: Standing
    circumstances: Hashable
    snapshots: Hashable  # those under which the look-ups last held
    look_ups: list[_LookUp]
    until: datetime | None  # when the next waiver expires


_lock = threading.Lock()
_known = LRUCache[Hashable, _Memory](_REMEMBERED)


def remembered(
    context: RequestContext, revision: Revision, circumstances: Hashable, snapshots: Hashable
) -> Standing:
    """`snapshots` stand for the current ones of all repositories, and `circumstances` for all else
    that the verdict depends on outside the tree's commit."""
    sees = None if context.caller.repo_ids is None else frozenset(context.caller.repo_ids)
    key = revision.repo_id, revision.checkout.root, sees
    circumstances = revision.commit, circumstances
    with _lock:
        known = _known.get(key)
    if known is None or not _still_holds(known, context.services, circumstances, snapshots):
        known = _fresh(context, revision, circumstances, snapshots)
    with _lock:
        _known[key] = known._replace(snapshots=snapshots)
    return known.standing


def _still_holds(
    known: _Memory, services: Services, circumstances: Hashable, snapshots: Hashable
) -> bool:
    if known.circumstances != circumstances or (known.until and services.now() >= known.until):
        return False
    if known.snapshots == snapshots:
        return True
    index = services.store().links
    return all(look_up.holds_in(index) for look_up in known.look_ups)


def _fresh(
    context: RequestContext, revision: Revision, circumstances: Hashable, snapshots: Hashable
) -> _Memory:
    store, now = copy(context.services.store()), context.services.now()
    index = _RecordedIndex(store.links)
    store.links = cast(ProviderIndex, index)
    standing = standing_of(context.with_services(store=lambda: store), revision)
    expiries = (
        waiver.expires_at for waiver in standing.waivers.values() if waiver.expires_at > now
    )
    return _Memory(standing, circumstances, snapshots, index.look_ups, min(expiries, default=None))
