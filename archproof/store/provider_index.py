"""The part of `ProviderIndex` that every store shares, and the stored form of a profile."""

import json
from collections.abc import Collection
from functools import cache, lru_cache
from typing import Any, get_args, get_origin, get_type_hints

from archproof.links.index import Unsettled
from archproof.links.records import LinkRecord
from archproof.links.systems import Membership, folded
from archproof.links.values import Profile
from archproof.model.graph import Graph
from archproof.model.snapshots import Snapshot
from archproof.store.base import Store
from archproof.store.records import UNSETTLED, Registration


class StoredIndex:
    """Answers from the store's records. A subclass adds the look-ups in snapshots."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def memberships(self, repo_ids: Collection[str] | None = None) -> list[Membership]:
        store = self._store
        entries = (
            store.find(Registration) if repo_ids is None else store.get_many(Registration, repo_ids)
        )
        homes = {entry.repo_id: entry for entry in entries}
        if central := {entry.spec_repo for entry in entries if entry.spec_repo} - homes.keys():
            homes |= {home.repo_id: home for home in store.get_many(Registration, central)}
        declared = {repo_id: folded(home.declares) for repo_id, home in homes.items()}
        memberships = []
        for entry in entries:
            home_id = homes.get(entry.spec_repo or entry.repo_id, entry).repo_id
            memberships.append(
                Membership(entry.repo_id, folded(entry.names), home_id, declared[home_id])
            )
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
    types = _field_types(Profile)
    return Profile(**{name: _typed(value, types[name]) for name, value in json.loads(text).items()})


_field_types = cache(get_type_hints)


def _typed(value: Any, value_type: Any) -> Any:
    """Turns JSON's lists back into the tuples and records that the type names."""
    if not isinstance(value, list):
        return value
    if hasattr(value_type, "_fields"):
        return value_type(*map(_typed, value, _field_types(value_type).values()))
    item_type = get_args(value_type)[0] if get_origin(value_type) is tuple else None
    return tuple(_typed(item, item_type) for item in value)
