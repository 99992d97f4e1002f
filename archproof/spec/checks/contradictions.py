"""Pairs of value rules that no value can satisfy, such as `n > 5` and `n < 2`."""

import math
import operator
from collections.abc import Callable, Iterable

from archproof.spec import rules
from archproof.spec.checks.fields import step_into
from archproof.spec.checks.scope import Declarations
from archproof.spec.declarations import FieldType
from archproof.spec.problems import Problems
from archproof.spec.rules import Comparison, Rule
from archproof.spec.syntax import WrittenRule
from archproof.spec.tokens import quoted

_HOLDS: dict[str, Callable[[float, float], bool]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_ALWAYS = ()


def warn_of_contradictions(
    written: Iterable[WrittenRule], scope: Declarations, problems: Problems
) -> None:
    seen: dict[tuple[str, ...], list[tuple[Rule, Comparison, tuple[str, ...]]]] = {}
    for rule, whole, *_ in written:
        body = rule.body
        occasion: tuple[str, ...]
        if isinstance(body, rules.RequireValue):
            occasion = ("when", str(body.when)) if body.when else _ALWAYS
        elif isinstance(body, rules.RequireBefore | rules.EnsureAfter):
            occasion = (rule.kind, body.operation)
        else:
            continue
        demand = body.requirement
        earlier = seen.setdefault((demand.subject, *demand.path), [])
        integral = _is_integral(demand, scope)
        for other, other_demand, other_occasion in earlier:
            together = occasion == other_occasion or _ALWAYS in (occasion, other_occasion)
            if together and _exclude_each_other(demand, other_demand, integral):
                place = f"{other.span.file}:{other.span.line}"
                message = f"{quoted(demand)} contradicts {quoted(other_demand)} at {place}"
                problems.warning(whole, message)
                break
        earlier.append((rule, demand, occasion))


def _is_integral(comparison: Comparison, scope: Declarations) -> bool:
    types = [FieldType(comparison.subject)]
    for field in comparison.path:
        types = step_into(scope.data_types, types, field)
    return types == [FieldType("Int")]


def _exclude_each_other(one: Comparison, other: Comparison, integral: bool) -> bool:
    first, second = _number(one), _number(other)
    if first is None or second is None:
        relations = {one.relation, other.relation}
        return relations == ({"==", "!="} if one.value == other.value else {"=="})
    # If any value satisfies both, one at or next to a bound does.
    candidates = [
        candidate
        for bound in (first, second)
        for candidate in (
            (math.floor(bound) - 1, math.floor(bound), math.floor(bound) + 1)
            if integral
            else (math.nextafter(bound, -math.inf), bound, math.nextafter(bound, math.inf))
        )
    ]
    return not any(
        _HOLDS[one.relation](candidate, first) and _HOLDS[other.relation](candidate, second)
        for candidate in candidates
    )


def _number(comparison: Comparison) -> float | None:
    literal = comparison.literal
    return None if isinstance(literal, str | bool) else literal
