"""Finds the verdicts that an update of the map outdates, and has them worked out again."""

import json
from collections.abc import Iterator, Sequence
from functools import partial

from archproof.engine.context import RequestContext
from archproof.engine.jobs import submit
from archproof.links.index import index_key
from archproof.links.records import BrokenLink, SchemaChangedLink
from archproof.links.stored_map import dependencies, look_ups
from archproof.links.stored_map.values import MapChange
from archproof.store.base import Store
from archproof.store.records import (
    EVERY_REPOSITORY,
    OPEN,
    Job,
    JobRequest,
    Registration,
    Relinking,
    Schedule,
    StoredSummary,
    relinking_key,
)

_KEPT_RELINKINGS = 200


def relinking_records(context: RequestContext, changes: Sequence[MapChange]) -> list[Relinking]:
    """An observer of the stored map."""
    store = context.services.store()
    changed_by = {change.repo_id: dependencies.changed_by(change) for change in changes}
    changed = dependencies.with_kinds(set[str]().union(*changed_by.values()))
    outdated = tuple(sorted(store.summaries_asking(changed)))
    to_scan = tuple(sorted(set(_to_scan(store, changes, changed_by))))
    generation = store.map.state().generation + 1  # The update is dropped if another comes first.
    return [Relinking(generation, tuple(sorted(changed)), outdated, to_scan)]


def _to_scan(
    store: Store, changes: Sequence[MapChange], changed_by: dict[str, set[str]]
) -> Iterator[str]:
    """Those that use what a new commit of another repository has changed."""
    committed = {
        change.repo_id: change
        for change in changes
        if dependencies.of_snapshot(change.repo_id) in changed_by[change.repo_id]
        and change.old.map
        and change.new.map
    }
    for change in changes:
        is_relinked = dependencies.of_share(change.repo_id) in changed_by[change.repo_id]
        if is_relinked and change.caused_by in committed and change.caused_by != change.repo_id:
            yield change.repo_id
    for repo_id, change in committed.items():
        # Lines that only moved are no reason for a scan.
        beyond_lines = changed_by[repo_id] - {dependencies.of_snapshot(repo_id)}
        users = store.summaries_asking(beyond_lines) if beyond_lines else set()
        last = change.old.map and change.old.map.commit
        reshaped = store.find(SchemaChangedLink, tag=repo_id)
        users.update(link.repo_id for link in reshaped if link.commit == last)
        if look_ups.of_repository(repo_id) in changed_by[repo_id]:
            users.update(link.repo_id for link in store.find(BrokenLink, tag=repo_id))
        if dependencies.of_facts(repo_id) in changed_by[repo_id]:
            # Their rules speak of its code. Without workers, they may have no summary to say so.
            entry = store.registration(repo_id)
            keys = [
                index_key("declares", name.casefold()) for name in (entry.names if entry else ())
            ]
            users.update(snapshot.repo_id for _, snapshot in store.links.with_keys(keys))
        yield from users - {repo_id}


def submit_follow_ups(context: RequestContext, but: str | None = None) -> list[Job]:
    """Acts on the updates that nobody has acted on. `but` is a repository that is being judged.

    Without workers, a summary waits until someone asks for it.
    """
    store, jobs = context.services.store(), []
    for update in reversed(store.find(Relinking, tag=OPEN)):
        for repo_id in update.outdated:
            store.change(StoredSummary, repo_id, partial(_outdated, update.generation))
        to_check = set(update.outdated if context.services.queue else ()) - {but}
        for entry in store.get_many(Registration, {*to_check, *update.to_scan}):
            if entry.commit:
                is_scan = entry.repo_id in update.to_scan
                request = _scan_request(store, entry) if is_scan else summary_request(entry)
                jobs.append(submit(context, request))
        store.change(Relinking, update.key, lambda old: old and old._replace(is_handled=True))
        old_key = relinking_key(update.generation - _KEPT_RELINKINGS)
        store.change(Relinking, old_key, lambda old: None if old and old.is_handled else old)
    return jobs


def summary_request(entry: Registration) -> JobRequest:
    """It names the commit that is indexed, so the job fetches nothing and publishes nothing."""
    return JobRequest("index", entry.repo_id, ref=entry.commit, cause="provider")


def _scan_request(store: Store, entry: Registration) -> JobRequest:
    schedules = [*store.find(Schedule, entry.repo_id), *store.find(Schedule, EVERY_REPOSITORY)]
    notifying = next((schedule.schedule_id for schedule in schedules if schedule.notify_url), None)
    return summary_request(entry)._replace(kind="scan", schedule_id=notifying)


def _outdated(generation: int, summary: StoredSummary | None) -> StoredSummary | None:
    if summary and summary.generation < generation:
        # Or each of many repositories that are being added would outdate all the others again.
        narrow = [text for text in json.loads(summary.look_ups) if not dependencies.is_broad(text)]
        summary = summary._replace(look_ups=json.dumps(narrow))
    return summary and summary._replace(outdated_by=max(summary.outdated_by, generation))


def unhandled_outdating(store: Store) -> dict[str, int]:
    """By repository, the `outdated_by` that its summary has yet to be given.

    Ask for this before reading summaries, since handling an update marks them first.
    """
    updates = reversed(store.find(Relinking, tag=OPEN))
    return {repo_id: update.generation for update in updates for repo_id in update.outdated}


def changed_between(store: Store, first: int, last: int) -> set[str] | None:
    """The look-ups that the updates after generation `first` changed. None if that is forgotten."""
    keys = [relinking_key(generation) for generation in range(first + 1, last + 1)]
    updates = store.get_many(Relinking, keys) if keys else []
    return {text for u in updates for text in u.changed} if len(updates) == len(keys) else None
