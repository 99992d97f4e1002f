"""NATS, JetStream and NATS Streaming. A topic is a subject."""

from archproof.extract.endpoints.evaluation.alternatives import either, force
from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import first_literal
from archproof.extract.endpoints.evaluation.values import NULL, UNKNOWN, Handle, Record, Value
from archproof.extract.endpoints.frameworks.brokers import (
    PUBLISHES,
    SUBSCRIBES,
    Broker,
    after_context,
    field_of,
    own_name,
    report_topics,
)
from archproof.languages import ir

rules = Rules()
_nats = Broker(
    rules,
    "nats",
    r"(?<![a-z])i?nats|\bstan\b|jetstream|^(I?Connection|Dispatcher|IStanConnection)\b",
    r"nats|^_?(nc|js|sc|ec|stan|client|conn(ection)?|dispatcher)$|jetstream",
)
_FILTERS = ("filter_subject", "filter_subjects", "FilterSubject", "FilterSubjects")


def _subject(call: Call) -> Value:
    return call.given(after_context(call), "subject")


def _published(call: Call) -> Value:
    subject = _subject(call)
    return field_of(subject, "subject") if isinstance(subject, Handle) else subject


def _option(call: Call, *keys: str) -> Value:
    """A field of the configuration of a stream or a consumer, wherever the call has that."""
    values = [call.given(None, *keys)]
    for given in map(force, call.inputs):
        if isinstance(given, Handle):
            values.append(field_of(given, *keys))
        elif type(given) is Record:
            values.append(call.option(given, *keys))
    return either(values)


def _streams(call: Call) -> dict[str, Value]:
    """The subjects that each known stream keeps."""
    return call.interpreter.once(_streams, dict)


def _stream_name(call: Call) -> Value:
    name = _option(call, "name", "Name")
    name = call.given(after_context(call), "stream") if name is NULL else name
    if (subjects := _option(call, "subjects", "Subjects")) is not NULL:
        _streams(call)[first_literal(name)] = subjects
    return name


def _consumed(call: Call) -> Value:
    """A consumer without a filter gets all that its stream keeps."""
    if (subjects := _option(call, *_FILTERS)) is not NULL:
        return subjects
    is_on_stream = isinstance(call.receiver, Handle)
    stream = own_name(call) if is_on_stream else call.given(after_context(call), "stream")
    return _streams(call).get(first_literal(stream) or "?", UNKNOWN)


@rules.method_name("add")
def _add(call: Call) -> Value | None:
    """JavaScript's manager has `streams.add` and `consumers.add`."""
    part = ir.last_name(call.receiver_node) if _nats.owns(call.receiver) else ""
    if part == "streams":
        _stream_name(call)
    return report_topics(call, SUBSCRIBES, "nats", _consumed(call)) if part == "consumers" else None


_CREATES_CONSUMER = "{Create,CreateOrUpdate,Add,Ordered,CreateOrdered}Consumer{,Async}"
_CREATES_CONSUMER += " add_consumer {addOr,createOr}UpdateConsumer"
_nats.requests("nats.Msg NatsMessage.builder")
_nats.requests(
    "ConsumerConfig {Consumer,Stream}Configuration.builder jetstream.OrderedConsumerConfig"
)
_nats.requests("StreamConfig", "Name", "Subjects")
_nats.requests("{nats,jetstream}.{Consumer,Stream}Config")
_nats.destinations(
    "{Create,CreateOrUpdate,Add}Stream{,Async} Stream add_stream addStream",
    "nats.stream",
    _stream_name,
)
_nats.methods(
    PUBLISHES,
    """publish{,Async,_async,_with_headers} request{,Many} Publish{,Async,Msg,MsgAsync,Request}
    Request{,Async,Msg,WithContext,MsgWithContext}""",
    _published,
)
_nats.methods(
    SUBSCRIBES,
    """subscribe {pull,queue}_subscribe pullSubscribe {,Queue}Subscribe{,Sync} Subscribe{,Core}Async
    {Chan,ChanQueue,Pull}Subscribe""",
    _subject,
)
_nats.methods(SUBSCRIBES, _CREATES_CONSUMER, _consumed)
_nats.functions(
    SUBSCRIBES, " ".join(f"nats.stream:{name}" for name in _CREATES_CONSUMER.split()), _consumed
)
