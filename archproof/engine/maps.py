"""Maps some folders as they are on disk, or all that is indexed."""

from collections.abc import Sequence

from archproof.engine.context import RequestContext
from archproof.engine.links.organisation import (
    indexed_organisation,
    linked_repository,
    organisation_of,
)
from archproof.engine.links.stored_map import current_map
from archproof.engine.revisions import Revision
from archproof.links.organisation import Organisation
from archproof.links.repositories import LinkedRepository
from archproof.links.system_map.building import system_map
from archproof.links.system_map.code import SystemCode
from archproof.links.system_map.values import SystemMap
from archproof.model.errors import ArchproofError
from archproof.spec.declarations import NO_SPEC


def map_with_organisation(
    context: RequestContext, revisions: Sequence[Revision]
) -> tuple[SystemMap, Organisation]:
    """The map of these revisions or, without any, of the index, and what is behind it."""
    if revisions:
        return _mapped(context, revisions)
    organisation = indexed_organisation(context)
    mapped = current_map(context, organisation).whole()
    organisation.with_ids(mapped.repo_ids)
    return mapped, organisation


def map_of_revisions(context: RequestContext, revisions: Sequence[Revision]) -> SystemMap:
    return _mapped(context, revisions)[0]


def _mapped(
    context: RequestContext, revisions: Sequence[Revision]
) -> tuple[SystemMap, Organisation]:
    repositories = linked_without_specs(context, revisions)
    organisation = organisation_of(context, repositories)
    return system_map(organisation, sorted(other.repo_id for other in repositories)), organisation


def linked_without_specs(
    context: RequestContext, revisions: Sequence[Revision]
) -> list[LinkedRepository]:
    """No spec is read, so a repository whose spec is broken still has a map."""
    repositories = {}
    for revision in revisions:
        if revision.repo_id in repositories:
            message = f"two of the folders are both called '{revision.repo_id}'. Rename one"
            raise ArchproofError("invalid_request", message)
        repositories[revision.repo_id] = linked_repository(
            context, revision.repo_id, revision, NO_SPEC
        )
    return list(repositories.values())


def service_roots(context: RequestContext, revision: Revision) -> dict[str, str]:
    """The folder of each service that has one, with the service's name."""
    repository = linked_repository(context, revision.repo_id, revision, NO_SPEC)
    if len(repository.profile.deployment.applications) < 2:
        return {}
    services = SystemCode(organisation_of(context, [repository])).services_in(revision.repo_id)
    return {s.application.root: s.name for s in reversed(services) if s.application}


def map_of_index(context: RequestContext) -> SystemMap:
    return current_map(context, indexed_organisation(context)).whole()
