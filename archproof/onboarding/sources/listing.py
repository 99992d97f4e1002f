"""Tells what kind of source an address is, and lists it within the caller's rights."""

import os
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

from archproof.engine.context import Caller
from archproof.engine.indexing import allowed_remote
from archproof.model.errors import ArchproofError
from archproof.onboarding.sources import files
from archproof.onboarding.sources.candidates import Candidate
from archproof.source.clones import is_url, parse_remote
from archproof.store.records import Source, SourceKind

_PUBLIC_HOSTS: dict[str, SourceKind] = {"github.com": "github", "gitlab.com": "gitlab"}
_IF_EMPTY = {
    "folder": "Name the folder above the git checkouts. For one of them, use `archproof index`",
    "list": "Write one git URL on each line",
}


def location_of_source(caller: Caller, address: str) -> str:
    """Returns the one spelling under which a source is stored."""
    if not is_url(address):
        return str(_readable(caller, address))
    if parse_remote(address).protocol not in ("http", "https"):
        raise ArchproofError("invalid_request", "name an organisation by its https:// URL")
    scheme, host, path, _, _ = urlsplit(address.lower())
    host = host.removeprefix("www.") if host.removeprefix("www.") in _PUBLIC_HOSTS else host
    return f"{scheme}://{host}{path.rstrip('/')}"


def kind_of(location: str, stated: SourceKind | None) -> SourceKind:
    if not is_url(location):
        return "folder" if os.path.isdir(location) else "list"
    kind = _PUBLIC_HOSTS.get(urlsplit(location).netloc, stated)
    if kind not in ("github", "gitlab"):
        message = "say whether this host runs github or gitlab, with --host-kind"
        raise ArchproofError("invalid_request", message)
    return kind


def candidates_of(caller: Caller, source: Source, urls: Sequence[str] | None) -> list[Candidate]:
    """An empty source is an error, since it would make every repository seem gone."""
    if candidates := _listed(caller, source, urls):
        return candidates
    advice = _IF_EMPTY.get(
        source.kind, "Private ones are listed only to a token that may read them"
    )
    raise ArchproofError("invalid_request", f"{source.location} has no repository. {advice}")


def _listed(caller: Caller, source: Source, urls: Sequence[str] | None) -> list[Candidate]:
    if source.kind == "folder":
        return list(files.in_folder(caller, source))
    if source.kind == "list":
        lines = files.list_lines(str(_readable(caller, source.location))) if urls is None else urls
        return list(files.in_list(source, lines))
    # Every operation's module is loaded for any request, and the HTTP client is slow to import.
    from archproof.onboarding.sources.hosts import on_github, on_gitlab

    allowed_remote(caller, source.location)
    return list((on_github if source.kind == "github" else on_gitlab)(source))


def _readable(caller: Caller, path: str) -> Path:
    real = Path(os.path.realpath((caller.cwd or Path()) / path.replace("\0", "\ufffd")))
    caller.require_readable(real, path)
    return real
