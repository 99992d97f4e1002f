"""Shortens an answer to a text that fits an agent's context."""

import json
from collections.abc import Mapping

MAX_CHARACTERS = 20_000
# The rest of a violation says the same in fewer words, and trace_violation has the proof.
_REDUNDANT = frozenset({"z3_proof", "graph_evidence", "occurrences", "rule"})
_CUTS = ((50, 8000), (20, 4000), (10, 2000), (5, 1000), (2, 500), (1, 200), (0, 200))
_NOTE = (
    "This text is cut short where it says so; the structured content is whole. Narrow the request,"
    " or page through it with a smaller `limit`."
)


def abridged(answer: Mapping[str, object]) -> str:
    text = _compact(answer)
    for items, characters in _CUTS:
        if len(text) <= MAX_CHARACTERS:
            break
        # A cursor from a page that was cut would skip what is not shown.
        kept = {key: value for key, value in answer.items() if key != "next_cursor"}
        text = _compact({"note": _NOTE} | {k: _cut(v, items, characters) for k, v in kept.items()})
    return text


def _cut(value: object, items: int, characters: int) -> object:
    if isinstance(value, str) and len(value) > characters:
        return f"{value[:characters]}… ({len(value) - characters:,} more characters)"
    if isinstance(value, list):
        more = [f"… ({len(value) - items:,} more)"] if len(value) > items else []
        return [*(_cut(item, items, characters) for item in value[:items]), *more]
    if isinstance(value, dict):
        dropped = _REDUNDANT if "violation_id" in value else ()
        return {k: _cut(v, items, characters) for k, v in value.items() if k not in dropped}
    return value


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
