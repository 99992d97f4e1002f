"""The parts of a `StoredSummary` that are JSON. Only the version that wrote them reads them."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from archproof.diagrams.values import Edge, Node


class WaiverSummary(NamedTuple):
    waiver_id: str
    owner: str
    reason: str
    expires_at: str


class Totals(NamedTuple):
    commit: str | None  # for a working tree, the commit that it started from
    working_tree: bool
    spec_hash: str
    rules: int
    files: int
    files_without_rule: int
    violations: int
    counted_elsewhere: int
    suppressed: int
    doubts: int
    contracts: list[str]
    owners: Sequence[tuple[str | None, int]]  # each with its count of violations
    waivers: Sequence[WaiverSummary]
    depends_on_hidden: bool  # on repositories that the caller may not see


class ViolationSummary(NamedTuple):
    violation_id: str
    type: str
    invariant: str
    message: str
    owner: str | None
    file: str
    line: int
    source_line: str
    suppressed_by: str | None
    counted_in: str | None


class Details(NamedTuple):
    violations: Sequence[ViolationSummary]  # those that count come first
    entities: Sequence[Node]
    dependencies: Sequence[Edge]
    doubts: list[str]
    warnings: list[str]


def totals_from(text: str) -> Totals:
    totals = Totals(*json.loads(text))
    return totals._replace(waivers=list(map(WaiverSummary._make, totals.waivers)))


def details_from(text: str) -> Details:
    violations, entities, dependencies, *rest = json.loads(text)
    return Details(
        list(map(ViolationSummary._make, violations)),
        list(map(Node._make, entities)),
        list(map(Edge._make, dependencies)),
        *rest,
    )
