"""Who is affected by a change, directly and through others, across repositories."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from typing import NamedTuple

from archproof.links.stored_map.view import MapView
from archproof.links.values import Link, Site
from archproof.model.facts import Confidence

Party = tuple[str, str | None]  # a repository, and a component by that repository's own spec


class Use(NamedTuple):
    """One line by which a party depends on another."""

    site: Site
    on: Party
    link: Link | None  # None for an import inside one repository

    @classmethod
    def of(cls, link: Link) -> "Use":
        return cls(link.consumer, link.provider.party, link)

    @property
    def confidence(self) -> Confidence:
        return self.link.confidence if self.link else self.site.fact.confidence


class Affected(NamedTuple):
    party: Party
    distance: int
    confidence: Confidence  # of the surest way from the change to it
    uses: Sequence[Use]  # of what is one step nearer to the change


def affected_by(
    view: MapView, links: Sequence[Link], changed: Set[Party], depth: int
) -> list[Affected]:
    """Starts from the consumers of `links` and from whatever depends on the `changed` parties.

    Beyond that first step, a party counts as changed as a whole.
    """
    affected_parties: dict[Party, tuple[int, list[Use]]] = {}
    all_uses: list[Use] = []
    uses = first = [*map(Use.of, links), *_uses_of(view, changed)]
    for distance in range(1, depth + 1):
        all_uses += uses
        reached = defaultdict(list)
        for use in sorted(dict.fromkeys(uses), key=lambda use: use.site.order):
            if use.site.party not in affected_parties and (
                use.site.party not in changed or distance == 1
            ):
                reached[use.site.party].append(use)
        affected_parties |= {party: (distance, its_uses) for party, its_uses in reached.items()}
        if distance == depth or not reached:
            break
        uses = list(_uses_of(view, reached.keys() - changed))
    sure = _surely_reached(first, all_uses)
    rows = (
        Affected(party, distance, "definite" if party in sure else "probable", its_uses)
        for party, (distance, its_uses) in affected_parties.items()
    )
    return sorted(
        rows, key=lambda affected: (affected.distance, affected.party[0], affected.party[1] or "")
    )


def _surely_reached(first: Iterable[Use], all_uses: Sequence[Use]) -> set[Party]:
    users = defaultdict(set)
    for use in (use for use in all_uses if use.confidence == "definite"):
        users[use.on].add(use.site.party)
    reached = {use.site.party for use in first if use.confidence == "definite"}
    pending = list(reached)
    while pending:
        new = users[pending.pop()] - reached
        reached |= new
        pending += new
    return reached


def _uses_of(view: MapView, parties: Set[Party]) -> Iterator[Use]:
    components = defaultdict(set)
    for repo_id, name in parties:
        components[repo_id].add(name)
    for repo_id, outlook in view.outlooks(components).items():
        if names := components[repo_id].intersection(outlook.imported_components):
            graph = view.organisation.repository(repo_id).graph
            for flow in graph.flows_at("target", set(filter(None, names))):
                if not flow.test:
                    yield Use(Site(repo_id, flow), (repo_id, flow.target), None)
    for link in view.links_to(components):
        if link.provider.party in parties and link.consumer.party != link.provider.party:
            yield Use.of(link)
