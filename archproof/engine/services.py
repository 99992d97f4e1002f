"""What a process offers every request: the store, the job queue, workspaces and a clock."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple, Protocol

from archproof import settings
from archproof.engine.workspace import Workspaces
from archproof.model.errors import ArchproofError
from archproof.source.cache import SummaryCache
from archproof.source.parallel import Progress

if TYPE_CHECKING:
    from archproof.store.base import Store


class Queue(Protocol):
    """Carries the ids of stored jobs to the workers."""

    def send(self, job_id: str) -> None: ...

    def length(self) -> int: ...


@contextmanager
def server_extra() -> Iterator[None]:
    """Wraps imports that need the `server` extra, to explain a missing package."""
    try:
        yield
    except ModuleNotFoundError as error:
        message = f"this needs '{error.name}': install archproof with its [server] extra"
        raise ArchproofError("unavailable", message) from error


def _embedded_store() -> "Store":
    from archproof.store.sqlite import SqliteStore

    return SqliteStore(settings.data_dir())


@cache
def neo4j_store(where: settings.Neo4jSettings) -> "Store":
    with server_extra():
        from archproof.store.neo4j import Neo4jStore
    return Neo4jStore(where)


class Services(NamedTuple):
    """The store and the queue are functions, so that a plain check opens neither."""

    workspaces: Workspaces
    store: Callable[[], "Store"] = _embedded_store
    on_platform: bool = False  # whether the store is Neo4j
    queue: Callable[[], Queue] | None = None  # without one, jobs run in this process
    indexes_on_demand: bool = False  # never in a job, which would wait for its own worker
    isolates_jobs: bool = False  # runs them in a child process, with its own store and clock
    now: Callable[[], datetime] = lambda: datetime.now(UTC)
    progress: Progress | None = None

    @classmethod
    def from_environment(cls) -> "Services":
        """Uses the store that the environment names. A transport adds the queue."""
        workspaces = Workspaces(SummaryCache(settings.cache_dir()))
        if where := settings.neo4j():
            return cls(workspaces, partial(neo4j_store, where), on_platform=True)
        return cls(workspaces)

    def embedded(self) -> "Services":
        """Returns these services without the platform's store and workers."""
        return self._replace(
            store=_embedded_store, on_platform=False, queue=None, indexes_on_demand=False
        )

    def instant(self) -> str:
        return self.now().strftime("%Y-%m-%dT%H:%M:%SZ")
