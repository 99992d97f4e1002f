"""An application's own bus for integration events, whose topics are their types.

Nothing but names says that these reach a broker, so they are all `probable`.
"""

from archproof.extract.endpoints.evaluation.interpreter import Call, Interpreter
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    Class,
    Module,
)
from archproof.extract.endpoints.frameworks.brokers import (
    PUBLISHES,
    SUBSCRIBES,
    report_topics,
)
from archproof.extract.endpoints.frameworks.message_types import handled_types, topic_of
from archproof.languages import ir

rules = Rules()
_SUFFIX = "IntegrationEvent"
_SUBSCRIBING = ("AddSubscription", "Subscribe", "SubscribeAsync")
_PUBLISHING = ("Publish", "PublishAsync")


@rules.each_file
def _events(interpreter: Interpreter, module: Module) -> None:
    """An event often waits in an outbox, so it counts as published where it is made."""
    if not module.has_marker("eventbus"):
        return
    calls = [node for node in ir.walk(*module.tree) if isinstance(node, ir.Call)]
    # Where the file names the interface, the bus may be called anything like one.
    ending = "bus" if interpreter.index.mentions(module.path, "IEventBus") else "eventbus"
    has_publisher = any(_is_publishing(node, ending) for node in calls)
    for node in calls:
        call = Call(interpreter.frame_of(module), node.line, ir.last_name(node.callee))
        made = topic_of(node.created or "")
        if made.endswith(_SUFFIX) or (has_publisher and made.endswith("Event")):
            report_topics(call, PUBLISHES, "eventbus", made, is_sure=False)
        elif call.name in _SUBSCRIBING and len(node.type_texts) == 2:  # the event and its handler
            name = topic_of(node.type_texts[0])
            report_topics(call, SUBSCRIBES, "eventbus", name or NULL, is_sure=False)


@rules.each_class
def _handler(interpreter: Interpreter, holder: Class) -> None:
    call = Call(interpreter.frame_of(holder), holder.node.line, "")
    for name in handled_types(holder, "IIntegrationEventHandler"):
        report_topics(call, SUBSCRIBES, "eventbus", name, is_sure=False)


def _is_publishing(node: ir.Call, ending: str) -> bool:
    method = node.callee
    is_sending = isinstance(method, ir.Get) and method.name in _PUBLISHING
    return is_sending and ir.dotted(method).lower().rpartition(".")[0].endswith(ending)
