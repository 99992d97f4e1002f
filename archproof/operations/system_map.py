"""system_map."""

from typing import Literal, Self

from pydantic import Field, model_validator

from archproof.engine.context import RequestContext
from archproof.engine.repositories import locate
from archproof.engine.revisions import revision_at
from archproof.model.errors import ArchproofError
from archproof.operations.registry import operation
from archproof.operations.wire.map_drift import PeriodRequest, architecture_changes
from archproof.operations.wire.map_targets import SystemRequest
from archproof.operations.wire.maps import MapResponse, map_response
from archproof.operations.wire.targets import Name


class MapRequest(SystemRequest, PeriodRequest):
    diff: Name | None = Field(
        None,
        description="A git ref: give the drift of the first repository since its merge base with"
        " that. The rest of its system is the other `roots`, or else all that is indexed.",
    )
    picture: Literal["mermaid", "dot", "svg"] | None = Field(None, description="Also draw it.")
    export: Literal["backstage", "structurizr", "calm"] | None = Field(
        None, description="Also write it as Backstage entities, Structurizr DSL or CALM."
    )
    platform: bool = Field(False, description="Draw or export the platform wiring too.")
    evidence_limit: int = Field(30, ge=0, le=10_000, description="The most lines for one edge.")

    @model_validator(mode="after")
    def _asks_one_thing(self) -> Self:
        if self.diff and (self.since or self.indexed):
            raise ValueError("`diff` compares a checkout, so it takes no `since` or `indexed`")
        if self.since and self.roots:
            raise ValueError("`since` reads the history of the index, so it takes no folders")
        if (self.diff or self.since) and (self.picture or self.export):
            raise ValueError("drift cannot be drawn or exported")
        return self


@operation()
def system_map(request: MapRequest, context: RequestContext) -> MapResponse:
    """Show what talks to what: the services of one or more repositories, and the calls, messages,
    datastores, brokers and outside hosts that join them, each with its lines. It needs no spec.
    With `diff` or `since`, show what appeared or went, and the commit that caused it."""
    from archproof.diagrams.drawing import drawn
    from archproof.engine.maps import map_of_index, map_of_revisions
    from archproof.links.exports.writing import exported
    from archproof.operations.wire.map_picture import map_diagram

    if request.diff or request.since:
        return _drift(request, context)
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


def _drift(request: MapRequest, context: RequestContext) -> MapResponse:
    from archproof.engine.checking import diff_base
    from archproof.engine.map_drift.history import drift_during
    from archproof.engine.map_drift.revisions import drift_between
    from archproof.engine.maps import map_of_index
    from archproof.links.drift.comparison import new_blind_spots, part_that_appeared

    if period := request.period(context):
        mapped = map_of_index(context)
        if not mapped.repo_ids:
            message = "nothing is indexed, so there is no history. Compare with a ref instead"
            raise ArchproofError("invalid_request", message)
        drift = drift_during(context, *period)
    else:
        here, *beside = request.revisions(context) or [revision_at(locate(context))]
        base = diff_base(here, request.diff or "")
        drift, before, after = drift_between(context, base, here, beside)
        mapped = new_blind_spots(before, after)
    response = map_response(part_that_appeared(mapped, drift), request.evidence_limit)
    response.drift = architecture_changes(drift)
    return response
