"""Why a rule on services could not be checked, and what could hide a violation of it."""

from collections.abc import Iterator, Sequence
from itertools import islice

from archproof.model.errors import did_you_mean
from archproof.model.facts import CALL_KINDS, CONNECTION_KINDS, DEPENDENCY_KINDS, TABLE_KINDS
from archproof.model.services import Doubts, MapNode
from archproof.model.text import counted
from archproof.model.violations import RuleNote
from archproof.policy.findings import Outcome, Unjudged
from archproof.policy.service_view import ServiceView, selects
from archproof.spec import rules
from archproof.spec.rules import LABEL_KINDS, Rule, Selector, selectors_of

_NAMES_SHOWN = 8
_NAMES_COMPARED = 500
_WHERE_LABELS_COME_FROM = {
    "tag": "A service's tags come from Backstage's catalog-info.yaml",
    "owner": "A service's owner comes from Backstage's catalog-info.yaml, or else CODEOWNERS",
}


def unmatched_selectors(rule: Rule, view: ServiceView) -> Iterator[Unjudged | RuleNote]:
    """A misspelt or renamed service must not read as one that breaks no rule."""

    def has_service(selector: Selector) -> bool:
        nodes = view.map.everyone(selector.name if selector.by == "service" else None)
        return any(selects(selector, _as_selected_by(rule, node)) for node in nodes)

    def has_component(selector: Selector) -> bool:
        return rule.level == "both" and (rule.is_optional or bool(select(selector)))

    select = view.reader.entities.select
    needed = list(dict.fromkeys(_needed_selectors(rule)))
    if all(map(has_component, needed)):
        return
    lacking = [selector for selector in needed if not has_service(selector)]
    unmatched = [selector for selector in lacking if not has_component(selector)]
    if lacking and view.reader.graph.links.hides_repositories:
        # The check of all repositories, which a pass needs too, tells whether it is a mistake.
        yield RuleNote(rule.id, f"'{lacking[0]}' matches no service that this token may see")
        return
    for selector in unmatched:
        reason = f"'{selector}' matches no service{' and no component' * (rule.level == 'both')}"
        yield Unjudged(f"{rule.citation}, {reason}. {_cause(selector, view)}")
    if lacking and not unmatched and not isinstance(rule.body, rules.Layers | rules.Only):
        only_services = next(selector for selector in needed if not has_component(selector))
        reason = f"'{lacking[0]}' matches only components, and '{only_services}' only services"
        yield Unjudged(f"{rule.citation}, {reason}. No flow joins a component to a service")


def _as_selected_by(rule: Rule, node: MapNode) -> MapNode:
    """To a deployment file, a database that publishes a port is a service like any other."""
    return node._replace(kind="service") if isinstance(rule.body, rules.OnlyExposed) else node


def _needed_selectors(rule: Rule) -> Iterator[Selector]:
    """Leaves out the hosts and stores, since the rule may be there so that nothing uses them.

    An exception that matches nothing makes a ban stricter, but it makes an allow-list wider.
    """
    permitted = rule.traits.permitted(rule.body)
    for selector in selectors_of(rule.body):
        parts = (selector, *(selector.exceptions if selector in permitted else ()))
        yield from (part for part in parts if part.by in ("service", "all", *LABEL_KINDS))


def _cause(selector: Selector, view: ServiceView) -> str:
    nodes = list(islice(view.map.everyone(), _NAMES_COMPARED))
    services = [node for node in nodes if node.kind == "service"]
    if not services:
        return "Neither this repository nor an indexed one of its system has any service"
    if any(selects(selector.parts[0], node) for node in services):
        return "Its exceptions leave none"
    for node in nodes if selector.by == "service" else ():
        if selects(selector, node._replace(kind="service")):
            return f'That is a {node.kind}: write {node.kind} "{node.name}"'
    known = {
        "tag": {tag for node in services for tag in node.tags},
        "owner": {owner for node in services for owner in node.owners},
    }.get(selector.by, {node.name for node in services})
    if not known:
        return _WHERE_LABELS_COME_FROM[selector.by]
    listed = ", ".join(sorted(known)[:_NAMES_SHOWN]) + (" and more" * (len(known) > _NAMES_SHOWN))
    hint = did_you_mean(selector.name, known) or f"there are {listed}"
    return f"Index its repository, or correct the name ({hint})"


def doubts_about(rule: Rule, view: ServiceView) -> Outcome:
    """Comes after the judge, since it is about the services whose edges that asked for."""
    body, service_map = rule.body, view.map
    if isinstance(body, rules.OnlyExposed):
        yield from (
            gap for node in view.nodes.values() for gap in service_map.deployment_gaps(node)
        )
        yield from service_map.deployment_gaps(MapNode("", "service", "", ""))
        if stale := _stale(view):
            yield RuleNote(rule.id, "; ".join(stale))
        return
    judged = list(view.services.values())
    if not isinstance(body, rules.DenyShared):
        judged = [service for service in judged if service.label in view.flows().links]
    doubts = [service_map.doubts(service) for service in judged]
    sees_stores = isinstance(body, rules.DenyShared) or "store" in view.flow_kinds
    sees_calls = not isinstance(body, rules.DenyShared) and not rule.ignore_calls
    kinds = DEPENDENCY_KINDS | CONNECTION_KINDS | TABLE_KINDS
    kinds |= CALL_KINDS if sees_calls else frozenset()
    for service in judged or service_map.at_hand()[:1]:
        yield from service_map.deployment_gaps(service)
    for service, doubt in zip(judged, doubts, strict=True):
        view.reader.searched.update(service_map.own_files(service))
        yield from (gap for gap in doubt.gaps if gap.could_hide(kinds))
    yield from _unread_sources(rule, judged, doubts)
    unknown: list[tuple[str, Sequence[str]]] = []
    if sees_calls:
        unknown.append(("call", [place for doubt in doubts for place in doubt.unknown_calls]))
    if isinstance(body, rules.DenyShared) and body.store == "table":
        unknown.append(("table access", [p for doubt in doubts for p in doubt.unknown_tables]))
    elif sees_stores:
        unknown.append(("connection", [p for doubt in doubts for p in doubt.unknown_stores]))
    reasons = [
        f"the target of {counted(len(set(places)), noun, f'{noun}es' if noun[-1] == 's' else None)}"
        f" is unknown, as at {min(places)}"
        for noun, places in unknown
        if places
    ]
    if judged:
        reasons += _stale(view)
    if reasons:
        yield RuleNote(rule.id, "; ".join(reasons))


def _stale(view: ServiceView) -> list[str]:
    return [f"'{name}' {why}" for name, why in view.map.stale_repositories().items()]


def _unread_sources(
    rule: Rule, services: Sequence[MapNode], doubts: Sequence[Doubts]
) -> Iterator[Unjudged]:
    for selector in rule.sources if rule.level == "services" else ():
        pairs = zip(services, doubts, strict=True)
        selected = {node.label: doubt.is_unread for node, doubt in pairs if selects(selector, node)}
        if selected and all(selected.values()):
            reason = f"'{min(selected)}' has no file that archproof can read"
            yield Unjudged(f"{rule.citation}, {reason}. Take it out of the rule with 'except'")
