"""Whether a broker hands a published message to a subscriber."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from archproof.formats.placeholders import with_defaults
from archproof.links.values import Address, Link, Site
from archproof.model.fact_data import DEFAULT_EXCHANGE, EndpointData

FindLinks = Callable[[Sequence[Site]], list[Link]]

# These libraries hand their topics to whichever broker they are set up for.
_ON_ANY_BROKER = frozenset(
    {"cap", "cloud-stream", "dapr", "nestjs", "reactive-messaging", "watermill"}
)
# These name their messages in their own way, so only the same library reads them.
_SELF_CONTAINED = frozenset({"bullmq", "celery", "eventbus", "masstransit"})
# How each broker parts the words of a topic, and its wildcards for one word and for many.
_WILDCARDS = {"rabbitmq": (".", "*", "#"), "nats": (".", "*", ">"), "mqtt": ("/", "+", "#")}


class Delivery(NamedTuple):
    link: Link
    binding: Site | None = None  # the one that leads from the topic to the subscriber's queue


def data_of(site: Site) -> EndpointData:
    return site.fact.data_of(EndpointData)


def delivers(publication: Site, subscription: Site) -> bool:
    """For two ends whose topics look alike: whether the broker joins them."""
    sent, wanted = data_of(publication), data_of(subscription)
    if not _may_share_broker(sent.framework, wanted.framework):
        return False
    topic = sent.key or publication.address.name
    if sent.exchange == DEFAULT_EXCHANGE and wanted.exchange not in (None, DEFAULT_EXCHANGE):
        return topic == with_defaults(wanted.queue or "")  # It takes no notice of bindings.
    # A binding may be declared outside the code, so a queue may get what any exchange sends.
    exchanges = {sent.exchange, wanted.exchange} - {None, DEFAULT_EXCHANGE}
    if len(exchanges) > 1 and not any("${" in str(exchange) for exchange in exchanges):
        return False
    pattern = wanted.key or subscription.address.name
    wildcards = _WILDCARDS.get(wanted.framework or "")
    is_vague = "{" in topic + pattern
    return not wildcards or is_vague or _fits(topic, pattern, *wildcards)


def _may_share_broker(first: str | None, second: str | None) -> bool:
    pair = {first, second}
    if len(pair) == 1 or not pair.isdisjoint({None, "unknown"}):
        return True
    return pair.isdisjoint(_SELF_CONTAINED) and not pair.isdisjoint(_ON_ANY_BROKER)


def _fits(topic: str, pattern: str, separator: str, one: str, many: str) -> bool:
    words = topic.split(separator)
    reached = {0}  # how many words the pattern so far can have taken
    for part in pattern.split(separator):
        if part == many:  # NATS's takes at least one word, and the others' may take none.
            reached = set(range(min(reached) + (many == ">"), len(words) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(words) and part in (one, words[at])}
        if not reached:
            return False
    return len(words) in reached


def deliveries(calls: Sequence[Site], find_links: FindLinks) -> Iterator[Delivery]:
    """The direct links of these calls, and then those through each binding that they reach."""
    links = [*find_links(calls), *_by_exchange(calls, find_links)]
    yield from map(Delivery, links)
    to_bindings = [link for link in links if data_of(link.callee).queue]
    into_queue = {link.callee: _into_queue(link.callee) for link in to_bindings}
    consumers = _links_of(list(into_queue.values()), find_links)
    for link in to_bindings:
        for last in consumers[into_queue[link.callee]]:
            if data_of(last.callee).queue is None:
                least_sure = link if link.doubt else last
                onward = least_sure._replace(caller=link.caller, callee=last.callee)
                yield Delivery(onward, link.callee)


def _by_exchange(calls: Sequence[Site], find_links: FindLinks) -> Iterator[Link]:
    """A binding whose key may start with any word has its exchange for a topic."""
    to_exchange = {
        call: with_data(call, key=call.address.name).at(Address("topic", exchange))
        for call in calls
        if (template := data_of(call).exchange)
        and (exchange := with_defaults(template)) not in ("", DEFAULT_EXCHANGE, call.address.name)
    }
    links = _links_of(list(to_exchange.values()), find_links)
    for call, renamed in to_exchange.items():
        yield from (
            link._replace(caller=call) for link in links[renamed] if data_of(link.callee).key
        )


def _into_queue(binding: Site) -> Site:
    """A binding as what sends to its queue."""
    data = data_of(binding)
    framework = "sqs" if data.framework == "sns" else data.framework
    fact = binding.fact._replace(
        kind="publishes_topic", data=EndpointData(framework, exchange=DEFAULT_EXCHANGE)
    )
    queue = Address("topic", with_defaults(data.queue or ""))
    return binding._replace(placed=binding.placed._replace(fact=fact)).at(queue)


def with_data(site: Site, **fields: Any) -> Site:
    fact = site.fact._replace(data=data_of(site)._replace(**fields))
    return site._replace(placed=site.placed._replace(fact=fact))


def _links_of(publications: Sequence[Site], find_links: FindLinks) -> Mapping[Site, list[Link]]:
    links = defaultdict(list)
    named = [site for site in publications if site.fact.endpoint]
    for link in find_links(named) if named else ():
        links[link.caller].append(link)
    return links
