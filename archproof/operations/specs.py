"""analyze_spec and diff_spec: what a spec means for all possible code."""

from typing import Literal

from pydantic import Field

from archproof.engine.checking import diff_base
from archproof.engine.config_files import earlier_spec
from archproof.engine.context import RequestContext
from archproof.engine.spec_changes import difference
from archproof.engine.specs import load_spec
from archproof.graph.ownership import Ownership
from archproof.model.errors import ArchproofError
from archproof.operations.registry import operation
from archproof.operations.wire.base import Output, Response, Warning, absent
from archproof.operations.wire.targets import Name, OverlayRequest
from archproof.policy.analysis import comparison, results
from archproof.policy.analysis.review import review
from archproof.policy.analysis.steps import TYPE_ONLY, Kind, WitnessStep
from archproof.spec.rules import Rule


class StatedRule(Output):
    rule_id: str
    text: str
    file: str
    line: int

    @classmethod
    def of(cls, rule: Rule) -> "StatedRule":
        return cls(rule_id=rule.id, text=rule.text, file=rule.span.file, line=rule.span.line)


class OpenQuestion(Output):
    rule: StatedRule | None = absent()
    reason: str

    @classmethod
    def of(cls, question: results.Open) -> "OpenQuestion":
        return cls(
            rule=StatedRule.of(question.rule) if question.rule else None, reason=question.reason
        )


class AnalyzeRequest(OverlayRequest):
    pass


class SpecFinding(Output):
    kind: results.FlawKind
    message: str
    rules: list[StatedRule] = Field(description="The one it is about, then those that cause it.")


class AnalyzeResponse(Response):
    consistent: bool = Field(description="No contradiction was found.")
    rules_analyzed: int
    findings: list[SpecFinding] = Field(description="Contradictions first.")
    undecided: list[OpenQuestion]
    warnings: list[Warning] = Field(description="From compiling the spec.")


@operation()
def analyze_spec(request: AnalyzeRequest, context: RequestContext) -> AnalyzeResponse:
    """Review architecture.ag itself, for all possible code: rules that contradict each other, rules
    that follow from others or that nothing can break, states that no legal transition reaches, and
    components that can have no file. Each finding names the rules that cause it. It reads no code.
    Call it after editing the spec, or before saving, with the new text in `overlay`."""
    spec = load_spec(request.revision(context))
    analysis = review(spec, Ownership)
    return AnalyzeResponse(
        consistent=all(flaw.kind != "contradiction" for flaw in analysis.flaws),
        rules_analyzed=len(spec.rules),
        findings=[
            SpecFinding(kind=f.kind, message=f.message, rules=list(map(StatedRule.of, f.rules)))
            for f in analysis.flaws
        ],
        undecided=list(map(OpenQuestion.of, analysis.undecided)),
        warnings=[
            Warning(
                code="spec",
                message=warning.summary(),
                file=warning.span.file,
                line=warning.span.line,
            )
            for warning in spec.warnings
        ],
    )


class DiffRequest(OverlayRequest):
    base: Name | None = Field(
        None,
        description="A git ref: the old spec is that of the merge base with it. By default HEAD's,"
        " or the saved one if there is an `overlay`.",
    )


class Dependency(Output):
    file: str
    target: str
    target_kind: Literal["file", "technology", "package"]
    kind: Kind
    type_only: bool

    @classmethod
    def of(cls, step: WitnessStep) -> "Dependency":
        return cls(
            file=step.file.name,
            target=step.target.name,
            target_kind=step.target.kind,
            kind=step.kind,
            type_only=step.kind in TYPE_ONLY,
        )


class Loosening(Output):
    rule: StatedRule | None = absent("The old spec's rule that is no longer upheld.")
    witness: str = Field(
        description="Code that was refused and is now accepted. It need not exist."
    )
    dependencies: list[Dependency] = Field(description="The witness, for a rule on dependencies.")
    causes: list[str]


class DiffResponse(Response):
    verdict: comparison.Outcome = Field(
        description="`only_tightens` is proved, and includes no change. `undecided`: no loosening"
        " was found, but not everything could be compared."
    )
    requires_architecture_approval: bool = Field(description="Unless it only tightens.")
    loosenings: list[Loosening]
    not_compared: list[OpenQuestion]
    rules_added: list[str]
    rules_removed: list[str]


@operation()
def diff_spec(request: DiffRequest, context: RequestContext) -> DiffResponse:
    """Say whether an edit of architecture.ag only tightens the policy, for all possible code, or
    show code that was refused and now passes. Removing a rule is not the only way to loosen: so can
    changed paths, `exclude`, `public`, roles, layers or trust. Call it before you propose a change
    to the spec, with the new text in `overlay` or saved. A loosening needs a person's approval."""
    revision = request.revision(context)
    if request.base is None and request.overlay:
        base = request.model_copy(update={"overlay": None}).revision(context)
    elif request.base is None and revision.commit:
        raise ArchproofError("invalid_request", "the diff of a commit needs a `base`")
    else:
        base = diff_base(revision, request.base or "HEAD")
    new = load_spec(revision)
    if (old := earlier_spec(base, new)) is None:
        message = "the base has no spec to compare with; name another `base`"
        raise ArchproofError("spec_not_found", message)
    changes = difference(base, old, new)
    before, after = ({rule.id: None for rule in spec.rules} for spec in (old, new))
    return DiffResponse(
        verdict=changes.outcome,
        requires_architecture_approval=changes.outcome != "only_tightens",
        loosenings=[
            Loosening(
                rule=StatedRule.of(loosening.rule) if loosening.rule else None,
                witness=loosening.witness,
                dependencies=list(map(Dependency.of, loosening.steps)),
                causes=list(loosening.causes),
            )
            for loosening in changes.loosenings
        ],
        not_compared=list(map(OpenQuestion.of, changes.uncompared)),
        rules_added=[rule_id for rule_id in after if rule_id not in before],
        rules_removed=[rule_id for rule_id in before if rule_id not in after],
    )
