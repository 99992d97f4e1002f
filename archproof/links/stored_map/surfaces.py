"""What others can see of a repository, and whom a change of that concerns."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any

from archproof.links import keys
from archproof.links.index import index_key
from archproof.links.profiles import index_keys
from archproof.links.stored_map import look_ups
from archproof.links.stored_map.values import Place, Share, Surface
from archproof.links.system_map.code import SystemCode
from archproof.links.system_map.messages import subscribed_keys
from archproof.links.system_map.values import Edge
from archproof.links.values import ANSWERING, Evidence, Link, Site
from archproof.model.snapshots import digest_of

Moves = Mapping[Place, int]  # the new line of each place that has moved


def surface_of(repo_id: str, code: SystemCode, standing: object) -> Surface:
    """`standing` is what the registry adds to decide the repository's system.

    Of another's code, linking reads the endpoints that answer, which services run these, which
    services there are, and the paths of what it publishes.
    """
    repository = code.organisation.repository(repo_id)
    profile = repository.profile._replace(
        imported=(),
        endpoint_files=(),
        unresolved_calls=0,
        unread_files=0,
        facts_digest="",
        deployment=repository.profile.deployment._replace(gaps=()),
    )
    served = sorted(repository.sites(ANSWERING), key=lambda site: site.order)
    places = [(site.placed.file, site.fact.line) for site in served]
    services = code.services_in(repo_id)
    digest = digest_of(
        standing,
        without_lines(profile, places),
        # No link depends on these, but a check of what it deploys reports them.
        without_lines(repository.profile.deployment.gaps, []),
        [site.placed._replace(fact=site.fact._replace(line=0)) for site in served],
        [[runner.id for runner in code.running(repo_id, site.placed.file)] for site in served],
        [service.id for service in services],
        # These include the subscriptions whose topics only settings give.
        [
            [without_lines(site.placed.fact, places, site.placed.file) for site in subscriptions]
            for subscriptions in (code.sites(service, ["subscribes_topic"]) for service in services)
        ],
    )
    subscribed = sorted(subscribed_keys(repo_id, code))
    found_by = {
        *map(look_ups.of_key, index_keys(repository.profile)),
        *(look_ups.of_endpoint(site.fact.kind, keys.key_of(site.address)) for site in served),
        *(look_ups.of_endpoint("subscribes_topic", key) for key in subscribed),
    }
    layout = digest_of(sorted(repository.graph.outline.owners.items())) if profile.packages else ""
    return Surface(tuple(sorted(found_by)), tuple(subscribed), digest, layout, tuple(places))


def without_lines(value: Any, places: list[Place], file: str = "") -> Any:
    """Moves every line number in some nested records to `places`."""
    if not isinstance(value, tuple):
        return value
    if not hasattr(value, "_fields"):
        return [without_lines(item, places) for item in value]
    fields = value._asdict()  # type: ignore[attr-defined]
    if "line" in fields:
        places.append((fields.get("file", file), fields.pop("line")))
    if exposed_at := fields.get("exposed_at"):
        places.append(exposed_at)
        fields["exposed_at"] = exposed_at[0]
    return [without_lines(item, places) for item in fields.values()]


def touched(repo_id: str, old: Surface, new: Surface, is_old_all: bool) -> set[str]:
    """The look-ups that `new` answers otherwise, line numbers apart.

    `is_old_all` is false if some share may have been linked against a state between the two.
    """
    changed = set(old.keys) ^ set(new.keys) if is_old_all else {*old.keys, *new.keys}
    if old.layout != new.layout:
        publishes = look_ups.of_key(index_key("publishes", ""))
        changed.update(key for key in new.keys if key.startswith(publishes))
    if not is_old_all or moves_between(old, new) is None:
        changed.add(look_ups.of_repository(repo_id))
    return {look_up for key in changed for look_up in look_ups.finding(key)}


def moves_between(old: Surface, new: Surface) -> Moves | None:
    """None unless only lines moved, and kept their order, by which evidence is sorted."""
    if old.digest != new.digest:
        return None
    pairs = sorted(set(zip(old.places, new.places, strict=True)))
    for (first, first_now), (second, second_now) in pairwise(pairs):
        if first == second or first_now >= second_now:
            return None
    return {place: now[1] for place, now in pairs if place != now}


def with_moves(share: Share, moves: Mapping[str, Moves]) -> Share:
    """The share with the new line numbers of other repositories, given by their ids."""

    def line_now(repo_id: str, file: str, line: int) -> int:
        return moves.get(repo_id, {}).get((file, line), line)

    def lines(evidence: tuple[Evidence, ...]) -> tuple[Evidence, ...]:
        return tuple(line._replace(line=line_now(*line[:3])) for line in evidence)

    def link_now(link: Link) -> Link:
        if link.kind == "library":  # It ends at a file, whose first line only stands for it.
            return link
        repo_id, placed = link.callee
        fact = placed.fact._replace(line=line_now(repo_id, placed.file, placed.fact.line))
        return link._replace(callee=Site(repo_id, placed._replace(fact=fact)), via=lines(link.via))

    def edges_now(edges: tuple[Edge, ...]) -> tuple[Edge, ...]:
        return tuple(
            edge._replace(evidence=lines(edge.evidence), links=tuple(map(link_now, edge.links)))
            for edge in edges
        )

    part = share.map and share.map._replace(edges=edges_now(share.map.edges))
    return share._replace(map=part, details=edges_now(share.details))
