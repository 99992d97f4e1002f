"""Every repository that a caller may see, with the links between them."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from archproof.engine.host import Host
from archproof.engine.repositories import Repository, current, opened
from archproof.engine.trees import Tree
from archproof.graph.records import HeldBaseline, HeldWaiver, Registration, Scan
from archproof.graph.store import digest_of
from archproof.model.errors import ArchproofError, Outdated, unknown_name
from archproof.review.standings import Standing, standing_of
from archproof.review.trend import Day, by_day

TREND_DAYS = 30
_SCANS_READ = 20_000


class Reviewed(NamedTuple):
    repo_id: str
    entry: Registration | None  # None for the current checkout, until it is indexed
    standing: Standing | None
    error: str | None = None  # why it has no standing


class Survey:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._everyone = host.store().registrations()
        self._entries = {e.repo_id: e for e in self._everyone if host.may_see(e.repo_id)}
        self._openers: dict[str, Callable[[], Repository]] = {
            repo_id: partial(opened, host, entry) for repo_id, entry in self._entries.items()
        }
        here = current(host)
        if here and here.has_spec() and host.may_see(here.repo_id):
            root = str(here.checkout.root)
            if all(e.repo_id != here.repo_id and e.root != root for e in self._everyone):
                self._openers[here.repo_id] = lambda: here

    def tree(self, repo_id: str) -> Tree:
        self._require_known(repo_id)
        return Tree.at(self._openers[repo_id]())

    def repositories(self, only: list[str] | None = None) -> Iterator[Reviewed]:
        """One that cannot be checked says why, and does not stop the others."""
        store = self._host.store()
        # Through links and central specs, any repository's commit can change another's verdict.
        around = digest_of(self._everyone), frozenset(self._entries), self._host.repo_ids is None
        held: dict[str, list[object]] = {}
        records: list[HeldWaiver | HeldBaseline] = [
            *store.find(HeldWaiver),
            *store.find(HeldBaseline),
        ]
        for record in records:
            held.setdefault(record.repo_id, []).append(record)
        for repo_id in only or ():
            self._require_known(repo_id)
        for repo_id in sorted(set(only or self._openers)):
            entry = self._entries.get(repo_id)
            try:
                circumstances = around, digest_of(held.get(repo_id))
                standing = standing_of(self._host, self.tree(repo_id), circumstances)
            except ArchproofError as error:
                if isinstance(error, Outdated) or error.code in ("unavailable", "store_failed"):
                    raise
                yield Reviewed(repo_id, entry, None, error.message)
            else:
                yield Reviewed(repo_id, entry, standing)

    def trend(self, only: list[str] | None = None) -> list[Day]:
        scans = self._host.store().find(Scan, limit=_SCANS_READ)
        shown = set(only or self._openers)
        return by_day(each for each in scans if each.repo_id in shown)[-TREND_DAYS:]

    def _require_known(self, repo_id: str) -> None:
        if repo_id not in self._openers:
            raise unknown_name("unknown_repository", "repository", repo_id, self._openers)
