"""Chooses, among the endpoints that fit a call, those that it is meant for."""

from collections.abc import Callable, Container, Iterable, Iterator
from typing import NamedTuple

from archproof.links import hosts
from archproof.links.routes import Fit, fit
from archproof.links.values import ANSWERED_BY, Address, Basis, Link, Profile, Role, Site
from archproof.model.facts import Confidence

Profiles = Callable[[str], Profile]  # by repository


class _Candidate(NamedTuple):
    site: Site
    fit: Fit


def fit_of(call: Site, served: Site) -> Fit | None:
    if ANSWERED_BY.get(call.fact.kind) != served.fact.kind:
        return None
    return fit(call.address, served.address, served.fact.detail("case") == "insensitive")


def link(
    call: Site, offered: Iterable[Site], profiles: Profiles, services: Container[str]
) -> list[Link]:
    """By declared contract, then by host, then by path. `services` are the names that are taken."""
    found, kind = _best_of_each_party(call, offered), call.address.kind
    contracts = {each.site: _contract_between(call, each.site, profiles) for each in found}
    if kind == "topic":  # every subscriber gets the message
        return [
            _made(call, each.site, "contract" if contracts[each.site] else "name", contracts)
            for each in found
        ]
    basis: Basis = "path" if kind == "http" else "name"
    if declared := [each for each in found if contracts[each.site]]:
        found, basis = declared, "contract"
    service = hosts.service_called(call.fact)
    named = [e for e in found if service in hosts.names_of(e.site, profiles(e.site.repo_id))]
    if named:
        found, basis = named, "contract" if declared else "host"
    doubt = None
    if basis == "path":
        found = _telling(call, found)
        doubt = _doubt_about_path(call, found, profiles, services)
    parties = tuple(each.site.label for each in found) if found[1:] else ()
    if parties:
        doubt = f"{len(parties)} providers fit: {', '.join(parties)}"
    return [_made(call, each.site, basis, contracts, doubt, parties) for each in found]


def _made(
    call: Site,
    served: Site,
    basis: Basis,
    contracts: dict[Site, str | None],
    doubt: str | None = None,
    parties: tuple[str, ...] = (),
) -> Link:
    for end in (call, served):
        if end.fact.confidence != "definite":
            doubt = doubt or f"{end.where} could not be read with certainty"
    confidence: Confidence = "probable" if doubt else "definite"
    return Link(
        call.address.kind, call, served, basis, confidence, contracts[served], doubt, parties
    )


def _best_of_each_party(call: Site, offered: Iterable[Site]) -> list[_Candidate]:
    """One service hands a request to one handler: the one that fits most closely."""
    best: dict[object, _Candidate] = {}
    for site in sorted(offered, key=lambda each: each.order):
        party = site if site.fact.topic else site.party
        if (found := fit_of(call, site)) and (party not in best or found > best[party].fit):
            best[party] = _Candidate(site, found)
    return list(best.values())


def _telling(call: Site, found: list[_Candidate]) -> list[_Candidate]:
    """Less the routes that fit nearly anything, unless there is no other."""
    sharp = [each for each in found if not each.fit.is_vague]
    whole = [each for each in sharp if each.fit.is_whole]
    # A vague route of another repository would link every site to every other.
    return whole or sharp or [each for each in found if each.site.repo_id == call.repo_id]


def _doubt_about_path(
    call: Site, found: list[_Candidate], profiles: Profiles, services: Container[str]
) -> str | None:
    if not found:
        return None
    host, names = hosts.host_of(call.fact), profiles(found[0].site.repo_id).names
    if hosts.is_outside(call.fact, names):
        return f"only the path fits, and {host} may be someone else's"
    if host and hosts.service_called(call.fact) in services:
        return f"only the path fits, and {host} is the name of another service"
    if found[0].fit.is_vague:
        return f"only the path fits, and {found[0].site.address.name} is a common one"
    return None


def _contract_between(call: Site, served: Site, profiles: Profiles) -> str | None:
    """One that the two ends share, by either repository's spec, and that has this endpoint."""
    ours, theirs = _roles_at(call, served, profiles), list(_roles_at(served, call, profiles))
    shared = (
        mine.contract
        for mine in ours
        if any(r.contract == mine.contract and r.implements != mine.implements for r in theirs)
        and sends(mine.implements, mine.endpoints, call.address)
    )
    return min(shared, default=None)


def sends(implements: bool, endpoints: Iterable[tuple[str, str]], call: Address) -> bool:
    """Whether a contract with these endpoints has its implementer, or consumer, make this call."""
    return any(
        (kind == "queue_publish") == implements and fit(call, Address.declared(kind, name))
        for kind, name in endpoints
    )


def _roles_at(site: Site, other: Site, profiles: Profiles) -> Iterator[Role]:
    own, family = profiles(site.repo_id), (site.placed.subject or "").partition(".")[0]
    yield from (each for each in own.roles if not each.repo_names and each.component == family)
    if other.repo_id != site.repo_id:
        names = {name.casefold() for name in own.names}
        yield from (r for r in profiles(other.repo_id).roles if names.intersection(r.repo_names))
