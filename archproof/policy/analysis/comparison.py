"""Does a new spec refuse all the code that an old one refuses?"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from archproof.policy.analysis import (
    components,
    contracts,
    duties,
    grants,
    machines,
    services,
    symbols,
    values,
    workflows,
)
from archproof.policy.analysis.bans import Ban, Bans
from archproof.policy.analysis.entailment import Prover
from archproof.policy.analysis.results import BUDGET, OUT_OF_BUDGET, PER_QUESTION, Loosening, Open
from archproof.policy.analysis.session import OutOfBudget, Session
from archproof.policy.analysis.steps import WitnessStep, described, ignored_beyond, ignored_kinds
from archproof.policy.analysis.universe import Ownership, SpecSide, Universe, WitnessPlace
from archproof.spec.declarations import Spec
from archproof.spec.entities import declarations_for, is_router
from archproof.spec.rules import LABEL_KINDS, Rule, StateMachine, selectors_of

Outcome = Literal["only_tightens", "loosens", "undecided"]
_SELECTION = "the rule no longer selects all that it did"
_Results = Iterator[Loosening | Open]


class SpecDifference(NamedTuple):
    loosenings: Sequence[Loosening]
    uncompared: Sequence[Open]

    @property
    def outcome(self) -> Outcome:
        return "loosens" if self.loosenings else "undecided" if self.uncompared else "only_tightens"


def compare(
    old: Spec, new: Spec, ownership: Ownership, code: components.CodeSummary
) -> SpecDifference:
    results = list(_SpecComparison(old.enforced, new.enforced, ownership).run(code))
    return SpecDifference(
        [loosening for loosening in results if isinstance(loosening, Loosening)],
        [result for result in results if isinstance(result, Open)],
    )


class _SpecComparison:
    def __init__(self, old: Spec, new: Spec, ownership: Ownership) -> None:
        self._old = old
        self._new = new
        self._ownership = ownership
        self._session = Session(BUDGET, PER_QUESTION)
        stated = (whole for rule in old.rules for whole in selectors_of(rule.body))
        by_owner = any(part.by == "owner" for whole in stated for part in whole.parts)
        self._same_ground = _ground(old, by_owner) == _ground(new, by_owner)
        self._rests_on_samples = False

    def run(self, code: components.CodeSummary) -> _Results:
        kept = {_meaning(rule) for rule in self._new.rules}
        optional = kept - {_meaning(rule) for rule in self._new.rules if not rule.is_optional}
        same_lists = _allow_lists(self._old) == _allow_lists(self._new)
        yield from services.compare_selections(self._old, self._new)
        for rule in self._old.rules:
            yield from services.compare(rule, self._new) if rule.level != "components" else ()
            if rule.on_symbols:
                yield from self._on_symbols(rule)
                continue
            is_kept = _meaning(rule) in kept and (same_lists or not _is_allow_list(rule))
            is_judged = rule.traits.judge and rule.level != "services"
            if is_judged and not is_kept and _has_undeclared_label(rule, self._old):
                yield Open(rule, "the repository's files say which components it selects")
            if not rule.is_optional and _meaning(rule) in optional and _may_match_nothing(rule):
                yield Loosening(rule, "one of its ends matches nothing", ["it is now optional"])
            if is_judged and not (self._same_ground and is_kept):
                try:
                    yield from list(self._rule(rule)) or self._blind_spots(rule)
                except OutOfBudget:
                    yield Open(rule, OUT_OF_BUDGET)
        if not self._same_ground:
            yield from components.made_optional(*self._sides)
            yield from components.lost_configuration(self._bans[0], self._sides[1], code)
        yield from self._contracts()
        yield from self._declared_flows()
        yield from self._plugins()
        if self._rests_on_samples and self._universe.doubt:
            yield Open(None, f"not every kind of file was tried: {self._universe.doubt}")

    def _rule(self, rule: Rule) -> _Results:
        body, traits = rule.body, rule.traits
        may_do_without = traits.is_on_dependencies or traits.judge in (
            "values",
            "machines",
            "roles",
        )
        self._rests_on_samples |= not (may_do_without and self._same_ground)
        if traits.is_on_dependencies:
            yield from self._on_dependencies(rule)
        elif traits.judge == "values":
            yield from values.compare(rule, self._old, self._new, self._session)
        elif isinstance(body, StateMachine):
            yield from machines.compare(rule, self._old, self._new)
        elif rule.kind == "Permission":
            yield from grants.compare_permission(rule, self._old, self._new)
        elif rule.kind == "RequireTouched":
            yield from duties.compare_touch(rule, *self._sides, self._universe)
        elif isinstance(body, workflows.Line):
            yield from workflows.compare(rule, self._universe)
        elif (own := duties.duties_of(rule, self._sides[0], self._universe)) is not None:
            yield from self._duties.compare(rule, own)
        else:
            yield Open(rule, "rules of this kind cannot be compared")

    def _on_symbols(self, rule: Rule) -> _Results:
        yield from symbols.compare(rule, self._old, self._new)
        for selector in () if self._same_ground else symbols.components_behind(rule, self._old):
            self._rests_on_samples = True
            before, after = (side.files_of(side.entities.select(selector)) for side in self._sides)
            declared = [side.entities.declared_by(selector) for side in self._sides]
            optional = [sum(component.optional for component in some) for some in declared]
            if before != after or optional[0] < optional[1]:
                yield Open(rule, f"the files of {selector} changed, or it may now have none")

    def _on_dependencies(self, rule: Rule) -> _Results:
        for ban in self._bans[0].of[rule.id]:
            steps, _, by_names = self._prover.ask(ban)
            self._rests_on_samples |= not by_names
            if steps and self._prover.blind_to(ban):
                steps, reasons, _ = self._prover.ask_plainly(ban)
                if not steps:
                    yield _by_ignoring(rule, [*reasons, *self._prover.blind_to(ban)])
                    return
            if steps:
                if doubt := self._bans[1].may_deny(steps[-1]):
                    yield Open(rule, f"whether '{doubt.text}' covers it depends on the package")
                else:
                    causes = list(self._causes(ban, steps)) or [_SELECTION]
                    yield Loosening(rule, described(steps), causes, steps)
                return

    def _causes(self, ban: Ban, steps: Sequence[WitnessStep]) -> Iterator[str]:
        """Yields the edits without which the witness would still be refused."""
        old, new = self._sides
        same = [rule for rule in self._new.rules if _meaning(rule)[:2] == _meaning(ban.rule)[:2]]
        if not same:
            yield "the rule was removed or changed"
            return
        ignored = {kind: name for rule in same for kind, name in ignored_kinds(rule).items()}
        for name in dict.fromkeys(ignored[step.kind] for step in steps if step.kind in ignored):
            yield f"the rule now ignores {name}"
        places = dict.fromkeys(place for step in steps for place in step[:2])
        for place in places:
            before, after = (" and ".join(s.owners(place)) or "nothing" for s in (old, new))
            if before != after:
                yield f"{place} belonged to {before}, and now to {after}"
            elif old.public_in(place) != new.public_in(place):
                yield f"{place} is now {'public' if new.public_in(place) else 'private'}"
        for name in dict.fromkeys(name for place in places for name in old.owners(place)):
            was, now = _traits(old, name), _traits(new, name)
            for key in (key for key in was if key in now and was[key] != now[key]):
                yield f"the {key} of {name} was {was[key] or 'none'}, and is {now[key] or 'none'}"

    def _blind_spots(self, rule: Rule) -> _Results:
        """Finds where a rule that still stands is left with less to look at."""
        if rule.kind == "RequireTouched" and _homes(self._old) != _homes(self._new):
            yield Open(rule, "it is not checked across repositories, and a `repo` changed")
        if self._same_ground or rule.traits.reads != "code":
            return
        if rule.kind in ("DenyInjectReach", "Permission") and self._moved:
            yield Open(rule, f"it may rest on {self._moved[0]}, whose component changed")
        elif lost := [place for place in self._moved if not self._sides[1].owners(place)]:
            yield Open(rule, f"it may not see {lost[0]}, which no longer has a component")

    def _contracts(self) -> _Results:
        promised = _promises(self._old)
        if promised and not (self._same_ground and promised == _promises(self._new)):
            self._rests_on_samples = True
            yield from contracts.compare(*self._sides)

    def _declared_flows(self) -> _Results:
        """Some flows are found only because of what the spec declares."""
        if not any(rule.traits.is_on_dependencies for rule in self._old.rules):
            return
        before, after = map(contracts.declared_links, (self._old, self._new))
        lost = (link for link, serving in before.items() if serving and serving != after.get(link))
        for consumer in dict.fromkeys(consumer for consumer, _ in lost):
            yield Open(None, f"the contracts that give {consumer}'s calls a target changed")
        for name in sorted(_routers(self._old) - _routers(self._new)):
            yield Open(None, f"{name} is no router now, so its configuration may give no flows")

    def _plugins(self) -> _Results:
        """More facts break more rules, unless one is the earlier event that a rule asks for."""
        before, after = _plugins_of(self._old), _plugins_of(self._new)
        for name in sorted(before - after):
            witness = f"code breaks a rule in a way that only the plugin {name} sees"
            yield Loosening(None, witness, ["the plugin was removed"])
        for rule in self._old.rules if after - before else ():
            if rule.kind == "RequirePrecededBy":
                yield Open(rule, "a new plugin may report the earlier event")

    @cached_property
    def _universe(self) -> Universe:
        return Universe([self._old, self._new], self._ownership)

    @property
    def _sides(self) -> tuple[SpecSide, SpecSide]:
        return self._universe.sides[0], self._universe.sides[1]

    @cached_property
    def _bans(self) -> list[Bans]:
        return [Bans(self._universe, side) for side in self._sides]

    @cached_property
    def _prover(self) -> Prover:
        return Prover(self._universe, self._bans[0], self._bans[1], self._session)

    @cached_property
    def _duties(self) -> duties.Duties:
        return duties.Duties(self._universe, self._sides[1])

    @cached_property
    def _moved(self) -> list[WitnessPlace]:
        """Returns the files that have left a component."""
        old, new = self._sides
        return [p for p in self._universe.files if not {*old.owners(p)} <= {*new.owners(p)}]


def _by_ignoring(rule: Rule, heirs: Sequence[Rule]) -> Loosening:
    """`heirs` would forbid all that `rule` did. The first that ignores more is blamed."""
    lines = next(filter(None, (ignored_beyond(heir, rule) for heir in heirs)))
    witness = f'a file of "{lines[0].source}" imports one of "{lines[0].target}"'
    return Loosening(rule, witness, [f"the imports {line} are now ignored" for line in lines])


def _meaning(rule: Rule) -> tuple[object, ...]:
    ignored = frozenset(str(imported) for imported in rule.ignored_imports)
    return rule.kind, rule.body, frozenset(ignored_kinds(rule)), ignored, rule.on_symbols


def _has_undeclared_label(rule: Rule, spec: Spec) -> bool:
    parts = (part for whole in selectors_of(rule.body) for part in whole.parts)
    return any(p.by in LABEL_KINDS and not declarations_for(p, spec.components) for p in parts)


def _may_match_nothing(rule: Rule) -> bool:
    return any(s.has_patterns or s.by in LABEL_KINDS for s in rule.required_selectors)


def _ground(spec: Spec, with_owners: bool) -> list[object]:
    """Returns all that gives rules their meaning, without what is only shown to people."""
    declared = (
        spec.nodes,
        spec.resources,
        spec.repos,
        spec.enums,
        spec.data_types,
        spec.components,
    )
    only_shown = dict.fromkeys(["span"] if with_owners else ["span", "owner"])
    return [
        [{**declaration._asdict(), **only_shown} for declaration in group.values()]
        for group in declared
    ]


def _traits(side: SpecSide, name: str) -> dict[str, str | None]:
    spec, traits = side.spec, dict[str, str | None]()
    host = spec.nodes.get(name) or spec.resources.get(name)
    if name in side.entities.components:
        component = side.entities.declaration(name)
        host = spec.nodes.get(component.runs_on or "")
        data = (spec.data_types[handled] for handled in component.handles)
        labelled = (
            "/".join(filter(None, (d.name, d.classification, d.jurisdiction))) for d in data
        )
        traits = {"role": component.role, "layer": component.layer, "data": ", ".join(labelled)}
        traits["list of tags"] = ", ".join(component.tags)
    elif host is None:
        return {}
    return traits | {key: getattr(host, key, None) for key in ("trust", "auth")}


def _is_allow_list(rule: Rule) -> bool:
    return rule.kind == "Permission" or getattr(rule.body, "effect", None) == "allow"


def _allow_lists(spec: Spec) -> set[object]:
    return {(rule.block, rule.body) for rule in spec.rules if _is_allow_list(rule)}


def _routers(spec: Spec) -> set[str]:
    return {name for name, component in spec.components.items() if is_router(spec, component)}


def _homes(spec: Spec) -> dict[str, str]:
    return {name: spec.repos[c.repo].url for name, c in spec.components.items() if c.repo}


def _plugins_of(spec: Spec) -> set[str]:
    return {inert.name for inert in spec.inert if inert.keyword == "plugin"}


def _promises(spec: Spec) -> dict[str, object]:
    """Returns the contract endpoints that each implementer serves, and those it consumes."""
    return {
        name: [
            contracts.endpoints_of(spec, c).keys()
            for c in (component.implements, component.consumes)
        ]
        for name, component in spec.components.items()
        if component.implements
    }
