"""The platform's look-ups between repositories."""

from collections.abc import Collection, Mapping, Sequence

from archproof.links.keys import KeyRange
from archproof.links.values import Profile
from archproof.model.facts import FactKind
from archproof.model.graph import PlacedFact
from archproof.store.base import Snapshot, digest_of
from archproof.store.link_index import Entry, UnresolvedCounts, profile_from
from archproof.store.neo4j.connection import Connection, Run
from archproof.store.neo4j.edges import Target, positioned_fact, runs_of


def write_entry(run: Run, snapshot: Snapshot, entry: Entry) -> None:
    """In the transaction that writes the snapshot. Snapshots share a profile that is the same."""
    repo_id, profile = snapshot.repo_id, entry.profile
    properties = {
        "digest": digest_of(repo_id, entry),
        "repo_id": repo_id,
        "unresolved_calls": profile.unresolved_calls,
        "unread_files": profile.unread_files,
        "body": entry.text,
    }
    runs = [
        {
            "key": digest_of("listings", repo_id, names),
            "rows": [[Target("Listing", name, repo_id).key, name] for name in names],
        }
        for names in runs_of(entry.keys)
    ]
    run("links/write_profile", snapshot=snapshot.key, properties=properties, runs=runs)


class Neo4jLinks:
    def __init__(self, connection: Connection) -> None:
        self._read = connection.read

    def endpoints(
        self, kinds: Collection[FactKind], ranges: Sequence[KeyRange]
    ) -> list[tuple[Snapshot, PlacedFact]]:
        types = sorted(kind.upper() for kind in kinds)
        rows = self._read("links/endpoints", types=types, ranges=list(map(list, ranges)))
        return [(Snapshot(*snapshot), positioned_fact(*fact)[1]) for snapshot, *fact in rows]

    def listed(self, keys: Collection[str]) -> list[tuple[str, Snapshot]]:
        rows = self._read("links/listed", names=sorted(set(keys)))
        return [(name, Snapshot(*snapshot)) for name, snapshot in rows]

    def profiles(self, snapshots: Collection[str]) -> Mapping[str, Profile]:
        rows = self._read("links/profiles", snapshots=sorted(snapshots))
        return {key: profile_from(body) for key, body in rows}

    def unresolved_counts(self) -> list[UnresolvedCounts]:
        return [UnresolvedCounts(*row) for row in self._read("links/blindness")[0][0]]
