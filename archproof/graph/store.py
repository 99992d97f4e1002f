"""What every store of repositories and snapshots provides."""

from collections.abc import Iterable
from typing import NamedTuple, Protocol

from archproof.model.graph import FileRecord, Graph, Outline


class Registration(NamedTuple):
    repo_id: str
    root: str  # the checkout, or our own clone of `url`
    url: str | None = None
    ref: str | None = None  # what to index when a request names nothing


class Snapshot(NamedTuple):
    """The whole of one commit under one spec. It never changes."""

    repo_id: str
    commit: str
    extractor_version: str
    policy_digest: str  # of everything that steers the projection


class SnapshotInfo(NamedTuple):
    snapshot: Snapshot
    files: int
    facts: int
    indexed_at: str


class Store(Protocol):
    def register(self, registration: Registration) -> None:
        """Adds the repository, or replaces what was known of it."""

    def registrations(self) -> list[Registration]:
        """Sorted by id."""

    def registration(self, repo_id: str) -> Registration | None: ...

    def save(self, snapshot: Snapshot, outline: Outline, records: Iterable[FileRecord]) -> None:
        """Readers see all of the snapshot or none of it. Saving it again changes nothing."""

    def graph(self, snapshot: Snapshot) -> Graph | None: ...

    def publish(self, snapshot: Snapshot) -> None:
        """Makes a saved snapshot its repository's current one."""

    def current(self, repo_id: str) -> SnapshotInfo | None: ...
