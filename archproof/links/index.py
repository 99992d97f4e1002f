"""What linking asks of whoever keeps the indexed repositories."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal, NamedTuple, Protocol

from archproof.links.keys import LONGEST_KEY, KeyRange
from archproof.links.records import LinkRecord
from archproof.links.systems import Membership
from archproof.links.values import Profile
from archproof.model.facts import FactKind
from archproof.model.graph import Graph, PlacedFact
from archproof.model.snapshots import Snapshot

KeyKind = Literal[
    "repository",
    "declares",
    "contract",
    "service",
    "publishes",
    "imports",
    "application",
    "deploys",
    "host",
    "configures",
    "catalogs",
    "product",
    "forwards",
    "virtual-host",
    "registers",
    "component",
    "probes",
    "aliases",
    "topic",
    "table",
    "unread",
]


def index_key(kind: KeyKind, name: str) -> str:
    """A key under which repositories are found, such as "service cart"."""
    return f"{kind} {name}"[:LONGEST_KEY]


def repository_key(name: str) -> str:
    return index_key("repository", name.casefold())


def table_key(name: str) -> str:
    return index_key("table", name.casefold())


# A migration gave this key to the snapshots that lack those for components, probes and aliases.
UNLISTED = "unlisted"


class UnresolvedCounts(NamedTuple):
    """How much of one repository could hide a link."""

    repo_id: str
    unresolved_calls: int
    unread_files: int


class Unsettled(NamedTuple):
    """A registered repository whose last indexing failed, or that has no commit to store."""

    repo_id: str
    has_snapshot: bool
    error: str | None


class ProviderIndex(Protocol):
    """Look-ups over the current snapshots of all repositories. Answers come in any order."""

    def endpoints(
        self, kinds: Collection[FactKind], ranges: Sequence[KeyRange]
    ) -> list[tuple[Snapshot, PlacedFact]]:
        """The facts outside test code whose endpoint keys are in these ranges."""

    def endpoints_in(
        self, snapshots: Collection[Snapshot], kinds: Collection[FactKind]
    ) -> list[tuple[Snapshot, PlacedFact]]:
        """Their facts outside test code that serve or make a request of these kinds."""

    def with_keys(self, keys: Collection[str]) -> list[tuple[str, Snapshot]]:
        """Each of these index keys, with each snapshot that has it."""

    def unresolved_counts(self) -> list[UnresolvedCounts]:
        """The counts of the repositories that have any."""

    def contract_names(self) -> list[tuple[str, str]]:
        """Each repository's id, with the name of each contract that it declares."""

    def memberships(self, repo_ids: Collection[str] | None = None) -> list[Membership]:
        """One for each of these that is registered, even if it failed to index. None means all."""

    def unsettled(self) -> list[Unsettled]: ...

    def recorded(
        self, kind: type[LinkRecord], consumer: str | None = None, provider: str | None = None
    ) -> list[LinkRecord]:
        """The links of this kind that indexed commits broke or changed."""

    def profiles(self, snapshot_keys: Collection[str]) -> Mapping[str, Profile]:
        """The profiles of those snapshots that are stored, current or not, by their keys."""

    def graph(self, snapshot: Snapshot) -> Graph | None:
        """None if the snapshot is not stored."""


class EmptyIndex:
    """The index for a repository that is checked alone."""

    def _nothing(self, *_: object, **__: object) -> list[Any]:
        return []

    endpoints = endpoints_in = with_keys = unresolved_counts = contract_names = _nothing
    memberships = unsettled = recorded = _nothing

    def profiles(self, snapshot_keys: Collection[str]) -> Mapping[str, Profile]:
        return {}

    def graph(self, snapshot: Snapshot) -> None:
        return None
