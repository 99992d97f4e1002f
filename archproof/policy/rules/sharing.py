"""`deny shared`: one violation for each datastore or table that two services use.

A store and its users are joined both ways. Two users then form a cycle through the store, so the
repair of cycles finds the one user that should keep it.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from archproof.model.graph import PlacedFact
from archproof.model.services import MapEdge, MapNode
from archproof.policy.findings import Finding, OffendingPaths, Outcome, hops_along
from archproof.policy.network import NOTHING, Absence, Network, Successors
from archproof.policy.service_view import ServiceView
from archproof.spec.rules import DenyShared, Rule

_NAMES_SHOWN = 8
_Uses = Mapping[str, Sequence[PlacedFact]]  # by the label of the service


class _SharedStore(OffendingPaths):
    """Shows a violation as two users with the store between them, and not as a whole cycle."""

    __slots__ = ()

    def path_through(self, start: str, end: str) -> list[str] | None:
        user, store = (end, start) if start in self.files else (start, end)
        others = [other for other in self.network.links[store] if other != user]
        if not others:
            return None
        return [user, store, others[0]] if user == start else [others[0], store, user]


def judge(rule: Rule, view: ServiceView) -> Outcome:
    assert isinstance(rule.body, DenyShared)
    services = view.entities.select(*rule.body.among)
    private: dict[str, Successors] = {}
    for store, uses in _uses_by_store(view):
        if len(uses) > 1:
            yield _finding(rule, rule.body.store, store, uses)
        else:
            private[store.id] = uses
    network = _network(private)
    for store_id, uses in private.items():
        yield Absence(network, frozenset([store_id]), services.difference(uses))


def _uses_by_store(view: ServiceView) -> Iterator[tuple[MapNode, _Uses]]:
    edges: dict[str, list[MapEdge]] = defaultdict(list)
    for edge in view.edges:
        edges[edge.target.id].append(edge)
    for store_id in sorted(edges):
        store, facts = edges[store_id][0].target, [edge.fact for edge in edges[store_id]]
        # A service that names only the server may use any database on it.
        if store.server_id != store_id:
            facts += (
                edge.fact._replace(fact=edge.fact.fact._replace(confidence="probable"))
                for edge in edges.get(store.server_id or "", ())
            )
        uses: dict[str, dict[str, PlacedFact]] = defaultdict(dict)
        for fact in filter(view.counts, facts):
            uses[fact.subject or ""].setdefault(fact.id, fact)
        yield store, {label: list(by_id.values()) for label, by_id in sorted(uses.items())}


def _network(links: Mapping[str, Successors]) -> Network:
    network = Network("Joined", lambda nodes: {node: links[node] for node in nodes})
    network.load(links)
    return network


def _finding(rule: Rule, noun: str, store: MapNode, uses: _Uses) -> Finding:
    users = list(uses)
    middle = f"{store.label} ({noun})" if store.label in uses else store.label
    network = _network({middle: uses, **{user: {middle: uses[user]} for user in users}})
    members = frozenset(network.links)
    names = ", ".join(f"'{user}'" for user in users[:_NAMES_SHOWN])
    more = f" and {len(users) - _NAMES_SHOWN} more" if len(users) > _NAMES_SHOWN else ""
    return Finding(
        rule,
        type="shared_store_violation",
        name=(rule.kind, noun, store.label, users[0]),
        key=(rule.block, rule.kind, noun, store.label),
        source=users[0],
        target=store.label,
        message=f"The services {names}{more} share the {noun} '{store.label}'",
        predicate=network.predicate,
        hops=hops_along(network, [users[0], middle, users[1]]),
        route=_SharedStore(network, "Shares", members, members, NOTHING, True, frozenset([middle])),
    )
