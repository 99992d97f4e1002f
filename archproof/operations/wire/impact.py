"""The answer of trace_impact."""

from collections.abc import Sequence

from pydantic import Field

from archproof.model.facts import Confidence
from archproof.model.text import counted
from archproof.operations.wire.base import Output, Response, Warning, absent
from archproof.operations.wire.links import Place, Unseen
from archproof.operations.wire.verdicts import Pinned

_LINES_NAMED = 5


class ExercisingTest(Output):
    """A test that leads to a line, as reading the code shows. It was not run."""

    file: str
    line: int | None = absent()
    how: str = Field(
        description="It `calls` its way to the line's function, `requests` a route whose handler"
        " does, or only `imports` the line's file."
    )
    through: list[str] = Field(description="The route and the functions on the way.")


class Consumer(Place):
    """Only a line that breaks has the last three fields."""

    services: list[str] | None = absent("Those that run the line.")
    owners: list[str] | None = absent()
    tests: list[ExercisingTest] | None = absent("Absent if the consumer's code could not be read.")


class Endpoint(Output):
    endpoint: str
    kind: str
    change: str | None = absent("`removed`, or how its shape changed incompatibly.")
    provider: Place | None
    consumers: list[Consumer]
    consumer_count: int


class Dependency(Consumer):
    kind: str = Field(description="A link's kind, an edge's, or `import` inside one repository.")
    on: str = Field(description="What it depends on, as `<repo_id>/<Component>`, or a node's id.")
    endpoint: str | None = absent()


class Affected(Output):
    repo_id: str
    component_id: str | None
    service: str | None = absent("In place of a component, if the subject is a node of the map.")
    distance: int = Field(description="1 if it depends on the subject directly.")
    confidence: Confidence
    breaks: bool = Field(description="It uses something that is removed or reshaped.")
    via: list[Dependency] = Field(description="Its lines that depend on what is one step nearer.")
    via_count: int


class ImpactResponse(Response):
    summary: str
    endpoints: list[Endpoint] = Field(
        description="Of a diff: those removed or reshaped, and lost tables and exports."
    )
    affected: list[Affected] = Field(description="Nearest first.")
    unseen: Unseen
    snapshots: dict[str, Pinned] = Field(description="By repository: the indexed state used.")
    warnings: list[Warning]


def summary_of(
    affected: Sequence[Affected], noun: str, unseen: Unseen, broken_lines: Sequence[str] = ()
) -> str:
    repositories = counted(len({one.repo_id for one in affected}), "repository", "repositories")
    summary = f"Affects {counted(len(affected), noun)} in {repositories}"
    if broken_lines:
        more = ", and more" if len(broken_lines) > _LINES_NAMED else ""
        summary = f"Breaks {', '.join(broken_lines[:_LINES_NAMED])}{more}. {summary}"
    hiding = f"{counted(unseen.unresolved_calls, 'unresolved call')} and"
    hiding += f" {counted(unseen.unread_files, 'unread file')}"
    return f"{summary if affected else 'No consumers were found'}, with {hiding}."
