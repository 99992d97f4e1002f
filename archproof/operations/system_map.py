"""system_map."""

from typing import Literal

from pydantic import Field

from archproof.engine.context import RequestContext
from archproof.engine.repositories import current_repository, locate
from archproof.engine.revisions import revision_at
from archproof.operations.registry import operation
from archproof.operations.wire.base import Request
from archproof.operations.wire.maps import MapResponse, map_response
from archproof.operations.wire.targets import Name


class MapRequest(Request):
    roots: list[Name] = Field(
        default_factory=list,
        max_length=5000,
        description="Folders, each of them one repository. The default is the current checkout"
        " or, outside one, all that is indexed.",
    )
    indexed: bool = Field(False, description="Map all that is indexed, even inside a checkout.")
    picture: Literal["mermaid", "dot", "svg"] | None = Field(None, description="Also draw it.")
    platform: bool = Field(False, description="Draw the platform wiring too.")
    evidence_limit: int = Field(30, ge=0, le=10_000, description="The most lines for one edge.")


@operation()
def system_map(request: MapRequest, context: RequestContext) -> MapResponse:
    """Show what talks to what: the services of one or more repositories, and the calls, messages,
    datastores, brokers and outside hosts that join them, each with its lines. It needs no spec."""
    from archproof.diagrams.drawing import drawn
    from archproof.engine.maps import map_of_index, map_of_revisions
    from archproof.operations.wire.map_picture import map_diagram

    repositories = [locate(context, root=root) for root in dict.fromkeys(request.roots)]
    if not (repositories or request.indexed):
        here = current_repository(context)
        if here and (here.checkout.git or not context.visible_registrations()):
            repositories = [locate(context)]
    revisions = list(map(revision_at, repositories))
    mapped = map_of_revisions(context, revisions) if revisions else map_of_index(context)
    response = map_response(mapped, request.evidence_limit)
    if request.picture:
        response.picture = drawn(map_diagram(response, request.platform), request.picture)
    return response
