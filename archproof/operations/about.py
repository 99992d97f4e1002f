"""capabilities and manifest."""

from functools import cache
from typing import Any

from pydantic import Field

from archproof import __version__
from archproof.engine.context import RequestContext
from archproof.exemptions import baselines, waivers
from archproof.languages import BY_SUFFIX, UNREAD_BY_SUFFIX, running_language
from archproof.languages.driver_tables import detectable
from archproof.languages.support import Support, supported
from archproof.model.facts import ALL_KINDS, DEPENDENCY_KINDS
from archproof.operations.registry import MAX_REQUEST_BYTES, Access, operation, operations
from archproof.operations.wire.base import Output, Request, Response, Schemas
from archproof.operations.wire.paging import MAX_LIMIT
from archproof.policy import libz3
from archproof.source import MAX_FILE_BYTES
from archproof.spec.rules import KINDS
from archproof.store.sqlite import database


class AboutRequest(Request):
    pass


class Language(Output):
    name: str
    suffixes: list[str]
    extractor: str
    fact_kinds: list[str]
    technologies: list[str]
    blind_spots: list[str] = Field(description="What gives neither a fact nor a gap.")


class CapabilitiesResponse(Response):
    version: str
    z3_version: str
    format_versions: dict[str, int]
    operations: list[str]
    rule_kinds: list[str] = Field(description="Those that are enforced.")
    unchecked_rule_kinds: list[str] = Field(description="Accepted in a spec, and not enforced.")
    languages: list[Language]
    unread_languages: list[str] = Field(description="Their files are counted as skipped.")
    technologies: list[str]
    limits: dict[str, int]


@operation()
def capabilities(request: AboutRequest, context: RequestContext) -> CapabilitiesResponse:
    """Say what this archproof can do: its versions, the rule kinds that it enforces and those that
    it does not, the facts that each language yields, and its limits."""
    return CapabilitiesResponse(
        version=__version__,
        z3_version=libz3.version(),
        format_versions={
            "store": database.FORMAT_VERSION,
            "waivers": waivers.FORMAT_VERSION,
            "baseline": baselines.FORMAT_VERSION,
        },
        operations=list(operations()),
        rule_kinds=sorted(kind.name for kind in KINDS.values()),
        unchecked_rule_kinds=[],
        languages=[_language(support) for support in supported()],
        unread_languages=sorted(set(UNREAD_BY_SUFFIX.values())),
        technologies=sorted(detectable()),
        limits={
            "request_bytes": MAX_REQUEST_BYTES,
            "file_bytes": MAX_FILE_BYTES,
            "page": MAX_LIMIT,
        },
    )


def _language(support: Support) -> Language:
    suffix = support.suffixes[0]
    language = running_language(suffix)
    kinds = ALL_KINDS if language and language.resolver else DEPENDENCY_KINDS
    return Language(
        name=support.name,
        suffixes=list(support.suffixes),
        extractor=BY_SUFFIX[suffix].extractor,
        fact_kinds=[*sorted(kinds), "flow"],
        technologies=list(support.technologies),
        blind_spots=list(support.blind_spots),
    )


class Tool(Output):
    name: str
    description: str
    access: Access = Field(description="The scope that a token needs for all that it can do.")
    input: dict[str, Any] = Field(description="The request's JSON Schema.")
    output: dict[str, Any] = Field(description="The response's JSON Schema.")


class ManifestResponse(Response):
    tools: list[Tool]


@operation()
def manifest(request: AboutRequest, context: RequestContext) -> ManifestResponse:
    """List every operation, with its description and the JSON Schemas of what it takes and
    returns."""
    return ManifestResponse(tools=tools())


@cache
def tools() -> list[Tool]:
    return [
        Tool(
            name=entry.name,
            description=entry.description,
            access=entry.access,
            input=entry.request.model_json_schema(schema_generator=Schemas),
            output=entry.response.model_json_schema(mode="serialization", schema_generator=Schemas),
        )
        for entry in operations().values()
    ]
