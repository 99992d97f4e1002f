"""One state of a repository's files: the working tree, git's index or a commit."""

from collections.abc import Mapping
from typing import NamedTuple

from archproof.engine.commits import CachedCommit
from archproof.engine.repositories import Repository
from archproof.formats.decoding import lines_in
from archproof.model.errors import ArchproofError
from archproof.source import Listing, Source, Unreadable
from archproof.source.checkout import Checkout
from archproof.source.overlay import Overlay


class Revision(NamedTuple):
    repository: Repository
    source: Source
    kind: str  # "working_tree", "index" or "commit"
    commit: str | None = None
    overlaid: frozenset[str] = frozenset()

    @classmethod
    def of_commit(cls, repository: Repository, commit: str | None) -> "Revision":
        return cls(repository, repository.workspace.commit(commit), "commit", commit)

    @classmethod
    def of_index(cls, repository: Repository) -> "Revision":
        return cls(repository, repository.checkout.index(), "index")

    @property
    def repo_id(self) -> str:
        return self.repository.repo_id

    @property
    def checkout(self) -> Checkout:
        return self.repository.checkout

    @property
    def listing(self) -> Listing:
        return self.source.listing

    @property
    def lane(self) -> str:
        """Revisions in one lane share what the workspace keeps in memory."""
        return f"{self.kind} with overlay" if self.overlaid else self.kind

    def with_overlay(self, overlay: Mapping[str, str | None]) -> "Revision":
        if not overlay:
            return self
        changes = {
            self.repository.relative(path): None if text is None else text.encode()
            for path, text in overlay.items()
        }
        return self._replace(
            source=Overlay(self.source, changes), overlaid=self.overlaid.union(changes)
        )

    def read(self, path: str) -> bytes | None:
        """Reads a config file, such as a spec. One on disk counts even if git ignores it."""
        listing, checkout = self.listing, self.checkout
        real = listing.aliases.get(path, path)
        if real in listing.files:
            try:
                if isinstance(self.source, CachedCommit):
                    return self.source.config_file(real)
                return self.source.read(real).content
            except Unreadable as error:
                raise ArchproofError("unreadable_path", f"cannot read '{path}': {error}") from error
        if path in self.overlaid:
            return None
        if self.kind == "working_tree":
            return checkout.read_from_disk(path)
        for submodule, commit in listing.submodules.items():
            if real.startswith(f"{submodule}/"):
                return checkout.read_in_submodule(submodule, commit, real)
        if path.startswith("../") and self.commit:
            return checkout.read_above_root(self.commit, path)
        return checkout.read_from_disk(path) if path.startswith("../") else None

    def line(self, path: str, number: int) -> str:
        try:
            lines = lines_in(self.source.read(path).content)
        except Unreadable:
            return ""
        return "".join(lines[number - 1 : number])


def revision_at(repository: Repository, ref: str | None = None) -> Revision:
    """Returns the commit that `ref` names. The default is the working tree, if there is one."""
    ref = ref or repository.default_ref
    if ref is None:
        return Revision(repository, repository.checkout.working_tree(), "working_tree")
    return Revision.of_commit(repository, _commit_of(repository, ref))


def _commit_of(repository: Repository, ref: str) -> str:
    if repository.workspace.has_read(ref):
        return ref
    git = repository.checkout.require_git()
    if repository.checkout.bare and repository.has_workers:
        if commit := git.find_commit(ref):
            return commit
        from archproof.engine.jobs import index_for_check

        # The ref may have been pushed since the last fetch, and only workers fetch.
        index_for_check(repository.context, repository.repo_id, ref)
    return git.commit(ref)
