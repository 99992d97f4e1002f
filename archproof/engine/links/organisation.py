"""The repositories that a caller may see, each pinned to one snapshot, and the links among them."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from types import MappingProxyType

from archproof.engine.context import RequestContext
from archproof.engine.identity import has_origin
from archproof.engine.links.members import Member
from archproof.engine.links.memberships import memberships_of
from archproof.engine.links.profiles import keys_of, listing
from archproof.engine.repositories import Repository, opened
from archproof.engine.revisions import Revision, revision_at
from archproof.engine.specs import load_spec
from archproof.graph.ownership import names_for
from archproof.links import hosts, keys, libraries, linking, systems
from archproof.links.keys import KeyRange, SiteIndex
from archproof.links.systems import Distance, Membership, folded
from archproof.links.values import ANSWERED_BY, ANSWERING, CALLING, Link, Package, Profile, Site
from archproof.model.errors import ArchproofError, Outdated
from archproof.model.facts import FactKind
from archproof.model.graph import Graph
from archproof.model.remotes import answers_to, remote_path
from archproof.model.violations import Notice
from archproof.source.git import Git
from archproof.source.version import snapshot_version
from archproof.spec.declarations import Spec
from archproof.store.base import Snapshot, pruned_in_use
from archproof.store.link_index import UnresolvedCounts
from archproof.store.records import UNSETTLED, Registration

Instead = Mapping[str, Sequence[Site]]  # by repository: endpoints that stand in for its own
_AS_IS: Instead = MappingProxyType({})


def is_checkout_of(context: RequestContext, repository: Repository, entry: Registration) -> bool:
    """It is the registered folder, or a clone of that or of the same origin."""
    if entry.root == str(repository.checkout.root) or repository.origin == remote_path(entry.root):
        return True
    return has_origin(context, entry, repository.origin)


def has_moved_on(entry: Registration, commit: str | None) -> bool:
    """Whether it is a folder whose branch is at another commit now."""
    if entry.url or not Path(entry.root).is_dir():
        return False
    return Git(Path(entry.root)).find_commit(entry.ref or "HEAD") not in (None, commit)


def entry_for(context: RequestContext, repository: Repository) -> Registration | None:
    """The registry's entry for a checkout, which may have been indexed under any id."""
    if repository.entry or repository.offline:
        return repository.entry
    entry = context.services.store().registration(repository.repo_id)
    if not entry or not is_checkout_of(context, repository, entry):
        entry = next(
            (
                e
                for e in context.services.store().registrations()
                if is_checkout_of(context, repository, e)
            ),
            entry,
        )
    return entry if entry and context.caller.may_see(entry.repo_id) else None


def around(
    context: RequestContext,
    revision: Revision,
    spec: Spec,
    graph: Graph | None = None,
    is_alone: bool = False,
) -> "Organisation":
    """With this tree in place of its repository's snapshot."""
    entry = None if is_alone else entry_for(context, revision.repository)
    repo_id = entry.repo_id if entry else revision.repo_id
    return Organisation(context, Member.of_tree(context, repo_id, revision, spec, graph), is_alone)


