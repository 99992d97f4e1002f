"""system_map."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from archproof.engine.context import RequestContext
from archproof.engine.repositories import current_repository, locate
from archproof.engine.revisions import revision_at
from archproof.model.facts import Confidence
from archproof.operations.registry import operation
from archproof.operations.wire.base import Output, Request, Response
from archproof.operations.wire.targets import Name

if TYPE_CHECKING:
    from archproof.links.system_map.values import SystemMap


class MapRequest(Request):
    roots: list[Name] = Field(
        default_factory=list,
        max_length=5000,
        description="Folders, each of them one repository. The default is the current checkout"
        " or, outside one, all that is indexed.",
    )
    indexed: bool = Field(False, description="Map all that is indexed, even inside a checkout.")


class MapNode(Output):
    id: str
    kind: Literal["service", "datastore", "broker", "external"]
    name: str
    repo_id: str | None
    root: str | None = Field(description="Where a service's source lies. Null for a bare image.")
    technology: str | None
    is_platform: bool = Field(description="It serves discovery, configuration or monitoring.")


class MapLine(Output):
    repo_id: str
    file: str
    line: int | None
    text: str


class MapEdge(Output):
    source: str = Field(serialization_alias="from")
    to: str
    kind: Literal["call", "message", "store", "broker", "external", "library", "platform"]
    confidence: Confidence
    evidence: list[MapLine] = Field(description="Both sides, and the settings that join them.")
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


@operation()
def system_map(request: MapRequest, context: RequestContext) -> MapResponse:
    """Show what talks to what: the services of one or more repositories, and the calls, messages,
    datastores, brokers and outside hosts that join them, each with its lines. It needs no spec."""
    from archproof.engine.maps import map_of_index, map_of_revisions

    repositories = [locate(context, root=root) for root in dict.fromkeys(request.roots)]
    if not (repositories or request.indexed):
        here = current_repository(context)
        if here and (here.checkout.git or not context.visible_registrations()):
            repositories = [locate(context)]
    if not repositories:
        return _response(map_of_index(context))
    return _response(map_of_revisions(context, list(map(revision_at, repositories))))


def _response(mapped: "SystemMap") -> MapResponse:
    edges = [
        MapEdge(
            source=edge.source.id,
            to=edge.target.id,
            kind=edge.kind,
            confidence=edge.confidence,
            evidence=[MapLine(**line._asdict()) for line in edge.evidence],
            variants=list(edge.variants),
            uses=list(edge.uses),
        )
        for edge in mapped.edges
    ]
    coverage = MapCoverage(
        repositories=list(mapped.repo_ids),
        files=mapped.files,
        gaps=[
            MapLine(repo_id=repo_id, file=gap.file, line=gap.line, text=gap.message)
            for repo_id, gap in mapped.gaps
        ],
        unresolved_calls=[MapLine(**line._asdict()) for line in mapped.unresolved],
    )
    nodes = [MapNode(**node._asdict()) for node in mapped.nodes]
    return MapResponse(nodes=nodes, edges=edges, coverage=coverage)
