"""Judges a rule on the system map: chooses what to read, and which violations count here."""

import sys
from collections.abc import Callable, Iterator, Sequence
from typing import cast

from archproof.model.services import MapFact, MapNode
from archproof.model.text import counted
from archproof.model.violations import Advice, Notice
from archproof.policy.findings import Finding, Outcome
from archproof.policy.reader import View
from archproof.policy.rules import load_judge
from archproof.policy.service_doubts import doubts_about, unmatched_selectors
from archproof.policy.service_view import ServiceView, selects
from archproof.spec import rules
from archproof.spec.rules import EVERY_SERVICE, Rule

_ANY_LENGTH = sys.maxsize
_FILES_SUGGESTED = 10
# By the type of a violation: the class of its repair, and what to do.
_REMEDIES = {
    "cycle_violation": (
        "break_cycle",
        "Remove one step of the cycle. A service that only has to learn of a change can be given"
        " the data by its caller",
    ),
    "require_flow_violation": (
        "introduce_boundary_service",
        "Send the request through the required service",
    ),
    "depth_violation": (
        "move_dependency",
        "Shorten the chain: merge two steps, keep a copy of the data, or send a message in place"
        " of a call",
    ),
    "shared_store_violation": (
        "introduce_boundary_service",
        "Let one service keep the data, and have the others call it or keep their own copy",
    ),
    "exposure_violation": (
        "remove_dependency",
        "Remove the published port, the Ingress or the load balancer, and send requests through a"
        " service that may be exposed",
    ),
}
_REMOVE = (
    "remove_dependency",
    "Do without the dependency, or leave it to a service that may have it. If a setting gives its"
    " address, that may be what is wrong",
)


def judge(stated: Rule, component_view: View) -> Outcome:
    rule = stated._replace(level="services")
    view = ServiceView(rule, View.of(component_view.reader, rule, component_view.probable))
    yield from unmatched_selectors(stated, view)
    starts = {node.id: node for node in view.map.at_hand()}
    answers_for_all = _answers_for_all(rule, view)
    if answers_for_all:
        starts |= {node.id: node for node in view.map.everyone() if _is_source(rule, node)}
    _read(rule, view, list(starts.values()))
    if not answers_for_all and _holds_spec(view):
        _read_callers(rule, view)
    elsewhere = 0
    own_judge = cast(Callable[[Rule, ServiceView], Outcome], load_judge(rule.traits.judge or ""))
    for outcome in own_judge(rule, view):
        if not isinstance(outcome, Finding):
            yield outcome
        elif _takes_part(view.map.repo_id, outcome):
            yield _described(outcome, view)
        elif (answers_for_all or _is_about_own(outcome, view)) and not _judged_repositories(
            outcome, view
        ):
            yield _described(outcome, view)  # no other check would report it
        else:
            elsewhere += answers_for_all
    if elsewhere:
        message = f"{counted(elsewhere, 'violation')} of '{rule.text}' ({rule.block})"
        yield Notice("violations_elsewhere", f"Not counted: {message} in other repositories")
    yield from doubts_about(stated, view)


def _is_source(rule: Rule, node: MapNode) -> bool:
    if isinstance(rule.body, rules.OnlyExposed):
        return True
    return any(selects(selector, node) for selector in rule.sources or [EVERY_SERVICE])


def _holds_spec(view: ServiceView) -> bool:
    """Whether this is a check of all of the repository in which the spec lies."""
    return not (view.reader.request_scope or view.reader.graph.links.has_central_spec)


def _answers_for_all(rule: Rule, view: ServiceView) -> bool:
    """Whether the spec lies here, and the rule is meant for other repositories."""
    spec, own = view.reader.entities.spec, view.map.at_hand()
    if not _holds_spec(view):
        return False
    if isinstance(rule.body, rules.OnlyExposed):
        is_about_own = bool(own)
    else:
        sources = rule.sources or [EVERY_SERVICE]
        is_about_own = all(any(selects(source, node) for node in own) for source in sources)
    return bool(spec.repos or spec.repo_patterns) or not is_about_own


