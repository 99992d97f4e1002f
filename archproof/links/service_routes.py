"""The routes on the map between the services at the two ends of a path in the code."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set

from archproof.languages.manifests import distances
from archproof.links.stored_map.view import MapView
from archproof.links.system_map.values import MAP_KINDS, Edge
from archproof.model.graph import PlacedFact
from archproof.model.refs import FileRef


def routes_beside(view: MapView, steps: Sequence[PlacedFact], repo_ids: Set[str]) -> list[Edge]:
    """The edges of the path itself, and of every route between its ends that is no longer.

    The steps lie in the repository at hand, or in these others.
    """
    organisation, here = view.organisation, view.organisation.here.repo_id
    homes = organisation.with_ids(repo_ids).keys()

    def place_of(step: PlacedFact) -> tuple[str, str, int]:
        home = next((name for name in homes if step.file.startswith(FileRef("", name).label)), None)
        path = step.file.removeprefix(FileRef("", home).label)
        return home or here, path, step.fact.line

    places = list(map(place_of, steps))
    directory = organisation.resolver.directory
    starts = {service.id for service in directory.services_of(*places[0][:2])}
    edges = view.paths_from(starts, MAP_KINDS - {"platform"})
    shown_by = defaultdict(list)
    for edge in edges:
        for line in edge.evidence:
            shown_by[line[:3]].append(edge)
    taken = [shown_by[place] for place in places if place in shown_by]
    goals = {edge.target.id for edge in taken[-1]} if taken else set()
    longest = len({edge.key for listed in taken for edge in listed})
    before = steps_from(starts, ((edge.source.id, edge.target.id) for edge in edges))
    after = steps_from(goals, ((edge.target.id, edge.source.id) for edge in edges))
    on_route = (
        edge
        for edge in edges
        if before[edge.source.id] + after.get(edge.target.id, longest) < longest
    )
    return sorted(on_route, key=lambda edge: (before[edge.source.id], edge.key))


def steps_from(starts: Iterable[str], arrows: Iterable[tuple[str, str]]) -> dict[str, int]:
    """How many arrows lead from the nearest start to each node that any reaches."""
    ahead = defaultdict(list, {"": list(starts)})
    for tail, head in arrows:
        ahead[tail].append(head)
    return {name: steps - 1 for name, steps in distances("", ahead.__getitem__).items()}
