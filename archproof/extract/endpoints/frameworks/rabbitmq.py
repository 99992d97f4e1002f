"""RabbitMQ. A message's topic is its routing key, or its exchange if that ignores keys."""

from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import expand
from archproof.extract.endpoints.evaluation.values import NULL, UNKNOWN, External, Record, Value
from archproof.extract.endpoints.frameworks.brokers import (
    PUBLISHES,
    SUBSCRIBES,
    Broker,
    Names,
    argument,
)

rules = Rules()
_rabbit = Broker(
    rules,
    "rabbitmq",
    r"amqp|pika|rabbit|^(I?Channel|IModel|ConnectionFactory|BindingBuilder)\b",
    r"^_?ch$|chan|exchange|queue|rabbit|amqp",
)


def _fanouts(call: Call) -> set[str]:
    """The exchanges that are known to hand each message to every queue."""
    return call.interpreter.once(_fanouts, set)


@rules.method_name("exchange_declare assertExchange exchangeDeclare ExchangeDeclare")
def _declare_exchange(call: Call) -> None:
    if call.text(1, "exchange_type", "type") == "fanout" and (name := call.text(0, "exchange")):
        _fanouts(call).add(name)


def _annotated_binding(call: Call) -> Value:
    key, exchange = call.given(None, "key"), call.given(None, "exchange")
    if key is NULL and type(exchange) is External and exchange.arguments:
        return exchange.arguments[0]
    return key


def _routed(exchange: int, key: int) -> Names:
    def names(call: Call) -> Value:
        routing = call.given(key, "routing_key", "routingKey")
        is_fanout = call.text(exchange, "exchange") in _fanouts(call)
        if routing is NULL or expand(routing) == [()] or is_fanout:
            return call.given(exchange, "exchange")
        return routing

    return names


def _converted(call: Call) -> Value:
    """Spring's template takes (key, message) or (exchange, key, message)."""
    if len(call.arguments) > 2:
        return _routed(0, 1)(call)
    return call.given(0) if len(call.arguments) == 2 else NULL


def _bound(call: Call) -> Value:
    """Go alone puts the key before the exchange."""
    return (_routed(2, 1) if call.language == "go" else _routed(1, 2))(call)


@rules.method_name("QueueDeclare assertQueue queue_declare declare_queue")
def _declare(call: Call) -> Value:
    """The queue's name is often read back from the answer."""
    if call.name == "declare_queue":
        return External("aio_pika.Queue()", (call.given(0, "name"),))
    name = call.given(0, "queue")
    known = UNKNOWN if expand(name) == [()] else name
    return Record(
        {"Name": known, "queue": known, "QueueName": known, "method": Record({"queue": known})}
    )


def _consumed(call: Call) -> Value:
    queue = call.receiver
    if type(queue) is External and queue.name == "aio_pika.Queue()" and queue.arguments:
        return queue.arguments[0]
    return call.given(0, "queue")


_rabbit.methods(
    PUBLISHES,
    "publish basic_publish basicPublish Publish BasicPublish BasicPublishAsync",
    _routed(0, 1),
)
_rabbit.methods(PUBLISHES, "PublishWithContext", _routed(1, 2))
_rabbit.methods(PUBLISHES, "sendToQueue", argument(0))
_rabbit.methods(PUBLISHES, "convertAndSend convertSendAndReceive", _converted)
_rabbit.methods(
    SUBSCRIBES,
    "consume iterator basic_consume basicConsume Consume BasicConsume BasicConsumeAsync",
    _consumed,
)
_rabbit.methods(SUBSCRIBES, "bindQueue queue_bind queueBind QueueBind QueueBindAsync", _bound)
_rabbit.methods(SUBSCRIBES, "with", argument(0))
_rabbit.functions(SUBSCRIBES, "QueueBinding", _annotated_binding)
_rabbit.listeners("RabbitListener", argument(None, "queues"))
