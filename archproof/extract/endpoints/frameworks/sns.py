"""Amazon SNS. A topic is the last part of its ARN, and a subscription binds a queue to it."""

from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import first_literal
from archproof.extract.endpoints.evaluation.values import NULL, External, Value, name_of
from archproof.extract.endpoints.findings.topics import Topic
from archproof.extract.endpoints.frameworks.brokers import (
    PUBLISHES,
    SUBSCRIBES,
    Broker,
    argument,
    last_segment,
    own_name,
)

rules = Rules()
_sns = Broker(rules, "sns", r"sns|boto|SimpleNotificationService", "sns|client|topic")


def _topic(call: Call) -> Value:
    """A command or an input has been reported where it was made."""
    is_request = type(call.given(0)) is External and "()" in name_of(call.given(0))
    return NULL if is_request or call.language == "go" else _in_request(call)


def _in_request(call: Call) -> Value:
    position = 0 if call.interpreter.family.is_nominal else None
    return last_segment(argument(position, "TopicArn", "topicArn")(call), ":")


def _bound(call: Call, topic: Value) -> Value | Topic:
    protocol = first_literal(argument(1, "Protocol")(call))
    if protocol in ("email", "email-json", "sms", "application"):
        return NULL  # It goes to a person.
    queue = last_segment(argument(2, "Endpoint")(call), ":") if protocol == "sqs" else NULL
    return Topic(topic, queue=queue)


# boto3 answers `create_topic` with an object or with a dictionary, so the object serves for both.
_sns.destinations(
    "Topic create_topic createTopic CreateTopicAsync",
    "sns.topic",
    lambda call: last_segment(argument(0, "Name", "arn")(call), ":"),
)
rules.value("sns.topic:{arn,TopicArn}")(own_name)
rules.call("sns.topic:{topicArn,getTopicArn}")(own_name)
rules.pass_through("aws.String")

_sns.requests("Publish{,Batch}Request{,.builder} CreateTopicRequest{,.builder}", "TopicArn")
_sns.requests("SubscribeRequest{,.builder}", "TopicArn", "Protocol", "Endpoint")
_sns.methods(
    PUBLISHES, "publish{,_batch,Batch} Publish{,Batch}Async sendNotification convertAndSend", _topic
)
_sns.methods(SUBSCRIBES, "subscribe SubscribeAsync", lambda call: _bound(call, _topic(call)))
_sns.methods(
    SUBSCRIBES,
    "SubscribeQueueAsync",
    lambda call: Topic(_topic(call), queue=last_segment(call.given(2), "/")),
)
_sns.functions(PUBLISHES, "sns.topic:publish", own_name)
_sns.functions(SUBSCRIBES, "sns.topic:subscribe", lambda call: _bound(call, own_name(call)))
_sns.functions(
    PUBLISHES, "@aws-sdk/client-sns.Publish{,Batch}Command sns.Publish{,Batch}Input", _in_request
)
_sns.functions(
    SUBSCRIBES,
    "@aws-sdk/client-sns.SubscribeCommand sns.SubscribeInput",
    lambda call: _bound(call, _in_request(call)),
)
_sns.expects_bindings()
