"""The edges to whoever answers at an address."""

from collections.abc import Iterator

from archproof.links.resolution import Destination
from archproof.links.system_map.code import SystemCode
from archproof.links.system_map.values import Edge, external_node, service_node
from archproof.links.values import Evidence
from archproof.model.facts import Confidence


def edges_to(
    destination: Destination,
    evidence: tuple[Evidence, ...],
    code: SystemCode,
    confidence: Confidence = "definite",
) -> Iterator[Edge]:
    """The edges of a request to this destination: to services, or else to an outside host."""
    source, evidence = service_node(destination.caller), (*evidence, *destination.evidence)
    variants = (destination.variant,) if destination.variant else ()
    if code.resolver.is_outside(destination):
        target = external_node(destination.address.host)
        yield Edge(source, target, "external", confidence, evidence, variants)
    for service, lines, is_exact in destination.answered_by:
        if service.kind not in ("datastore", "broker"):
            certainty = confidence if is_exact else "probable"
            yield Edge(source, service_node(service), "call", certainty, evidence + lines, variants)
