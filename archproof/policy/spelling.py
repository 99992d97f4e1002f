"""The names in an emitted fact, against the spec. No rule would meet a fact that misspells one."""

from collections.abc import Mapping

from archproof.policy.terms import spelt_as_in
from archproof.spec.checks.fields import states_of, step_into
from archproof.spec.declarations import FieldType, Spec
from archproof.spec.queries import PLACEHOLDER, Query


def spelt_as_declared(
    spec: Spec, query: Query, values: Mapping[str, str]
) -> tuple[dict[str, str], list[str]]:
    """The values with each field as the spec spells it, and the names that the spec lacks."""
    found = dict(values)
    if query.kind == "event":
        scope = values.get("scope")
        is_known = scope is None or scope in spec.data_types or scope in spec.components
        return found, [] if is_known or not _is_literal(query, "scope") else [values["scope"]]
    data = values.get("data") or values.get("subject")
    if data is None:
        return found, []
    if data not in spec.data_types:
        is_meant = query.kind != "operation" or _is_literal(query, "data")
        return found, [data] if is_meant else []
    if query.kind == "operation":
        return found, []
    key = "field" if query.kind == "transition" else "path"
    if (path := _declared_path(spec, data, values[key])) is None:
        return found, [f"{data}.{values[key]}"] if _is_literal(query, key) else []
    found[key] = path
    states = states_of(spec, data, path) if query.kind == "transition" else ()
    is_stray = states and spelt_as_in(states, values["to"]) not in states
    return found, [values["to"]] if is_stray else []


def _is_literal(query: Query, key: str) -> bool:
    """With a placeholder, as in `path: "$property"`, a query also meets what no rule is about."""
    return PLACEHOLDER.search(query.emit[key]) is None


def _declared_path(spec: Spec, data: str, written: str) -> str | None:
    """C# writes `Status` and Python `line_items` where the spec has `status` and `lineItems`."""
    types, path = [FieldType(data)], []
    for name in written.split("."):
        holders = (spec.data_types.get(each.name) for each in types)
        path.append(spelt_as_in({f for each in holders if each for f in each.fields}, name))
        if not (types := step_into(spec.data_types, types, path[-1])):
            return None
    return ".".join(path)
