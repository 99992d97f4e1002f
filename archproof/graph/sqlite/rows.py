"""Facts as rows of the `fact` table, and back."""

import json
from typing import Any

from archproof.model.facts import Fact
from archproof.model.graph import PlacedFact

FACT_COLUMNS = "fact_id, kind, subject, target, extractor, test, raw"
_DEFAULTS = Fact._field_defaults


def fact_row(placed: PlacedFact) -> tuple[object, ...]:
    fields = placed.fact._asdict().items()
    raw = {name: value for name, value in fields if _DEFAULTS.get(name, ...) != value}
    return (*placed[:4], placed.extractor, placed.test, json.dumps(raw, ensure_ascii=False))


def placed_fact(path: str, row: Any) -> PlacedFact:
    identifier, kind, subject, target, extractor, test, raw = row
    fields: dict[str, Any] = {
        name: tuple(value) if isinstance(value, list) else value
        for name, value in json.loads(raw).items()
    }
    fact = Fact(**fields)
    return PlacedFact(identifier, kind, subject, target, path, extractor, bool(test), fact)


def condition_on(field: str) -> tuple[str, list[object]]:
    """SQL that compares one of FACT_FIELDS with a last parameter, and the parameters before it."""
    if field in PlacedFact._fields:
        return f"{'path' if field == 'file' else field} = ?", []
    return "coalesce(json_extract(raw, ?), ?) = ?", [f"$.{field}", _DEFAULTS[field]]
