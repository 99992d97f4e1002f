"""The nodes and edges of a map."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

from archproof.links.directory import Directory, Service
from archproof.links.values import Evidence, Link
from archproof.model import ids
from archproof.model.facts import Confidence, Gap

NodeKind = Literal["service", "datastore", "broker", "external", "library"]
EdgeKind = Literal["call", "message", "store", "broker", "external", "library", "platform"]
MAP_KINDS: frozenset[EdgeKind] = frozenset(get_args(EdgeKind))
# Only the stored map has these kinds. No picture shows them.
DetailNodeKind = Literal["endpoint", "table", "team"]
DetailKind = Literal["serves", "consumes", "imports", "listens", "reads", "writes", "owns"]


class Node(NamedTuple):
    id: str
    kind: NodeKind | DetailNodeKind
    name: str
    repo_id: str | None = None
    root: str | None = None  # "." at the top, and None for an image without source
    technology: str | None = None
    is_platform: bool = False
    # An edge's ends leave these three empty. The map's own list of nodes has them.
    owners: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    system: str | None = None


class Edge(NamedTuple):
    source: Node
    target: Node
    kind: EdgeKind | DetailKind
    confidence: Confidence
    evidence: tuple[Evidence, ...]
    variants: tuple[str, ...] = ()  # the profiles and overlays that have it; none if all do
    uses: tuple[str, ...] = ()  # the endpoints, topics or tables
    links: tuple[Link, ...] = ()  # of a `consumes` or `imports` edge: the lines that it joins

    @property
    def key(self) -> tuple[str, str, str]:
        return self.source.id, self.target.id, self.kind


class MapGap(NamedTuple):
    repo_id: str
    gap: Gap


class RepositoryMap(NamedTuple):
    """What one repository's files add to the map.

    An edge may start at another's service: a call through a gateway is evidence for its edges too.
    """

    repo_id: str
    commit: str | None  # None for files on disk
    services: tuple[Node, ...] = ()
    edges: tuple[Edge, ...] = ()
    gaps: tuple[Gap, ...] = ()
    unresolved: tuple[Evidence, ...] = ()
    files: int = 0


class SystemMap(NamedTuple):
    nodes: Sequence[Node]
    edges: Sequence[Edge]
    gaps: Sequence[MapGap]
    unresolved: Sequence[Evidence]  # the calls that lead to no node
    repo_ids: Sequence[str]
    files: int


def service_node(service: Service) -> Node:
    application, product = service.application, service.product
    root = (application.root or ".") if application else None
    technology = product.name if product else None
    is_platform = service.kind in ("platform", "tool")
    return Node(service.id, "service", service.name, service.repo_id, root, technology, is_platform)


def described_node(service: Service, directory: Directory) -> Node:
    details = directory.details(service)
    node = service_node(service)
    return node._replace(owners=details.owners, tags=details.tags, system=details.system)


def library_node(repo_id: str) -> Node:
    """Stands for the code of a repository that none of its services runs."""
    return Node(ids.join("library", repo_id), "library", repo_id.rpartition("/")[2], repo_id, ".")


def external_node(host: str) -> Node:
    return Node(ids.join("external", host), "external", host)
