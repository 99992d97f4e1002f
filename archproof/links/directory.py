"""Which services exist: a repository's applications, joined to the workloads that run them.

The two may lie in different repositories. Only the repositories that a name leads to are read.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from archproof.deployment.products import Product, ProductKind, image_name, products
from archproof.links.hosts import exact_name, loose_name
from archproof.links.index import index_key
from archproof.links.service_details import ServiceDetails, entry_beside, entry_called
from archproof.links.systems import Distance, Repositories
from archproof.model import ids
from archproof.model.deployment import Application, CatalogEntry, Deployment, Workload
from archproof.model.folders import parent, upwards

_MOCK = re.compile(r"(?i)mock|stub|fake|dummy|simulator|emulator|mountebank|^prism$|json-server")


class Deployed(NamedTuple):
    """A workload, with the repository whose file declares it."""

    repo_id: str
    workload: Workload

    @property
    def deployment(self) -> tuple[str, str]:
        return self.repo_id, self.workload.deployment


class Service(NamedTuple):
    """Something that runs, from source or from an image. It may be a database or a broker."""

    name: str
    repo_id: str  # that of its source, or else of its deployment
    application: Application | None
    workloads: tuple[Deployed, ...]

    def __hash__(self) -> int:
        return hash((self.name, self.repo_id))  # Hashing every setting would be slow.

    @property
    def id(self) -> str:
        return ids.join("service", self.repo_id, self.name)

    @property
    def product(self) -> Product | None:
        names = [deployed.workload.product for deployed in self.workloads]
        names.insert(0, self.application and self.application.product)
        return next((products()[name] for name in names if name), None)

    @property
    def kind(self) -> ProductKind | None:
        return product.kind if (product := self.product) else None

    @property
    def deployments(self) -> set[tuple[str, str]]:
        return {deployed.deployment for deployed in self.workloads}

    @property
    def is_mock(self) -> bool:
        """Whether it stands in for another service, and so says nothing of where that one is."""
        images = (image_name(run.workload.image or "") for run in self.workloads)
        sources = [self.application.root] if self.application else images
        return any(map(_MOCK.search, (self.name, *sources)))


def workload_names(workload: Workload) -> list[str]:
    """The names by which a workload that does not say where its source is may mean it."""
    if workload.root is not None:
        return []
    image = [image_name(workload.image)] if workload.image else []
    # The service `payment` may well be a plain nginx that stands in for the real one.
    return [] if workload.product else [*image, workload.name]


def deployment_keys(deployment: Deployment) -> Iterator[str]:
    """The keys under which the directory looks for a repository."""
    for application in deployment.applications:
        yield from (index_key("application", loose_name(name)) for name in application.names)
        if application.product:
            yield index_key("product", application.product)
    for workload in deployment.workloads:
        yield from (index_key("deploys", loose_name(name)) for name in workload_names(workload))
        yield from (index_key("host", host) for host in workload.hosts)
    yield from (index_key("catalogs", exact_name(entry.name)) for entry in deployment.catalog)
    for settings_file in deployment.settings_files:
        yield index_key("configures", exact_name(settings_file.application))
    if not any(application.requires for application in deployment.applications):
        # A repository without code is about others, whose names are in the paths of its files.
        parts = (part for gap in deployment.gaps for part in gap.file.split("/"))
        yield from (index_key("unread", loose_name(part.partition(".")[0])) for part in parts)


class Directory:
    def __init__(self, repositories: Repositories) -> None:
        self.repositories = repositories
        self.services_in = cache(self._services_in)
        self.details = cache(self._details)
        self._source_of = cache(self._find_source)
        self._by_root = cache(self._find_roots)
        self._systems_of = cache(self._find_systems)

    def deployment(self, repo_id: str) -> Deployment:
        return self.repositories.profile(repo_id).deployment

    def in_system(self, repo_id: str, key: str) -> list[str]:
        """The repositories of this one's system that have an index key, with the nearest first."""
        distance = self.repositories.distance
        ranked = sorted(
            (distance(repo_id, other), other) for other in self.repositories.with_key(key)
        )
        return [other for how_far, other in ranked if how_far < Distance.OUTSIDE]

    def distance(self, caller: str, provider: str) -> Distance:
        """Deployments divide one owner's repositories into systems, if both are part of one."""
        distance = self.repositories.distance(caller, provider)
        if distance != Distance.SAME_OWNER or not (ours := self._systems_of(caller)):
            return distance
        if not (theirs := self._systems_of(provider)):
            return distance
        return Distance.OTHER_SYSTEM if ours.isdisjoint(theirs) else Distance.DEPLOYED_TOGETHER

    def _find_systems(self, repo_id: str) -> set[tuple[str, str]]:
        """Its systems in the catalog, and the repositories that deploy it with other source."""
        services = [service for service in self.services_in(repo_id) if service.application]
        deployers = {run.repo_id for service in services for run in service.workloads}
        systems = {
            ("deployment", deployer) for deployer in filter(self._deploys_several, deployers)
        }
        declared = filter(None, (self.details(service).system for service in services))
        return systems.union(("catalog", system) for system in declared)

    def _details(self, service: Service) -> ServiceDetails:
        code_owners = service.application.owners if service.application else ()
        for repo_id, entry in self._catalog_entries(service):
            if entry:
                return ServiceDetails(
                    (entry.owner,) if entry.owner else code_owners, entry, repo_id
                )
        return ServiceDetails(code_owners)

    def _catalog_entries(self, service: Service) -> Iterator[tuple[str, CatalogEntry | None]]:
        """The places where its entry may be, with the surest first."""
        home, own = service.repo_id, self.deployment(service.repo_id)
        yield home, entry_called({service.name}, own)
        if application := service.application:
            yield home, entry_called(set(application.names), own) or entry_beside(application, own)
        for other in self.in_system(home, index_key("catalogs", exact_name(service.name))):
            # If that repository has a service of this name, the entry is about its own.
            if all(namesake.name != service.name for namesake in self.services_in(other)):
                yield other, entry_called({service.name}, self.deployment(other))

    def deployed_by(self, repo_id: str) -> set[str]:
        """The repositories whose source this one's workloads run."""
        workloads = self.deployment(repo_id).workloads
        sources = (self._source_of(Deployed(repo_id, workload)) for workload in workloads)
        return {source[0] for source in sources if source}

    def _deploys_several(self, repo_id: str) -> bool:
        workloads = (w for w in self.deployment(repo_id).workloads if not w.product)
        sources = filter(None, (self._source_of(Deployed(repo_id, w)) for w in workloads))
        first = next(sources, None)  # Each source is a look-up, so the second one ends the search.
        return any(source != first for source in sources)

    def services_at(self, repo_id: str, path: str) -> Sequence[Service]:
        """The services of the deepest application around a file. A library's file has none."""
        by_root = self._by_root(repo_id)
        return next((by_root[root] for root in upwards(parent(path)) if root in by_root), ())

    def services_of(self, repo_id: str, path: str) -> Sequence[Service]:
        """The services that could run a file. Any in its repository could run shared code."""
        with_source = (service for service in self.services_in(repo_id) if service.application)
        return self.services_at(repo_id, path) or list(with_source)

    def service_running(self, deployed: Deployed) -> Service:
        source = self._source_of(deployed)
        services = self.services_in(source[0] if source else deployed.repo_id)
        running = (service for service in services if deployed in service.workloads)
        return next(running, Service(deployed.workload.name, deployed.repo_id, None, (deployed,)))

    def _find_roots(self, repo_id: str) -> dict[str, list[Service]]:
        by_root: dict[str, list[Service]] = {
            application.root: [] for application in self.deployment(repo_id).applications
        }
        for service in self.services_in(repo_id):
            if service.application:
                by_root[service.application.root].append(service)
        return by_root

    def _services_in(self, repo_id: str) -> list[Service]:
        """Those whose source lies here, and those that it deploys from an image alone."""
        deployment = self.deployment(repo_id)
        names = {loose_name(name) for app in deployment.applications for name in app.names}
        deployers = {
            other for name in names for other in self.in_system(repo_id, index_key("deploys", name))
        }
        by_root: dict[str, list[Deployed]] = defaultdict(list)
        images: dict[str, list[Deployed]] = defaultdict(list)
        for deployer in (repo_id, *sorted(deployers - {repo_id})):
            for workload in self.deployment(deployer).workloads:
                if deployer != repo_id and names.isdisjoint(
                    map(loose_name, workload_names(workload))
                ):
                    continue  # Otherwise each service would depend on all that are run with it.
                deployed = Deployed(deployer, workload)
                source = self._source_of(deployed)
                if source and source[0] == repo_id:
                    by_root[source[1]].append(deployed)
                elif not source and deployer == repo_id:
                    images[workload.name].append(deployed)
        services = [
            service
            for application in deployment.applications
            if by_root[application.root] or not application.is_library
            for service in _services_of(repo_id, application, by_root[application.root])
        ]
        for name, runs in images.items():
            services += _services_of_images(repo_id, name, runs)
        return _with_distinct_names(services)

    def _find_source(self, deployed: Deployed) -> tuple[str, str] | None:
        """The repository and the root of the application that a workload runs."""
        repo_id, workload = deployed
        if workload.root is not None:
            return repo_id, workload.root
        for spelling in (exact_name, loose_name):
            for name in workload_names(workload):
                homes = self.in_system(repo_id, index_key("application", loose_name(name)))
                sources = [
                    (
                        self.repositories.distance(repo_id, home),
                        application.is_library,
                        home,
                        application.root,
                    )
                    for home in homes
                    for application in self.deployment(home).applications
                    if spelling(name) in map(spelling, application.names)
                ]
                if sources:
                    return min(sources)[2:]
        return self._source_by_ending(deployed)

    def _source_by_ending(self, deployed: Deployed) -> tuple[str, str] | None:
        """An image's name often starts with that of its system, as `shop-orders` does."""
        repo_id, workload = deployed
        fitting = [
            (len(own), application.root)
            for name in workload_names(workload)
            for application in self.deployment(repo_id).applications
            for own in application.names
            if application.is_program and _has_ending(name, own)
        ]
        return (repo_id, max(fitting)[1]) if fitting else None


