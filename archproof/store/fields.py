"""An extracted fact as plain values, whatever fields `Fact` has."""

from collections.abc import Mapping
from typing import Any

from archproof.model.facts import Fact

DEFAULTS = Fact._field_defaults
_SLOTS = [(name, DEFAULTS.get(name, ...)) for name in Fact._fields]


def fields_of(fact: Fact) -> dict[str, Any]:
    """Less those at their defaults."""
    return {
        name: value for (name, usual), value in zip(_SLOTS, fact, strict=True) if value != usual
    }


def fact_from(fields: Mapping[str, Any]) -> Fact:
    plain: dict[str, Any] = {n: tuple(v) if type(v) is list else v for n, v in fields.items()}
    return Fact(**plain)
