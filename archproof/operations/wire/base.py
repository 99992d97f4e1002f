"""What all requests and all responses have in common."""

from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field
from pydantic.json_schema import GenerateJsonSchema

from archproof.model.errors import PROTOCOL_VERSION, SCHEMA_VERSION, ErrorCode


def absent(description: str | None = None, alias: str | None = None) -> Any:
    """Declares a response field that is left out when it has no value."""
    return Field(
        None, description=description, serialization_alias=alias, exclude_if=lambda v: v is None
    )


class Schemas(GenerateJsonSchema):
    """Leaves out titles, which only repeat a field's name and cost an agent tokens."""

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


class Input(BaseModel):
    # Building every schema at import would slow each command down by all the others.
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)


class Output(BaseModel):
    model_config = ConfigDict(defer_build=True, serialize_by_alias=True)


class Request(Input):
    spans_repositories: ClassVar[bool] = False  # its answer is not about one repository

    protocol_version: Literal["0.1"] = PROTOCOL_VERSION
    schema_version: Literal[1] = SCHEMA_VERSION

    @property
    def only_reads(self) -> bool:
        """Is true for a request that changes nothing, though its operation can."""
        return False


class Response(Output):
    protocol_version: Literal["0.1"] = PROTOCOL_VERSION
    schema_version: Literal[1] = SCHEMA_VERSION

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


class Span(Output):
    file: str
    start: int = Field(description="In code points, from 0.")
    end: int
    line: int = Field(description="From 1.")
    column: int


class Diagnostic(Output):
    message: str
    span: Span
    excerpt: str
    hint: str | None


class Error(Output):
    code: ErrorCode
    message: str
    span: Span | None
    diagnostics: list[Diagnostic] | None = absent("Every problem, for a file with mistakes.")
    job_id: str | None = absent("The job that failed, or that is still indexing.")


class Failure(Response):
    """The one shape of every failure."""

    error: Error


class Warning(Output):
    """It fails nothing."""

    code: str
    message: str
    file: str | None = absent()
    line: int | None = absent()
