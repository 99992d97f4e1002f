"""Converts between the store's records and the waivers and baselines that policy uses."""

from collections.abc import Iterable

from archproof.engine.context import RequestContext
from archproof.engine.repositories import Repository
from archproof.exemptions.baselines import format_baseline, parse_baseline
from archproof.exemptions.instants import format_instant, parse_instant
from archproof.model import ids
from archproof.model.errors import ArchproofError
from archproof.model.exemptions import Covered, Waiver
from archproof.store.records import StoredBaseline, StoredWaiver


def covers_text(entries: Iterable[Covered]) -> str:
    return format_baseline(entries).decode()


def covers_in(text: str) -> list[Covered]:
    return parse_baseline("a stored record", text.encode())


def uses_stored_exemptions(repository: Repository) -> bool:
    """Tells whether a new waiver or baseline goes to the store, rather than into a file."""
    if repository.offline:
        raise ArchproofError("unavailable", repository.offline)
    if repository.entry is None:
        return False
    on_platform = repository.context.services.on_platform
    return on_platform or repository.checkout.bare or bool(repository.spec_repo)


def stored_waivers(repository: Repository) -> list[Waiver]:
    return waivers_in_store(repository.context, repository.repo_id) if repository.entry else []


def waivers_in_store(context: RequestContext, repo_id: str) -> list[Waiver]:
    """Leaves out the waivers whose names contain something that is hidden from the caller."""
    records = context.services.store().find(StoredWaiver, repo_id)
    if records and context.caller.repo_ids is not None:
        from archproof.engine.visibility import hidden_names

        hidden = hidden_names(context, repo_id)
        records = [record for record in records if not hidden.occur_in(record.name)]
    return [from_record(record) for record in reversed(records)]


def stored_baselines(repository: Repository) -> list[StoredBaseline]:
    if repository.entry is None:
        return []
    return repository.context.services.store().find(StoredBaseline, repository.repo_id)[::-1]


def stored_baseline(repository: Repository, name: str) -> list[Covered] | None:
    if repository.entry is None:
        return None
    store = repository.context.services.store()
    record = store.get(StoredBaseline, ids.join(repository.repo_id, name))
    return covers_in(record.covers) if record else None


def from_record(record: StoredWaiver) -> Waiver:
    created = parse_instant(record.created_at) if record.created_at else None
    covers = tuple(covers_in(record.covers))
    return Waiver(
        record.name, record.owner, record.reason, parse_instant(record.expires_at), covers, created
    )


def as_record(repo_id: str, waiver: Waiver) -> StoredWaiver:
    created = format_instant(waiver.created_at) if waiver.created_at else None
    expiry, covers = format_instant(waiver.expires_at), covers_text(waiver.covers)
    return StoredWaiver(repo_id, waiver.name, waiver.owner, waiver.reason, expiry, covers, created)
