"""What rules report while the evaluator runs, and how that becomes facts once it has finished."""

from dataclasses import dataclass, field
from typing import NamedTuple

from archproof.extract.endpoints.evaluation.alternatives import items_of, peek
from archproof.extract.endpoints.evaluation.interpreter import Call, Interpreter
from archproof.extract.endpoints.evaluation.texts import Pieces, expand, holes, known_parts, literal
from archproof.extract.endpoints.evaluation.values import Record, Text, Value, contents
from archproof.model.budget import Site, spend_on_text
from archproof.model.errors import ArchproofError
from archproof.model.fact_data import EndpointData
from archproof.model.facts import Confidence, Fact, FactKind, Gap, endpoint_ref

VERBS = ("GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "TRACE")
# These stand for all the verbs in the name of a rule.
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


class Origin(NamedTuple):
    """The call of a library that makes a request, from which its response can be followed."""

    framework: str
    method: str  # the name that it calls
    chain: tuple[Site, ...]  # the calls from the fact's line to this one
    callers: tuple[str, ...] = ()  # the names that the others call


@dataclass
class Findings:
    facts: list[tuple[str, Fact]] = field(default_factory=list)
    gaps: set[tuple[str, Gap]] = field(default_factory=set)  # by the file that may lack facts
    # Those of each line that calls. None stands for one that is not known.
    origins: dict[tuple[Site, FactKind], dict[Origin | None, None]] = field(default_factory=dict)


def findings(interpreter: Interpreter) -> Findings:
    return interpreter.once(Findings, Findings)


def report(
    interpreter: Interpreter,
    site: Site,
    kind: FactKind,
    endpoint: str | None,
    framework: str,
    *,
    is_sure: bool = True,
    host: str | None = None,
    data: EndpointData = NO_DATA,
    origin: Origin | None = None,
) -> None:
    if kind in ("calls_route", "calls_rpc"):
        findings(interpreter).origins.setdefault((site, kind), {})[origin] = None
    spend_on_text(len(endpoint or ""))
    verb, unknown = _WORDING[kind]
    evidence = f"{verb} {endpoint}" if endpoint else f"{verb} {unknown} is known only at run time"
    confidence: Confidence = "definite" if is_sure and endpoint else "probable"
    target, data = endpoint_ref(kind, endpoint, host), data._replace(framework=framework)
    fact = Fact(kind, site.line, evidence, confidence, target, data=data)
    findings(interpreter).facts.append((site.path, fact))


Problem = tuple[int | None, str]  # a line and a message, in a form that can be cached


def problem_of(error: ArchproofError) -> Problem:
    cause = error.diagnostics[0].message if error.diagnostics else error.message
    return error.span.line if error.span else None, cause


def report_invalid(interpreter: Interpreter, user: str, definition: str, problem: Problem) -> None:
    """Says that `user` may have endpoints which only an unreadable definition would show."""
    line, cause = problem
    gap = Gap("invalid_manifest", definition, line, f"Its endpoints were not read: {cause}")
    findings(interpreter).gaps.add((user, gap))


def line_in(source: str, position: int) -> int:
    """The line of a position that a search gave. It is the first if the search failed."""
    return source.count("\n", 0, max(position, 0)) + 1


def verb_of(pieces: Pieces) -> str | None:
    """The HTTP method in a text, or in a library's constant such as `http.MethodGet`."""
    text = literal(pieces)
    if text is None and len(pieces) == 1 and not holes(pieces)[0].owner:
        text = holes(pieces)[0].name.removeprefix("Method").upper()
        return text if text in VERBS else None
    return text.upper() if text and text.isalpha() else None


def verbs_of(value: Value) -> list[str]:
    """The HTTP methods that a value or a list names. One that is unknown could be any."""
    verbs = (verb_of(pieces) or "ANY" for item in items_of(value) for pieces in expand(item))
    return ["ANY" if verb == "ALL" else verb for verb in verbs]


def site_that_wrote(call: Call, text: Value) -> Site:
    """The outermost call that handed `text` down to this one, as a wrapper's caller does."""
    written = " ".join(part for pieces in expand(text) for part in known_parts(pieces))
    site = call.site
    for caller in reversed(call.frame.callers):
        if not any(_contributes(argument, written) for argument in caller.arguments):
            break
        site = caller.site
    return site


def _contributes(value: Value, written: str, depth: int = 2) -> bool:
    """Whether a value holds the text with which `written` ends."""
    spend_on_text(len(written))
    value = peek(value)
    if type(value) is str:
        return bool(ending := value.rstrip("/")) and written.rstrip("/").endswith(ending)
    parts = contents(value) if depth and type(value) in (Text, Record) else ()
    return any(_contributes(part, written, depth - 1) for part in parts)
