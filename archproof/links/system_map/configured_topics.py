"""The topics that a service's settings name, where its code does not show which it uses."""

import re
from collections.abc import Iterator, Sequence

from archproof.deployment.settings.secrets import key_words
from archproof.links.directory import Service
from archproof.links.service_settings import SettingValue
from archproof.links.stores.connections import configured_for
from archproof.links.stores.technologies import is_broker
from archproof.links.system_map.addresses import is_shared
from archproof.links.system_map.code import SystemCode
from archproof.links.topic_names import Named, as_run, names_in
from archproof.links.topics import data_of
from archproof.links.values import Site
from archproof.model.fact_data import EndpointData
from archproof.model.facts import Fact, FactKind, endpoint_ref
from archproof.model.graph import PlacedFact

TOPIC_KINDS: tuple[FactKind, ...] = ("publishes_topic", "subscribes_topic")

# These are for a key as `key_words` spells it. A mail has a subject too, and a log a channel.
_TOPIC_KEY = re.compile(
    r"\b(?:topic|queue|exchange)s?(?: names?| url| arn)?$|\b(?:topics|queues|exchanges) \w"
    r"(?!.*\b(?:partitions|factor|type|durable|enabled?|group|id|key|count|size)$)"
    r"|\b(?:nats|kafka|mqtt|redis)\b.*\b(?:subject|channel|stream)s?(?: names?)?$"
)
_ROLE = re.compile(
    r"\b(?:(publish|produc|send|outgoing|outbound|output|out\b|sink)"
    r"|consum|subscri|listen|handler|receiv|incoming|inbound|input|in\b|source)"
)
_PUBLISHER = re.compile(r"(?i)producer|publisher")
_NAME = re.compile(r"(?!(?:true|false|default|\d+)$)[\w.:/*#-]+")


def role_of(key: str) -> FactKind | None:
    """Whether a key such as `Publisher:Exchange` says what its service does with the topic."""
    roles = _ROLE.findall(key_words(key))
    return None if not roles else "publishes_topic" if roles[-1] else "subscribes_topic"


def named_topics(service: Service, kind: FactKind, code: SystemCode) -> list[Named]:
    """Each line that publishes or subscribes, with the names that it has in this service."""
    settings = code.resolver.settings(service)

    def is_for_other_role(site: Site) -> bool:
        # Shared code often reads the settings of publishers and of subscribers into one place.
        is_own = code.is_own(service, site.placed.file)
        keys = re.findall(r"\$\{([^{}]+)", data_of(site).template or "")
        return not is_own and any(role_of(key) not in (None, kind) for key in keys)

    sites = (site for site in code.sites(service, [kind]) if not is_for_other_role(site))
    return [named for site in sites for named in as_run(site, settings)]


def guessed_topics(service: Service, kind: FactKind, code: SystemCode) -> Iterator[Named]:
    """Those of its settings that no line is seen to read, if no line of this kind has a topic."""
    values = code.resolver.settings(service).all()
    naming = [v for v in values if _TOPIC_KEY.search(key_words(v.key)) and names_in(v.text)]
    if not naming:
        return
    known = {each: named_topics(service, each, code) for each in TOPIC_KINDS}
    unknown = {each: code.sites(service, [each]) for each in TOPIC_KINDS if not known[each]}
    is_unseen = not any((*known.values(), *unknown.values())) and _has_broker(service, code)
    if not (unknown.get(kind) or is_unseen):
        return
    own = [
        each
        for each, sites in unknown.items()
        if any(code.is_own(service, s.placed.file) for s in sites)
    ]
    unsent = _unsent_topics(service.repo_id, code) if is_unseen else set()
    read = {line for named in known.values() for each in named for line in each.evidence}
    # One env file or ConfigMap often lists the topics of all, for every service.
    is_only = len({value.text for value in naming}) == 1
    for value in naming:
        is_meant = is_only or not is_shared(service, value, code)
        role = role_of(value.key) or (own[0] if len(own) == 1 else None)
        if role is None and is_unseen:
            # A program whose code we cannot see is more often a worker than the source of a topic.
            is_source = value.text in unsent or _PUBLISHER.search(service.name)
            role = "publishes_topic" if is_source else "subscribes_topic"
        if is_meant and role == kind and value.evidence[0] not in read:
            yield from _named(service, kind, value, values, unknown[kind])


def _unsent_topics(repo_id: str, code: SystemCode) -> set[str]:
    """Those to which a service of the repository subscribes, and none is seen to publish."""
    services = code.services_in(repo_id)
    sent, wanted = (
        {named.site.address.name for each in services for named in named_topics(each, kind, code)}
        for kind in TOPIC_KINDS
    )
    return wanted - sent


def _has_broker(service: Service, code: SystemCode) -> bool:
    return service.product is None and any(
        is_broker(connection.technology) for connection in configured_for(service, code.resolver)
    )


def _named(
    service: Service,
    kind: FactKind,
    value: SettingValue,
    values: Sequence[SettingValue],
    lines: Sequence[Site],
) -> Iterator[Named]:
    frameworks = {data_of(site).framework for site in lines}
    data = EndpointData(frameworks.pop() if len(frameworks) == 1 else None)
    section, is_exchange, _ = key_words(value.key).rpartition("exchange")
    beside = (v.text for v in values if key_words(v.key) == f"{section}routing key")
    key = next(beside, None) if is_exchange else None
    for name in filter(_NAME.fullmatch, names_in(value.text)):
        topic = re.split("[/:]", name)[-1] if name.startswith(("arn:", "http")) else name
        if is_exchange and kind == "publishes_topic":
            topic, data = key or name, data._replace(framework="rabbitmq", exchange=name)
        elif is_exchange:
            data = data._replace(framework="rabbitmq", exchange=name, key=key or "#")
        _, file, line, text = value.evidence[0]
        fact = Fact(kind, line or 1, text, "probable", endpoint_ref(kind, topic, None), data=data)
        placed = PlacedFact(f"{service.id}:{value.key}", kind, None, None, file, "", False, fact)
        # Subscribers are sought by their own repository, and not by the one that deploys them.
        site = Site(service.repo_id, placed)
        yield Named(site, value.evidence, (value.variant,) if value.variant else ())
