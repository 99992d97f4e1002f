"""What each JSON library makes of a type's members, in a request or in a response."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from archproof.extract.endpoints.data_types import DataField, DataType
from archproof.extract.endpoints.data_types.annotations import Annotations, Constant
from archproof.extract.endpoints.evaluation.classes import ancestry, methods_of
from archproof.extract.endpoints.evaluation.interpreter import Interpreter
from archproof.extract.endpoints.evaluation.values import Class, Field
from archproof.languages import ir
from archproof.model.budget import Site

Keywords = dict[str, object]


class Property(NamedTuple):
    """A key on the wire."""

    name: str | None  # None if it is not known
    type: DataType
    site: Site
    is_required: bool = False
    is_nullable: bool | None = None  # None leaves that to the type
    keywords: Mapping[str, object] = {}
    aliases: Sequence[str] = ()  # other keys that a decoder takes
    is_custom: bool = False  # Code that we do not follow converts its value.
    is_flattened: bool = False  # Its own fields stand in its place.


@dataclass(frozen=True)
class Serialiser:
    """This one is JavaScript's own, and writes a literal in any language."""

    SCALARS: ClassVar[Mapping[str, str]] = {}  # each "type" or "type format", by lower-case name
    ignores_case: ClassVar[bool] = False  # when it decodes

    interpreter: Interpreter
    is_request: bool = False
    place: str = "body"
    validates: bool = True
    naming: str = ""  # the strategy that the application sets for all types
    omitted: frozenset[str] = frozenset()  # "null" and "default", if such values are left out

    def properties(self, found: DataType) -> Iterator[Property]:
        for same in by_name(found).values():
            if same[0].member is not None:
                yield from self.of_members(found, same)
                continue
            first = same[0]
            is_filled_in = not self.is_request and any(t.has_default for t in first.type.layers())
            is_required = (
                (first.is_required or is_filled_in) if first.presence is None else first.presence
            )
            yield Property(self.literal_key(first), first.type, first.site, is_required)

    def of_members(self, found: DataType, same: list[DataField]) -> Iterator[Property]:
        """`same` has the members of one name, those of the subclass first."""
        yield Property(same[0].name, same[0].type, same[0].site, same[0].is_required)

    def literal_key(self, entry: DataField) -> str:
        return entry.name

    def enum(self, holder: Class, keywords: Mapping[str, object]) -> list[Constant] | None:
        """The values on the wire. None among them is one that is not known."""
        return None

    def limits(self, notes: Annotations) -> Keywords:
        return {}

    def is_custom(self, found: DataType) -> bool:
        """Whether code that we do not follow decides what the type looks like."""
        return False

    def is_closed(self, found: DataType) -> bool:
        """Whether it refuses a key that the type lacks."""
        return False

    def unread(self, found: DataType) -> list[str]:
        """The settings of a type that could not be read."""
        return []

    def subtypes(self, found: DataType) -> list[DataType]:
        return []

    def stand_in(self, found: DataType) -> DataType | None:
        """The type that is written in place of this one."""
        return None

    def on_class(self, holder: Class | None) -> Annotations:
        """A class's own annotations, and then those that it inherits."""
        bases = ancestry(holder) if holder else ()
        frame_of = self.interpreter.frame_of
        return Annotations((frame_of(b), mark) for b in bases for mark in b.node.annotations)

    def on_methods(self, holder: Class | None) -> Annotations:
        methods = (m for base in (ancestry(holder) if holder else ()) for m in methods_of(base))
        frame_of = self.interpreter.frame_of
        return Annotations((frame_of(m), mark) for m in methods for mark in m.node.annotations)


def by_name(found: DataType) -> dict[str, list[DataField]]:
    groups = defaultdict(list)
    for each in found.every_field():
        groups[each.name].append(each)
    return groups


def traits(found: DataField) -> tuple[str, ...]:
    return found.member.traits if found.member else ()


def annotations_of(members: Sequence[DataField]) -> Annotations:
    return sum((member.annotations for member in members), Annotations())


def declared_fields(holder: Class) -> list[ir.Field]:
    return [first.node for first, *_ in holder.members.values() if type(first) is Field]


def given_name(notes: Annotations, default: str | None, *keywords: str) -> str | None:
    """The name in the first argument or in one of the keywords. None if it is not a constant."""
    if notes.node(0, *keywords) is None:
        return default
    name = notes.value(0, *keywords)
    return (name or default) if isinstance(name, str) else None


def respelt(name: str, strategy: str, acronyms: bool = True) -> str | None:
    """`strategy` is a name such as `SnakeCaseLower` or `to_camel`. None if it is not known.

    With `acronyms`, `XMLFile` has two words.
    """
    strategy = strategy.lower().replace("_", "")
    boundary = r"(?<=[a-z\d])(?=[A-Z])" + r"|(?<=[A-Z])(?=[A-Z][a-z])" * acronyms
    words = re.sub(boundary, "_", name).split("_")
    for word, separator in (("snake", "_"), ("underscore", "_"), ("kebab", "-"), ("dot", ".")):
        if word in strategy:
            text = separator.join(words)
            return text.upper() if "upper" in strategy else text.lower()
    joined = "".join(word[:1].upper() + word[1:] for word in words)
    if "pascal" in strategy or "uppercamel" in strategy:
        return joined
    if "camel" in strategy:
        return words[0].lower() + joined[len(words[0]) :]
    return name.lower() if "lowercase" in strategy else None if strategy else name


def scalars(table: Mapping[str, str]) -> dict[str, str]:
    """Turns a table of the names of each schema around."""
    return {name: schema for schema, names in table.items() for name in names.split()}


def bounds(notes: Annotations, table: Mapping[str, Mapping[str, object]]) -> Keywords:
    """`table` has the keywords that each annotation sets. A tuple names the argument to take."""
    found: Keywords = {}
    for name, keywords in table.items():
        for keyword, source in keywords.items() if (marks := notes.named(name)) else ():
            value = marks.value(*source) if isinstance(source, tuple) else source
            found |= {} if value is None else {keyword: value}
    return found
