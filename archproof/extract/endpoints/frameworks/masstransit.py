"""MassTransit. A message's type is its topic, whichever broker carries it."""

import re
from dataclasses import replace

from archproof.extract.endpoints.evaluation.interpreter import Call, Interpreter
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import (
    UNKNOWN,
    Class,
    Closure,
    External,
    Field,
    Module,
    Value,
    name_of,
)
from archproof.extract.endpoints.frameworks.brokers import (
    PUBLISHES,
    SUBSCRIBES,
    Broker,
    report_topics,
)
from archproof.extract.endpoints.frameworks.message_types import (
    handled_types,
    message_type,
    topic_of,
    type_argument,
)
from archproof.languages import ir

rules = Rules()
_bus = Broker(
    rules,
    "masstransit",
    r"MassTransit|^(IBus(Control)?|I(Publish|Send)Endpoint\w*|(Consume|Behavior)Context"
    r"|IRequestClient|IMessageScheduler)\b",
    r"bus$|endpoint$|^_?context$|client$",
)


def _published(call: Call) -> Value:
    """A saga gives a function that makes the message."""
    if not type_argument(call) and type(call.given(0)) is Closure:
        return message_type(replace(call, arguments=[call.run(call.given(0), UNKNOWN)]))
    return message_type(call)


@rules.method_name("Publish PublishAsync Send SendAsync")
def _from_saga(call: Call) -> Value | None:
    is_step = re.match(r"When\(", name_of(call.receiver)) and _is_saga(call.frame.of)
    if not is_step:
        return None
    message = replace(call, arguments=call.arguments[-1:])  # An address may come first.
    report_topics(call, PUBLISHES, "masstransit", _published(message))
    return call.receiver


@rules.method_name("Init")
def _initialise(call: Call) -> Value | None:
    is_message = _is_saga(call.frame.of) and type_argument(call)
    return External(f"{type_argument(call)}()") if is_message else None


def _is_saga(holder: Class | None) -> bool:
    return bool(holder and any("MassTransitStateMachine" in t for t in holder.node.base_texts))


@rules.each_class
def _declared(interpreter: Interpreter, holder: Class) -> None:
    """A consumer, a saga's event and a request client each name their message in a type."""
    if not holder.module.has_marker("masstransit"):
        return
    frame = interpreter.frame_of(holder)
    for name in handled_types(holder, "IConsumer|IJobConsumer"):
        report_topics(Call(frame, holder.node.line, ""), SUBSCRIBES, "masstransit", name)
    fields = [member.node for [member, *_] in holder.members.values() if type(member) is Field]
    for field in fields if _is_saga(holder) else ():
        if match := re.match(r"Event<([\w.]+)>", field.type_text):
            report_topics(
                Call(frame, field.line, ""), SUBSCRIBES, "masstransit", topic_of(match[1])
            )


@rules.each_file
def _request_clients(interpreter: Interpreter, module: Module) -> None:
    """`GetResponse<T>` names the answer. The request's type is in that of the client."""
    for node in ir.walk(*module.tree) if module.has_marker("masstransit") else ():
        for parameter in node.parameters if isinstance(node, ir.Function) else ():
            match = re.match(r"IRequestClient<([\w.]+)>", parameter.type_text)
            if match and (name := topic_of(match[1])):
                call = Call(interpreter.frame_of(module), parameter.line, "")
                report_topics(call, PUBLISHES, "masstransit", name)


_bus.methods(PUBLISHES, "Publish Send", _published)
_bus.methods(PUBLISHES, "SchedulePublish", lambda call: message_type(call, 1))
_bus.methods(PUBLISHES, "CreateRequestClient", lambda call: type_argument(call) or UNKNOWN)
