"""One state of a repository's files, with its spec and its graph."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from archproof.engine.commits import KeptCommit
from archproof.engine.host import Host
from archproof.engine.repositories import Repository
from archproof.engine.roots import SPEC_FILE, SPEC_FILES
from archproof.exemptions.paths import BASELINE, WAIVERS
from archproof.graph.ownership import Ownership
from archproof.languages.driver_tables import OWN_TABLE, detectable
from archproof.model.errors import ArchproofError
from archproof.model.graph import Graph
from archproof.model.text import decode
from archproof.source import Source, Unreadable
from archproof.source.checkout import read_file
from archproof.source.overlay import Overlay
from archproof.source.parallel import Progress
from archproof.source.version import snapshot_version
from archproof.spec.declarations import Spec

if TYPE_CHECKING:
    from archproof.store.base import Snapshot


class Revision(NamedTuple):
    repository: Repository
    source: Source
    kind: str  # "working_tree", "index" or "commit"
    commit: str | None = None
    overlaid: frozenset[str] = frozenset()

    @classmethod
    def at(cls, repository: Repository, ref: str | None = None) -> "Revision":
        """The commit that `ref` names. Without one, the working tree if there is one."""
        checkout, ref = repository.checkout, ref or repository.default_ref
        if ref is None:
            return cls(repository, checkout.working_tree(), "working_tree")
        return cls.of_commit(repository, _commit_of(repository, ref))

    @classmethod
    def of_commit(cls, repository: Repository, commit: str | None) -> "Revision":
        return cls(repository, repository.workspace.commit(commit), "commit", commit)

    @classmethod
    def of_index(cls, repository: Repository) -> "Revision":
        return cls(repository, repository.checkout.index(), "index")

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
        """A file that steers the check, such as a spec. On disk it counts even if ignored."""
        listing, checkout = self.source.listing, self.repository.checkout
        real = listing.aliases.get(path, path)
        if real in listing.files:
            try:
                if isinstance(self.source, KeptCommit):
                    return self.source.steering_file(real)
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
            lines = decode(self.source.read(path).content).replace("\r\n", "\n").replace("\r", "\n")
        except Unreadable:
            return ""
        return "".join(lines.split("\n", number)[number - 1 : number])

    def spec(self, chosen: Path | None = None, locked: bool = False) -> Spec:
        """This tree's spec. One that was never committed or staged is read from disk.

        `chosen` is a file that the user named, and may lie outside the repository.
        """
        checkout, workspace = self.repository.checkout, self.repository.workspace
        if not chosen and (central := self.repository.central()):
            if (host := self.repository.host) and self.repository.hides_its_spec:
                from archproof.engine.visibility import central_spec_for

                return central_spec_for(host, self, central)
            return Revision.at(central).spec()
        if chosen and not chosen.is_relative_to(checkout.root):
            return workspace.spec(chosen.as_posix(), lambda name: read_file(Path(name), name))
        named = Path(os.path.relpath(chosen, checkout.root)).as_posix() if chosen else None
        path = named or self.own_spec_file() or SPEC_FILE
        if self.read(path) is not None:
            return workspace.spec(path, self.read)
        if locked:
            message = f"--locked takes the spec from the base, and the base has no {path}"
            raise ArchproofError("spec_not_found", message)
        if path in self.overlaid or checkout.read_from_disk(path) is None:
            place = f"'{self.repository.repo_id}'" if checkout.bare else checkout.root
            message = f"there is no {path} in {place}. Write one, or name a spec with --spec"
            if checkout.bare:
                message = f"there is no {path} in {place}, and no registered spec declares its URL"
            if self.repository.offline:
                message += f". A central spec is out of reach: {self.repository.offline}"
            raise ArchproofError("spec_not_found", message)
        return workspace.spec(path, checkout.read_from_disk)

    def own_spec_file(self) -> str | None:
        return next((name for name in SPEC_FILES if self.read(name) is not None), None)

    def detectable(self) -> set[str]:
        """The technologies that can be found in this tree."""
        own = self.read(OWN_TABLE) if OWN_TABLE in self.source.listing.files else None
        return detectable(None if own is None else decode(own))

    def owners_of(self, spec: Spec, path: str) -> tuple[str, ...]:
        """For a file of any type. A graph's outline knows only code."""
        return Ownership(spec, self.repository.names, self.source.listing.directories).owners(path)

    def snapshot(self, spec: Spec) -> "Snapshot":
        from archproof.store.base import Snapshot

        policy = f"{spec.digest}:{self.repository.origin or ''}"
        return Snapshot(self.repository.repo_id, self.commit or "", snapshot_version(), policy)

    def graph(self, host: Host, spec: Spec) -> Graph:
        """From the store, if this is a commit that it has or that a worker can index."""
        repository = self.repository
        if not self.commit or repository.offline or self.overlaid - {BASELINE, WAIVERS}:
            return self.live_graph(spec, host.progress)
        snapshot = self.snapshot(spec)
        stored = host.store().graph(snapshot)
        if stored is None and _has_workers(repository) and self._is_own(spec):
            from archproof.engine.jobs import index_for_check

            index_for_check(host, repository.repo_id, self.commit)
            if (stored := host.store().graph(snapshot)) is None:
                message = "the worker stored another snapshot than this request needs. Retry;"
                message += " if it stays so, the workers run another version of archproof"
                raise ArchproofError("conflict", message)
        if stored and repository.hides_its_spec:
            from archproof.engine.visibility import VisibleGraph

            return VisibleGraph(stored, spec)
        return stored or self.live_graph(spec, host.progress)

    @property
    def lane(self) -> str:
        return f"{self.kind} with overlay" if self.overlaid else self.kind

    def live_graph(self, spec: Spec, progress: Progress | None) -> Graph:
        repository = self.repository
        return repository.workspace.graph(
            self.lane, self.source, spec, repository.repo_id, repository.names, progress
        )

    def _is_own(self, spec: Spec) -> bool:
        """False for the base of a diff that is judged by a later spec."""
        try:
            return self.spec().digest == spec.digest
        except ArchproofError:
            return False


def _has_workers(repository: Repository) -> bool:
    """They see the registered folder or clone, and no other checkout of the repository."""
    host, entry = repository.host, repository.entry
    return bool(
        host and host.indexes_on_demand and entry and entry.root == str(repository.checkout.root)
    )


def _commit_of(repository: Repository, ref: str) -> str:
    if repository.workspace.has_read(ref):
        return ref
    git = repository.checkout.require_git()
    if repository.host and repository.checkout.bare and _has_workers(repository):
        if found := git.find_commit(ref):
            return found
        from archproof.engine.jobs import index_for_check

        index_for_check(repository.host, repository.repo_id, ref)  # pushed since the last fetch?
    return git.commit(ref)
