"""Rules whose names all exist, but that cannot mean what their author wanted."""

from archproof.model.refs import member_of
from archproof.spec import rules
from archproof.spec.checks.scope import Declarations
from archproof.spec.problems import Problems
from archproof.spec.rules import LABEL_KINDS, MAP_KINDS, Level, RuleBody, Selector
from archproof.spec.syntax import WrittenRule
from archproof.spec.tokens import quoted


def with_level(written: WrittenRule, scope: Declarations) -> WrittenRule:
    """Decides from its selectors whether a rule is about components, services or both."""
    rule, uses = written.rule, (*written.selectors, *written.exceptions)
    kinds = {use.selector.by for use in uses}
    names = (use.selector.name for use in uses if use.selector.by == "name")
    if rule.traits.reads == "symbols" or not scope.symbols.keys().isdisjoint(names):
        return written._replace(rule=rule._replace(on_symbols=True))
    if not rule.traits.takes_services:
        return written
    level: Level = "components"
    if rule.traits.reads == "services" or not kinds.isdisjoint(MAP_KINDS):
        level = "services"
    elif kinds and kinds.issubset(LABEL_KINDS):
        is_carried = any(scope.components_of(use.selector.parts[0]) for use in written.selectors)
        level = "both" if is_carried else "services"
    return written._replace(rule=rule._replace(level=level))


def is_idle(written: WrittenRule, scope: Declarations) -> bool:
    """`independent … by import_chain` pairs each member with itself, which only a group needs."""
    rule = written.rule
    if not (isinstance(rule.body, rules.DenyImportChain) and rule.text.startswith("independent")):
        return False
    return _is_same(rule.body.source, rule.body.target, scope)


def check_rule(written: WrittenRule, scope: Declarations, problems: Problems) -> None:
    if any(use.selector.has_patterns for use in written.selectors):
        from archproof.spec.checks.file_patterns import check_patterns

        if not check_patterns(written, problems):
            return
    if written.rule.on_symbols:
        from archproof.spec.checks.symbol_sets import check_symbol_rule

        check_symbol_rule(written, scope, problems)
        return
    if written.rule.level == "services":
        _check_on_services(written, problems)
        return
    if written.rule.level == "components":
        _check_on_components(written, scope, problems)
    body = written.rule.body
    match body:
        case rules.Layers():
            _check_tiers(body, written, scope, problems)
        case rules.Independent():
            _check_member_count("independent", written, scope, problems)
        case rules.DenyCycle() if body.among:
            _check_member_count("deny cycle among", written, scope, problems)
        case rules.RequirePublic():
            _check_declares_public(written, scope, problems)
        case rules.RequireContractImplementedBy():
            _check_implements(body.contract, written, scope, problems)
        case rules.RequireFlowVia(source, target, via) if any(
            _is_same(via, end, scope) for end in (source, target)
        ):
            message = f"every path breaks this rule: {quoted(via)} is one of its own ends"
            problems.warning(written.whole, message)
    if written.rule.level == "components" and (reason := _why_never_broken(body, scope)):
        problems.warning(written.whole, f"this rule can never be broken: {reason}")


def _check_on_services(written: WrittenRule, problems: Problems) -> None:
    rule = written.rule
    for use in (*written.selectors, *written.exceptions):
        if use.selector.by not in (*MAP_KINDS, *LABEL_KINDS, "all"):
            message = f"{quoted(use.selector.parts[0])} is declared, but this rule is on services"
            hint = 'components and services have separate flows; write service "<name>"'
            problems.error(use.name, message, hint)
    starts = (
        *rule.sources,
        *([rule.body.via] if isinstance(rule.body, rules.RequireFlowVia) else ()),
    )
    for use in written.selectors:
        is_service = use.selector.by == "service" or use.selector.by not in MAP_KINDS
        if use.selector in starts and not is_service:
            message = f"flows start only at services, and {quoted(use.selector)} selects none"
            problems.error(use.name, message)
    if isinstance(rule.body, rules.MaxHops) and rule.ignore_calls:
        problems.warning(written.whole, "this rule can never be broken: its block ignores calls")


