"""What a tree takes away from those that rely on its repository."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple, cast

from archproof.engine.inputs import differences
from archproof.engine.links.definitions import reshaping
from archproof.engine.links.members import Member
from archproof.engine.links.organisation import Organisation, is_checkout_of
from archproof.engine.links.removals import at_commit, broken, links_relying_on, site_of
from archproof.engine.links.usage import unanswered
from archproof.engine.repositories import opened
from archproof.engine.revisions import Revision
from archproof.links.routes import identity, is_same
from archproof.links.shapes import WHOLE, Break
from archproof.links.values import CALLING, PROVIDING, Address, Link, LinkKind, Site, supposed
from archproof.model.facts import Gap
from archproof.spec.declarations import Spec
from archproof.store.records import BrokenLink, ReshapedLink


class Reshaped(NamedTuple):
    file: str
    change: Break
    links: Mapping[Link, str | None]  # each with the commit whose shape its consumer may expect


class Breakage:
    """The tree is held against a diff's base, against the commit that others were indexed beside
    (or HEAD, if there is none), and against the links that earlier commits broke or reshaped."""

    def __init__(
        self,
        organisation: Organisation,
        revision: Revision,
        spec: Spec,
        base: Revision | None,
        within: bool = False,
    ) -> None:
        """`within`: the repository's own consumers count too."""
        self._organisation, self._here = organisation, organisation.here
        self._context, self._git = organisation.context, revision.checkout.git
        self._revision, self._spec, self._base, self._within = revision, spec, base, within
        self._known: dict[str, bool] = {}
        self.gaps: list[Gap] = []

    @cached_property
    def removed(self) -> list[Link]:
        if not (links := self._relying_on(self._earlier)):
            return []
        now, recorded = self._here.sites(PROVIDING), set(self._recorded)
        # A link that is on record as broken was not saved by any route that is indexed.
        since = self._indexed.sites(PROVIDING) if recorded and self._indexed else []
        return [
            *broken([link for link in links if link.provider not in recorded], now, self._earlier),
            *broken([link for link in links if link.provider in recorded], now, since),
        ]

    @cached_property
    def gone(self) -> list[Site]:
        """The endpoints that are no longer provided, whoever relies on them."""
        now = self._here.sites(PROVIDING) if self._earlier else []
        kept = {identity(site.address) for site in now}
        lost = (site for site in self._earlier if identity(site.address) not in kept)
        return list(dict.fromkeys([*lost, *(link.provider for link in self.removed)]))

    @property
    def could_take_anything(self) -> bool:
        """False is known without parsing the tree."""
        return bool(self._changes or self._earlier)

    @property
    def takes_anything(self) -> bool:
        """Whether an endpoint is gone or reshaped, whoever relies on it."""
        return bool(self._changes or self.gone)

    @cached_property
    def reshaped(self) -> list[Reshaped]:
        found: dict[tuple[str, Break], Reshaped] = {}
        gone = {identity(link.provider.address) for link in self.removed} if self._changes else ()
        bound_by = cache(self._bound_by)
        for since, file, change in self._changes:
            for site in self._providers(change.address, file):
                # Code that goes on serving a route keeps it, whatever its document says.
                is_kept = change.address.kind == "http" and site.placed.file != file
                if identity(site.address) in gone or (change.field == WHOLE and is_kept):
                    continue
                served = change._replace(address=site.address)
                if links := [k for k in bound_by(site, file) if self._expects(k, served, since)]:
                    known = found.get((file, served))
                    found[file, served] = Reshaped(
                        file,
                        served,
                        {**(known.links if known else {}), **dict.fromkeys(links, since)},
                    )
        return list(found.values())

    def _expects(self, link: Link, change: Break, commit: str | None) -> bool:
        """Whether the link's consumer may be written for the shape at that commit."""
        user = link.consumer
        stuck_at = self._left_behind.get((user.repo_id, user.placed.file, identity(change.address)))
        return commit == stuck_at if stuck_at else commit in self._recent

    @cached_property
    def _indexed(self) -> Member | None:
        member = self._organisation.indexed_self()
        if member is None or self._knows(member.commit):
            return member
        entry = self._context.services.store().registration(
            member.repo_id
        )  # a stranger may share its name
        return (
            member
            if entry and is_checkout_of(self._context, self._revision.repository, entry)
            else None
        )

    @cached_property
    def _recorded(self) -> list[Site]:
        records = self._context.services.store().find(BrokenLink, tag=self._here.repo_id)
        commits = {c for c in {record.commit for record in records} if self._fork_from(c) == c}
        return [site_of(record) for record in records if self._indexed and record.commit in commits]

    @cached_property
    def _earlier(self) -> list[Site]:
        found, indexed = [], self._indexed
        for revision, _ in self._predecessors:
            member = indexed if indexed and indexed.commit == revision.commit else None
            member = member or Member.of_tree(
                self._context, self._here.repo_id, revision, self._spec
            )
            found += at_commit(member.sites(PROVIDING), revision.commit)
        if indexed and not self._knows(indexed.commit):
            found += at_commit(indexed.sites(PROVIDING), indexed.commit)
        found += self._recorded
        # The first that has an endpoint speaks for it.
        return list({(s.party, identity(s.address)): s for s in reversed(found)}.values())

    @cached_property
    def _predecessors(self) -> list[tuple[Revision, list[str]]]:
        """Those that differ from the tree, each with the paths at which it does."""
        revision, indexed = self._revision, self._indexed.commit if self._indexed else None
        if indexed:
            last = self._fork_from(indexed) if self._knows(indexed) else None
        else:
            last = revision.commit or (self._git.find_commit("HEAD") if self._git else None)
        revisions = [self._base] if self._base else []
        if last and not (self._base and self._base.commit == last):
            revisions.append(Revision.of_commit(revision.repository, last))
        return [(each, paths) for each in revisions if (paths := self._changed_since(each))]

    def _changed_since(self, old: Revision) -> list[str]:
        if old.commit and old.commit == self._revision.commit:
            return sorted(self._revision.overlaid)
        return sorted(differences(old, self._revision))

    def _knows(self, commit: str | None) -> bool:
        if self._git is None or commit is None:
            return False
        if commit not in self._known:
            self._known[commit] = commit == self._revision.commit or bool(
                self._git.find_commit(commit)
            )
        return self._known[commit]

    def _fork_from(self, commit: str) -> str:
        """A branch removes nothing by lacking what was added after it left. In doubt, `commit`."""
        if self._git is None or commit == self._revision.commit or not self._knows(commit):
            return commit
        return self._git.line("merge-base", commit, self._revision.commit or "HEAD") or commit

    @cached_property
    def _left_behind(self) -> dict[tuple[str, str, Address], str]:
        """For a consumer's file and an endpoint, the last commit with the shape that it knows."""
        records = self._context.services.store().find(ReshapedLink, tag=self._here.repo_id)
        return {
            (
                record.repo_id,
                record.file,
                identity(Address(cast(LinkKind, record.kind), record.endpoint)),
            ): record.commit
            for record in records
            if self._indexed and self._fork_from(record.commit) == record.commit
        }

    @cached_property
    def _recent(self) -> dict[str | None, tuple[Revision, list[str]]]:
        """The predecessors by their commits, with the indexed one if this clone lacks it."""
        found = {old.commit: (old, paths) for old, paths in self._predecessors}
        commit = self._indexed.commit if self._indexed else None
        if commit and not self._knows(commit) and (old := self._tree_at(commit)):
            found[commit] = old, self._changed_since(old)
        return found

    def _tree_at(self, commit: str) -> Revision | None:
        """A shallow clone lacks what the registered one has."""
        repository = self._revision.repository
        if not self._knows(commit):
            entry = self._context.services.store().registration(self._here.repo_id)
            repository = opened(self._context, entry) if entry else repository
            git = repository.checkout.git
            if git is None or git.find_commit(commit) is None:
                message = f"Its shapes were not compared with {commit[:10]}, which git has lost"
                self.gaps.append(Gap("invalid_manifest", self._spec.files[0], None, message))
                return None
        return Revision.of_commit(repository, commit)

    @cached_property
    def _changes(self) -> list[tuple[str | None, str, Break]]:
        """Each with the commit since which it is one, and its file."""
        revisions = list(self._recent.values())
        older = sorted(set(self._left_behind.values()) - self._recent.keys())
        revisions += (
            (old, self._changed_since(old)) for old in filter(None, map(self._tree_at, older))
        )
        every = [(old.commit, reshaping(old, self._revision, paths)) for old, paths in revisions]
        self.gaps += dict.fromkeys(gap for _, each in every for gap in each.gaps)
        return [(commit, *change) for commit, each in every for change in each.breaks]

    def _providers(self, address: Address, file: str) -> Iterator[Site]:
        """What serves a defined endpoint here, perhaps under a prefix that the document lacks."""
        served = self._here.sites(PROVIDING)
        fitting = [s for s in served if is_same(s.address, address)]
        if not fitting and address.kind == "http":
            fitting = _under_a_prefix(address, [*served, *self._earlier])
        yield from {site.party: site for site in fitting}.values()
        # A client's copy of a definition binds nobody. A repository of shared definitions does.
        used = [site.address for site in self._here.sites(CALLING) if not fitting]
        service = address.name.lower().rpartition(".")[0] + "."
        if address.kind == "rpc":
            is_client = any(each.name.lower().startswith(service) for each in used)
        else:
            is_client = bool(used or served)
        if not fitting and not is_client:
            yield supposed(self._here.repo_id, address, file=file)

    def _relying_on(self, sites: Sequence[Site], beside: Sequence[Site] = ()) -> list[Link]:
        repo_id = self._here.repo_id
        return links_relying_on(self._organisation, repo_id, sites, beside, self._within)

    def _bound_by(self, site: Site, file: str) -> list[Link]:
        """Those that a definition in `file` binds, for an endpoint that `site` provides."""
        if site.placed.file != file or site.fact.protocol != "rpc":
            return self._relying_on([site], self._here.sites(PROVIDING))
        # A shared .proto file binds every caller in its system, whoever answers.
        users = (user for _, user in unanswered(self._organisation, [site]))
        users = (user for user in users if self._organisation.is_in_system(user.repo_id))
        return [Link("rpc", each, site, "name", each.fact.confidence) for each in users]


def _under_a_prefix(address: Address, served: Sequence[Site]) -> list[Site]:
    method, _, path = identity(address).name.partition(" ")
    fitting: dict[int, list[Site]] = {}
    for site in (each for each in served if each.fact.protocol == "http"):
        its_method, _, its_path = identity(site.address).name.partition(" ")
        prefix = its_path.removesuffix(path)
        # The document may also hold a gateway's prefix that the code knows nothing of.
        extra = prefix if prefix != its_path else path.removesuffix(its_path)
        if its_method in (method, "ANY") and extra != path and "{" not in extra:
            fitting.setdefault(len(extra), []).append(site)
    return fitting[min(fitting)] if fitting else []
