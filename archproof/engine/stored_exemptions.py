"""Waivers and baselines that the store holds, as policy knows them."""

from collections.abc import Iterable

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
    """Whether a new waiver or baseline goes there, and not into a file of the repository."""
    if repository.offline:
        raise ArchproofError("unavailable", repository.offline)
    if repository.entry is None or repository.context is None:
        return False
    return (
        repository.context.services.on_platform
        or repository.checkout.bare
        or bool(repository.spec_repo)
    )


def stored_waivers(repository: Repository) -> list[Waiver]:
    """Less those whose names say something that is hidden from the caller."""
    context = repository.context
    found = context.services.store().find(StoredWaiver, repository.repo_id) if context else []
    if context and found and context.caller.repo_ids is not None:
        from archproof.engine.visibility import hidden_names

        hidden = hidden_names(context, repository.repo_id)
        found = [
            stored_waiver for stored_waiver in found if not hidden.occur_in(stored_waiver.name)
        ]
    return [from_record(stored_waiver) for stored_waiver in reversed(found)]


def stored_baselines(repository: Repository) -> list[StoredBaseline]:
    context = repository.context
    return (
        context.services.store().find(StoredBaseline, repository.repo_id)[::-1] if context else []
    )


def stored_baseline(repository: Repository, name: str) -> list[Covered] | None:
    context = repository.context
    found = (
        context.services.store().get(StoredBaseline, ids.join(repository.repo_id, name))
        if context
        else None
    )
    return covers_in(found.covers) if found else None


def from_record(held: StoredWaiver) -> Waiver:
    created = parse_instant(held.created_at) if held.created_at else None
    covers = tuple(covers_in(held.covers))
    return Waiver(
        held.name, held.owner, held.reason, parse_instant(held.expires_at), covers, created
    )


def as_record(repo_id: str, waiver: Waiver) -> StoredWaiver:
    created = format_instant(waiver.created_at) if waiver.created_at else None
    expiry, covers = format_instant(waiver.expires_at), covers_text(waiver.covers)
    return StoredWaiver(repo_id, waiver.name, waiver.owner, waiver.reason, expiry, covers, created)
