"""What a type that the code declares looks like on the wire.

`declared.data_type` is the way in. `written` takes a type's text apart, `declarations` finds what
a name in it stands for, and `serialising` knows what the libraries' annotations do.

A caller's model is resolved to the keys that any decoder may read. Where the interpreter has the
detailed IR of `lowering`, a type instead keeps each member as it is declared, and the serialisers
in `handlers` say what becomes of it.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from archproof.extract.endpoints.data_types.annotations import Annotations
from archproof.extract.endpoints.evaluation.values import Class
from archproof.languages import ir
from archproof.model.budget import Site, spend

Kind = Literal["object", "list", "map", "union", "scalar", "nothing", "unknown"]


@dataclass(eq=False, repr=False)
class DataType:
    """A type can contain itself, so whoever walks one must note the objects that it is in."""

    kind: Kind
    name: str = ""  # as the code spells it, without its package or its arguments
    parts: tuple["DataType", ...] = ()  # a list's item, a map's value, or a union's choices
    fields: list["DataField"] = field(default_factory=list)
    is_open: bool = False  # an object that may read or write more than its fields
    # The rest is set only from the detailed IR.
    site: Site | None = None
    holder: Class | None = None
    given: Mapping[str, "DataType"] = field(default_factory=dict)  # by type parameter
    bases: list["DataType"] = field(default_factory=list)  # They give the fields that it lacks.
    inherit: Callable[["DataField"], "DataField | None"] | None = None  # what it makes of each
    keywords: Mapping[str, object] = field(default_factory=dict)  # JSON Schema's, `min` and `max`
    annotations: Annotations = field(default_factory=Annotations)  # from Python's `Annotated`
    is_optional: bool = False  # A field of this type may be missing.
    has_default: bool = False

    def layers(self) -> Iterator["DataType"]:
        """The type, and each that it only renames, limits or allows to be null."""
        found, seen = self, set()
        while found not in seen:
            yield found
            seen.add(found)
            present = [part for part in found.parts if part is not NULL_TYPE]
            found = present[0] if found.kind == "union" and len(present) == 1 else found

    @property
    def core(self) -> "DataType":
        return [*self.layers()][-1]

    @property
    def is_nullable(self) -> bool:
        return any(layer.kind == "union" and NULL_TYPE in layer.parts for layer in self.layers())

    def ancestry(self) -> list["DataType"]:
        found = [self.core]
        for each in found:
            spend(len(found))
            found += [base.core for base in each.bases if base.core not in found]
        return found

    def every_field(self, below: tuple["DataType", ...] = ()) -> list["DataField"]:
        """Its own come first, and so hide those of its bases."""
        own = self.core
        spend(1 + len(own.fields))
        bases = () if own in below else own.bases
        inherited = [each for base in bases for each in base.every_field((*below, own))]
        return [*own.fields, *filter(None, map(own.inherit or (lambda same: same), inherited))]


class DataField(NamedTuple):
    name: str  # the key on the wire, unless a setting of the serialiser respells all keys
    type: DataType
    site: Site
    is_required: bool = False  # a decoder refuses an object without it
    is_nullable: bool = False  # the declaration says so. Java's says nothing
    aliases: tuple[str, ...] = ()  # other keys that a decoder may take
    # The rest is set only from the detailed IR. There the name is the member's own.
    member: ir.Field | None = None
    holder: Class | None = None
    annotations: Annotations = Annotations()
    presence: bool | None = None  # whether `Partial` or its like requires it, whatever it says


UNKNOWN_TYPE = DataType("unknown")
NULL_TYPE = DataType("nothing", "null")


def noted(inner: DataType, keywords: Mapping[str, object]) -> DataType:
    return DataType("union", parts=(inner,), keywords=keywords, is_optional=inner.is_optional)


def mapped(operator: str, base: DataType, keys: Collection[str] | None) -> DataType:
    """TypeScript's `Partial`, `Required`, `Pick` and `Omit`, which NestJS and zod also have."""

    def inherit(found: DataField) -> DataField | None:
        is_named = keys is None or found.name in keys
        if operator in ("Pick", "Omit"):
            return found if is_named == (operator == "Pick") else None
        return found._replace(presence=operator == "Required") if is_named else found

    if keys is None and operator in ("Pick", "Omit"):
        return UNKNOWN_TYPE
    return DataType("object", bases=[base], inherit=inherit)
