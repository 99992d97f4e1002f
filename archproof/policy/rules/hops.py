"""`max hops`: a rule on paths, in a network that has each service once for each depth.

A cycle thus becomes a chain that is longer than any limit.
"""

from collections.abc import Mapping

from archproof.model.text import counted
from archproof.policy.findings import Finding, OffendingPaths, Outcome, hops_along
from archproof.policy.network import NOTHING, Absence, Network, Successors, path_to
from archproof.policy.service_view import ServiceView
from archproof.spec.rules import MaxHops, Rule


def judge(rule: Rule, view: ServiceView) -> Outcome:
    assert isinstance(rule.body, MaxHops)
    limit, entities = rule.body.limit, view.entities
    network = _unrolled(view.flows(), limit + 1)
    too_deep = {_at(label, limit + 1): label for label in entities.components}
    clean = set()
    for source in sorted(entities.select(rule.body.source)):
        sources = frozenset([source])
        previous = network.explore(sources)
        if not (ends := [node for node in previous if node in too_deep]):
            clean.add(source)
            continue
        allowed = counted(limit, "call")
        yield Finding(
            rule,
            type="depth_violation",
            name=(rule.kind, source, str(limit)),
            key=(rule.block, rule.kind, source, str(limit)),
            source=source,
            target=too_deep[ends[0]],
            message=f"A chain from the service '{source}' is longer than {allowed}",
            predicate=network.predicate,
            hops=hops_along(network, path_to(ends[0], previous, sources)),
            route=OffendingPaths(network, "CanReach", sources, frozenset(ends), NOTHING),
        )
    yield Absence(network, frozenset(clean), frozenset(too_deep), transitive=True)


def _at(label: str, depth: int) -> str:
    return f"{label} (hop {depth})"


def _unrolled(calls: Network, deepest: int) -> Network:
    places: dict[str, tuple[str, int]] = {}  # the service and the depth of each node but a source

    def successors(node: str) -> Successors:
        label, depth = places.get(node, (node, 0))
        if depth == deepest:
            return {}
        calls.load([label])
        places.update({_at(end, depth + 1): (end, depth + 1) for end in calls.links[label]})
        # A proof names each of its facts, and a cycle repeats them.
        return {
            _at(end, depth + 1): [fact._replace(id=f"{fact.id}:{depth + 1}") for fact in facts]
            for end, facts in calls.links[label].items()
        }

    def load(nodes: list[str]) -> Mapping[str, Successors]:
        return {node: successors(node) for node in nodes}

    return Network(calls.predicate, load)
