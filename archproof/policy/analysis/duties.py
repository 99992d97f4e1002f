"""The rules that judge single statements: each demands something of some files."""

from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import product
from typing import NamedTuple

from archproof.policy.analysis.results import Flaw, Loosening, follows_from
from archproof.policy.analysis.universe import SpecSide, Universe, WitnessPlace
from archproof.policy.network import NOTHING
from archproof.spec import rules
from archproof.spec.rules import Rule

_ON_PAIRS = (
    rules.DenyUnauthenticatedFlow
    | rules.DenyUnencryptedFlow
    | rules.RequireDependencyViaInterface
    | rules.DenyInject
    | rules.DenyInjectReach
)


class Duty(NamedTuple):
    demands: Sequence[tuple[object, ...]]  # its own, then the stronger ones that imply it
    files: Sequence[frozenset[WitnessPlace]] = ()  # for each of its ends, the files that it binds


def duties_of(rule: Rule, side: SpecSide, universe: Universe) -> list[Duty] | None:
    """Returns what the rule demands of files, or None if its kind is not compared this way."""
    body, kind, select = rule.body, rule.kind, side.entities.select
    every = frozenset(universe.samples)
    match body:
        case _ if isinstance(body, _ON_PAIRS):
            kinds = [kind, "DenyInjectReach"] if kind == "DenyInject" else [kind]
            return [
                Duty(
                    [(k, a, b, *body[2:]) for k in kinds], [side.files_of({a}), side.files_of({b})]
                )
                for a, b in product(sorted(select(body.source)), sorted(select(body.target)))
            ]
        case rules.DenyLifetime() | rules.DenyLifetimeReach():
            return [Duty([(kind, *body), ("DenyLifetimeReach", *body)])]
        case rules.DenyResolve(service, source):
            return [Duty([(kind, service)], [side.files_of(select(source))])]
        case rules.RequireOperationIn(operation, home):
            return [Duty([(kind, operation)], [every - side.files_of(select(home))])]
        case rules.RequireOperationOnDataIn(operation, data, home):
            demands = [(kind, operation, data), ("RequireOperationIn", operation)]
            return [Duty(demands, [every - side.files_of(select(home))])]
        case rules.RequirePrecededBy(_, _, scope):
            return [Duty([(kind, *body)], [side.files_of(select(rules.Selector(scope)))])]
        case _ if rule.traits.reads == "files":
            # The same rule is stronger if it ignores less.
            ignored = frozenset(str(line) for line in rule.ignored_imports)
            selectors = rules.selectors_of(body)
            # Patterns are compared as text, and components by their files.
            arguments = [field for field in body if isinstance(field, str)]
            is_textual = any(selector.has_patterns for selector in selectors)
            arguments += map(str, selectors if is_textual else ())
            weakest_first: list[tuple[object, ...]] = [
                (kind, *arguments, skips_types, lines)
                for skips_types in dict.fromkeys([rule.ignore_type_only, False])
                for lines in dict.fromkeys([ignored, frozenset()])
            ]
            if len(rule.sources) == len(selectors):
                return [Duty(weakest_first, [side.files_of(select(*selectors))])]
            # Only rules with one target may add their sources up.
            on_target = [(*demand, str(selectors[1])) for demand in weakest_first]
            return [Duty(on_target, [side.files_of(select(selector)) for selector in selectors])]
        case rules.BeforeRule(workflow, first, second):
            return [Duty([(kind, first, second)], [side.files_of(select(workflow))])]
    return None


class Duties:
    """Those of one spec."""

    def __init__(self, universe: Universe, side: SpecSide) -> None:
        self._by_demand: dict[tuple[object, ...], list[tuple[Rule, Duty]]] = {}
        for rule in side.spec.rules:
            for duty in duties_of(rule, side, universe) or ():
                self._by_demand.setdefault(duty.demands[0], []).append((rule, duty))

    def rivals(self, duty: Duty, waived: Set[str] = NOTHING) -> list[tuple[Rule, Duty]]:
        candidates = (rival for demand in duty.demands for rival in self._by_demand.get(demand, ()))
        return [rival for rival in candidates if rival[0].id not in waived]

    def escaping(self, duty: Duty, waived: Set[str] = NOTHING) -> set[WitnessPlace] | None:
        """Returns the files that only `duty` binds, or None if nothing here demands as much."""
        rivals = [rival_duty for _, rival_duty in self.rivals(duty, waived)]
        ends = enumerate(duty.files)
        free = (files.difference(*(rival.files[end] for rival in rivals)) for end, files in ends)
        return set().union(*free) if rivals else None

    def compare(self, rule: Rule, duties: Iterable[Duty]) -> Iterator[Loosening]:
        for duty in duties:
            if (free := self.escaping(duty)) is None:
                yield Loosening(rule, f"code breaks '{rule.text}'", ["no rule demands as much"])
                return
            if free:
                file = min(free, key=lambda place: (len(place.name), place))
                cause = f"the rule no longer binds {file}"
                yield Loosening(rule, f"{file} takes part in breaking '{rule.text}'", [cause])
                return


def redundant(universe: Universe, side: SpecSide) -> Iterator[Flaw]:
    stated, dropped = Duties(universe, side), set[str]()
    for rule in reversed(side.spec.rules):
        duties, waived = duties_of(rule, side, universe), dropped | {rule.id}
        if duties and all(stated.escaping(duty, waived) == set() for duty in duties):
            dropped.add(rule.id)
            causes = {r.id: r for duty in duties for r, _ in stated.rivals(duty, waived)}
            yield follows_from(rule, list(causes.values()))


def compare_touch(
    rule: Rule, old: SpecSide, new: SpecSide, universe: Universe
) -> Iterator[Loosening]:
    """Seeks a change that breaks the rule inside the largest change that the new rules accept."""

    def ends(touch_rule: Rule, side: SpecSide) -> list[frozenset[WitnessPlace]]:
        return [
            side.matches_of(side.entities.select(s)) for s in rules.selectors_of(touch_rule.body)
        ]

    required, trigger = ends(rule, old)
    touchable = set(universe.samples) - required
    others = [
        ends(touch_rule, new) for touch_rule in new.spec.rules if touch_rule.kind == rule.kind
    ]
    while barred := [
        t for r, t in others if touchable.isdisjoint(r) and not touchable.isdisjoint(t)
    ]:
        touchable.difference_update(*barred)
    if file := min(trigger & touchable, key=lambda place: (len(place.name), place), default=None):
        needed = rules.selectors_of(rule.body)[0]
        witness = f"a change touches {file}, and nothing that belonged to {needed}"
        yield Loosening(rule, witness, ["no change rule demands as much"])
