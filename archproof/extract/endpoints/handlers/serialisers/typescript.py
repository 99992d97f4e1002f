"""TypeScript's types, with the decorators of class-validator and class-transformer."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from archproof.extract.endpoints.data_types import DataField, DataType
from archproof.extract.endpoints.data_types.annotations import Annotations, constant
from archproof.extract.endpoints.handlers.serialisers import (
    Keywords,
    Property,
    Serialiser,
    annotations_of,
    bounds,
    scalars,
    traits,
)
from archproof.languages import ir

_LIMITS: dict[str, dict[str, object]] = {
    **{name: {"min": 1} for name in ("IsNotEmpty", "ArrayNotEmpty")},
    **{name: {"min": (0,)} for name in ("MinLength", "ArrayMinSize")},
    **{name: {"max": (0,)} for name in ("MaxLength", "ArrayMaxSize")},
    "Length": {"min": (0,), "max": (1,)},
    "Min": {"minimum": (0,)},
    "Max": {"maximum": (0,)},
    "IsPositive": {"exclusiveMinimum": 0},
    "IsNegative": {"exclusiveMaximum": 0},
    "IsInt": {"type": "integer"},
    "IsEmail": {"format": "email"},
    "IsUUID": {"format": "uuid"},
    "IsUrl": {"format": "uri"},
}


def _option(notes: Annotations, name: str) -> object:
    given = ((f, node) for f, node in notes.arguments(0) if isinstance(node, ir.Map))
    return next((constant(f, dict(node.entries).get(name)) for f, node in given), None)


@dataclass(frozen=True)
class TypeScript(Serialiser):
    SCALARS: ClassVar = scalars(
        {
            "string": "string",
            "number": "number int",
            "integer": "bigint",
            "boolean": "boolean",
            "string date-time": "date datetime",
            "string uuid": "uuid",
            "string email": "email",
            "string uri": "url",
        }
    )

    def of_members(self, found: DataType, same: list[DataField]) -> Iterator[Property]:
        first, notes = same[0], annotations_of(same)
        assert first.member
        exposing, excluding = notes.named("Expose"), notes.named("Exclude")
        is_hidden = "getter" in traits(first) or self.on_class(first.holder).has("Exclude")
        other_way = "toPlainOnly" if self.is_request else "toClassOnly"
        if (is_hidden and not exposing) or (excluding and not _option(excluding, other_way)):
            return
        if isinstance(first.member.value, ir.Function) or (
            self.is_request and "getter" in traits(first)
        ):
            return
        is_undefined = "undefined" in first.member.type_text.replace("|", " ").split()
        is_required = "optional" not in traits(first) and not is_undefined
        is_nullable = None if "null" in first.member.type_text or not is_undefined else False
        if self.is_request:
            # A validator refuses a missing value, whatever `?` says.
            names = (ir.last_name(mark) for _, mark in notes.marks)
            is_required |= any(name.startswith("Is") or name in _LIMITS for name in names)
            is_required &= not notes.has("IsOptional", "ValidateIf") and first.member.value is None
            is_nullable = notes.has("IsOptional") or is_nullable
        name = _option(exposing, "name")
        yield Property(
            name if isinstance(name, str) else first.name,
            first.type,
            first.site,
            is_required if first.presence is None else first.presence,
            is_nullable,
            self.limits(notes),
            is_custom=notes.has("Transform") and not self.is_request,
        )

    def limits(self, notes: Annotations) -> Keywords:
        if not self.is_request:
            return {}
        found = bounds(notes, _LIMITS)
        for frame, node in notes.named("Matches", "IsIn").arguments(0):
            if isinstance(node, ir.List):
                found["enum"] = [constant(frame, item) for item in node.items]
            elif isinstance(node, ir.Call) and node.arguments:
                found["pattern"] = constant(frame, node.arguments[0])
        return found

    def is_custom(self, found: DataType) -> bool:
        return bool(found.holder and "toJSON" in found.holder.members and not self.is_request)
