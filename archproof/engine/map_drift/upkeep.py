"""What an index job does for the history once its links are published."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, partial

from archproof.engine.context import RequestContext
from archproof.engine.links.organisation import indexed_organisation
from archproof.engine.map_drift.commits import CommitSearch, read_here, usable_spec
from archproof.engine.map_drift.history import forget_old_drift
from archproof.engine.revisions import Revision
from archproof.links.drift.values import MapDrift
from archproof.links.system_map.building import system_map
from archproof.links.system_map.values import SystemMap


def keep_up_history(context: RequestContext, indexed: Revision) -> None:
    """A push may bring many commits, and searching them would hold up the map's other updates.

    So it is done here. If a worker dies first, the records keep their range until the next job.
    """
    context, store = context.unlimited(), context.services.store()
    by_range = defaultdict(list)
    for record in store.find(MapDrift, tag=indexed.repo_id):
        by_range[record.after_commit, record.commit].append(record)
    for records in by_range.values():
        search = _search(context, indexed, records)
        for record in records:
            narrowed = search.narrowed(record)._replace(is_pending=False)
            store.change(MapDrift, record.key, partial(lambda new, old: old and new, narrowed))
    forget_old_drift(context)


def _search(
    context: RequestContext, indexed: Revision, records: Sequence[MapDrift]
) -> CommitSearch:
    """Its maps hold only the repositories that these records tell of."""
    repo_ids = {name for record in records for name in record.repo_ids}
    spec = cache(partial(usable_spec, indexed))

    def map_at(commit: str) -> SystemMap:
        revision = Revision.of_commit(indexed.repository, commit)
        here = read_here(context, indexed.repo_id, revision, spec())
        organisation = indexed_organisation(context, here)
        return system_map(organisation, sorted({here.repo_id, *organisation.with_ids(repo_ids)}))

    return CommitSearch(indexed.checkout.require_git(), map_at)
