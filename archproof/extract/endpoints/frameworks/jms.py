"""JMS, and the template and listeners that Spring has for it."""

import re

from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    Value,
    name_of,
)
from archproof.extract.endpoints.frameworks.basics import spring_text
from archproof.extract.endpoints.frameworks.beans import bean
from archproof.extract.endpoints.frameworks.brokers import (
    PUBLISHES,
    SUBSCRIBES,
    Broker,
    argument,
    destination,
    own_name,
)

rules = Rules()
_jms = Broker(
    rules,
    "jms",
    r"jms|activemq|^(Queue|Topic)?Session\b|^DefaultMessageListenerContainer",
    "jms|session|context",
)
_DESTINATION = "jms.destination"


def _is_ours(call: Call) -> bool:
    name = call.full_name
    return call.frame.module.has_marker("jms") and ("jms" in name or "." not in name)


@rules.type("Queue Topic Destination")
def _injected(call: Call) -> Value | None:
    return bean(call, name_of(call.receiver), call.name) if _is_ours(call) else None


def _sent(call: Call) -> Value:
    """With no destination, a template takes the default one, and a producer its own."""
    if len(call.arguments) > 1:
        return call.given(0)
    if not re.search("(?i)template", name_of(call.receiver)):
        return NULL
    return spring_text(call.frame, "${spring.jms.template.default-destination}")


rules.call("ActiveMQ{Queue,Topic}")(lambda call: destination(_DESTINATION, call.given(0)))
rules.call(f"{_DESTINATION}:get{{Queue,Topic}}Name")(own_name)
_jms.destinations("createQueue createTopic", _DESTINATION, argument(0))
_jms.methods(PUBLISHES, "send convertAndSend sendAndReceive convertSendAndReceive", _sent)
_jms.methods(PUBLISHES, "createProducer createSender createPublisher", argument(0))
_jms.methods(
    SUBSCRIBES,
    """create{,Durable,Shared}Consumer create{,Durable}Subscriber createReceiver receiveAndConvert
    setDestinationName""",
    argument(0),
)
_jms.annotated(SUBSCRIBES, "JmsListener", argument(None, "destination"))
_jms.annotated(PUBLISHES, "SendTo", argument(0, "value"))
