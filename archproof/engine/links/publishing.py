"""What a repository's new snapshot means for the others: the links that it breaks."""

from collections.abc import Iterable
from functools import partial

from archproof.engine.context import RequestContext
from archproof.engine.differences import changed_since
from archproof.engine.links.losses import Losses
from archproof.engine.links.organisation import files_of, indexed_organisation, linked_repository
from archproof.engine.revisions import Revision
from archproof.links import search
from archproof.links.organisation import Organisation
from archproof.links.records import BrokenLink, LinkRecord, SchemaChangedLink
from archproof.links.removals import broken_by
from archproof.links.routes import is_same
from archproof.links.values import CALLING, Address, Site
from archproof.model.fact_data import EndpointData
from archproof.spec.declarations import Spec
from archproof.store.base import Store
from archproof.store.records import Registration


def record_breakage(
    context: RequestContext, revision: Revision, spec: Spec, current: Registration
) -> None:
    """Runs before `revision` takes the place of its repository's `current` commit."""
    context, store, repo_id = context.unlimited(), context.services.store(), current.repo_id
    here = linked_repository(context, repo_id, revision, spec)
    organisation = indexed_organisation(context, here)
    _follow_edits(store, organisation, revision, current)
    losses = Losses(context, organisation, revision, spec)
    _replace_records(store, BrokenLink, repo_id, [*broken_by(organisation), *losses.records()])
    _replace_records(store, SchemaChangedLink, repo_id, losses.endpoints.schema_change_records())


def _replace_records(
    store: Store, kind: type[LinkRecord], provider: str, records: Iterable[LinkRecord]
) -> None:
    new = {record.key: record for record in records}
    for key in {record.key for record in store.find(kind, tag=provider)}.union(new):
        store.change(kind, key, partial(lambda record, _: record, new.get(key)))


def _follow_edits(
    store: Store, organisation: Organisation, revision: Revision, current: Registration
) -> None:
    """Keeps the records of this consumer with its calls, and notes whose code has changed."""
    here, git = organisation.here, revision.checkout.git
    records = [r for r in store.find(SchemaChangedLink, here.repo_id) if r.provider != here.repo_id]
    if not (records and git and git.find_commit(current.commit or "")):
        return
    from archproof.links.adapting import Edits

    old = Revision.of_commit(revision.repository, current.commit)
    changed = changed_since(old, revision)
    edits = Edits(files_of(old), files_of(revision), changed, here.profile)
    undone = Edits(files_of(revision), files_of(old), changed, here.profile)
    indexed = organisation.indexed_self()
    calls, earlier = here.sites(CALLING), indexed.sites(CALLING) if indexed else []
    ends = [(call, call.address) for call in calls]
    ends += ((k.caller, k.callee.address) for k in search.links_from(organisation, calls))
    for record in records:
        uses = {call for call, end in ends if is_same(end, Address(record.kind, record.endpoint))}
        files = {call.placed.file for call in uses}
        if record.file in changed and record.file not in files:  # The calls have moved or gone.
            store.change(SchemaChangedLink, record.key, lambda _: None)
            files &= {*changed} - {r.file for r in records if r.endpoint == record.endpoint}
        else:
            files = {record.file}
        for file in files:
            is_edited = record.is_edited or any(
                edits.may_adapt(call, _reading(here.with_reads(call)), record.required.split())
                for call in uses
                if call.placed.file == file
            )
            # A line that read the field may be gone, so the edits are also read backwards.
            spellings = {call.address for call in uses if not record.required}
            is_edited = is_edited or any(
                undone.may_adapt(call, _reading(call), ())
                for call in earlier
                if call.placed.file == record.file and call.address in spellings
            )
            new = record._replace(file=file, is_edited=is_edited)
            store.change(SchemaChangedLink, new.key, partial(lambda kept, _: kept, new))


def _reading(call: Site) -> list[tuple[str, int]]:
    reads = call.fact.data_of(EndpointData).reads or ()
    return [(read.file or call.placed.file, read.line) for read in reads]
