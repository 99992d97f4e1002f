"""Pydantic's models, and the dataclasses and TypedDicts that it also reads and writes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import ClassVar

from archproof.extract.endpoints.data_types import DataField, DataType
from archproof.extract.endpoints.data_types.annotations import Annotations, Constant, constant
from archproof.extract.endpoints.data_types.declarations import variable_of
from archproof.extract.endpoints.data_types.lowering import KEYWORDS
from archproof.extract.endpoints.evaluation.classes import ancestry, external_bases
from archproof.extract.endpoints.evaluation.values import Class
from archproof.extract.endpoints.handlers.serialisers import (
    Keywords,
    Property,
    Serialiser,
    declared_fields,
    respelt,
    scalars,
    traits,
)
from archproof.languages import ir

FIELD_CALLS = ("Field", "field", "Query", "Path", "Header", "Cookie", "Body", "Form", "File")
_LIMITS = {"gt": "exclusiveMinimum", "ge": "minimum", "lt": "exclusiveMaximum", "le": "maximum"}
_LIMITS |= {"min_length": "min", "max_length": "max", "min_items": "min", "max_items": "max"}
_LIMITS |= {"pattern": "pattern", "regex": "pattern", "multiple_of": "multipleOf"}
_MARKERS = {"Gt": "gt", "Ge": "ge", "Lt": "lt", "Le": "le"}
_MARKERS |= {"MinLen": "min_length", "MaxLen": "max_length"}


def field_notes(found: DataType, value: Annotations) -> Annotations:
    """The call that is a field's default, and then all that `Annotated` says of its type."""
    return sum((layer.annotations for layer in found.layers()), value.named(*FIELD_CALLS))


def has_default(value: ir.Expr, notes: Annotations) -> bool:
    """The IR has None for `...`."""
    if (
        not (isinstance(value, ir.Call) and ir.last_name(value) in FIELD_CALLS)
        and value is not None
    ):
        return True
    return notes.named(*FIELD_CALLS).node(0, "default", "default_factory") is not None


