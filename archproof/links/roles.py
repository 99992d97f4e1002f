"""The declared contracts that join the two ends of a call."""

from collections.abc import Iterable, Iterator

from archproof.links.routes import fit
from archproof.links.systems import Distance, Repositories
from archproof.links.values import Address, Role, Site
from archproof.model.refs import family_of


def contract_between(call: Site, served: Site, repositories: Repositories) -> str | None:
    """A contract with this endpoint that joins the two ends, by either repository's spec."""
    ours = _roles_at(call, served, repositories)
    theirs = list(_roles_at(served, call, repositories))
    shared = (
        mine.contract
        for mine in ours
        if any(r.contract == mine.contract and r.implements != mine.implements for r in theirs)
        and sends(mine.implements, mine.endpoints, call.address)
    )
    return min(shared, default=None)


def is_implemented_nearby(
    contract: str, call: Site, served: Site, repositories: Repositories
) -> bool:
    """Whether the system of the end that consumes the contract has an implementer of its own."""
    roles = _roles_at(call, served, repositories)
    is_consumer = any(role.contract == contract and not role.implements for role in roles)
    consumer = call if is_consumer else served  # a subscriber consumes what a publisher sends
    return any(
        role.contract == contract and role.implements
        for repo_id in repositories.with_contract(contract)
        if repositories.distance(consumer.repo_id, repo_id) < Distance.OUTSIDE
        for role in repositories.profile(repo_id).roles
    )


def sends(implements: bool, endpoints: Iterable[tuple[str, str]], call: Address) -> bool:
    """Whether a contract with these endpoints has its implementer, or consumer, make this call."""
    return any(
        (kind == "queue_publish") == implements and fit(call, Address.declared(kind, name))
        for kind, name in endpoints
    )


def _roles_at(site: Site, other: Site, repositories: Repositories) -> Iterator[Role]:
    own, family = repositories.profile(site.repo_id), family_of(site.placed.subject or "")
    yield from (role for role in own.roles if not role.repo_names and role.component == family)
    if other.repo_id != site.repo_id:
        names = {name.casefold() for name in own.names}
        roles = repositories.profile(other.repo_id).roles
        yield from (role for role in roles if names.intersection(role.repo_names))
