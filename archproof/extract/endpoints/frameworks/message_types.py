"""What the buses share on which a message's type is its topic."""

import re
from collections.abc import Iterator

from archproof.extract.endpoints.evaluation.alternatives import alternatives, either
from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.values import (
    UNKNOWN,
    Class,
    External,
    Record,
    Unknown,
    Value,
)
from archproof.languages import ir

# These are type parameters and base types. They say nothing of which message it is.
_GENERAL = re.compile(
    r"T([A-Z]\w*)?|[oO]bject|I?(Integration|Domain|Base)?(Event|Message|Command)(Base)?"
)
_CONVERSIONS = ("Map", "Adapt", "Init", "Deserialize", "DeserializeObject")


def type_argument(call: Call) -> str:
    """The call's first type argument, unless it is too general to be a topic."""
    return topic_of(call.text(None, ir.TYPE_ARGUMENTS))


def topic_of(type_text: str) -> str:
    """A type's own name, without its namespace and arguments. It is empty for a general type."""
    name = type_text.partition("<")[0].rpartition(".")[2].strip(" ?")
    return "" if _GENERAL.fullmatch(name) else name


def message_type(call: Call, position: int = 0) -> Value:
    """The type of the message that a call sends."""
    if name := type_argument(call) or _as_written(call, position):
        return name
    return either(_type_of(call, message) for message in alternatives(call.given(position)))


def _as_written(call: Call, position: int) -> str:
    """The evaluator keeps no types, so they are read from the function that has the call."""
    function = call.frame.code.node if call.frame.code else None
    nodes = list(ir.walk(function.body) if function else ir.walk(*call.frame.module.tree))
    declared: dict[object, str | ir.Expr] = {
        parameter.pattern: parameter.type_text
        for parameter in (function.parameters if function else ())
    }
    for node in nodes:
        if isinstance(node, ir.Let):
            declared[node.pattern] = ir.last_name(node.type) or node.value
        elif isinstance(node, ir.Call) and node.line == call.line:
            given = node.arguments[position:]
            if given and ir.last_name(node) == call.name:
                return topic_of(_type_text(given[0], declared))
    return ""


def _type_text(node: ir.Expr, declared: dict[object, str | ir.Expr]) -> str:
    if isinstance(node, ir.Name):
        origin = declared.pop(node.identifier, "")  # It is taken out, so that no cycle is followed.
        return origin if isinstance(origin, str) else _type_text(origin, declared)
    if isinstance(node, (ir.With, ir.Cast, ir.Return)):
        return _type_text(node.value, declared)
    if isinstance(node, ir.Function):  # A saga gives a function that makes the message.
        results = (step for step in ir.walk(node.body) if isinstance(step, ir.Return))
        return _type_text(next(results, None), declared)
    if not isinstance(node, ir.Call):
        return ""
    is_conversion = ir.last_name(node) in _CONVERSIONS and node.type_texts
    return node.type_texts[-1] if is_conversion else node.created or ""


def _type_of(call: Call, message: Value) -> Value:
    """For a message that was handed to a wrapper."""
    name = ""
    if type(message) is Record and message.of and "abstract" not in message.of.node.traits:
        name = message.of.name
    elif type(message) is External and re.fullmatch(r"([A-Z]\w*\.)*[A-Z]\w*\(\)", message.name):
        name = message.name.removesuffix("()") if call.frame.callers else ""
    if topic := topic_of(name):
        return topic
    if type(message) is Unknown:
        return message
    # A message of a base type was handed to this function, so its callers know more.
    is_parameter = type(message) is Record and not call.frame.callers
    return Unknown("message", call.frame.code) if is_parameter else UNKNOWN


def handled_types(holder: Class, interfaces: str) -> Iterator[str]:
    """The `T` of each of the class's bases that is written like `IConsumer<T>`."""
    for text in holder.node.base_texts:
        match = re.fullmatch(
            rf"(?:[\w.]+\.)?(?:{interfaces})\s*<\s*(?:Batch<)?([\w.]+).*", text, re.S
        )
        if match and (topic := topic_of(match[1])):
            yield topic
