"""Where a set of symbols may stand."""

from archproof.model.refs import family_of
from archproof.spec.checks.scope import Declarations
from archproof.spec.declarations import SymbolSet, selectors_behind
from archproof.spec.problems import Problems
from archproof.spec.rules import LABEL_KINDS, MAP_KINDS, PATTERN_KINDS, Independent, Selector
from archproof.spec.syntax import WrittenRule
from archproof.spec.tokens import quoted


def check_symbol_rule(written: WrittenRule, scope: Declarations, problems: Problems) -> None:
    body, first = written.rule.body, written.selectors[0]
    is_alone = isinstance(body, Independent) and len(set(body.members)) == 1
    if is_alone and first.selector.name in scope.symbols:
        message = f"'independent' needs two members, but has only {quoted(first.selector)}"
        problems.error(first.name, message, "a set of symbols is one member; add another")
    for use in (*written.selectors, *written.exceptions):
        selector = use.selector.parts[0]
        if selector.name in scope.symbols and selector.by == "name":
            if not written.rule.traits.takes_symbols:
                message = f"{use.name} is a set of symbols, which this kind of rule does not take"
                hint = "such sets go in 'deny flow', 'layers', 'independent' and 'only'"
                problems.error(use.name, message, hint)
        elif problem := _problem(selector, scope):
            problems.error(use.name, problem)


def check_symbol_sets(scope: Declarations, problems: Problems) -> None:
    for declaration in scope.declarations:
        if isinstance(declared := declaration.value, SymbolSet):
            behind = selectors_behind(declared.selectors, scope.symbols)
            if Selector(declared.name) in behind:
                problems.error(declaration.name, f"symbols {declaration.name} refers to itself")
            for part in (part for whole in declared.selectors for part in whole.parts):
                if problem := _problem(part, scope):
                    problems.error(declaration.name, problem)


def _problem(selector: Selector, scope: Declarations) -> str | None:
    is_infrastructure = scope.keyword_of(family_of(selector.name)) in ("node", "resource")
    if selector.by in (*MAP_KINDS, "resource") or (selector.by == "name" and is_infrastructure):
        return f"{quoted(selector)} has no symbols, so it cannot stand beside any"
    if selector.by in PATTERN_KINDS:
        return f"{quoted(selector)} cannot stand beside symbols. Name a component"
    is_unmatched = selector.by in LABEL_KINDS and not scope.components_of(selector)
    if is_unmatched and not scope.may_lack("component"):
        return f"no component has the {selector.by} {quoted(selector.name)}"
    return None
