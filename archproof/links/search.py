"""Finds the links that start or end at given sites, by look-ups in an organisation."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence, Set
from typing import TYPE_CHECKING

from archproof.links import hosts, keys, libraries, linking, narrowing, topics
from archproof.links.index import index_key
from archproof.links.keys import KeyRange, SiteIndex
from archproof.links.operational import is_operational
from archproof.links.organisation import Organisation
from archproof.links.renamed_topics import Replaced, links_to_renamed, publishers_for
from archproof.links.repositories import LinkedRepository
from archproof.links.topic_names import renamed
from archproof.links.values import ANSWERING, CALLING, Link, Package, Site
from archproof.model.facts import ANSWERED_BY, FactKind

if TYPE_CHECKING:
    from archproof.links.forwarding import Arrival


def links_from(
    organisation: Organisation, calls: Sequence[Site], replaced: Replaced = None
) -> list[Link]:
    """The links that these calls and published topics give, also through a broker's bindings."""

    def find(sent: Sequence[Site]) -> list[Link]:
        links = direct_links(organisation, sent, replaced)
        return links + links_to_renamed(organisation, sent, replaced)

    written = renamed(calls, organisation.resolver)
    links = (delivery.link for delivery in topics.deliveries([*calls, *written], find))
    as_written = (link._replace(caller=written.get(link.caller, link.caller)) for link in links)
    return list(dict.fromkeys(as_written))


def direct_links(
    organisation: Organisation, calls: Sequence[Site], replaced: Replaced = None
) -> list[Link]:
    """The links that these calls and published topics give."""
    arrivals = {call: organisation.forwarding.arrivals(call) for call in calls}
    direct = _links_by_name(organisation, calls, replaced) if organisation.has_index else {}
    # Any repository may answer these.
    by_path = [call for call in calls if call not in direct]
    by_path += (c.at(a.address) for c in calls for a in arrivals[c] if a.service is None)
    ranges = {call.address: list(keys.answering(call.address)) for call in by_path}
    kinds = {ANSWERED_BY[call.fact.kind] for call in by_path}
    every_range = [span for spans in ranges.values() for span in spans]
    offered = SiteIndex(_sites(organisation, kinds, every_range, replaced))
    fitting = {address: list(offered.within(spans)) for address, spans in ranges.items()}
    # The matcher will ask for these services one by one, so one query fetches them first.
    organisation.with_keys(
        {
            index_key("service", hosts.loose_name(called.name))
            for call in by_path
            if fitting[call.address]
            for called in hosts.called_names(call.fact, organisation.profile(call.repo_id).names)
        }
    )

    def offered_to(arrival: "Arrival") -> Sequence[Site]:
        if arrival.service is None:
            return fitting[arrival.address]
        spans, home = keys.answering(arrival.address), {arrival.service.repo_id}
        return _sites(organisation, ["serves_route"], spans, replaced, home)

    links: list[Link] = []
    for call in calls:
        own = direct.get(call)
        if own is None:
            sites = fitting[call.address]
            own = linking.link(call, sites, organisation.resolver) if sites else []
        links += organisation.forwarding.links(call, own, offered_to) if arrivals[call] else own
    return links


def _links_by_name(
    organisation: Organisation, calls: Sequence[Site], replaced: Replaced
) -> dict[Site, list[Link]]:
    """The links of those requests whose host, setting or contract decides where they go."""
    requests = [call for call in calls if call.address.kind != "topic"]
    providers = narrowing.named_providers(organisation, requests)
    kinds = {ANSWERED_BY[call.fact.kind] for call in requests}
    organisation.sites_in(set[str]().union(*providers.values()), kinds)  # One query reads them all.
    links = {}
    for call, repo_ids in providers.items():
        repo_ids.update(replaced or ())
        offered = _sites(organisation, kinds, keys.answering(call.address), replaced, repo_ids)
        if (decided := linking.link_by_name(call, offered, organisation.resolver)) is not None:
            links[call] = decided
    return links


