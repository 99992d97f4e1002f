"""system_map."""

from typing import Literal

from pydantic import Field

from archproof.engine.context import RequestContext
from archproof.operations.registry import operation
from archproof.operations.wire.map_targets import SystemRequest
from archproof.operations.wire.maps import MapResponse, map_response


class MapRequest(SystemRequest):
    picture: Literal["mermaid", "dot", "svg"] | None = Field(None, description="Also draw it.")
    export: Literal["backstage", "structurizr", "calm"] | None = Field(
        None, description="Also write it as Backstage entities, Structurizr DSL or CALM."
    )
    platform: bool = Field(False, description="Draw or export the platform wiring too.")
    evidence_limit: int = Field(30, ge=0, le=10_000, description="The most lines for one edge.")


@operation()
def system_map(request: MapRequest, context: RequestContext) -> MapResponse:
    """Show what talks to what: the services of one or more repositories, and the calls, messages,
    datastores, brokers and outside hosts that join them, each with its lines. It needs no spec."""
    from archproof.diagrams.drawing import drawn
    from archproof.engine.maps import map_of_index, map_of_revisions
    from archproof.links.exports.writing import exported
    from archproof.operations.wire.map_picture import map_diagram

    revisions = request.revisions(context)
    mapped = map_of_revisions(context, revisions) if revisions else map_of_index(context)
    response = map_response(mapped, request.evidence_limit)
    if request.picture:
        response.picture = drawn(map_diagram(response, request.platform), request.picture)
    if request.export:
        shown = {node.id for node in response.shown(request.platform)[0]}
        nodes = [node for node in mapped.nodes if node.id in shown]
        edges = [edge for edge in mapped.edges if request.platform or edge.kind != "platform"]
        response.export = exported(nodes, edges, request.export)
    return response
