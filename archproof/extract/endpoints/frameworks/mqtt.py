"""MQTT."""

from archproof.extract.endpoints.evaluation.alternatives import items_of
from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import (
    Items,
    Record,
    Value,
)
from archproof.extract.endpoints.frameworks.brokers import PUBLISHES, SUBSCRIBES, Broker, argument

rules = Rules()
_mqtt = Broker(rules, "mqtt", "mqtt", "mqtt|^_?client$")


def _subscribed(call: Call) -> Value:
    """A topic may come in a pair with its quality of service, or as the key for that."""
    given = call.given(0, "topic")
    if type(given) is Record:
        return Items(list(given.fields))
    topics = (topic for item in items_of(given) for topic in items_of(item)[:1])
    return Items([topic for topic in topics if type(topic) is not int])


_mqtt.methods(PUBLISHES, "publish publishAsync Publish single", argument(0, "topic"))
_mqtt.methods(SUBSCRIBES, "subscribe subscribeAsync Subscribe SubscribeMultiple", _subscribed)
