"""One repository as it takes part in links: a stored snapshot, or a tree that is read now."""

from collections.abc import Callable, Collection, Iterable, Iterator
from functools import cached_property

from archproof.engine.context import RequestContext
from archproof.engine.graphs import graph_for, snapshot_of
from archproof.engine.links.profiles import declared_profile, with_facts
from archproof.engine.revisions import Revision
from archproof.links import libraries
from archproof.links.keys import SiteIndex
from archproof.links.values import Package, Profile, Site
from archproof.model.facts import ENDPOINT_KINDS, FactKind
from archproof.model.graph import FactQuery, FileRecord, Graph
from archproof.spec.declarations import Spec
from archproof.store.base import Snapshot, pruned_in_use

IMPORTS: frozenset[FactKind] = frozenset({"imports"})


class Member:
    def __init__(
        self,
        repo_id: str,
        commit: str | None,
        graph: Callable[[], Graph],
        profile: Callable[[], Profile],
        is_stored: bool,
        spec: Spec | None = None,
    ) -> None:
        self.repo_id = repo_id
        self.commit = commit  # None for files on disk
        self.spec = spec  # of a tree that is read now
        self._graph, self._profile, self._is_stored = graph, profile, is_stored

    @classmethod
    def stored(
        cls, context: RequestContext, snapshot: Snapshot, profile: Callable[[], Profile]
    ) -> "Member":
        def graph() -> Graph:
            if (found := context.services.store().graph(snapshot)) is None:
                raise pruned_in_use()
            return found

        return cls(snapshot.repo_id, snapshot.commit, graph, profile, True)

    @classmethod
    def of_tree(
        cls,
        context: RequestContext,
        repo_id: str,
        revision: Revision,
        spec: Spec,
        graph: Graph | None = None,
    ) -> "Member":
        """`repo_id` is the registry's name for it, which its checkout may not know."""
        is_commit = revision.commit and not revision.overlaid and not revision.repository.offline
        key = snapshot_of(revision, spec).key
        known = context.services.store().links.profiles([key]).get(key) if is_commit else None

        def profile() -> Profile:
            found = known or declared_profile(revision, spec)
            return found._replace(names=tuple(sorted({*found.names, repo_id})))

        commit = None if revision.overlaid else revision.commit
        return cls(
            repo_id,
            commit,
            lambda: graph or graph_for(context, revision, spec),
            profile,
            bool(known),
            spec,
        )

    @cached_property
    def graph(self) -> Graph:
        return self._graph()

    @cached_property
    def profile(self) -> Profile:
        return self._profile()

    @cached_property
    def endpoint_records(self) -> list[FileRecord]:
        paths = self.profile.endpoint_files if self._is_stored else self.graph.outline.owners
        return list(self.graph.records(list(paths), ENDPOINT_KINDS).values()) if paths else []

    @property
    def counted_profile(self) -> Profile:
        """With the counts of what could hide a link."""
        return self.profile if self._is_stored else with_facts(self.profile, self.endpoint_records)

    @cached_property
    def index(self) -> SiteIndex:
        return SiteIndex(self.sites(ENDPOINT_KINDS))

    def sites(self, kinds: Collection[FactKind]) -> list[Site]:
        return list(self.sites_in(self.endpoint_records, kinds))

    def sites_in(
        self, records: Iterable[FileRecord], kinds: Collection[FactKind]
    ) -> Iterator[Site]:
        """The known endpoints outside test code."""
        for placed in (fact for record in records for fact in record.facts):
            if placed.kind in kinds and placed.fact.endpoint and not placed.test:
                yield Site(self.repo_id, placed)

    @property
    def published_keys(self) -> list[str]:
        return [libraries.key_of(package) for package in self.profile.packages]

    def imports(self, of: Collection[Package] | None = None) -> list[Site]:
        """Of outside packages: all, or at least those that could be one of these."""
        if self._is_stored and of is not None:
            names = (n for n in self.profile.imported if any(libraries.may_hold(n, p) for p in of))
            queries = (FactQuery({"kind": "imports", "package": name}) for name in names)
            facts = [fact for query in queries for _, fact in self.graph.facts(query)]
        else:
            records = self.graph.records(list(self.graph.outline.owners), IMPORTS)
            facts = [fact for record in records.values() for fact in record.facts]
        return [
            Site(self.repo_id, placed) for placed in facts if libraries.is_foreign_import(placed)
        ]
