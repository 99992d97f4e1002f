"""Architecture drift on the wire, and the part of a request that chooses a period."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal, Self

from pydantic import Field, model_validator

from archproof.engine.context import RequestContext
from archproof.exemptions.instants import parse_instant
from archproof.links.drift.values import MapDrift
from archproof.model.errors import ArchproofError
from archproof.model.facts import Confidence
from archproof.operations.wire.base import Output, Request, absent
from archproof.operations.wire.targets import Name


class DriftLine(Output):
    repo_id: str
    file: str = Field(description="For a service, its folder.")
    line: int | None


class DriftCause(Output):
    repo_id: str = Field(description="It may be a provider's or a deployment's repository.")
    commit: str | None = Field(description="Null if the change is not committed.")
    after_commit: str | None = Field(
        description="If set, the cause is one of the commits after this one, up to `commit`."
    )

    @property
    def label(self) -> str:
        commits = (commit[:10] for commit in (self.after_commit, self.commit) if commit)
        return "..".join(commits) or "not committed"


class ArchitectureChange(Output):
    change: Literal["appeared", "went"]
    kind: str = Field(description="That of the node or the edge, as in `system_map`.")
    node: str | None = absent("For a node, its id.")
    source: str | None = Field(None, alias="from", exclude_if=lambda source: source is None)
    to: str | None = absent("For an edge, with `from`.")
    description: str
    confidence: Confidence
    repo_id: str = Field(description="That of the service that it is, starts at or is used by.")
    place: DriftLine | None = Field(description="The line that shows it, or showed it.")
    cause: DriftCause
    doubt: str | None = absent("Why it may only seem to have changed.")
    indexed_at: str | None = absent()

    @property
    def remarks(self) -> list[str]:
        return [*["probably"] * (self.confidence != "definite"), *filter(None, [self.doubt])]


def architecture_changes(drift: Iterable[MapDrift]) -> list[ArchitectureChange]:
    return [ArchitectureChange.model_validate(change.as_json()) for change in drift]


class PeriodRequest(Request):
    since: Name | None = Field(
        None, description="A date or time, in UTC by default: compare that moment with `until`."
    )
    until: Name | None = Field(None, description="By default now. A date includes its whole day.")

    @model_validator(mode="after")
    def _is_period(self) -> Self:
        if self.until and not self.since:
            raise ValueError("`until` needs `since`")
        start, end = self._start(), self.until and parse_instant(self.until)
        if start and end and end < start:
            raise ValueError("`until` lies before `since`")
        return self

    def _start(self) -> datetime | None:
        return parse_instant(self.since, default_time="00:00:00") if self.since else None

    def period(self, context: RequestContext) -> tuple[datetime, datetime | None] | None:
        from archproof.engine.map_drift.history import KEPT_FOR

        if (start := self._start()) is None:
            return None
        # An answer for such a period would seem to say that little or nothing changed in it.
        if start > context.services.now():
            raise ArchproofError("invalid_request", "`since` lies in the future")
        if start < context.services.now() - KEPT_FOR:
            message = f"the history is kept for {KEPT_FOR.days} days. Compare two refs instead"
            raise ArchproofError("invalid_request", message)
        return start, parse_instant(self.until) if self.until else None
