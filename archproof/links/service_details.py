"""Who owns a service, and how the catalog describes it."""

from typing import NamedTuple

from archproof.links.hosts import exact_name
from archproof.model.deployment import Application, CatalogEntry, Deployment
from archproof.model.folders import parent


class ServiceDetails(NamedTuple):
    owners: tuple[str, ...] = ()  # the catalog's, or else those in CODEOWNERS
    entry: CatalogEntry | None = None
    entry_repo_id: str | None = None

    @property
    def tags(self) -> tuple[str, ...]:
        return self.entry.tags if self.entry else ()

    @property
    def system(self) -> str | None:
        return self.entry.system if self.entry else None


def entry_called(names: set[str], deployment: Deployment) -> CatalogEntry | None:
    wanted = set(map(exact_name, names))
    return next((e for e in _components(deployment) if exact_name(e.name) in wanted), None)


def entry_beside(application: Application, deployment: Deployment) -> CatalogEntry | None:
    """The only component in the application's folder, or in a repository of one application."""
    runnable = [other for other in deployment.applications if not other.is_library]
    entries = [
        entry
        for entry in _components(deployment)
        if parent(entry.file) == application.root or runnable == [application]
    ]
    return entries[0] if len(entries) == 1 else None


def _components(deployment: Deployment) -> list[CatalogEntry]:
    return [entry for entry in deployment.catalog if entry.kind == "component"]
