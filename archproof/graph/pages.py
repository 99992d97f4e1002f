"""Lists a graph's facts a page at a time, each page with the gaps that could hide more."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple, cast

from archproof.graph.facts import FactGraph
from archproof.model.facts import ALL_KINDS, CALL_KINDS, DEPENDENCY_KINDS, FactKind, Gap
from archproof.model.graph import FactQuery, Graph, Outline, PlacedFact, field_of

Filters = Mapping[str, str | bool]  # as in `FactQuery.equal`


class Origin(IntEnum):
    """Where a fact comes from. The facts of one file are listed in this order."""

    EXTRACTED = 0
    LINKED = 1
    ADDED = 2  # by a query, a plugin or a configuration file


class Position(NamedTuple):
    file: str
    origin: int  # an `Origin`
    number: int  # it orders the facts of one file and origin


_START = Position("", Origin.EXTRACTED, -1)
_Row = tuple[Position, PlacedFact]


class Page(NamedTuple):
    facts: Sequence[PlacedFact] = ()
    gaps: Sequence[Gap] = ()
    end: Position | None = None  # that of its last fact, if more follow


def extracted_page(graph: Graph, filters: Filters, after: Position | None, limit: int) -> Page:
    """Lists only what the extractors found, which is all there is of any kind but flows."""
    after = after or _START
    facts, end = _cut(_extracted(graph, filters, after, limit + 1), limit)
    paths = _files_between(graph.outline, filters, after, end)
    return Page(facts, _gaps(graph, paths, cast(FactKind, filters["kind"])), end)


def linked_page(graph: FactGraph, filters: Filters, after: Position | None, limit: int) -> Page:
    """Also lists the flows from links, queries, plugins and configuration."""
    after, subject = after or _START, str(filters.get("subject", ""))
    if graph.outline.is_foreign(subject):
        rows = list(_numbered(graph.links.leaving(subject), Origin.LINKED))
    else:
        rows = _extracted(graph.extracted, filters, after, limit + 1)
        # No link in a file beyond a full page of extracted facts can fall on that page.
        last = rows[-1][0] if len(rows) > limit else None
        paths = _files_between(graph.outline, filters, after, last, with_first=True)
        for flows in graph.link_flows([path for path in paths if graph.outline.owners[path]]):
            rows += _numbered(flows, Origin.LINKED)
    rows += _numbered(graph.shown_flows, Origin.ADDED)
    facts, end = _cut([row for row in rows if row[0] > after and _fits(row[1], filters)], limit)

    paths = _files_between(graph.outline, filters, after, end)
    if "kind" in filters:  # Only flows are wanted, and those start in components.
        owned = [path for path in paths if graph.outline.owners[path]]
        records = [graph.extracted.records(owned, DEPENDENCY_KINDS), graph.links.calls(owned)]
        gaps = [gap for path in owned for by_file in records for gap in by_file[path].gaps]
        gaps = [gap for gap in gaps if gap.could_hide(DEPENDENCY_KINDS | CALL_KINDS)]
    else:
        gaps = _gaps(graph.extracted, paths, None)
    return Page(facts, list(dict.fromkeys([*gaps, *graph.links.foreign_reading().gaps])), end)


def _extracted(graph: Graph, filters: Filters, after: Position, limit: int) -> list[_Row]:
    # A page that ended at a link has listed all the extracted facts of that file.
    number = after.number if after.origin == Origin.EXTRACTED else sys.maxsize
    rows = graph.facts(FactQuery(filters, (after.file, number), limit))
    return [(Position(placed.file, Origin.EXTRACTED, number), placed) for number, placed in rows]


def _numbered(flows: Iterable[PlacedFact], origin: Origin) -> Iterator[_Row]:
    return ((Position(flow.file, origin, number), flow) for number, flow in enumerate(flows))


def _fits(placed: PlacedFact, filters: Filters) -> bool:
    return all(field_of(placed, name) == value for name, value in filters.items())


def _cut(rows: list[_Row], limit: int) -> tuple[list[PlacedFact], Position | None]:
    kept = sorted(rows, key=lambda row: row[0])[:limit]
    return [placed for _, placed in kept], kept[-1][0] if len(rows) > limit else None


def _files_between(
    outline: Outline,
    filters: Filters,
    start: Position,
    end: Position | None,
    with_first: bool = False,
) -> list[str]:
    """Lists the code files that fit the filters. Without `with_first`, each is on one page."""
    return [
        path
        for path, owners in outline.owners.items()
        if (start.file < path or (with_first and start.file == path))
        and (end is None or path <= end.file)
        and filters.get("file", path) == path
        and ("subject" not in filters or filters["subject"] in owners)
    ]


def _gaps(graph: Graph, paths: Sequence[str], kind: FactKind | None) -> list[Gap]:
    # These are the kinds that the listing has read, so no file is parsed again.
    records = graph.records(paths, DEPENDENCY_KINDS if kind in DEPENDENCY_KINDS else ALL_KINDS)
    gaps = (gap for record in records.values() for gap in record.gaps)
    return [gap for gap in gaps if kind is None or gap.could_hide([kind])]
