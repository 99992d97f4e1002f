"""Caches the summaries of commits for as long as nothing that they depend on has changed.

Another repository matters to a verdict only through look-ups in the link index. So those are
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
from archproof.review.summaries import RepositorySummary, summarise

_MOST_ENTRIES = 5000
# The index's other answers never change for a snapshot, or are among a verdict's conditions.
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


class _Entry(NamedTuple):
    summary: RepositorySummary
    conditions: Hashable
    snapshots: Hashable  # those under which the look-ups last held
    look_ups: list[_LookUp]
    until: datetime | None  # when the next waiver expires


_lock = threading.Lock()
_entries = LRUCache[Hashable, _Entry](_MOST_ENTRIES)


def cached_summary(
    context: RequestContext, revision: Revision, conditions: Hashable, snapshots: Hashable
) -> RepositorySummary:
    """Returns the revision's summary, from the cache if that still holds.

    `snapshots` stands for the current snapshots of all repositories, and `conditions` for all else
    outside the commit that the verdict depends on.
    """
    sees = None if context.caller.repo_ids is None else frozenset(context.caller.repo_ids)
    key = revision.repo_id, revision.checkout.root, sees
    conditions = revision.commit, conditions
    with _lock:
        entry = _entries.get(key)
    if entry is None or not _still_holds(entry, context.services, conditions, snapshots):
        entry = _fresh(context, revision, conditions, snapshots)
    with _lock:
        _entries[key] = entry._replace(snapshots=snapshots)
    return entry.summary


def _still_holds(
    entry: _Entry, services: Services, conditions: Hashable, snapshots: Hashable
) -> bool:
    if entry.conditions != conditions or (entry.until and services.now() >= entry.until):
        return False
    if entry.snapshots == snapshots:
        return True
    index = services.store().links
    return all(look_up.holds_in(index) for look_up in entry.look_ups)


def _fresh(
    context: RequestContext, revision: Revision, conditions: Hashable, snapshots: Hashable
) -> _Entry:
    store, now = copy(context.services.store()), context.services.now()
    index = _RecordedIndex(store.links)
    store.links = cast(ProviderIndex, index)
    summary = summarise(context.with_services(store=lambda: store), revision)
    expiries = (waiver.expires_at for waiver in summary.waivers.values() if waiver.expires_at > now)
    return _Entry(summary, conditions, snapshots, index.look_ups, min(expiries, default=None))
