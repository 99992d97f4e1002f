"""Connections to the embedded store, which several processes may use at once."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from archproof.model.errors import ArchproofError
from archproof.store.base import newer_format

FILE_NAME = "store.sqlite"
MIGRATIONS = sorted((Path(__file__).parent / "migrations").glob("*.sql"))
FORMAT_VERSION = len(MIGRATIONS)
_WAIT_SECONDS = 120


class Database:
    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[sqlite3.Connection]:
        """Opens a connection for each transaction, so that threads share nothing."""
        # Reading a store that does not exist yet must not need a writable disk.
        on_disk = write or self.path.exists()
        try:
            if write:
                self.path.parent.mkdir(parents=True, exist_ok=True)
            where = self.path if on_disk else ":memory:"
            with closing(
                sqlite3.connect(where, timeout=_WAIT_SECONDS, isolation_level=None)
            ) as database:
                database.execute("PRAGMA foreign_keys = ON")
                self._migrate(database)
                # IMMEDIATE waits for the write lock. Taking it later could only fail.
                database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield database
                database.execute("COMMIT")
        except (sqlite3.Error, OSError) as error:
            message = f"cannot use the store {self.path}: {error}"
            raise ArchproofError("store_failed", message) from error

    def _migrate(self, database: sqlite3.Connection) -> None:
        if self._version(database) == FORMAT_VERSION:
            return
        _use_write_ahead_log(database)
        database.execute("BEGIN IMMEDIATE")
        for migration in MIGRATIONS[self._version(database) :]:  # another process may have won
            # Not executescript: it would commit, and give up the lock.
            for statement in migration.read_text("utf-8").split(";\n"):
                database.execute(statement)
        database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        database.execute("COMMIT")

    def _version(self, database: sqlite3.Connection) -> int:
        version: int = database.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise newer_format(self.path, version, FORMAT_VERSION)
        return version


def _use_write_ahead_log(database: sqlite3.Connection) -> None:
    """Lets readers go on during a write. Unlike other statements, this one does not wait."""
    deadline = time.monotonic() + _WAIT_SECONDS
    while True:
        try:
            database.execute("PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.02)
