"""Everything that an operation may use beside its request."""

import threading
from collections.abc import Callable, Set
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from archproof.engine.workspace import Workspace
from archproof.ingest.cache import SummaryCache
from archproof.ingest.summaries import Progress
from archproof.model import settings

if TYPE_CHECKING:
    from archproof.graph.store import Store

_KEPT_WORKSPACES = 16


class Workspaces:
    """What a process remembers of the repositories that it read most recently."""

    def __init__(self, cache: SummaryCache) -> None:
        self._cache = cache
        self._lock = threading.Lock()
        self._by_root: dict[Path, Workspace] = {}

    def at(self, root: Path, bare: bool = False) -> Workspace:
        with self._lock:
            known = self._by_root.pop(root, None)
            if known is None or not known.still_applies():
                known = Workspace(root, bare, self._cache)
            self._by_root[root] = known
            if len(self._by_root) > _KEPT_WORKSPACES:
                del self._by_root[next(iter(self._by_root))]
            return known


def _embedded_store() -> "Store":
    from archproof.graph.sqlite import SqliteStore

    return SqliteStore(settings.data_dir())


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

    @classmethod
    def local(cls, cwd: Path) -> "Host":
        return cls(Workspaces(SummaryCache(settings.cache_dir())), cwd)

    def may_see(self, repo_id: str) -> bool:
        return self.repo_ids is None or repo_id in self.repo_ids
