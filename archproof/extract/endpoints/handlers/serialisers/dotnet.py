"""System.Text.Json with ASP.NET's defaults, Json.NET's attributes, and data annotations."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import ClassVar

from archproof.extract.endpoints.data_types import DataField, DataType
from archproof.extract.endpoints.data_types.annotations import Annotations, Constant, constant
from archproof.extract.endpoints.data_types.declared import data_type
from archproof.extract.endpoints.evaluation.values import Class
from archproof.extract.endpoints.handlers.serialisers import (
    Keywords,
    Property,
    Serialiser,
    annotations_of,
    bounds,
    declared_fields,
    given_name,
    respelt,
    scalars,
    traits,
)
from archproof.languages import ir

_AS_TEXT = "x-enum-as-text"
_LIMITS: dict[str, dict[str, object]] = {
    "StringLength": {"max": (0,), "min": (None, "MinimumLength")},
    "MaxLength": {"max": (0,)},
    "MinLength": {"min": (0,)},
    "Length": {"min": (0,), "max": (1,)},
    "Range": {"minimum": (0,), "maximum": (1,)},
    "RegularExpression": {"pattern": (0,)},
    "EmailAddress": {"format": "email"},
    "Url": {"format": "uri"},
}


def _converter(notes: Annotations) -> str:
    return notes.named("JsonConverter").word(0)


@dataclass(frozen=True)
class SystemTextJson(Serialiser):
    SCALARS: ClassVar = scalars(
        {
            "string": "string char uri timespan timeonly",
            "integer int32": "int int32 short byte",
            "integer": "long int64 uint ulong",
            "number": "double float decimal",
            "boolean": "bool boolean",
            "string uuid": "guid",
            "string date": "dateonly",
            "string date-time": "datetime datetimeoffset",
            "string binary": "iformfile",
        }
    )
    ignores_case: ClassVar = True

    writes_enum_names: bool = False

    def literal_key(self, entry: DataField) -> str:
        return respelt(entry.name, self.naming) or entry.name

    def of_members(self, found: DataType, same: list[DataField]) -> Iterator[Property]:
        notes = annotations_of(same)
        exposed = [member for member in same if self._is_exposed(member)]
        parameters = [m for m in found.fields if "parameter" in traits(m)]
        is_set = any(m.name.lower() == same[0].name.lower() for m in parameters)
        is_set |= notes.has("JsonInclude", "JsonProperty") or any(
            "settable" in traits(m) for m in same
        )
        ignoring = notes.named("JsonIgnore") if self.place == "body" else notes.named("BindNever")
        condition = ignoring.word(None, "Condition")
        unused = ("", "Always", "WhenReading" if self.is_request else "WhenWriting")
        if not exposed or (ignoring and condition in unused) or (self.is_request and not is_set):
            return
        if notes.has("JsonExtensionData"):
            return
        first = exposed[0]
        assert first.member
        naming = notes.named("JsonPropertyName", "JsonProperty")
        name = given_name(naming, respelt(first.name, self.naming), "PropertyName", "name")
        if self.place != "body":
            bound = notes.named("FromQuery", "FromForm", "FromHeader", "BindProperty")
            name = given_name(bound, respelt(first.name, "camel"), "Name")
        is_nullable = first.type.is_nullable
        if self.is_request:
            is_checked = notes.has("Required") and (is_nullable or not self._is_value(first.type))
            is_required = "required" in traits(first) or notes.has("JsonRequired", "BindRequired")
            is_required |= self.validates and (is_checked or self._is_implicitly_required(first))
            is_nullable = not is_required and (is_nullable or not self._is_value(first.type))
        else:
            condition = condition or ("WhenWritingNull" if "null" in self.omitted else "")
            drops_null = condition == "WhenWritingNull"
            is_required = condition != "WhenWritingDefault" and not (drops_null and is_nullable)
            is_nullable &= is_required
        converter = _converter(notes)
        keywords = self.limits(notes) | ({_AS_TEXT: True} if "StringEnum" in converter else {})
        is_custom = bool(converter) and "StringEnum" not in converter
        yield Property(
            name, first.type, first.site, is_required, is_nullable, keywords, (), is_custom
        )

    def _is_exposed(self, member: DataField) -> bool:
        """A field is left out unless it is marked. So is the parameter of a class."""
        own, declaring = traits(member), member.holder.node.traits if member.holder else ()
        if "parameter" in own:
            return "component" in own and "record" in declaring
        is_public = "public" in own or "interface" in declaring
        is_property = "property" in own or "getter" in own
        return (is_public and is_property) or member.annotations.has("JsonInclude", "JsonProperty")

    def _is_value(self, found: DataType) -> bool:
        return found.core.kind == "scalar" and found.core.name.lower() != "string"

    def _is_implicitly_required(self, member: DataField) -> bool:
        """With nullable references enabled, MVC refuses null for one that has no `?`."""
        assert member.member
        has_default = member.member.value not in (None, ir.NULL)
        may_lack = member.type.is_nullable or self._is_value(member.type) or has_default
        return not may_lack and self.enables_nullable(member.site.path)

    def enables_nullable(self, path: str) -> bool:
        project = self.interpreter.project
        folder = self.interpreter.settings.project_of(path, ".csproj")
        files = [p for p in project.with_suffix(".csproj") if p.rpartition("/")[0] == folder]
        files += (
            p
            for p in project.named("Directory.Build.props")
            if path.startswith(p.rpartition("/")[0])
        )
        texts = (project.text(file) or "" for file in files)
        said = next((text for text in texts if "<Nullable>" in text), "")
        return "<Nullable>enable" in said

    def limits(self, notes: Annotations) -> Keywords:
        return bounds(notes, _LIMITS) if self.is_request and self.validates else {}

    def enum(self, holder: Class, keywords: Mapping[str, object]) -> list[Constant]:
        frame, values = self.interpreter.frame_of(holder), list[Constant]()
        is_text = self.writes_enum_names or _AS_TEXT in keywords or self.place != "body"
        is_text |= "StringEnum" in _converter(self.on_class(holder))
        for member in declared_fields(holder):
            last = values[-1] if values else -1
            if is_text:
                marks = Annotations.at(frame, member.annotations)
                naming = marks.named("JsonStringEnumMemberName", "EnumMember")
                values.append(given_name(naming, member.name, "Value"))
            elif member.value is None:
                values.append(last + 1 if isinstance(last, int) else None)
            else:
                values.append(constant(frame, member.value))
        return values

    def is_custom(self, found: DataType) -> bool:
        converter = _converter(self.on_class(found.holder))
        return bool(converter) and "StringEnum" not in converter

    def is_closed(self, found: DataType) -> bool:
        return self.on_class(found.holder).named("JsonUnmappedMemberHandling").word(0) == "Disallow"

    def subtypes(self, found: DataType) -> list[DataType]:
        if found.holder is None:
            return []
        frame = self.interpreter.frame_of(found.holder)
        listing = Annotations.at(frame, found.holder.node.annotations).named("JsonDerivedType")
        return [data_type(frame, ir.dotted(node)) for _, node in listing.arguments(0)]
