"""The embedded store."""

import json
import sqlite3
import time
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

from archproof.formats.fact_rows import gap_row
from archproof.model.graph import FileRecord, Graph, Outline
from archproof.model.snapshots import Snapshot
from archproof.store.base import Contents, Size, Store, file_digest
from archproof.store.fields import contract_properties, key_of
from archproof.store.records import (
    KINDS,
    Event,
    R,
    Registration,
    needs_relinking,
    new_listings,
    record_from,
)
from archproof.store.sqlite.database import Database
from archproof.store.sqlite.links import SqliteIndex, save_entry
from archproof.store.sqlite.rows import FACT_COLUMNS, fact_row, insert_record
from archproof.store.sqlite.snapshot import StoredGraph
from archproof.store.sqlite.stored_map import SqliteMap, mark

_LISTED = "(SELECT value FROM json_each(?))"


class SqliteStore(Store):
    def __init__(self, folder: Path) -> None:
        self._database = Database(folder)
        self.links = SqliteIndex(self, self._database)
        self.map = SqliteMap(self._database)

    def ping(self) -> None:
        self._rows("SELECT 1")

    def save(
        self,
        snapshot: Snapshot,
        contents: Contents,
        progress: Callable[[int, int], None] | None = None,
    ) -> None:
        outline = contents.outline
        about = (json.dumps(outline.components), json.dumps(outline.empty), *contents.size)
        with self._database.transaction(write=True) as database:
            added = database.execute(
                "INSERT OR IGNORE INTO snapshot VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (snapshot.key, *snapshot, *about, time.time()),
            )
            if not added.rowcount:
                return
            files = [
                (
                    added.lastrowid,
                    record.path,
                    _file_id(database, snapshot.repo_id, outline, record),
                )
                for record in contents.records
            ]
            database.executemany("INSERT INTO snapshot_file VALUES (?, ?, ?)", files)
            contracts = [
                (
                    contract.name,
                    added.lastrowid,
                    json.dumps(contract_properties(snapshot.repo_id, contract)),
                )
                for contract in contents.contracts
            ]
            database.executemany("INSERT INTO contract VALUES (?, ?, ?)", contracts)
            if contents.entry:
                save_entry(database, added.lastrowid, contents.entry)

    def touch(self, snapshot: Snapshot) -> Size | None:
        key = snapshot.key
        with self._database.transaction(write=True) as database:
            database.execute("UPDATE snapshot SET used_at = ? WHERE key = ?", (time.time(), key))
            rows = database.execute("SELECT files, facts FROM snapshot WHERE key = ?", (key,))
            return next(map(Size._make, rows.fetchall()), None)

    def graph(self, snapshot: Snapshot) -> Graph | None:
        rows = self._rows("SELECT id FROM snapshot WHERE key = ?", snapshot.key)
        return StoredGraph(self._database, snapshot.repo_id, rows[0][0]) if rows else None

    def prune(self, repo_id: str, newest: int, keys: Collection[str]) -> None:
        with self._database.transaction(write=True) as database:
            pruned = database.execute(
                "DELETE FROM snapshot WHERE id IN (SELECT id FROM snapshot"
                " WHERE repo_id = ? ORDER BY used_at DESC LIMIT -1 OFFSET ?)"
                " AND id NOT IN (SELECT snapshot_id FROM current_snapshot WHERE repo_id = ?)"
                f" AND key NOT IN {_LISTED}",
                (repo_id, newest, repo_id, json.dumps(list(keys))),
            )
            if pruned.rowcount:
                database.execute(
                    "DELETE FROM file WHERE id NOT IN (SELECT file_id FROM snapshot_file)"
                )

    def get(self, kind: type[R], key: str) -> R | None:
        with self._database.transaction() as database:
            return _get(database, kind, key)

    def get_many(self, kind: type[R], keys: Collection[str]) -> list[R]:
        query = f"SELECT body FROM record WHERE kind = ? AND key IN {_LISTED}"
        rows = self._rows(query, KINDS[kind], json.dumps(list(keys)))
        return [record_from(kind, json.loads(body)) for (body,) in rows]

    def find(
        self,
        kind: type[R],
        repo_id: str | None = None,
        tag: str | None = None,
        before: str | None = None,
        limit: int | None = None,
    ) -> list[R]:
        every = {"kind =": KINDS[kind], "repo_id =": repo_id, "tag =": tag, "key <": before}
        given = {test: value for test, value in every.items() if value is not None}
        where = " AND ".join(f"{test} ?" for test in given)
        query = f"SELECT body FROM record WHERE {where} ORDER BY key DESC LIMIT ?"
        rows = self._rows(query, *given.values(), -1 if limit is None else limit)
        return [record_from(kind, json.loads(body)) for (body,) in rows]

    def registrations_at(self, roots: Collection[str]) -> list[Registration]:
        return self._registrations("repository_by_root", "root", roots)

    def judged_by(self, repo_id: str) -> list[Registration]:
        return self._registrations("repository_by_spec", "spec_repo", [repo_id])

    def summaries_asking(self, look_ups: Collection[str]) -> set[str]:
        query = f"SELECT repo_id FROM summary_listing WHERE name IN {_LISTED}"
        return {repo_id for (repo_id,) in self._rows(query, json.dumps(list(look_ups)))}

    def _registrations(self, index: str, field: str, values: Collection[str]) -> list[Registration]:
        rows = self._rows(
            f"SELECT body FROM record INDEXED BY {index}"
            f" WHERE kind = 'Repository' AND json_extract(body, '$.{field}') IN {_LISTED}",
            json.dumps(list(values)),
        )
        return [record_from(Registration, json.loads(body)) for (body,) in rows]

    def change(
        self,
        kind: type[R],
        key: str,
        change: Callable[[R | None], R | None],
        event: Event | None = None,
    ) -> R | None:
        with self._database.transaction(write=True) as database:
            old = _get(database, kind, key)
            new = change(old)
            if new != old:
                database.execute(
                    "DELETE FROM record WHERE (kind, key) = (?, ?)", (KINDS[kind], key)
                )
                for record in filter(None, (new, event)):
                    insert_record(database, record)
                if needs_relinking(old, new):
                    mark(database, key)
                if (names := new_listings(old, new)) is not None:
                    database.execute("DELETE FROM summary_listing WHERE repo_id = ?", (key,))
                    rows = [(name, key) for name in names]
                    database.executemany("INSERT INTO summary_listing VALUES (?, ?)", rows)
            return new

    def _rows(self, query: str, *parameters: object) -> list[Any]:
        with self._database.transaction() as database:
            return database.execute(query, parameters).fetchall()


