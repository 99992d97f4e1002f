"""The earlier states of a revision's repository, read from git."""

from functools import cache
from pathlib import Path

from archproof.engine.context import RequestContext
from archproof.engine.differences import changed_since
from archproof.engine.links.organisation import (
    files_in,
    files_of,
    is_checkout_of,
    linked_repository,
)
from archproof.engine.repositories import open_registered
from archproof.engine.revisions import Revision
from archproof.links.earlier_states import Version
from archproof.links.repositories import LinkedRepository
from archproof.links.values import FileSet
from archproof.spec.declarations import Spec


class GitHistory:
    def __init__(
        self,
        context: RequestContext,
        repo_id: str,
        revision: Revision,
        spec: Spec,
        base: Revision | None = None,
    ) -> None:
        """`repo_id` is the registry's name for the repository, and `base` is that of a diff."""
        self._context, self._repo_id, self._spec = context, repo_id, spec
        self._revision, self._base = revision, base
        self._revisions: dict[str | None, Revision] = {}
        self._git = revision.checkout.git
        self._find_commit = cache(lambda ref: self._git.find_commit(ref) if self._git else None)

    def predecessors(self, indexed_commit: str | None) -> list[Version]:
        if indexed_commit:
            last = self._fork_point(indexed_commit) if self.has(indexed_commit) else None
        else:
            last = self._revision.commit or self._find_commit("HEAD")
        revisions = [self._base] if self._base else []
        if last and not (self._base and self._base.commit == last):
            revisions.append(Revision.of_commit(self._revision.repository, last))
        changes = [(old, changed_since(old, self._revision)) for old in revisions]
        return [self._version(old, paths) for old, paths in changes if paths]

    def version(self, commit: str) -> Version | None:
        repository = self._revision.repository
        if not self.has(commit):  # A shallow clone lacks what the registered one has.
            entry = self._context.services.store().registration(self._repo_id)
            if entry and Path(entry.root).is_dir():
                repository = open_registered(self._context, entry)
            git = repository.checkout.git
            if git is None or git.find_commit(commit) is None:
                return None
        old = Revision.of_commit(repository, commit)
        return self._version(old, changed_since(old, self._revision))

    def revision_at(self, commit: str | None) -> Revision:
        """That of a version which was given out."""
        return self._revisions[commit]

    def files_in(self, repository: LinkedRepository) -> FileSet:
        return files_in(self._context, repository)

    def has(self, commit: str | None) -> bool:
        if self._git is None or commit is None:
            return False
        return commit == self._revision.commit or bool(self._find_commit(commit))

    def descends_from(self, commit: str) -> bool:
        return self._fork_point(commit) == commit

    def is_registered(self) -> bool:
        entry = self._context.services.store().registration(self._repo_id)
        return entry is not None and is_checkout_of(self._context, self._revision.repository, entry)

    def _fork_point(self, commit: str) -> str:
        """A branch removes nothing by lacking what was added after it left. In doubt, `commit`."""
        if self._git is None or commit == self._revision.commit or not self.has(commit):
            return commit
        return self._git.line("merge-base", commit, self._revision.commit or "HEAD") or commit

    def _version(self, old: Revision, changed: list[str]) -> Version:
        self._revisions[old.commit] = old
        repository = linked_repository(self._context, self._repo_id, old, self._spec)
        return Version(old.commit, repository, files_of(old), changed)
