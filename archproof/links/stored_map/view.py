"""The stored map as one request sees it."""

from collections.abc import Collection, Iterable, Mapping, Set

from archproof.links.organisation import Organisation
from archproof.links.stored_map import look_ups
from archproof.links.stored_map.values import End, MapState, Outlook, Scope, Share, StoredMap
from archproof.links.system_map.merging import joined, merged
from archproof.links.system_map.values import (
    MAP_KINDS,
    Edge,
    Node,
    RepositoryMap,
    SystemMap,
    library_node,
)
from archproof.links.values import PROVIDING, Link, Site
from archproof.model.errors import Outdated
from archproof.model.violations import Notice


class MapView:
    """Edges come merged and sorted. After its last read, a request confirms its organisation."""

    def __init__(
        self,
        stored: StoredMap,
        state: MapState,
        organisation: Organisation,
        visible: Set[str] | None,
        replaced: Mapping[str, Share],
    ) -> None:
        """The `replaced` shares were linked for this request, and hide the stored ones."""
        self.organisation = organisation
        self._stored, self._state, self._replaced = stored, state, replaced
        self._scope = Scope(None if visible is None else {*visible, *replaced}, replaced.keys())
        self._edges = [edge for share in replaced.values() for edge in share.edges]
        self._providers: set[str] = set()  # the repositories whose users were asked for
        organisation.confirmations.append(self._confirm)

    def _confirm(self) -> None:
        """Raises `Outdated` if links changed meanwhile at a repository that the request has met.

        Other changes let it pass, or no question would be answered while many are being indexed.
        """
        state = self._stored.state()
        changed = {mark.repo_id for mark in state.marks}
        if state.generation != self._state.generation:
            for repo_id, outlook in self._stored.outlooks_since(self._state.generation).items():
                changed.update([repo_id, *self._providers.intersection(outlook.read)])
        if not changed.isdisjoint(self.organisation.pins):
            raise Outdated("conflict", "a repository was linked again meanwhile; retry")

    def failures(self) -> dict[str, str]:
        """The repositories whose edges are missing, each with the reason."""
        failed = self._visible(self._stored.listed([(look_ups.FAILED, look_ups.FAILED)]))
        reason = "could not be linked; see the log of its indexing"
        return dict.fromkeys(sorted(failed - self._replaced.keys()), reason)

    def warnings(self) -> list[Notice]:
        return [Notice("not_linked", f"'{name}' {why}") for name, why in self.failures().items()]

    def whole(self) -> SystemMap:
        return joined(self.maps())

    def maps(self, repo_ids: Collection[str] | None = None) -> list[RepositoryMap]:
        """What these repositories add to the map, or all of them, sorted by id."""
        wanted = self._scope.only if repo_ids is None else self._visible(repo_ids)
        parts = [part for part in self._stored.maps(wanted) if part.repo_id not in self._replaced]
        parts += (
            share.map
            for repo_id, share in self._replaced.items()
            if share.map and (wanted is None or repo_id in wanted)
        )
        return sorted(parts, key=lambda part: part.repo_id)

    def outlooks(self, repo_ids: Collection[str]) -> Mapping[str, Outlook]:
        replaced = {name: self._replaced[name].outlook for name in self._replaced.keys() & repo_ids}
        return {**self._stored.outlooks(self._visible(repo_ids)), **replaced}

    def named(self, kind: str, name: str) -> list[Node]:
        """The services, datastores, tables or topics with this name or id, sorted by id."""
        return self._named_within(kind, name, name)

    def databases_on(self, server: str) -> list[Node]:
        """The datastores that are called `<server>/<database>`."""
        return self._named_within("datastore", f"{server}/", f"{server}/\uffff")

    def _named_within(self, kind: str, low: str, high: str) -> list[Node]:
        listings = look_ups.node_listing(kind, low), look_ups.node_listing(kind, high)
        repo_ids = self._visible(self._stored.listed([listings])) - self._replaced.keys()
        shares = (*self._stored.shares(repo_ids).values(), *self._replaced.values())
        nodes = {
            node.id: node
            for share in shares
            for node in look_ups.nodes_in(share)
            if look_ups.listed_kind(node) == kind
            and any(low <= name <= high for name in (node.name, node.id))
        }
        return [nodes[node_id] for node_id in sorted(nodes)]

    def leaving(self, node_ids: Collection[str], kinds: Set[str] = MAP_KINDS) -> list[Edge]:
        return self._edges_at(node_ids, kinds, "source")

    def arriving(self, node_ids: Collection[str], kinds: Set[str] = MAP_KINDS) -> list[Edge]:
        return self._edges_at(node_ids, kinds, "target")

    def paths_from(self, node_ids: Collection[str], kinds: Set[str]) -> list[Edge]:
        """The edges of every path of these kinds that starts at one of these nodes."""
        return self._paths_at(node_ids, kinds, "source")

    def paths_to(self, node_ids: Collection[str], kinds: Set[str]) -> list[Edge]:
        return self._paths_at(node_ids, kinds, "target")

    def links_to(self, repo_ids: Collection[str]) -> list[Link]:
        """The links whose providers are in these repositories."""
        links = _links(self._uses_of(repo_ids))
        return self._met(link for link in links if link.provider.repo_id in repo_ids)

    def links_at(self, sites: Collection[Site]) -> list[Link]:
        """The links that have one of these served endpoints or topics at either end."""
        wanted = set(sites)
        edges = self._uses_of({site.repo_id for site in sites if site.fact.kind in PROVIDING})
        if subscribers := {site.repo_id for site in sites if site.fact.kind not in PROVIDING}:
            services = (node for part in self.maps(subscribers) for node in part.services)
            nodes = (*services, *map(library_node, subscribers))
            edges += self.leaving([node.id for node in nodes], {"consumes"})
        ends = ((link, {link.caller, link.callee}) for link in _links(edges))
        return self._met(link for link, its_ends in ends if not its_ends.isdisjoint(wanted))

    def _uses_of(self, repo_ids: Collection[str]) -> list[Edge]:
        """At least the edges that hold the links to these repositories."""
        wanted = self._visible(repo_ids)
        self._providers |= wanted
        return [*self._stored.uses_of(wanted, self._scope), *self._edges] if wanted else []

    def _met(self, links: Iterable[Link]) -> list[Link]:
        """Sorts the links, and has the organisation pin the repositories at their ends."""
        ordered = sorted(links, key=lambda link: (link.consumer.order, link.provider.order))
        self.meet({site.repo_id for link in ordered for site in (link.caller, link.callee)})
        return ordered

    def meet(self, repo_ids: Collection[str]) -> None:
        """Pins the repositories that an answer names, so that they are confirmed too."""
        if len(self.organisation.with_ids(repo_ids)) < len(repo_ids):
            raise Outdated("conflict", "a repository was removed meanwhile; retry")

    def _edges_at(self, node_ids: Collection[str], kinds: Set[str], end: End) -> list[Edge]:
        stored = self._stored.edges_at(node_ids, kinds, end, self._scope)
        return merged([*stored, *self._replaced_at(set(node_ids), kinds, end)])

    def _paths_at(self, node_ids: Collection[str], kinds: Set[str], end: End) -> list[Edge]:
        """The store follows its own edges. It is asked again where a replaced one leads on."""
        edges: list[Edge] = []
        reached, pending = set(node_ids), set(node_ids)
        while pending:
            stored = self._stored.paths_at(pending, kinds, end, self._scope)
            reached |= _ends(stored)
            replaced = self._replaced_at(reached, kinds, end)
            edges += (*stored, *replaced)
            pending = _ends(replaced) - reached
            reached |= pending
        return merged(edges)

    def _visible(self, repo_ids: Collection[str]) -> set[str]:
        return set(repo_ids) if self._scope.only is None else set(self._scope.only) & set(repo_ids)

    def _replaced_at(self, node_ids: Set[str], kinds: Set[str], end: End) -> list[Edge]:
        return [e for e in self._edges if e.kind in kinds and getattr(e, end).id in node_ids]


def _ends(edges: Iterable[Edge]) -> set[str]:
    return {node.id for edge in edges for node in (edge.source, edge.target)}


def _links(edges: Iterable[Edge]) -> set[Link]:
    return {link for edge in edges for link in edge.links}
