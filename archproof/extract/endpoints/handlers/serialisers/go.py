"""Go's encoding/json, and the tags of gin, echo and go-playground's validator."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from archproof.extract.endpoints.data_types import DataField, DataType
from archproof.extract.endpoints.handlers.serialisers import (
    Keywords,
    Property,
    Serialiser,
    by_name,
    scalars,
)

_TAGS = {"body": ("json",), "header": ("header",), "path": ("uri", "param", "params")}
_LIMITS = {"min": "min", "gte": "min", "max": "max", "lte": "max"}
_LIMITS |= {"gt": "exclusiveMinimum", "lt": "exclusiveMaximum"}
_FORMATS = {"email": "email", "uuid": "uuid", "uuid4": "uuid", "url": "uri"}


def _tag(found: DataField, *keys: str) -> list[str]:
    tags = dict(re.findall(r'(\w+):"([^"]*)"', str(found.annotations.value(0))))
    return next((tags[key] for key in keys if key in tags), "").split(",")


@dataclass(frozen=True)
class GoJson(Serialiser):
    SCALARS: ClassVar = scalars(
        {
            "string": "string decimal",
            "integer int32": "int32 int16 int8 uint16 uint8 byte rune",
            "integer": "int int64 uint uint32 uint64 duration",
            "number": "float32 float64",
            "boolean": "bool",
            "string uuid": "uuid",
            "string date-time": "time",
        }
    )
    ignores_case: ClassVar = True

    def properties(self, found: DataType) -> Iterator[Property]:
        """A key hides the same key of an embedded struct, whatever the fields are called."""
        if all(each.member is None for each in found.fields) and not found.bases:
            yield from super().properties(found)
            return
        for same in by_name(found).values():
            for member in same:
                yield from self.of_members(found, [member])

    def of_members(self, found: DataType, same: list[DataField]) -> Iterator[Property]:
        member = same[0]
        tag = _tag(member, *_TAGS.get(self.place, ("form", "query", "schema")))
        name, *options = tag
        if tag == ["-"] or not member.name[:1].isupper():
            return
        rules = _tag(member, "binding", "validate") if self.is_request else []
        rules = rules[: rules.index("dive")] if "dive" in rules else rules
        core, is_pointer = member.type.core, member.type.is_nullable
        # `omitempty` never leaves out a struct.
        is_struct = not is_pointer and (core.kind == "object" or core.name == "Time")
        is_omitted = "omitzero" in options or ("omitempty" in options and not is_struct)
        is_required = "required" in rules if self.is_request else not is_omitted
        is_quoted = "string" in options and core.kind == "scalar"
        yield Property(
            name or member.name,
            DataType("scalar", "string") if is_quoted else member.type,
            member.site,
            is_required,
            not is_required if self.is_request else is_pointer and not is_omitted,
            _limits(rules),
        )

    def is_custom(self, found: DataType) -> bool:
        hook = "Unmarshal" if self.is_request else "Marshal"
        members = (
            found.holder and self.interpreter.declared_member(found.holder, hook + form)
            for form in ("JSON", "Text")
        )
        return any(member is not None for member in members)


def _limits(rules: list[str]) -> Keywords:
    found: Keywords = {}
    for name, _, value in (rule.partition("=") for rule in rules):
        if name in _LIMITS:
            found[_LIMITS[name]] = value
        elif name == "len":
            found |= {"min": value, "max": value}
        elif name == "oneof":
            found["enum"] = value.split()
        elif name in _FORMATS:
            found["format"] = _FORMATS[name]
    return found
