"""A stored snapshot as a graph."""

import json
import sqlite3
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from functools import cached_property
from typing import Literal

from archproof.formats.fact_rows import gap_from
from archproof.languages import IMPORT_STYLES
from archproof.model.facts import FactKind
from archproof.model.graph import FactQuery, FileRecord, Outline, PlacedFact
from archproof.model.snapshots import pruned_in_use
from archproof.store.sqlite.database import Database
from archproof.store.sqlite.rows import FACT_COLUMNS, condition_on, placed_fact

_AMONG_PATHS = "snapshot_id = ? AND path IN (SELECT value FROM json_each(?))"


class StoredGraph:
    def __init__(self, database: Database, repo_id: str, snapshot_id: int) -> None:
        self.repo_id = repo_id
        self._database = database
        self._id = snapshot_id

    @cached_property
    def outline(self) -> Outline:
        with self._reading() as database:
            components, empty = database.execute(
                "SELECT components, empty_components FROM snapshot WHERE id = ?", (self._id,)
            ).fetchone()
            rows = database.execute(
                "SELECT path, owners, opaque FROM snapshot_file JOIN file ON file.id = file_id"
                " WHERE snapshot_id = ? ORDER BY path",
                (self._id,),
            ).fetchall()
        decoded = {text: tuple(json.loads(text)) for text in {row[1] for row in rows}}
        owners = {path: decoded[text] for path, text, _ in rows}
        opaque = {path for path, _, is_opaque in rows if is_opaque}
        return Outline(json.loads(components), owners, opaque, json.loads(empty), IMPORT_STYLES)

    def records(self, paths: Sequence[str], kinds: frozenset[FactKind]) -> Mapping[str, FileRecord]:
        parameters = (self._id, json.dumps(list(paths), ensure_ascii=False))
        facts = defaultdict(list)
        with self._reading() as database:
            for path, *row in database.execute(
                f"SELECT path, {FACT_COLUMNS} FROM snapshot_file JOIN fact USING (file_id)"
                f" WHERE {_AMONG_PATHS} ORDER BY path, position",
                parameters,
            ):
                if (placed := placed_fact(path, row)).fact.kind in kinds:
                    facts[path].append(placed)
            files = database.execute(
                "SELECT path, status, gaps FROM snapshot_file JOIN file ON file.id = file_id"
                f" WHERE {_AMONG_PATHS}",
                parameters,
            )
            records = {}
            for path, status, stored in files:
                gaps = (gap for gap in map(gap_from, json.loads(stored)) if gap.could_hide(kinds))
                records[path] = FileRecord(path, status, tuple(facts[path]), tuple(gaps))
        return {path: records[path] for path in paths}

    def facts(self, query: FactQuery) -> list[tuple[int, PlacedFact]]:
        path, position = query.after or ("", -1)
        conditions = ["snapshot_id = ? AND path >= ? AND (path, position) > (?, ?)"]
        parameters: list[object] = [self._id, path, path, position]
        for field, value in query.equal.items():
            condition, leading = condition_on(field)
            conditions.append(condition)
            parameters += [*leading, value]
        with self._reading() as database:
            rows = database.execute(
                f"SELECT position, path, {FACT_COLUMNS} FROM snapshot_file JOIN fact"
                f" USING (file_id) WHERE {' AND '.join(conditions)}"
                " ORDER BY path, position LIMIT ?",
                (*parameters, -1 if query.limit is None else query.limit),
            )
            return [(position, placed_fact(path, row)) for position, path, *row in rows]

    def flows_at(self, end: Literal["subject", "target"], names: Set[str]) -> list[PlacedFact]:
        with self._reading() as database:
            rows = database.execute(
                f"SELECT path, {FACT_COLUMNS} FROM snapshot_file JOIN fact USING (file_id)"
                f" WHERE snapshot_id = ? AND kind = 'flow'"
                f" AND {end} IN (SELECT value FROM json_each(?)) ORDER BY path, position",
                (self._id, json.dumps(sorted(names), ensure_ascii=False)),
            )
            return [placed_fact(path, row) for path, *row in rows]

    @contextmanager
    def _reading(self) -> Iterator[sqlite3.Connection]:
        with self._database.transaction() as database:
            if not database.execute("SELECT 1 FROM snapshot WHERE id = ?", (self._id,)).fetchone():
                raise pruned_in_use()
            yield database
