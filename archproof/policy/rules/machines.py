"""`machine`: Z3 works out which states a write's guard admits, and whether each may go there."""

from collections.abc import Sequence
from functools import cached_property

from archproof.model.behaviour import ALWAYS, Guard, Path, keeping, without_oldest
from archproof.model.violations import Notice, RuleNote
from archproof.policy import solver, terms
from archproof.policy.findings import Outcome
from archproof.policy.reader import View
from archproof.policy.rules.emitted import emitted, fix_here, lack_of_facts, own_arguments
from archproof.policy.smt import Refutation, symbol
from archproof.policy.statements import finding_at
from archproof.spec.checks.fields import states_of
from archproof.spec.query_results import Emitted
from archproof.spec.rules import Rule, StateMachine
from archproof.spec.spelling import spelt_as_in

UNKNOWN = "*"  # a state of its own, which only a wildcard matches


def judge(rule: Rule, view: View) -> Outcome:
    body, spec = rule.body, view.entities.spec
    assert isinstance(body, StateMachine)
    states = states_of(spec, body.on_type, body.on_field)
    field = f"{body.on_type}.{body.on_field}"
    wanted = {"data": body.on_type, "field": body.on_field}
    facts = emitted(view, "transition", **wanted)
    yield from lack_of_facts(rule, view, "transition", facts, f"a write of {field}", **wanted)
    for transition in facts:
        write = _Write(rule, states, transition)
        while not (admitted := write.admitted()) and (later := without_oldest(write.guard)):
            write = _Write(rule, states, transition, later)
        cases = {state: write.case(state) for state in admitted}
        answers = solver.contradictory(list(cases.values()))
        illegal = [state for state, is_broken in zip(cases, answers, strict=True) if is_broken]
        named = [state for state in illegal if state != UNKNOWN]
        if UNKNOWN not in admitted:
            is_broken = bool(named)
        elif write.is_unguarded:
            is_broken = UNKNOWN in illegal
        else:
            # Excluding some states names no source, so it blocks no more than no guard would.
            is_broken = bool(named) and (UNKNOWN in illegal or len(named) == len(admitted) - 1)
        if is_broken:
            source = UNKNOWN if write.is_unguarded else named[0]
            origin = "an unknown state" if write.is_unguarded else " or ".join(named)
            # What it may come from is part of what a waiver covers.
            sources = UNKNOWN if write.is_unguarded else "|".join(named)
            fact = transition.fact._replace(target=f"{field} {sources} -> {write.target}")
            states_shown = {"from_state": source, "to_state": write.target}
            yield finding_at(
                rule,
                "state_machine_violation",
                own_arguments(rule),
                fact,
                f"{field} must NOT go from {origin} to {write.target}",
                fix_here("fix_state_transition", transition, write.advice(field)),
                refutation=cases[source],
                detected={
                    "data": body.on_type,
                    "field": body.on_field,
                    **states_shown,
                    **transition.detected,
                },
            )
        elif UNKNOWN in admitted and (named or (write.is_unguarded and not write.is_open_to_all)):
            message = f"{field} is set to {write.target} from an unknown state"
            message += f", and {rule.block} forbids that from {' or '.join(named)}" if named else ""
            yield Notice(
                "unknown_source_state", message, transition.fact.file, transition.fact.fact.line
            )
            yield RuleNote(
                rule.id, f"{transition.fact.file}:{transition.fact.fact.line}: {message}"
            )


class _Write:
    def __init__(
        self, rule: Rule, declared: Sequence[str], write: Emitted, guard: Guard | None = None
    ) -> None:
        """`guard` takes the place of the write's own."""
        assert isinstance(rule.body, StateMachine)
        self._rule, self._transitions, self._found = rule, rule.body.transitions, write
        self._declared = declared
        self.target = spelt_as_in(declared, write.values["to"])
        source = write.values.get("from")
        self.guard, self._states = ALWAYS, [*declared, UNKNOWN]
        if (act := write.match.act) and write.query.emit.get("from") == "$previousMember":
            path = (*act.holder, act.properties.get("property"))
            self.guard = keeping(guard or act.guard, lambda compared: compared == path)
        elif source is not None and source != UNKNOWN:
            self.guard = ("is", (), "==", source)
            self._states = list(dict.fromkeys([*self._states, spelt_as_in(declared, source)]))
        self._admits = terms.of_guard(self.guard, self._comparison)
        self.is_unguarded = self._admits == "true"
        self.is_open_to_all = any(
            transition.kind == "allow"
            and transition.source == "*"
            and transition.target in ("*", self.target)
            for transition in self._transitions
        )

    def _comparison(self, path: Path, relation: str, value: str) -> str:
        state = spelt_as_in(self._declared, value)
        if state not in self._states or state == UNKNOWN or relation not in ("==", "!="):
            return "true"
        return f"({'=' if relation == '==' else 'distinct'} before {symbol(state)})"

    @cached_property
    def _declarations(self) -> list[str]:
        def matching(effect: str) -> list[str]:
            return [
                terms.all_of(
                    f"(= {variable} {symbol(state)})"
                    for variable, state in (
                        ("before", transition.source),
                        ("after", transition.target),
                    )
                    if state != "*"
                )
                for transition in self._transitions
                if transition.kind == effect
            ]

        allowed = terms.any_of(matching("allow") or ["true"])
        legal = terms.all_of([allowed, *(f"(not {denied})" for denied in matching("deny"))])
        values = " ".join(f"({symbol(s)})" for s in dict.fromkeys([*self._states, self.target]))
        return [
            f"(declare-datatypes ((state 0)) (({values})))",
            "(declare-fun moves (state state) Bool)",
            f"(define-fun legal ((before state) (after state)) Bool {legal})",
            f"(define-fun admits ((before state)) Bool {self._admits})",
        ]

    def _question(self, formula: str) -> Refutation:
        return Refutation(self._rule.id, formula, [], declared=self._declarations)

    def admitted(self) -> list[str]:
        cases = [self._question(f"(admits {symbol(state)})") for state in self._states]
        answers = zip(self._states, solver.contradictory(cases), strict=True)
        return [state for state, is_excluded in answers if not is_excluded]

    def case(self, state: str) -> Refutation:
        step = f"{symbol(state)} {symbol(self.target)}"
        fact = self._found.fact.id, f"(=> (admits {symbol(state)}) (moves {step}))"
        rule = f"(=> (moves {step}) (legal {step}))"
        return Refutation(self._rule.id, rule, [fact], declared=self._declarations)

    def advice(self, field: str) -> str:
        answers = solver.contradictory(
            [self._question(f"(legal {symbol(s)} {symbol(self.target)})") for s in self._declared]
        )
        lawful = [s for s, is_broken in zip(self._declared, answers, strict=True) if not is_broken]
        if not lawful:
            return f"No state may lead to {self.target}. Remove the write, or write another state."
        return f"Write {self.target} only under a test that {field} is {' or '.join(lawful)}."