def _read(rule: Rule, view: ServiceView, starts: Sequence[MapNode]) -> None:
    """Reads every service that could share a violation with one of `starts`."""
    body, kinds = rule.body, view.flow_kinds
    if isinstance(body, rules.OnlyExposed):
        view.nodes |= {node.id: node for node in (*starts, *view.map.behind_ingress())}
    elif isinstance(body, rules.DenyShared):
        kind = "table" if body.store == "table" else "store"
        view.walk((node for node in starts if _is_source(rule, node)), [kind], 1)
        using = {edge.source.id: edge.source for edge in view.edges}.values()
        used = (edge.target for service in using for edge in view.map.leaving(service))
        users = view.map.users_of([node for node in used if node.kind == "datastore"])
        view.walk((user for user in users if _is_source(rule, user)), [kind], 1)
    elif isinstance(body, rules.MaxHops):
        view.walk(starts, ["call"], body.limit + 1)
        callers = {edge.source.id: edge.source for edge in view.edges}
        view.walk_back((node for node in starts if node.id in callers), ["call"], body.limit)
    elif isinstance(body, rules.DenyCycle):
        view.walk((node for node in starts if _is_source(rule, node)), kinds, _ANY_LENGTH)
    elif isinstance(body, rules.DenyReach | rules.RequireFlowVia):
        view.walk(starts, kinds, _ANY_LENGTH)
        is_in_doubt = any(any(view.map.doubts(node)) for node in view.map.at_hand())
        if is_in_doubt or any(selects(body.target, edge.target) for edge in view.edges):
            view.walk_back(starts, kinds, _ANY_LENGTH)
        elif subscribers := [node for node in _subscribers(view) if selects(body.target, node)]:
            view.walk_back(subscribers, kinds, _ANY_LENGTH)
    else:
        view.walk((node for node in starts if _is_source(rule, node)), kinds, 1)
        view.walk_back(_subscribers(view), kinds, 1)


def _read_callers(rule: Rule, view: ServiceView) -> None:
    """A spec may guard a service here against callers that it does not judge."""
    body, own = rule.body, view.map.at_hand()
    if isinstance(body, rules.DenyFlow | rules.DenyReach | rules.RequireFlowVia):
        steps = 1 if isinstance(body, rules.DenyFlow) else _ANY_LENGTH
        view.walk_back((node for node in own if selects(body.target, node)), view.flow_kinds, steps)
    elif isinstance(body, rules.Layers | rules.Independent | rules.Only):
        view.walk_back(own, view.flow_kinds, 1)


def _subscribers(view: ServiceView) -> Iterator[MapNode]:
    """To subscribe to a topic adds an edge that starts at another service."""
    return filter(view.map.subscribes, view.map.at_hand())


def _is_about_own(finding: Finding, view: ServiceView) -> bool:
    """Whether this repository's own spec is broken by what another one does to its service."""
    own = {node.label for node in view.map.at_hand()}
    is_own_spec = not view.reader.graph.links.has_central_spec
    ends = {finding.target, *(fact.subject for fact in _facts(finding))}
    return is_own_spec and not own.isdisjoint(ends)


def _takes_part(repo_id: str, finding: Finding) -> bool:
    return finding.involves_any(lambda fact: isinstance(fact, MapFact) and repo_id in fact.repo_ids)


def _facts(finding: Finding) -> list[MapFact]:
    return [hop.fact for hop in finding.offending() if isinstance(hop.fact, MapFact)]


def _judged_repositories(finding: Finding, view: ServiceView) -> list[str]:
    """Those that take part and have this spec. The first counts it, whichever of them is asked."""
    facts, links = _facts(finding), view.reader.graph.links
    is_cycle = finding.route is not None and finding.route.is_cycle
    first = [] if is_cycle else [f.repo_ids[0] for f in facts if f.subject == finding.source]
    origins, causes = (f.repo_ids[0] for f in facts), (r for f in facts for r in f.repo_ids)
    repo_ids = dict.fromkeys([*sorted(first), *sorted(origins), *sorted(causes)])
    return [
        repo_id
        for repo_id in repo_ids
        if repo_id == view.map.repo_id or links.shares_spec_with(repo_id)
    ]


def _described(finding: Finding, view: ServiceView) -> Finding:
    """Adds who answers for it, and the advice, which by default is worked out from components."""
    home = next(iter(_judged_repositories(finding, view)), view.map.repo_id)
    labels = {finding.source}
    if finding.route and finding.route.is_cycle:
        labels = {fact.subject for fact in _facts(finding) if fact.repo_ids[0] == home} or labels
    offenders = (node for node in view.nodes.values() if node.label in labels)
    owners = [node.owners[0] for node in sorted(offenders) if node.owners]
    fix_class, remedy = _REMEDIES.get(finding.type, _REMOVE)
    files = {hop.fact.file: f"holds the step {hop.source} -> {hop.target}" for hop in finding.hops}
    files |= {
        path: "takes part"
        for hop in finding.hops
        for path in hop.fact.fact.via
        if path not in files
    }
    advice = Advice(fix_class, (), dict(list(files.items())[:_FILES_SUGGESTED]), f"{remedy}.")
    return finding._replace(
        advice=advice,
        owner=next(iter(owners), None),
        counted_in=None if home == view.map.repo_id else home,
    )
