"""MicroProfile Reactive Messaging, as in Quarkus. Settings connect a channel to a broker."""

import re
from collections.abc import Iterator

from archproof.extract.endpoints.evaluation.annotations import annotations, annotations_in
from archproof.extract.endpoints.evaluation.classes import methods_of
from archproof.extract.endpoints.evaluation.interpreter import Call, Interpreter
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import first_literal
from archproof.extract.endpoints.evaluation.values import NULL, UNKNOWN, Class, Field, Value
from archproof.extract.endpoints.findings.topics import Topic
from archproof.extract.endpoints.frameworks.basics import spring_text
from archproof.extract.endpoints.frameworks.brokers import PUBLISHES, SUBSCRIBES, report_topics
from archproof.languages import ir
from archproof.model.facts import FactKind

rules = Rules()
_CONNECTOR = re.compile(
    r"(?:smallrye|messaging|liberty|helidon)-(?:aws-)?(kafka|rabbitmq|amqp|mqtt|jms|pulsar|sqs)"
)
_TOPIC_ATTRIBUTES = {"amqp": "address", "jms": "destination", "sqs": "queue"}


@rules.each_class
def _channels(interpreter: Interpreter, holder: Class) -> None:
    for call, kind in _ends(interpreter, holder):
        _report(call, kind)


def _ends(interpreter: Interpreter, holder: Class) -> Iterator[tuple[Call, FactKind]]:
    if not holder.module.has_marker("reactive_messaging"):
        return
    for method in methods_of(holder):
        for call in annotations(interpreter, method, "Incoming", "Outgoing"):
            yield call, SUBSCRIBES if call.name == "Incoming" else PUBLISHES
    injected: list[ir.Field | ir.Parameter] = [
        *(member.node for [member, *_] in holder.members.values() if type(member) is Field),
        *(parameter for made in holder.constructors for parameter in made.node.parameters),
    ]
    for declared in injected:
        for call in annotations_in(interpreter.frame_of(holder), declared, ["Channel"]):
            yield call, PUBLISHES if "Emitter" in declared.type_text else SUBSCRIBES


def _report(call: Call, kind: FactKind) -> None:
    channel = call.text(0, "value")
    if not channel:
        report_topics(call, kind, "reactive-messaging", UNKNOWN)
        return
    section = f"mp.messaging.{'outgoing' if kind == PUBLISHES else 'incoming'}.{channel}"

    def written(attribute: str) -> str | None:
        return call.interpreter.settings.spring(call.site.path, f"{section}.{attribute}")

    def setting(attribute: str) -> Value:
        return spring_text(call.frame, f"${{{section}.{attribute}:{channel}}}")

    # Quarkus attaches a channel to the only connector, unless its other end is in the program.
    connector = written("connector")
    if connector == "smallrye-in-memory" or (not connector and _stays_inside(call, channel)):
        return
    build_file = call.interpreter.settings.jvm_build_file(call.site.path)
    brokers = set(_CONNECTOR.findall(connector or build_file))
    broker = brokers.pop() if len(brokers) == 1 else "reactive-messaging"
    target: Value | Topic = setting(_TOPIC_ATTRIBUTES.get(broker, "topic"))
    if broker == "rabbitmq":
        exchange = setting("exchange.name")
        keys = written("routing-keys" if kind == SUBSCRIBES else "default-routing-key")
        is_one_key = keys and not re.search("[,*#]", keys)
        key = "#" if kind == SUBSCRIBES else NULL
        target = (
            Topic(keys, exchange) if keys and is_one_key else Topic(exchange, exchange, key=key)
        )
    elif written("topics"):
        for name in first_literal(setting("topics")).split(","):
            report_topics(call, kind, broker, name.strip())
        return
    report_topics(call, kind, broker, target)


def _stays_inside(call: Call, channel: str) -> bool:
    """Whether the program has both ends of the channel, and so passes its messages in memory."""
    interpreter, settings = call.interpreter, call.interpreter.settings
    project = settings.jvm_project_of(call.site.path)
    kinds = {
        kind
        for holder in list(interpreter.classes.values())
        if holder.module.has_marker("reactive_messaging")
        and settings.jvm_project_of(holder.module.path) == project
        for end, kind in _ends(interpreter, holder)
        if end.text(0, "value") == channel
    }
    return len(kinds) > 1
