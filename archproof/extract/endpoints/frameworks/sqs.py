"""Amazon SQS. A queue's topic is the last segment of its URL."""

from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import NULL, External, Record, Text, Value
from archproof.extract.endpoints.frameworks.brokers import (
    PUBLISHES,
    SUBSCRIBES,
    Broker,
    argument,
    last_segment,
    own_name,
)

rules = Rules()
_sqs = Broker(rules, "sqs", "sqs|boto", "sqs|queue|client")


def _queue(call: Call) -> Value:
    """A command or an input has been reported where it was made."""
    is_request = type(call.given(0)) is External or call.language == "go"
    return NULL if is_request else _in_request(call)


def _in_request(call: Call) -> Value:
    return last_segment(argument(0, "QueueUrl", "queueUrl")(call), "/")


def _arn(name: Value) -> Record:
    return Record({"QueueArn": Text(("arn:", name))})


@rules.method_name("get_queue_url get_queue_attributes")
def _look_up(call: Call) -> Value:
    if call.name == "get_queue_url":
        return Record({"QueueUrl": call.given(None, "QueueName")})
    return Record({"Attributes": _arn(_in_request(call))})


# boto3 answers `create_queue` with an object or with a dictionary, so the object serves for both.
_sqs.destinations("get_queue_by_name create_queue", "sqs.queue", argument(None, "QueueName"))
rules.value("sqs.queue:{url,QueueUrl}")(own_name)
rules.value("sqs.queue:attributes")(lambda call: _arn(own_name(call)))
rules.pass_through("aws.String")

_sqs.requests("{SendMessage,SendMessageBatch,ReceiveMessage}Request{,.builder}", "QueueUrl")
_sqs.methods(
    PUBLISHES, "send send_message{,s,_batch} sendMessage{,Batch} SendMessage{,Batch}Async", _queue
)
_sqs.methods(SUBSCRIBES, "receive_message{,s} receiveMessage ReceiveMessageAsync", _queue)
_sqs.functions(PUBLISHES, "sqs.queue:send_message{,s}", own_name)
_sqs.functions(SUBSCRIBES, "sqs.queue:receive_messages", own_name)
for _kind, _action in ((PUBLISHES, "SendMessage{,Batch}"), (SUBSCRIBES, "ReceiveMessage")):
    _sqs.functions(_kind, f"@aws-sdk/client-sqs.{_action}Command sqs.{_action}Input", _in_request)
_sqs.functions(SUBSCRIBES, "sqs-consumer.Consumer.create", _in_request)
_sqs.annotated(
    SUBSCRIBES, "SqsListener", lambda call: last_segment(call.given(0, "value", "queueNames"), "/")
)