@dataclass(frozen=True)
class Pydantic(Serialiser):
    SCALARS: ClassVar = scalars(
        {
            "string": "str bytes secretstr strictstr decimal",
            "integer": "int strictint positiveint nonnegativeint",
            "number": "float strictfloat positivefloat nonnegativefloat",
            "boolean": "bool strictbool",
            "string uuid": "uuid uuid4",
            "string date-time": "datetime awaredatetime",
            "string date": "date",
            "string time": "time",
            "string email": "emailstr",
            "string uri": "anyurl httpurl anyhttpurl",
            "string binary": "uploadfile",
        }
    )
    by_alias: bool = True

    def of_members(self, found: DataType, same: list[DataField]) -> Iterator[Property]:
        first, config = same[0], self._config(found.holder)
        assert first.member and first.holder
        value, is_computed = first.member.value, "getter" in traits(first)
        own = Annotations.at(self.interpreter.frame_of(first.holder), [value])
        notes = field_notes(first.type, own)
        calls = notes.named(*FIELD_CALLS) + first.annotations.named("computed_field")
        if is_computed and (self.is_request or not calls.has("computed_field")):
            return
        if own.has("Relationship", "PrivateAttr") or (
            calls.value(None, "exclude") and not self.is_request
        ):
            return
        may_lack = self._may_lack(first)
        is_defaulted = has_default(value, notes)
        if not self.is_request:
            is_defaulted &= "default" in self.omitted
        drops_null = "null" in self.omitted and first.type.is_nullable
        name, *aliases = self._names(first.name, calls, config)
        if config.value(
            None, "populate_by_name", "validate_by_name", "allow_population_by_field_name"
        ):
            aliases.append(first.name)
        writers = self.on_methods(found.holder).named("field_serializer")
        is_custom = first.name in writers.texts() or notes.has("PlainSerializer", "WrapSerializer")
        yield Property(
            name,
            first.type,
            first.site,
            not (may_lack or is_defaulted or drops_null),
            False if drops_null else None,
            self.limits(own),
            [alias for alias in aliases if alias],
            is_custom and not self.is_request,
        )

    def _may_lack(self, found: DataField) -> bool:
        """A TypedDict's keys are optional by `NotRequired` or `total=False`."""
        assert found.member and found.holder
        text = found.member.type_text
        own = Annotations.at(self.interpreter.frame_of(found.holder), found.holder.node.annotations)
        is_partial = own.named(KEYWORDS).value(None, "total") is False
        return "NotRequired[" in text or (is_partial and "Required[" not in text)

    def _names(self, own: str, calls: Annotations, config: Annotations) -> list[str | None]:
        if not self.by_alias:
            return [own]
        specific = "validation_alias" if self.is_request else "serialization_alias"
        for keyword in (specific, "alias"):
            for frame, node in calls.arguments(None, keyword):
                is_list = isinstance(node, ir.Call) and ir.last_name(node) == "AliasChoices"
                given = node.arguments if isinstance(node, ir.Call) and is_list else [node]
                names = (constant(frame, each) for each in given)
                return [name if isinstance(name, str) else None for name in names] or [None]
        return [respelt(own, self._generator(config)) or own]

    def _generator(self, config: Annotations) -> str:
        for frame, node in config.arguments(None, "alias_generator"):
            if ir.last_name(node) != "AliasGenerator":
                return ir.last_name(node) or ("" if node == ir.NULL else "a function")
            specific = "validation_alias" if self.is_request else "serialization_alias"
            return Annotations([(frame, node)]).word(0, specific, "alias")
        return ""

    def _config(self, holder: Class | None) -> Annotations:
        """Each way to configure a model, written as a call with keywords."""
        found = Annotations()
        for base in ancestry(holder) if holder else ():
            frame = self.interpreter.frame_of(base)
            found += Annotations.at(frame, base.node.annotations).named(KEYWORDS)
            for member in base.node.members:
                if isinstance(member, ir.Class) and member.name == "Config":
                    fields = (m for m in member.members if isinstance(m, ir.Field))
                    value: ir.Expr = ir.Map("map", tuple((m.name, m.value) for m in fields))
                elif isinstance(member, ir.Field) and member.name == "model_config":
                    shared = variable_of(frame, member.value)
                    frame, value = (shared[0], shared[1].value) if shared else (frame, member.value)
                else:
                    continue
                if isinstance(value, ir.Map):
                    value = ir.Call(
                        "call", None, (), tuple((str(k), v) for k, v in value.entries), 0
                    )
                found += Annotations([(frame, value)])
        return found

    def unread(self, found: DataType) -> list[str]:
        config = self._config(found.holder)
        generator = self._generator(config)
        shared = [ir.dotted(mark) for _, mark in config.marks if not isinstance(mark, ir.Call)]
        return shared + [f"the aliases of {generator}"] * (respelt("a", generator) is None)

    def limits(self, notes: Annotations) -> Keywords:
        calls = notes.named(*FIELD_CALLS, "StringConstraints", "Interval", "Len")
        given = {name: calls.value(None, name) for name in _LIMITS}
        given |= {name: notes.named(m).value(0) for m, name in _MARKERS.items() if notes.has(m)}
        return {_LIMITS[name]: value for name, value in given.items() if value is not None}

    def enum(self, holder: Class, keywords: Mapping[str, object]) -> list[Constant]:
        frame, values = self.interpreter.frame_of(holder), []
        is_text = any(base.endswith("StrEnum") for base in external_bases(holder))
        for number, member in enumerate(declared_fields(holder), 1):
            automatic = member.name.lower() if is_text else number
            is_automatic = ir.last_name(member.value) == "auto"
            values.append(automatic if is_automatic else constant(frame, member.value))
        return values

    def is_custom(self, found: DataType) -> bool:
        marks = self.on_methods(found.holder)
        if not self.is_request:
            return marks.has("model_serializer")
        modes = (node for _, node in marks.named("model_validator").arguments(None, "mode"))
        return any(mode != "after" for mode in modes)

    def is_closed(self, found: DataType) -> bool:
        config = self._config(found.holder)
        return "forbid" in (config.value(None, "extra"), config.word(None, "extra"))

    def stand_in(self, found: DataType) -> DataType | None:
        if found.name.lower() == "decimal" and self.is_request:  # It is written only as text.
            return DataType("union", parts=(DataType("scalar", "float"), DataType("scalar", "str")))
        for base in found.bases:
            if base.name == "RootModel":
                return next(iter(base.parts or [each.type for each in found.fields]), None)
        return None