def _has_ending(name: str, ending: str) -> bool:
    starts = (at + 1 for at, letter in enumerate(name) if letter in "-_.")
    return any(loose_name(name[start:]) == loose_name(ending) for start in starts)


def _services_of(
    repo_id: str, application: Application, workloads: Sequence[Deployed]
) -> list[Service]:
    """One image may be started as several services, such as `web` and `worker`.

    The deployment that starts the most gives the names. Other deployments may spell them otherwise.
    """
    names_by_deployment: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for deployed in workloads:
        names_by_deployment[deployed.deployment][deployed.workload.name] = None
    names = list(max(names_by_deployment.values(), key=len, default=[application.name]))
    runs: dict[str, list[Deployed]] = {name: [] for name in names}
    for deployed in workloads:
        own = deployed.workload.name
        alike = (name for name in names if loose_name(own).endswith(loose_name(name)))
        runs[own if own in runs else next(alike, names[0])].append(deployed)
    return [Service(name, repo_id, application, tuple(runs[name])) for name in names]


def _services_of_images(repo_id: str, name: str, workloads: Sequence[Deployed]) -> list[Service]:
    """Namesakes are one service, unless one deployment's `db` is PostgreSQL and another's MySQL."""
    by_product = defaultdict(list)
    for deployed in workloads:
        by_product[deployed.workload.product].append(deployed)
    if sum(bool(p) and products()[p or ""].kind == "datastore" for p in by_product) < 2:
        return [Service(name, repo_id, None, tuple(workloads))]
    return [
        Service(f"{name} ({product or 'image'})", repo_id, None, tuple(runs))
        for product, runs in by_product.items()
    ]


def _with_distinct_names(services: Sequence[Service]) -> list[Service]:
    """A name is part of an id, so each later namesake is told apart by its folder."""
    by_name: dict[str, Service] = {}
    for service in sorted(services, key=lambda service: not service.workloads):
        if service.name in by_name:
            folder = service.application.root or "." if service.application else "image"
            service = service._replace(name=f"{service.name} ({folder})")
        by_name[service.name] = service
    return [by_name[name] for name in sorted(by_name)]
