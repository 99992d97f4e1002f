"""Gives each listed repository its id, and decides what to do with it. It writes nothing."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from archproof.engine.context import RequestContext
from archproof.engine.identity import default_id, places_of, require_valid_id
from archproof.engine.indexing import allowed_remote
from archproof.engine.repositories import repository_at
from archproof.model.errors import ArchproofError
from archproof.model.remotes import location_of, remote_path
from archproof.onboarding.sources.candidates import Candidate
from archproof.source.git import Git
from archproof.store.records import JobRequest, Registration, Source, SourceMember

Status = Literal["planned", "queued", "indexed", "unchanged", "skipped", "failed", "gone"]


class Step(NamedTuple):
    name: str
    status: Status
    reason: str | None = None
    repo_id: str | None = None
    identity: str | None = None  # set if the source is to remember it
    request: JobRequest | None = None
    previous_commit: str | None = None  # set if the job only looks for new commits
    job_id: str | None = None


def plan(context: RequestContext, source: Source, candidates: Sequence[Candidate]) -> list[Step]:
    """What has no snapshot comes first, so a run that was cut short goes on where it stopped."""
    steps = _Planner(context, source, candidates).steps()
    return sorted(steps, key=lambda step: (step.previous_commit is not None, step.name))


def _place(url: str | None, root: str | None) -> object:
    """Is equal for the SSH and the HTTPS URL of one repository."""
    return location_of(url.casefold()) if url else root


class _Planner:
    def __init__(
        self, context: RequestContext, source: Source, candidates: Sequence[Candidate]
    ) -> None:
        self._context, self._source, store = context, source, context.services.store()
        self._candidates = {candidate.identity: candidate for candidate in candidates}
        self._entries = {entry.repo_id: entry for entry in store.registrations()}
        self._at_place = {_place(e.url, e.root): e.repo_id for e in self._entries.values()}
        self._members = {member.identity: member for member in store.find(SourceMember)}
        # Another repository may take over the name that one had before it was renamed.
        self._holders = {
            member.repo_id: member.identity
            for member in self._members.values()
            if member.identity in self._candidates
        }

    def steps(self) -> Iterator[Step]:
        for candidate in self._candidates.values():
            try:
                yield self._step(candidate)
            except ArchproofError as error:
                if error.code in ("unavailable", "store_failed"):
                    raise
                yield Step(candidate.name, "failed", error.message)
        for member in self._members.values():
            is_listed = member.repo_id in self._holders or member.source_id != self._source.key
            if not is_listed and member.repo_id in self._entries:
                reason = "no longer listed; it stays until `remove_repo`"
                yield Step(member.name, "gone", reason, member.repo_id, member.identity)

    def _step(self, candidate: Candidate) -> Step:
        name, identity = candidate.name, candidate.identity
        member = self._members.get(identity)
        if candidate.skipped and member:
            return Step(name, "skipped", candidate.skipped, member.repo_id, identity)
        if candidate.skipped:
            return Step(name, "skipped", candidate.skipped)
        if candidate.error:
            return Step(name, "failed", candidate.error)
        if candidate.url:
            allowed_remote(self._context.caller, candidate.url)
        repo_id = member.repo_id if member else self._new_id(candidate)
        require_valid_id(repo_id)
        if (holder := self._holders.setdefault(repo_id, identity)) != identity:
            return self._second_claim(candidate, self._candidates[holder], repo_id)
        entry = self._entries.get(repo_id)
        if entry and _place(entry.url, entry.root) == _place(candidate.url, candidate.root):
            is_settled = entry.snapshot and not entry.error
            reason = None if is_settled else "its last indexing failed"
            request = JobRequest("index", repo_id)
        else:
            reason = f"moved from {entry.url or entry.root}" if entry else "new"
            ref = entry.ref if entry else None
            request = JobRequest("index", repo_id, candidate.url, candidate.root, ref)
        commit = entry.commit if entry and reason is None else None
        return Step(name, "planned", reason, repo_id, identity, request, commit)

    def _second_claim(self, candidate: Candidate, holder: Candidate, repo_id: str) -> Step:
        """Two clones or two URLs of one repository are common, and no fault."""
        own, other = (places_of(self._context.services, c.url, c.root) for c in (candidate, holder))
        if own & other:
            return Step(candidate.name, "skipped", f"the same repository as {holder.name}")
        problem = f"its id '{repo_id}' is taken by {holder.url or holder.name}"
        return Step(candidate.name, "failed", f"{problem}. Exclude one, or index it with --repo-id")

    def _new_id(self, candidate: Candidate) -> str:
        url, root = candidate.url, candidate.root
        repo_id = self._at_place.get(_place(url, root)) or (root and self._moved_to(root))
        name = remote_path(url) if url else repository_at(self._context, Path(root or "")).repo_id
        # A repository that was renamed keeps its id, so the next one with that name needs another.
        if candidate.host_number is not None and (repo_id or name) in self._holders:
            return f"{name}-{candidate.host_number}"
        return repo_id or default_id(self._context, name, url, root)

    def _moved_to(self, root: str) -> str | None:
        """A checkout was renamed if its folder has gone, and a new one has its indexed commit."""
        git = Git(Path(root))
        fitting = [e.repo_id for e in self._vanished if git.find_commit(e.commit or "")]
        return fitting[0] if len(fitting) == 1 and fitting[0] not in self._holders else None

    @cached_property
    def _vanished(self) -> list[Registration]:
        own = {m.repo_id for m in self._members.values() if m.source_id == self._source.key}
        entries = (entry for entry in self._entries.values() if entry.repo_id in own)
        return [e for e in entries if e.commit and not e.url and not Path(e.root).exists()]
