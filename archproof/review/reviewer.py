"""Checks every repository that a caller may see."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

from archproof.engine.context import RequestContext
from archproof.engine.links.organisation import has_moved_on
from archproof.engine.repositories import Repository, open_registered, unregistered_checkout
from archproof.engine.revisions import Revision, revision_at
from archproof.engine.specs import lacks_spec
from archproof.links.records import BrokenLink, SchemaChangedLink
from archproof.model.errors import ArchproofError, Outdated, unknown_name
from archproof.model.snapshots import digest_of
from archproof.review.cache import cached_summary
from archproof.review.summaries import RepositorySummary, summarise
from archproof.review.trend import Day, by_day
from archproof.store.records import (
    Registration,
    Scan,
    StoredBaseline,
    StoredWaiver,
)

TREND_DAYS = 30
_SCANS_READ = 20_000


class Reviewed(NamedTuple):
    repo_id: str
    entry: Registration | None  # None for the current checkout, until it is indexed
    summary: RepositorySummary | None
    error: str | None = None  # why it has no summary
    no_spec: bool = False  # it then has neither a summary nor an error


class Reviewer:
    def __init__(self, context: RequestContext) -> None:
        self._context = context
        self._all_entries = context.services.store().registrations()
        self._entries = {
            e.repo_id: e for e in self._all_entries if context.caller.may_see(e.repo_id)
        }
        self._openers: dict[str, Callable[[], Repository]] = {
            repo_id: partial(open_registered, context, entry)
            for repo_id, entry in self._entries.items()
        }
        if here := unregistered_checkout(context, self._all_entries):
            self._openers[here.repo_id] = lambda: here

    def revision(self, repo_id: str) -> Revision:
        self._require_known(repo_id)
        return revision_at(self._openers[repo_id]())

    def repositories(self, only: list[str] | None = None) -> Iterator[Reviewed]:
        """Reports a repository that cannot be checked, and goes on to the others."""
        for repo_id in only or ():
            self._require_known(repo_id)
        for repo_id in sorted(set(only or self._openers)):
            entry = self._entries.get(repo_id)
            try:
                revision = self.revision(repo_id)
                summary = None if lacks_spec(revision) else self._summary(revision)
            except ArchproofError as error:
                if isinstance(error, Outdated) or error.code in ("unavailable", "store_failed"):
                    raise
                yield Reviewed(repo_id, entry, None, error.message)
            else:
                yield Reviewed(repo_id, entry, summary, no_spec=summary is None)

    def trend(self, only: list[str] | None = None) -> list[Day]:
        scans = self._context.services.store().find(Scan, limit=_SCANS_READ)
        shown = set(only or self._openers)
        return by_day(scan for scan in scans if scan.repo_id in shown)[-TREND_DAYS:]

    def _summary(self, revision: Revision) -> RepositorySummary:
        """Caches nothing that depends on files on disk, since they change without notice."""
        central = revision.repository.central()
        spec_commit = revision_at(central).commit if central else revision.commit
        if not (revision.commit and spec_commit) or self._registry is None:
            return summarise(self._context, revision)
        repo_id = revision.repo_id
        own = revision.repository.entry, spec_commit, digest_of(self._records.get(repo_id))
        return cached_summary(self._context, revision, (self._registry, own), self._snapshots)

    @cached_property
    def _snapshots(self) -> str:
        return digest_of([entry.snapshot for entry in self._all_entries])

    @cached_property
    def _registry(self) -> str | None:
        """Hashes the registry apart from commits. Is None if a repository is read from disk."""
        if any(entry.snapshot is None for entry in self._all_entries):
            return None
        return digest_of(
            [(e.unpublished(), e.error, e.failed_at, self._is_behind(e)) for e in self._all_entries]
        )

    def _is_behind(self, entry: Registration) -> bool:
        return not self._context.services.on_platform and has_moved_on(entry, entry.commit)

    @cached_property
    def _records(self) -> dict[str, list[object]]:
        """Groups the stored records by each repository whose verdict they affect."""
        store, records = self._context.services.store(), defaultdict[str, list[object]](list)
        for waiver in store.find(StoredWaiver):
            records[waiver.repo_id].append(waiver)
        for baseline in store.find(StoredBaseline):
            records[baseline.repo_id].append(baseline)
        links: list[BrokenLink | SchemaChangedLink] = [
            *store.find(BrokenLink),
            *store.find(SchemaChangedLink),
        ]
        for link in links:
            records[link.repo_id].append(link)
            records[link.provider].append(link)
        return records

    def _require_known(self, repo_id: str) -> None:
        if repo_id not in self._openers:
            raise unknown_name("unknown_repository", "repository", repo_id, self._openers)
