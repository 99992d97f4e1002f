"""What a store keeps of the map, and how it is read."""

from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from typing import Literal, NamedTuple, Protocol

from archproof.links.keys import KeyRange
from archproof.links.stored_map.totals import RepositoryLink
from archproof.links.system_map.values import Edge, Node, RepositoryMap

Place = tuple[str, int]  # a file and a line
End = Literal["source", "target"]


class Surface(NamedTuple):
    """All of a repository on which the links of others can depend."""

    keys: tuple[str, ...] = ()  # by which a look-up finds it
    subscribed: tuple[str, ...] = ()  # the keys of its topics, also as settings give them
    digest: str = ""  # of what is read once it is found, without line numbers
    layout: str = ""  # a digest of its paths and their components, for those that import it
    places: tuple[Place, ...] = ()  # the line numbers that `digest` leaves out, in its order


class Outlook(NamedTuple):
    """What a reader of the map needs to know of a share, short of its edges."""

    snapshot: str | None = None
    read: tuple[str, ...] = ()  # the other repositories that linking it has read
    imported_components: tuple[str, ...] = ()  # its own, on which another of its own depends
    has_failed: bool = False  # linking it raised an error, so it has no edges
    facts: str = ""  # a digest of all its facts, without line numbers
    unseen: tuple[int, int] = (0, 0)  # its unresolved calls and its unread files
    links: tuple[RepositoryLink, ...] = ()  # those that start in it


class Share(NamedTuple):
    """All that the stored map holds for one repository."""

    map: RepositoryMap | None  # None while the repository has no snapshot
    outlook: Outlook = Outlook()
    details: tuple[Edge, ...] = ()
    surface: Surface = Surface()
    look_ups: tuple[str, ...] = ()  # all that linking it has asked for, whether found or not

    @property
    def edges(self) -> tuple[Edge, ...]:
        return (*self.map.edges, *self.details) if self.map else ()

    @property
    def services(self) -> tuple[Node, ...]:
        return self.map.services if self.map else ()


NO_SHARE = Share(None)


class MapChange(NamedTuple):
    """One repository's share before and after relinking, with the commit that caused that."""

    repo_id: str
    old: Share  # NO_SHARE if it was never linked
    new: Share  # NO_SHARE if it was removed
    caused_by: str  # a repository: this one, or one that it links to
    commit: str | None  # of that repository. None if it was removed.


class Mark(NamedTuple):
    """Says that a repository has changed since it was linked. It outlives a killed worker."""

    repo_id: str
    changes: int  # counts them, so that a later one is not taken for done
    generation: int  # the map's, at the first of them


class MapState(NamedTuple):
    generation: int = 0  # grows with each update
    version: str | None = None  # of the archproof that linked it
    marks: tuple[Mark, ...] = ()  # sorted


class MapUpdate(NamedTuple):
    before: MapState  # as it was when the work began
    done: Sequence[Mark]
    changes: Sequence[MapChange]

    def fits(self, now: MapState) -> bool:
        """Whether the map, and every snapshot that this was worked out from, is still current."""
        used = {name for c in self.changes for name in (c.repo_id, *c.new.outlook.read)}
        changed = {mark.repo_id for mark in set(now.marks).difference(self.before.marks)}
        return now[:2] == self.before[:2] and used.isdisjoint(changed)


class Scope(NamedTuple):
    """The repositories whose shares a reader gets."""

    only: Set[str] | None = None  # those that the caller may see, or None for all
    without: Set[str] = frozenset()  # those that the reader has linked anew


class StoredMap(Protocol):
    """An edge that several shares hold comes once for each. Answers come in any order."""

    def state(self) -> MapState: ...

    def shares(self, repo_ids: Collection[str]) -> Mapping[str, Share]: ...

    def outlooks(self, repo_ids: Collection[str]) -> Mapping[str, Outlook]: ...

    def outlooks_since(self, generation: int) -> Mapping[str, Outlook]:
        """Those of the shares that later updates have written."""

    def maps(self, repo_ids: Collection[str] | None) -> Iterable[RepositoryMap]:
        """None stands for all repositories. They are read at one instant."""

    def listed(self, ranges: Sequence[KeyRange]) -> set[str]:
        """The repositories whose shares have one of their `listings` in these ranges."""

    def edges_at(
        self, node_ids: Collection[str], kinds: Set[str], end: End, scope: Scope
    ) -> list[Edge]:
        """The edges of these kinds that have one of these nodes at this end."""

    def paths_at(
        self, node_ids: Collection[str], kinds: Set[str], end: End, scope: Scope
    ) -> list[Edge]:
        """The edges of every path of these kinds that has one of these nodes at this end."""

    def uses_of(self, repo_ids: Collection[str], scope: Scope) -> list[Edge]:
        """The `consumes` and `imports` edges that arrive in these repositories."""
