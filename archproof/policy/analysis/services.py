"""Compares rules on services. No spec says which services exist, so only their text is compared."""

from collections.abc import Iterator, Sequence

from archproof.policy.analysis.results import Flaw, Loosening, Open, follows_from
from archproof.spec import rules
from archproof.spec.declarations import Spec
from archproof.spec.rules import Rule, Selector

_OWN_SUBJECT = ("DenyShared", "OnlyExposed")  # no other kind of rule says anything about theirs


def compare(rule: Rule, new: Spec) -> Iterator[Loosening | Open]:
    rivals = [other for other in _on_services(new) if _subject(other) == _subject(rule)]
    if any(_implies(rival, rule) for rival in rivals):
        return
    if all(_implies(rule, rival) for rival in rivals):
        cause = "the rule was weakened" if rivals else "the rule was removed, or only warns"
        yield Loosening(rule, f"services break '{rule.text}'", [cause])
    else:
        yield Open(rule, "whether other rules forbid as much depends on which services exist")


def compare_selections(old: Spec, new: Spec) -> Iterator[Loosening]:
    for url in sorted({r.url for r in old.repo_patterns} - {r.url for r in new.repo_patterns}):
        witness = f"a new repository that matches {url} breaks a rule"
        yield Loosening(None, witness, ["the pattern was removed or changed"])


def redundant(spec: Spec) -> Iterator[Flaw]:
    """Of two rules that say the same, the later one is reported."""
    kept = _on_services(spec)
    for rule in reversed([rule for rule in kept if rule.level == "services"]):
        if cause := next((r for r in kept if r is not rule and _implies(r, rule)), None):
            kept = [other for other in kept if other is not rule]
            yield follows_from(rule, [cause])


def _on_services(spec: Spec) -> list[Rule]:
    return [rule for rule in spec.rules if rule.level != "components"]


def _subject(rule: Rule) -> str:
    return rule.kind if rule.kind in _OWN_SUBJECT else "flows"


def _implies(strong: Rule, weak: Rule) -> bool:
    """Whether every system that breaks `weak` is certain to break `strong`."""
    if strong.ignore_calls > weak.ignore_calls or strong.ignore_messages > weak.ignore_messages:
        return False
    match strong.body, weak.body:
        case (rules.DenyReach() as wide, rules.DenyFlow() | rules.DenyReach() as narrow):
            return all(map(_covers, wide, narrow))
        case (rules.DenyFlow() as direct, rules.DenyFlow() as narrow):
            return all(map(_covers, direct, narrow))
        case (rules.MaxHops(limit, source), rules.MaxHops(weaker_limit, narrower)):
            return limit <= weaker_limit and _covers(source, narrower)
        case (rules.DenyShared(store, among), rules.DenyShared(weaker_store, fewer)):
            return store in ("datastore", weaker_store) and _cover(among, fewer)
        case (rules.DenyCycle(among), rules.DenyCycle(fewer)):
            return _cover(among, fewer)
        case (rules.Independent(among), rules.Independent(fewer)):
            return _cover(among, fewer)
        case (rules.OnlyExposed(allowed), rules.OnlyExposed(more)):
            return _cover(more, allowed)
    return strong.kind == weak.kind and strong.body == weak.body


def _cover(wide: Sequence[Selector], narrow: Sequence[Selector]) -> bool:
    return all(any(_covers(other, selector) for other in wide) for selector in narrow)


def _covers(wide: Selector, narrow: Selector) -> bool:
    """`service *` does not cover `service "zipkin"`, since only that sees the platform's edges."""
    return wide[:2] == narrow[:2] and set(wide.exceptions) <= set(narrow.exceptions)
