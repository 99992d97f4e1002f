"""NServiceBus, Rebus and EasyNetQ. A message's type is its topic.

They also find messages by conventions that are not read, so their files keep a gap.
"""

from archproof.extract.endpoints.evaluation.interpreter import Call, Interpreter
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import UNKNOWN, Class
from archproof.extract.endpoints.frameworks.brokers import (
    PUBLISHES,
    SUBSCRIBES,
    Broker,
    report_topics,
)
from archproof.extract.endpoints.frameworks.message_types import (
    handled_types,
    message_type,
    type_argument,
)

rules = Rules()
_HANDLERS = "IHandleMessages|IAmStartedByMessages|IAmInitiatedBy|IConsume|IConsumeAsync"
_bus = Broker(
    rules,
    "typed_buses",
    r"NServiceBus|Rebus|EasyNetQ|^(IMessageSession|IMessageHandlerContext|IEndpointInstance|IBus)\b",
    r"bus$|pubsub$|session$|^_?context$|endpoint(instance)?$",
    framework="eventbus",
)
_bus.methods(PUBLISHES, "Publish PublishAsync Send", message_type)
_bus.methods(SUBSCRIBES, "Subscribe SubscribeAsync", lambda call: type_argument(call) or UNKNOWN)


@rules.each_class
def _handler(interpreter: Interpreter, holder: Class) -> None:
    call = Call(interpreter.frame_of(holder), holder.node.line, "")
    for name in handled_types(holder, _HANDLERS):
        report_topics(call, SUBSCRIBES, "eventbus", name)
