"""Compares rules on symbols. No spec says which symbols exist, so only their text is compared."""

from collections.abc import Iterator

from archproof.policy.analysis.results import Loosening, Open
from archproof.spec.declarations import Spec, selectors_behind
from archproof.spec.rules import Rule, Selector, selectors_of


def components_behind(rule: Rule, spec: Spec) -> list[Selector]:
    behind = selectors_behind(selectors_of(rule.body), spec.symbols)
    return [part for part in behind if part.by != "name" or part.name not in spec.symbols]


def compare(rule: Rule, old: Spec, new: Spec) -> Iterator[Loosening | Open]:
    """Yields nothing if `new` has the same rule on the same sets. Components are not compared."""
    rivals = [other for other in new.rules if other.traits.is_on_dependencies or other.on_symbols]
    twins = [other for other in rivals if other.on_symbols and _is_as_strict(other, rule)]
    if not twins:
        if rivals:
            yield Open(rule, "whether other rules forbid as much depends on which symbols exist")
        else:
            yield Loosening(
                rule, f"code breaks '{rule.text}'", ["the rule was removed, or only warns"]
            )
        return
    required = selectors_behind(rule.required_selectors, old.symbols, with_exceptions=False)
    for part in selectors_behind(selectors_of(rule.body), old.symbols):
        before, after = old.symbols.get(part.name), new.symbols.get(part.name)
        if part.by != "name" or before is after:
            continue
        if not (before and after and set(before.keys) == set(after.keys)):
            yield Open(rule, f"{part.name} changed, and what it selects depends on the code")
        elif after.optional and not before.optional and part in required:
            yield Loosening(
                rule, f"{part.name} matches no symbol", [f"{part.name} is now optional"]
            )


def _is_as_strict(other: Rule, rule: Rule) -> bool:
    ignored = [{str(line) for line in each.ignored_imports} for each in (other, rule)]
    is_same = other.kind == rule.kind and other.body == rule.body
    return is_same and other.ignore_type_only <= rule.ignore_type_only and ignored[0] <= ignored[1]
