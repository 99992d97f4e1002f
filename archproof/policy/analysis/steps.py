"""The kinds of dependency that a witness is made of, and which of them a rule sees."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

from archproof.policy.analysis.universe import WitnessPlace
from archproof.spec.rules import IgnoredImport, Rule

# In a path of `reexport` steps, the first file imports a name, and the next ones pass it on.
Kind = Literal["import", "type_import", "call", "message", "reexport", "type_reexport", "access"]
Kinds = frozenset[Kind]

PLAINEST_FIRST: tuple[Kind, ...] = get_args(Kind)
FLOWS: Kinds = frozenset(PLAINEST_FIRST)
REEXPORTS: Kinds = frozenset(["reexport", "type_reexport"])
IMPORTS: Kinds = REEXPORTS.union(["import", "type_import"])
TYPE_ONLY: Kinds = frozenset(["type_import", "type_reexport"])
_VERBS = {"call": "calls", "message": "sends a message to", "access": "uses"}


class WitnessStep(NamedTuple):
    """One dependency."""

    file: WitnessPlace
    target: WitnessPlace
    kind: Kind = "import"


def described(steps: Sequence[WitnessStep]) -> str:
    clauses = []
    for number, (file, target, kind) in enumerate(steps):
        verb = _VERBS.get(kind, "imports")
        if kind in REEXPORTS:
            verb = "re-exports it from" if number else "imports a name from"
        clauses.append(f"{file} {verb} {target}{' for types only' if kind in TYPE_ONLY else ''}")
    return ", and ".join(clauses)


def ignored_kinds(rule: Rule) -> dict[Kind, str]:
    """Returns each kind that the rule skips, with what people call it."""
    ignored: dict[Kind, str] = {}
    if rule.ignore_type_only:
        ignored |= dict.fromkeys(TYPE_ONLY, "type-only imports")
    if rule.ignore_messages:
        ignored["message"] = "messages"
    if rule.ignore_calls:
        ignored["call"] = "calls"
    return ignored


def ignored_beyond(rule: Rule, other: Rule) -> list[IgnoredImport]:
    """Returns the `ignore import` lines that `rule` has and `other` lacks.

    Globs are compared as text.
    """
    known = {str(line) for line in other.ignored_imports}
    return [line for line in rule.ignored_imports if str(line) not in known]
