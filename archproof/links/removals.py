"""Endpoints that a repository no longer provides, though others still rely on them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from archproof.links import search
from archproof.links.linking import fit_of
from archproof.links.organisation import Organisation
from archproof.links.records import BrokenLink
from archproof.links.routes import identity
from archproof.links.services import home_of, is_within_one_service
from archproof.links.values import PROVIDING, USING, Address, Link, Site, placeholder_provider
from archproof.model.fact_data import EndpointData


def at_commit(sites: Sequence[Site], commit: str | None) -> list[Site]:
    """The sites, marked with the commit that provided them."""

    def marked(site: Site) -> Site:
        fact = site.fact._replace(
            data=site.fact.data_of(EndpointData)._replace(commit=commit or "")
        )
        return site._replace(placed=site.placed._replace(fact=fact))

    return list(map(marked, sites))


def site_of(record: BrokenLink) -> Site:
    address = Address(record.kind, record.endpoint)
    site = placeholder_provider(
        record.provider, address, record.component, record.file, record.line
    )
    return at_commit([site], record.commit)[0]


def broken(
    organisation: Organisation, before: Sequence[Link], now: Sequence[Site], earlier: Sequence[Site]
) -> list[Link]:
    """Those of the links to the `earlier` sites that nothing provided `now` takes over."""
    profile = organisation.here.profile

    def served(site: Site) -> tuple[str, Address]:
        return home_of(site.placed.file, profile), identity(site.address)

    had = set(map(served, earlier))
    kept = defaultdict(list)
    for site in now:
        kept[identity(site.address)].append(site)
    added = [site for site in now if served(site) not in had]

    def holds(link: Link) -> bool:
        if link.kind == "topic":
            if any(fit_of(site, link.callee) for site in now):
                return True
            # A setting or a binding leads from the topic to a subscriber of another name.
            same = kept.get(identity(link.provider.address), ())
            is_indirect = not fit_of(link.caller, link.callee)
            return is_indirect and any(_is_sent_alike(link.caller, site) for site in same)
        # A route that was there all along, such as a catch-all, never was the handler of this call.
        successors = [*kept.get(identity(link.provider.address), ()), *added]
        fitting = [site for site in successors if fit_of(link.request, site)]
        home = home_of(link.provider.placed.file, profile)
        is_aimed = link.basis != "name" and arrives(link)
        if not is_aimed or any(served(site)[0] == home for site in fitting):
            return bool(fitting)
        # Another service's route takes the call over only if the call arrives there.
        current = search.links_from(organisation, [link.caller]) if fitting else []
        return any(map(arrives, current))

    return [link for link in before if not holds(link)]


def arrives(link: Link) -> bool:
    """A link by the path alone does not show that the call gets there."""
    return link.basis != "path" or bool(link.via)


def _is_sent_alike(before: Site, now: Site) -> bool:
    """The record of a broken link has no exchange and no setting, so any of them fits it."""
    old, new = (site.fact.data_of(EndpointData) for site in (before, now))
    return old.exchange in (None, new.exchange) and old.template in (None, new.template)


def links_relying_on(
    organisation: Organisation, sites: Sequence[Site], beside: Sequence[Site] = ()
) -> list[Link]:
    """The links to these sites, if the repository at hand provided only them and those `beside`."""
    if not sites:
        return []
    repo_id, own_uses = organisation.here.repo_id, organisation.here.sites(USING)
    replaced = {repo_id: list(dict.fromkeys([*sites, *beside, *own_uses]))}
    links = search.links_at(organisation, sites, replaced)
    # A subscriber does not depend on one publisher while another repository publishes too.
    subscribers = [link.callee for link in links if link.kind == "topic"]
    others = search.links_to(organisation, subscribers, {repo_id: own_uses})
    rivals = {other.callee: other.caller.label for other in others}
    return [
        link._replace(confidence="probable", doubt=f"{rivals[link.callee]} publishes it too")
        if link.callee in rivals
        else link
        for link in links
    ]


def between_services(organisation: Organisation, links: Iterable[Link]) -> list[Link]:
    """Leaves out a service's links to itself."""
    profile = organisation.here.profile
    return [link for link in links if not is_within_one_service(link.caller, link.callee, profile)]


def broken_by(organisation: Organisation) -> list[BrokenLink]:
    """The links that are broken once the repository at hand takes the place of its snapshot."""
    recorded = organisation.index.recorded(BrokenLink, provider=organisation.here.repo_id)
    recorded = [record for record in recorded if record.is_about_endpoint]
    if (old := organisation.indexed_self()) is None:
        return recorded
    earlier = [*at_commit(old.sites(PROVIDING), old.commit), *dict.fromkeys(map(site_of, recorded))]
    if not (links := between_services(organisation, links_relying_on(organisation, earlier))):
        return []
    now = organisation.here.sites(PROVIDING)
    return list(map(record_of, broken(organisation, links, now, earlier)))


def removed_uses(
    organisation: Organisation, records: Sequence[BrokenLink]
) -> Iterator[tuple[Site, BrokenLink]]:
    """Each line of the repository at hand that still uses an endpoint of these records."""
    by_use = {identity(Address(record.kind, record.used)): record for record in records}
    sites = organisation.here.sites(USING) if by_use else []
    sites = [site for site in sites if identity(site.address) in by_use]
    links = search.links_at(organisation, sites)
    for site in sites:
        record = by_use[identity(site.address)]
        own = [link for link in links if link.consumer == site]
        has_moved = any(link.provider.repo_id != record.provider for link in own)
        if not (any(map(arrives, own)) if record.is_routed else has_moved):
            yield site, record


def record_of(link: Link) -> BrokenLink:
    provider, consumer = link.provider, link.consumer
    return BrokenLink(
        repo_id=consumer.repo_id,
        used=consumer.address.name,
        provider=provider.repo_id,
        kind=link.kind,
        endpoint=provider.address.name,
        file=provider.placed.file,
        line=provider.fact.line,
        commit=provider.fact.data_of(EndpointData).commit or "",
        component=provider.placed.subject,
        doubt=link.doubt,
    )
