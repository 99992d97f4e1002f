"""Jackson as Spring Boot sets it up, with Lombok, Kotlin's classes and Bean Validation."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import ClassVar

from archproof.extract.endpoints.data_types import DataField, DataType
from archproof.extract.endpoints.data_types.annotations import Annotations, Constant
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

PRIMITIVES = ("int", "long", "short", "byte", "char", "float", "double", "boolean")
REQUIRING = ("NotNull", "NotBlank", "NotEmpty")
_NAMING = ("JsonProperty", "JsonGetter", "JsonSetter", "SerialName")
_SETTING = ("Data", "Setter", "Value", "Builder", "AllArgsConstructor", "Jacksonized")
_VALUE = (0, "value")
_LIMITS: dict[str, dict[str, object]] = {
    **{name: {"min": 1} for name in ("NotBlank", "NotEmpty")},
    **{name: {"min": (None, "min"), "max": (None, "max")} for name in ("Size", "Length", "Range")},
    **{f"{start}Min": {"minimum": _VALUE} for start in ("", "Decimal")},
    **{f"{start}Max": {"maximum": _VALUE} for start in ("", "Decimal")},
    "Positive": {"exclusiveMinimum": 0},
    "PositiveOrZero": {"minimum": 0},
    "Negative": {"exclusiveMaximum": 0},
    "NegativeOrZero": {"maximum": 0},
    "Pattern": {"pattern": (None, "regexp")},
    "Email": {"format": "email"},
}


def _bean_name(name: str) -> str:
    """Jackson lowers all the capitals at the start, so `getURL` gives `url`."""
    return re.sub(r"^[A-Z]+", lambda match: match[0].lower(), name)


def _is_accessor(found: DataField) -> bool:
    return not {"getter", "setter"}.isdisjoint(traits(found))


def _is_computed(found: DataField) -> bool:
    """The IR gives a Kotlin property with a getter the call of that getter as its value."""
    value = found.member.value if found.member else None
    return isinstance(value, ir.Call) and isinstance(value.callee, ir.Function)


@dataclass(frozen=True)
class Jackson(Serialiser):
    SCALARS: ClassVar = scalars(
        {
            "string": "string char character charsequence uri url localtime duration currency",
            "integer int32": "int integer short byte",
            "integer": "long biginteger",
            "number": "double float bigdecimal number",
            "boolean": "boolean",
            "string uuid": "uuid",
            "string date": "localdate",
            "string date-time": "date instant localdatetime offsetdatetime zoneddatetime timestamp",
            "string binary": "multipartfile",
        }
    )

    view: frozenset[str] = frozenset()  # the handler's `@JsonView`, and those that it extends

    def properties(self, found: DataType) -> Iterator[Property]:
        if found.holder is None:
            yield from super().properties(found)
            return
        groups = defaultdict(list)
        for member in found.every_field():
            groups[self._own_name(member)].append(member)
        on_class = self.on_class(found.holder)
        ignoring, including = (on_class.named(f"Json{w}Properties") for w in ("Ignore", "Include"))
        is_allowed = ignoring.value(None, "allowSetters" if self.is_request else "allowGetters")
        ignored = set() if is_allowed else set(ignoring.texts("value"))
        for own, same in groups.items():
            for each in self._of_group(own, same, on_class):
                is_listed = not including or each.name in including.texts("value")
                if is_listed and ignored.isdisjoint((own, each.name)):
                    yield each

    def _own_name(self, member: DataField) -> str:
        """The name by which a field, its accessors and its parameter belong together."""
        if _is_accessor(member):
            return _bean_name(re.sub(r"^(get|is|set)(?=[A-Z])", "", member.name))
        if not self._has_lombok_getter(member):
            return member.name
        assert member.member
        name = member.name[0].upper() + member.name[1:]
        is_flag = member.member.type_text == "boolean"
        return _bean_name(re.sub(r"^Is(?=[A-Z])", "", name) if is_flag else name)

    def _declaring(self, member: DataField) -> Annotations:
        holder = member.holder
        if holder is None:
            return Annotations()
        return Annotations.at(self.interpreter.frame_of(holder), holder.node.annotations)

    def _has_lombok_getter(self, member: DataField) -> bool:
        marks = (member.annotations + self._declaring(member)).named("Getter", "Data", "Value")
        is_public = marks.word(0, "value") in ("", "PUBLIC")
        return bool(marks) and is_public and "parameter" not in traits(member)

    def _is_written(self, member: DataField, on_class: Annotations) -> bool:
        own = traits(member)
        if "setter" in own or ("parameter" in own and "component" not in own):
            return False
        if member.annotations.has(*_NAMING) or self._has_lombok_getter(member):
            return True
        text = member.member.type_text.lower() if member.member else ""
        is_flag = "getter" in own and member.name.startswith("is")
        if "transient" in own or text == "void" or (is_flag and not text.startswith("boolean")):
            return False
        if on_class.named("JsonAutoDetect").word(None, "fieldVisibility") == "ANY":
            return True
        if member.site.path.endswith(".kt"):
            return {"private", "protected"}.isdisjoint(own) and not member.annotations.has(
                "private"
            )
        is_declared = member.holder and "interface" in member.holder.node.traits
        return bool(is_declared) or not {"public", "component"}.isdisjoint(own)

    def _is_read(self, same: list[DataField], is_written: bool) -> bool:
        """A getter lets Jackson set the private field behind it."""
        fields = [m for m in same if not _is_accessor(m) and "parameter" not in traits(m)]
        fields = [member for member in fields if not _is_computed(member)]
        if any("setter" in traits(m) or "component" in traits(m) for m in same):
            return True
        if any("parameter" in traits(m) and (fields or m.annotations.has(*_NAMING)) for m in same):
            return True
        return any(
            is_written or (m.annotations + self._declaring(m)).has(*_SETTING) for m in fields
        )

    def _of_group(
        self, own: str, same: list[DataField], on_class: Annotations
    ) -> Iterator[Property]:
        notes = annotations_of(same)
        naming = notes.named(*_NAMING)
        written = [member for member in same if self._is_written(member, on_class)]
        is_used = self._is_read(same, bool(written)) if self.is_request else bool(written)
        unused = "READ_ONLY" if self.is_request else "WRITE_ONLY"
        access = naming.word(None, "access")
        is_ignored = (
            notes.has("JsonIgnore") and notes.named("JsonIgnore").value(0, "value") is not False
        )
        # An ignored accessor leaves the others in use only if they are marked.
        accessor = "setter" if self.is_request else "getter"
        is_ignored &= not any(accessor in traits(m) and m.annotations.has(*_NAMING) for m in same)
        is_ignored |= notes.has("JsonAnyGetter", "JsonAnySetter")
        is_ignored |= notes.has("JsonBackReference") and not self.is_request
        views = (
            n
            for _, mark in (notes.named("JsonView") or on_class.named("JsonView")).marks
            for n in ir.walk(mark)
        )
        is_ignored |= bool(self.view) and self.view.isdisjoint(map(ir.last_name, views))
        if not is_used or (self.place == "body" and (is_ignored or access == unused)):
            return
        typed = next((m for m in same if accessor in traits(m)), (written or same)[0])
        stored = next((m for m in same if not _is_accessor(m)), typed)
        strategy = ir.last_name(on_class.named("JsonNaming").node(0, "value")) or self.naming
        name = given_name(naming, respelt(own, strategy, acronyms=False), "value")
        assert typed.member
        is_primitive = typed.member.type_text in PRIMITIVES
        is_checked = notes.has(*REQUIRING) and not is_primitive
        is_nullable = typed.type.is_nullable or notes.has("Nullable")
        if self.is_request:
            is_kotlin = stored.site.path.endswith(".kt")
            is_required = is_kotlin and "component" in traits(stored) and stored.is_required
            is_required |= (is_checked and self.validates) or bool(naming.value(None, "required"))
            is_nullable = not is_required and (is_nullable or not is_kotlin)
        else:
            may_be_null = is_nullable or not (
                is_primitive or is_checked or typed.site.path.endswith(".kt")
            )
            inclusion = (notes + on_class).named("JsonInclude").word(0, "value")
            inclusion = inclusion or ("NON_NULL" if "null" in self.omitted else "ALWAYS")
            is_required = inclusion == "ALWAYS" or (inclusion != "NON_DEFAULT" and not may_be_null)
            is_nullable &= inclusion == "ALWAYS"
        is_text = notes.named("JsonFormat").word(None, "shape") == "STRING"
        converter = notes.named("JsonDeserialize" if self.is_request else "JsonSerialize")
        is_text |= converter.word(None, "using") == "ToStringSerializer"
        is_number = self.SCALARS.get(typed.type.core.name.lower(), "").startswith(("int", "num"))
        yield Property(
            name if self.place == "body" else own,
            DataType("scalar", "string") if is_text and is_number else typed.type,
            stored.site,
            is_required,
            is_nullable,
            self.limits(notes),
            notes.named("JsonAlias").texts("value"),
            converter.node(None, "using", "converter") is not None and not is_text,
            notes.has("JsonUnwrapped"),
        )

    def limits(self, notes: Annotations) -> Keywords:
        return bounds(notes, _LIMITS) if self.is_request and self.validates else {}

    def enum(self, holder: Class, keywords: Mapping[str, object]) -> list[Constant]:
        frame, members = self.interpreter.frame_of(holder), declared_fields(holder)
        constants = [m for m in members if "static" in m.traits and not m.type_text]
        parameters = [p for made in holder.constructors for p in made.node.parameters]
        own = [mark for member in members for mark in member.annotations]
        own += (mark for parameter in parameters for mark in parameter.annotations)
        if not (self.on_methods(holder) + Annotations.at(frame, own)).has("JsonValue"):
            marks = (Annotations.at(frame, m.annotations).named(*_NAMING) for m in constants)
            return [given_name(n, m.name, "value") for m, n in zip(constants, marks, strict=True)]
        # With one argument, that is what `@JsonValue` can return.
        return [
            Annotations([(frame, m.value)]).value(0) if len(parameters) == 1 else None
            for m in constants
        ]

    def is_custom(self, found: DataType) -> bool:
        on_class = self.on_class(found.holder)
        converter = on_class.named("JsonDeserialize" if self.is_request else "JsonSerialize")
        members = self.on_methods(found.holder) + annotations_of(found.fields)
        return members.has("JsonValue") or converter.node(None, "using", "converter") is not None

    def subtypes(self, found: DataType) -> list[DataType]:
        if found.holder is None:
            return []
        frame = self.interpreter.frame_of(found.holder)
        listing = Annotations.at(frame, found.holder.node.annotations).named("JsonSubTypes")
        entries = (node for _, mark in listing.marks for node in ir.walk(mark))
        named = Annotations.at(frame, entries).named("Type").arguments(0, "value")
        return [data_type(frame, ir.dotted(node)) for _, node in named]

    def stand_in(self, found: DataType) -> DataType | None:
        """Spring Data's page has further keys, which no change to the application removes."""
        if found.kind != "unknown" or found.name not in ("Page", "Slice", "PagedModel"):
            return None
        site = next((part.core.site for part in found.parts), None)
        content = DataType("list", parts=found.parts)
        return site and DataType("object", fields=[DataField("content", content, site, True)])
