"""Kafka."""

import re

from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import NULL, External, Items, Value, name_of
from archproof.extract.endpoints.frameworks.brokers import (
    PUBLISHES,
    SUBSCRIBES,
    Broker,
    argument,
    report_topics,
)

rules = Rules()
_kafka = Broker(
    rules,
    "kafka",
    r"kafka|sarama|^I(Producer|Consumer)|(Producer|Consumer)Builder",
    "kafka|producer|consumer",
)
_TOPIC = ("topic", "topics", "Topic", "GroupTopics")


def _sent(call: Call) -> Value:
    """A record has been reported where it was made."""
    first = call.given(0)
    is_record = type(first) is External and re.search("Record|Message", first.name)
    return NULL if is_record else argument(0, *_TOPIC)(call)


@rules.method_name("setHeader")
def _header(call: Call) -> None:
    """Spring's messages carry their topic in a header."""
    if name_of(call.given(0)).endswith("KafkaHeaders.TOPIC"):
        report_topics(call, PUBLISHES, "kafka", call.given(1))


_kafka.methods(PUBLISHES, "send send_and_wait produce Produce ProduceAsync", _sent)
_kafka.functions(PUBLISHES, "ProducerRecord rdkafka.FutureRecord.to", argument(0))
_kafka.functions(
    PUBLISHES,
    "kafka.{Writer,WriterConfig,Message,TopicPartition} sarama.ProducerMessage",
    argument(None, "Topic"),
)
_kafka.methods(
    SUBSCRIBES, "subscribe Subscribe SubscribeTopics ConsumePartition", argument(0, *_TOPIC)
)
_kafka.methods(SUBSCRIBES, "Consume", lambda call: call.given(1))
_kafka.functions(
    SUBSCRIBES, "kafka.KafkaConsumer aiokafka.AIOKafkaConsumer", lambda call: Items(call.arguments)
)
_kafka.functions(SUBSCRIBES, "kafka.ReaderConfig", argument(None, *_TOPIC))
_kafka.annotated(SUBSCRIBES, "KafkaListener", argument(None, "topics"))
