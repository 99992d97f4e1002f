"""The message patterns of NestJS, on any of its transports."""

from archproof.extract.endpoints.evaluation.alternatives import either, force, items_of
from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import (
    UNKNOWN,
    Record,
    Text,
    Value,
)
from archproof.extract.endpoints.frameworks.brokers import PUBLISHES, SUBSCRIBES, Broker

rules = Rules()
_nest = Broker(
    rules, "nest_messages", r"@nestjs/microservices\.Client(?!Grpc)", "client|proxy", "nestjs"
)


def _pattern(call: Call) -> Value:
    """The object `{ cmd: "sum" }` becomes `cmd:sum`. NestJS sorts the keys too."""
    return either(map(_as_text, items_of(call.given(0))))


def _as_text(pattern: Value) -> Value:
    pattern = force(pattern)
    if type(pattern) is not Record:
        return pattern
    fields = sorted(pattern.fields.items(), key=lambda field: field[0])
    parts: list[Value] = [part for key, value in fields for part in (",", f"{key}:", value)]
    return Text(tuple(parts[1:])) if parts else UNKNOWN


_nest.methods(PUBLISHES, "send emit", _pattern)
_nest.annotated(SUBSCRIBES, "MessagePattern EventPattern", _pattern)
