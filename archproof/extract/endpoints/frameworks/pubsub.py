"""Google Pub/Sub. A subscription is a queue that is bound to a topic."""

from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import NULL, Value
from archproof.extract.endpoints.findings.topics import Topic
from archproof.extract.endpoints.frameworks.brokers import (
    PUBLISHES,
    SUBSCRIBES,
    Broker,
    after_context,
    argument,
    destination,
    last_segment,
    own_name,
    report_topics,
)

rules = Rules()
_pubsub = Broker(
    rules,
    "pubsub",
    r"google.*pubsub|^pubsub(_v1)?\.|PubSub\w*(Template|Operations)|^(Publisher|Subscriber)\w*Client",
    "pubsub|publisher|subscriber",
)
_TOPIC, _SUBSCRIPTION = "pubsub.topic", "pubsub.subscription"


def _first(call: Call) -> Value:
    given = argument(after_context(call), "topic", "subscription", "Name")(call)
    if (request := call.given(None, "request")) is not NULL:
        given = call.option(request, "topic", "subscription")
    return last_segment(given, "/")


def _published(call: Call) -> Value:
    """Java's `Publisher` takes only a message, and was given its topic when it was built."""
    return NULL if call.language == "jvm" and len(call.arguments) < 2 else _first(call)


def _created(call: Call) -> Value:
    """Each language orders the subscription and its topic in its own way."""
    if call.language == "go":
        name, topic = call.given(1), call.given(2)
    elif call.language == "typescript":
        name, topic = call.given(1), call.given(0)
    elif (request := call.given(None, "request")) is not NULL:
        name, topic = call.option(request, "name"), call.option(request, "topic")
    else:
        name, topic = argument(0, "name")(call), argument(1, "topic")(call)
    return _bind(call, topic, name)


def _bind(call: Call, topic: Value, name: Value) -> Value:
    name = last_segment(name, "/")
    report_topics(call, SUBSCRIBES, "pubsub", Topic(last_segment(topic, "/"), queue=name))
    return destination(_SUBSCRIPTION, name)


@rules.method_name("create_subscription createSubscription CreateSubscription{,Async}")
def _create_subscription(call: Call) -> Value | None:
    return _created(call) if _pubsub.may_own(call) else None


@rules.call(f"{_TOPIC}:{{subscription,createSubscription}}")
def _subscription_of_topic(call: Call) -> Value:
    return _bind(call, call.receiver, call.given(0))


@rules.method_name("topic_path subscription_path")
@rules.call(
    """{,Project}{Topic,Subscription}Name.of {Topic,Subscription}Name
    TopicName.FromProjectTopic SubscriptionName.FromProjectSubscription"""
)
def _path(call: Call) -> Value | None:
    is_ours = call.frame.module.has_marker("pubsub")
    return call.given(1, "topic", "subscription") if is_ours else None


rules.call("pubsub.SubscriptionConfig")(lambda call: call.given(None, "Topic"))
_pubsub.destinations("topic createTopic Topic CreateTopic Publisher", _TOPIC, _first)
_pubsub.destinations("subscription Subscription Subscriber", _SUBSCRIPTION, _first)
_pubsub.methods(PUBLISHES, "publish", _published)
_pubsub.methods(SUBSCRIBES, "subscribe{,AndConvert} pull{,AndAck,Next}", _first)
_pubsub.functions(PUBLISHES, f"{_TOPIC}:{{publish,publishMessage,publishJSON,Publish}}", own_name)
_pubsub.functions(SUBSCRIBES, f"{_SUBSCRIPTION}:Receive", own_name)
_pubsub.functions(
    SUBSCRIBES,
    f"{_SUBSCRIPTION}:on",
    lambda call: own_name(call) if call.text(0) == "message" else NULL,
)
_pubsub.functions(PUBLISHES, "Publisher.newBuilder PublisherClient.Create{,Async}", _first)
_pubsub.functions(SUBSCRIBES, "Subscriber.newBuilder SubscriberClient.Create{,Async}", _first)
_pubsub.functions(PUBLISHES, "PubSubMessageHandler", argument(1))
_pubsub.functions(SUBSCRIBES, "PubSubInboundChannelAdapter", argument(1))
_pubsub.expects_bindings()
