"""Works out the new shares of some changed repositories, and of those that the change touches."""

import logging
from collections.abc import Callable, Collection, Iterator, Sequence, Set
from contextlib import contextmanager
from functools import cache, cached_property
from typing import NamedTuple

from archproof.links.keys import KeyRange
from archproof.links.stored_map import look_ups
from archproof.links.stored_map.look_ups import RecordingIndex
from archproof.links.stored_map.surfaces import (
    Moves,
    moves_between,
    surface_of,
    touched,
    with_moves,
)
from archproof.links.stored_map.totals import link_totals
from archproof.links.stored_map.values import (
    NO_SHARE,
    MapChange,
    Outlook,
    Share,
    StoredMap,
    Surface,
)
from archproof.links.system_map.building import repository_map
from archproof.links.system_map.code import SystemCode
from archproof.links.system_map.details import detail_edges
from archproof.links.system_map.messages import FindSubscribers, Subscribers
from archproof.links.system_map.values import RepositoryMap
from archproof.model.errors import ArchproofError
from archproof.model.facts import Gap
from archproof.model.snapshots import digest_of

_NOT_LINKED = Gap("unevaluated_code", ".", None, "Linking it failed; see the log of its indexing")
_log = logging.getLogger(__name__)


class Standing(NamedTuple):
    """What the registry says about a repository's system."""

    names: Sequence[str]
    spec_repo: str  # its own id, unless its spec is central
    declared: Sequence[str]  # by that spec


class RepositoryLinker:
    """Links one repository. With an `index` that records, its share is fit to be stored."""

    def __init__(
        self,
        repo_id: str,
        standing: Standing | None,
        code: SystemCode,
        index: RecordingIndex | None = None,
    ) -> None:
        self._repo_id, self._standing, self._code, self._index = repo_id, standing, code, index
        self._repository = code.organisation.with_ids([repo_id]).get(repo_id)
        self.commit = self._repository.commit if self._repository else None
        pin = code.organisation.pins.get(repo_id)
        self.snapshot = pin.key if pin else None
        self._has_failed = False
        self._version = pin.extractor_version if pin else None

    @cached_property
    def surface(self) -> Surface:
        repo_id, standing, surface = self._repo_id, self._standing, Surface()
        if self._repository:
            surface = Surface(digest=self.snapshot or "")
            with self._surviving():
                surface = surface_of(repo_id, self._code, standing)
        if standing and standing.spec_repo == repo_id:
            return surface._replace(keys=(*surface.keys, _spec_key(standing)))
        return surface

    def share(self, find_subscribers: FindSubscribers) -> Share:
        repo_id, code, index, surface = self._repo_id, self._code, self._index, self.surface
        if self._repository is None:
            return Share(None, surface=surface)
        asked = {_spec_key(self._standing)} if self._standing else set()

        def subscribers_within(ranges: Sequence[KeyRange]) -> set[str]:
            asked.update(look_ups.of_range("subscribes_topic", span) for span in ranges)
            return find_subscribers(ranges)

        with self._surviving():
            part = repository_map(repo_id, code, subscribers_within)
            details = tuple(detail_edges(part, code))
        if self._has_failed:
            part, details = RepositoryMap(repo_id, self.commit, gaps=(_NOT_LINKED,)), ()
        read = tuple(sorted(index.repo_ids - {repo_id})) if index else ()
        asked.update(map(look_ups.of_repository, read), index.look_ups if index else ())
        facts = (placed for record in code.records(repo_id).values() for placed in record.facts)
        imported = {placed.target or "" for placed in facts if placed.kind == "flow"}
        imported &= self._repository.graph.outline.components.keys()
        profile = self._repository.profile
        outlook = Outlook(self.snapshot, read, tuple(sorted(imported)), self._has_failed)._replace(
            facts=digest_of(self._version, profile.facts_digest),
            unseen=(profile.unresolved_calls, profile.unread_files),
            links=link_totals(link for edge in details for link in edge.links),
        )
        return Share(part, outlook, details, surface, tuple(sorted(asked)))

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        """A defect that one repository brings out must not stop the indexing of all others."""
        try:
            yield
        except Exception as error:
            if isinstance(error, ArchproofError) or self._index is None:
                raise
            _log.exception("linking failed", extra={"repo_id": self._repo_id})
            self._has_failed = True


def _spec_key(standing: Standing) -> str:
    """A spec's repository has this key and all that it judges ask for it, until it changes."""
    return f"spec {digest_of(standing.spec_repo, standing.declared)}"


def relinked(
    stored: StoredMap,
    changed: Collection[str],
    open_linker: Callable[[str], RepositoryLinker],
    half_seen: Set[str] = frozenset(),
    visible: Set[str] | None = None,
) -> list[MapChange]:
    """`half_seen` are the repositories of which stored shares may have read a later state."""
    linker_of = cache(open_linker)
    causes = {repo_id: repo_id for repo_id in sorted(changed)}
    old: dict[str, Share] = {}
    moves: dict[str, Moves] = {}

    def readers(asked: Collection[str]) -> list[str]:
        repo_ids = stored.listed([(text, text) for text in asked]) if asked else set()
        return sorted(r for r in repo_ids - causes.keys() if visible is None or r in visible)

    # A surface can follow from others', as a service's name does from its deployment.
    while pending := [repo_id for repo_id in causes if repo_id not in old]:
        old |= dict.fromkeys(pending, NO_SHARE) | dict(stored.shares(pending))
        for repo_id in pending:
            before, linker = old[repo_id], linker_of(repo_id)
            if linker.snapshot != before.outlook.snapshot:
                causes[repo_id] = repo_id
            asked = touched(repo_id, before.surface, linker.surface, repo_id not in half_seen)
            causes |= dict.fromkeys(readers(asked), causes[repo_id])
            if moved := moves_between(before.surface, linker.surface):
                moves[repo_id] = moved

    subscribers = Subscribers({name: linker_of(name).surface.subscribed for name in causes})

    def find_subscribers(ranges: Sequence[KeyRange]) -> set[str]:
        listing = look_ups.subscription_listing
        listed = stored.listed([(listing(low), listing(high)) for low, high in ranges])
        return (listed - old.keys()) | subscribers.within(ranges)

    new = {repo_id: linker_of(repo_id).share(find_subscribers) for repo_id in causes}
    for mover in moves:
        for repo_id, share in stored.shares(readers([look_ups.of_repository(mover)])).items():
            old[repo_id], new[repo_id] = share, with_moves(share, moves)
            causes[repo_id] = mover
    return [
        MapChange(repo_id, old[repo_id], new[repo_id], cause, linker_of(cause).commit)
        for repo_id, cause in sorted(causes.items())
    ]
