"""Fields, states and enum values must exist in their types. `names` reports an unknown type."""

from collections.abc import Mapping, Sequence

from archproof.spec.checks.scope import Declarations
from archproof.spec.declarations import UNION, DataType, Enum, FieldType, Spec
from archproof.spec.problems import Problems
from archproof.spec.syntax import ComparisonUse, EnumValueUse, FieldUse, StatesUse
from archproof.spec.tokens import Token, quoted
from archproof.spec.vocabulary import NUMERIC_TYPES

_LITERALS = ("true", "false", "null")


def alternatives(field_type: FieldType) -> list[FieldType]:
    """What a value of this type can be, looking through unions and `Optional`."""
    if field_type.arguments and field_type.name in (UNION, "Optional"):
        return [
            alternative
            for argument in field_type.arguments
            for alternative in alternatives(argument)
        ]
    return [field_type]


def step_into(
    data_types: Mapping[str, DataType], holders: Sequence[FieldType], field: str
) -> list[FieldType]:
    """What `.field` can be on a value that is one of `holders`."""
    field_types: list[FieldType] = []
    for holder in holders:
        if holder.arguments:
            if holder.name == "List" and field == "length":
                field_types.append(FieldType("Int"))
        elif (data := data_types.get(holder.name)) and field in data.fields:
            field_types += alternatives(data.fields[field])
    return list(dict.fromkeys(field_types))


def states_of(spec: Spec, data: str, field: str) -> list[str]:
    """The values of the enum that a machine on this field is about. Empty if it is no enum."""
    types = step_into(spec.data_types, [FieldType(data)], field)
    return [state for t in types if t.name in spec.enums for state in spec.enums[t.name].values]


class FieldCheck:
    def __init__(self, scope: Declarations, problems: Problems) -> None:
        self._scope = scope
        self._problems = problems

    def enum_value(self, use: EnumValueUse) -> None:
        if enum := self._scope.enums.get(use.enum.text):
            self._require_value(use.value, [enum])

    def field(self, use: FieldUse) -> None:
        self._follow(use.subject, [use.field])

    def states(self, use: StatesUse) -> None:
        types = self._follow(use.data, [use.field])
        if not types:
            return
        enums = self._as_enums(types)
        if len(enums) != 1:
            message = f"a machine needs an enum field, but {use.field} is {_described(types)}"
            self._problems.error(use.field, message)
            return
        for state in use.states:
            self._require_value(state, enums)

    def comparison(self, use: ComparisonUse) -> None:
        types = self._follow(use.data, use.path)
        if not types:
            return
        if use.relation.text not in ("==", "!="):
            if not any(type_name.name in NUMERIC_TYPES for type_name in types):
                message = f"{use.relation} needs a number, but {use.path[-1]} is "
                self._problems.error(use.path[-1], message + _described(types))
        elif use.value.kind != "number" and use.value.text not in _LITERALS:
            self._require_value(use.value, self._as_enums(types))

    def _follow(self, data: Token, path: Sequence[Token]) -> list[FieldType]:
        """The types at the end of a path; none if it, or a type on it, has an error."""
        if data.text not in self._scope.data_types:
            return []
        types = [FieldType(data.text)]
        for field in path:
            holders, types = types, step_into(self._scope.data_types, types, field.text)
            if not types:
                self._report_missing_field(holders, field)
                return []
            if any(
                not (type_name.arguments or type_name.name in self._scope.type_names)
                for type_name in types
            ):
                return []
        return types

    def _report_missing_field(self, holders: Sequence[FieldType], field: Token) -> None:
        if any(("data", field_type.name) in self._scope.broken for field_type in holders):
            return
        known: list[str] = []
        for holder in holders:
            if data := self._scope.data_types.get(holder.name):
                known += data.fields
            elif holder.name == "List":
                known.append("length")
        hint = "only a List has a length" if field.text == "length" else None
        self._problems.error(field, f"{_described(holders)} has no field {field}", hint, known)

    def _as_enums(self, types: Sequence[FieldType]) -> list[Enum]:
        """The enums that these types are; none if any of them is something else."""
        enums = [
            self._scope.enums[type_name.name]
            for type_name in types
            if type_name.name in self._scope.enums
        ]
        return enums if len(enums) == len(types) else []

    def _require_value(self, value: Token, enums: Sequence[Enum]) -> None:
        if not enums or any(("enum", enum.name) in self._scope.broken for enum in enums):
            return
        known = [member for enum in enums for member in enum.values]
        if value.value not in known:
            names = quoted(" | ".join(enum.name for enum in enums))
            self._problems.error(
                value, f"{quoted(value.value)} is not a value of {names}", near=known
            )


def _described(types: Sequence[FieldType]) -> str:
    return quoted(" | ".join(map(str, types)))
