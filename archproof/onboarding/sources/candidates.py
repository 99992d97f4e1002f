"""A repository as a source lists it, and whether it is wanted."""

from fnmatch import fnmatchcase
from typing import NamedTuple

from archproof.store.records import Source


class Candidate(NamedTuple):
    identity: str  # its host's id, which outlasts a rename; else its folder or URL
    name: str  # its path on the host, or below the folder
    url: str | None = None
    root: str | None = None
    host_number: int | None = None  # the host's id alone
    skipped: str | None = None  # why it is left out
    error: str | None = None  # why it cannot be indexed


def why_skipped(source: Source, name: str, is_fork: bool = False, **states: bool) -> str | None:
    """Returns the name of the first of the `states` that holds, or what else rules it out."""
    if (source.include and not _fits(name, source.include)) or _fits(name, source.exclude):
        return "excluded"
    states["fork"] = is_fork and not source.forks
    return next((state for state, holds in states.items() if holds), None)


def _fits(name: str, patterns: tuple[str, ...]) -> bool:
    """A pattern may leave out the owner and the groups above the repository."""
    path = f"/{name.casefold()}"
    return any(fnmatchcase(path, f"*/{pattern.casefold().strip('/')}") for pattern in patterns)
