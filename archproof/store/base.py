"""What every store of repositories and snapshots provides."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, Protocol

from archproof.links.index import ProviderIndex
from archproof.links.profiles import IndexEntry
from archproof.links.stored_map.values import MapUpdate, StoredMap
from archproof.model.errors import ArchproofError
from archproof.model.graph import FileRecord, Graph, Outline
from archproof.model.snapshots import Snapshot, digest_of
from archproof.spec.declarations import Contract
from archproof.store.records import Event, R, Record, Registration


class Contents(NamedTuple):
    outline: Outline
    records: Sequence[FileRecord]  # of every code file, sorted by path
    contracts: Sequence[Contract] = ()
    entry: IndexEntry | None = None

    @property
    def size(self) -> "Size":
        return Size(len(self.records), sum(len(record.facts) for record in self.records))


class Size(NamedTuple):
    files: int
    facts: int


class MapStore(StoredMap, Protocol):
    """A store marks a repository in the very step in which its `Registration.standing` changes."""

    def mark_all(self, version: str) -> None:
        """Marks every repository, unless this version of archproof has done that already."""

    def publish(self, update: MapUpdate, records: Sequence[Record] = ()) -> bool:
        """Writes all of it in one transaction, or nothing if it no longer `fits` the state."""


class Store(Protocol):
    links: ProviderIndex
    map: MapStore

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

    def remember(self, snapshot: Snapshot, contents: Contents) -> None:
        """May spare this process reading back what it has just saved."""
        return

    def touch(self, snapshot: Snapshot) -> Size | None:
        """Makes it the last of its repository's to be pruned. None if it is not stored."""

    def graph(self, snapshot: Snapshot) -> Graph | None: ...

    def prune(self, repo_id: str, newest: int, keys: Collection[str]) -> None:
        """Keeps the current snapshot, the `newest` few, and those with these keys."""

    # Records

    def get(self, kind: type[R], key: str) -> R | None: ...

    def get_many(self, kind: type[R], keys: Collection[str]) -> list[R]:
        """The records that have these keys, in any order, by one query."""

    def find(
        self,
        kind: type[R],
        repo_id: str | None = None,
        tag: str | None = None,
        before: str | None = None,
        limit: int | None = None,
    ) -> list[R]:
        """Lists records by falling key, below `before`. So jobs and events come newest first."""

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

    def registrations_at(self, roots: Collection[str]) -> list[Registration]:
        """The repositories that lie in these folders."""

    def judged_by(self, repo_id: str) -> list[Registration]:
        """The other repositories that take their spec from this one."""

    def summaries_asking(self, look_ups: Collection[str]) -> set[str]:
        """The repositories whose `StoredSummary` has one of these look-ups."""

    def registrations(self) -> list[Registration]:
        """Sorted by id."""
        return sorted(self.find(Registration), key=lambda entry: entry.repo_id)


def file_digest(repo_id: str, outline: Outline, record: FileRecord) -> str:
    """Names one version of a file with its facts. A repository's snapshots share these."""
    return digest_of(repo_id, outline.owners[record.path], record.path in outline.opaque, record)


def newer_format(where: object, version: int, known: int) -> ArchproofError:
    message = f"the store {where} has format {version}, and this archproof reads up to {known}"
    return ArchproofError("store_failed", f"{message}. Upgrade archproof")