class Organisation:
    def __init__(
        self, context: RequestContext, here: Member | None = None, is_alone: bool = False
    ) -> None:
        """`here` stands in for its repository's snapshot. If it `is_alone`, no store is asked."""
        self.context = context
        self.pins: dict[str, Snapshot] = {}
        self._here, self._is_alone = here, is_alone
        self._stored: dict[str, Member] = {}
        self._profiles: dict[str, Profile] = {}
        self._listed: dict[str, list[Member]] = {}
        self._left_out: dict[str, str] = {}

    # Members

    @property
    def here(self) -> Member:
        assert self._here is not None
        return self._here

    def indexed_self(self) -> Member | None:
        """The snapshot for which `here` stands in."""
        repo_id = self.here.repo_id
        key = listing("repository", repo_id.casefold())
        for _, snapshot in (
            [] if self._is_alone else self.context.services.store().links.listed([key])
        ):
            if snapshot.repo_id == repo_id:
                self.pins[repo_id] = snapshot
                return Member.stored(self.context, snapshot, partial(self._profile, snapshot.key))
        return None

    @cached_property
    def _unsettled(self) -> list[Registration]:
        entries = (
            []
            if self._is_alone
            else self.context.services.store().find(Registration, tag=UNSETTLED)
        )
        others = (e for e in entries if not self._here or e.repo_id != self._here.repo_id)
        return [other for other in others if self.context.caller.may_see(other.repo_id)][::-1]

    @cached_property
    def _live(self) -> Mapping[str, Member]:
        """The tree at hand, and the registered folders that have no commit to store."""
        found = {self._here.repo_id: self._here} if self._here else {}
        for entry in (
            registration for registration in self._unsettled if not registration.snapshot
        ):
            try:
                revision = revision_at(opened(self.context, entry))
                found[entry.repo_id] = Member.of_tree(
                    self.context, entry.repo_id, revision, load_spec(revision)
                )
            except ArchproofError as error:
                self._left_out[entry.repo_id] = entry.error or error.message
        return found

    def member(self, repo_id: str) -> Member:
        """One that a look-up has already found."""
        return self._live.get(repo_id) or self._stored[repo_id]

    def named(self, names: Sequence[str]) -> Member | None:
        """By the first of `names` that is a repository's id or origin."""
        wanted = [listing("repository", name.casefold()) for name in names]
        found = self.listed(wanted)
        members = [member for key in wanted for member in found[key]]
        if len(members) > 1 or (names and names[0].count("/") > 1):
            # Several paths can end alike, and each is listed under that end too.
            aliases = [name.casefold() for name in names]
            members = [member for member in members if answers_to(member.profile.names, aliases)]
            members.sort(
                key=lambda member: aliases[0] not in map(str.casefold, member.profile.names)
            )
        return next(iter(members), None)

    def everyone(self) -> list[Member]:
        entries = [] if self._is_alone else self.context.services.store().registrations()
        found = self.listed([listing("repository", entry.repo_id.casefold()) for entry in entries])
        members = {m.repo_id: m for each in (*found.values(), self._live.values()) for m in each}
        return [members[repo_id] for repo_id in sorted(members)]

    def listed(self, wanted: Collection[str]) -> Mapping[str, list[Member]]:
        if missing := set(wanted) - self._listed.keys():
            found: dict[str, list[Member]] = {key: [] for key in missing}
            for key, snapshot in (
                () if self._is_alone else self.context.services.store().links.listed(missing)
            ):
                found[key] += filter(None, [self._admitted(snapshot)])
            for member in self._live.values():
                for key in missing.intersection(keys_of(member.profile)):
                    found[key].append(member)
            self._listed |= {k: sorted(v, key=lambda m: m.repo_id) for k, v in found.items()}
        return {key: self._listed[key] for key in wanted}

    def _admitted(self, snapshot: Snapshot) -> Member | None:
        """The one gate through which anything of another repository comes."""
        repo_id = snapshot.repo_id
        if repo_id in self._live or not self.context.caller.may_see(repo_id):
            return None
        if self.pins.setdefault(repo_id, snapshot) != snapshot:
            raise _moved(repo_id)
        if repo_id not in self._stored:
            profile = partial(self._profile, snapshot.key)
            self._stored[repo_id] = Member.stored(self.context, snapshot, profile)
        return self._stored[repo_id]

    def _profile(self, key: str) -> Profile:
        if key not in self._profiles:  # with those of all others met so far, in one query
            wanted = {pin.key for pin in self.pins.values()} - self._profiles.keys()
            self._profiles |= self.context.services.store().links.profiles(wanted)
        if key not in self._profiles:
            raise pruned_in_use()
        return self._profiles[key]

    def confirm(self) -> None:
        """Raises unless every look-up saw the snapshots that are pinned."""
        wanted = [listing("repository", repo_id.casefold()) for repo_id in self._stored]
        current = (
            {each for _, each in self.context.services.store().links.listed(wanted)}
            if wanted
            else set()
        )
        for snapshot in map(self.pins.__getitem__, self._stored):
            if snapshot not in current:
                raise _moved(snapshot.repo_id)

    # Systems

    @property
    def checked(self) -> str | None:
        return self._here.repo_id if self._here else None

    def profile(self, repo_id: str) -> Profile:
        is_member = repo_id in self._live or repo_id in self._stored
        return self.member(repo_id).profile if is_member else Profile()

    def distance(self, caller: str, provider: str) -> Distance:
        if caller == provider:  # the registry need not be read for one repository
            return Distance.SAME_REPOSITORY
        checked = self._membership(self.checked) if self.checked else None
        return systems.distance(self._membership(caller), self._membership(provider), checked)

    def is_in_system(self, repo_id: str) -> bool:
        """Whether it is in the system of the tree at hand. With no tree, all repositories are."""
        return self.checked is None or self.distance(self.checked, repo_id) < Distance.OUTSIDE

    def with_service(self, loose_name: str) -> list[str]:
        key = listing("service", loose_name)
        return [member.repo_id for member in self.listed([key])[key]]

    def with_contract(self, contract: str) -> list[str]:
        key = listing("contract", contract)
        return [member.repo_id for member in self.listed([key])[key]]

    def _membership(self, repo_id: str) -> Membership:
        unregistered = Membership(repo_id, folded([repo_id]), repo_id, frozenset())
        return self._memberships.get(repo_id, unregistered)

    @cached_property
    def _memberships(self) -> dict[str, Membership]:
        memberships = memberships_of(
            [] if self._is_alone else self.context.services.store().registrations()
        )
        if (here := self._here) and here.spec:
            # The spec at hand may be newer than the one that was indexed.
            repos = [names_for(repo) for repo in here.spec.repos.values()]
            homes = (home.repo_id for home in map(self.named, repos) if home)
            declared = folded([*(names[0] for names in repos), *homes])
            known = memberships.get(here.repo_id)
            spec_repo = known.spec_repo if known else here.repo_id
            names = folded(here.profile.names)
            memberships[here.repo_id] = Membership(here.repo_id, names, spec_repo, declared)
        return memberships

    # What could hide a link

    def trouble(self) -> dict[str, str]:
        """Why the links of a repository in this system may be missing or out of date, by its id."""
        unsettled = (e for e in self._unsettled if e.repo_id not in self._live)
        failed = {e.repo_id: e for e in unsettled if self.is_in_system(e.repo_id)}
        return {
            repo_id: f"is stale, since indexing failed: {entry.error}"
            if entry.snapshot
            else f"could not be read: {self._left_out[repo_id]}"
            for repo_id, entry in failed.items()
        }

    def lag(self, member: Member) -> str | None:
        """Without workers nothing follows a folder, which may have moved on since."""
        if (pin := self.pins.get(member.repo_id)) and pin.extractor_version != snapshot_version():
            return "is stale: another version of archproof indexed it. Index it again"
        entry = (
            None
            if self.context.services.on_platform
            else self.context.services.store().registration(member.repo_id)
        )
        if entry and member.commit and has_moved_on(entry, member.commit):
            return f"is stale: it was indexed at {member.commit[:10]}, and has moved on"
        return None

    def warnings(self) -> list[Notice]:
        notices = [Notice("stale_snapshot", f"'{r}' {why}") for r, why in self.trouble().items()]
        if self.context.caller.repo_ids is not None:
            message = "This token sees only some repositories, so the others' links are left out"
            notices.append(Notice("limited_token", message))
        return notices

    def unresolved_counts(self, elsewhere: bool = False) -> list[UnresolvedCounts]:
        """With `elsewhere`, only that of the other repositories in this system."""
        stored = [] if self._is_alone else self.context.services.store().links.unresolved_counts()
        found = [
            b
            for b in stored
            if b.repo_id not in self._live and self.context.caller.may_see(b.repo_id)
        ]
        for member in (m for m in self._live.values() if not elsewhere or m is not self._here):
            profile = member.counted_profile
            if profile.unresolved_calls or profile.unread_files:
                found.append(
                    UnresolvedCounts(member.repo_id, profile.unresolved_calls, profile.unread_files)
                )
        return sorted(b for b in found if not elsewhere or self.is_in_system(b.repo_id))

    # Links

    def sites(
        self, kinds: Collection[FactKind], ranges: Iterable[KeyRange], instead: Instead = _AS_IS
    ) -> list[Site]:
        spans = keys.merged(ranges)
        if not spans:
            return []
        rows = [] if self._is_alone else self.context.services.store().links.endpoints(kinds, spans)
        found = [
            Site(s.repo_id, f) for s, f in rows if self._admitted(s) and s.repo_id not in instead
        ]
        indexes = [m.index for m in self._live.values() if m.repo_id not in instead]
        for index in (*indexes, *map(SiteIndex, instead.values())):
            found += (site for site in index.within(spans) if site.fact.kind in kinds)
        return sorted(found, key=lambda site: site.order)

    def links_from(self, calls: Sequence[Site], instead: Instead = _AS_IS) -> list[Link]:
        """For calls and published topics."""
        ranges = {each: list(keys.answering(each)) for each in {call.address for call in calls}}
        kinds = {ANSWERED_BY[call.fact.kind] for call in calls}
        spans = (span for each in ranges.values() for span in each)
        offered = SiteIndex(self.sites(kinds, spans, instead))
        fitting = {address: list(offered.within(each)) for address, each in ranges.items()}
        calls = [call for call in calls if fitting[call.address]]
        names = (
            called.name
            for call in calls
            for called in hosts.called_names(call.fact, self.profile(call.repo_id).names)
        )
        self.listed({listing("service", hosts.loose_name(name)) for name in names})  # in one query
        return [link for call in calls for link in linking.link(call, fitting[call.address], self)]

    def links_to(self, served: Sequence[Site], instead: Instead = _AS_IS) -> list[Link]:
        """For served endpoints and subscriptions."""
        ranges = (span for site in served for span in keys.calling(site.address))
        index, wanted = SiteIndex(served), set(served)
        calls = [
            call
            for call in self.sites(CALLING, ranges, instead)
            if any(linking.fit_of(call, s) for s in index.within(keys.answering(call.address)))
        ]
        return [link for link in self.links_from(calls, instead) if link.callee in wanted]

    def relying_on(self, provided: Sequence[Site], instead: Instead = _AS_IS) -> list[Link]:
        """The calls to these endpoints, and the subscriptions to these published topics."""
        return [
            *self.links_to([site for site in provided if site.fact.kind in ANSWERING], instead),
            *self.links_from([site for site in provided if site.fact.kind in CALLING], instead),
        ]

    def library_links(self, imports: Sequence[Site]) -> list[Link]:
        """From imports of outside packages, to the other repositories that publish those."""
        wanted = {
            site: {listing("publishes", k) for k in libraries.keys_of(site.placed)}
            for site in imports
        }
        listed = self.listed(set[str]().union(*wanted.values()))
        linker = libraries.Linker(self)
        links: list[Link] = []
        for site, names in wanted.items():
            offers = [
                libraries.Offer(member.repo_id, package, member.graph.outline)
                for name in sorted(names)
                for member in listed[name]
                for package in member.profile.packages
                if member.repo_id != site.repo_id
                and listing("publishes", libraries.key_of(package)) == name
            ]
            if offers:
                links += linker.links(site, offers)
        return links

    def library_imports(self, publishers: Iterable[Member]) -> list[Site]:
        """At least the imports, in other repositories, of what these publish."""
        offers = [
            (m, p, listing("imports", libraries.key_of(p)))
            for m in publishers
            for p in m.profile.packages
        ]
        listed = self.listed({key for _, _, key in offers})
        wanted: dict[str, set[Package]] = {}
        for publisher, package, key in offers:
            for user in {*listed[key], *self._live.values()} - {publisher}:
                wanted.setdefault(user.repo_id, set()).add(package)
        return [s for name in sorted(wanted) for s in self.member(name).imports(wanted[name])]

    def library_users(self, member: Member) -> list[Link]:
        links = self.library_links(self.library_imports([member]))
        return [link for link in links if link.callee.repo_id == member.repo_id]


def _moved(repo_id: str) -> ArchproofError:
    return Outdated("conflict", f"'{repo_id}' was indexed again meanwhile; retry")