def links_to(
    organisation: Organisation, served: Sequence[Site], replaced: Replaced = None
) -> list[Link]:
    """The links that end at these served endpoints and subscriptions."""
    probed = [site for site in served if organisation.has_index and is_operational(site.address)]
    callers = narrowing.probing_repositories(organisation, probed) if probed else None
    by_path = served if callers is None else set(served).difference(probed)
    ranges = [span for site in by_path for span in keys.calling(site.address)]
    ranges += organisation.forwarding.ranges_before(served) if served else ()
    index, wanted = SiteIndex(served), set(served)

    def could_reach(call: Site) -> bool:
        requests = (call, *(call.at(a.address) for a in organisation.forwarding.arrivals(call)))
        return any(
            linking.fit_of(request, site)
            for request in requests
            for site in index.within(keys.answering(request.address))
        )

    calls = _sites(organisation, CALLING, ranges, replaced)
    if callers is not None:
        spans = (span for site in probed for span in keys.calling(site.address))
        calls += _sites(
            organisation, ["calls_route"], spans, replaced, {*callers, *(replaced or ())}
        )
    calls = sorted(filter(could_reach, dict.fromkeys(calls)), key=lambda site: site.order)
    calls = list(dict.fromkeys([*calls, *publishers_for(organisation, served, replaced)]))
    return [link for link in links_from(organisation, calls, replaced) if link.callee in wanted]


def links_through(organisation: Organisation, repo_id: str) -> list[Link]:
    """The links that pass a gateway's route which is written in this repository."""
    calls = organisation.sites(["calls_route"], organisation.forwarding.ranges_through(repo_id))
    links = links_from(organisation, calls)
    return [link for link in links if any(line.repo_id == repo_id for line in link.via)]


def links_at(
    organisation: Organisation, sites: Sequence[Site], replaced: Replaced = None
) -> list[Link]:
    """The links that end at those of the sites that answer, and start at those that call."""
    answering = [site for site in sites if site.fact.kind in ANSWERING]
    calling = [site for site in sites if site.fact.kind in CALLING]
    return links_to(organisation, answering, replaced) + links_from(organisation, calling, replaced)


def library_links(organisation: Organisation, imports: Sequence[Site]) -> list[Link]:
    """The links from imports of outside packages to the other repositories that publish those."""
    keys_by_site = {
        site: {index_key("publishes", key) for key in libraries.keys_of(site.placed)}
        for site in imports
    }
    publishers = organisation.with_keys(set[str]().union(*keys_by_site.values()))
    linker = libraries.LibraryLinker(organisation)
    links: list[Link] = []
    for site, wanted in keys_by_site.items():
        offers = [
            libraries.Offer(publisher.repo_id, package, publisher.graph.outline)
            for key in sorted(wanted)
            for publisher in publishers[key]
            for package in publisher.profile.packages
            if publisher.repo_id != site.repo_id
            and index_key("publishes", libraries.key_of(package)) == key
        ]
        if offers:
            links += linker.links(site, offers)
    return links


def library_links_to(
    organisation: Organisation, publishers: Collection[LinkedRepository]
) -> list[Link]:
    """The links from imports in other repositories to what these publish."""
    offers = [
        (publisher, package, index_key("imports", libraries.key_of(package)))
        for publisher in publishers
        for package in publisher.profile.packages
    ]
    importers = organisation.with_keys({key for _, _, key in offers})
    wanted: dict[str, set[Package]] = defaultdict(set)
    for publisher, package, key in offers:
        # Only a snapshot is indexed by its imports, so any live repository may be an importer.
        for importer in {*importers[key], *organisation.live.values()} - {publisher}:
            wanted[importer.repo_id].add(package)
    imports = [
        site
        for repo_id in sorted(wanted)
        for site in organisation.repository(repo_id).imports_of(wanted[repo_id])
    ]
    repo_ids = {publisher.repo_id for publisher in publishers}
    return [
        link for link in library_links(organisation, imports) if link.callee.repo_id in repo_ids
    ]


def _sites(
    organisation: Organisation,
    kinds: Collection[FactKind],
    ranges: Iterable[KeyRange],
    replaced: Replaced,
    repo_ids: Set[str] | None = None,
) -> list[Site]:
    """Searches these repositories, or else all."""
    spans, replaced = keys.merged(ranges), replaced or {}
    indexes = [SiteIndex(site for sites in replaced.values() for site in sites)]
    sites = []
    if repo_ids is None:
        sites = organisation.sites(kinds, spans, without=replaced.keys())
    else:
        indexes += organisation.sites_in(repo_ids - replaced.keys(), kinds)
    sites += (site for index in indexes for site in index.within(spans) if site.fact.kind in kinds)
    return sorted(sites, key=lambda site: site.order)
