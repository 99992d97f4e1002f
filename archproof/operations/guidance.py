"""diagnose, draw_graph and agent_context."""

from typing import Literal

from pydantic import Field

from archproof.engine.checking import members_of, require_file
from archproof.engine.context import RequestContext
from archproof.engine.specs import load_spec
from archproof.model.text import counted
from archproof.onboarding.context import section
from archproof.onboarding.diagnosis import Doctor, Topic
from archproof.operations.registry import operation
from archproof.operations.wire.base import Output, Response, Warning, absent
from archproof.operations.wire.targets import JudgedRequest, Name, OverlayRequest

_MEMBERS_BEFORE_FOLDING = 60


class DiagnoseRequest(JudgedRequest):
    files: list[Name] | None = Field(None, description="Only say whose these files are, and why.")


class Diagnosis(Output):
    topic: Topic
    subject: str
    cause: str
    fix: str | None = absent()


class DiagnoseResponse(Response):
    diagnoses: list[Diagnosis]


@operation()
def diagnose(request: DiagnoseRequest, context: RequestContext) -> DiagnoseResponse:
    """Explain why a file is in no component, a component has no file or a rule met no evidence,
    each with its fix. Use it when a check's `coverage` shows any of those."""
    check = request.check(context)
    paths = [check.revision.repository.relative(file) for file in request.files or ()]
    for path in paths:
        require_file(check.revision, check.graph, path)
    doctor = Doctor(check)
    diagnoses = map(doctor.file, paths) if paths else doctor.everything()
    return DiagnoseResponse(diagnoses=[Diagnosis(**diagnosis._asdict()) for diagnosis in diagnoses])


class DrawRequest(JudgedRequest):
    format: Literal["mermaid", "dot", "svg"] = "mermaid"
    focus: list[Name] | None = Field(None, description="Only these entities and their neighbours.")
    fold: bool | None = Field(
        None, description="Draw each family as one node. By default, if there are many components."
    )


class DrawResponse(Response):
    text: str
    warnings: list[Warning]


@operation()
def draw_graph(request: DrawRequest, context: RequestContext) -> DrawResponse:
    """Draw the components and the dependencies that the code really has, with the violating ones
    marked. For the facts behind an edge, use `graph_component`."""
    from archproof.diagrams.drawing import drawn
    from archproof.engine.component_diagram import component_diagram

    check = request.check(context, read_all=True)
    spec, coverage = check.spec, check.verdict.coverage
    focus: set[str] = set()
    for name in request.focus or ():
        is_infrastructure = name in spec.nodes or name in spec.resources
        focus.update([name] if is_infrastructure else members_of(spec, check.graph.outline, name))
    is_crowded = not focus and len(check.graph.outline.components) > _MEMBERS_BEFORE_FOLDING
    diagram = component_diagram(
        context, check, focus, is_crowded if request.fold is None else request.fold
    )
    warnings = []
    if gaps := len(coverage.gaps) + len(coverage.harmless_gaps):
        message = f"{counted(gaps, 'place')} could not be read or resolved, so edges may be missing"
        warnings.append(Warning(code="gaps", message=message))
    if coverage.unowned_files:
        message = f"Not drawn: {counted(len(coverage.unowned_files), 'file')} in no component"
        warnings.append(Warning(code="unowned_files", message=message))
    return DrawResponse(text=drawn(diagram, request.format), warnings=warnings)


class ContextResponse(Response):
    markdown: str


@operation()
def agent_context(request: OverlayRequest, context: RequestContext) -> ContextResponse:
    """Give the whole architecture in plain words, as a Markdown section for AGENTS.md. It reads no
    code. For the rules of one file, use `get_rules_for_file`."""
    return ContextResponse(markdown=section(load_spec(request.revision(context))))
