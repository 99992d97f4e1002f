"""What the buses share on which a message's type is its topic."""

import re
from collections.abc import Iterator

from archproof.extract.endpoints.evaluation.alternatives import alternatives, either
from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.values import (
    UNKNOWN,
    Class,
    Code,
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


def type_argument(call: Call) -> str:
    """The call's first type argument, unless it is too general to be a topic."""
    return topic_of(call.text(None, ir.TYPE_ARGUMENTS))


def topic_of(type_text: str) -> str:
    """A type's own name, without its namespace and arguments. It is empty for a general type."""
    name = type_text.partition("<")[0].rpartition(".")[2].strip(" ?")
    return "" if _GENERAL.fullmatch(name) else name


def message_type(call: Call, position: int = 0) -> Value:
    """The type of the message that a call sends."""
    messages = alternatives(call.given(position, "message"))
    return type_argument(call) or either(_type_of(call, message) for message in messages)


def _type_of(call: Call, message: Value) -> Value:
    name = ""
    if type(message) is Record and message.of and "abstract" not in message.of.node.traits:
        name = message.of.name
    elif type(message) is External and re.fullmatch(r"([A-Z]\w*\.)*[A-Z]\w*\(\)", message.name):
        name = message.name.removesuffix("()")
    elif type(message) is Unknown and isinstance(message.owner, Code) and not message.depth:
        parameters = message.owner.node.parameters
        name = next((p.type_text for p in parameters if p.pattern == message.parameter), "")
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
