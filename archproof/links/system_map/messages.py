"""The edges from the publisher of a topic to its subscribers."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import product
from operator import itemgetter
from typing import NamedTuple

from archproof.links import keys, search, topics
from archproof.links.directory import Service
from archproof.links.keys import KeyRange
from archproof.links.system_map.code import SystemCode, evidence_of
from archproof.links.system_map.configured_topics import TOPIC_KINDS, guessed_topics, named_topics
from archproof.links.system_map.values import Edge, service_node
from archproof.links.topics import Delivery, data_of
from archproof.links.values import Address, Evidence, Link, Site
from archproof.model.fact_data import DEFAULT_EXCHANGE
from archproof.model.facts import FactKind, Gap

# Gives the ids of the repositories that have one of their `subscribed_keys` in some ranges.
FindSubscribers = Callable[[Sequence[KeyRange]], set[str]]

_TASK_QUEUES = ("celery", "bullmq")
_WORKER = re.compile(r"worker|celery$")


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


def topic_gaps(service: Service, edges: Sequence[Edge], code: SystemCode) -> Iterator[Gap]:
    """A service that uses a broker, and of which no topic is known, may have any message edge."""
    to_brokers = [e for e in edges if e.kind == "broker" and e.source.id == service.id]
    lines = (line for edge in to_brokers for line in edge.evidence)
    line = next((line for line in lines if line.repo_id == service.repo_id), None)
    if line and not any(_ends([service], kind, code) for kind in TOPIC_KINDS):
        message = f"{service.name} uses {to_brokers[0].target.name}, but its topics are not known"
        yield Gap("unsupported_broker", line.file, line.line, message)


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
        named = (*named_topics(service, kind, code), *guessed_topics(service, kind, code))
        for site, evidence, variants in named:
            is_task = kind == "subscribes_topic" and data_of(site).framework in _TASK_QUEUES
            if not (is_task and _leaves_tasks_to_worker(service, site, code)):
                ends[site].append(_End(service, evidence, variants))
    return ends


def _leaves_tasks_to_worker(service: Service, task: Site, code: SystemCode) -> bool:
    """A web server and its worker are often built from one source, and only the worker listens."""
    workers = [other for other in code.services_running(task) if _WORKER.search(other.name)]
    return bool(workers) and service not in workers
