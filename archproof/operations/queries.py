"""dry_run_query."""

from collections.abc import Iterator, Sequence

from pydantic import Field

from archproof.engine.checking import require_file
from archproof.engine.context import RequestContext
from archproof.engine.fact_graphs import fact_graph
from archproof.engine.specs import load_spec
from archproof.graph.emission import filled, mistake_in
from archproof.model.behaviour import ALWAYS, guard_text
from archproof.model.errors import ArchproofError, unknown_name
from archproof.operations.registry import operation
from archproof.operations.wire.base import Output, Warning, absent
from archproof.operations.wire.paging import PagedRequest, PagedResponse
from archproof.operations.wire.targets import Name, OverlayRequest
from archproof.operations.wire.verdicts import gap_warnings
from archproof.spec.queries import Query
from archproof.spec.query_files import parse_queries
from archproof.spec.query_results import Match


class DryRunRequest(OverlayRequest, PagedRequest):
    query_id: Name | None = Field(None, description="One in .aglang/extractors. By default all.")
    query: str | None = Field(None, description="The YAML of a query that is not saved yet.")
    file_path: Name | None = Field(None, description="Look in this file only.")


class QueryMatch(Output):
    query_id: str
    file: str
    line: int
    evidence: str
    properties: dict[str, str] = Field(description="What `match` can test and `$key` can use.")
    guard: str | None = absent("The conditions on its object that must hold there.")
    emitted: dict[str, str] | None = absent("The fact that rules get.")
    skipped: str | None = absent("Why it emits nothing.")


class QuerySummary(Output):
    query_id: str
    file: str
    matched: int = Field(description="Over all pages.")
    emitted: int
    files_searched: int


class DryRunResponse(PagedResponse):
    queries: list[QuerySummary]
    matches: list[QueryMatch]
    warnings: list[Warning] = Field(description="What could not be read, and likely mistakes.")


@operation()
def dry_run_query(request: DryRunRequest, context: RequestContext) -> DryRunResponse:
    """Show what an .agq.yml query matches and what it would emit, without judging anything. Use it
    to write a query, or to learn why a rule met no evidence. To see every write in a file with
    its guard, give `file_path` and a `query` whose `match` is only `kind: assignment`."""
    revision = request.revision(context)
    spec = load_spec(revision)
    graph = fact_graph(context, revision, spec)
    scope = None
    if request.file_path:
        scope = {revision.repository.relative(request.file_path)}
        require_file(revision, graph, *scope)
    summaries, matches, gaps = [], [], list(graph.plugin_gaps)
    warnings = []
    for query in _chosen(request, graph.queries):
        result = graph.matches(query, scope)
        shown = list(_shown(query, result.hits))
        summaries.append(
            QuerySummary(
                query_id=query.id,
                file=query.file,
                matched=len(shown),
                emitted=sum(query_match.emitted is not None for query_match in shown),
                files_searched=len(result.files),
            )
        )
        matches += shown
        gaps += result.gaps
        if mistake := mistake_in(query):
            warnings.append(
                Warning(code="query", message=f"{query.id}: {mistake}", file=query.file)
            )
    warnings += gap_warnings(dict.fromkeys(gaps))
    page, cursor = request.page(list(enumerate(matches)), lambda row: f"{row[0]:012}")
    return DryRunResponse(
        queries=summaries,
        matches=[query_match for _, query_match in page],
        warnings=warnings,
        next_cursor=cursor,
    )


def _chosen(request: DryRunRequest, saved: Sequence[Query]) -> Sequence[Query]:
    if request.query is not None:
        if request.query_id:
            raise ArchproofError("invalid_request", "give either `query` or `query_id`")
        return parse_queries({"query": request.query.encode("utf-8", "replace")})
    if request.query_id is None:
        return saved
    if queries := [query for query in saved if query.id == request.query_id]:
        return queries
    raise unknown_name("invalid_request", "query", request.query_id, (query.id for query in saved))


def _shown(query: Query, matches: list[Match]) -> Iterator[QueryMatch]:
    for match in matches:
        values, why_not = filled(query, match)
        guard = match.act.guard if match.act else ALWAYS
        yield QueryMatch(
            query_id=query.id,
            file=match.file,
            line=match.fact.line,
            evidence=match.fact.evidence,
            properties={key: texts[0] for key, texts in sorted(match.properties.items())},
            guard=None if guard == ALWAYS else guard_text(guard),
            emitted=None if why_not else {"kind": query.kind, **values},
            skipped=why_not,
        )
