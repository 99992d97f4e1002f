"""Looks through postponed work and branches, to the values that a value can be."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from archproof.extract.endpoints.evaluation.values import (
    LIBRARY_PART,
    NULL,
    UNKNOWN,
    Bound,
    Either,
    External,
    Handle,
    Items,
    Lazy,
    Null,
    Record,
    Spread,
    Text,
    Unknown,
    Value,
)
from archproof.model.budget import cut, spend

T = TypeVar("T")
MAX_ALTERNATIVES = 32
_MAX_KEPT = 512
_MAX_WAITING = 8
_TEXT_TYPES = (str, int, bool, Text, Unknown, Null)


def force(value: Value) -> Value:
    """Does the postponed work that a value waits for."""
    while type(value) is Lazy:
        if value.value is None:
            spend()
            compute, value.compute = value.compute, None
            if compute is None:
                return Unknown(value.name)  # It depends on itself.
            try:
                result = force(compute())
            finally:
                value.compute = compute
            if type(result) is Unknown and not result.name:
                result = result.named(value.name)
            value.value, value.compute, value.inputs = result, None, ()
        value = value.value
    return value


def peek(value: Value) -> Value:
    """What is known of a value without doing any work."""
    return value.value if type(value) is Lazy and value.value is not None else value


def force_all(value: Value) -> Value:
    """Forces a value and all its alternatives, for a `Lazy` that derives its own value from them.

    After `self.x = self.x.y`, that `Lazy` is itself among the alternatives. Forced now, while it is
    underway, it is unknown. Left for later, it would lead to `self.x.y.y`, and so on without end.
    """
    value = force(value)
    return either(alternatives(value), value.test) if type(value) is Either else value


def split_off_waiting(choices: list[Value]) -> tuple[list[Value], Either | None]:
    """Takes out the choices that are not yet known, if they are many, to be followed as one.

    Otherwise each `if (c) builder = builder.add()`, or `Status = Status.Paid`, would double them.
    """
    waiting = tuple(choice for choice in choices if type(choice) is Lazy)
    if len(waiting) <= _MAX_WAITING:
        return choices, None
    return [choice for choice in choices if type(choice) is not Lazy], Either(waiting)


def capped(values: list[Value], limit: int) -> list[Value]:
    """The first `limit` values, and an unknown for the text among the rest.

    Where text is lost, a fact that needs it says that it is unknown. Anything else could be a
    client, a router or a function, whose facts would vanish. So more are kept, and a loss is a gap.
    """
    if len(values) <= limit:
        return values
    others = {_likeness(value): value for value in values[limit:] if not _is_text(value)}
    kept = [*values[:limit], *others.values()]
    if len(kept) > _MAX_KEPT:
        cut("alternatives")
        del kept[_MAX_KEPT:]
    return kept if len(kept) == len(values) else [*kept, UNKNOWN]


def _likeness(value: Value) -> object:
    """Chains of library calls are alike if they differ only in texts, or in their middle."""
    if type(value) is not External:
        return id(value)
    spend(len(value.arguments))
    links = value.name.split("()")
    objects = (id(argument) for argument in value.arguments if not _is_text(argument))
    return (*links[:2], *links[2:][-2:], *objects)


def _is_text(value: Value) -> bool:
    value = peek(value)
    if type(value) is Either:
        return all(type(peek(leaf)) in _TEXT_TYPES for leaf in _leaves(value, peek))
    return type(value) in _TEXT_TYPES


def either(values: Iterable[Value], test: object = None) -> Value:
    """The value that can be any of these. NULL is left out, unless there is nothing else."""
    kept: list[Value] = []
    seen: set[object] = {NULL}
    values = list(values)
    spend(len(values))
    if len(values) == 1:
        return values[0]
    for value in values:
        key = (bool, value) if type(value) is bool else value  # In a set, True is 1.
        if key not in seen:
            seen.add(key)
            kept.append(value)
            if type(value) is Either:
                spend(len(value.values))
                seen.update(inner for inner in value.values if type(inner) is not bool)
    kept = capped(kept, MAX_ALTERNATIVES)
    return Either(tuple(kept), test) if len(kept) > 1 else kept[0] if kept else NULL


def merged(old: Value, new: Value) -> Value:
    """A variable or field after an assignment of which we do not know when it runs."""
    if type(peek(old)) is Unknown:
        return old if new is NULL or new == UNKNOWN else new
    says_nothing = type(new) is Unknown and not new.env
    return old if says_nothing and old is not NULL and old != "" else either((old, new))


def alternatives(value: Value, look: Callable[[Value], Value] = force) -> list[Value]:
    spend()
    if type(value) is Lazy:
        value = look(value)
    if type(value) is not Either:
        return [value]
    return capped(_leaves(value, look), MAX_ALTERNATIVES)


def _leaves(value: Either, look: Callable[[Value], Value]) -> list[Value]:
    pending: list[Value] = [value]
    seen: dict[int, Value] = {}  # It holds the values, so that no id is used again.
    leaves: list[Value] = []
    while pending:
        current = pending.pop()
        if type(current) is Lazy:
            current = look(current)
        if id(current) not in seen:
            seen[id(current)] = current
            if type(current) is Either:
                spend(len(current.values))
                pending += reversed(current.values)
            else:
                leaves.append(current)
    return leaves


def items_of(value: Value, enclosing: Sequence[Items] = ()) -> list[Value]:
    """The items of a list, or the value itself if it is no list."""
    items: list[Value] = []
    for choice in alternatives(value):
        if type(choice) is not Items or choice.is_text:
            items += [] if choice is NULL else [choice]
        elif choice not in enclosing:  # A list that is spread into itself has no other items.
            spend(len(choice.values) + len(enclosing))
            for item in choice.values:
                if type(item) is Spread:
                    items += items_of(item.value, (*enclosing, choice))
                else:
                    items.append(item)
    return items


def find(value: Value, kind: type[T], seen: set[Value] | None = None) -> Iterator[T]:
    """The values of a class in `value`, also inside lists and the middleware that wraps them."""
    seen = set() if seen is None else seen
    for item in items_of(value):
        for choice in alternatives(item):
            if type(choice) is Record and kind is not Record:
                choice = choice.fields.get(LIBRARY_PART, choice)
            choice = choice.handle if type(choice) is Bound else choice
            if isinstance(choice, kind):
                yield choice
            elif type(choice) is Items and not choice.is_text and choice not in seen:
                seen.add(choice)
                yield from find(choice, kind, seen)
            elif type(choice) is External and choice not in seen:
                seen.add(choice)
                for argument in choice.arguments:
                    yield from find(argument, kind, seen)


def is_handle(value: Value) -> bool:
    """Whether a value is already known to be a framework's object, and not only its settings."""
    value = peek(value)
    if type(value) is Either:
        return any(map(is_handle, alternatives(value, peek)))
    if type(value) is Record:
        value = value.fields.get(LIBRARY_PART, NULL)
    return isinstance(value, Handle) and value.kind not in ("settings", "config")


def is_router(value: Value) -> bool:
    value = peek(value)
    return isinstance(value, Handle) and value.is_router


def is_client(value: Value) -> bool:
    value = peek(value)
    return isinstance(value, Handle) and value.is_client
