"""Works out what a tree says about itself to other repositories."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from archproof.formats.decoding import decode
from archproof.graph.ownership import lives_here, names_for
from archproof.links import libraries
from archproof.links.hosts import loose_name
from archproof.links.manifests import read_manifests
from archproof.links.values import USING, Profile, Role
from archproof.model.errors import ArchproofError
from archproof.model.facts import DEPENDENCY_KINDS, ENDPOINT_KINDS
from archproof.model.graph import FileRecord
from archproof.model.links import is_unresolved
from archproof.model.remotes import short_path
from archproof.spec.declarations import Spec
from archproof.store.link_index import LONGEST_KEY, Entry

if TYPE_CHECKING:
    from archproof.engine.revisions import Revision


def listing(sort: str, name: str) -> str:
    """`sort` is one of repository, declares, contract, service, publishes and imports."""
    return f"{sort} {name}"[:LONGEST_KEY]


def declared_profile(revision: "Revision", spec: Spec) -> Profile:
    """The part that takes no parsing of code."""
    files, names = revision.listing, tuple(sorted(revision.repository.names))

    def read(path: str) -> str:
        try:
            return decode(revision.read(path) or b"") if path in files.files else ""
        except ArchproofError:
            return ""

    manifests = read_manifests(files.ordered, read, names)
    roles = tuple(
        _roles(spec, revision.repository.names, revision.repository.spec_repo is not None)
    )
    return Profile(
        names,
        roles,
        manifests.services,
        manifests.packages,
        manifests.requires,
        applications=manifests.applications,
        nodes=tuple(sorted((c.name, c.runs_on) for c in spec.components.values() if c.runs_on)),
    )


def with_facts(profile: Profile, records: Sequence[FileRecord]) -> Profile:
    facts = [fact for record in records for fact in record.facts if not fact.test]
    endpoints = [placed for placed in facts if placed.kind in ENDPOINT_KINDS]
    imported = {
        placed.fact.package or "" for placed in facts if libraries.is_foreign_import(placed)
    }
    return profile._replace(
        imported=tuple(sorted(imported)),
        endpoint_files=tuple(sorted({endpoint.file for endpoint in endpoints})),
        unresolved_calls=len({(f.file, f.fact) for f in endpoints if is_unresolved(f)}),
        unread_files=sum(map(_could_hide_a_use, records)),
    )


def _could_hide_a_use(record: FileRecord) -> bool:
    unread_clients = (
        g.could_hide(USING) and not g.could_hide(DEPENDENCY_KINDS) for g in record.gaps
    )
    return record.status != "read" or any(unread_clients)


def keys_of(profile: Profile) -> set[str]:
    """All but those of its imports."""
    return {
        *(listing("repository", name.casefold()) for name in profile.names),
        *(listing("repository", short_path(name).casefold()) for name in profile.names),
        *(listing("contract", role.contract) for role in profile.roles),
        *(listing("service", loose_name(service.name)) for service in profile.services),
        *(listing("publishes", libraries.key_of(package)) for package in profile.packages),
    }


def entry_of(revision: "Revision", spec: Spec, records: Sequence[FileRecord]) -> Entry:
    """`records` are those of every file, with facts of all kinds."""
    profile = with_facts(declared_profile(revision, spec), records)
    imports = (f for record in records for f in record.facts if libraries.is_foreign_import(f))
    keys = keys_of(profile) | {listing("imports", k) for f in imports for k in libraries.keys_of(f)}
    if revision.repository.spec_repo is None:
        declared = (name for repo in spec.repos.values() for name in names_for(repo))
        keys.update(listing("declares", name) for name in declared)
    return Entry(profile, tuple(sorted(keys)))


def _roles(spec: Spec, repo_names: frozenset[str], is_central: bool) -> Iterator[Role]:
    """Of a spec that `is_central`, only this repository's part: the spec's home has the rest."""
    for component in spec.components.values():
        is_here = lives_here(spec, component, repo_names)
        if is_central and not is_here:
            continue
        far = () if is_here else names_for(spec.repos[component.repo or ""])
        for implements, names in ((True, component.implements), (False, component.consumes)):
            for name in names:
                endpoints = tuple((e.kind, e.name) for e in spec.contracts[name].endpoints)
                yield Role(name, component.name, implements, endpoints, far)
