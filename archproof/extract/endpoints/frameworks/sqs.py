"""Amazon SQS. A queue's topic is the last segment of its URL."""

from archproof.extract.endpoints.evaluation.alternatives import either, items_of
from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import Pieces, map_pieces
from archproof.extract.endpoints.evaluation.values import NULL, UNKNOWN, External, Record, Value
from archproof.extract.endpoints.frameworks.brokers import PUBLISHES, SUBSCRIBES, Broker, argument

rules = Rules()
_sqs = Broker(rules, "sqs", "sqs|boto", "sqs|queue|client")


def _name(url: Value) -> Value:
    def last_segment(pieces: Pieces) -> Pieces:
        for index in reversed(range(len(pieces))):
            if isinstance(piece := pieces[index], str) and "/" in piece:
                return (piece.rpartition("/")[2], *pieces[index + 1 :])
        return pieces

    return either(map_pieces(value, last_segment) for value in items_of(url))


def _queue(call: Call) -> Value:
    if type(call.receiver) is External and call.receiver.name == "sqs.Queue()":
        return next(iter(call.receiver.arguments), UNKNOWN)
    is_request = type(call.given(0)) is External or call.language == "go"
    return NULL if is_request else _in_request(call)


def _in_request(call: Call) -> Value:
    return _name(argument(0, "QueueUrl")(call))


@rules.method_name("get_queue_by_name get_queue_url")
def _look_up(call: Call) -> Value:
    name = call.given(None, "QueueName")
    return (
        Record({"QueueUrl": name})
        if call.name.endswith("url")
        else External("sqs.Queue()", (name,))
    )


rules.pass_through("aws.String")


_sqs.methods(
    PUBLISHES,
    "send send_message{,s,_batch} sendMessage{,Batch} SendMessageAsync",
    _queue,
)
_sqs.methods(
    SUBSCRIBES, "receive_message receive_messages receiveMessage ReceiveMessageAsync", _queue
)
for _kind, _action in ((PUBLISHES, "SendMessage{,Batch}"), (SUBSCRIBES, "ReceiveMessage")):
    _sqs.functions(
        _kind,
        f"@aws-sdk/client-sqs.{_action}Command sqs.{_action}Input {_action}Request",
        _in_request,
    )
    _sqs.functions(
        _kind, f"{_action}Request.builder().queueUrl {_action}Request().withQueueUrl", _in_request
    )
_sqs.functions(
    SUBSCRIBES, "sqs-consumer.Consumer.create", lambda call: _name(argument(0, "queueUrl")(call))
)
_sqs.listeners("SqsListener", lambda call: _name(call.given(0, "value", "queueNames")))
