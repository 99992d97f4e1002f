"""What a tree takes away from those that rely on its repository."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from archproof.engine.inputs import differences
from archproof.engine.links.definitions import Reshaping, reshaping
from archproof.engine.links.members import Member
from archproof.engine.links.organisation import Organisation
from archproof.engine.links.removals import at_commit, broken, links_relying_on, site_of
from archproof.engine.repositories import opened
from archproof.engine.trees import Tree
from archproof.graph.records import BrokenLink
from archproof.links.routes import identity, is_same
from archproof.links.shapes import WHOLE, Break
from archproof.links.values import CALLING, PROVIDING, Address, Link, Site, supposed
from archproof.model.facts import Gap
from archproof.spec.declarations import Spec


class Reshaped(NamedTuple):
    file: str
    change: Break
    links: Sequence[Link]


class Breakage:
    """The tree is held against a diff's base, against the commit that others were indexed beside
    (or HEAD, if there is none), and against the links that earlier commits broke."""

    def __init__(
        self,
        organisation: Organisation,
        tree: Tree,
        spec: Spec,
        base: Tree | None,
        within: bool = False,
    ) -> None:
        """`within`: the repository's own consumers count too."""
        self._organisation, self._host, self._here = (
            organisation,
            organisation.host,
            organisation.here,
        )
        self._tree, self._spec, self._base, self._within = tree, spec, base, within
        self._indexed = organisation.indexed_self()
        self.gaps: list[Gap] = []

    @cached_property
    def removed(self) -> list[Link]:
        links = self._relying_on(self._earlier)
        return broken(links, self._here.sites(PROVIDING), self._earlier) if links else []

    @cached_property
    def gone(self) -> list[Site]:
        """The endpoints that are no longer provided, whoever relies on them."""
        now = self._here.sites(PROVIDING) if self._earlier else []
        kept = {identity(each.address) for each in now}
        lost = (each for each in self._earlier if identity(each.address) not in kept)
        return list(dict.fromkeys([*lost, *(each.provider for each in self.removed)]))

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
        found, gone = [], {identity(each.provider.address) for each in self.removed}
        links: dict[Site, list[Link]] = {}
        for file, change in self._changes:
            for site in self._providers(change.address, file):
                # Code that goes on serving a route keeps it, whatever its document says.
                is_kept = change.address.kind == "http" and site.placed.file != file
                if identity(site.address) in gone or (change.field == WHOLE and is_kept):
                    continue
                if site not in links:
                    links[site] = self._relying_on([site], self._here.sites(PROVIDING))
                found += [Reshaped(file, change._replace(address=site.address), links[site])]
        return [each for each in found if each.links]

    @cached_property
    def _earlier(self) -> list[Site]:
        repo_id, found = self._here.repo_id, []
        for tree in self._predecessors:
            is_indexed = self._indexed and self._indexed.commit == tree.commit
            member = self._indexed if is_indexed else None
            member = member or Member.of_tree(self._host, repo_id, tree, self._spec)
            found += at_commit(member.sites(PROVIDING), tree.commit)
        if self._indexed and not self._knows(self._indexed.commit):
            found += at_commit(self._indexed.sites(PROVIDING), self._indexed.commit)
        records = self._host.store().find(BrokenLink, tag=repo_id) if self._indexed else []
        found += (site_of(each) for each in records if self._fork_from(each.commit) == each.commit)
        # The first that has an endpoint speaks for it.
        return list({(s.party, identity(s.address)): s for s in reversed(found)}.values())

    @cached_property
    def _predecessors(self) -> list[Tree]:
        repository, git = self._tree.repository, self._tree.repository.checkout.git
        if self._indexed and self._indexed.commit:
            last = (
                self._fork_from(self._indexed.commit) if self._knows(self._indexed.commit) else None
            )
        else:
            last = self._tree.commit or (git.find_commit("HEAD") if git else None)
        found = [self._base] if self._base else []
        is_same = last == self._tree.commit and not self._tree.overlaid
        if last and not is_same and not (self._base and self._base.commit == last):
            found.append(Tree.of_commit(repository, last))
        return [each for each in found if next(differences(each, self._tree), None)]

    def _knows(self, commit: str | None) -> bool:
        git = self._tree.repository.checkout.git
        return bool(git and commit and (commit == self._tree.commit or git.find_commit(commit)))

    def _fork_from(self, commit: str) -> str:
        """A branch removes nothing by lacking what was added after it left. In doubt, `commit`."""
        git = self._tree.repository.checkout.git
        if git is None or commit == self._tree.commit or not self._knows(commit):
            return commit
        return git.line("merge-base", commit, self._tree.commit or "HEAD") or commit

    @cached_property
    def _changes(self) -> list[tuple[str, Break]]:
        trees, indexed = list(self._predecessors), self._indexed
        if indexed and indexed.commit and not self._knows(indexed.commit):  # as in a shallow clone
            entry = self._host.store().registration(indexed.repo_id)
            trees += [Tree.at(opened(self._host, entry), indexed.commit)] if entry else []
        every: list[Reshaping] = [reshaping(each, self._tree) for each in trees]
        self.gaps += dict.fromkeys(gap for each in every for gap in each.gaps)
        return list(dict.fromkeys(change for each in every for change in each.breaks))

    def _providers(self, address: Address, file: str) -> Iterator[Site]:
        """What serves a defined endpoint here, perhaps under a prefix that the document lacks."""
        served = self._here.sites(PROVIDING)
        fitting = [s for s in served if is_same(s.address, address)]
        if not fitting and address.kind == "http":
            fitting = _under_a_prefix(address, [*served, *self._earlier])
        yield from {each.party: each for each in fitting}.values()
        # A client's copy of a definition binds nobody. A repository of definitions alone does.
        if not fitting and not served and not self._here.sites(CALLING):
            yield supposed(self._here.repo_id, address, file=file)

    def _relying_on(self, sites: Sequence[Site], beside: Sequence[Site] = ()) -> list[Link]:
        return links_relying_on(self._organisation, self._here.repo_id, sites, beside, self._within)


def _under_a_prefix(address: Address, served: Sequence[Site]) -> list[Site]:
    method, _, path = identity(address).name.partition(" ")
    fitting: dict[int, list[Site]] = {}
    for site in (each for each in served if each.fact.route):
        its_method, _, its_path = identity(site.address).name.partition(" ")
        prefix = its_path.removesuffix(path)
        # The document may also hold a gateway's prefix that the code knows nothing of.
        extra = prefix if prefix != its_path else path.removesuffix(its_path)
        if its_method in (method, "ANY") and extra != path and "{" not in extra:
            fitting.setdefault(len(extra), []).append(site)
    return fitting[min(fitting)] if fitting else []
