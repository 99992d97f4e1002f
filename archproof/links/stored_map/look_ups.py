"""Records what linking one repository asks about others, so that a commit finds whom it touches.

A look-up is a text. It is "key service cart" for an index key, "repository acme/cart" for a
repository that was found, "serves_route=http /carts" for one endpoint, and "serves_route^http /c"
for all that start so.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from itertools import takewhile

from archproof.links.index import UNLISTED, ProviderIndex, UnresolvedCounts, Unsettled
from archproof.links.keys import LONGEST_KEY, KeyRange
from archproof.links.records import LinkRecord
from archproof.links.stored_map.values import Share
from archproof.links.system_map.values import Node
from archproof.links.systems import Membership
from archproof.links.values import Profile
from archproof.model.facts import FactKind
from archproof.model.graph import Graph, PlacedFact
from archproof.model.snapshots import Snapshot

FAILED = "failed"  # the listing of a share whose linking failed


def of_key(key: str) -> str:
    return f"key {key}"


def of_repository(repo_id: str) -> str:
    return f"repository {repo_id}"


def of_endpoint(kind: FactKind, key: str) -> str:
    return f"{kind}={key[:LONGEST_KEY]}"


def of_range(kind: FactKind, key_range: KeyRange) -> str:
    low, high = key_range
    if low == high:
        return of_endpoint(kind, low)
    common = takewhile(lambda pair: pair[0] == pair[1], zip(low, high, strict=False))
    return f"{kind}^{low[: len(list(common))]}"


def finding(key: str) -> Iterator[str]:
    """The look-ups whose answers change when a key of a surface comes or goes."""
    yield key
    kind, is_endpoint, name = key.partition("=")
    if is_endpoint and " " not in kind:
        yield from (f"{kind}^{name[:end]}" for end in range(len(name) + 1))


def subscription_listing(key: str) -> str:
    return f"subscribed {key[: LONGEST_KEY + 1]}"


def node_listing(kind: str, name: str) -> str:
    return f"node {kind} {name}"[:LONGEST_KEY]


def listed_kind(node: Node) -> str:
    return (node.technology or "") if node.kind == "endpoint" else node.kind


def nodes_in(share: Share) -> set[Node]:
    """Its services, and the other nodes at which a question can start."""
    ends = (edge.target for edge in share.edges)
    return {
        *share.services,
        *(n for n in ends if listed_kind(n) in ("datastore", "table", "topic")),
    }


def listings(share: Share) -> set[str]:
    """All the texts under which a store finds a share."""
    return {
        *share.look_ups,
        *map(subscription_listing, share.surface.subscribed),
        *(node_listing(listed_kind(n), name) for n in nodes_in(share) for name in (n.name, n.id)),
        *([FAILED] if share.outlook.has_failed else ()),
    }


class RememberedIndex:
    """What several repositories that are linked together have read already."""

    def __init__(self, index: ProviderIndex) -> None:
        self.index = index
        # Every share would depend on every snapshot of the first release, and replacing them all
        # would cost N * N. Until then, a call of /health does not find one by a component's name.
        self.by_key: dict[str, list[Snapshot]] = {UNLISTED: []}
        self.profiles: dict[str, Profile] = {}
        self.graph = cache(index.graph)
        self.memberships: dict[str, Membership | None] = {}


class RecordingIndex:
    """The index as the linking of one repository sees it. It holds only snapshots."""

    def __init__(self, remembered: RememberedIndex) -> None:
        self.look_ups: set[str] = set()
        self.repo_ids: set[str] = set()  # those that a look-up found
        self._remembered, self._index = remembered, remembered.index

    def endpoints(
        self, kinds: Collection[FactKind], ranges: Sequence[KeyRange]
    ) -> list[tuple[Snapshot, PlacedFact]]:
        self.look_ups.update(of_range(kind, key_range) for kind in kinds for key_range in ranges)
        rows = self._index.endpoints(kinds, ranges)
        self.repo_ids.update(snapshot.repo_id for snapshot, _ in rows)
        return rows

    def with_keys(self, keys: Collection[str]) -> list[tuple[str, Snapshot]]:
        self.look_ups.update(map(of_key, keys))
        by_key = self._remembered.by_key
        if missing := set(keys) - by_key.keys():
            answers = self._index.with_keys(missing)
            by_key |= {key: [] for key in missing}
            for key, snapshot in answers:
                by_key[key].append(snapshot)
        rows = [(key, snapshot) for key in set(keys) for snapshot in by_key[key]]
        self.repo_ids.update(snapshot.repo_id for _, snapshot in rows)
        return rows

    # Linking asks these only about the repositories that the look-ups above have found.

    def endpoints_in(
        self, snapshots: Collection[Snapshot], kinds: Collection[FactKind]
    ) -> list[tuple[Snapshot, PlacedFact]]:
        return self._index.endpoints_in(snapshots, kinds)

    def profiles(self, snapshot_keys: Collection[str]) -> Mapping[str, Profile]:
        profiles = self._remembered.profiles
        if missing := set(snapshot_keys) - profiles.keys():
            profiles |= self._index.profiles(missing)
        return {key: profiles[key] for key in snapshot_keys if key in profiles}

    def graph(self, snapshot: Snapshot) -> Graph | None:
        return self._remembered.graph(snapshot)

    def memberships(self, repo_ids: Collection[str] | None = None) -> list[Membership]:
        if repo_ids is None:
            return self._index.memberships()
        known = self._remembered.memberships
        if missing := set(repo_ids) - known.keys():
            rows = self._index.memberships(missing)
            known |= dict.fromkeys(missing) | {row.repo_id: row for row in rows}
        return list(filter(None, map(known.get, repo_ids)))

    def unsettled(self) -> list[Unsettled]:
        """A folder without a commit changes unseen, so each request links it for itself."""
        return []

    # No link depends on these.

    def unresolved_counts(self) -> list[UnresolvedCounts]:
        return self._index.unresolved_counts()

    def contract_names(self) -> list[tuple[str, str]]:
        return self._index.contract_names()

    def recorded(
        self, kind: type[LinkRecord], consumer: str | None = None, provider: str | None = None
    ) -> list[LinkRecord]:
        return self._index.recorded(kind, consumer, provider)
