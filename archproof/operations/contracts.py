"""list_contract_consumers."""

from collections.abc import Iterator
from typing import NamedTuple

from pydantic import Field

from archproof.engine.host import Host
from archproof.engine.repositories import Repository, current, registered
from archproof.engine.trees import Tree
from archproof.graph.ownership import lives_here
from archproof.model import ids
from archproof.model.errors import ArchproofError, unknown_name
from archproof.model.remotes import remote_path
from archproof.operations.registry import operation
from archproof.operations.wire.base import Output, Warning, absent
from archproof.operations.wire.paging import PagedRequest, PagedResponse
from archproof.operations.wire.targets import Name, RepoRequest
from archproof.spec.declarations import Component, Contract, Spec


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
    repositories = _repositories(request, host, warnings)
    known: set[str] = set()
    uses: set[_Use] = set()
    for repository in repositories:
        try:
            spec = Tree.at(repository).spec()
        except ArchproofError as error:
            if error.code != "spec_not_found":
                warnings.append(_left_out(repository.repo_id, error))
            continue
        known.update(spec.contracts)
        if name in spec.contracts:
            uses.update(_uses(spec, spec.contracts[name], repository, repositories))
    if name not in known:
        cause = unknown_name("unknown_contract", "contract", name, known).message
        raise ArchproofError("unknown_contract", ". ".join([cause, *(w.message for w in warnings)]))
    visible = [use for use in uses if host.may_see(use.repo_id)]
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


def _repositories(request: RepoRequest, host: Host, warnings: list[Warning]) -> list[Repository]:
    found: list[Repository] = []
    for entry in host.store().registrations():
        try:
            if host.may_see(entry.repo_id) and (known := registered(host, entry.repo_id)):
                found.append(known)
        except ArchproofError as error:
            warnings.append(_left_out(entry.repo_id, error))
    here = request.repository(host) if request.repo or request.repo_id else current(host)
    roots = {entry.root for entry in host.store().registrations()}
    if here and host.may_see(here.repo_id) and str(here.checkout.root) not in roots:
        # The checkout at hand is fresher than an indexed copy of the same repository.
        found = [*(each for each in found if each.repo_id != here.repo_id), here]
    return found


def _left_out(repo_id: str, error: ArchproofError) -> Warning:
    return Warning(code="repository_left_out", message=f"'{repo_id}' was left out: {error.message}")


def _uses(
    spec: Spec, contract: Contract, home: Repository, known: list[Repository]
) -> Iterator[_Use]:
    def repo_of(component: Component) -> str:
        found = next((r for r in (home, *known) if lives_here(spec, component, r.names)), None)
        return found.repo_id if found else remote_path(spec.repos[component.repo or ""].url)

    endpoints = frozenset(each.identity for each in contract.endpoints)
    for component in spec.components.values():
        for implements, names in ((True, component.implements), (False, component.consumes)):
            if contract.name in names:
                yield _Use(implements, repo_of(component), component.name, endpoints)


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
