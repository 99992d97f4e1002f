"""Holds each indexed repository to one snapshot during a request, and caches what was read."""

from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import product

from archproof.links.index import ProviderIndex, repository_key
from archproof.links.keys import KeyRange, SiteIndex
from archproof.links.repositories import LinkedRepository
from archproof.links.values import Profile, Site
from archproof.model.errors import ArchproofError, Outdated
from archproof.model.facts import FactKind
from archproof.model.graph import Graph
from archproof.model.snapshots import Snapshot, pruned_in_use


class PinnedIndex:
    """A repository is pinned to the first of its snapshots that a look-up finds."""

    def __init__(self, index: ProviderIndex, is_skipped: Callable[[str], bool]) -> None:
        """The look-ups leave out the skipped repositories, whose files are read instead."""
        self.pins: dict[str, Snapshot] = {}
        self.repositories: dict[str, LinkedRepository] = {}
        self._index, self._is_skipped = index, is_skipped
        self._profiles: dict[str, Profile] = {}
        self._sites: dict[tuple[str, str], SiteIndex] = {}

    def with_keys(self, keys: Collection[str]) -> list[tuple[str, LinkedRepository]]:
        rows = self._index.with_keys(keys)
        return [(key, pinned) for key, snapshot in rows if (pinned := self._pin(snapshot))]

    def sites(self, kinds: Collection[FactKind], ranges: Sequence[KeyRange]) -> list[Site]:
        rows = self._index.endpoints(kinds, ranges)
        return [Site(snapshot.repo_id, fact) for snapshot, fact in rows if self._pin(snapshot)]

    def sites_in(self, repo_ids: Collection[str], kinds: Collection[FactKind]) -> list[SiteIndex]:
        """The sites of those of these repositories that are pinned. Each is read only once."""
        wanted = list(product(self.repositories.keys() & repo_ids, kinds))
        if missing := {repo_id for repo_id, kind in wanted if (repo_id, kind) not in self._sites}:
            sites: dict[tuple[str, str], list[Site]] = {
                pair: [] for pair in product(missing, kinds)
            }
            snapshots = [self.pins[repo_id] for repo_id in missing]
            for snapshot, placed in self._index.endpoints_in(snapshots, kinds):
                if placed.fact.endpoint:
                    sites[snapshot.repo_id, placed.kind].append(Site(snapshot.repo_id, placed))
            self._sites |= {pair: SiteIndex(listed) for pair, listed in sites.items()}
        return [self._sites[pair] for pair in wanted]

    def skipped_repository(self, repo_id: str) -> LinkedRepository | None:
        """What is indexed of a repository that the look-ups leave out."""
        for _, snapshot in self._index.with_keys([repository_key(repo_id)]):
            if snapshot.repo_id == repo_id:
                self.pins[repo_id] = snapshot
                return self._repository_at(snapshot)
        return None

    def confirm(self) -> None:
        """Raises if a pinned snapshot was replaced, since a later look-up may have missed it."""
        keys = [repository_key(repo_id) for repo_id in self.repositories]
        current = {snapshot for _, snapshot in self._index.with_keys(keys)} if keys else set()
        for repo_id in self.repositories:
            if self.pins[repo_id] not in current:
                raise _indexed_again(repo_id)

    def _repository_at(self, snapshot: Snapshot) -> LinkedRepository:
        graph, profile = partial(self._graph, snapshot), partial(self._profile, snapshot)
        return LinkedRepository(snapshot.repo_id, snapshot.commit, graph, stored_profile=profile)

    def _pin(self, snapshot: Snapshot) -> LinkedRepository | None:
        repo_id = snapshot.repo_id
        if self._is_skipped(repo_id):
            return None
        if self.pins.setdefault(repo_id, snapshot) != snapshot:
            raise _indexed_again(repo_id)
        if repo_id not in self.repositories:
            self.repositories[repo_id] = self._repository_at(snapshot)
        return self.repositories[repo_id]

    def _graph(self, snapshot: Snapshot) -> Graph:
        if (graph := self._index.graph(snapshot)) is None:
            raise pruned_in_use()
        return graph

    def _profile(self, snapshot: Snapshot) -> Profile:
        key = snapshot.key
        if key not in self._profiles:  # One query also brings those of all other pins.
            missing = {key, *(pin.key for pin in self.pins.values())} - self._profiles.keys()
            self._profiles |= self._index.profiles(missing)
        if key not in self._profiles:
            raise pruned_in_use()
        return self._profiles[key]


def _indexed_again(repo_id: str) -> ArchproofError:
    return Outdated("conflict", f"'{repo_id}' was indexed again meanwhile; retry")
