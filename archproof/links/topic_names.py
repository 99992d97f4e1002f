"""The names that a service's settings give to a topic, an exchange or a queue."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from archproof.formats.placeholders import pieces_of
from archproof.links.index import index_key
from archproof.links.resolution import HostResolver
from archproof.links.service_settings import ServiceSettings
from archproof.links.topics import data_of, with_data
from archproof.links.values import Address, Evidence, Site
from archproof.model.deployment import Deployment

_MAX_NAMES = 16  # that the settings of one service can give to one line
# On these brokers, a setting may hold a URL, an ARN or a path that ends in the name.
_BEFORE_NAME = {"sqs": "/", "sns": ":", "pubsub": "/"}
_TOPIC_SETTING = re.compile(r"(?i)topic|queue|channel|subject|stream|destination|routing|subscri")


class _Name(NamedTuple):
    text: str | None
    evidence: tuple[Evidence, ...] = ()
    variants: tuple[str, ...] = ()


class Named(NamedTuple):
    """A line with the names that it has when it runs, and the settings that give them."""

    site: Site
    evidence: tuple[Evidence, ...]
    variants: tuple[str, ...]


def as_run(site: Site, settings: ServiceSettings) -> Iterator[Named]:
    data = data_of(site)
    separator = _BEFORE_NAME.get(data.framework or "", "\n")
    templates = (data.template or site.fact.endpoint, data.exchange, data.queue)
    choices = (_names(template, settings, separator) for template in templates)
    for names in islice(product(*choices), _MAX_NAMES):
        topic, exchange, queue = (name.text for name in names)
        if topic := topic or site.fact.endpoint:
            known = with_data(site, exchange=exchange, queue=queue)
            yield Named(known.at(Address("topic", topic)), *_joined(names)[1:])


def renamed(sites: Sequence[Site], resolver: HostResolver) -> dict[Site, Site]:
    """Each line under every other topic that settings give it, with the line as it is written."""
    return {
        named.site: site
        for site in sites
        if data_of(site).template
        for service in resolver.directory.services_of(site.repo_id, site.placed.file)
        for named in as_run(site, resolver.settings(service))
        if named.site.address != site.address
    }


def names_in(text: str) -> list[str]:
    """One variable often lists several topics."""
    return [name.strip() for name in text.split(",") if name.strip()]


def topic_key(topic: str) -> str:
    return index_key("topic", re.split("[/:]", topic)[-1])


def topic_keys(deployment: Deployment) -> Iterator[str]:
    """The index of facts has only default names, so these lead to the settings of other ones."""
    groups = (
        *(workload.environment for workload in deployment.workloads),
        *((*app.environment, *app.settings) for app in deployment.applications),
    )
    settings = (setting for group in groups for setting in group)
    lists = (setting.value for setting in settings if _TOPIC_SETTING.search(setting.key))
    return (topic_key(name) for text in lists for name in (text, *names_in(text)))


def _names(template: str | None, settings: ServiceSettings, separator: str) -> list[_Name]:
    names = _filled(template, settings) if template else []
    names = [name._replace(text=(name.text or "").rpartition(separator)[2]) for name in names]
    return [name for name in names if name.text] or [_Name(None)]


def _filled(template: str, settings: ServiceSettings) -> list[_Name]:
    """Each text that the settings make of a template. There is none if one of them is not set."""
    choices = []
    for piece in pieces_of(template):
        if isinstance(piece, str):
            choices.append([_Name(piece)])
            continue
        values = [
            _Name(name, value.evidence, (value.variant,) if value.variant else ())
            for value in settings.values(piece.key)
            for name in names_in(value.text) or [""]
        ]
        if piece.default is not None and not (values and settings.is_always_set(piece.key)):
            values += _filled(piece.default, settings)
        choices.append(values)
    return list(map(_joined, islice(product(*choices), _MAX_NAMES)))


def _joined(names: Sequence[_Name]) -> _Name:
    return _Name(
        "".join(name.text or "" for name in names),
        tuple(line for name in names for line in name.evidence),
        tuple(variant for name in names for variant in name.variants),
    )
