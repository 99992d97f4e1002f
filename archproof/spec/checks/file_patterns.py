"""Where a rule may name files or packages by a pattern."""

from archproof.formats.path_patterns import groups_in, groups_used, is_regex
from archproof.spec import rules
from archproof.spec.problems import Problems
from archproof.spec.rules import PATTERN_KINDS, Rule, Selector
from archproof.spec.syntax import WrittenRule


def check_patterns(written: WrittenRule, problems: Problems) -> bool:
    """Returns whether they are all in order."""
    faults = [(use, _fault(written.rule, use.selector)) for use in written.selectors]
    for use, fault in faults:
        if fault:
            problems.error(use.name, *fault)
    return not any(fault for _, fault in faults)


def _fault(rule: Rule, selector: Selector) -> tuple[str, str] | None:
    """Returns a message and a hint."""
    if not selector.has_patterns:
        return None
    if rule.traits.reads != "files":
        hint = "name a component, or write 'deny import' for a rule on files"
        return "this rule takes no pattern of files or packages", hint
    body, is_source = rule.body, selector in rule.sources
    if selector.by == "package" and (is_source or not isinstance(body, rules.DenyImport)):
        return "a package cannot stand here", "it can be the target of 'deny import'"
    kinds = {"package"} if selector.by == "package" else {"files"}
    kinds |= {"package"} if isinstance(body, rules.DenyPackageEntry) else set()
    for part in selector.exceptions:
        if part.by not in kinds and (selector.by in PATTERN_KINDS or part.by in PATTERN_KINDS):
            hint = "take files out of files, and packages out of packages"
            return f"{part} is no possible exception to {selector.parts[0]}", hint
    source = rule.sources[0].name
    # A folder may really be called `$1`, so a glob refers to groups only if there are some.
    patterns = (p.name for p in selector.parts if is_regex(p.name) or groups_in(source))
    if (used := max(map(groups_used, patterns), default=0)) > (
        0 if is_source else groups_in(source)
    ):
        return f"${used} is no group of the source", "only a target can refer to one"
    return None
