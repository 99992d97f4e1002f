"""A rule's suspected violations, before covers are applied and the solver has confirmed them."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from itertools import pairwise
from types import MappingProxyType
from typing import NamedTuple

from archproof.model.facts import Gap
from archproof.model.graph import PlacedFact
from archproof.model.violations import Advice, Hop, ListName, Notice, RuleNote
from archproof.policy import cycle_groups as cycle_groups
from archproof.policy.network import Claim, Network
from archproof.policy.smt import Premise, Refutation
from archproof.spec.rules import Rule


class OffendingPaths(NamedTuple):
    """All the ways in which a rule on paths is broken for one pair, or in one cycle group."""

    network: Network
    relation: str  # what the proof derives
    sources: frozenset[str]
    targets: frozenset[str]
    blocked: frozenset[str]
    is_cycle: bool = False  # then `sources` and `targets` are its members
    # The members that are files in no component. A cycle needs two members that are not.
    files: frozenset[str] = frozenset()

    def edges(self) -> Iterator[tuple[str, str]]:
        if self.is_cycle:
            return cycle_groups.edges_on_cycles(self.network, self.sources, self.files)
        return self.network.edges_between(self.sources, self.targets, self.blocked)

    def path_through(self, start: str, end: str) -> list[str] | None:
        """Finds a path that uses this edge. It is None if certainly only a detour does."""
        if self.is_cycle:
            return cycle_groups.cycle_through(self.network, self.sources, self.files, start, end)
        search = self.network.path
        stops = self.blocked | self.sources | self.targets

        def before(avoided: Set[str]) -> list[str] | None:
            return search(self.sources, [start], stops | avoided)

        def after(avoided: Set[str]) -> list[str] | None:
            return search([end], self.targets, stops | avoided)

        head, tail = before({end}), after({start})
        if head is None or tail is None:
            return None
        shared = set(head[1:]) & set(tail[:-1])
        if not shared:
            return head + tail
        if other_tail := after(set(head)):
            return head + other_tail
        if other_head := before(set(tail)):
            return other_head + tail
        if any(before({node, end}) is None and after({node, start}) is None for node in shared):
            return None
        # Whether a simple path uses an edge is NP-hard in general. In doubt, the edge counts.
        return head + tail


class Finding(NamedTuple):
    rule: Rule
    type: str
    name: tuple[str, ...]  # the violation's id, after its repository and block
    # What a cover must share with it. It holds no file, and no name that a repair could change.
    key: tuple[str, ...]
    source: str | None
    target: str
    message: str
    predicate: str | None  # the relation that its hops stand in; None if they are no edges
    hops: tuple[Hop, ...]
    occurrences: tuple[PlacedFact, ...] = ()
    route: OffendingPaths | None = None
    premises: tuple[Premise, ...] = ()  # what makes the rule apply to the ends of its hops
    refutation: Refutation | None = None  # where there is no `predicate`
    support: tuple[PlacedFact, ...] = ()  # what it rests on beside its hops
    advice: Advice | None = None  # by default, worked out from the graph
    detected: Mapping[str, object] = MappingProxyType({})  # more fields for the wire
    listed_in: ListName = "violations"
    cases: Mapping[str, "Finding"] = MappingProxyType({})  # for each occurrence, by its fact's id
    # For something that is missing: the files that could supply it. Its judge heeds the scope.
    concerns: frozenset[str] | None = None
    owner: str | None = None  # for a rule on services. A component's is in its declaration
    counted_in: str | None = None  # as in `Violation`

    def offending(self) -> Iterator[Hop]:
        """Yields every fact that takes part in the violation."""
        if self.route is None:
            return (self.hops[0]._replace(fact=fact) for fact in self.occurrences)
        links = self.route.network.links
        return (Hop(a, b, fact) for a, b in self.route.edges() for fact in links[a][b])

    def involves(self, files: Set[str]) -> bool:
        """Whether one of `files` holds an offending dependency, or passes its name on."""
        if not files.isdisjoint(self.concerns or ()):
            return True
        if any(fact.file in files for fact in self.support):
            return True
        return self.involves_any(
            lambda placed: not files.isdisjoint([placed.file, *placed.fact.via])
        )

    def involves_any(self, is_meant: Callable[[PlacedFact], bool]) -> bool:
        hops = (hop for hop in self.offending() if is_meant(hop.fact))
        return self.through(hops, lambda hop: False) is not None

    def through(self, hops: Iterable[Hop], is_new: Callable[[Hop], bool]) -> "Finding | None":
        """Shows this finding by way of the first of `hops` that really takes part in it."""
        for hop in hops:
            if self.route is None:
                case = self.cases.get(hop.fact.id, self)
                only = case.hops[0]._replace(fact=hop.fact, new=is_new(hop))
                return case._replace(hops=(only,), occurrences=self.occurrences, cases=self.cases)
            if path := self.route.path_through(hop.source, hop.target):
                along = hops_along(self.route.network, path)
                shown = (hop if step[:2] == hop[:2] else step for step in along)
                return self._replace(hops=tuple(h._replace(new=is_new(h)) for h in shown))
        return None


class Unchecked(NamedTuple):
    """A rule, or a part of one, that its judge did not enforce."""

    note: RuleNote


class Unjudged(NamedTuple):
    """Why a rule says nothing about this repository, so that the check cannot pass."""

    reason: str


# What a judge yields. A bare `RuleNote` says that the rule met no evidence.
Outcome = Iterator[Finding | Claim | Notice | Gap | RuleNote | Unchecked | Unjudged]


def hops_along(network: Network, path: Sequence[str]) -> tuple[Hop, ...]:
    return tuple(Hop(a, b, firmest(network.links[a][b])) for a, b in pairwise(path))


def firmest(facts: Sequence[PlacedFact]) -> PlacedFact:
    """Returns the fact to show: the first definite one that holds at run time, if there is one."""
    return min(
        facts, key=lambda placed: (placed.fact.confidence != "definite", placed.fact.type_only)
    )


def by_file(facts: Iterable[PlacedFact]) -> dict[str, tuple[PlacedFact, ...]]:
    grouped: dict[str, dict[str, PlacedFact]] = {}
    for fact in facts:
        grouped.setdefault(fact.file, {})[fact.id] = fact
    return {file: tuple(by_id.values()) for file, by_id in grouped.items()}
