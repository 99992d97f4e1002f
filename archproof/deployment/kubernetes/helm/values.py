"""The values that templates work on."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from archproof.deployment.kubernetes.resources import Unreadable

# It stands for what only an installation knows, and reads as a setting that nobody sets.
UNKNOWN = "${UNKNOWN}"

_MAX_SIZE = 1_000_000
_SIZE_OF_A_VALUE = 20


class Record(dict[str, Any]):
    """One of Helm's objects that have methods, such as `.Files`."""

    def __init__(self, fields: Mapping[str, Any], **methods: Callable[..., Any]) -> None:
        super().__init__(fields)
        self.methods = methods


class TooLarge(Exception):
    """The chart needs more steps or more room than a real one does."""


def limited(size: int) -> int:
    if size > _MAX_SIZE:
        raise TooLarge
    return size


def plain(root: Any, keeps_lines: bool = False) -> Any:
    """A deep copy. It refuses a value that holds itself, or one part very many times."""
    size = 0

    def copy(value: Any) -> Any:
        nonlocal size
        size = limited(size + _SIZE_OF_A_VALUE + (len(value) if isinstance(value, str) else 0))
        if isinstance(value, Record) and keeps_lines:
            return value
        if isinstance(value, dict):
            return {str(key): copy(item) for key, item in value.items()}
        if isinstance(value, list):
            return [copy(item) for item in value]
        return str(value) if isinstance(value, str) and not keeps_lines else value

    try:
        return copy(root)
    except RecursionError:
        raise Unreadable("a value holds itself") from None


def as_text(value: Any) -> str:
    """As Go prints it."""
    if isinstance(value, str):
        return value
    if isinstance(value, dict):
        pairs = (f"{key}:{as_text(item)}" for key, item in sorted(plain(value).items()))
        return f"map[{' '.join(pairs)}]"
    if isinstance(value, list):
        return f"[{' '.join(map(as_text, plain(value)))}]"
    return "" if value is None else json.dumps(value).removesuffix(".0")


def overridden(defaults: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Maps are merged, and anything else is replaced."""
    merged = dict(defaults)
    for key, value in overrides.items():
        are_maps = isinstance(value, dict) and isinstance(merged.get(key), dict)
        merged[key] = overridden(merged[key], value) if are_maps else value
    return merged


def value_at(value: Any, *keys: Any) -> Any:
    for key in keys:
        if isinstance(value, list) and isinstance(key, int):
            value = value[key]
        else:
            value = value.get(key) if isinstance(value, dict) else None
    return value
