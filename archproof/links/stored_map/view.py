"""The stored map as one request sees it."""

from collections.abc import Collection, Iterable, Mapping, Set

from archproof.links.stored_map import look_ups
from archproof.links.stored_map.values import MapState, Outlook, Scope, Share, StoredMap
from archproof.links.system_map.merging import joined, merged
from archproof.links.system_map.values import MAP_KINDS, Edge, Node, RepositoryMap, SystemMap
from archproof.links.values import Link
from archproof.model.errors import Outdated

_NONE: Set[str] = frozenset()


class MapView:
    """Edges come merged and sorted. After its last read, a request calls `confirm`."""

    def __init__(
        self,
        stored: StoredMap,
        state: MapState,
        visible: Set[str] | None,
        replaced: Mapping[str, Share],
    ) -> None:
        """The `replaced` shares were linked for this request, and hide the stored ones."""
        self._stored, self._state, self._replaced = stored, state, replaced
        self._scope = Scope(None if visible is None else {*visible, *replaced}, replaced.keys())
        self._edges = [edge for share in replaced.values() for edge in share.edges]

    def confirm(self) -> None:
        """Raises `Outdated` if the map was updated meanwhile."""
        if self._stored.state().generation != self._state.generation:
            raise Outdated("conflict", "a repository was linked again meanwhile; retry")

    def whole(self) -> SystemMap:
        parts = self.maps()
        self.confirm()
        return joined(parts)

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
        """The services, datastores, tables or topics of this name, sorted by id."""
        return self._named_within(kind, name, name)

    def databases_on(self, server: str) -> list[Node]:
        """The datastores that are called `<server>/<database>`."""
        return self._named_within("datastore", f"{server}/", f"{server}0")  # "0" follows "/"

    def _named_within(self, kind: str, low: str, high: str) -> list[Node]:
        listings = look_ups.node_listing(kind, low), look_ups.node_listing(kind, high)
        repo_ids = self._visible(self._stored.listed([listings])) - self._replaced.keys()
        shares = (*self._stored.shares(repo_ids).values(), *self._replaced.values())
        nodes = {
            node.id: node
            for share in shares
            for node in look_ups.nodes_in(share)
            if look_ups.listed_kind(node) == kind and low <= node.name <= high
        }
        return [nodes[node_id] for node_id in sorted(nodes)]

    def leaving(self, node_ids: Collection[str], kinds: Set[str] = MAP_KINDS) -> list[Edge]:
        return self.edges_at(node_ids, kinds, _NONE)

    def arriving(self, node_ids: Collection[str], kinds: Set[str] = MAP_KINDS) -> list[Edge]:
        return self.edges_at(node_ids, _NONE, kinds)

    def edges_at(
        self, node_ids: Collection[str], leaving: Set[str], arriving: Set[str]
    ) -> list[Edge]:
        stored = self._stored.edges_at(node_ids, leaving, arriving, self._scope)
        return merged([*stored, *self._replaced_at(set(node_ids), leaving, arriving)])

    def walk(
        self, node_ids: Collection[str], leaving: Set[str], arriving: Set[str] = _NONE
    ) -> list[Edge]:
        """The edges of every path from these nodes, along some kinds of edge and against others."""
        edges: list[Edge] = []
        reached, pending = set(node_ids), set(node_ids)
        while pending:
            stored = self._stored.walk(pending, leaving, arriving, self._scope)
            reached |= _ends(stored)
            replaced = self._replaced_at(reached, leaving, arriving)
            edges += (*stored, *replaced)
            pending = _ends(replaced) - reached
            reached |= pending
        return merged(edges)

    def links_to(self, repo_ids: Collection[str]) -> list[Link]:
        """The links whose providers are in these repositories."""
        wanted = self._visible(repo_ids)
        edges = [*self._stored.uses_of(wanted, self._scope), *self._edges] if wanted else []
        links = {link for edge in edges for link in edge.links if link.provider.repo_id in wanted}
        return sorted(links, key=lambda link: (link.consumer.order, link.provider.order))

    def _visible(self, repo_ids: Collection[str]) -> set[str]:
        return set(repo_ids) if self._scope.only is None else set(self._scope.only) & set(repo_ids)

    def _replaced_at(self, node_ids: Set[str], leaving: Set[str], arriving: Set[str]) -> list[Edge]:
        return [
            edge
            for edge in self._edges
            if (edge.kind in leaving and edge.source.id in node_ids)
            or (edge.kind in arriving and edge.target.id in node_ids)
        ]


def _ends(edges: Iterable[Edge]) -> set[str]:
    return {node.id for edge in edges for node in (edge.source, edge.target)}
