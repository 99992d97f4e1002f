"""compare_catalog."""

from typing import Literal

from pydantic import Field

from archproof.engine.context import RequestContext
from archproof.model.errors import ArchproofError
from archproof.operations.registry import operation
from archproof.operations.wire.base import Output, Response, absent
from archproof.operations.wire.map_targets import SystemRequest
from archproof.operations.wire.maps import MapLine, gap_line


class CatalogDifference(Output):
    kind: Literal["not_found", "not_declared", "no_entry", "no_service"] = Field(
        description="Declared and not found, found and not declared, a service with no entry, or"
        " an entry with no service."
    )
    subject: str = Field(description="The entity, or the id of a service that has none.")
    message: str
    place: MapLine = Field(description="The line of the catalog or of the code that shows it.")
    entry: MapLine | None = absent("The entry that lacks the declaration.")
    doubt: str | None = absent("Why it could not be told.")


class CatalogResponse(Response):
    matches: bool = Field(description="No difference is certain, and every catalog file was read.")
    entities: int
    differences: list[CatalogDifference]
    undecided: list[CatalogDifference] = Field(description="A gap or a guess leaves these open.")
    unread: list[MapLine] = Field(description="Catalog files that could not be read.")


@operation()
def compare_catalog(request: SystemRequest, context: RequestContext) -> CatalogResponse:
    """Compare the Backstage catalog in the repositories' `catalog-info.yaml` files with their
    code: dependencies and APIs that only one side has, services with no entry, and entries with no
    service. It needs no spec."""
    from archproof.engine.maps import map_with_organisation
    from archproof.links.catalog.comparison import catalog_comparison

    mapped, organisation = map_with_organisation(context, request.revisions(context))
    comparison = catalog_comparison(mapped, organisation)
    organisation.confirm()
    if not (comparison.entities or comparison.unread):
        message = "no `catalog-info.yaml` declares an entity. Name the catalog's repository too,"
        message += " or draft one with `archproof map --format backstage`"
        raise ArchproofError("invalid_request", message)
    differences = [
        CatalogDifference(
            kind=kind,
            subject=subject,
            message=message,
            place=MapLine(**place._asdict()),
            entry=entry and MapLine(**entry._asdict()),
            doubt=doubt,
        )
        for kind, subject, message, place, entry, doubt in comparison.differences
    ]
    certain = [difference for difference in differences if not difference.doubt]
    return CatalogResponse(
        matches=not (certain or comparison.unread),
        entities=comparison.entities,
        differences=certain,
        undecided=[difference for difference in differences if difference.doubt],
        unread=list(map(gap_line, comparison.unread)),
    )
