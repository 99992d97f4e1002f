"""Finds the commit of a range that made a change, by bisecting with the maps of its commits."""

from bisect import bisect_left
from collections.abc import Callable, Set
from contextlib import suppress
from functools import cache, partial

from archproof.engine.context import RequestContext
from archproof.engine.graphs import live_graph, snapshot_of
from archproof.engine.links.organisation import linked_repository
from archproof.engine.revisions import Revision
from archproof.engine.specs import load_spec
from archproof.links.drift.comparison import subjects_of
from archproof.links.drift.values import MapDrift, Subject
from archproof.links.repositories import LinkedRepository
from archproof.links.system_map.values import SystemMap
from archproof.model.errors import ArchproofError
from archproof.source.git import Git
from archproof.spec.declarations import NO_SPEC, Spec

_MOST_MAPS = 16


class _TooManyMapsError(Exception):
    pass


class CommitSearch:
    def __init__(self, git: Git, map_at: Callable[[str], SystemMap]) -> None:
        self._git, self._map_at = git, map_at
        self._subjects: dict[str, Set[Subject]] = {}
        self._path = cache(self._find_path)
        self._merge_base = cache(partial(git.line, "merge-base"))

    def knows(self, commit: str, mapped: SystemMap) -> None:
        self._subjects[commit] = subjects_of(mapped).keys()

    def narrowed(self, drift: MapDrift) -> MapDrift:
        """It keeps its range if the commits cannot be read, or do not bear the change out."""
        base, tip = drift.after_commit, drift.commit
        with suppress(_TooManyMapsError, ArchproofError):
            # The range of a new repository starts at its first commit, which may be the cause.
            if base and self._is_first(base) and (base == tip or self.is_made(drift, base)):
                return drift._replace(commit=base, after_commit=None)
            if base and tip and self._path(base, tip) == [[tip, base]]:
                return drift._replace(after_commit=None)
            if base and tip and (commit := self._first(drift, base, tip)):
                return drift._replace(commit=commit, after_commit=None)
        return drift

    def is_made(self, drift: MapDrift, commit: str) -> bool:
        if commit not in self._subjects:
            if len(self._subjects) >= _MOST_MAPS:
                raise _TooManyMapsError
            self.knows(commit, self._map_at(commit))
        return (drift.subject in self._subjects[commit]) == (drift.change == "appeared")

    def _is_first(self, commit: str) -> bool:
        return self._git.line("rev-list", "--parents", "-n1", commit) == commit

    def _first(self, drift: MapDrift, other: str, tip: str) -> str | None:
        """The commit that made the change on the way to `tip`, since that parted from `other`."""
        base = self._merge_base(other, tip)
        if not (base and self.is_made(drift, tip)) or self.is_made(drift, base):
            return None
        path = self._path(base, tip)
        at = bisect_left(path, True, hi=len(path) - 1, key=lambda row: self.is_made(drift, row[0]))
        (commit, *parents), previous = path[at], path[at - 1][0] if at else base
        # A merge that only brings the change in is not its cause.
        on_branches = (self._first(drift, previous, p) for p in parents if p != previous)
        return next(filter(None, on_branches), commit)

    def _find_path(self, base: str, tip: str) -> list[list[str]]:
        """One line of descent after `base`, oldest first. Each row is a commit and its parents."""
        listing = self._git.run("rev-list", "--parents", "--ancestry-path", f"{base}..{tip}")
        rows = {row[0]: row for row in map(str.split, listing.decode().splitlines())}
        path, commit = [], tip
        while commit in rows:
            path.append(rows[commit])
            commit = next((parent for parent in rows[commit][1:] if parent in rows), base)
        return path[::-1]


def usable_spec(revision: Revision) -> Spec:
    """A map needs a spec only for its `repo` declarations, so a broken one does not stop it."""
    try:
        return load_spec(revision)
    except ArchproofError:
        return NO_SPEC


def read_here(
    context: RequestContext, repo_id: str, revision: Revision, spec: Spec
) -> LinkedRepository:
    """A commit without a snapshot is read in this process, so that no job waits for another."""
    has_key = revision.commit and not revision.repository.offline
    stored = context.services.store().graph(snapshot_of(revision, spec)) if has_key else None
    graph = stored or live_graph(revision, spec, context.services.progress)
    return linked_repository(context, repo_id, revision, spec, graph)
