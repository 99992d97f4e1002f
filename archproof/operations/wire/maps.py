"""The map of a system on the wire."""

from typing import TYPE_CHECKING, Literal, cast

from pydantic import Field

from archproof.model.facts import Confidence
from archproof.operations.wire.base import Output, Response, absent
from archproof.operations.wire.map_drift import ArchitectureChange

if TYPE_CHECKING:
    from archproof.links.system_map.values import Edge, EdgeKind, MapGap, SystemMap


class MapNode(Output):
    id: str
    kind: Literal["service", "datastore", "broker", "external", "library"]
    name: str
    repo_id: str | None
    root: str | None = Field(description="Where a service's source lies. Null for a bare image.")
    technology: str | None
    is_platform: bool = Field(description="It serves discovery, configuration or monitoring.")
    owners: list[str] = Field(description="From the catalog, or else from CODEOWNERS.")
    tags: list[str]
    system: str | None


class MapLine(Output):
    repo_id: str
    file: str
    line: int | None
    text: str

    def place(self, names_repository: bool) -> str:
        parts = [self.repo_id if names_repository else None, self.file, self.line]
        return ":".join(str(part) for part in parts if part)


class MapEdge(Output):
    source: str = Field(serialization_alias="from")
    to: str
    kind: Literal["call", "message", "store", "broker", "external", "library", "platform"]
    confidence: Confidence
    evidence: list[MapLine] = Field(description="Both sides, and the settings that join them.")
    evidence_total: int = Field(description="How many lines there are, of which the first show.")
    variants: list[str] = Field(description="The profiles and overlays that have it. Empty: all.")
    uses: list[str] = Field(description="The endpoints, topics or tables.")


class MapCoverage(Output):
    repositories: list[str]
    files: int
    gaps: list[MapLine] = Field(description="What could not be read, and could hide an edge.")
    unresolved_calls: list[MapLine] = Field(description="Calls that lead to no node.")


class MapResponse(Response):
    nodes: list[MapNode]
    edges: list[MapEdge]
    coverage: MapCoverage
    picture: str | None = None
    export: str | None = absent()
    drift: list[ArchitectureChange] | None = absent(
        "With `diff` or `since`. The nodes and edges are then only those that appeared."
    )

    def shown(self, platform: bool) -> tuple[list[MapNode], list[MapEdge]]:
        """What a picture or a summary shows. Platform wiring would bury the rest."""
        edges = [edge for edge in self.edges if platform or edge.kind != "platform"]
        joined = {end for edge in edges for end in (edge.source, edge.to)}
        return [n for n in self.nodes if platform or not n.is_platform or n.id in joined], edges


def gap_line(placed: "MapGap") -> MapLine:
    repo_id, gap = placed
    return MapLine(repo_id=repo_id, file=gap.file, line=gap.line, text=gap.message)


def map_edge(edge: "Edge", evidence_limit: int) -> MapEdge:
    return MapEdge(
        source=edge.source.id,
        to=edge.target.id,
        kind=cast("EdgeKind", edge.kind),
        confidence=edge.confidence,
        evidence=[MapLine(**line._asdict()) for line in edge.evidence[:evidence_limit]],
        evidence_total=len(edge.evidence),
        variants=list(edge.variants),
        uses=list(edge.uses),
    )


def map_response(mapped: "SystemMap", evidence_limit: int) -> MapResponse:
    edges = [map_edge(edge, evidence_limit) for edge in mapped.edges]
    coverage = MapCoverage(
        repositories=list(mapped.repo_ids),
        files=mapped.files,
        gaps=list(map(gap_line, mapped.gaps)),
        unresolved_calls=[MapLine(**line._asdict()) for line in mapped.unresolved],
    )
    nodes = [MapNode(**node._asdict()) for node in mapped.nodes]
    return MapResponse(nodes=nodes, edges=edges, coverage=coverage)
