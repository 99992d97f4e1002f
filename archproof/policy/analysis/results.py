"""What the analyses of a spec report."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from archproof.policy.analysis.steps import WitnessStep
from archproof.spec.rules import Rule

BUDGET = 200_000_000  # in Z3's resource units, for one whole analysis
PER_QUESTION = 30_000_000
OUT_OF_BUDGET = "Z3 could not decide this within its resource limit"

FlawKind = Literal[
    "contradiction", "redundant_rule", "never_broken", "unreachable_state", "empty_component"
]


class Flaw(NamedTuple):
    kind: FlawKind
    message: str
    rules: Sequence[Rule]  # the one that it is about, then those that cause it


class Loosening(NamedTuple):
    """Code that the old spec refuses, and the new one accepts."""

    rule: Rule | None  # of the old spec
    witness: str
    causes: Sequence[str]
    steps: Sequence[WitnessStep] = ()


class Open(NamedTuple):
    """A question that was not answered."""

    rule: Rule | None
    reason: str


def follows_from(rule: Rule, causes: Sequence[Rule]) -> Flaw:
    return Flaw("redundant_rule", f"{cited(rule)} follows from {cited(*causes)}", [rule, *causes])


def cited(*rules: Rule) -> str:
    return " and ".join(f"'{rule.text}' ({rule.block})" for rule in rules)
