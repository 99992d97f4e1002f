"""list_facts."""

from typing import Literal

from pydantic import Field

from archproof.engine.checking import require_file
from archproof.engine.context import RequestContext
from archproof.engine.exemptions import staleness_warnings
from archproof.engine.fact_graphs import fact_graph
from archproof.engine.graphs import graph_for
from archproof.engine.specs import load_spec
from archproof.model.errors import unknown_name
from archproof.model.facts import Confidence, DependencyKind, EndpointKind
from archproof.model.graph import FACT_FIELDS, FactQuery
from archproof.operations.registry import operation
from archproof.operations.wire.base import Input, Warning
from archproof.operations.wire.facts import Fact
from archproof.operations.wire.paging import PagedRequest, PagedResponse, cursor_at
from archproof.operations.wire.targets import Name, OverlayRequest
from archproof.operations.wire.verdicts import warnings_of

Kind = Literal[DependencyKind, EndpointKind, "flow"]


class Filters(Input):
    """A fact must equal every one that is given."""

    kind: Kind | None = Field(None, description="`capabilities` says which each language yields.")
    subject: Name | None = Field(None, description="The component that holds the fact's file.")
    target: Name | None = Field(None, description="A component, node or resource.")
    file: Name | None = None
    target_file: Name | None = None
    package: Name | None = None
    technology: Name | None = None
    route: Name | None = None
    rpc: Name | None = None
    graphql: Name | None = None
    topic: Name | None = None
    host: Name | None = None
    model: Name | None = None
    confidence: Confidence | None = None
    type_only: bool | None = None
    test: bool | None = None
    strategy: Literal["ast", "regex", "graph"] | None = None
    extractor: Name | None = None


class ListFactsRequest(OverlayRequest, PagedRequest):
    filters: Filters = Field(default_factory=Filters)


class ListFactsResponse(PagedResponse):
    facts: list[Fact]
    warnings: list[Warning]


@operation()
def list_facts(request: ListFactsRequest, context: RequestContext) -> ListFactsResponse:
    """List what the code depends on, each fact with its file and line: imports, the databases,
    caches and queues that are accessed, the endpoints that are served and called, and the flows
    that follow from those or from queries, to other services and repositories too. For who imports
    a file, filter on `target_file`; for what a component uses, on `subject`."""
    revision = request.revision(context)
    spec = load_spec(revision)
    equal, after = request.filters.model_dump(exclude_none=True), request.position(str, int)
    linked = fact_graph(context, revision, spec) if equal.get("kind", "flow") == "flow" else None
    graph = linked or graph_for(context, revision, spec)
    # A misspelt name must not read as "nothing depends on it".
    entities = {*graph.outline.components, *spec.nodes, *spec.resources}
    for name in (equal[key] for key in ("subject", "target") if key in equal):
        if name not in entities and not (linked and linked.links.has_entity(name)):
            raise unknown_name("unknown_component", "component", name, entities)
    for key in equal.keys() & {"file", "target_file"}:
        equal[key] = revision.repository.relative(equal[key])
        if key == "file" or equal[key] not in revision.listing.directories:
            require_file(revision, graph, equal[key])
    is_extracted = equal.keys() <= set(FACT_FIELDS)
    rows = graph.facts(FactQuery(equal, after, request.limit + 1)) if is_extracted else []
    page = rows[: request.limit]
    return ListFactsResponse(
        facts=[Fact.of(fact) for _, fact in page],
        next_cursor=cursor_at(page[-1][1].file, page[-1][0]) if len(rows) > len(page) else None,
        warnings=warnings_of(
            [*staleness_warnings(revision), *(linked.warnings() if linked else ())]
        ),
    )
