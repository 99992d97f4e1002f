"""Whether two folders or URLs are one repository, and the id under which the registry has it."""

import os
from pathlib import Path
from typing import TYPE_CHECKING

from archproof.engine.context import RequestContext
from archproof.model.errors import ArchproofError
from archproof.model.remotes import RemoteLocation, location_of, remote_path, short_ids

if TYPE_CHECKING:
    from archproof.store.records import Registration


def has_origin(context: RequestContext, entry: "Registration", origin: str | None) -> bool:
    """Whether `entry` is the repository with this path, or was named after it as its mirror."""
    if origin is None:
        return False
    own = entry.origin_path
    if not entry.url and own in short_ids(origin):
        url = _origin_url(context, entry.root)  # the folder knows more than the registry has kept
        own = remote_path(url) if url else own
    if own is not None and own.casefold() == origin.casefold():
        return True
    return entry.repo_id == origin and origin not in short_ids(own or "")


def entry_by_short_id(context: RequestContext, origin: str | None) -> "Registration | None":
    """A repository keeps the id that it was first stored under, with its waivers and tokens."""
    entries = map(context.services.store().registration, short_ids(origin or ""))
    return next((entry for entry in entries if entry and has_origin(context, entry, origin)), None)


def default_id(context: RequestContext, name: str, url: str | None, root: str | None) -> str:
    """The id to index a URL or a folder under, where the request gives none.

    `name` is the repository's path on its host, or else its folder's name.
    """
    from archproof.store.records import OPEN, Job

    store = context.services.store()
    entry = store.registration(name) or entry_by_short_id(context, name)
    repo_id = entry.repo_id if entry else name
    # A job that waits has not registered its repository yet.
    holders = [entry] if entry else [job.order for job in store.find(Job, repo_id, OPEN)]
    places = _places(context, url, root)
    for holder in holders if context.caller.may_see(repo_id) else ():
        is_there = holder.url or (holder.root and Path(holder.root).is_dir())  # else it has moved
        if is_there and places.isdisjoint(_places(context, holder.url, holder.root)):
            message = f"the id '{repo_id}' is taken by {holder.url or holder.root}."
            advice = "Give this repository another with --repo-id, or that one to replace it"
            raise ArchproofError("conflict", f"{message} {advice}")
    return repo_id


def _places(context: RequestContext, url: str | None, root: str | None) -> set[RemoteLocation]:
    """Where a repository lies, and where it was cloned from."""
    urls = [url] if url else [root, _origin_url(context, root)] if root else []
    places = set()
    for server, path in map(location_of, filter(None, urls)):
        real = path.casefold() if server else os.path.realpath(f"/{path}")
        places.add(RemoteLocation(server, real))
    return places


def _origin_url(context: RequestContext, root: str) -> str | None:
    return (
        context.services.workspaces.at(Path(root)).checkout.origin()
        if Path(root).is_dir()
        else None
    )
