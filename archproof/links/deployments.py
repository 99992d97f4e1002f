"""The names that Compose files and Spring's settings give to a repository's services."""

import posixpath
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress

from archproof.extract.endpoints.settings import documents_in, settings_in
from archproof.formats.yaml_tree import Table
from archproof.links.hosts import exact_name
from archproof.model.budget import NOWHERE, Budget, Exhausted


def spring_name(path: str, text: str) -> str | None:
    budget, name = Budget(), ""
    with budget.in_use(), budget.task(NOWHERE), suppress(Exhausted):
        name = settings_in(path, text).get("spring.application.name", "")
    if name.startswith("${"):  # as in `${APP_NAME:orders}`
        name = name.partition(":")[2].rstrip("}")
    return name if name and not name.startswith("@") else None  # Maven fills in `@key@`


def compose_names(
    path: str, text: str, code_folders: Set[str], projects: Mapping[str, str]
) -> Iterator[tuple[str, str]]:
    """Each host name of a service, with the folder of its source.

    `projects` maps names to folders. A service with no `build` is found there by its image.
    """
    for document in documents_in(path, text):
        services = document.table("services") if isinstance(document, Table) else Table()
        for name in services:
            service = services.table(name)
            folder = _built_from(posixpath.dirname(path), service, code_folders)
            if folder is None:
                image = (service.text("image") or "").rpartition("/")[2]
                folder = projects.get(exact_name(image.partition(":")[0].partition("@")[0]))
            if folder is not None:
                yield from ((host, folder) for host in (name, *_aliases(service)))


def _aliases(service: Table) -> Iterator[str]:
    yield from (*service.texts("container_name"), *service.texts("hostname"))
    networks = service.table("networks")
    for network in networks:
        yield from networks.table(network).texts("aliases")


def _built_from(base: str, service: Table, code_folders: Set[str]) -> str | None:
    """The folder of the service's Dockerfile, or its build context if no code lies there."""
    if "build" not in service:
        return None
    build = service.table("build")
    context = posixpath.join(base, service.text("build") or build.text("context") or ".")
    beside = posixpath.join(context, posixpath.dirname(build.text("dockerfile") or ""))
    folders = [posixpath.normpath(folder) for folder in (beside, context)]
    folder = folders[0] if folders[0] in code_folders else folders[1]
    return "" if folder == "." else folder
