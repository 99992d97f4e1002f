"""The edges that a gateway's routes give."""

from collections.abc import Iterator

from archproof.links.directory import Service
from archproof.links.system_map.code import SystemCode
from archproof.links.system_map.destinations import edges_to
from archproof.links.system_map.values import Edge
from archproof.model.facts import Confidence


def gateway_edges(service: Service, code: SystemCode) -> Iterator[Edge]:
    """A route that only a registry gives is less sure, and least if others are written down."""
    gateways = code.organisation.forwarding.gateways
    routes = gateways.routes(service)
    implied: Confidence = "probable" if all(route.is_implied for route in routes) else "possible"
    for route in routes:
        confidence = implied if route.is_implied else "definite"
        for destination in gateways.destinations(service, route):
            yield from edges_to(destination, (route.evidence,), code, confidence)
