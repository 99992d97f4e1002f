"""The edges from the publisher of a topic to its subscribers."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice, product
from operator import itemgetter
from typing import NamedTuple

from archproof.formats.placeholders import pieces_of
from archproof.links import keys, search, topics
from archproof.links.directory import Service
from archproof.links.keys import KeyRange
from archproof.links.service_settings import ServiceSettings
from archproof.links.system_map.code import SystemCode, evidence_of
from archproof.links.system_map.values import Edge, service_node
from archproof.links.topics import Delivery, data_of
from archproof.links.values import Address, Evidence, Link, Site
from archproof.model.fact_data import DEFAULT_EXCHANGE
from archproof.model.facts import FactKind

# Gives the ids of the repositories that have one of their `subscribed_keys` in some ranges.
FindSubscribers = Callable[[Sequence[KeyRange]], set[str]]

_MAX_NAMES = 16  # that the settings of one service can give to one line
# On these brokers, a setting may hold a URL, an ARN or a path that ends in the name.
_BEFORE_NAME = {"sqs": "/", "sns": ":", "pubsub": "/"}
_TASK_QUEUES = ("celery", "bullmq")
_WORKER = re.compile(r"worker|celery$")


class _Name(NamedTuple):
    text: str | None
    evidence: tuple[Evidence, ...] = ()  # the settings that give it
    variants: tuple[str, ...] = ()


class _End(NamedTuple):
    """A service that runs a line, and the settings that give that line its names there."""

    service: Service
    evidence: tuple[Evidence, ...] = ()
    variants: tuple[str, ...] = ()


class Subscribers:
    """Finds repositories by the keys of their subscriptions."""

    def __init__(self, keys_by_repository: Mapping[str, Iterable[str]]) -> None:
        rows = ((key, repo_id) for repo_id, own in keys_by_repository.items() for key in own)
        self._rows = sorted(rows)

    def within(self, ranges: Sequence[KeyRange]) -> set[str]:
        rows, key = self._rows, itemgetter(0)
        return {
            repo_id
            for low, high in ranges
            for _, repo_id in rows[
                bisect_left(rows, low, key=key) : bisect_right(rows, high, key=key)
            ]
        }


def subscribed_keys(repo_id: str, code: SystemCode) -> set[str]:
    """The keys of a repository's topics and queues, both as written and as settings give them."""
    services = code.services_in(repo_id)
    sites = list(_ends(services, "subscribes_topic", code))
    if services:
        sites += code.organisation.repository(repo_id).sites(["subscribes_topic"])
    names = {name for site in sites for name in (site.fact.endpoint, data_of(site).queue) if name}
    return {keys.key_of(Address("topic", name)) for name in names}


def message_edges(
    services: Sequence[Service], code: SystemCode, find_subscribers: FindSubscribers
) -> Iterator[Edge]:
    """The index of facts lacks the topics that settings give, so subscribers are sought apart."""
    publishers = _ends(services, "publishes_topic", code)
    subscribers: dict[Site, list[_End]] = {}
    as_deployed: dict[str, list[Site]] = {}

    def find_links(sent: Sequence[Site]) -> list[Link]:
        ranges = keys.merged(span for site in sent for span in keys.answering(site.address))
        repo_ids = sorted(find_subscribers(ranges) - as_deployed.keys()) if ranges else []
        for repo_id in code.organisation.with_ids(repo_ids):
            ends = _ends(code.services_in(repo_id), "subscribes_topic", code)
            subscribers.update(ends)
            as_deployed[repo_id] = list(ends)
        return search.direct_links(code.organisation, sent, replaced=as_deployed)

    deliveries = list(topics.deliveries(list(publishers), find_links))
    # A service that binds a queue to its own messages may do that for others.
    own_bindings = {
        (end.service, link.callee) for link, _ in deliveries for end in publishers[link.caller]
    }
    for link, binding in _received(deliveries, list(subscribers)):
        lines = tuple(evidence_of(site) for site in (link.caller, binding, link.callee) if site)
        # Where no consumer of a queue is found, it is most likely whoever binds it.
        is_unread = data_of(link.callee).queue is not None
        receivers = subscribers.get(link.callee) or map(_End, code.services_running(link.callee))
        for sender, receiver in product(publishers[link.caller], receivers):
            if is_unread and (receiver.service, link.callee) in own_bindings:
                continue
            yield Edge(
                service_node(sender.service),
                service_node(receiver.service),
                "message",
                "probable" if is_unread else link.confidence,
                (*lines, *sender.evidence, *receiver.evidence),
                tuple(sorted({*sender.variants, *receiver.variants})),
                (link.caller.address.name,),
            )


def _received(deliveries: Sequence[Delivery], subscriptions: Sequence[Site]) -> Iterator[Delivery]:
    """Leaves out the bindings that lead on to a consumer, and the links that bindings rule out."""
    followed = {delivery.binding for delivery in deliveries}
    bound_queues = {data_of(site).queue for site in subscriptions}
    for delivery in deliveries:
        link = delivery.link
        is_by_name_alone = (
            delivery.binding is None
            and data_of(link.caller).exchange not in (None, DEFAULT_EXCHANGE)
            and data_of(link.callee).exchange == DEFAULT_EXCHANGE
        )
        if not is_by_name_alone:
            yield from () if link.callee in followed else [delivery]
        elif link.callee.address.name not in bound_queues:  # It is bound outside the code.
            yield Delivery(link._replace(confidence="probable"))


def _ends(services: Sequence[Service], kind: FactKind, code: SystemCode) -> dict[Site, list[_End]]:
    """Each line with the names that it has when it runs, and the services in which it has them."""
    ends = defaultdict(list)
    for service in services:
        for site in code.sites(service, [kind]):
            data, settings = data_of(site), code.resolver.settings(service)
            is_task = kind == "subscribes_topic" and data.framework in _TASK_QUEUES
            if is_task and _leaves_tasks_to_worker(service, site, code):
                continue
            separator = _BEFORE_NAME.get(data.framework or "", "\n")
            templates = (data.template or site.fact.endpoint, data.exchange, data.queue)
            choices = (_names(template, settings, separator) for template in templates)
            for names in islice(product(*choices), _MAX_NAMES):
                topic, exchange, queue = (name.text for name in names)
                if topic := topic or site.fact.endpoint:
                    known = topics.with_data(site, exchange=exchange, queue=queue)
                    _, evidence, variants = _joined(names)
                    ends[known.at(Address("topic", topic))].append(
                        _End(service, evidence, variants)
                    )
    return ends


def _leaves_tasks_to_worker(service: Service, task: Site, code: SystemCode) -> bool:
    """A web server and its worker are often built from one source, and only the worker listens."""
    workers = [other for other in code.services_running(task) if _WORKER.search(other.name)]
    return bool(workers) and service not in workers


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
            _Name(value.text, value.evidence, (value.variant,) if value.variant else ())
            for value in settings.values(piece.key)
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
