"""FastStream. The module from which a broker comes says which product it is.

Prefixes and routing keys are not read, so its topics are `probable`, and its files keep a gap.
"""

import re

from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import first_literal
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Handle,
    Items,
    Value,
    name_of,
)
from archproof.extract.endpoints.findings.topics import Topic
from archproof.extract.endpoints.frameworks.brokers import (
    PUBLISHES,
    SUBSCRIBES,
    destination,
    report_topics,
)

rules = Rules()
_PRODUCTS = {
    "kafka": "kafka",
    "confluent": "kafka",
    "rabbit": "rabbitmq",
    "nats": "nats",
    "redis": "redis",
}
_BROKER = re.compile(rf"faststream\.({'|'.join(_PRODUCTS)})\.[\w.]*(?:Broker|Router)\b")
_CLASSES = "faststream.{kafka,confluent,rabbit,nats,redis}.{Kafka,Rabbit,Nats,Redis}{Broker,Router}"
_NAMES = ("topic", "queue", "routing_key", "subject", "channel", "stream")


@rules.call("faststream.rabbit.Rabbit{Queue,Exchange}")
def _named(call: Call) -> Value:
    return destination("faststream", call.given(0, "name"))


@rules.call(_CLASSES)
@rules.type(_CLASSES)
def _broker(call: Call) -> Value | None:
    match = _BROKER.match(call.full_name) or _BROKER.match(name_of(call.given(0)))
    return Handle("faststream.broker", {"<product>": _PRODUCTS[match[1]]}) if match else None


@rules.call("faststream.broker:{subscriber,publisher,publish,request}")
def _use(call: Call) -> Value:
    product = first_literal(call.handle.fields["<product>"])
    kind = SUBSCRIBES if call.name == "subscriber" else PUBLISHES
    at = int(call.name in ("publish", "request"))  # The message comes first.
    name, exchange = call.given(at, *_NAMES), call.given(at + 1, "exchange")
    target: Value | Topic = name
    if product == "kafka" and kind == SUBSCRIBES and call.arguments:
        target = Items(call.arguments)
    elif product == "rabbitmq" and exchange is not NULL:
        # The queue's key is not followed, so all that the exchange gets may reach it.
        target = Topic(exchange, exchange, key="#" if kind == SUBSCRIBES else NULL)
    report_topics(call, kind, product, UNKNOWN if target is NULL else target, is_sure=False)
    return UNKNOWN
