"""The names in an emitted fact, against the spec. No rule would meet a fact that misspells one."""

import re
from collections.abc import Iterable, Mapping

from archproof.spec.checks.fields import states_of, step_into
from archproof.spec.declarations import FieldType, Spec
from archproof.spec.queries import PLACEHOLDER, Query
from archproof.spec.rules import (
    EnsureAfter,
    RequireBefore,
    RequireOperationIn,
    RequireOperationOnDataIn,
    RequirePrecededBy,
)

_ON_OPERATIONS = RequireOperationIn | RequireOperationOnDataIn | RequireBefore | EnsureAfter
_FIELD_KEYS = {"transition": "field", "value": "path", "operation_event": "path"}


def folded(name: str) -> str:
    """Gives `InTransit`, `IN_TRANSIT` and `in_transit` one spelling."""
    return re.sub(r"[_ -]", "", name).lower()


def spelt_as_in(declared: Iterable[str], name: str) -> str:
    """Returns the spec's spelling of what code calls `name`, or `name` if it has none."""
    alike = [known for known in declared if folded(known) == folded(name)]
    return name if name in alike or len(alike) != 1 else alike[0]


class Speller:
    """C# writes `Status` and Python `line_items` where a spec has `status` and `lineItems`."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        bodies = [rule.body for rule in spec.rules]
        ordered = [body for body in bodies if isinstance(body, RequirePrecededBy)]
        # Operations and events are declared only by the rules that name them.
        self._free_words = {
            "operation": {body.operation for body in bodies if isinstance(body, _ON_OPERATIONS)},
            "event": {name for by in ordered for name in (by.event, by.preceded_by)},
        }

    def respelt(self, query: Query, values: Mapping[str, str]) -> tuple[dict[str, str], list[str]]:
        """Returns the values as the spec spells them, and the names among them that it lacks."""
        respelt = dict(values)
        for word in self._free_words.keys() & values.keys():
            respelt[word] = spelt_as_in(self._free_words[word], values[word])
        if (key := _FIELD_KEYS.get(query.kind)) is None:
            return respelt, self._stray_owners(query, values)
        data = values.get("data") or values["subject"]
        if data not in self._spec.data_types:
            return respelt, [data]
        if (path := self._path(data, values[key])) is None:
            return respelt, [f"{data}.{values[key]}"] if _is_literal(query, key) else []
        respelt[key] = path
        states = states_of(self._spec, data, path) if query.kind == "transition" else ()
        is_stray = states and spelt_as_in(states, values["to"]) not in states
        return respelt, [values["to"]] if is_stray else []

    def _stray_owners(self, query: Query, values: Mapping[str, str]) -> list[str]:
        """Lists the undeclared names among an operation's data type and an event's scope."""
        names = (values[k] for k in ("data", "scope") if k in values and _is_literal(query, k))
        spec = self._spec
        return [
            name for name in names if name not in spec.data_types and name not in spec.components
        ]

    def _path(self, data: str, written: str) -> str | None:
        declared, types, path = self._spec.data_types, [FieldType(data)], []
        for name in written.split("."):
            fields = {
                f
                for type_name in types
                if type_name.name in declared
                for f in declared[type_name.name].fields
            }
            path.append(spelt_as_in(fields, name))
            if not (types := step_into(declared, types, path[-1])):
                return None
        return ".".join(path)


def _is_literal(query: Query, key: str) -> bool:
    """With a placeholder, as in `path: "$property"`, a query also meets what no rule is about."""
    return PLACEHOLDER.search(query.emit[key]) is None
