"""What every store of repositories and snapshots provides."""

import hashlib
import json
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, Protocol

from archproof.model.errors import ArchproofError, Outdated
from archproof.model.graph import FileRecord, Graph, Outline
from archproof.store.link_index import Entry, LinkIndex
from archproof.store.parties import Declaration
from archproof.store.records import Event, R, Registration


class Snapshot(NamedTuple):
    """The whole of one commit under one spec. It never changes."""

    repo_id: str
    commit: str
    extractor_version: str  # of all the code that made it
    policy_digest: str  # of everything that steers the projection

    @property
    def key(self) -> str:
        return digest_of(self)


class Contents(NamedTuple):
    outline: Outline
    records: Sequence[FileRecord]  # of every code file, sorted by path
    contracts: Sequence[Declaration] = ()
    entry: Entry | None = None

    @property
    def size(self) -> "Size":
        return Size(len(self.records), sum(len(record.facts) for record in self.records))


class Size(NamedTuple):
    files: int
    facts: int


class Store(Protocol):
    links: LinkIndex

    def ping(self) -> None:
        """Raises if the store cannot be used."""

    # Snapshots

    def save(
        self,
        snapshot: Snapshot,
        contents: Contents,
        progress: Callable[[int, int], None] | None = None,
    ) -> None:
        """Readers see all of the snapshot or none of it. Saving it again changes nothing.

        Only the files that no snapshot of the repository has yet are written.
        """

    def touch(self, snapshot: Snapshot) -> Size | None:
        """Makes it the last of its repository's to be pruned. None if it is not stored."""

    def graph(self, snapshot: Snapshot) -> Graph | None: ...

    def prune(self, repo_id: str, newest: int, keys: Collection[str]) -> None:
        """Keeps the current snapshot, the `newest` few, and those with these keys."""

    # Questions to the current snapshots of all repositories

    def declarations(self, contract: str) -> list[Declaration]:
        """Who declares a contract of this name, sorted by repository."""

    def contract_names(self) -> list[tuple[str, str]]:
        """Each repository's id with each name that it declares, sorted."""

    # Records

    def get(self, kind: type[R], key: str) -> R | None: ...

    def find(
        self,
        kind: type[R],
        repo_id: str | None = None,
        tag: str | None = None,
        before: str | None = None,
        limit: int | None = None,
    ) -> list[R]:
        """By falling key, from below the key `before`: jobs, scans and events, newest first."""

    def change(
        self,
        kind: type[R],
        key: str,
        change: Callable[[R | None], R | None],
        event: Event | None = None,
    ) -> R | None:
        """Replaces a record by what `change` makes of it, as one step. None stands for no record.

        `change` may run twice. The `event` is written in the same step, if anything changed.
        """

    def add(self, record: R, event: Event | None = None) -> R:
        """Writes the record unless its key is taken. Returns what the store holds then."""
        return self.change(type(record), record.key, lambda old: old or record, event) or record

    def registration(self, repo_id: str) -> Registration | None:
        return self.get(Registration, repo_id)

    def registrations(self) -> list[Registration]:
        """Sorted by id."""
        return sorted(self.find(Registration), key=lambda entry: entry.repo_id)


def digest_of(*values: object) -> str:
    return hashlib.sha256(json.dumps(values, check_circular=False).encode()).hexdigest()[:32]


def file_digest(repo_id: str, outline: Outline, record: FileRecord) -> str:
    """Names one version of a file with its facts. A repository's snapshots share these."""
    return digest_of(repo_id, outline.owners[record.path], record.path in outline.opaque, record)


def pruned_in_use() -> ArchproofError:
    """A snapshot that is gone would read as one without facts, and pass."""
    return Outdated("store_failed", "the snapshot was pruned while in use; retry")


def newer_format(where: object, found: int, known: int) -> ArchproofError:
    message = f"the store {where} has format {found}, and this archproof reads up to {known}"
    return ArchproofError("store_failed", f"{message}. Upgrade archproof")
