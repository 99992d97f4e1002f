"""What each page shows: a function of the URL's query, named after its template."""

from collections.abc import Callable, Iterator, Mapping
from datetime import timedelta

from archproof.api.pages.sources import Sources
from archproof.engine.checking import Check, CheckOptions, check, require_file
from archproof.engine.component_diagram import steps_through_files
from archproof.engine.context import RequestContext
from archproof.engine.fact_graphs import fact_graph
from archproof.engine.lookup import require_violations
from archproof.engine.waiver_drafts import draft_waiver
from archproof.model import ids
from archproof.model.errors import ArchproofError
from archproof.model.graph import PlacedFact
from archproof.model.refs import parse_label
from archproof.model.violations import Violation
from archproof.operations.registry import call
from archproof.operations.review import ReviewRequest, org_review
from archproof.operations.wire.paging import MAX_LIMIT
from archproof.operations.wire.violations import Presenter
from archproof.policy.repairs import plan
from archproof.review.reviewer import Reviewer

Query = Mapping[str, str]
Values = dict[str, object]
LINES_SHOWN = 300
_DEFAULT_WAIVER = timedelta(days=30)


def organisation(context: RequestContext, query: Query) -> Values:
    return {"review": org_review(ReviewRequest(), context)}


def search(context: RequestContext, query: Query) -> Values:
    words = query.get("q", "").casefold().split()

    def fits(*texts: str | None) -> bool:
        text = " ".join(filter(None, texts)).casefold()
        return bool(words) and all(word in text for word in words)

    repositories = org_review(ReviewRequest(details=True), context).repositories
    known = [(reviewed.repo_id, reviewed.details) for reviewed in repositories if reviewed.details]
    return {
        "query": query.get("q", ""),
        "repositories": [reviewed for reviewed in repositories if fits(reviewed.repo_id)],
        "contracts": sorted(
            {name for reviewed in repositories for name in reviewed.contracts if fits(name)}
        ),
        "entities": [(r, e) for r, details in known for e in details.entities if fits(e.id)],
        "violations": [
            (repo_id, v)
            for repo_id, details in known
            for v in details.violations
            if fits(v.violation_id, v.message, v.file, v.owner)
        ],
    }


def repository(context: RequestContext, query: Query) -> Values:
    review = org_review(ReviewRequest(repo_ids=[_needed(query, "id")], details=True), context)
    return {"review": review, "repository": review.repositories[0], "view": query.get("view")}


def dependency(context: RequestContext, query: Query) -> Values:
    """Shows the lines behind one edge, or behind all the edges `at` one entity."""
    reviewer, repo_id = Reviewer(context), _needed(query, "repo")
    revision = reviewer.revision(repo_id)
    judged = check(context, revision, CheckOptions())
    graph = fact_graph(context, revision, judged.spec)
    steps = steps_through_files(judged)
    graph.links.look_up(parse_label(query.get("at") or _needed(query, "from")))
    if name := query.get("at"):
        flows = [f for end in ("subject", "target") for f in graph.flows_at(end, {name})]
        flows += (step for step in steps if name in (step.subject, step.target))
    else:
        leaving = graph.flows_at("subject", {query["from"]})
        leaving += (step for step in steps if step.subject == query["from"])
        flows = [placed for placed in leaving if placed.target == _needed(query, "to")]
    broken: dict[tuple[str, int], str] = {}
    for fact, broken_by in _offending_lines(judged):
        broken.setdefault((fact.file, fact.fact.line), broken_by.id)
    places = {(f.subject, f.target, f.file, f.fact.line): f for f in flows}
    ordered = sorted(places.values(), key=lambda f: (f.file, f.fact.line) not in broken)
    sources = Sources(reviewer, [revision])
    rows = [
        (f, sources.around(f.id, f.file, f.fact.line, f.fact.evidence, 0))
        for f in ordered[:LINES_SHOWN]
    ]
    title = name or f"{query['from']} → {_needed(query, 'to')}"
    return {
        "repo_id": repo_id,
        "title": title,
        "rows": rows,
        "total": len(places),
        "broken": broken,
    }


def source(context: RequestContext, query: Query) -> Values:
    reviewer, repo_id, file = Reviewer(context), _needed(query, "repo"), _needed(query, "file")
    revision = reviewer.revision(repo_id)
    judged = check(context, revision, CheckOptions())
    require_file(revision, judged.graph, file)
    marks: dict[int, dict[str, str]] = {}
    for fact, broken_by in _offending_lines(judged):
        if fact.file == file:
            marks.setdefault(fact.fact.line, {})[broken_by.id] = broken_by.message
    # A read token is for the architecture. It must not open a committed `.env`.
    if not marks and file not in judged.graph.outline.owners and file not in judged.spec.files:
        raise ArchproofError("forbidden", f"'{file}' is not code, and takes part in no violation")
    return {
        "repo_id": repo_id,
        "file": file,
        "lines": Sources(reviewer, [revision]).lines(repo_id, file),
        "owners": judged.graph.outline.owners.get(file, ()),
        "marks": marks,
    }


def violation(context: RequestContext, query: Query) -> Values:
    identifier, reviewer = _needed(query, "id"), Reviewer(context)
    repo_id = [*ids.split(identifier), ""][1]
    revision = reviewer.revision(repo_id)
    judged = check(context, revision, CheckOptions())
    match = require_violations(judged, identifier)[0]
    shown, sources = Presenter(judged, True).violation(match), Sources(reviewer, [revision])
    facts = [*match.offending_lines, *match.support]
    return {
        "repo_id": repo_id,
        "violation": shown,
        "finding": judged.judgement.findings[match.id],
        "path": match.path if shown.hops else [match.source or "no component", match.target],
        "excerpts": [
            sources.around(f.id, f.file, f.fact.line, f.fact.evidence, 2)
            for f in facts[:LINES_SHOWN]
        ],
        "premises": [*(hop.fact for hop in match.hops), *match.support],
        "plan": None if shown.suppressed_by else plan.plan(judged.judgement, {match.id}),
        "waiver": judged.exemptions.waivers.get(shown.waiver_id or ""),
        "draft": draft_waiver(judged, match.id),
        "now": context.services.now(),
        "suggested_expiry": (context.services.now() + _DEFAULT_WAIVER).date().isoformat(),
        "form": {},
        "problem": None,
    }


def contract(context: RequestContext, query: Query) -> Values:
    request = {"contract_id": _needed(query, "id"), "limit": MAX_LIMIT}
    return {"contract": call("list_contract_consumers", request, context)}


def _offending_lines(judged: Check) -> Iterator[tuple[PlacedFact, Violation]]:
    for counting in judged.verdict.violations:
        for fact in (*counting.occurrences, *(hop.fact for hop in counting.hops)):
            yield fact, counting


def _needed(query: Query, name: str) -> str:
    if not 0 < len(query.get(name, "")) <= 4096:
        raise ArchproofError("invalid_request", f"this page needs `{name}` in its address")
    return query[name]


PAGES: Mapping[str, Callable[[RequestContext, Query], Values]] = {
    view.__name__: view for view in (search, repository, dependency, source, violation, contract)
} | {"": organisation}
