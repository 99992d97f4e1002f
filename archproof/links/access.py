"""Hides the repositories that a caller may not see. Nothing of them reaches the matcher."""

from collections.abc import Collection, Mapping, Sequence, Set

from archproof.links.index import ProviderIndex, UnresolvedCounts, Unsettled
from archproof.links.keys import KeyRange
from archproof.links.records import LinkRecord
from archproof.links.systems import Membership
from archproof.links.values import Profile
from archproof.model.facts import FactKind
from archproof.model.graph import Graph, PlacedFact
from archproof.model.snapshots import Snapshot


class VisibleIndex:
    def __init__(self, index: ProviderIndex, repo_ids: Set[str]) -> None:
        self._index, self._repo_ids = index, repo_ids

    def endpoints(
        self, kinds: Collection[FactKind], ranges: Sequence[KeyRange]
    ) -> list[tuple[Snapshot, PlacedFact]]:
        rows = self._index.endpoints(kinds, ranges)
        return [(snapshot, fact) for snapshot, fact in rows if snapshot.repo_id in self._repo_ids]

    def endpoints_in(
        self, snapshots: Collection[Snapshot], kinds: Collection[FactKind]
    ) -> list[tuple[Snapshot, PlacedFact]]:
        visible = [snapshot for snapshot in snapshots if snapshot.repo_id in self._repo_ids]
        return self._index.endpoints_in(visible, kinds)

    def with_keys(self, keys: Collection[str]) -> list[tuple[str, Snapshot]]:
        rows = self._index.with_keys(keys)
        return [(key, snapshot) for key, snapshot in rows if snapshot.repo_id in self._repo_ids]

    def unresolved_counts(self) -> list[UnresolvedCounts]:
        return [row for row in self._index.unresolved_counts() if row.repo_id in self._repo_ids]

    def contract_names(self) -> list[tuple[str, str]]:
        rows = self._index.contract_names()
        return [(repo_id, name) for repo_id, name in rows if repo_id in self._repo_ids]

    def memberships(self, repo_ids: Collection[str] | None = None) -> list[Membership]:
        wanted = self._repo_ids if repo_ids is None else self._repo_ids & set(repo_ids)
        return self._index.memberships(wanted)

    def unsettled(self) -> list[Unsettled]:
        return [row for row in self._index.unsettled() if row.repo_id in self._repo_ids]

    def recorded(
        self, kind: type[LinkRecord], consumer: str | None = None, provider: str | None = None
    ) -> list[LinkRecord]:
        """A provider must learn that an endpoint is gone, even if its consumer is hidden."""
        records = self._index.recorded(kind, consumer, provider)
        return [record for record in records if record.provider in self._repo_ids]

    def profiles(self, snapshot_keys: Collection[str]) -> Mapping[str, Profile]:
        """Only the look-ups above give out a snapshot's key."""
        return self._index.profiles(snapshot_keys)

    def graph(self, snapshot: Snapshot) -> Graph | None:
        return self._index.graph(snapshot) if snapshot.repo_id in self._repo_ids else None
