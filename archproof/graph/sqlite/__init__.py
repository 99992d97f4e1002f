"""The embedded store."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable
from datetime import UTC, datetime
from pathlib import Path

from archproof.graph.sqlite.database import Database
from archproof.graph.sqlite.rows import FACT_COLUMNS, fact_row
from archproof.graph.sqlite.snapshot import StoredGraph
from archproof.graph.store import Registration, Snapshot, SnapshotInfo
from archproof.model.graph import FileRecord, Graph, Outline

# Per repository, beside its current one. An older snapshot is rebuilt from git when asked for.
KEPT_SNAPSHOTS = 20
_KEY = "repo_id = ? AND commit_id = ? AND extractor_version = ? AND policy_digest = ?"


class SqliteStore:
    def __init__(self, folder: Path) -> None:
        self._database = Database(folder)

    def register(self, registration: Registration) -> None:
        with self._database.transaction(write=True) as database:
            database.execute("INSERT OR REPLACE INTO repository VALUES (?, ?, ?, ?)", registration)

    def registrations(self) -> list[Registration]:
        with self._database.transaction() as database:
            rows = database.execute("SELECT repo_id, root, url, ref FROM repository ORDER BY 1")
            return [Registration(*row) for row in rows]

    def registration(self, repo_id: str) -> Registration | None:
        with self._database.transaction() as database:
            row = database.execute(
                "SELECT repo_id, root, url, ref FROM repository WHERE repo_id = ?", (repo_id,)
            ).fetchone()
        return Registration(*row) if row else None

    def save(self, snapshot: Snapshot, outline: Outline, records: Iterable[FileRecord]) -> None:
        files = list(records)  # parsing happens here, before the write lock is taken
        with self._database.transaction(write=True) as database:
            if _snapshot_id(database, snapshot) is not None:
                return
            snapshot_id = database.execute(
                "INSERT INTO snapshot VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    *snapshot,
                    json.dumps(outline.components),
                    json.dumps(outline.empty),
                    len(files),
                    sum(len(record.facts) for record in files),
                    datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
                ),
            ).lastrowid
            members = [(snapshot_id, r.path, _file_id(database, outline, r)) for r in files]
            database.executemany("INSERT INTO snapshot_file VALUES (?, ?, ?)", members)
            _prune(database, snapshot.repo_id)

    def graph(self, snapshot: Snapshot) -> Graph | None:
        with self._database.transaction() as database:
            found = _snapshot_id(database, snapshot)
        return None if found is None else StoredGraph(self._database, snapshot.repo_id, found)

    def publish(self, snapshot: Snapshot) -> None:
        with self._database.transaction(write=True) as database:
            database.execute(
                "INSERT OR REPLACE INTO current_snapshot"
                f" SELECT repo_id, id FROM snapshot WHERE {_KEY}",
                snapshot,
            )

    def current(self, repo_id: str) -> SnapshotInfo | None:
        with self._database.transaction() as database:
            row = database.execute(
                "SELECT commit_id, extractor_version, policy_digest, files, facts, indexed_at"
                " FROM current_snapshot AS current JOIN snapshot ON id = snapshot_id"
                " WHERE current.repo_id = ?",
                (repo_id,),
            ).fetchone()
        return SnapshotInfo(Snapshot(repo_id, *row[:3]), *row[3:]) if row else None


def _snapshot_id(database: sqlite3.Connection, snapshot: Snapshot) -> int | None:
    row = database.execute(f"SELECT id FROM snapshot WHERE {_KEY}", snapshot).fetchone()
    return row[0] if row else None


def _file_id(database: sqlite3.Connection, outline: Outline, record: FileRecord) -> int | None:
    """The row of this version of the file, written now if no snapshot has it yet."""
    owners, opaque = outline.owners[record.path], record.path in outline.opaque
    digest = hashlib.sha256(json.dumps([owners, opaque, record]).encode()).digest()
    if known := database.execute("SELECT id FROM file WHERE digest = ?", (digest,)).fetchone():
        return int(known[0])
    file_id = database.execute(
        "INSERT INTO file VALUES (NULL, ?, ?, ?, ?, ?)",
        (digest, json.dumps(owners), opaque, record.status, json.dumps(record.gaps)),
    ).lastrowid
    database.executemany(
        f"INSERT INTO fact (file_id, position, {FACT_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [(file_id, position, *fact_row(fact)) for position, fact in enumerate(record.facts)],
    )
    return file_id


def _prune(database: sqlite3.Connection, repo_id: str) -> None:
    pruned = database.execute(
        "DELETE FROM snapshot WHERE id IN (SELECT id FROM snapshot WHERE repo_id = ?"
        " AND id NOT IN (SELECT snapshot_id FROM current_snapshot)"
        " ORDER BY id DESC LIMIT -1 OFFSET ?)",
        (repo_id, KEPT_SNAPSHOTS),
    ).rowcount
    if pruned:
        database.execute("DELETE FROM file WHERE id NOT IN (SELECT file_id FROM snapshot_file)")
