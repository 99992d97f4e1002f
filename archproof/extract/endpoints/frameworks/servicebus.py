"""Azure Service Bus. A receiver names its queue, or its topic and a subscription."""

from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import NULL, Handle, Value, name_of
from archproof.extract.endpoints.frameworks.basics import spring_text
from archproof.extract.endpoints.frameworks.brokers import (
    PUBLISHES,
    SUBSCRIBES,
    Broker,
    argument,
    field_of,
    report_topics,
)

rules = Rules()
_bus = Broker(rules, "servicebus", r"service-?bus", r"servicebus|^_?(sb)?client$")
_NAMES = ("queue_name", "topic_name", "queueName", "topicName", "queueOrTopicName")


def _built(call: Call) -> Value:
    return field_of(call.handle, "queueName", "topicName")


@rules.call("servicebus.request:{sender,receiver,processor,sessionReceiver,sessionProcessor}")
def _builder(call: Call) -> Value:
    """One builder of clients may start several others."""
    return Handle("servicebus.request", {"<role>": call.name})


@rules.call("servicebus.request:build{,Async,Processor}Client")
def _build(call: Call) -> Value | None:
    kind = PUBLISHES if call.handle.fields.get("<role>") == "sender" else SUBSCRIBES
    return report_topics(call, kind, "servicebus", _built(call))


def _configured(call: Call) -> Value:
    """Spring builds a sender from its settings, unless the application builds its own."""
    is_injected = call.language == "jvm" and "SenderClient" in name_of(call.receiver)
    return (
        spring_text(call.frame, "${spring.cloud.azure.servicebus.entity-name}")
        if is_injected
        else NULL
    )


_bus.methods(PUBLISHES, "sendMessage sendMessages", _configured)
_bus.requests("ServiceBusClientBuilder")
_bus.methods(
    PUBLISHES, "get_{queue,topic}_sender createSender CreateSender NewSender", argument(0, *_NAMES)
)
_bus.methods(
    SUBSCRIBES,
    """get_{queue,subscription}_receiver createReceiver Create{Receiver,Processor,SessionProcessor}
    NewReceiverFor{Queue,Subscription}""",
    argument(0, *_NAMES),
)
