"""State machines. They are finite, so every transition is simply tried."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from archproof.policy.analysis.results import Flaw, Loosening
from archproof.spec.checks.fields import states_of
from archproof.spec.declarations import Spec
from archproof.spec.rules import Rule, StateMachine, Transition

_UNKNOWN = "*"  # as a source: a write with no guard, which only a line with `*` matches
_Move = tuple[str, str]


def compare(rule: Rule, old: Spec, new: Spec) -> Iterator[Loosening]:
    machine = _machine(rule)
    rivals = [
        r.body for r in new.rules if isinstance(r.body, StateMachine) and r.body[:2] == machine[:2]
    ]
    states = list(dict.fromkeys([*_states(old, machine), *_states(new, machine)]))
    moves = product([*states, _UNKNOWN], states)
    freed = [m for m in moves if not _permits(machine, m) and all(_permits(r, m) for r in rivals)]
    if freed:
        source, target = min(freed, key=lambda move: move[0] == move[1])
        start = "an unknown state" if source == _UNKNOWN else source
        witness = f"{machine.on_type}.{machine.on_field} goes from {start} to {target}"
        listed = ", ".join(f"{a} -> {b}" for a, b in freed)
        yield Loosening(
            rule, witness, [f"now legal: {listed}" if rivals else "the machine is gone"]
        )


def flaws(spec: Spec) -> Iterator[Flaw]:
    by_field = defaultdict(list)
    for rule in spec.rules:
        if isinstance(rule.body, StateMachine):
            by_field[rule.body[:2]].append(rule)
    for group in by_field.values():
        states = _states(spec, _machine(group[0]))
        legal = {m for m in product(states, states) if all(_permits(_machine(r), m) for r in group)}
        for rule in group:
            yield from _idle_lines(rule, group, states, legal)
        yield from _unreachable(group, states, legal)


def _idle_lines(
    rule: Rule, group: Sequence[Rule], states: Sequence[str], legal: set[_Move]
) -> Iterator[Flaw]:
    machine = _machine(rule)
    for number, line in reversed(list(enumerate(machine.transitions))):
        moves = [move for move in product(states, states) if _matches(line, move)]
        text = f"'{line.kind} transition {line.source} -> {line.target}' in {rule.block}"
        lines = machine.transitions
        others = lines[:number] + lines[number + 1 :]
        if line.kind == "allow" and legal.isdisjoint(moves):
            against = [r for r in group if not all(_permits(_machine(r), m) for m in moves)]
            causes = [rule, *(opposing for opposing in against if opposing is not rule)]
            yield Flaw("contradiction", f"{text} allows only what is denied", causes)
        elif any(other.kind == line.kind and _matches(other, line[1:]) for other in others):
            machine = machine._replace(transitions=others)
            yield Flaw("redundant_rule", f"{text} is covered by another of its lines", [rule])


def _unreachable(group: Sequence[Rule], states: Sequence[str], legal: set[_Move]) -> Iterator[Flaw]:
    """The language names no initial state, so it is taken to be the enum's first."""
    reached = list(states[:1])
    for state in reached:
        reached += [later for later in states if (state, later) in legal and later not in reached]
    machine = _machine(group[0])
    for state in (later for later in states if later not in reached):
        field = f"{machine.on_type}.{machine.on_field}"
        message = f"No legal transitions lead {field} from its first state {states[0]} to {state}"
        causes = [r for r in group if not all(_permits(_machine(r), (s, state)) for s in reached)]
        yield Flaw("unreachable_state", message, causes)


def _permits(machine: StateMachine, move: _Move) -> bool:
    effects = {line.kind for line in machine.transitions if _matches(line, move)}
    has_allows = any(line.kind == "allow" for line in machine.transitions)
    return "deny" not in effects and (bool(effects) or not has_allows)


def _matches(line: Transition, move: _Move) -> bool:
    return line.source in ("*", move[0]) and line.target in ("*", move[1])


def _states(spec: Spec, machine: StateMachine) -> list[str]:
    return states_of(spec, machine.on_type, machine.on_field)


def _machine(rule: Rule) -> StateMachine:
    assert isinstance(rule.body, StateMachine)
    return rule.body
