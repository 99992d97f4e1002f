"""graph_component."""

from collections import Counter
from typing import Literal

from pydantic import Field

from archproof.engine.checking import members_of
from archproof.engine.context import RequestContext
from archproof.engine.exemptions import staleness_warnings
from archproof.engine.fact_graphs import fact_graph
from archproof.engine.specs import load_spec
from archproof.model.facts import DEPENDENCY_KINDS
from archproof.model.graph import BaseGraph, PlacedFact
from archproof.model.refs import parse_label
from archproof.model.text import counted
from archproof.operations.registry import operation
from archproof.operations.wire.base import Input, Output, Response, Warning
from archproof.operations.wire.facts import Component, Fact
from archproof.operations.wire.targets import Name, OverlayRequest
from archproof.operations.wire.verdicts import gap_warnings, warnings_of


class GraphOptions(Input):
    direction: Literal["both", "outgoing", "incoming", "outbound", "inbound", "out", "in"] = Field(
        "both",
        description="`outgoing`: what it depends on. `incoming`: what depends on it. The other"
        " spellings mean the same.",
    )
    depth: int = Field(1, ge=1, le=100, description="How many flows to follow in each direction.")
    include_provenance: bool = Field(True, description="Give each fact's file and line.")


class GraphRequest(OverlayRequest):
    component_id: Name = Field(
        description="A component, a family of them, a node, a resource, or `<repo_id>/<Component>`."
    )
    options: GraphOptions = Field(default_factory=GraphOptions)
    limit: int = Field(1000, ge=0, le=10_000, description="The most facts. Edges are never cut.")


class Edge(Output):
    source: str = Field(serialization_alias="from")
    to: str
    facts: int = Field(description="How many places in the code make this flow.")


class GraphResponse(Response):
    component: Component
    nodes: list[str] = Field(description="The entity itself, then the others, nearest first.")
    edges: list[Edge]
    facts: list[Fact] = Field(description="The flows behind the edges.")
    warnings: list[Warning]


@operation()
def graph_component(request: GraphRequest, context: RequestContext) -> GraphResponse:
    """Show a component's neighbourhood as the code really is: the components, databases and queues
    that it depends on, those that depend on it, and the lines behind each flow. Calls to other
    services and repositories are flows too."""
    revision, name, options = request.revision(context), request.component_id, request.options
    spec = load_spec(revision)
    graph = fact_graph(context, revision, spec)
    if name in spec.nodes or name in spec.resources:
        start = [name]
        component = Component(component_id=name, repo_id=graph.repo_id, runs_on=None, paths=None)
    elif graph.links.look_up(ref := parse_label(name)):
        start, repo_id = [name], ref.repo_id or graph.repo_id
        component = Component(component_id=name, repo_id=repo_id, runs_on=None, paths=None)
    else:
        start = members_of(spec, graph.outline, name)
        declared = spec.components[graph.outline.components.get(name, name)]
        home = graph.links.repository_of(name) if declared.repo else None
        component = Component.of(home or graph.repo_id, name, declared)
    distances = dict.fromkeys(start, 0)
    flows: dict[str, PlacedFact] = {}
    for outward in (True, False):
        if options.direction == "both" or options.direction.startswith("out") == outward:
            flows |= _walk(graph, start, outward, options.depth, distances)
    edges = Counter((flow.subject or "", flow.target or "") for flow in flows.values())
    own = [entity for entity in start if not graph.outline.is_foreign(entity)]
    warnings = [
        *_warnings(graph, own),
        *warnings_of([*staleness_warnings(revision), *graph.warnings()]),
    ]
    if len(flows) > request.limit:
        message = f"{request.limit:,} of {len(flows):,} facts are listed; page through list_facts"
        warnings.append(Warning(code="truncated", message=message))
    shown = list(flows.values())[: request.limit]
    return GraphResponse(
        component=component,
        nodes=sorted(distances, key=lambda node: (distances[node], node)),
        edges=[Edge(source=a, to=b, facts=count) for (a, b), count in sorted(edges.items())],
        facts=[Fact.of(placed, options.include_provenance) for placed in shown],
        warnings=warnings,
    )


def _walk(
    graph: BaseGraph, start: list[str], outward: bool, depth: int, distances: dict[str, int]
) -> dict[str, PlacedFact]:
    walked: dict[str, PlacedFact] = {}
    frontier, seen = set(start), set(start)
    for distance in range(1, depth + 1):
        flows = graph.flows_at("subject" if outward else "target", frontier) if frontier else []
        walked |= {flow.id: flow for flow in flows}
        frontier = {(flow.target if outward else flow.subject) or "" for flow in flows} - seen
        seen |= frontier
        distances |= {node: min(distance, distances.get(node, distance)) for node in frontier}
    return walked


def _warnings(graph: BaseGraph, names: list[str]) -> list[Warning]:
    outline = graph.outline
    paths = sorted({path for name in names for path in outline.files.get(name, ())})
    records = graph.records(paths, DEPENDENCY_KINDS).values()
    warnings = gap_warnings(gap for record in records for gap in record.gaps)
    if unread := len(outline.opaque - set(paths)):
        message = f"{counted(unread, 'file')} elsewhere could not be read, so flows may be missing"
        warnings.append(Warning(code="unread_files", message=message))
    if not paths and any(name in outline.components for name in names):
        warnings.append(Warning(code="empty_component", message="This component has no code"))
    return warnings
