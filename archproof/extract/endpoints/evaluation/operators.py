"""Operators and indexing."""

import re
from dataclasses import replace

from archproof.extract.endpoints.evaluation import calls, objects
from archproof.extract.endpoints.evaluation.formats import percent_formatted
from archproof.extract.endpoints.evaluation.texts import concatenated, with_default
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Class,
    Closure,
    Either,
    Handle,
    Items,
    Lazy,
    Outside,
    Record,
    Spread,
    Text,
    Unknown,
    Value,
    alternatives,
    either,
    force,
    resolved,
    settled,
)
from archproof.extract.endpoints.evaluation.world import Frame
from archproof.model.budget import spend

_MAX_NUMBER = 2**64
_LISTS_OF_INTEREST = re.compile(
    r"(?i)rout|url|path|endpoint|blueprint|controller|topic|handler|api"
)


def truth(value: Value) -> bool | None:
    value = settled(value)
    if value is NULL:
        return False
    if type(value) in (str, int, bool):
        return bool(value)
    if type(value) is Text:
        spend(len(value.parts))
        return True if any(type(part) is str and part for part in value.parts) else None
    return True if isinstance(value, (Closure, Class, Handle)) else None


def apply(frame: Frame, operator: str, *operands: Value) -> Value:
    left, right = map(settled, operands)
    kinds = {type(left), type(right)}
    if operator == "not":
        return UNKNOWN if truth(left) is None else not truth(left)
    if operator == "and":
        known = truth(left)
        return right if known or (known is None and truth(right) is False) else left
    if operator in ("==", "!=", "<", ">"):
        return _compared(operator, left, right)
    if operator == "+" and kinds == {int}:
        return left + right if abs(left + right) < _MAX_NUMBER else UNKNOWN
    if operator == "+" and Items in kinds:
        return Items(
            [v for s in (left, right) for v in (s.values if type(s) is Items else [Spread(s)])]
        )
    if operator == "+" and kinds & {str, Text, Either}:
        return concatenated((left, right))
    if type(left) is Lazy or (operator in ("+", "or") and type(right) is Lazy):
        return frame.lazily(
            lambda: apply(frame, operator, force(left), force(right)), "", left, right
        )
    if operator == "or":
        return with_default(left, right)
    if operator == "%":
        return percent_formatted(left, right.values if type(right) is Items else [right])
    if operator == "/" and type(left) in (str, Text):
        return Text((left, "/", right))
    return concatenated((left, right)) if operator == "+" else UNKNOWN


def _compared(operator: str, left: Value, right: Value) -> Value:
    if operator in ("<", ">"):
        is_known = type(left) is int and type(right) is int
        return (left < right if operator == "<" else left > right) if is_known else UNKNOWN
    for one, other in ((left, right), (right, left)):
        if one is NULL and (type(other) in (str, int, Text, Items) or other is NULL):
            return (other is NULL) == (operator == "==")
    if type(left) is type(right) and type(left) in (str, int, bool):
        return bool(left == right) == (operator == "==")
    return UNKNOWN


def indexed(frame: Frame, holder: Value, key: Value = UNKNOWN) -> Value:
    spend()
    holder = settled(holder)
    if type(holder) is Lazy:
        return frame.lazily(lambda: indexed(frame, resolved(holder), key), holder.name, holder)
    if type(holder) is Either:
        holders = alternatives(holder, settled)  # a field's value may lead back to itself
        return either((indexed(frame, value, key) for value in holders), holder.test)
    if type(key := settled(key)) is Lazy and type(holder) is not Unknown:
        return frame.lazily(lambda: indexed(frame, holder, resolved(key)), key.name, holder)
    if type(holder) is Items:
        is_known = type(key) is int and -len(holder.values) <= key < len(holder.values)
        spend(key % len(holder.values) // 16 if is_known else 0)
        is_known = is_known and Spread not in map(type, holder.values[: key + 1])
        return holder.values[key] if is_known else UNKNOWN
    if isinstance(holder, (Handle, Outside)):
        name = f"{holder.kind}:[]" if isinstance(holder, Handle) else f"{holder.name}[]"
        if (found := calls.by_rule(frame, "call", name, holder, key)) is not None:
            return found
    if type(key) is str:
        return objects.member(frame, holder, key)
    if type(key) is Either:
        return either(
            (indexed(frame, holder, alternative) for alternative in alternatives(key, settled)),
            key.test,
        )
    if type(key) is Unknown and key.owner and isinstance(holder, (Handle, Outside)):
        return calls.selected(holder, key)
    if type(holder) is Record and type(key) is Unknown and key.owner:
        if not holder.fields.keys().isdisjoint(("get", "post")):  # as in `api[method](url)`
            return calls.selected(holder, key)
        return replace(key, name="path")  # the caller picks an entry of a table
    is_first = key == 0 and isinstance(holder, Handle)  # as in `let (app, state) = ...`
    return holder if type(holder) in (Unknown, Outside, Class) or is_first else UNKNOWN


def is_worth_listing(frame: Frame, items: Lazy) -> bool:
    """Whether a loop's list, which may need other files, could hold routes or URLs."""
    names = [items.name, *(each.name for each in items.inputs if type(each) is Lazy)]
    return items.path == frame.module.path or any(map(_LISTS_OF_INTEREST.search, names))
