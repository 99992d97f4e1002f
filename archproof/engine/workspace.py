"""What a process keeps in memory between requests, for each repository on disk."""

import threading
from collections.abc import Callable, Set
from pathlib import Path

from archproof.engine.commits import CachedCommit
from archproof.extract.extraction import Extraction
from archproof.extract.project import RecordingProject
from archproof.graph.live import LiveGraph
from archproof.graph.projection import Projection
from archproof.source import Source
from archproof.source.cache import SummaryCache
from archproof.source.checkout import Checkout
from archproof.source.parallel import Progress
from archproof.source.untouched import git_index
from archproof.spec.compiler import compile_spec
from archproof.spec.declarations import Spec

Read = Callable[[str], bytes | None]
_KEPT_COMMITS = 3
_KEPT_WORKSPACES = 1000


class Workspace:
    def __init__(self, root: Path, bare: bool, cache: SummaryCache) -> None:
        self.checkout = Checkout(root, bare)
        self.cache = cache
        self._spec: tuple[str, dict[str, bytes | None], Spec] | None = None
        self._extractions: dict[str, Extraction] = {}
        self._projections: dict[str, tuple[object, Projection]] = {}
        self._lock = threading.Lock()
        self._commits: dict[str | None, CachedCommit] = {}

    def forget_facts(self) -> None:
        self._extractions, self._projections = {}, {}

    def has_read(self, commit: str) -> bool:
        return commit in self._commits

    def commit(self, commit: str | None) -> CachedCommit:
        with self._lock:
            known = self._commits.pop(commit, None)
            self._commits[commit] = known or CachedCommit(self.checkout.require_git(), commit)
            if len(self._commits) > _KEPT_COMMITS:
                del self._commits[next(iter(self._commits))]
            return self._commits[commit]

    def prepare(self) -> None:
        """Does in an idle moment what the next check of the working tree would begin with."""
        for _ in range(2):  # A watch is made by one request, and started by the next.
            self.checkout.working_tree()
        if git := self.checkout.git:
            git_index(git)
            self.commit(git.find_commit("HEAD"))

    def spec(self, path: str, read: Read) -> Spec:
        """Compiles the spec, unless every file of the last one still has the same content."""
        last = self._spec
        if last and last[0] == path and all(read(name) == was for name, was in last[1].items()):
            return last[2]
        contents: dict[str, bytes | None] = {}
        spec = compile_spec(path, lambda name: contents.setdefault(name, read(name)))
        self._spec = path, contents, spec
        return spec

    def graph(
        self,
        lane: str,
        source: Source,
        spec: Spec,
        repo_id: str,
        repo_names: Set[str],
        progress: Progress | None,
    ) -> LiveGraph:
        """Each lane has its own cache, so reading a commit does not evict the working tree."""
        # The excerpt of a central spec that a limited token gets has the digest of the whole.
        key = (repo_id, repo_names, spec.digest, tuple(spec.components.values()))
        known_key, projection = self._projections.get(lane, (None, None))
        if not projection or known_key != key or not projection.listing.same_as(source.listing):
            projection = Projection(repo_id, repo_names, spec, source.listing)
            self._projections[lane] = key, projection
        return LiveGraph(projection, source, self.extraction(lane), progress)

    def project(self, source: Source) -> RecordingProject:
        """For a pass that keeps nothing but what it has parsed."""
        return RecordingProject(source, self.cache)

    def extraction(self, lane: str) -> Extraction:
        return self._extractions.setdefault(lane, Extraction(self.cache))


class Workspaces:
    """The workspaces that were used most recently.

    Every check comes here, so this does without cachetools and the time to import it.
    """

    def __init__(self, cache: SummaryCache, parsed: int = 16) -> None:
        """Only the last `parsed` keep their facts. The others keep their spec and listings."""
        self._cache = cache
        self._parsed = parsed
        self._lock = threading.Lock()
        self._by_root: dict[Path, Workspace] = {}

    def latest(self) -> Workspace | None:
        with self._lock:
            return next(reversed(self._by_root.values()), None)

    def at(self, root: Path, bare: bool = False) -> Workspace:
        with self._lock:
            known = self._by_root.pop(root, None)
            if known is None or not known.checkout.still_applies():
                known = Workspace(root, bare, self._cache)
            self._by_root[root] = known
            if len(self._by_root) > self._parsed:
                list(self._by_root.values())[-self._parsed - 1].forget_facts()
            if len(self._by_root) > _KEPT_WORKSPACES:
                del self._by_root[next(iter(self._by_root))]
            return known
