"""The drift between two states of one repository, while the rest of its system stands still."""

from collections.abc import Sequence
from typing import NamedTuple

from archproof.engine.context import RequestContext
from archproof.engine.links.organisation import entry_for, indexed_organisation, organisation_of
from archproof.engine.links.stored_map import current_map, relink
from archproof.engine.map_drift.commits import CommitSearch, read_here, usable_spec
from archproof.engine.maps import linked_without_specs
from archproof.engine.revisions import Revision
from archproof.links.drift.comparison import compare_maps
from archproof.links.drift.values import MapDrift
from archproof.links.system_map.building import system_map
from archproof.links.system_map.values import SystemMap
from archproof.model.errors import Outdated


class RevisionDrift(NamedTuple):
    drift: list[MapDrift]
    before: SystemMap
    after: SystemMap


def drift_between(
    context: RequestContext, old: Revision, new: Revision, beside: Sequence[Revision] = ()
) -> RevisionDrift:
    """The rest of the system is what lies `beside` the repository, or else what is indexed."""
    repository, spec = new.repository, usable_spec(new)
    repo_id = new.repo_id if beside else (entry_for(context, repository) or repository).repo_id
    others = linked_without_specs(context, [new, *beside])[1:]
    uses_index = not (others or repository.offline)

    def map_of(revision: Revision) -> SystemMap:
        here = read_here(context, repo_id, revision, spec)
        if not uses_index:
            repo_ids = sorted(other.repo_id for other in (here, *others))
            return system_map(organisation_of(context, [here, *others]), repo_ids)
        return current_map(context, indexed_organisation(context, here)).whole()

    state = relink(context) if uses_index else None
    before, after = map_of(old), map_of(new)
    if state and relink(context).generation != state.generation:
        raise Outdated("conflict", "another repository was indexed meanwhile; retry")
    if not (changes := compare_maps(before, after)):
        return RevisionDrift([], before, after)
    git = repository.checkout.require_git()
    search = CommitSearch(git, lambda commit: map_of(Revision.of_commit(repository, commit)))
    for revision, mapped in ((old, before), (new, after)):
        if revision.commit:
            search.knows(revision.commit, mapped)
    tip = new.commit or git.find_commit("HEAD")

    def with_commit(drift: MapDrift) -> MapDrift:
        if tip and old.commit and search.is_made(drift, tip):
            return search.narrowed(drift)
        return drift._replace(commit=None, after_commit=None)

    drift = [with_commit(change.caused(repo_id, old.commit, tip)) for change in changes]
    return RevisionDrift(drift, before, after)