def _get(database: sqlite3.Connection, kind: type[R], key: str) -> R | None:
    query = "SELECT body FROM record WHERE kind = ? AND key = ?"
    row = database.execute(query, (KINDS[kind], key)).fetchone()
    return record_from(kind, json.loads(row[0])) if row else None


def _file_id(
    database: sqlite3.Connection, repo_id: str, outline: Outline, record: FileRecord
) -> int | None:
    """The row of this version of the file, written now if no snapshot has it yet."""
    digest = file_digest(repo_id, outline, record)
    if known := database.execute("SELECT id FROM file WHERE digest = ?", (digest,)).fetchone():
        return int(known[0])
    owners, opaque = outline.owners[record.path], record.path in outline.opaque
    file_id = database.execute(
        "INSERT INTO file VALUES (NULL, ?, ?, ?, ?, ?)",
        (
            digest,
            json.dumps(owners),
            opaque,
            record.status,
            json.dumps([*map(gap_row, record.gaps)]),
        ),
    ).lastrowid
    database.executemany(
        f"INSERT INTO fact (file_id, position, {FACT_COLUMNS}, endpoint_key)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [
            (
                file_id,
                position,
                *fact_row(placed),
                None if placed.kind == "flow" else key_of(placed.fact),
            )
            for position, placed in enumerate(record.facts)
        ],
    )
    return file_id
