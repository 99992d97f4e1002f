"""What was not read of how a service is run, and so could send a call or a query elsewhere."""

from collections.abc import Iterable, Iterator

from archproof.formats.placeholders import Placeholder, pieces_of
from archproof.links.directory import Service
from archproof.links.hosts import is_outside, loose_name
from archproof.links.index import index_key
from archproof.links.resolution import HostResolver
from archproof.links.systems import Distance
from archproof.links.values import Site
from archproof.model.fact_data import EndpointData
from archproof.model.facts import Gap
from archproof.model.graph import PlacedFact

# A gap, after the id of the repository that has its file.
RepositoryGap = tuple[str, Gap]


def file_gaps(service: Service, resolver: HostResolver) -> Iterator[RepositoryGap]:
    """The unread files of its own repository, and of those that deploy or configure it."""
    directory, home = resolver.directory, service.repo_id
    names = (service.name, *(service.application.names if service.application else ()))
    # A file that cannot be read joins its repository to no service, so its path has to.
    suspects = [
        other
        for name in dict.fromkeys(map(loose_name, names))
        for other in directory.in_system(home, index_key("unread", name))
        if directory.distance(home, other) < Distance.OTHER_SYSTEM
    ]
    deployers = (run.repo_id for run in service.workloads)
    configuring = sorted(resolver.settings(service).repo_ids)
    for repo_id in dict.fromkeys((home, *deployers, *configuring, *suspects)):
        yield from ((repo_id, gap) for gap in directory.deployment(repo_id).gaps)


def may_be_redirected(endpoint: PlacedFact, repo_names: Iterable[str]) -> bool:
    """A deployment cannot change a topic or a public host that no setting gives."""
    data = endpoint.fact.data_of(EndpointData)
    if endpoint.fact.protocol == "topic":
        return data.template is not None
    return data.setting is not None or not is_outside(endpoint.fact, repo_names)


def endpoint_gaps(site: Site, resolver: HostResolver) -> Iterator[RepositoryGap]:
    """Those that could give a call another destination, or a subscription another topic."""
    directory = resolver.directory
    yield from ((site.repo_id, gap) for gap in directory.deployment(site.repo_id).gaps)
    for service in directory.services_of(site.repo_id, site.placed.file):
        yield from file_gaps(service, resolver)
        yield from setting_gaps(site, service, resolver)
        if site.fact.protocol != "topic":
            destinations = resolver.destinations(site, service)
            for target in (r.service for d in destinations for r in d.answered_by):
                yield from file_gaps(target, resolver) if target.kind == "gateway" else ()


def setting_gaps(site: Site, service: Service, resolver: HostResolver) -> Iterator[RepositoryGap]:
    """Where the service may get an address or a topic in place of the one that was followed."""
    data, settings = site.fact.data_of(EndpointData), resolver.settings(service)
    if site.fact.protocol == "topic":
        keys: Iterable[str] = _keys_in(data.template, data.exchange, data.queue)
    else:
        # Without any address, nothing has ruled a provider out.
        keys = [data.setting] if data.setting and resolver.destinations(site, service) else []
    for key in keys:
        yield from settings.unread(key)
        yield from settings.incomplete(key)


def _keys_in(*templates: str | None) -> list[str]:
    pieces = (piece for template in templates for piece in pieces_of(template or ""))
    return [piece.key for piece in pieces if isinstance(piece, Placeholder)]
