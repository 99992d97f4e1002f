"""MassTransit. A message's type is its topic, whichever broker carries it."""

import re

from archproof.extract.endpoints.evaluation.interpreter import Call, Interpreter
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import (
    UNKNOWN,
    Class,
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


@rules.method_name("Publish PublishAsync Send SendAsync")
def _from_saga(call: Call) -> Value | None:
    is_step = re.match(r"When\(", name_of(call.receiver)) and _is_saga(call.frame.of)
    if not is_step or not call.arguments:
        return None
    last = len(call.arguments) - 1  # An address may come first.
    report_topics(call, PUBLISHES, "masstransit", message_type(call, last))
    return call.receiver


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


_bus.methods(PUBLISHES, "Publish Send", message_type)
_bus.methods(PUBLISHES, "SchedulePublish", lambda call: message_type(call, 1))
_bus.methods(PUBLISHES, "CreateRequestClient", lambda call: type_argument(call) or UNKNOWN)
