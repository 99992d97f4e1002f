"""The system map, as rules on services see it."""

from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from typing import NamedTuple, Protocol

from archproof.model.fact_data import MapData
from archproof.model.facts import Gap
from archproof.model.graph import Edge, PlacedFact, edge_end

OUTSIDE = "(the outside)"  # what a published port, an Ingress or a load balancer leads to


class MapNode(NamedTuple):
    """A service, or something that a service uses."""

    id: str
    kind: str  # that of a node of the map, or "table"
    name: str
    label: str  # how verdicts name it. A service of another repository is `<repo_id>/<name>`
    repo_id: str | None = None
    owners: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    is_platform: bool = False
    server_id: str | None = None  # the id that a store or table has if its database is not named


class MapFact(PlacedFact):
    """The line that gives an edge. Its subject and its target are the labels of the ends."""

    __slots__ = ()

    @property
    def edge(self) -> Edge:
        # Several services may run one file, and a setting may aim the same call elsewhere.
        return self.file, edge_end("entity", f"{self.target} from {self.subject}")

    @property
    def repo_ids(self) -> tuple[str, ...]:
        return self.fact.data_of(MapData).repo_ids


class MapEdge(NamedTuple):
    source: MapNode  # a gateway, where only a request that passes through it shows the edge
    target: MapNode
    kind: str  # that of an edge of the map, or "table"
    fact: MapFact


class Doubts(NamedTuple):
    """What could hide an edge that starts at one service."""

    gaps: Sequence[Gap] = ()
    unknown_calls: Sequence[str] = ()  # the places of the calls that lead to no node
    unknown_stores: Sequence[str] = ()  # those of the connections whose host is unknown
    unknown_tables: Sequence[str] = ()  # those of the queries whose table or store is unknown
    is_unread: bool = False  # it has code, and none of that can be read


class ServiceMap(Protocol):
    """The repository at hand as it is now, and the rest of its system as it is indexed."""

    @property
    def repo_id(self) -> str:
        """The registry's name for the repository at hand."""

    def at_hand(self) -> Sequence[MapNode]:
        """All that the repository has the source of, deploys or configures."""

    def everyone(self, likely: str | None = None) -> Iterator[MapNode]:
        """All that runs in the system. Those at hand come first, then any called `likely`."""

    def leaving(self, service: MapNode) -> Sequence[MapEdge]:
        """The edges that the service's code and settings give."""

    def users_of(self, nodes: Collection[MapNode]) -> Sequence[MapNode]:
        """At least the services that have an edge to one of these, or may use the same database."""

    def edges_like(self, fact: PlacedFact) -> Set[Edge]:
        """The edges of the service that is the subject of a fact from another state of the map."""

    def subscribes(self, service: MapNode) -> bool: ...

    def exposures(self, node: MapNode) -> Sequence[MapFact]:
        """The lines that open it to the outside."""

    def behind_ingress(self) -> Sequence[MapNode]:
        """All that an Ingress of the repository at hand leads to, wherever it is deployed."""

    def doubts(self, service: MapNode) -> Doubts: ...

    def deployment_gaps(self, node: MapNode) -> Sequence[Gap]:
        """Those of the repositories that hold or deploy it, and of the one at hand."""

    def own_files(self, service: MapNode) -> Sequence[str]:
        """The code files of the repository at hand that it runs."""

    def stale_repositories(self) -> Mapping[str, str]:
        """Says why a repository of the system may be out of date, by its id."""
