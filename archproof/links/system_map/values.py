"""The nodes and edges of a map."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from archproof.links.directory import Directory, Service
from archproof.links.values import Evidence
from archproof.model import ids
from archproof.model.facts import Confidence, Gap

NodeKind = Literal["service", "datastore", "broker", "external", "library"]
EdgeKind = Literal["call", "message", "store", "broker", "external", "library", "platform"]


class Node(NamedTuple):
    id: str
    kind: NodeKind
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
    kind: EdgeKind
    confidence: Confidence
    evidence: tuple[Evidence, ...]
    variants: tuple[str, ...] = ()  # the profiles and overlays that have it; none if all do
    uses: tuple[str, ...] = ()  # the endpoints, topics or tables


class MapGap(NamedTuple):
    repo_id: str
    gap: Gap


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


def external_node(host: str) -> Node:
    return Node(ids.join("external", host), "external", host)