def _check_on_components(written: WrittenRule, scope: Declarations, problems: Problems) -> None:
    """`names` has checked the selectors that name a declaration, a role or a layer."""
    for use in (*written.selectors, *written.exceptions):
        selector = use.selector.parts[0]
        if selector.by in MAP_KINDS:
            message = f"{quoted(selector)} is part of the system map, which this rule does not read"
            problems.error(use.name, message, "name a component")
        elif scope.may_lack("component"):
            continue
        elif selector.by in LABEL_KINDS and not scope.components:
            message = f"this rule is on components, and none has the {selector.by} {use.name}"
            problems.error(use.name, message, "for all services, write 'service *' and not '*'")
        elif scope.components_of(selector) and not scope.components_of(use.selector):
            problems.error(use.name, f"{quoted(use.selector)} leaves no component")


def _check_tiers(
    body: rules.Layers, written: WrittenRule, scope: Declarations, problems: Problems
) -> None:
    # By component, then by what was placed: the component itself, or one member of its family.
    placed: dict[str, dict[str, int]] = {}
    tiers = [number for number, tier in enumerate(body.tiers) for _ in tier]
    for tier, use in zip(tiers, written.selectors, strict=True):
        if any(part.by == "name" and member_of(part.name) for part in use.selector.exceptions):
            continue  # only the tree knows which members are left
        for component in scope.components_of(use.selector):
            name = use.selector.name if use.selector.by == "name" else component.name
            earlier = placed.setdefault(component.name, {})
            overlapping = earlier if name == component.name else (name, component.name)
            twice = [other for other in overlapping if earlier.get(other, tier) != tier]
            if twice:
                problems.error(use.name, f"{quoted(max(name, twice[0]))} is in two tiers")
            earlier.setdefault(name, tier)


def _check_member_count(
    words: str, written: WrittenRule, scope: Declarations, problems: Problems
) -> None:
    first = written.selectors[0]
    alone = all(use.selector == first.selector for use in written.selectors)
    if alone and first.selector.by == "name" and _the_one_component(first.selector, scope):
        message = f"'{words}' needs two members, but has only {quoted(first.selector)}"
        hint = "add another, or name an 'each' family, a role or a layer"
        problems.error(first.name, message, hint)


def _check_declares_public(written: WrittenRule, scope: Declarations, problems: Problems) -> None:
    (use,) = written.selectors
    for component in scope.components_of(use.selector):
        if not component.public and ("component", component.name) not in scope.broken:
            message = f"component {quoted(component.name)} declares no 'public' files"
            problems.error(use.name, message, 'add public: "<glob>" to it')


def _check_implements(
    contract: str, written: WrittenRule, scope: Declarations, problems: Problems
) -> None:
    (use,) = written.selectors
    for component in scope.components_of(use.selector):
        in_doubt = ("component", component.name) in scope.broken or any(
            name not in scope.contracts for name in (contract, *component.implements)
        )
        if contract not in component.implements and not in_doubt:
            message = f"component {use.name} does not implement {quoted(contract)}"
            problems.error(use.name, message, f"add 'implements: {contract}' to it")


def _why_never_broken(body: RuleBody, scope: Declarations) -> str | None:
    if isinstance(body, rules.DenyFlow | rules.DenyReach | rules.RequireFlowVia):
        if not scope.components_of(body.source):
            return f"flows start only at components, and {quoted(body.source)} is not one"
        if isinstance(body, rules.DenyFlow) and _is_same(body.source, body.target, scope):
            return "a component has no flow to itself"
    elif isinstance(body, rules.DenyDataFlow | rules.RequireDataFlowVia):
        if not any(body.data in component.handles for component in scope.components.values()):
            return f"no component handles {quoted(body.data)}"
    elif isinstance(body, rules.RequireTouched):
        if _is_same(body.required, body.trigger, scope):
            return "it requires the very component that triggers it"
    elif isinstance(body, rules.Independent | rules.DenyCycle):
        members = rules.selectors_of(body)
        if members and all(_is_same(members[0], member, scope) for member in members):
            return "it selects only one component"
    return None


def _is_same(one: Selector, other: Selector, scope: Declarations) -> bool:
    name = _the_one_component(one, scope)
    return name is not None and name == _the_one_component(other, scope)


def _the_one_component(selector: Selector, scope: Declarations) -> str | None:
    """The name of what a selector stands for, if that is certain to be a single component."""
    components = scope.components_of(selector)
    if len(components) != 1:
        return None
    if selector.by == "name" and selector.name != components[0].name:
        return selector.name
    return components[0].name if components[0].paths and not components[0].each else None
