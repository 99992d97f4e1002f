"""The edges that a picture leaves out: to endpoints, to tables, and from teams."""

from collections.abc import Iterator
from functools import cache, partial

from archproof.links import libraries, search
from archproof.links.system_map.code import SystemCode, evidence_of
from archproof.links.system_map.merging import merged
from archproof.links.system_map.stores import table_edges
from archproof.links.system_map.values import Edge, Node, RepositoryMap, library_node, service_node
from archproof.links.values import CALLING, PROVIDING, Address, Link, Site
from archproof.model import ids


def detail_edges(part: RepositoryMap, code: SystemCode) -> list[Edge]:
    edges = [*_link_edges(part.repo_id, code), *_topic_edges(part)]
    for service in code.services_in(part.repo_id):
        edges += table_edges(service, part.edges, code)
    for node in part.services:
        teams = (Node(ids.join("team", owner), "team", owner) for owner in node.owners)
        edges += (Edge(team, node, "owns", "definite", ()) for team in teams)
    return merged(edges)


def _holders(code: SystemCode, repo_id: str, path: str) -> list[Node]:
    """The services on the map that run a file, or else its repository as a library."""
    on_map = (s for s in code.running(repo_id, path) if s in code.services_in(repo_id))
    return list(map(service_node, on_map)) or [library_node(repo_id)]


def _endpoint_node(provider: Node, address: Address) -> Node:
    node_id = ids.join("endpoint", *ids.split(provider.id), *address)
    return Node(node_id, "endpoint", address.name, provider.repo_id, technology=address.kind)


def _link_edges(repo_id: str, code: SystemCode) -> Iterator[Edge]:
    """Every link that starts at a line of the repository is kept on one of these, as it is."""
    repository, holders_of = code.organisation.repository(repo_id), cache(partial(_holders, code))

    def at(site: Site) -> list[Node]:
        return holders_of(site.repo_id, site.placed.file)

    def edge(consumer: Node, target: Node, link: Link) -> Edge:
        lines = (evidence_of(link.consumer), *link.via)
        if link.kind == "library":
            return Edge(consumer, target, "imports", link.confidence, lines, links=(link,))
        lines += (evidence_of(link.provider),)
        return Edge(consumer, target, "consumes", link.confidence, lines, links=(link,))

    for site in repository.sites(PROVIDING):
        for provider in at(site):
            endpoint = _endpoint_node(provider, site.address)
            yield Edge(provider, endpoint, "serves", site.fact.confidence, (evidence_of(site),))
    for link in search.links_from(code.organisation, repository.sites(CALLING)):
        endpoints = [_endpoint_node(node, link.provider.address) for node in at(link.provider)]
        yield from (edge(node, end, link) for node in at(link.consumer) for end in endpoints)
    facts = (placed for record in code.records(repo_id).values() for placed in record.facts)
    imports = [Site(repo_id, placed) for placed in facts if libraries.is_foreign_import(placed)]
    for link in search.library_links(code.organisation, imports):
        publisher = library_node(link.provider.repo_id)
        yield from (edge(node, publisher, link) for node in at(link.consumer))


def _topic_edges(part: RepositoryMap) -> Iterator[Edge]:
    """Settings may give a topic a name that no fact has, so these follow from the messages."""
    for message in (edge for edge in part.edges if edge.kind == "message"):
        # Neo4j prunes a search only if all its edges point one way, so each has a reversed twin.
        yield message._replace(source=message.target, target=message.source, kind="listens")
        for name in message.uses:
            topic = _endpoint_node(message.source, Address("topic", name))
            yield Edge(message.source, topic, "serves", message.confidence, ())
            yield Edge(message.target, topic, "consumes", message.confidence, message.evidence)
