"""What one file declares and names."""

import json
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple, TypedDict

# What the place of a name allows it to mean.
Role = Literal[
    "type",
    "attribute",  # a type that may be written without its suffix
    "value",  # a variable or a function, never a type
    "name",  # a variable, a type or a namespace
    "call",  # a function, or a type through its constructor
    "member",  # it follows a dot, so it may be an extension
    "any",
]
Kind = Literal[
    "type",
    "interface",
    "partial",
    "alias",
    "function",
    "property",
    "addition",  # members that are added to a type declared elsewhere
    "receiver",  # the `this` of an extension's body
]
Access = Literal["public", "unit", "package", "private", "file"]
TYPE_KINDS = ("type", "interface", "partial", "alias")
ANY_NUMBER = 255
NOT_CALLED, REFERENCED = -1, -2  # in place of a number of arguments; the second is as in `::f`
PERHAPS = "?"  # starts a receiver that is a type only if no variable has its name
ROOT = "."  # starts a name that is looked up from the root namespace

# Flags of a member.
VALUE, FUNCTION, STATIC, TYPE_PARAMETER = "v", "f", "s", "t"
TWIN = "="  # it is named like its type, and so does not hide that type
Member = tuple[str, int, int]  # its flags, and the least and most arguments that it takes


class Import(NamedTuple):
    name: str  # "" for an alias of something without a name, such as a tuple
    alias: str  # the name that it brings in, or "" if it brings in all that `name` holds
    line: int
    modifier: str = ""  # the language's own word, such as "global" or "testable"


class NameScope(NamedTuple):
    parent: int  # -1 for the file
    container: str  # the full name of a namespace or type
    is_type: bool
    imports: list[Import]


class Declaration(NamedTuple):
    container: str
    name: str  # in C#, with the number of type parameters: "List`1"
    kind: Kind
    access: Access
    scope: int  # the one in which it is written
    line: int
    bases: tuple[str, ...] = ()
    members: dict[str, Member] | None = None
    receiver: str | None = None  # what an extension extends; "" for anything
    least: int = 0
    most: int = ANY_NUMBER


class Reference(NamedTuple):
    scope: int
    role: Role
    name: str  # dotted, as written
    arguments: int
    receiver: str  # a member's receiver's type, where the source shows it
    recovered: bool  # read from the tokens of a part that did not parse
    line: int


class OutlineSummary(TypedDict):
    scopes: list[tuple[Any, ...]]
    declarations: list[tuple[Any, ...]]
    # JSON. Only the file under analysis needs them, and one string loads far faster than rows.
    references: str
    doubts: list[tuple[int, str]]
    notes: dict[str, list[Any]]  # what only one language has


def references_in(summary: OutlineSummary) -> Iterator[Reference]:
    return map(Reference._make, json.loads(summary["references"]))


def joined(container: str, name: str) -> str:
    return f"{container}.{name}" if container and name else container or name


def last_of(name: str) -> str:
    return name.rpartition(".")[2]


def shown(name: str) -> str:
    """Returns a dotted name without the marks that only lookup needs."""
    return ".".join(part.partition("`")[0] for part in name.removeprefix(ROOT).split("."))


def merged(one: Member | None, other: Member) -> Member:
    """Merges two overloads into one member."""
    if one is None:
        return other
    flags = "".join(sorted({*one[0], *other[0]}))
    return flags, min(one[1], other[1]), max(one[2], other[2])


def hides(member: Member, role: Role, arguments: int) -> bool:
    """Whether a member or local is what a name in this role means."""
    flags, least, most = member
    if TYPE_PARAMETER in flags or role == "any":
        return True
    if role == "call":
        return FUNCTION in flags and (arguments < 0 or least <= arguments <= most)
    return role == "value" or (role == "name" and VALUE in flags)
