"""list_contract_consumers."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from pydantic import Field

from archproof.engine.host import Host
from archproof.engine.repositories import Repository, current, opened
from archproof.engine.trees import Tree
from archproof.graph import contracts
from archproof.graph.contracts import Declaration, declarations_in
from archproof.graph.records import UNSETTLED, Registration
from archproof.model import ids
from archproof.model.errors import ArchproofError, unknown_name
from archproof.operations.registry import operation
from archproof.operations.wire.base import Output, Warning, absent
from archproof.operations.wire.paging import PagedRequest, PagedResponse
from archproof.operations.wire.targets import Name, RepoRequest


class ConsumersRequest(RepoRequest, PagedRequest):
    spans_repositories = True

    contract_id: Name = Field(
        description="The name of a `contract` in any known repository's spec."
    )


class Party(Output):
    repo_id: str
    component_id: str
    group: int | None = absent("If the name is ambiguous: the index of its meaning in `groups`.")


class Group(Output):
    endpoints: list[str]
    implementers: list[Party]
    consumers: list[Party]


class ConsumersResponse(PagedResponse):
    contract_id: str
    implementers: list[Party]
    consumers: list[Party]
    ambiguous: bool = Field(description="Separate specs mean different things by this name.")
    groups: list[Group] = Field(description="Each meaning, with this page's parties.")
    warnings: list[Warning]


class _Use(NamedTuple):
    implements: bool
    repo_id: str
    component: str
    endpoints: frozenset[str]


@operation()
def list_contract_consumers(request: ConsumersRequest, host: Host) -> ConsumersResponse:
    """List the components that implement and that consume an API contract, across every indexed
    repository and the current one. Ask before you change an API. The answer comes from the
    `implements` and `consumes` lines of the specs."""
    name = request.contract_id
    warnings: list[Warning] = []
    store, live = host.store(), _read_live(request, host, warnings)
    fresh = [each for found in live.values() for each in found]
    declared = [each for each in store.declarations(name) if each.repo_id not in live]
    declared = [
        each for each in (*declared, *fresh) if each.name == name and host.may_see(each.repo_id)
    ]
    if not declared:
        known = [n for repo, n in store.contract_names() if host.may_see(repo) and repo not in live]
        error = unknown_name(
            "unknown_contract", "contract", name, [*known, *(d.name for d in fresh)]
        )
        raise ArchproofError(error.code, ". ".join([error.message, *(w.message for w in warnings)]))
    visible = [use for use in set(_uses(host, declared)) if host.may_see(use.repo_id)]
    meanings = _meanings(visible)
    page, cursor = request.page(
        visible, lambda use: ids.join(int(not use.implements), *use[1:3], *sorted(use.endpoints))
    )

    def meaning_of(use: _Use) -> int:
        return next(index for index, each in enumerate(meanings) if use.endpoints <= each)

    def parties(implements: bool, group: int | None = None) -> list[Party]:
        chosen = (u for u in page if u.implements == implements and group in (None, meaning_of(u)))
        rows = ((u.repo_id, u.component, meaning_of(u) if meanings[1:] else None) for u in chosen)
        return [Party(repo_id=r, component_id=c, group=g) for r, c, g in dict.fromkeys(rows)]

    if meanings[1:]:
        message = f"'{name}' names {len(meanings)} different contracts; see `groups`"
        warnings.append(Warning(code="ambiguous_contract", message=message))
    return ConsumersResponse(
        contract_id=name,
        implementers=parties(True),
        consumers=parties(False),
        ambiguous=len(meanings) > 1,
        groups=[
            Group(
                endpoints=sorted(each), implementers=parties(True, i), consumers=parties(False, i)
            )
            for i, each in enumerate(meanings)
        ],
        warnings=warnings,
        next_cursor=cursor,
    )


def _read_live(
    request: RepoRequest, host: Host, warnings: list[Warning]
) -> dict[str, list[Declaration]]:
    """The declarations of the repositories for which no snapshot speaks, by their ids."""
    found: dict[str, list[Declaration]] = {}
    here = request.repository(host) if request.repo or request.repo_id else current(host)
    if here and here.default_ref is None and here.has_spec():
        # The checkout at hand is fresher than an indexed copy of the same repository.
        root = str(here.checkout.root)
        names = (each.repo_id for each in host.store().registrations() if each.root == root)
        here = here._replace(repo_id=next(names, here.repo_id))
        if host.may_see(here.repo_id):
            found[here.repo_id] = _declared_now(host, here, warnings)
    for entry in reversed(host.store().find(Registration, tag=UNSETTLED)):
        if entry.repo_id in found or not host.may_see(entry.repo_id):
            continue
        if entry.snapshot:
            message = f"'{entry.repo_id}' is stale, since indexing failed: {entry.error}"
            warnings.append(Warning(code="stale_snapshot", message=message))
        else:
            found[entry.repo_id] = _declared_now(host, entry, warnings)
    return found


def _declared_now(
    host: Host, source: Repository | Registration, warnings: list[Warning]
) -> list[Declaration]:
    try:
        found = opened(host, source) if isinstance(source, Registration) else source
        spec = Tree.at(found).spec()
    except ArchproofError as error:
        message = f"'{source.repo_id}' was left out: {error.message}"
        warnings.append(Warning(code="repository_left_out", message=message))
        return []
    return list(declarations_in(spec, found.repo_id, found.names, found.spec_repo is not None))


def _uses(host: Host, declared: list[Declaration]) -> Iterator[_Use]:
    @cache
    def registered_as() -> dict[str, str]:
        entries = reversed(host.store().registrations())
        return {name.casefold(): each.repo_id for each in entries for name in each.names}

    def home_of(party: contracts.Party) -> str:
        path = party.repo_path or ""
        names = (name.casefold() for name in (path, party.repo_name or "", path.rpartition("/")[2]))
        return next(filter(None, map(registered_as().get, names)), path)

    for each in declared:
        for party in each.parties:
            repo_id = home_of(party) if party.repo_name else each.repo_id
            yield _Use(party.implements, repo_id, party.component, frozenset(each.endpoints))


def _meanings(uses: list[_Use]) -> list[frozenset[str]]:
    """A consumer means a provider's contract if its endpoints are among the provider's."""
    found: list[frozenset[str]] = []
    for use in sorted(
        uses, key=lambda u: (not u.implements, -len(u.endpoints), sorted(u.endpoints))
    ):
        same = (
            use.endpoints == each if use.implements else use.endpoints <= each for each in found
        )
        if not any(same):
            found.append(use.endpoints)
    # Smallest first, so that each provider falls into the meaning that is exactly its own.
    return sorted(found, key=lambda each: (len(each), sorted(each)))
