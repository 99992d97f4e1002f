"""The platform's store."""

import threading
import zlib
from collections.abc import Callable, Collection

from archproof import settings
from archproof.model.snapshots import Snapshot
from archproof.store.base import Contents, Size, Store
from archproof.store.neo4j import seals
from archproof.store.neo4j.connection import Connection, Run
from archproof.store.neo4j.links import Neo4jIndex
from archproof.store.neo4j.records import get_record, indexed_key, put_record
from archproof.store.neo4j.snapshot import StoredGraph
from archproof.store.neo4j.stored_map import Neo4jMap, mark
from archproof.store.neo4j.writing import SnapshotWriter, lock_of, prune
from archproof.store.records import (
    Event,
    R,
    Registration,
    needs_relinking,
    new_listings,
    record_from,
)

_RECORD_LOCKS = 256  # shared by all records, so that a lock outlives the record that it guards


class Neo4jStore(Store):
    def __init__(self, where: settings.Neo4jSettings) -> None:
        self.connection = Connection(where)
        self.links = Neo4jIndex(self, self.connection)
        self.map = Neo4jMap(self.connection)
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

    def remember(self, snapshot: Snapshot, contents: Contents) -> None:
        if stored := self.graph(snapshot):
            stored.remember(contents.records)

    def touch(self, snapshot: Snapshot) -> Size | None:
        rows = self.connection.write(
            lock_of(snapshot.repo_id), lambda run: run("write/touch", snapshot=snapshot.key)
        )
        return Size(*rows[0]) if rows else None

    def graph(self, snapshot: Snapshot) -> StoredGraph | None:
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
        return get_record(self.connection.read, kind, key)

    def get_many(self, kind: type[R], keys: Collection[str]) -> list[R]:
        return self._records(kind, "get_many", uids=[indexed_key(kind, key) for key in set(keys)])

    def registrations_at(self, roots: Collection[str]) -> list[Registration]:
        return self._records(Registration, "at_roots", roots=sorted(set(roots)))

    def judged_by(self, repo_id: str) -> list[Registration]:
        return self._records(Registration, "judged_by", repo_id=repo_id)

    def summaries_asking(self, look_ups: Collection[str]) -> set[str]:
        return set(self.connection.read("records/summaries_asking", names=list(look_ups))[0][0])

    def _records(self, kind: type[R], name: str, **parameters: object) -> list[R]:
        rows = seals.read_whole(lambda: self.connection.read(f"records/{name}", **parameters)[0][0])
        return [record_from(kind, properties) for properties in rows]

    def find(
        self,
        kind: type[R],
        repo_id: str | None = None,
        tag: str | None = None,
        before: str | None = None,
        limit: int | None = None,
    ) -> list[R]:
        # A repository has few records, while a tag such as that of open jobs may have thousands.
        group = tag if repo_id is None else repo_id
        name = "of_repository" if repo_id is not None else "of_kind" if tag is None else "with_tag"
        start = indexed_key(kind, "", group)
        end = f"{start[:-1]};" if before is None else indexed_key(kind, before, group)
        most = 2**31 - 1 if limit is None else limit
        tagged = None if tag is None else indexed_key(kind, "", tag)
        return self._records(kind, name, start=start, end=end, tagged=tagged, limit=most)

    def change(
        self,
        kind: type[R],
        key: str,
        change: Callable[[R | None], R | None],
        event: Event | None = None,
    ) -> R | None:
        uid = indexed_key(kind, key)

        def replace(run: Run) -> R | None:
            old = get_record(run, kind, key)
            new = change(old)
            if new != old:
                if needs_relinking(old, new):
                    mark(run, key)
                if (names := new_listings(old, new)) is not None:
                    run("records/list_summary", repo_id=key, names=names)
                if new is None:
                    run("records/delete", uid=uid)
                for record in filter(None, (new, event)):
                    put_record(run, record)
                if isinstance(new, Registration):
                    run("records/point_at_snapshot", uid=uid)
            return new

        return self.connection.write(f"record {zlib.crc32(uid.encode()) % _RECORD_LOCKS}", replace)
