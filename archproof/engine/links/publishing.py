"""What a repository's new snapshot means for the others: the links that it breaks."""

from collections.abc import Iterable
from functools import partial

from archproof.engine.context import RequestContext
from archproof.engine.links.losses import Losses
from archproof.engine.links.organisation import indexed_organisation, linked_repository
from archproof.engine.revisions import Revision
from archproof.extract.project import content_id_of
from archproof.links.records import BrokenLink, LinkRecord, SchemaChangedLink
from archproof.links.removals import broken_by
from archproof.spec.declarations import Spec
from archproof.store.base import Store
from archproof.store.records import Registration


def record_breakage(
    context: RequestContext, revision: Revision, spec: Spec, current: Registration
) -> None:
    """Runs before `revision` takes the place of its repository's `current` commit."""
    context, store, repo_id = context.unlimited(), context.services.store(), current.repo_id
    for record in _caught_up(store, revision, current):
        store.change(SchemaChangedLink, record.key, lambda _: None)
    here = linked_repository(context, repo_id, revision, spec)
    organisation = indexed_organisation(context, here)
    losses = Losses(context, organisation, revision, spec)
    _replace_records(store, BrokenLink, repo_id, [*broken_by(organisation), *losses.records()])
    _replace_records(store, SchemaChangedLink, repo_id, losses.endpoints.schema_change_records())


def _replace_records(
    store: Store, kind: type[LinkRecord], provider: str, records: Iterable[LinkRecord]
) -> None:
    new = {record.key: record for record in records}
    for key in {record.key for record in store.find(kind, tag=provider)}.union(new):
        store.change(kind, key, partial(lambda record, _: record, new.get(key)))


def _caught_up(store: Store, revision: Revision, current: Registration) -> list[SchemaChangedLink]:
    """The records about those of this repository's files that the revision changes."""
    records, git = store.find(SchemaChangedLink, current.repo_id), revision.checkout.git
    if not (records and git and git.find_commit(current.commit or "")):
        return []
    old, new = Revision.of_commit(revision.repository, current.commit).source, revision.source
    return [r for r in records if content_id_of(old, r.file) != content_id_of(new, r.file)]
