"""All the links among the repositories that a caller may see."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from archproof.links import search
from archproof.links.index import UnresolvedCounts
from archproof.links.organisation import Organisation
from archproof.links.values import CALLING, LinkKind
from archproof.model.facts import Confidence
from archproof.model.snapshots import Snapshot
from archproof.model.violations import Notice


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


class Overview(NamedTuple):
    links: list[RepositoryLink]  # sorted
    pins: Mapping[str, Snapshot]
    unresolved_counts: list[UnresolvedCounts]
    warnings: list[Notice]


def links_between_repositories(organisation: Organisation) -> Overview:
    repositories = organisation.everyone()
    links = search.links_from(
        organisation, [site for repository in repositories for site in repository.sites(CALLING)]
    )
    links += search.library_links_to(organisation, repositories)
    places = defaultdict(set)
    for link in links:
        (source, starts_in), (target, ends_in) = link.caller.party, link.callee.party
        if source != target:
            key = source, target, starts_in, ends_in, link.kind, link.contract, link.confidence
            places[key].add(link.caller.where)
    rows = [RepositoryLink(*key, len(lines)) for key, lines in places.items()]
    organisation.confirm()
    rows.sort(key=lambda row: [value or "" for value in row[:-1]])
    return Overview(
        rows, organisation.pins, organisation.unresolved_counts(), organisation.warnings()
    )
