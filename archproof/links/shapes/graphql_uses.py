"""Which parts of a GraphQL schema a caller relies on, by what it selects and passes."""

from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import graphql
from graphql import GraphQLSchema, get_named_type

from archproof.model.fact_data import FieldRead


class Coordinate(NamedTuple):
    """A part of a schema. The member is a field, an enum's value, or "...Member" of a union."""

    type: str
    member: str = ""
    argument: str | None = None

    def __str__(self) -> str:
        if self.member.startswith("..."):
            return f"... on {self.member[3:]} in {self.type}"
        name = f"{self.type}.{self.member}".rstrip(".")
        return f"{name}({self.argument}:)" if self.argument else name


class _Anything(NamedTuple):
    """Any part of this type, or of those that it leads to, may be used."""

    type: str


_Used = Iterator[Coordinate | _Anything]


def inputs_of(field: Any) -> Mapping[str, Any]:
    return getattr(field, "args", {})


class Uses:
    """Follows a caller's read through the old schema, in which the caller is taken to be valid."""

    def __init__(self, old: GraphQLSchema, new: GraphQLSchema, current: Mapping[str, Any]) -> None:
        self._old, self._new, self._current = old, new, current
        self._known: dict[tuple[str, str, FieldRead], set[Coordinate | _Anything]] = {}

    def of(self, root: str, name: str, read: FieldRead) -> set[Coordinate | _Anything]:
        if (root, name, read) not in self._known:
            self._known[root, name, read] = set(self._last_step(root, (name, *read.path), read))
        return self._known[root, name, read]

    def _last_step(self, root: str, path: tuple[str, ...], read: FieldRead) -> _Used:
        """Each field on the way has a read of its own, so only the last counts here."""
        holder: Any = None
        named: Any = self._old.type_map[root]
        for key in path:
            holder, found = named, getattr(named, "fields", {}).get(key)
            named = get_named_type(found.type) if found else self._old.get_type(key.lstrip("."))
            if named is None or not (found or key.startswith("...")):
                return
        if read.escapes:
            yield _Anything(named.name)
        elif key.startswith("..."):
            yield Coordinate(named.name)
            yield Coordinate(holder.name, key)
            yield Coordinate(named.name, f"...{holder.name}")
        else:
            yield Coordinate(holder.name, key)
            if self._current.get(named.name):  # Otherwise the field's own change says it.
                yield Coordinate(named.name)
            now = getattr(self._current.get(holder.name), "fields", {}).get(key)
            given = graphql.parse_value(read.arguments or "{}")
            for name in self._refused(given, inputs_of(now)) if now else ():
                yield Coordinate(holder.name, key, name)
            yield from self._inside(given, inputs_of(found))

    def _inside(self, given: Any, declared: Mapping[str, Any]) -> _Used:
        for item in (item for item in given.fields if item.name.value in declared):
            yield from self._value(item.value, get_named_type(declared[item.name.value].type))

    def _value(self, value: Any, named: Any) -> _Used:
        if isinstance(value, graphql.ListValueNode):
            yield from (use for item in value.values for use in self._value(item, named))
        elif _variable(value) is not None:
            yield _Anything(named.name)
        elif isinstance(value, graphql.EnumValueNode):
            yield Coordinate(named.name, value.value)
        elif isinstance(value, graphql.ObjectValueNode) and graphql.is_input_object_type(named):
            if graphql.is_input_object_type(now := self._current.get(named.name)):
                refused = self._refused(value, now.fields)
                yield from (Coordinate(named.name, name) for name in refused)
            if now:
                yield Coordinate(named.name)
            yield from self._inside(value, named.fields)

    def _refused(self, given: Any, declared: Mapping[str, Any]) -> Iterator[str]:
        """The arguments, or fields of an input, for which the new schema refuses the caller."""
        values = {item.name.value: item.value for item in given.fields}
        yield from values.keys() - declared.keys()
        for name, each in declared.items():
            if name not in values:
                if graphql.is_required_argument(each):
                    yield name
            elif not self._takes(each.type, values[name], not graphql.is_required_argument(each)):
                yield name

    def _takes(self, wanted: Any, value: Any, may_be_left_out: bool = False) -> bool:
        bare = graphql.get_nullable_type(wanted)
        if (written := _variable(value)) is not None:
            own = written and graphql.type_from_ast(self._new, graphql.parse_type(written))
            target = bare if may_be_left_out else wanted
            return bool(own and graphql.is_type_sub_type_of(self._new, own, target))
        if isinstance(value, graphql.NullValueNode):
            return bare is wanted
        if graphql.is_list_type(bare):
            items = value.values if isinstance(value, graphql.ListValueNode) else [value]
            return all(self._takes(bare.of_type, item) for item in items)
        if isinstance(value, graphql.ObjectValueNode) and graphql.is_input_object_type(bare):
            return not any(self._refused(value, bare.fields))
        return graphql.value_from_ast(value, wanted) is not graphql.Undefined


def _variable(value: Any) -> str | None:
    """A caller's variable is recorded as its type. That is empty if it is not known."""
    is_variable = isinstance(value, graphql.StringValueNode) and value.value.startswith("$")
    return value.value[1:] if is_variable else None


@dataclass(frozen=True)
class Reliance:
    """Says whether a read below one root field relies on one changed part."""

    changed: Coordinate
    root: str
    name: str
    uses: Uses = field(compare=False)
    reaching: Set[str] = field(compare=False)  # the types that lead to the changed part

    def __call__(self, read: FieldRead) -> bool:
        return any(
            use.type in self.reaching if isinstance(use, _Anything) else use == self.changed
            for use in self.uses.of(self.root, self.name, read)
        )
