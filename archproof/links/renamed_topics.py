"""Links messages by the topics that settings give them, beside the defaults in their code."""

from collections.abc import Collection, Mapping, Sequence

from archproof.links import keys, linking
from archproof.links.keys import SiteIndex
from archproof.links.organisation import Organisation
from archproof.links.topic_names import renamed, topic_key
from archproof.links.values import Link, Site
from archproof.model.facts import FactKind

# By repository id, the endpoints that it is taken to have in place of its own.
Replaced = Mapping[str, Sequence[Site]] | None


def links_to_renamed(
    organisation: Organisation, sent: Sequence[Site], replaced: Replaced
) -> list[Link]:
    """The links to the subscribers that have one of these topics only through a setting."""
    publications = [site for site in sent if site.fact.kind == "publishes_topic"]
    written = _renamed_near(organisation, publications, "subscribes_topic", replaced)
    index, resolver = SiteIndex(written), organisation.resolver
    return [
        link._replace(callee=written[link.callee])
        for site in (publications if written else ())
        for link in linking.link(site, index.within(keys.answering(site.address)), resolver)
    ]


def publishers_for(
    organisation: Organisation, served: Sequence[Site], replaced: Replaced
) -> list[Site]:
    """At least those whose messages reach these subscriptions because a setting names a topic."""
    subscriptions = [site for site in served if site.fact.kind == "subscribes_topic"]
    own = list(renamed(subscriptions, organisation.resolver))
    ranges = [span for site in own for span in keys.calling(site.address)]
    publishers = organisation.sites(["publishes_topic"], ranges, set(replaced or ()))
    stand_ins = SiteIndex(site for sites in (replaced or {}).values() for site in sites)
    publishers += (site for site in stand_ins.within(ranges) if site.fact.kind == "publishes_topic")
    others = _renamed_near(organisation, [*subscriptions, *own], "publishes_topic", replaced)
    return [*publishers, *others.values()]


def _renamed_near(
    organisation: Organisation, ends: Collection[Site], kind: FactKind, replaced: Replaced
) -> dict[Site, Site]:
    """Searches the repositories at hand, and those for which a setting has one of these topics."""
    if not ends:
        return {}
    directory, replaced = organisation.resolver.directory, replaced or {}
    repo_ids = {*(site.repo_id for site in ends), *organisation.live, *replaced}
    for setters in organisation.with_keys({topic_key(site.address.name) for site in ends}).values():
        for setter in setters:
            repo_ids.add(setter.repo_id)
            repo_ids.update(directory.deployed_by(setter.repo_id))
    sites = [
        site
        for repo_id in sorted(repo_ids)
        for site in (
            replaced[repo_id]
            if repo_id in replaced
            else organisation.repository(repo_id).sites([kind])
        )
        if site.fact.kind == kind
    ]
    return renamed(sites, organisation.resolver)
