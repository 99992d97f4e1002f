"""The edges from a service to the other repositories whose packages it imports."""

from collections.abc import Iterator

from archproof.links import libraries, search
from archproof.links.directory import Service
from archproof.links.system_map.code import SystemCode, evidence_of
from archproof.links.system_map.values import Edge, Node, library_node, service_node
from archproof.links.values import Link, Site


def library_edges(service: Service, code: SystemCode) -> Iterator[Edge]:
    for link in imported_packages(service, code):
        evidence, uses = (evidence_of(link.caller),), (link.caller.fact.package or "",)
        ends = service_node(service), _publisher(link.callee, code)
        yield Edge(*ends, "library", link.confidence, evidence, uses=uses)


def imported_packages(service: Service, code: SystemCode) -> list[Link]:
    imports = [s for s in code.sites(service, ["imports"]) if libraries.is_foreign_import(s.placed)]
    return search.library_links(code.organisation, imports)


def _publisher(published: Site, code: SystemCode) -> Node:
    """The service whose folder holds the package, or else its repository as a library."""
    repo_id = published.repo_id
    for service in code.directory.services_at(repo_id, published.placed.file):
        if code.is_run(service):
            return service_node(service)
    return library_node(repo_id)
