"""The JSON form of a rule."""

from typing import NamedTuple

from archproof.spec.rules import (
    ActionRule,
    Comparison,
    Grant,
    ImplicitRule,
    RequirePublic,
    RuleBody,
    Selector,
    Transition,
    Trigger,
)


def arguments_of(body: RuleBody) -> dict[str, object]:
    """The JSON form of a body, under the field names of aglc's artifact."""
    if isinstance(body, ImplicitRule):
        return dict(body.arguments)
    arguments = _as_object(body)
    if isinstance(body, ActionRule | RequirePublic):  # their target is not the end of a flow
        return {"target" if key == "to" else key: value for key, value in arguments.items()}
    return arguments


def _as_object(record: NamedTuple) -> dict[str, object]:
    return {
        _json_key(field): _as_json(value)
        for field, value in record._asdict().items()
        if value is not None
    }


def _as_json(value: object) -> object:
    if isinstance(value, Selector):
        return str(value)
    if isinstance(value, Comparison):
        return {**_as_object(value), "value": value.literal}
    if isinstance(value, Trigger | Transition | Grant):
        return _as_object(value)
    if isinstance(value, tuple):
        return [_as_json(part) for part in value]
    return value


def _json_key(field: str) -> str:
    first, *others = {"source": "from", "target": "to"}.get(field, field).split("_")
    return first + "".join(word.title() for word in others)
