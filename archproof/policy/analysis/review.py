"""What is wrong with a spec by itself: rules that contradict each other, or that add nothing."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, product
from typing import NamedTuple

from archproof.model.refs import family_of
from archproof.policy.analysis import duties, grants, machines, services, values
from archproof.policy.analysis.bans import Ban, Bans
from archproof.policy.analysis.entailment import Prover
from archproof.policy.analysis.results import (
    BUDGET,
    OUT_OF_BUDGET,
    PER_QUESTION,
    Flaw,
    Open,
    cited,
    follows_from,
)
from archproof.policy.analysis.session import OutOfBudget, Session
from archproof.policy.analysis.steps import FLOWS, TYPE_ONLY, ignored_kinds
from archproof.policy.analysis.universe import Ownership, SpecSide, Universe
from archproof.policy.network import NOTHING, network_of
from archproof.policy.rules.paths import path_ban
from archproof.spec import rules
from archproof.spec.declarations import Spec
from archproof.spec.rules import Rule


class Review(NamedTuple):
    flaws: Sequence[Flaw]
    undecided: Sequence[Open]


def review(spec: Spec, ownership: Ownership) -> Review:
    spec = spec.enforced  # a rule that only warns makes no other redundant
    universe, session = Universe([spec], ownership), Session(BUDGET, PER_QUESTION)
    (side,) = universe.sides
    flaws = [*machines.flaws(spec), *grants.flaws(spec), *duties.redundant(universe, side)]
    flaws += [*_circular_orders(spec), *services.redundant(spec)]
    undecided = []
    try:
        flaws += values.flaws(spec, session)
    except OutOfBudget:
        undecided.append(Open(None, f"the rules on values: {OUT_OF_BUDGET}"))
    if universe.doubt:
        reason = f"{universe.doubt}, so a rule that is called redundant may matter to some files"
        undecided.append(Open(None, reason))
    else:
        flaws += _empty_components(universe, side)
    dependencies = _Dependencies(universe, side, session)
    # Later rules first: of two that say the same, the later one is reported.
    for rule in reversed(spec.rules):
        try:
            flaws += dependencies.flaws(rule)
        except OutOfBudget:
            undecided.append(Open(rule, OUT_OF_BUDGET))
    order = {rule.id: number for number, rule in enumerate(spec.rules)}
    flaws.sort(key=lambda f: (f.kind != "contradiction", order[f.rules[0].id] if f.rules else -1))
    return Review(flaws, undecided)


class _Dependencies:
    """No code at all obeys every rule on dependencies, so these cannot contradict each other
    outright. They do when one names a way that the others close."""

    def __init__(self, universe: Universe, side: SpecSide, session: Session) -> None:
        self._entities = side.entities
        self._bans = Bans(universe, side)
        self._prover = Prover(universe, self._bans, self._bans, session)
        self._dropped: set[str] = set()  # so that all the reported rules can be deleted together

    def flaws(self, rule: Rule) -> Iterator[Flaw]:
        if rule.id not in self._bans.of or rule.level == "both":  # services may still break it
            return
        closed = list(self._closed_ways(rule))
        yield from closed
        if not closed and (reasons := self._implying(rule)) is not None:
            self._dropped.add(rule.id)
            never = Flaw("never_broken", f"No code can break '{rule.text}'", [rule])
            yield follows_from(rule, reasons) if reasons else never

    def _implying(self, rule: Rule) -> list[Rule] | None:
        reasons: dict[str, Rule] = {}
        for ban in self._bans.of[rule.id]:
            answer = self._prover.ask(ban, self._dropped | {rule.id})
            if answer.witness:
                return None
            reasons |= {reason.id: reason for reason in answer.reasons}
        return list(reasons.values())

    def _closed_ways(self, rule: Rule) -> Iterator[Flaw]:
        for what, way in self._ways(rule):
            if way.sources and way.targets and len(way.sources | way.targets) > 1:
                answer = self._prover.ask(way)
                if others := [reason for reason in answer.reasons if reason is not rule]:
                    message = f"{cited(rule)} provides for {what}, ruled out by {cited(*others)}"
                    yield Flaw("contradiction", message, [rule, *others])

    def _ways(self, rule: Rule) -> Iterator[tuple[str, Ban]]:
        """Yields the dependencies that a rule's author expects some code to have."""
        select, body = self._entities.select, rule.body
        # A way that is closed only at run time is closed.
        kinds = FLOWS.difference(TYPE_ONLY, ignored_kinds(rule))
        asked = rule._replace(ignored_imports=())
        if isinstance(body, rules.RequireFlowVia | rules.RequireDataFlowVia):
            if ban := path_ban(rule, self._entities):
                way = Ban(asked, ban.sources, ban.targets, self._entities.components, kinds)
                yield f"a path through {body.via}", way
        elif isinstance(body, rules.Only):
            for target in body.allowed:
                way = Ban(asked, select(body.source), select(target), NOTHING, kinds)
                yield f"a flow to {target}", way


def _empty_components(universe: Universe, side: SpecSide) -> Iterator[Flaw]:
    owning = {side.entities.declaration(o).name for p in universe.files for o in side.owners(p)}
    for name in (component for component in side.spec.components if component not in owning):
        naming = [
            rule
            for rule in side.spec.rules
            if any(family_of(selector.name) == name for selector in rules.selectors_of(rule.body))
        ]
        message = f"No file can belong to {name}: each is excluded, or another component's"
        yield Flaw("empty_component", message, naming)


def _circular_orders(spec: Spec) -> Iterator[Flaw]:
    """Yields events, workflow steps or layers that must each come before the other."""
    orders: dict[str, dict[str, dict[str, Rule]]] = {}
    for rule in spec.rules:
        for subject, first, second in _orders(rule):
            orders.setdefault(subject, {}).setdefault(first, {}).setdefault(second, rule)
    for subject, before in orders.items():
        network = network_of(before)
        loops = [[name] for name in before if name in before[name]]
        for members in (*network.cycle_groups(before.keys()), *loops):
            causes = {r.id: r for a in members for b, r in before[a].items() if b in members}
            message = f"{subject} have no order that suits the rules: {', '.join(members)}"
            yield Flaw("contradiction", message, list(causes.values()))


def _orders(rule: Rule) -> Iterator[tuple[str, str, str]]:
    match rule.body:
        case rules.RequirePrecededBy(event, earlier, scope):
            yield f"These events of {scope}", earlier, event
        case rules.BeforeRule(workflow, first, second) if first != second:
            yield f"These steps of {workflow}", first, second
        case rules.Layers(tiers):
            for higher, lower in pairwise(tiers):
                yield from (("These layers", str(a), str(b)) for a, b in product(higher, lower))
