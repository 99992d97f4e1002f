"""Endpoints that a repository no longer provides, though others still rely on them.

Once the commit that removed one is indexed, no current snapshot shows that it ever was there. So
each publication records the links that it breaks, and they stay until one side is repaired.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import cast

from archproof.engine.context import RequestContext
from archproof.engine.links.members import Member
from archproof.engine.links.organisation import Organisation
from archproof.engine.links.profiles import listing
from archproof.links.linking import fit_of
from archproof.links.routes import identity
from archproof.links.values import PROVIDING, USING, Address, Link, LinkKind, Site, supposed
from archproof.model.fact_data import EndpointData
from archproof.store.base import Snapshot
from archproof.store.records import BrokenLink


def at_commit(sites: Sequence[Site], commit: str | None) -> list[Site]:
    """Marked with the commit that provided them."""
    marked = (
        site.fact._replace(data=site.fact.data_of(EndpointData)._replace(commit=commit or ""))
        for site in sites
    )
    return [Site(s.repo_id, s.placed._replace(fact=f)) for s, f in zip(sites, marked, strict=True)]


def site_of(record: BrokenLink) -> Site:
    address = Address(cast(LinkKind, record.kind), record.endpoint)
    site = supposed(record.provider, address, record.component, record.file, record.line)
    return at_commit([site], record.commit)[0]


def broken(before: Sequence[Link], now: Sequence[Site], earlier: Sequence[Site]) -> list[Link]:
    """Those of the links to the `earlier` sites that nothing provided `now` takes over."""
    had = {identity(each.address) for each in earlier}
    kept = defaultdict(list)
    for site in now:
        kept[identity(site.address)].append(site)
    added = [each for each in now if identity(each.address) not in had]

    def holds(link: Link) -> bool:
        # A route that was there all along, such as a catch-all, never was the handler of this call.
        heirs = [*kept.get(identity(link.provider.address), ()), *added]
        if link.kind == "topic":
            return any(fit_of(each, link.callee) for each in now)
        return any(fit_of(link.caller, heir) for heir in heirs)

    return [each for each in before if not holds(each)]


def links_relying_on(
    organisation: Organisation,
    repo_id: str,
    sites: Sequence[Site],
    beside: Sequence[Site] = (),
    within: bool = False,
) -> list[Link]:
    """As they would be if the repository had just these sites, and those `beside` them.

    Its own uses count only if they are asked for by `within`.
    """
    own = organisation.here.sites(USING) if within else []
    links = organisation.relying_on(sites, {repo_id: list(dict.fromkeys([*sites, *beside, *own]))})
    # A subscriber does not depend on one publisher while another repository publishes too.
    subscribers = [link.callee for link in links if link.kind == "topic"]
    others = organisation.links_to(subscribers, {repo_id: ()})
    rivals = {other.callee: other.caller.label for other in others}
    return [
        link._replace(confidence="probable", doubt=f"{rivals[link.callee]} publishes it too")
        if link.callee in rivals
        else link
        for link in links
    ]


def record_removals(context: RequestContext, new: Snapshot) -> None:
    """Runs before `new` becomes its repository's current snapshot."""
    store, organisation = context.services.store(), Organisation(context.unlimited())
    old = organisation.named([new.repo_id])
    if old is None or old.repo_id != new.repo_id or organisation.pins.get(new.repo_id) == new:
        return
    known = store.find(BrokenLink, tag=new.repo_id)
    earlier = [*at_commit(old.sites(PROVIDING), old.commit), *dict.fromkeys(map(site_of, known))]
    links = links_relying_on(organisation, new.repo_id, earlier)
    member = Member.stored(context, new, lambda: store.links.profiles([new.key])[new.key])
    lost = broken(links, member.sites(PROVIDING), earlier) if links else []
    records = {broken_link.key: broken_link for broken_link in map(_record, lost)}
    for key in {broken_link.key for broken_link in known}.union(records):
        store.change(BrokenLink, key, partial(_replaced, records.get(key)))


def dependants(context: RequestContext, repo_id: str) -> list[str]:
    """The repositories whose verdicts a new snapshot of this one can change."""
    organisation = Organisation(context.unlimited())
    found = {
        broken_link.repo_id
        for broken_link in context.services.store().find(BrokenLink, tag=repo_id)
    }
    if member := organisation.named([repo_id]):
        links = organisation.relying_on(member.sites(PROVIDING))
        found.update(link.consumer.repo_id for link in links)
        names = [listing("declares", name.casefold()) for name in member.profile.names]
        names += [listing("imports", key) for key in member.published_keys]
        found.update(m.repo_id for members in organisation.listed(names).values() for m in members)
    return sorted(found - {repo_id})


def _replaced(new: BrokenLink | None, old: BrokenLink | None) -> BrokenLink | None:
    return new


def _record(link: Link) -> BrokenLink:
    provider, consumer = link.provider, link.consumer
    return BrokenLink(
        consumer.repo_id,
        consumer.address.name,
        provider.repo_id,
        link.kind,
        provider.address.name,
        provider.placed.file,
        provider.fact.line,
        provider.fact.data_of(EndpointData).commit or "",
        provider.placed.subject,
        link.doubt,
    )
