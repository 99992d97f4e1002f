"""Links, counted by the two components that they join."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from archproof.links.values import Link, LinkKind
from archproof.model.facts import Confidence


class RepositoryLink(NamedTuple):
    """A topic's link runs from its publisher to its subscriber."""

    source: str
    target: str
    source_component: str | None
    target_component: str | None
    kind: LinkKind
    contract: str | None
    confidence: Confidence
    places: int  # how many lines make it


def link_totals(links: Iterable[Link]) -> tuple[RepositoryLink, ...]:
    """Of those between two repositories, sorted."""
    places = defaultdict(set)
    for link in links:
        (source, starts_in), (target, ends_in) = link.caller.party, link.callee.party
        if source != target:
            key = source, target, starts_in, ends_in, link.kind, link.contract, link.confidence
            places[key].add(link.caller.where)
    rows = (RepositoryLink(*key, len(lines)) for key, lines in places.items())
    return tuple(sorted(rows, key=lambda row: [value or "" for value in row[:-1]]))
