"""evaluate."""

from pydantic import Field

from archproof.engine.checking import CheckOptions, check
from archproof.engine.context import RequestContext
from archproof.engine.fact_graphs import fact_graph
from archproof.engine.repositories import current_repository, locate
from archproof.engine.revisions import Revision, revision_at
from archproof.engine.specs import spec_for_facts
from archproof.graph.facts import FactGraph
from archproof.model.errors import ArchproofError
from archproof.model.text import counted
from archproof.operations.registry import operation
from archproof.operations.wire.base import Response, Warning, absent
from archproof.operations.wire.targets import OverlayRequest
from archproof.operations.wire.verdicts import gap_warnings
from archproof.query.problems import Problem
from archproof.query.subjects import Broken, QueryContext, Subject

_EXPRESSION = "<expression>"  # its name in spans


class EvaluateRequest(OverlayRequest):
    expression: str = Field(description="Any macro definitions, then one expression.")


class EvaluateResponse(Response):
    value: str
    printed: list[str] = Field(description="One entry for each `print`.")
    warnings: list[Warning] | None = absent("What could not be read, and so is not in the answer.")


@operation()
def evaluate(request: EvaluateRequest, context: RequestContext) -> EvaluateResponse:
    """Answer a question about the architecture that no other operation answers, in a small typed
    Lisp. Example: (map component-name (filter (lambda (c) (> (length (dependants c)) 8))
    (components))). Forms: lambda, let, if, when, do, and, or, catch, quote, defmacro. Lists: list,
    map, flat-map, filter, fold, sort, sort-by, group-by, distinct, length, take, any?, all?,
    member?. Strings: concat, show, starts-with?, contains?, matches?. Sources: (components),
    (component "Name"), (flows), (facts), (violations), (contracts), (repositories). From those:
    dependencies, dependants, all-dependants, flows-from, flows-into, flow-facts, implementers,
    consumers, and fields such as component-owner, flow-from, flow-to, fact-file, fact-package,
    violation-rule. A mixed row is written `(,name ,count). It may print, divide and read the
    graph, nothing else; it is type-checked first, and stopped if it passes its limits."""
    from archproof.query.program import ALLOWED, checked

    sources = _Sources(request, context)
    try:
        program = checked(request.expression)
        value, machine = program.run(ALLOWED, QueryContext(sources.home, sources.repositories))
        shown = machine.written(value)
    except Problem as problem:
        raise problem.in_file(_EXPRESSION, request.expression) from None
    return EvaluateResponse(value=shown, printed=machine.printed, warnings=sources.doubts() or None)


class _Sources:
    """Finds repositories only when a program asks, so that arithmetic needs none."""

    def __init__(self, request: EvaluateRequest, context: RequestContext) -> None:
        self._request = request
        self._context = context
        self._home: Subject | None = None
        self._all: list[Subject] | None = None
        self._left_out: list[Warning] = []

    def home(self) -> Subject:
        self._home = self._home or self._subject(
            self._request.revision(self._context), is_home=True
        )
        return self._home

    def repositories(self) -> list[Subject]:
        if self._all is None:
            request, context = self._request, self._context
            here = current_repository(context)
            is_at_home = here and here.has_spec() and context.caller.may_see(here.repo_id)
            subjects = [self.home()] if request.repo or request.repo_id or is_at_home else []
            root = str(request.repository(context).checkout.root) if subjects else None
            for entry in context.visible_registrations():
                is_home = root and (entry.root == root or entry.repo_id == self.home().repo_id)
                if not is_home:
                    subjects += self._registered(entry.repo_id)
            self._all = sorted(subjects, key=lambda subject: subject.repo_id)
        return self._all

    def doubts(self) -> list[Warning]:
        warnings = list(self._left_out)
        if self._context.caller.repo_ids is not None and (self._home or self._all):
            message = "This token sees only some repositories, so the others are left out"
            warnings.append(Warning(code="limited_token", message=message))
        for subject in filter(None, dict.fromkeys([self._home, *(self._all or ())])):
            if gaps := subject.gaps():
                places = counted(len(gaps), "place")
                message = f"Facts may be missing from {places} in '{subject.repo_id}'. The first"
                warnings += gap_warnings(
                    [gaps[0]._replace(message=f"{message}: {gaps[0].message}")]
                )
        return warnings

    def _registered(self, repo_id: str) -> list[Subject]:
        try:
            revision = revision_at(locate(self._context, repo_id))
            spec_for_facts(revision)
        except ArchproofError as error:
            message = f"'{repo_id}' was left out: {error.message}"
            self._left_out.append(Warning(code="repository_left_out", message=message))
            return []
        return [self._subject(revision)]

    def _subject(self, revision: Revision, is_home: bool = False) -> Subject:
        def load() -> FactGraph:
            return fact_graph(self._context, revision, spec_for_facts(revision))

        def violations() -> list[Broken]:
            judged = check(self._context, revision, CheckOptions()).judgement
            subject.records.update(judged.reader.records)
            return [
                Broken(v.id, v.type, v.rule_id, v.message, v.source, v.target, v.first.file)
                for v in judged.verdict.violations
            ]

        subject = Subject(revision.repo_id, load, violations, follows_links=is_home)
        return subject
