"""The platform's look-ups between repositories."""

from collections.abc import Collection, Mapping, Sequence

from archproof.links.index import UnresolvedCounts
from archproof.links.keys import KeyRange
from archproof.links.profiles import IndexEntry
from archproof.links.values import Profile
from archproof.model.facts import FactKind
from archproof.model.graph import PlacedFact
from archproof.model.snapshots import Snapshot, digest_of
from archproof.store.base import Store
from archproof.store.neo4j.connection import Connection, Run
from archproof.store.neo4j.edges import Target, positioned_fact, runs_of
from archproof.store.provider_index import StoredIndex, profile_from, profile_text


def write_entry(run: Run, snapshot: Snapshot, entry: IndexEntry) -> None:
    """Runs in the transaction that writes the snapshot. Snapshots share a profile that is equal."""
    repo_id, profile = snapshot.repo_id, entry.profile
    properties = {
        "digest": digest_of(repo_id, entry),
        "repo_id": repo_id,
        "unresolved_calls": profile.unresolved_calls,
        "unread_files": profile.unread_files,
        "body": profile_text(entry.profile),
    }
    runs = [
        {
            "key": digest_of("listings", repo_id, names),
            "rows": [[Target("Listing", name, repo_id).key, name] for name in names],
        }
        for names in runs_of(entry.keys)
    ]
    run("links/write_profile", snapshot=snapshot.key, properties=properties, runs=runs)


class Neo4jIndex(StoredIndex):
    def __init__(self, store: Store, connection: Connection) -> None:
        super().__init__(store)
        self._read = connection.read

    def endpoints(
        self, kinds: Collection[FactKind], ranges: Sequence[KeyRange]
    ) -> list[tuple[Snapshot, PlacedFact]]:
        types = sorted(kind.upper() for kind in kinds)
        rows = self._read("links/endpoints", types=types, ranges=list(map(list, ranges)))
        return [(Snapshot(*snapshot), positioned_fact(*fact)[1]) for snapshot, *fact in rows]

    def endpoints_in(
        self, snapshots: Collection[Snapshot], kinds: Collection[FactKind]
    ) -> list[tuple[Snapshot, PlacedFact]]:
        by_key = {snapshot.key: snapshot for snapshot in snapshots}
        types = sorted(kind.upper() for kind in kinds)
        rows = self._read("links/endpoints_in", types=types, snapshots=sorted(by_key))
        return [(by_key[key], positioned_fact(*fact)[1]) for key, *fact in rows]

    def with_keys(self, keys: Collection[str]) -> list[tuple[str, Snapshot]]:
        rows = self._read("links/with_keys", names=sorted(set(keys)))
        return [(name, Snapshot(*snapshot)) for name, snapshot in rows]

    def profiles(self, snapshot_keys: Collection[str]) -> Mapping[str, Profile]:
        rows = self._read("links/profiles", snapshots=sorted(snapshot_keys))
        return {key: profile_from(body) for key, body in rows}

    def unresolved_counts(self) -> list[UnresolvedCounts]:
        return [UnresolvedCounts(*row) for row in self._read("links/unresolved_counts")[0][0]]

    def contract_names(self) -> list[tuple[str, str]]:
        return [(repo_id, name) for repo_id, name in self._read("read/contract_names")]
