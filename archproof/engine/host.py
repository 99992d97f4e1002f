"""Everything that an operation may use beside its request."""

import threading
from collections.abc import Callable, Set
from datetime import UTC, datetime
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from archproof import settings
from archproof.engine.extras import server_extra
from archproof.engine.workspace import Workspace
from archproof.model.errors import ArchproofError
from archproof.source.cache import SummaryCache
from archproof.source.parallel import Progress

if TYPE_CHECKING:
    from archproof.store.base import Store
    from archproof.store.records import Event
    from archproof.workers.queue import Queue

_KEPT_WORKSPACES = 1000


class Workspaces:
    """What a process remembers of the repositories that it read most recently."""

    def __init__(self, cache: SummaryCache, parsed: int = 16) -> None:
        """Only the last `parsed` keep their facts. The others keep their spec and listings."""
        self._cache = cache
        self._parsed = parsed
        self._lock = threading.Lock()
        self._by_root: dict[Path, Workspace] = {}

    def at(self, root: Path, bare: bool = False) -> Workspace:
        with self._lock:
            known = self._by_root.pop(root, None)
            if known is None or not known.still_applies():
                known = Workspace(root, bare, self._cache)
            self._by_root[root] = known
            if len(self._by_root) > self._parsed:
                list(self._by_root.values())[-self._parsed - 1].forget_facts()
            if len(self._by_root) > _KEPT_WORKSPACES:
                del self._by_root[next(iter(self._by_root))]
            return known


def _embedded_store() -> "Store":
    from archproof.store.sqlite import SqliteStore

    return SqliteStore(settings.data_dir())


@cache
def neo4j_store(where: settings.Neo4jSettings) -> "Store":
    with server_extra():
        from archproof.store.neo4j import Neo4jStore
    return Neo4jStore(where)


def _queue(url: str) -> "Queue":
    with server_extra():
        from archproof.workers.queue import queue_at
    return queue_at(url)


class Host(NamedTuple):
    """A transport makes one, and narrows it for each caller with `_replace`."""

    workspaces: Workspaces
    cwd: Path | None  # where the current checkout is sought; None if there is none
    store: Callable[[], "Store"] = _embedded_store
    now: Callable[[], datetime] = lambda: datetime.now(UTC)
    progress: Progress | None = None
    # None allows any. A server always names them.
    roots: tuple[Path, ...] | None = None  # the folders that a request's paths must stay in
    git_hosts: Set[str] | None = None  # the hosts that may be cloned from
    repo_ids: Set[str] | None = None  # the repositories that the caller may see
    actor: str = "local"  # the caller's name, for the audit trail
    on_platform: bool = False  # the store is Neo4j
    queue: Callable[[], "Queue"] | None = None  # without one, jobs run in this process
    indexes_on_demand: bool = False  # never in a job, which would wait for its own worker
    isolates_jobs: bool = False  # in a child process, with limits; it takes `store` and `now` anew

    @classmethod
    def local(cls, cwd: Path) -> "Host":
        """With the store and the queue that the environment names."""
        host = cls(Workspaces(SummaryCache(settings.cache_dir())), cwd)
        if where := settings.neo4j():
            host = host._replace(store=partial(neo4j_store, where), on_platform=True)
        if url := settings.redis_url():
            host = host._replace(queue=partial(_queue, url), indexes_on_demand=True)
        return host

    def embedded(self) -> "Host":
        return self._replace(
            store=_embedded_store, on_platform=False, queue=None, indexes_on_demand=False
        )

    def instant(self) -> str:
        return self.now().strftime("%Y-%m-%dT%H:%M:%SZ")

    def event(self, repo_id: str, action: str, subject: str, detail: str = "") -> "Event":
        from archproof.store.records import Event, new_id

        return Event(new_id("event"), repo_id, self.instant(), self.actor, action, subject, detail)

    def may_see(self, repo_id: str) -> bool:
        return self.repo_ids is None or repo_id in self.repo_ids

    def require_every_repository(self, to_do: str) -> None:
        if self.repo_ids is not None:
            message = f"a token that is limited to some repositories may not {to_do}"
            raise ArchproofError("forbidden", message)
