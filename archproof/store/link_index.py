"""The look-ups by which repositories find each other. Each goes through an index."""

import json
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple, Protocol

from archproof.links.keys import KeyRange
from archproof.links.values import Package, Profile, Role, Service
from archproof.model.facts import FactKind
from archproof.model.graph import PlacedFact

if TYPE_CHECKING:
    from archproof.store.base import Snapshot

LONGEST_KEY = 900  # an index entry is limited


class Entry(NamedTuple):
    """A snapshot's profile, and the keys under which others find it."""

    profile: Profile
    keys: tuple[str, ...]  # such as "service cart" and "publishes npm @acme/money"

    @property
    def text(self) -> str:
        return json.dumps(self.profile._asdict())


class UnresolvedCounts(NamedTuple):
    """What could hide a link from one repository."""

    repo_id: str
    unresolved_calls: int
    unread_files: int


class LinkIndex(Protocol):
    """All but `profiles` ask the current snapshots. Answers come in any order."""

    def endpoints(
        self, kinds: Collection[FactKind], ranges: Sequence[KeyRange]
    ) -> list[tuple["Snapshot", PlacedFact]]:
        """The facts outside test code whose endpoint keys are in these ranges."""

    def listed(self, keys: Collection[str]) -> list[tuple[str, "Snapshot"]]: ...

    def profiles(self, snapshots: Collection[str]) -> Mapping[str, Profile]:
        """By snapshot key, for those that are stored."""

    def unresolved_counts(self) -> list[UnresolvedCounts]:
        """Of the repositories that have any."""


@lru_cache(maxsize=1024)
def profile_from(text: str) -> Profile:
    fields = {k: tuple(v) if isinstance(v, list) else v for k, v in json.loads(text).items()}
    fields["services"] = tuple(Service(*row) for row in fields["services"])
    fields["packages"] = tuple(map(Package._make, fields["packages"]))
    fields["nodes"] = tuple(map(tuple, fields.get("nodes", ())))
    fields["roles"] = tuple(
        Role(contract, component, implements, tuple(map(tuple, endpoints)), tuple(repo_names))
        for contract, component, implements, endpoints, repo_names in fields["roles"]
    )
    return Profile(**fields)  # type: ignore[arg-type]
