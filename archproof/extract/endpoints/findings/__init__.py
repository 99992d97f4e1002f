"""What rules report while the evaluator runs, and how that becomes facts once it has finished."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from archproof.extract.endpoints.evaluation.texts import Pieces, expand, holes, literal
from archproof.extract.endpoints.evaluation.values import (
    Record,
    Site,
    Text,
    Value,
    items_of,
    settled,
)
from archproof.extract.endpoints.evaluation.world import Caller, World
from archproof.model.budget import spend_on_text
from archproof.model.errors import ArchproofError
from archproof.model.fact_data import EndpointData
from archproof.model.facts import Confidence, Fact, FactKind, Gap, endpoint_ref

if TYPE_CHECKING:
    from archproof.extract.endpoints.findings.requests import Message
    from archproof.extract.endpoints.findings.routers import Route

VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE")
# For the names of rules.
LOWER, UPPER = "{" + ",".join(VERBS).lower() + "}", "{" + ",".join(VERBS) + "}"
TITLE = UPPER.title()
NO_DATA = EndpointData()

_WORDING: dict[FactKind, tuple[str, str]] = {
    "serves_route": ("Serves", "a route whose path"),
    "calls_route": ("Requests", "a URL that"),
    "serves_rpc": ("Serves", "an rpc whose name"),
    "calls_rpc": ("Calls", "an rpc whose name"),
    "serves_graphql": ("Resolves", "a field whose name"),
    "calls_graphql": ("Requests", "a GraphQL operation that"),
    "publishes_topic": ("Publishes to", "a topic whose name"),
    "subscribes_topic": ("Subscribes to", "a topic whose name"),
}


@dataclass
class Findings:
    routes: list["Route"] = field(default_factory=list)
    messages: list["Message"] = field(default_factory=list)
    mounted: set[tuple[Site, str]] = field(default_factory=set)  # the origins of such routers
    facts: list[tuple[str, Fact]] = field(default_factory=list)
    gaps: set[tuple[str, Gap]] = field(default_factory=set)  # by the file that may lack facts


def findings(world: World) -> Findings:
    found: Findings = world.once(Findings, Findings)
    return found


def report(
    world: World,
    site: Site,
    kind: FactKind,
    endpoint: str | None,
    framework: str,
    is_sure: bool = True,
    host: str | None = None,
    data: EndpointData = NO_DATA,
) -> None:
    spend_on_text(len(endpoint or ""))
    verb, unknown = _WORDING[kind]
    evidence = f"{verb} {endpoint}" if endpoint else f"{verb} {unknown} is known only at run time"
    confidence: Confidence = "definite" if is_sure and endpoint else "probable"
    target, data = endpoint_ref(kind, endpoint, host), data._replace(framework=framework)
    fact = Fact(kind, site.line, evidence, confidence, target, data=data)
    findings(world).facts.append((site.path, fact))


Problem = tuple[int | None, str]  # a line and a message, in a form that can be cached


def problem_of(error: ArchproofError) -> Problem:
    cause = error.diagnostics[0].message if error.diagnostics else error.message
    return error.span.line if error.span else None, cause


def report_invalid(world: World, user: str, definition: str, problem: Problem) -> None:
    """Says that `user` may have endpoints which only an unreadable definition would show."""
    line, cause = problem
    gap = Gap("invalid_manifest", definition, line, f"Its endpoints were not read: {cause}")
    findings(world).gaps.add((user, gap))


def verb_of(pieces: Pieces) -> str | None:
    """From text, or from a library's constant such as `http.MethodGet` or `HttpMethod.GET`."""
    text = literal(pieces)
    if text is None and len(pieces) == 1 and not holes(pieces)[0].owner:
        text = holes(pieces)[0].name.removeprefix("Method").upper()
        return text if text in VERBS else None
    return text.upper() if text and text.isalpha() else None


def verbs_of(value: Value) -> list[str]:
    """Of a list of methods. One that is unknown could be any."""
    found = (verb_of(pieces) or "ANY" for item in items_of(value) for pieces in expand(item))
    return ["ANY" if each == "ALL" else each for each in found]


def author(site: Site, callers: tuple[Caller, ...], text: Value) -> Site:
    """The outermost of the calls that handed `text` down to `site`, as a wrapper's caller does."""
    written = " ".join(p for pieces in expand(text) for p in pieces if isinstance(p, str))
    for caller in reversed(callers):
        if not any(_contributes(argument, written) for argument in caller.arguments):
            break
        site = caller.site
    return site


def _contributes(value: Value, written: str, depth: int = 2) -> bool:
    spend_on_text(len(written))
    value = settled(value)
    if type(value) is str:
        return bool(value) and written.rstrip("/").endswith(value.rstrip("/") or written + "?")
    inside = (
        value.parts
        if type(value) is Text
        else value.fields.values()
        if type(value) is Record
        else ()
    )
    return depth > 0 and any(_contributes(each, written, depth - 1) for each in inside)
