"""The stored form of the map's shares and edges, and what an update changes of them.

It is JSON, with each record as a list. So a new field goes at the end, with a default.
"""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from archproof.formats.fact_rows import fact_from, fields_of, gap_from, gap_row
from archproof.links.stored_map.look_ups import listings
from archproof.links.stored_map.totals import RepositoryLink
from archproof.links.stored_map.values import NO_SHARE, MapChange, Outlook, Share, Surface
from archproof.links.system_map.values import Edge, Node, RepositoryMap
from archproof.links.values import Address, Evidence, Link, Site
from archproof.model.graph import PlacedFact


class ShareTexts(NamedTuple):
    """A share in three parts, since most readers need only one."""

    outlook: str
    map: str | None
    rest: str


class Difference(NamedTuple):
    """What a store has to write for one repository."""

    repo_id: str
    texts: ShareTexts | None  # None if the share is gone
    put: Sequence[Edge]
    dropped: Sequence[Edge]
    listed: Sequence[str]
    unlisted: Sequence[str]


def differences(changes: Sequence[MapChange]) -> Iterator[Difference]:
    for repo_id, old, new, *_ in changes:
        if old != new:
            before, after = ({edge.key: edge for edge in share.edges} for share in (old, new))
            was_listed, is_listed = listings(old), listings(new)
            yield Difference(
                repo_id,
                None if new == NO_SHARE else _texts_of(new),
                put=[edge for key, edge in after.items() if before.get(key) != edge],
                dropped=[edge for key, edge in before.items() if key not in after],
                listed=sorted(is_listed - was_listed),
                unlisted=sorted(was_listed - is_listed),
            )


def edge_text(edge: Edge) -> str:
    return json.dumps(_edge_row(edge))


def edge_from(text: str) -> Edge:
    return _edge(json.loads(text))


def outlook_from(text: str) -> Outlook:
    *fields, links = json.loads(text)  # A review reads every outlook, and most of each is links.
    return Outlook(*_frozen(fields))._replace(links=tuple(map(RepositoryLink._make, links)))


def map_from(text: str) -> RepositoryMap:
    part = RepositoryMap(*json.loads(text))
    return part._replace(
        services=tuple(Node(*_frozen(row)) for row in part.services),
        edges=tuple(map(_edge, part.edges)),
        gaps=tuple(map(gap_from, part.gaps)),
        unresolved=_lines(part.unresolved),
    )


def share_from(texts: ShareTexts) -> Share:
    details, surface, look_ups = json.loads(texts.rest)
    return Share(
        map_from(texts.map) if texts.map else None,
        outlook_from(texts.outlook),
        tuple(map(_edge, details)),
        Surface(*_frozen(surface)),
        tuple(look_ups),
    )


def _texts_of(share: Share) -> ShareTexts:
    rest = [list(map(_edge_row, share.details)), share.surface, share.look_ups]
    map_text = None
    if part := share.map:
        rows = {"edges": list(map(_edge_row, part.edges)), "gaps": list(map(gap_row, part.gaps))}
        map_text = json.dumps(list((part._asdict() | rows).values()))
    return ShareTexts(json.dumps(share.outlook), map_text, json.dumps(rest))


def _edge_row(edge: Edge) -> list[Any]:
    links = [(link.kind, *map(_site_row, link[1:3]), *link[3:]) for link in edge.links]
    return list((edge._asdict() | {"links": links}).values())


def _edge(row: Sequence[Any]) -> Edge:
    edge = Edge(*row)
    return edge._replace(
        source=Node(*_frozen(edge.source)),
        target=Node(*_frozen(edge.target)),
        evidence=_lines(edge.evidence),
        variants=tuple(edge.variants),
        uses=tuple(edge.uses),
        links=tuple(map(_link, edge.links)),
    )


def _link(row: Sequence[Any]) -> Link:
    link = Link(*row)
    return link._replace(
        caller=_site(link.caller),
        callee=_site(link.callee),
        candidates=tuple(link.candidates),
        via=_lines(link.via),
        sent_on=link.sent_on and Address(*link.sent_on),
    )


def _site_row(site: Site) -> list[Any]:
    return [site.repo_id, site.placed._asdict() | {"fact": fields_of(site.fact)}]


def _site(row: Sequence[Any]) -> Site:
    repo_id, fields = row
    return Site(repo_id, PlacedFact(**fields | {"fact": fact_from(fields["fact"])}))


def _lines(rows: Sequence[Any]) -> tuple[Evidence, ...]:
    return tuple(map(Evidence._make, rows))


def _frozen(row: Sequence[Any]) -> Any:
    return tuple([_frozen(value) if isinstance(value, list) else value for value in row])
