"""The embedded store's look-ups between repositories."""

import json
import sqlite3
from collections.abc import Collection, Mapping, Sequence
from typing import Any

from archproof.links.index import UnresolvedCounts
from archproof.links.keys import KeyRange
from archproof.links.profiles import IndexEntry
from archproof.links.values import Profile
from archproof.model.facts import FactKind
from archproof.model.graph import PlacedFact
from archproof.model.snapshots import Snapshot
from archproof.store.base import Store
from archproof.store.provider_index import StoredIndex, profile_from, profile_text
from archproof.store.sqlite.database import Database
from archproof.store.sqlite.rows import FACT_COLUMNS, placed_fact

_SNAPSHOT = "repo_id, commit_id, extractor_version, policy_digest"
# CROSS JOIN fixes the order, so that the index on the first table is where the search starts.
_CURRENT = (
    "CROSS JOIN snapshot ON snapshot.id = snapshot_id AND EXISTS"
    " (SELECT 1 FROM current_snapshot AS now WHERE now.snapshot_id = snapshot.id)"
)
_LISTED = "(SELECT value FROM json_each(?))"


def save_entry(database: sqlite3.Connection, snapshot_id: int | None, entry: IndexEntry) -> None:
    counts = entry.profile.unresolved_calls, entry.profile.unread_files
    database.execute(
        "INSERT INTO profile VALUES (?, ?, ?, ?)",
        (snapshot_id, *counts, profile_text(entry.profile)),
    )
    rows = [(key, snapshot_id) for key in entry.keys]
    database.executemany("INSERT INTO profile_key VALUES (?, ?)", rows)


class SqliteIndex(StoredIndex):
    def __init__(self, store: Store, database: Database) -> None:
        super().__init__(store)
        self._database = database

    def endpoints(
        self, kinds: Collection[FactKind], ranges: Sequence[KeyRange]
    ) -> list[tuple[Snapshot, PlacedFact]]:
        rows = self._rows(
            f"SELECT {_SNAPSHOT}, snapshot_file.path, {FACT_COLUMNS} FROM json_each(?) AS span"
            " CROSS JOIN fact ON endpoint_key"
            " BETWEEN json_extract(span.value, '$[0]') AND json_extract(span.value, '$[1]')"
            f" CROSS JOIN snapshot_file USING (file_id) {_CURRENT}"
            f" WHERE fact.kind IN {_LISTED} AND NOT test",
            ranges,
            kinds,
        )
        return [(Snapshot(*row[:4]), placed_fact(row[4], row[5:])) for row in rows]

    def endpoints_in(
        self, snapshots: Collection[Snapshot], kinds: Collection[FactKind]
    ) -> list[tuple[Snapshot, PlacedFact]]:
        by_key = {snapshot.key: snapshot for snapshot in snapshots}
        rows = self._rows(
            f"SELECT snapshot.key, snapshot_file.path, {FACT_COLUMNS} FROM snapshot"
            " CROSS JOIN profile ON profile.snapshot_id = snapshot.id"
            " CROSS JOIN json_each(profile.body, '$.endpoint_files') AS listed"
            " CROSS JOIN snapshot_file"
            " ON snapshot_file.snapshot_id = snapshot.id AND snapshot_file.path = listed.value"
            " CROSS JOIN fact USING (file_id)"
            f" WHERE snapshot.key IN {_LISTED} AND fact.kind IN {_LISTED} AND NOT test",
            by_key,
            kinds,
        )
        return [(by_key[row[0]], placed_fact(row[1], row[2:])) for row in rows]

    def with_keys(self, keys: Collection[str]) -> list[tuple[str, Snapshot]]:
        query = f"SELECT name, {_SNAPSHOT} FROM profile_key {_CURRENT} WHERE name IN {_LISTED}"
        return [(name, Snapshot(*row)) for name, *row in self._rows(query, keys)]

    def profiles(self, snapshot_keys: Collection[str]) -> Mapping[str, Profile]:
        query = "SELECT key, body FROM snapshot CROSS JOIN profile ON snapshot_id = id"
        rows = self._rows(f"{query} WHERE key IN {_LISTED}", snapshot_keys)
        return {key: profile_from(body) for key, body in rows}

    def unresolved_counts(self) -> list[UnresolvedCounts]:
        rows = self._rows(
            "SELECT record.repo_id, unresolved_calls, unread_files FROM record"
            " CROSS JOIN snapshot ON snapshot.key = json_extract(record.body, '$.snapshot')"
            " CROSS JOIN profile ON snapshot_id = snapshot.id"
            " WHERE kind = 'Repository' AND unresolved_calls + unread_files > 0"
        )
        return list(map(UnresolvedCounts._make, rows))

    def contract_names(self) -> list[tuple[str, str]]:
        query = "SELECT repo_id, name FROM contract CROSS JOIN current_snapshot USING (snapshot_id)"
        return self._rows(query)

    def _rows(self, query: str, *lists: Collection[object]) -> list[Any]:
        parameters = [json.dumps(list(values), ensure_ascii=False) for values in lists]
        with self._database.transaction() as database:
            return database.execute(query, parameters).fetchall()
