"""Classes that name a topic for a base class from a package outside the repository.

Only names say what that base does with the topic, so they are all `probable`.
"""

import re

from archproof.extract.endpoints.evaluation.alternatives import (
    force,
)
from archproof.extract.endpoints.evaluation.classes import external_bases
from archproof.extract.endpoints.evaluation.instances import generic
from archproof.extract.endpoints.evaluation.interpreter import Call, Interpreter
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import (
    Class,
)
from archproof.extract.endpoints.frameworks.brokers import (
    PUBLISHES,
    SUBSCRIBES,
    report_topics,
)

rules = Rules()
_BASE = re.compile(r"(Publisher|Producer)$|(Listener|Consumer|Subscriber)$")
_FIELDS = ("subject", "topic", "channel", "routingKey", "routing_key")
_BROKERS = ("nats", "kafka", "rabbitmq", "redis")


@rules.each_class
def _subclass(interpreter: Interpreter, holder: Class) -> None:
    module = holder.module
    field = next((name for name in _FIELDS if name in holder.members), None)
    if not field or not module.has_marker("listeners"):
        return
    for role in filter(None, map(_BASE.search, external_bases(holder))):
        frame = interpreter.frame_of(holder)
        name = force(interpreter.member(frame, generic(interpreter, holder), field))
        framework = next(filter(module.has_marker, _BROKERS), "unknown")
        kind = PUBLISHES if role[1] else SUBSCRIBES
        report_topics(Call(frame, holder.node.line, ""), kind, framework, name, is_sure=False)
