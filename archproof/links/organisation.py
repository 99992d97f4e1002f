"""The repositories that one request can link: the one at hand, and the indexed ones."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from archproof.graph.ownership import names_for
from archproof.links import keys, systems
from archproof.links.access import VisibleIndex
from archproof.links.directory import Directory
from archproof.links.index import (
    EmptyIndex,
    ProviderIndex,
    UnresolvedCounts,
    Unsettled,
    index_key,
    repository_key,
)
from archproof.links.keys import KeyRange, SiteIndex
from archproof.links.pins import PinnedIndex
from archproof.links.profiles import contracts_in, index_keys
from archproof.links.repositories import LinkedRepository
from archproof.links.resolution import HostResolver
from archproof.links.systems import Distance, Membership, folded
from archproof.links.values import Profile, Site
from archproof.model.errors import ArchproofError
from archproof.model.facts import FactKind
from archproof.model.remotes import answers_to, remote_path
from archproof.model.snapshots import Snapshot
from archproof.model.violations import Notice

if TYPE_CHECKING:
    from archproof.links.forwarding import Forwarding


class Checkouts(Protocol):
    """The files of the registered repositories, for what no snapshot can tell."""

    def read(self, repo_id: str) -> LinkedRepository:
        """Opens a repository that has no snapshot. Raises if it cannot be read."""

    def lag(self, snapshot: Snapshot) -> str | None:
        """Why indexing the repository now would give another snapshot."""


class Organisation:
    def __init__(
        self,
        index: ProviderIndex,
        checkouts: Checkouts,
        here: LinkedRepository | None = None,
        visible: Set[str] | None = None,
        beside: Sequence[LinkedRepository] = (),
    ) -> None:
        """`here` and those `beside` it take the places of their repositories' snapshots.

        `visible` holds the ids that the caller may see, and is None if it may see all.
        """
        self.index = index if visible is None else VisibleIndex(index, visible)
        self.is_limited = visible is not None
        self._checkouts, self._here, self._visible = checkouts, here, visible
        self._pinned = PinnedIndex(self.index, lambda repo_id: repo_id in self.live)
        self._by_key: dict[str, list[LinkedRepository]] = {}
        self._left_out: dict[str, str] = {}
        self._memberships: dict[str, Membership | None] = {}  # None if it is not registered
        self.confirmations = [self._pinned.confirm]  # A view of the stored map adds its own.
        self._beside = beside
        self.has_index = not isinstance(index, EmptyIndex)
        self.resolver = HostResolver(Directory(self))

    @cached_property
    def forwarding(self) -> "Forwarding":
        from archproof.links.forwarding import Forwarding  # A plain check follows no call.

        return Forwarding(self.resolver)

    def with_here(self, here: LinkedRepository) -> "Organisation":
        """The same repositories, with another state of the one at hand."""
        return Organisation(self.index, self._checkouts, here, self._visible, self._beside)

    # Repositories

    @property
    def here(self) -> LinkedRepository:
        assert self._here is not None
        return self._here

    @cached_property
    def unsettled(self) -> list[Unsettled]:
        """The other repositories that are stale or have no snapshot, sorted."""
        return sorted(other for other in self.index.unsettled() if other.repo_id != self.checked)

    @cached_property
    def live(self) -> Mapping[str, LinkedRepository]:
        """The repository at hand, and the registered folders that have no commit to store."""
        live = {other.repo_id: other for other in (*self._beside, self._here) if other}
        for repo_id, has_snapshot, indexing_error in self.unsettled:
            try:
                if not has_snapshot:
                    live[repo_id] = self._checkouts.read(repo_id)
            except ArchproofError as error:
                self._left_out[repo_id] = indexing_error or error.message
        return live

    @property
    def pins(self) -> Mapping[str, Snapshot]:
        """The snapshots that were used so far, by repository."""
        return self._pinned.pins

    def confirm(self) -> None:
        """Raises `Outdated` if one of them was replaced or relinked meanwhile."""
        for confirmation in self.confirmations:
            confirmation()

    def may_see(self, repo_id: str) -> bool:
        return self._visible is None or repo_id in self._visible

    def indexed_self(self) -> LinkedRepository | None:
        """The snapshot whose place `here` takes."""
        return self._pinned.skipped_repository(self.here.repo_id)

    def repository(self, repo_id: str) -> LinkedRepository:
        """A repository that a look-up has already found."""
        return self.live.get(repo_id) or self._pinned.repositories[repo_id]

    def named(self, names: Sequence[str]) -> LinkedRepository | None:
        """The repository whose id or origin is the first of `names` that any has."""
        wanted = list(map(repository_key, names))
        by_key = self.with_keys(wanted)
        fitting = [repository for key in wanted for repository in by_key[key]]
        if len(fitting) > 1 or (names and names[0].count("/") > 1):
            # Several paths can end alike, and each is indexed under that end too.
            aliases = [name.casefold() for name in names]
            fitting = [other for other in fitting if answers_to(other.profile.names, aliases)]
            fitting.sort(key=lambda other: aliases[0] not in folded(other.profile.names))
        return next(iter(fitting), None)

    def with_ids(self, repo_ids: Collection[str]) -> dict[str, LinkedRepository]:
        """Those of these repositories that can be read, by id. One query finds them all."""
        by_key = self.with_keys(list(map(repository_key, repo_ids)))
        by_id = {other.repo_id: other for others in by_key.values() for other in others}
        return {repo_id: by_id[repo_id] for repo_id in repo_ids if repo_id in by_id}

    def everyone(self) -> list[LinkedRepository]:
        """Every repository that can be read, sorted by id."""
        self._memberships |= {member.repo_id: member for member in self.index.memberships()}
        by_key = self.with_keys([repository_key(repo_id) for repo_id in self._memberships])
        by_id = {other.repo_id: other for others in by_key.values() for other in others}
        by_id |= self.live
        return [by_id[repo_id] for repo_id in sorted(by_id)]

    def with_keys(self, wanted: Collection[str]) -> Mapping[str, list[LinkedRepository]]:
        """The repositories under each index key. A key is looked up only once."""
        if missing := set(wanted) - self._by_key.keys():
            rows = self._pinned.with_keys(missing)
            rows += ((key, live) for key in missing for live in self._live_by_key.get(key, ()))
            self._by_key |= {key: [] for key in missing}
            for key, repository in sorted(rows, key=lambda row: row[1].repo_id):
                self._by_key[key].append(repository)
        return {key: self._by_key[key] for key in wanted}

    @cached_property
    def _live_by_key(self) -> Mapping[str, list[LinkedRepository]]:
        by_key = defaultdict(list)
        for repository in self.live.values():
            for key in index_keys(repository.profile):
                by_key[key].append(repository)
        return by_key

    def sites(
        self,
        kinds: Collection[FactKind],
        ranges: Iterable[KeyRange],
        without: Set[str] = frozenset(),
    ) -> list[Site]:
        """The endpoints whose keys are in these ranges, in all repositories but those `without`."""
        if not (spans := keys.merged(ranges)):
            return []
        sites = [site for site in self._pinned.sites(kinds, spans) if site.repo_id not in without]
        for repo_id in self.live.keys() - without:
            in_range = self.live[repo_id].site_index.within(spans)
            sites += (site for site in in_range if site.fact.kind in kinds)
        return sorted(sites, key=lambda site: site.order)

    def sites_in(self, repo_ids: Collection[str], kinds: Collection[FactKind]) -> list[SiteIndex]:
        """The requests and routes of repositories that were found. Other kinds may come too."""
        live = [self.live[repo_id].site_index for repo_id in repo_ids if repo_id in self.live]
        return [*live, *self._pinned.sites_in(repo_ids, kinds)]

    def contract_names(self) -> list[tuple[str, str]]:
        """Each repository's id, with the name of each contract that it declares."""
        names = [row for row in self.index.contract_names() if row[0] not in self.live]
        for repo_id, repository in self.live.items():
            assert repository.tree is not None
            names += ((repo_id, contract.name) for contract in contracts_in(repository.tree))
        return names

    # Systems

    @property
    def checked(self) -> str | None:
        return self._here.repo_id if self._here else None

    def profile(self, repo_id: str) -> Profile:
        is_known = repo_id in self.live or repo_id in self._pinned.repositories
        return self.repository(repo_id).profile if is_known else Profile()

    def distance(self, caller: str, provider: str) -> Distance:
        if caller == provider:  # The registry need not be read for one repository.
            return Distance.SAME_REPOSITORY
        checked = self._membership(self.checked) if self.checked else None
        return systems.distance(self._membership(caller), self._membership(provider), checked)

    def is_in_system(self, repo_id: str) -> bool:
        """Whether it is in the system of the repository at hand. If there is none, all are."""
        return self.checked is None or self.distance(self.checked, repo_id) < Distance.OUTSIDE

    def has_same_spec_repo(self, repo_id: str) -> bool:
        """Whether one repository holds the spec of this one and of the one at hand."""
        return self._membership(repo_id).spec_repo == self._membership(self.here.repo_id).spec_repo

    def with_service(self, loose_name: str) -> list[str]:
        return self.with_key(index_key("service", loose_name))

    def with_contract(self, contract: str) -> list[str]:
        return self.with_key(index_key("contract", contract))

    def with_key(self, key: str) -> list[str]:
        return [repository.repo_id for repository in self.with_keys([key])[key]]

    def _membership(self, repo_id: str) -> Membership:
        unregistered = Membership(repo_id, folded([repo_id]), repo_id, frozenset())
        return self._memberships_at_hand.get(repo_id) or self._registered(repo_id) or unregistered

    def _registered(self, repo_id: str) -> Membership | None:
        if repo_id not in self._memberships:
            self._read_memberships([repo_id])
        return self._memberships[repo_id]

    def _read_memberships(self, repo_ids: Iterable[str]) -> None:
        """One query also brings those of all the repositories that were found so far."""
        if missing := {*repo_ids, *self.pins} - self._memberships.keys():
            self._memberships |= dict.fromkeys(missing)
            self._memberships |= {row.repo_id: row for row in self.index.memberships(missing)}

    @cached_property
    def _memberships_at_hand(self) -> dict[str, Membership]:
        memberships = {}
        for other in self._beside:  # Naming them together gives them one owner.
            names = folded([*other.profile.names, f"./{other.repo_id}"])
            memberships[other.repo_id] = Membership(
                other.repo_id, names, other.repo_id, frozenset()
            )
        if (here := self._here) and here.tree:
            # The spec at hand may be newer than the one that was indexed.
            repos = [names_for(repo) for repo in here.tree.spec.repos.values()]
            self.with_keys([repository_key(name) for names in repos for name in names])
            homes = (home.repo_id for home in map(self.named, repos) if home)
            patterns = (remote_path(repo.url) for repo in here.tree.spec.repo_patterns)
            declared = folded([*(names[0] for names in repos), *homes, *patterns])
            known = self._registered(here.repo_id)
            spec_repo = known.spec_repo if known else here.repo_id
            names = folded(here.profile.names)
            memberships[here.repo_id] = Membership(here.repo_id, names, spec_repo, declared)
        return memberships

    # What could hide a link

    def left_out(self, repo_id: str) -> str | None:
        """Why a repository without a snapshot could not be read either."""
        return None if repo_id in self.live else self._left_out.get(repo_id)

    def stale_reasons(self) -> dict[str, str]:
        """Why the links of a repository in this system may be missing or out of date, by its id."""
        if self.unsettled and self.checked:
            self._read_memberships(other.repo_id for other in self.unsettled)
        return {
            repo_id: f"is stale, since indexing failed: {error}"
            if has_snapshot
            else f"could not be read: {self.left_out(repo_id)}"
            for repo_id, has_snapshot, error in self.unsettled
            if repo_id not in self.live and self.is_in_system(repo_id)
        }

    def lag(self, repository: LinkedRepository) -> str | None:
        """Why its snapshot is out of date, although indexing did not fail."""
        snapshot = self.pins.get(repository.repo_id)
        return self._checkouts.lag(snapshot) if snapshot else None

    def warnings(self) -> list[Notice]:
        reasons = self.stale_reasons().items()
        notices = [Notice("stale_snapshot", f"'{repo_id}' {why}") for repo_id, why in reasons]
        if self.is_limited:
            message = "This token sees only some repositories, so the others' links are left out"
            notices.append(Notice("limited_token", message))
        return notices

    def unresolved_counts(self, others_only: bool = False) -> list[UnresolvedCounts]:
        """With `others_only`, only the counts of the other repositories in this system."""
        counts = [row for row in self.index.unresolved_counts() if row.repo_id not in self.live]
        counts += (
            repository.unresolved_counts
            for repository in self.live.values()
            if not others_only or repository is not self._here
        )
        if others_only:
            self._read_memberships(row.repo_id for row in counts)
        return sorted(
            row
            for row in counts
            if (row.unresolved_calls or row.unread_files)
            and (not others_only or self.is_in_system(row.repo_id))
        )
