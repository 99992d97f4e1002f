"""Works out a repository's summary, and stores it with all that could outdate it."""

import json
from copy import copy
from datetime import timedelta

from archproof.engine.context import RequestContext
from archproof.engine.links.stored_map import relink
from archproof.engine.repositories import open_registered
from archproof.engine.services import Services
from archproof.engine.summaries.conditions import Conditions
from archproof.engine.summaries.summarising import summarise
from archproof.engine.summaries.trend import scan_days
from archproof.engine.summaries.updates import changed_between, unhandled_outdating
from archproof.links.stored_map import dependencies
from archproof.model.errors import ArchproofError, Outdated
from archproof.store.records import Registration, StoredSummary

_ATTEMPTS = 3
_STOPPED_FOR = timedelta(days=1)


def keep_summary(context: RequestContext, repo_id: str) -> StoredSummary | None:
    """Returns one that holds now. None if it cannot be kept, or others keep outdating it."""
    context, store = context.unlimited(), context.services.store()
    for _ in range(_ATTEMPTS):
        generation = relink(context).generation
        conditions = Conditions(context.services, repo_id)
        entry = conditions.entries.get(repo_id)
        if entry is None or not conditions.can_be_kept(entry):
            return None
        outdating = unhandled_outdating(store).get(repo_id, 0)
        if (old := store.get(StoredSummary, repo_id)) and old.generation >= outdating:
            conditions.read(old.read)
            if conditions.holds(old):
                return old
        try:
            return _renewed(context, entry, conditions, generation)
        except Outdated:
            continue
    return None


def keep_failure(services: Services, repo_id: str, cause: ArchproofError) -> None:
    """Records a check that had to be stopped, or every review would start it again."""
    conditions = Conditions(services, repo_id)
    if entry := conditions.entries.get(repo_id):
        failure = StoredSummary(
            repo_id,
            error=cause.message,
            conditions=conditions.digest(entry, ()),
            generation=services.store().map.state().generation,
            is_confirmed=True,
            until=(services.now() + _STOPPED_FOR).timestamp(),
            days=scan_days(services.store(), repo_id),
        )
        _put(services, failure)


def _renewed(
    context: RequestContext, entry: Registration, conditions: Conditions, generation: int
) -> StoredSummary:
    services, store, repo_id = context.services, context.services.store(), entry.repo_id
    watched, seen = copy(store), dependencies.Dependencies(repo_id, store.links, store.map)
    watched.links, watched.map = seen.index, seen.map
    watching = context.with_services(store=lambda: watched)
    checked = summarise(watching, repo_id, lambda: open_registered(watching, entry))
    look_ups = seen.look_ups(checked.declares_others)
    if conditions.is_alone:  # Its check then looks nothing up.
        look_ups.add(dependencies.MEMBERS)
    read = tuple(sorted(seen.repo_ids - {repo_id}))
    # Any commit of another repository can move a line that is quoted.
    look_ups.update(map(dependencies.of_snapshot, filter(checked.quotes_line_of, read)))
    conditions.read(read)
    summary = checked.summary._replace(
        conditions=conditions.digest(entry, read),
        generation=generation,
        read=read,
        look_ups=json.dumps(sorted(look_ups)),
        days=scan_days(store, repo_id),
    )
    _put(services, summary)
    # Later updates of the map now find it by its look-ups. Those during the check could not.
    changed = changed_between(store, generation, relink(context).generation)
    now = store.get_many(Registration, seen.snapshots) if seen.snapshots else []
    is_same = {other.repo_id: other.snapshot for other in now} == seen.snapshots
    if changed is None or not changed.isdisjoint(look_ups) or not is_same:
        raise Outdated("conflict", "a repository was indexed again meanwhile; retry")

    def confirmed(stored: StoredSummary | None) -> StoredSummary | None:
        is_ours = stored and stored._replace(outdated_by=0) == summary
        return stored._replace(is_confirmed=True) if stored and is_ours else stored

    store.change(StoredSummary, repo_id, confirmed)
    return summary


def _put(services: Services, summary: StoredSummary) -> None:
    services.store().change(
        StoredSummary,
        summary.key,
        lambda old: summary._replace(outdated_by=old.outdated_by if old else 0),
    )
