"""Places registered repositories in systems, by what the registry knows of their specs."""

from collections.abc import Iterable

from archproof.links.systems import Membership, folded
from archproof.store.records import Registration


def memberships_of(registrations: Iterable[Registration]) -> dict[str, Membership]:
    """By repository id. One that failed to index has a place too, since it has a name."""
    entries = {entry.repo_id: entry for entry in registrations}
    memberships = {}
    for repo_id, entry in entries.items():
        home = entries.get(entry.spec_repo or repo_id, entry)
        declared = folded(home.declares)
        memberships[repo_id] = Membership(repo_id, folded(entry.names), home.repo_id, declared)
    return memberships
