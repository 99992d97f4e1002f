"""Kafka."""

import re

from archproof.extract.endpoints.evaluation.annotations import annotations, has_annotation
from archproof.extract.endpoints.evaluation.classes import methods_of
from archproof.extract.endpoints.evaluation.interpreter import Call, Interpreter
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import expand, holes, literals
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Class,
    Closure,
    External,
    Items,
    Record,
    Text,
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
    report_topics,
)

rules = Rules()
_kafka = Broker(
    rules,
    "kafka",
    r"kafka|sarama|^I(Producer|Consumer)|(Producer|Consumer)Builder"
    r"|^(ReceiverOptions|StreamsBuilder|KStream|KTable|Topology)\b",
    "kafka|producer|consumer",
)
_STREAMS = re.compile(r"(^|kafka\.streams\.(kstream\.)?)(StreamsBuilder|KStream|KTable|Topology)\b")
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


@rules.method_name("stream table globalTable addSource to through addSink")
def _topology(call: Call) -> None:
    """Kafka Streams. The call is left to other rules, so that its result stays a stream."""
    is_sure = type(call.receiver) is External and bool(_STREAMS.search(call.receiver.name))
    mentions = call.interpreter.index.mentions
    is_topology = any(mentions(call.site.path, word) for word in ("StreamsBuilder", "KStream"))
    if not call.arguments or not (is_sure or (is_topology and call.name == "to")):
        return
    topics = call.given(1 if call.name.startswith("add") else 0)
    if call.name == "addSource":
        topics = Items([name for name in call.arguments[1:] if literals(name)] or [UNKNOWN])
    topics = UNKNOWN if type(topics) in (Closure, Record) else topics
    if call.name in ("to", "through", "addSink"):
        report_topics(call, PUBLISHES, "kafka", topics, is_sure)
    if call.name not in ("to", "addSink"):
        report_topics(call, SUBSCRIBES, "kafka", topics, is_sure)


@rules.method_name("split Split")
@rules.call("strings.Split")
def _split(call: Call) -> Value | None:
    """One setting often lists several topics. Linking splits the value that it is given."""
    at = int(call.full_name == "strings.Split")
    text = call.given(0) if at else call.receiver
    if call.text(at) != "," or not any(
        "topic" in hole.env.lower() for pieces in expand(text) for hole in holes(pieces)
    ):
        return None
    settings = [hole for pieces in expand(text) for hole in holes(pieces) if hole.env][:1]
    defaults = [name.strip() for listed in literals(text) for name in listed.split(",")]
    return Items([Text((*settings, name)) for name in defaults]) if defaults else text


def _default_topic(call: Call) -> Value:
    return spring_text(call.frame, "${spring.kafka.template.default-topic}")


@rules.call("NewTopic TopicBuilder.name")
def _declared_topic(call: Call) -> Value | None:
    return destination("kafka.topic", call.given(0)) if call.language == "jvm" else None


@rules.type("NewTopic")
def _injected_topic(call: Call) -> Value:
    return bean(call, name_of(call.receiver), call.name)


def _listened(call: Call) -> Value:
    """A pattern or a list of partitions takes topics that are not known."""
    others = (call.given(None, name) for name in ("topicPattern", "topicPartitions"))
    return UNKNOWN if any(value is not NULL for value in others) else call.given(None, "topics")


@rules.each_class
def _micronaut(interpreter: Interpreter, holder: Class) -> None:
    """Its class says whether a method sends to its topic or listens to it."""
    is_client = has_annotation(holder, "KafkaClient")
    for method in methods_of(holder):
        if is_client or any(has_annotation(each, "KafkaListener") for each in (holder, method)):
            for call in annotations(interpreter, method, "Topic"):
                topics = spring_text(call.frame, call.given(0, "value"))
                report_topics(call, PUBLISHES if is_client else SUBSCRIBES, "kafka", topics)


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
_kafka.functions(SUBSCRIBES, "ContainerProperties", lambda call: Items(call.arguments))
_kafka.functions(SUBSCRIBES, "kafka.ReaderConfig", argument(None, *_TOPIC))
_kafka.annotated(SUBSCRIBES, "KafkaListener", _listened)
_kafka.methods(PUBLISHES, "sendDefault", _default_topic)
rules.call("kafka.topic:name")(own_name)
_kafka.functions(PUBLISHES, "kgo.Record", argument(None, "Topic"))
_kafka.functions(PUBLISHES, "kgo.DefaultProduceTopic SenderRecord.create", _sent)
_kafka.functions(SUBSCRIBES, "kgo.ConsumeTopics", lambda call: Items(call.arguments))
_kafka.methods(SUBSCRIBES, "subscription", argument(0))
