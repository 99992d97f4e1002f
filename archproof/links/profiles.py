"""Works out what a repository says about itself to the others."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from archproof.graph.ownership import lives_here, names_for
from archproof.links import libraries
from archproof.links.directory import deployment_keys
from archproof.links.hosts import loose_name
from archproof.links.index import index_key, repository_key, table_key
from archproof.links.operational import component_name, host_name, probe_keys
from archproof.links.values import ANSWERING, USING, FileSet, Profile, Role
from archproof.model.facts import DEPENDENCY_KINDS, ENDPOINT_KINDS
from archproof.model.graph import FileRecord
from archproof.model.links import is_unresolved
from archproof.model.remotes import owner_pattern, remote_path, short_path
from archproof.model.snapshots import digest_of
from archproof.spec.declarations import Contract, Spec


class SourceTree(NamedTuple):
    """One state of a repository's files, with the spec that judges them."""

    files: FileSet
    spec: Spec
    names: frozenset[str]  # the repository's id and origin
    has_central_spec: bool  # the spec lies in another repository


class IndexEntry(NamedTuple):
    """A snapshot's profile, and the keys under which others find it."""

    profile: Profile
    keys: tuple[str, ...]  # such as "service cart" and "publishes npm @acme/money"


def declared_profile(tree: SourceTree) -> Profile:
    """The part of a profile that takes no parsing of code."""
    # A plain check loads this module, and must not pay for the YAML parser.
    from archproof.deployment.files import Files
    from archproof.deployment.reading import read_deployment
    from archproof.links.manifests import profile_of

    names, components = tuple(sorted(tree.names)), tree.spec.components.values()
    short_name = names[0].rpartition("/")[2]
    files = Files.of_bytes(tree.files.paths, tree.files.read, short_name)
    return profile_of(files, read_deployment(files), names)._replace(
        roles=tuple(_roles(tree)),
        nodes=tuple(sorted((c.name, c.runs_on) for c in components if c.runs_on)),
    )


def with_facts(profile: Profile, records: Sequence[FileRecord]) -> Profile:
    facts = [fact for record in records for fact in record.facts if not fact.test]
    endpoints = [placed for placed in facts if placed.kind in ENDPOINT_KINDS]
    imported = {
        placed.fact.package or "" for placed in facts if libraries.is_foreign_import(placed)
    }
    unread_settings = {gap.file for gap in profile.deployment.gaps if endpoints}
    return profile._replace(
        imported=tuple(sorted(imported)),
        endpoint_files=tuple(sorted({endpoint.file for endpoint in endpoints})),
        serving_components=tuple(
            sorted({component_name(f) for f in endpoints if f.kind in ANSWERING})
        ),
        unresolved_calls=len({(f.file, f.fact) for f in endpoints if is_unresolved(f)}),
        unread_files=sum(map(_could_hide_a_use, records)) + len(unread_settings),
    )


def _could_hide_a_use(record: FileRecord) -> bool:
    unread_clients = (
        g.could_hide(USING) and not g.could_hide(DEPENDENCY_KINDS) for g in record.gaps
    )
    return record.status != "read" or any(unread_clients)


def index_keys(profile: Profile) -> set[str]:
    """The keys that follow from a profile. A snapshot has those of its imports and calls too."""
    from archproof.links.gateway_keys import gateway_keys  # A plain check needs no keys.
    from archproof.links.topic_names import topic_keys

    aliases = (alias for workload in profile.deployment.workloads for alias in workload.aliases)
    return {
        *map(repository_key, profile.names),
        *(repository_key(short_path(name)) for name in profile.names),
        *(index_key("contract", role.contract) for role in profile.roles),
        *(index_key("declares", name) for role in profile.roles for name in role.repo_names),
        *(index_key("service", loose_name(service.name)) for service in profile.services),
        *(index_key("component", name) for name in profile.serving_components),
        *(index_key("aliases", host_name(target)) for _, target in aliases),
        *(index_key("publishes", libraries.key_of(package)) for package in profile.packages),
        *deployment_keys(profile.deployment),
        *gateway_keys(profile.deployment),
        *topic_keys(profile.deployment),
    }


def index_entry(tree: SourceTree, records: Sequence[FileRecord]) -> IndexEntry:
    """`records` are those of every file, with facts of all kinds."""
    facts_digest = digest_of(list(map(_digest_without_lines, records)))
    profile = with_facts(declared_profile(tree), records)._replace(facts_digest=facts_digest)
    imports = (f for record in records for f in record.facts if libraries.is_foreign_import(f))
    keys = index_keys(profile)
    keys.update(index_key("imports", key) for fact in imports for key in libraries.keys_of(fact))
    keys.update(probe_keys(placed for record in records for placed in record.facts))
    tables = (f.fact.table for record in records for f in record.facts if not f.test)
    keys.update(map(table_key, filter(None, tables)))
    if not tree.has_central_spec:
        declared = (name for repo in tree.spec.repos.values() for name in names_for(repo))
        patterns = (owner_pattern(remote_path(repo.url)) for repo in tree.spec.repo_patterns)
        keys.update(index_key("declares", name) for name in (*declared, *patterns))
    return IndexEntry(profile, tuple(sorted(keys)))


def _digest_without_lines(record: FileRecord) -> str:
    # A fact's second field is its line. `_replace` would take longer than the digest.
    facts = [(placed[:-1], placed.fact.kind, placed.fact[2:]) for placed in record.facts]
    return digest_of(record.path, record.status, facts, [g._replace(line=0) for g in record.gaps])


def contracts_in(tree: SourceTree) -> list[Contract]:
    """Those of the spec. Of a central spec, only those in which this repository has a part."""
    contracts, own = tree.spec.contracts.values(), {role.contract for role in _roles(tree)}
    return [contract for contract in contracts if not tree.has_central_spec or contract.name in own]


def _roles(tree: SourceTree) -> Iterator[Role]:
    """Of a central spec, only this repository's roles. The spec's own repository has the rest."""
    spec = tree.spec
    for component in spec.components.values():
        repo = None if lives_here(spec, component, tree.names) else spec.repos[component.repo or ""]
        if repo and tree.has_central_spec:
            continue
        home = (names_for(repo), remote_path(repo.url)) if repo else ()
        for implements, names in ((True, component.implements), (False, component.consumes)):
            for name in names:
                endpoints = tuple((e.kind, e.name) for e in spec.contracts[name].endpoints)
                yield Role(name, component.name, implements, endpoints, *home)
