"""The part of a central spec that a caller sees who may not read the central repository.

It holds the components of the caller's repositories, their contracts, and the rules that their
code can break. Of other repositories it holds only the names of the components that those need.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from itertools import count

from archproof.graph.ownership import lives_here
from archproof.model.errors import Diagnostic, Span
from archproof.model.services import MapNode
from archproof.policy.service_view import selects
from archproof.spec.declarations import (
    Component,
    Inert,
    Repo,
    Spec,
    may_have_symbols,
    selectors_behind,
)
from archproof.spec.entities import declarations_for, names_of_owner
from archproof.spec.rules import Rule, Selector, selectors_of

# It stands for every hidden repository, and reads well in "'Billing' lives in …".
ELSEWHERE = "another repository"
_PLACEHOLDER = "HiddenComponents"
_NOTICE = "this token sees only the part of the central spec that concerns its repositories"


def excerpt(
    spec: Spec, repo_names: Set[str], mentioned: Set[str], services: Sequence[MapNode]
) -> Spec:
    """Cuts the spec down. The digest stays the same, since snapshots are found by it.

    `repo_names` are those of the visible repositories. `mentioned` are the words that queries,
    custom rules and drivers may use as names. `services` run in those repositories.
    """
    own = {n: c for n, c in spec.components.items() if lives_here(spec, c, repo_names)}
    kept = [rule for rule in spec.rules if _can_be_broken_by(own, services, rule, spec)]
    behind = selectors_behind((s for rule in kept for s in selectors_of(rule.body)), spec.symbols)
    words = words_in([*(rule.text for rule in kept), *map(str, behind)]) | mentioned
    consumed = {name for component in own.values() for name in component.consumes}
    used = words.union(consumed, *(component.implements for component in own.values()))
    contracts = {name: contract for name, contract in spec.contracts.items() if name in used}

    span = Span(spec.files[0], 0, 0, 1, 1)
    hidden = [component for component in spec.components.values() if component.name not in own]
    named = {
        component.name: _masked(component, component.name, span, words, contracts.keys())
        for component in hidden
        if component.name in words or not consumed.isdisjoint(component.implements)
    }
    unnamed = (component for component in hidden if component.name not in named)
    placeholders = _placeholders(unnamed, spec, span, words)
    components = {**own, **named, **{placeholder.name: placeholder for placeholder in placeholders}}
    repos = {**spec.repos, ELSEWHERE: Repo(ELSEWHERE, ELSEWHERE, span)}
    homes = {component.repo for component in components.values()}

    inert = [e if e.keyword == "plugin" else Inert(e.keyword, "hidden", span) for e in spec.inert]
    kept_ids = {rule.id for rule in kept}
    dropped = (rule for rule in spec.rules if rule.id not in kept_ids)
    if not (own or kept) or any(_can_involve(own, services, rule, spec) for rule in dropped):
        inert.append(Inert("hidden", "hidden", span))
    return spec._replace(
        components=components,
        repos={name: repo for name, repo in repos.items() if name in homes},
        repo_patterns=(),
        contracts=contracts,
        rules=tuple(kept),
        symbols={name: one for name, one in spec.symbols.items() if Selector(name) in behind},
        inert=tuple(dict.fromkeys(inert)),
        warnings=(Diagnostic(_NOTICE, span, ""),),  # the compiler's may quote any rule
    )


def words_in(texts: Iterable[str]) -> set[str]:
    return {word for text in texts for word in re.findall(r"\w+", text)}


def _can_be_broken_by(
    own: Mapping[str, Component], services: Sequence[MapNode], rule: Rule, spec: Spec
) -> bool:
    if rule.level != "components":
        if not rule.offenders or _selects_any(rule.offenders, services):
            return True
        return rule.level == "both" and not _selected(rule.offenders, spec).isdisjoint(own)
    data = {name for component in own.values() for name in component.handles}
    places = {spec.data_types[name].jurisdiction for name in data} - {None}
    # A rule on data starts at whoever handles that data.
    if (
        getattr(rule.body, "data", None) in data
        or getattr(rule.body, "jurisdiction", None) in places
    ):
        return True
    if rule.on_symbols:
        return any(
            may_have_symbols(
                source, spec.symbols, lambda s: bool(own.keys() & _selected([s], spec))
            )
            for source in rule.sources
        )
    selected = _selected(rule.offenders, spec)
    return not selected or not selected.isdisjoint(own)


def _can_involve(
    own: Mapping[str, Component], services: Sequence[MapNode], rule: Rule, spec: Spec
) -> bool:
    """Tells whether a violation that starts in a hidden repository can reach `own`."""
    named = _selected(selectors_of(rule.body), spec)
    # A rule that lists the permitted flows forbids those to any other component.
    is_allow_list = rule.traits.is_on_flows and bool(rule.traits.permitted(rule.body))
    may_end_anywhere = rule.traits.reads == "paths" or is_allow_list
    is_on_own = rule.level != "components" and _selects_any(selectors_of(rule.body), services)
    return may_end_anywhere or is_on_own or not named.isdisjoint(own)


def _selects_any(selectors: Iterable[Selector], services: Sequence[MapNode]) -> bool:
    """A wildcard also stands for a service that is not indexed yet."""
    return any(
        selector.name == "*" or any(selects(selector, service) for service in services)
        for selector in selectors
    )


def _selected(selectors: Iterable[Selector], spec: Spec) -> set[str]:
    touched = (declarations_for(selector, spec.components) for selector in selectors)
    return {component.name for components in touched for component in components}


def _masked(
    component: Component, name: str, span: Span, words: Set[str], contracts: Set[str]
) -> Component:
    """Copies only what the remaining rules need. A field that is not listed here stays hidden."""
    return Component(
        name,
        span,
        paths=None if component.each else f"{name}/**",
        each=component.each and f"{name}/*",
        owner=component.owner and _if_mentioned(names_of_owner(component.owner), words, "hidden"),
        runs_on=component.runs_on,
        role=component.role if component.role in words else None,
        layer=component.layer if component.layer in words else None,
        repo=ELSEWHERE,
        implements=tuple(contract for contract in component.implements if contract in contracts),
        handles=component.handles,
        optional=component.optional,
        exclusive=component.exclusive,
        tags=tuple(tag for tag in component.tags if words_in([tag]) <= words),
    )


def _if_mentioned(names: Iterable[str], words: Set[str], otherwise: str) -> str:
    return next((name for name in names if words_in([name]) <= words), otherwise)


def _placeholders(
    hidden: Iterable[Component], spec: Spec, span: Span, words: Set[str]
) -> Iterator[Component]:
    """Makes one component for each group of hidden ones that the rules cannot tell apart.

    Without them, a rule on a role, a layer or a path would seem to have been checked in full.
    """
    alike: dict[Component, set[str]] = {}
    for component in hidden:
        masked = _masked(component, "", span, words, set())
        group = Component("", span, role=masked.role, layer=masked.layer, tags=masked.tags)
        group = group._replace(owner=masked.owner or "hidden")
        alike.setdefault(group, set()).update(component.handles)
    names = (f"{_PLACEHOLDER}{number if number > 1 else ''}" for number in count(1))
    free = (name for name in names if name not in spec.components)
    for name, (group, data) in zip(free, alike.items(), strict=False):
        yield _masked(group._replace(handles=tuple(sorted(data))), name, span, words, set())
