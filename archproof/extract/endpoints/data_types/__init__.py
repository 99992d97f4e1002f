"""What a type that the code declares looks like on the wire.

`declared.data_type` is the way in. `written` takes a type's text apart, `declarations` finds what
a name in it stands for, and `serialising` knows what the libraries' annotations do.
"""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from archproof.model.budget import Site

Kind = Literal["object", "list", "map", "union", "scalar", "nothing", "unknown"]


@dataclass(eq=False, repr=False)
class DataType:
    """A type can contain itself, so whoever walks one must note the objects that it is in."""

    kind: Kind
    name: str = ""  # as the code spells it, without its package or its arguments
    parts: tuple["DataType", ...] = ()  # a list's item, a map's value, or a union's choices
    fields: list["DataField"] = field(default_factory=list)
    is_open: bool = False  # an object that may read or write more than its fields


class DataField(NamedTuple):
    name: str  # the key on the wire, unless a setting of the serialiser respells all keys
    type: DataType
    site: Site
    is_required: bool = False  # a decoder refuses an object without it
    is_nullable: bool = False  # the declaration says so. Java's says nothing
    aliases: tuple[str, ...] = ()  # other keys that a decoder may take


UNKNOWN_TYPE = DataType("unknown")
