"""All that a verdict depends on apart from the map: the registry, and the stored records."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path

from archproof.engine.links.organisation import has_moved_on
from archproof.engine.services import Services
from archproof.links.records import BrokenLink, SchemaChangedLink
from archproof.model.snapshots import digest_of
from archproof.source.version import snapshot_version
from archproof.store.records import (
    UNSETTLED,
    Record,
    Registration,
    StoredBaseline,
    StoredSummary,
    StoredWaiver,
)

_LINK_RECORDS = (BrokenLink, SchemaChangedLink)


class Conditions:
    """Reads each thing once, so it stands for one moment."""

    def __init__(self, services: Services, repo_id: str | None = None) -> None:
        """It is for one repository, or else for all, whose records then take a few queries."""
        self._services, self._store = services, services.store()
        self._has_moved_on = cache(has_moved_on)
        self._is_for_all = repo_id is None
        if repo_id is None:
            entries = self._store.find(Registration)
            self._unsettled = [entry for entry in entries if entry.tag]
            self.is_alone = len(entries) < 2
        else:
            entries = self._store.get_many(Registration, [repo_id])
            self._unsettled = self._store.find(Registration, tag=UNSETTLED)
            self.is_alone = len(self._store.find(Registration, limit=2)) < 2
        self.entries = {entry.repo_id: entry for entry in entries}
        self.read(filter(None, (entry.spec_repo for entry in entries)))
        self._errors = {entry.repo_id: entry.error for entry in self._unsettled}
        self._records: dict[str, list[Record]] = defaultdict(list)
        find = self._store.find
        records: list[Record] = [*find(StoredWaiver, repo_id), *find(StoredBaseline, repo_id)]
        for record in (*records, *find(BrokenLink, repo_id), *find(SchemaChangedLink, repo_id)):
            self._records[record.repo_id].append(record)
        broken: list[BrokenLink | SchemaChangedLink] = [*find(BrokenLink, tag=repo_id)]
        for link in (*broken, *find(SchemaChangedLink, tag=repo_id)):
            self._records[link.provider].append(link)

    def read(self, repo_ids: Iterable[str]) -> None:
        """Adds these repositories to `entries`."""
        if not self._is_for_all and (missing := set(repo_ids) - self.entries.keys()):
            self.entries |= {e.repo_id: e for e in self._store.get_many(Registration, missing)}

    def can_be_kept(self, entry: Registration) -> bool:
        """Whether its verdict rests on commits alone. Files on disk change without notice."""
        home = self.entries.get(entry.spec_repo or entry.repo_id, entry)
        is_committed = all(
            e.snapshot and (e.url or self._services.on_platform) for e in (entry, home)
        )
        return is_committed and not self._has_folder_without_commit

    def holds(self, summary: StoredSummary) -> bool:
        """Whether it is what a check would give, as far as the map's updates have been handled."""
        entry = self.entries.get(summary.repo_id)
        return (
            entry is not None
            and summary.is_confirmed
            and summary.generation >= summary.outdated_by
            and self.can_be_kept(entry)
            and not (summary.until and self._services.now().timestamp() >= summary.until)
            and summary.conditions == self.digest(entry, summary.read)
        )

    def digest(self, entry: Registration, read: Collection[str]) -> str:
        """`read` are the other repositories that its check has met."""
        records = self._records.get(entry.repo_id, ())
        return digest_of(
            self._shared,
            entry,
            entry.spec_repo and self.entries.get(entry.spec_repo),
            records,
            [(name, self._errors[name]) for name in read if name in self._errors],
            list(filter(self._is_behind, read)),
            # Any stale repository could hide a consumer of an endpoint that is gone.
            self._unsettled if any(isinstance(record, _LINK_RECORDS) for record in records) else (),
        )

    def _is_behind(self, repo_id: str) -> bool:
        """Without workers, nothing indexes a folder again when its branch moves."""
        entry = None if self._services.on_platform else self.entries.get(repo_id)
        return entry is not None and self._has_moved_on(entry, entry.commit)

    @cached_property
    def _shared(self) -> str:
        waiting = [entry.repo_id for entry in self._without_snapshot]
        return digest_of(snapshot_version(), self.is_alone, sorted(waiting))

    @cached_property
    def _without_snapshot(self) -> Sequence[Registration]:
        return [entry for entry in self._unsettled if not entry.snapshot]

    @cached_property
    def _has_folder_without_commit(self) -> bool:
        return any(not entry.url and Path(entry.root).is_dir() for entry in self._without_snapshot)
