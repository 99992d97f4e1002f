"""Decides whether two folders or URLs are one repository, and which id it has in the registry."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from archproof.engine.context import RequestContext
from archproof.engine.services import Services
from archproof.model.errors import ArchproofError
from archproof.model.remotes import RemoteLocation, location_of, remote_path, short_ids

if TYPE_CHECKING:
    from archproof.store.records import Registration

LONGEST_ID = 200


def require_valid_id(repo_id: str) -> None:
    if len(repo_id) > LONGEST_ID or not repo_id.isprintable():
        message = f"a repository's id has up to {LONGEST_ID} printable characters"
        raise ArchproofError("invalid_request", message)


def has_origin(services: Services, entry: "Registration", origin: str | None) -> bool:
    """Tells whether `entry` is the repository with this path, or a mirror named after it."""
    if origin is None:
        return False
    own = entry.origin_path
    if not entry.url and own in short_ids(origin):
        url = _origin_url(services, entry.root)  # the registry may have only the end of the path
        own = remote_path(url) if url else own
    if own is not None and own.casefold() == origin.casefold():
        return True
    return entry.repo_id == origin and origin not in short_ids(own or "")


def entry_by_earlier_id(services: Services, origin: str | None) -> "Registration | None":
    """A repository keeps the id that it was first stored under, with its waivers and tokens.

    That may be the end of its path, or the path that it had before it was renamed.
    """
    from archproof.store.records import SourceMember

    if origin is None:
        return None
    store = services.store()
    onboarded = [member.repo_id for member in store.find(SourceMember, tag=origin.casefold())]
    entries = map(store.registration, [*onboarded, *short_ids(origin)])
    return next((entry for entry in entries if entry and has_origin(services, entry, origin)), None)


def entry_for_path(services: Services, path: str) -> "Registration | None":
    """The entry that has this path as its id may have been renamed, and left it to another."""
    entry = services.store().registration(path)
    if entry and entry.origin_path in (None, path):
        return entry
    return entry_by_earlier_id(services, path) or entry


def default_id(context: RequestContext, name: str, url: str | None, root: str | None) -> str:
    """Chooses the id to index a URL or a folder under, when the request gives none.

    `name` is the repository's path on its git host, or else its folder's name.
    """
    from archproof.store.records import OPEN, Job

    store = context.services.store()
    entry, places = store.registration(name), places_of(context.services, url, root)
    if entry is None or places.isdisjoint(places_of(context.services, entry.url, entry.root)):
        entry = entry_for_path(context.services, name)
    repo_id = entry.repo_id if entry else name
    # A job that waits has not registered its repository yet.
    claimants = [entry] if entry else [job.request for job in store.find(Job, repo_id, OPEN)]
    for claimant in claimants if context.caller.may_see(repo_id) else ():
        still_exists = claimant.url or (claimant.root and Path(claimant.root).is_dir())
        if still_exists and places.isdisjoint(
            places_of(context.services, claimant.url, claimant.root)
        ):
            message = f"the id '{repo_id}' is taken by {claimant.url or claimant.root}."
            advice = "Give this repository another with --repo-id, or that one to replace it"
            raise ArchproofError("conflict", f"{message} {advice}")
    return repo_id


def places_of(services: Services, url: str | None, root: str | None) -> set[RemoteLocation]:
    """Returns where a repository lies, and where it was cloned from."""
    urls = [url] if url else [root, _origin_url(services, root)] if root else []
    places = set()
    for server, path in map(location_of, filter(None, urls)):
        real = path.casefold() if server else os.path.realpath(f"/{path}")
        places.add(RemoteLocation(server, real))
    return places


def location_of_entry(services: Services, entry: "Registration") -> RemoteLocation | None:
    """Where it was cloned from. Is None for a folder that has no origin."""
    url = entry.url or _origin_url(services, entry.root)
    return location_of(url) if url else None


def _origin_url(services: Services, root: str) -> str | None:
    return services.workspaces.at(Path(root)).checkout.origin() if Path(root).is_dir() else None
