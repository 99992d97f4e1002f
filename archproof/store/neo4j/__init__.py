"""The platform's store."""

import threading
import zlib
from collections.abc import Callable, Collection
from functools import partial

from archproof import settings
from archproof.model.graph import Graph
from archproof.model.snapshots import Snapshot, digest_of
from archproof.store.base import Contents, Size, Store
from archproof.store.fields import LONGEST_INDEXED
from archproof.store.neo4j import seals
from archproof.store.neo4j.connection import Connection, Run
from archproof.store.neo4j.links import Neo4jIndex
from archproof.store.neo4j.snapshot import StoredGraph
from archproof.store.neo4j.writing import SnapshotWriter, lock_of, prune
from archproof.store.records import (
    KINDS,
    Event,
    R,
    Record,
    Registration,
    properties_of,
    record_from,
)

_RECORD_LOCKS = 256  # shared by all records, so that a lock outlives the record that it guards


class Neo4jStore(Store):
    def __init__(self, where: settings.Neo4jSettings) -> None:
        self.connection = Connection(where)
        self.links = Neo4jIndex(self, self.connection)
        self._lock = threading.Lock()
        self._graphs: dict[Snapshot, StoredGraph] = {}  # the last used comes last
        self._most_weight = settings.number("ARCHPROOF_CACHED_FACTS", 2_000_000)

    def ping(self) -> None:
        self.connection.read("read/format")

    def save(
        self,
        snapshot: Snapshot,
        contents: Contents,
        progress: Callable[[int, int], None] | None = None,
    ) -> None:
        SnapshotWriter(self.connection, snapshot, contents).write(progress)

    def touch(self, snapshot: Snapshot) -> Size | None:
        rows = self.connection.write(
            lock_of(snapshot.repo_id), lambda run: run("write/touch", snapshot=snapshot.key)
        )
        return Size(*rows[0]) if rows else None

    def graph(self, snapshot: Snapshot) -> Graph | None:
        if not self.connection.read("read/snapshot", snapshot=snapshot.key):
            return None
        with self._lock:
            stored_graph = self._graphs.pop(snapshot, None) or StoredGraph(
                self.connection, snapshot
            )
            # A graph grows while it is cached, and cachetools weighs an entry only when it is set.
            weight = stored_graph.weight + sum(cached.weight for cached in self._graphs.values())
            while self._graphs and weight > self._most_weight:
                weight -= self._graphs.pop(next(iter(self._graphs))).weight
            self._graphs[snapshot] = stored_graph
        return stored_graph

    def prune(self, repo_id: str, newest: int, keys: Collection[str]) -> None:
        prune(self.connection, repo_id, newest, keys)

    def get(self, kind: type[R], key: str) -> R | None:
        return _get(self.connection.read, kind, key)

    def find(
        self,
        kind: type[R],
        repo_id: str | None = None,
        tag: str | None = None,
        before: str | None = None,
        limit: int | None = None,
    ) -> list[R]:
        group = repo_id if tag is None else tag
        name = "with_tag" if tag is not None else "of_kind" if group is None else "of_repository"
        start = _indexed(kind, "", group)
        end = f"{start[:-1]};" if before is None else _indexed(kind, before, group)
        read = partial(
            self.connection.read,
            f"records/{name}",
            start=start,
            end=end,
            repo_id=repo_id,
            limit=2**31 - 1 if limit is None else limit,
        )
        return [
            record_from(kind, properties) for properties in seals.read_whole(lambda: read()[0][0])
        ]

    def change(
        self,
        kind: type[R],
        key: str,
        change: Callable[[R | None], R | None],
        event: Event | None = None,
    ) -> R | None:
        uid = _indexed(kind, key)

        def replace(run: Run) -> R | None:
            old = _get(run, kind, key)
            new = change(old)
            if new != old:
                if new is None:
                    run("records/delete", uid=uid)
                for record in filter(None, (new, event)):
                    _put(run, record)
                if isinstance(new, Registration):
                    run("records/point_at_snapshot", uid=uid)
            return new

        return self.connection.write(f"record {zlib.crc32(uid.encode()) % _RECORD_LOCKS}", replace)


def _indexed(kind: type, key: str, group: str | None = None) -> str:
    """A value that ends in the key, so that one range of an index is a group in key order."""
    short = key if len(key) <= LONGEST_INDEXED else key[:LONGEST_INDEXED] + digest_of(key)
    return ":".join([KINDS[kind], *([] if group is None else [digest_of(group)]), short])


def _get(run: Run, kind: type[R], key: str) -> R | None:
    rows = seals.read_whole(lambda: [row[0] for row in run("records/get", uid=_indexed(kind, key))])
    return record_from(kind, rows[0]) if rows else None


def _put(run: Run, record: Record) -> None:
    kind, key = type(record), record.key
    properties = {
        **properties_of(record),
        "uid": _indexed(kind, key),
        "by_repository": _indexed(kind, key, record.repo_id),
        "by_tag": record.tag and _indexed(kind, key, record.tag),
    }
    repository = _indexed(Registration, record.repo_id)
    run(
        "records/put", label=KINDS[kind], properties=seals.sealed(properties), repository=repository
    )
