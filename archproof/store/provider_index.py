"""The part of `ProviderIndex` that every store shares, and the stored form of a profile."""

import json
from functools import lru_cache
from typing import Any

from archproof.links.index import Unsettled
from archproof.links.records import LinkRecord
from archproof.links.systems import Membership, folded
from archproof.links.values import Package, Profile, Role, Service
from archproof.model.graph import Graph
from archproof.model.snapshots import Snapshot
from archproof.store.base import Store
from archproof.store.records import UNSETTLED, Registration


class StoredIndex:
    """Answers from the store's records. A subclass adds the look-ups in snapshots."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def memberships(self) -> list[Membership]:
        entries = {entry.repo_id: entry for entry in self._store.registrations()}
        memberships = []
        for repo_id, entry in entries.items():
            home = entries.get(entry.spec_repo or repo_id, entry)
            declared = folded(home.declares)
            memberships.append(Membership(repo_id, folded(entry.names), home.repo_id, declared))
        return memberships

    def unsettled(self) -> list[Unsettled]:
        entries = self._store.find(Registration, tag=UNSETTLED)
        return [Unsettled(entry.repo_id, bool(entry.snapshot), entry.error) for entry in entries]

    def recorded(
        self, kind: type[LinkRecord], consumer: str | None = None, provider: str | None = None
    ) -> list[LinkRecord]:
        return self._store.find(kind, repo_id=consumer, tag=provider)

    def graph(self, snapshot: Snapshot) -> Graph | None:
        return self._store.graph(snapshot)


def profile_text(profile: Profile) -> str:
    return json.dumps(profile._asdict())


@lru_cache(maxsize=1024)
def profile_from(text: str) -> Profile:
    """An older text may lack the last fields of a row, which then take their defaults."""
    fields = {name: _with_tuples(value) for name, value in json.loads(text).items()}
    for name, row_type in (("services", Service), ("packages", Package), ("roles", Role)):
        fields[name] = tuple(row_type(*row) for row in fields[name])
    return Profile(**fields)


def _with_tuples(value: Any) -> Any:
    return tuple(map(_with_tuples, value)) if isinstance(value, list) else value
