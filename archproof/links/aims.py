"""Whether a call that fits no endpoint still says which code it is meant for."""

import posixpath
from collections.abc import Sequence

from archproof.links import hosts, search
from archproof.links.directory import Service
from archproof.links.linking import deployed_targets
from archproof.links.organisation import Organisation
from archproof.links.resolution import HostResolver
from archproof.links.values import Site
from archproof.model.refs import short_name_of


def is_aimed_at(
    call: Site, component: str, repo_id: str, files: Sequence[str], resolver: HostResolver
) -> bool:
    """`files` are those of the component, in the repository `repo_id`."""
    directory, repositories = resolver.directory, resolver.directory.repositories
    own_names = repositories.profile(call.repo_id).names
    if not files or call.fact.protocol == "topic" or hosts.is_outside(call.fact, own_names):
        return False
    # The caller's own service holds many components, and its name singles out none of them.
    callers = set(directory.services_at(call.repo_id, call.placed.file))
    if deployed := set(deployed_targets(call, resolver)) - callers:
        if any(not deployed.isdisjoint(directory.services_at(repo_id, file)) for file in files):
            return True
        if all(target.application for target in deployed):
            return False
    own = call.placed.file if call.repo_id == repo_id else None
    shared = posixpath.commonpath([posixpath.dirname(file) for file in files]).split("/")
    names = {short_name_of(component), *set(shared).difference((own or "").split("/"))}
    names.update(
        service.name
        for service in repositories.profile(repo_id).services
        if own is None or not own.startswith(service.folder)
        if any(file.startswith(service.folder) for file in files)
    )
    called = (n for n in hosts.called_names(call.fact, own_names) if n.is_host or not n.is_generic)
    return not set(map(hosts.loose_name, names)).isdisjoint(
        hosts.loose_name(n.name) for n in called
    )


def services_named(call: Site, resolver: HostResolver) -> list[Service]:
    """The other services with source code to which a request's host or setting leads."""
    callers = resolver.directory.services_of(call.repo_id, call.placed.file)
    named = (
        resolved.service
        for caller in (callers if call.fact.protocol != "topic" else ())
        for destination in resolver.destinations(call, caller)
        for resolved in destination.answered_by
        if resolved.service.application and resolved.service != caller
    )
    return list(dict.fromkeys(named))


def unlinked(organisation: Organisation, calls: Sequence[Site]) -> list[Site]:
    linked = {link.caller for link in search.links_from(organisation, calls)} if calls else set()
    return [call for call in calls if call not in linked]
