"""File summaries by content, shared by every process and repository of one user.

The cache only ever saves time. If it is damaged it is rebuilt, and if it is busy, full or read-only
it is skipped.
"""

import marshal
import os
import sqlite3
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

T = TypeVar("T")
FILE_NAME = "summaries-v1.sqlite"
MAX_ROWS = 500_000
_BATCH = 500
_SCHEMA = "CREATE TABLE IF NOT EXISTS summary (key TEXT UNIQUE, checksum INTEGER, value BLOB)"


class SummaryCache:
    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME

    def exists(self) -> bool:
        return os.path.exists(self._path)

    def get(self, keys: Sequence[str]) -> dict[str, Any]:
        summaries: dict[str, Any] = {}

        def select(database: sqlite3.Connection) -> None:
            for start in range(0, len(keys), _BATCH):
                batch = keys[start : start + _BATCH]
                marks = ",".join("?" * len(batch))
                rows = database.execute(f"SELECT * FROM summary WHERE key IN ({marks})", batch)
                for key, checksum, value in rows:
                    # SQLite does not notice damage inside a value.
                    if isinstance(value, bytes) and checksum == _checksum(key, value):
                        summaries[key] = marshal.loads(value)

        if keys:
            self._attempt(select)
        return summaries

    def put(self, summaries: Mapping[str, Any]) -> None:
        dumped = ((key, marshal.dumps(summary)) for key, summary in summaries.items())
        rows = [(key, _checksum(key, value), value) for key, value in dumped]

        def insert(database: sqlite3.Connection) -> None:
            with database:
                database.executemany("INSERT OR REPLACE INTO summary VALUES (?, ?, ?)", rows)
                database.execute(
                    "DELETE FROM summary WHERE rowid <= (SELECT max(rowid) FROM summary) - ?",
                    (MAX_ROWS,),
                )

        if rows:
            self._attempt(insert)

    def result_of(self, key: str, work: Callable[[], T]) -> T:
        """Does the work only if nothing is kept under the key. It must give plain values."""
        if key not in (known := self.get([key])):
            self.put(known := {key: work()})
        return cast(T, known[key])

    def _attempt(self, work: Callable[[sqlite3.Connection], None]) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=5)) as database:
                # Every row has a checksum, so a power cut can cost the cache but not an answer.
                database.execute("PRAGMA synchronous = OFF")
                database.execute(_SCHEMA)
                work(database)
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
                with suppress(OSError):
                    self._path.unlink()
        except (OSError, ValueError):
            pass


def _checksum(key: str, value: bytes) -> int:
    return zlib.crc32(value, zlib.crc32(key.encode()))
