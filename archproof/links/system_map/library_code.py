"""What a service does through the packages that it imports from other repositories.

The map draws only the import. A rule on services must also see a client library's requests.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from archproof.languages.manifests import distances
from archproof.links.directory import Service
from archproof.links.libraries import is_foreign_import
from archproof.links.search import library_links
from archproof.links.system_map.building import as_platform
from archproof.links.system_map.calls import request_edges
from archproof.links.system_map.code import REQUEST_KINDS, SystemCode, evidence_of
from archproof.links.system_map.libraries import imported_packages
from archproof.links.system_map.values import Edge
from archproof.links.values import ANSWERING, Link, Site
from archproof.model.facts import TABLE_KINDS
from archproof.model.folders import parent

_KINDS = {*REQUEST_KINDS, *TABLE_KINDS, "publishes_topic", "opens_connection"}
_File = tuple[str, str]  # the id of a repository, and a path there


class LibraryLine(NamedTuple):
    """A request, a message, a connection or a query in a library."""

    site: Site
    imported_at: Site
    is_sure: bool  # the import names its file, and does not only lead there


def library_lines(service: Service, code: SystemCode) -> list[LibraryLine]:
    lines: dict[Site, LibraryLine] = {}
    imported = cache(lambda file: list(_imported(code, file)))
    for link in imported_packages(service, code):
        named = _files_named(link, code)
        reached = {file for first in named for file in distances(first, imported)}
        for repo_id, path in reached:
            is_sure = (repo_id, path) in named and link.confidence == "definite"
            for placed in code.records(repo_id)[path].facts:
                if placed.kind in _KINDS and not placed.test:
                    site = Site(repo_id, placed)
                    if site not in lines or is_sure > lines[site].is_sure:
                        lines[site] = LibraryLine(site, link.caller, is_sure)
    return sorted(lines.values(), key=lambda line: line.site.order)


def _files_named(link: Link, code: SystemCode) -> list[_File]:
    repo_id, entry = link.callee.repo_id, link.callee.placed.file
    if link.caller.fact.type_only or _is_in_server(link.callee, code):
        return []
    records = code.records(repo_id)
    if entry.endswith(".go"):  # An import names all the files of a folder.
        return [(repo_id, path) for path in records if parent(path) == parent(entry)]
    return [(repo_id, entry)] if entry in records else []


def _imported(code: SystemCode, file: _File) -> Iterator[_File]:
    """The files of the same library, and those of the libraries that it builds on."""
    repo_id, path = file
    yield from ((repo_id, other) for other in code.imported_by(repo_id, path))
    facts = (placed for placed in code.records(repo_id)[path].facts if placed.kind == "imports")
    imports = [Site(repo_id, placed) for placed in facts if is_foreign_import(placed)]
    for link in library_links(code.organisation, imports) if imports else ():
        yield from _files_named(link, code)


def library_call_edges(
    service: Service, lines: Sequence[LibraryLine], code: SystemCode
) -> Iterator[Edge]:
    """Each starts at the import, since that is the line which the service's owner can change."""
    for site, imported_at, is_sure in lines:
        if site.fact.kind not in REQUEST_KINDS:
            continue
        call, origin = evidence_of(site), evidence_of(imported_at)
        text = f"{origin.text}, which calls at {call.repo_id}:{call.file}:{call.line}"
        for edge in map(as_platform, request_edges(service, [site], code)):
            if edge.source.id == service.id:
                edge = edge._replace(evidence=(origin._replace(text=text), *edge.evidence))
            yield edge if is_sure else edge._replace(confidence="probable")


def _is_in_server(published: Site, code: SystemCode) -> bool:
    """Importing a service's types runs none of it."""
    services = code.directory.services_at(published.repo_id, published.placed.file)
    return any(service.workloads or code.sites(service, ANSWERING) for service in services)
