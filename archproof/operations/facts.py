"""list_facts."""

from typing import Literal

from pydantic import Field

from archproof.engine.checking import require_file
from archproof.engine.context import RequestContext
from archproof.engine.exemptions import staleness_warnings
from archproof.engine.fact_graphs import fact_graph
from archproof.engine.graphs import graph_for
from archproof.engine.specs import spec_for_facts
from archproof.graph.pages import Page, Position, extracted_page, linked_page
from archproof.model.errors import unknown_name
from archproof.model.facts import (
    AddressKind,
    Confidence,
    ConnectionKind,
    DependencyKind,
    EndpointKind,
    TableKind,
)
from archproof.model.graph import FACT_FIELDS
from archproof.model.refs import parse_label
from archproof.operations.registry import operation
from archproof.operations.wire.base import Input, Warning
from archproof.operations.wire.facts import Fact
from archproof.operations.wire.paging import PagedRequest, PagedResponse, cursor_at
from archproof.operations.wire.targets import Name, OverlayRequest
from archproof.operations.wire.verdicts import gap_warnings, warnings_of

Kind = Literal[DependencyKind, EndpointKind, ConnectionKind, TableKind, AddressKind, "flow"]
_MAX_GAPS = 100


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
    table: Name | None = None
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
    warnings: list[Warning] = Field(
        description="Among them, what could not be read in this page's files, and may hide a fact."
    )


@operation()
def list_facts(request: ListFactsRequest, context: RequestContext) -> ListFactsResponse:
    """List what the code depends on, each fact with its file and line: imports, the databases,
    caches and queues that are accessed, the tables that are read and written, the endpoints that
    are served and called, and the flows that follow from those or from queries, to other services
    and repositories too. For who imports a file, filter on `target_file`; for what a component
    uses, on `subject`."""
    revision = request.revision(context)
    spec = spec_for_facts(revision)
    equal, cursor = request.filters.model_dump(exclude_none=True), request.position(str, int, int)
    linked = fact_graph(context, revision, spec) if equal.get("kind", "flow") == "flow" else None
    extracted = linked.extracted if linked else graph_for(context, revision, spec)
    graph = linked or extracted
    # A misspelt name must not read as "nothing depends on it".
    entities = {*graph.outline.components, *spec.nodes, *spec.resources}
    for name in (equal[key] for key in ("subject", "target") if key in equal):
        if name not in entities and not (linked and linked.links.look_up(parse_label(name))):
            raise unknown_name("unknown_component", "component", name, entities)
    for key in equal.keys() & {"file", "target_file"}:
        equal[key] = revision.repository.relative(equal[key])
        if key == "file" or equal[key] not in revision.listing.directories:
            require_file(revision, graph, equal[key])
    after, limit = Position(*cursor) if cursor else None, request.limit
    if not equal.keys() <= set(FACT_FIELDS):
        page = Page()
    elif linked:
        page = linked_page(linked, equal, after, limit)
    else:
        page = extracted_page(extracted, equal, after, limit)
    warnings = warnings_of([*staleness_warnings(revision), *(linked.warnings() if linked else ())])
    warnings += gap_warnings(page.gaps[:_MAX_GAPS])
    if len(page.gaps) > _MAX_GAPS:
        message = f"{_MAX_GAPS} of {len(page.gaps):,} gaps are listed; filter on a subject or file"
        warnings.append(Warning(code="truncated", message=message))
    return ListFactsResponse(
        facts=list(map(Fact.of, page.facts)),
        next_cursor=cursor_at(*page.end) if page.end else None,
        warnings=warnings,
    )
