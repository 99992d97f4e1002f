"""`only exposed`: nothing else may have an edge to the outside."""

from archproof.model.services import OUTSIDE, MapNode
from archproof.model.violations import Hop
from archproof.policy.findings import Finding, Outcome, by_file, firmest
from archproof.policy.network import Absence, Network
from archproof.policy.service_view import ServiceView, selects
from archproof.spec.rules import OnlyExposed, Rule


def judge(rule: Rule, view: ServiceView) -> Outcome:
    assert isinstance(rule.body, OnlyExposed)
    allowed = rule.body.allowed

    def is_allowed(node: MapNode) -> bool:
        forms = (node, node._replace(kind="service"))  # to a deployment file, a database is one too
        matches = (
            [any(selects(part, form) for form in forms) for part in selector.parts]
            for selector in allowed
        )
        return any(is_listed and not any(exceptions) for is_listed, *exceptions in matches)

    lines = {n.label: view.map.exposures(n) for n in view.nodes.values() if not is_allowed(n)}
    network = Network(
        "Exposed", lambda labels: {n: {OUTSIDE: lines[n]} if lines[n] else {} for n in labels}
    )
    network.load(lines)
    yield Absence(network, frozenset(n for n in lines if not lines[n]), frozenset([OUTSIDE]))
    for label in sorted(lines):
        for file, facts in by_file(lines[label]).items():
            yield Finding(
                rule,
                type="exposure_violation",
                name=(rule.kind, label, file),
                key=(rule.block, rule.kind),
                source=label,
                target=OUTSIDE,
                message=f"'{label}' is open to the outside, and is not on the list",
                predicate=network.predicate,
                hops=(Hop(label, OUTSIDE, firmest(facts)),),
                occurrences=facts,
            )
