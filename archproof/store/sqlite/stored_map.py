"""The embedded store's map."""

import json
import sqlite3
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from typing import Any

from archproof.links.keys import KeyRange
from archproof.links.stored_map.values import End, MapState, MapUpdate, Mark, Outlook, Scope, Share
from archproof.links.system_map.values import Edge, RepositoryMap
from archproof.store import map_rows
from archproof.store.map_rows import Difference, ShareTexts
from archproof.store.records import KINDS, Record, Registration
from archproof.store.sqlite.database import Database
from archproof.store.sqlite.rows import insert_record


def _among(column: str, parameter: str) -> str:
    return f"{column} IN (SELECT value FROM json_each(:{parameter}))"


_IN_SCOPE = f"(:only IS NULL OR {_among('repo_id', 'only')}) AND NOT {_among('repo_id', 'without')}"
_START = "SELECT DISTINCT value FROM json_each(:nodes)"


def _step(end: End) -> str:
    """The edges at the nodes in the table `reached`. The plus keeps SQLite from seeking by kind."""
    is_wanted = f"{_among('+kind', 'kinds')} AND {_IN_SCOPE}"
    return f"reached CROSS JOIN map_edge ON {end} = node AND {is_wanted}"


def mark(database: sqlite3.Connection, repo_id: str) -> None:
    database.execute(
        "INSERT INTO map_mark SELECT ?, 1, generation FROM map_state WHERE true"
        " ON CONFLICT DO UPDATE SET changes = changes + 1",
        (repo_id,),
    )


class SqliteMap:
    def __init__(self, database: Database) -> None:
        self._database = database

    def state(self) -> MapState:
        with self._database.transaction() as database:
            return _state(database)

    def shares(self, repo_ids: Collection[str]) -> Mapping[str, Share]:
        rows = self._of_shares("outlook, map, rest", repo_ids)
        return {repo_id: map_rows.share_from(ShareTexts(*texts)) for repo_id, *texts in rows}

    def outlooks(self, repo_ids: Collection[str]) -> Mapping[str, Outlook]:
        rows = self._of_shares("outlook", repo_ids)
        return {repo_id: map_rows.outlook_from(text) for repo_id, text in rows}

    def outlooks_since(self, generation: int) -> Mapping[str, Outlook]:
        with self._database.transaction() as database:
            query = "SELECT repo_id, outlook FROM map_share WHERE generation > ?"
            rows = database.execute(query, (generation,))
            return {repo_id: map_rows.outlook_from(text) for repo_id, text in rows}

    def maps(self, repo_ids: Collection[str] | None) -> Iterable[RepositoryMap]:
        return [map_rows.map_from(text) for _, text in self._of_shares("map", repo_ids) if text]

    def listed(self, ranges: Sequence[KeyRange]) -> set[str]:
        rows = self._rows(
            "SELECT repo_id FROM json_each(:ranges) AS span CROSS JOIN map_listing ON name"
            " BETWEEN json_extract(span.value, '$[0]') AND json_extract(span.value, '$[1]')",
            ranges=ranges,
        )
        return {repo_id for (repo_id,) in rows}

    def edges_at(
        self, node_ids: Collection[str], kinds: Set[str], end: End, scope: Scope
    ) -> list[Edge]:
        query = f"WITH reached(node) AS ({_START}) SELECT body FROM {_step(end)}"
        return self._edges(query, scope, nodes=node_ids, kinds=kinds)

    def paths_at(
        self, node_ids: Collection[str], kinds: Set[str], end: End, scope: Scope
    ) -> list[Edge]:
        far_end = "target" if end == "source" else "source"
        query = (
            f"WITH RECURSIVE reached(node) AS ({_START} UNION SELECT {far_end} FROM {_step(end)})"
            f" SELECT body FROM {_step(end)}"
        )
        return self._edges(query, scope, nodes=node_ids, kinds=kinds)

    def uses_of(self, repo_ids: Collection[str], scope: Scope) -> list[Edge]:
        query = (
            f"SELECT body FROM map_edge WHERE {_among('target_repo_id', 'providers')}"
            f" AND kind IN ('consumes', 'imports') AND {_IN_SCOPE}"
        )
        return self._edges(query, scope, providers=repo_ids)

    def mark_all(self, version: str) -> None:
        with self._database.transaction(write=True) as database:
            if _state(database).version != version:
                database.execute("UPDATE map_state SET version = ?", (version,))
                query = "SELECT key FROM record WHERE kind = ?"
                for (repo_id,) in database.execute(query, (KINDS[Registration],)).fetchall():
                    mark(database, repo_id)

    def publish(self, update: MapUpdate, records: Sequence[Record] = ()) -> bool:
        differences = list(map_rows.differences(update.changes))
        with self._database.transaction(write=True) as database:
            if not update.fits(_state(database)):
                return False
            database.execute("UPDATE map_state SET generation = generation + 1")
            done = [(done.repo_id,) for done in update.done]
            database.executemany("DELETE FROM map_mark WHERE repo_id = ?", done)
            for difference in differences:
                _write(database, difference)
            for record in records:
                insert_record(database, record)
        return True

    def _of_shares(self, columns: str, repo_ids: Collection[str] | None) -> list[Any]:
        query = f"SELECT repo_id, {columns} FROM map_share"
        if repo_ids is None:
            return self._rows(query)
        return self._rows(f"{query} WHERE {_among('repo_id', 'wanted')}", wanted=repo_ids)

    def _edges(self, query: str, scope: Scope, **lists: Collection[str]) -> list[Edge]:
        rows = self._rows(query, **scope._asdict(), **lists)
        return [map_rows.edge_from(body) for (body,) in rows]

    def _rows(self, query: str, **lists: Collection[object] | None) -> list[Any]:
        parameters = {
            name: None if values is None else json.dumps(list(values), ensure_ascii=False)
            for name, values in lists.items()
        }
        with self._database.transaction() as database:
            return database.execute(query, parameters).fetchall()


def _state(database: sqlite3.Connection) -> MapState:
    generation, version = database.execute("SELECT generation, version FROM map_state").fetchone()
    marks = database.execute("SELECT repo_id, changes, generation FROM map_mark")
    return MapState(generation, version, tuple(sorted(map(Mark._make, marks))))


def _write(database: sqlite3.Connection, difference: Difference) -> None:
    repo_id, texts = difference.repo_id, difference.texts
    database.execute("DELETE FROM map_share WHERE repo_id = ?", (repo_id,))
    if texts:
        query = "INSERT INTO map_share SELECT ?, generation, ?, ?, ? FROM map_state"
        database.execute(query, (repo_id, *texts))
    database.executemany(
        "DELETE FROM map_edge WHERE (source, target, kind, repo_id) = (?, ?, ?, ?)",
        [(*edge.key, repo_id) for edge in difference.dropped],
    )
    database.executemany(
        "INSERT OR REPLACE INTO map_edge VALUES (?, ?, ?, ?, ?, ?)",
        [(*e.key, repo_id, e.target.repo_id, map_rows.edge_text(e)) for e in difference.put],
    )
    database.executemany(
        "DELETE FROM map_listing WHERE (name, repo_id) = (?, ?)",
        [(name, repo_id) for name in difference.unlisted],
    )
    database.executemany(
        "INSERT OR IGNORE INTO map_listing VALUES (?, ?)",
        [(name, repo_id) for name in difference.listed],
    )
