"""The edges from the publisher of a topic to its subscribers."""

from collections.abc import Iterator

from archproof.links import search
from archproof.links.directory import Service
from archproof.links.system_map.code import SystemCode, evidence_of
from archproof.links.system_map.values import Edge, service_node


def message_edges(service: Service, code: SystemCode) -> Iterator[Edge]:
    published = [site for site in code.sites(service, ["publishes_topic"]) if site.fact.endpoint]
    for link in search.links_from(code.organisation, published):
        evidence = evidence_of(link.caller), evidence_of(link.callee)
        for subscriber in code.services_running(link.callee):
            ends = service_node(service), service_node(subscriber)
            yield Edge(
                *ends, "message", link.confidence, evidence, uses=(link.caller.address.name,)
            )
