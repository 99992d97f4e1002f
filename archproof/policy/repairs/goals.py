"""What a repair has to achieve, as graphs in which no offending path may be left.

Lines of code that stand behind exactly the same edges are only worth cutting together, so they
form one numbered *bundle*. An edge is gone once all of its bundles are cut.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from archproof.model.graph import Edge, PlacedFact, split_edge_end
from archproof.policy.findings import Finding, OffendingPaths
from archproof.policy.network import Network

Site = tuple[str, str, int]  # a file, what it depends on, and the line
Bundles = frozenset[int]
Clause = frozenset[Bundles]  # one offending path: the ways to break it, of which one is needed
Arcs = Mapping[str, Mapping[str, Bundles]]


class Offence(NamedTuple):
    finding: Finding
    excused: Set[Edge]  # by a waiver, the baseline or a diff's base


class Goal(NamedTuple):
    """No path from a source to a target, and no cycle, may keep an unexcused site."""

    route: OffendingPaths
    arcs: Arcs
    fresh: Arcs | None  # the unexcused part of each edge that has one; None if nothing is excused

    def bundles(self) -> set[int]:
        return {n for links in self.arcs.values() for link in links.values() for n in link}


class CutProblem(NamedTuple):
    forced: Set[Site]  # each breaks a rule by itself
    goals: Sequence[Goal]  # what is left once those are gone
    sites: Sequence[Sequence[Site]]  # by bundle


def site_of(fact: PlacedFact) -> Site:
    return (*fact.edge, fact.fact.line)


def problem_of(offences: Iterable[Offence]) -> CutProblem:
    forced: set[Site] = set()
    on_paths = []
    for finding, excused in offences:
        if finding.route is None:
            forced.update(site_of(f) for f in finding.occurrences if f.edge not in excused)
        else:
            on_paths.append((finding.route, excused))

    groups: dict[frozenset[Site], int] = {}  # each set of sites that some edge stands on

    def arcs_of(route: OffendingPaths, spared: Set[Edge]) -> Iterator[tuple[str, str, int]]:
        for a, b in route.edges():
            facts = (placed for placed in route.network.links[a][b] if placed.edge not in spared)
            if sites := frozenset(map(site_of, facts)) - forced:
                yield a, b, groups.setdefault(sites, len(groups))

    drafts = [
        (route, list(arcs_of(route, set())), list(arcs_of(route, excused)) if excused else None)
        for route, excused in _merged(on_paths)
    ]
    sites, bundles = _bundled(groups)

    def nested(arcs: Iterable[tuple[str, str, int]]) -> Arcs:
        by_source: dict[str, dict[str, Bundles]] = {}
        for a, b, group in sorted(arcs):
            by_source.setdefault(a, {})[b] = bundles[group]
        return by_source

    goals = [
        Goal(route, nested(arcs), None if fresh in (None, arcs) else nested(fresh or ()))
        for route, arcs, fresh in drafts
    ]
    return CutProblem(forced, goals, sites)


def _merged(
    routes: Iterable[tuple[OffendingPaths, Set[Edge]]],
) -> Iterator[tuple[OffendingPaths, Set[Edge]]]:
    """A rule between two groups has a route for each pair. One search can serve them all."""
    Ends = frozenset[str]
    targets: dict[tuple[Network, Ends, Ends], Ends] = defaultdict(frozenset)
    for route, excused in routes:
        if excused or route.is_cycle:
            yield route, excused
        else:
            targets[route.network, route.blocked, route.sources] |= route.targets
    sources: dict[tuple[Network, Ends, Ends], Ends] = defaultdict(frozenset)
    for (network, blocked, starts), ends in targets.items():
        sources[network, blocked, ends] |= starts
    for (network, blocked, ends), starts in sources.items():
        yield OffendingPaths(network, "", starts, ends, blocked), frozenset()


def _bundled(groups: Mapping[frozenset[Site], int]) -> tuple[list[list[Site]], list[Bundles]]:
    """Returns the sites of each bundle, and the bundles of each group."""
    memberships: dict[Site, list[int]] = defaultdict(list)
    for sites, group in groups.items():
        for site in sites:
            memberships[site].append(group)
    alike: dict[tuple[int, ...], list[Site]] = defaultdict(list)
    # Of equal cuts, those with low numbers are taken back first. Going round a gateway is the
    # fault, not the access to the database behind it.
    for site in sorted(
        memberships, key=lambda site: (split_edge_end(site[1])[0] != "entity", site)
    ):
        alike[tuple(memberships[site])].append(site)
    bundles: list[set[int]] = [set() for _ in groups]
    for number, held_by in enumerate(alike):
        for group in held_by:
            bundles[group].add(number)
    return list(alike.values()), [frozenset(bundle) for bundle in bundles]
