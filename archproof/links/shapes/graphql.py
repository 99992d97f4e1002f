"""Compares two versions of a GraphQL schema, and names the root fields that reach each change."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import Any, NamedTuple

import graphql
from graphql import GraphQLSchema, get_named_type

from archproof.formats.graphql_text import Source
from archproof.links.shapes import WHOLE, Break, Found, not_compared
from archproof.links.shapes.graphql_schemas import Built, build, members_of
from archproof.links.shapes.graphql_uses import Coordinate, Reliance, Uses, inputs_of
from archproof.links.values import Address

_OPERATIONS = ("query", "mutation", "subscription")
_Path = tuple[str, ...] | None  # the fields that lead to a type. None leads through an argument.


class _Change(NamedTuple):
    at: Coordinate
    text: str


def compare(
    old: Sequence[Source], new: Sequence[Source], unchanged: Sequence[Source], projects: Set[str]
) -> Iterator[Found]:
    """Each project, known by its folder, has a schema of its own."""

    def project_of(source: Source) -> str:
        return max((p for p in projects if source.path.startswith(f"{p}/")), key=len, default="")

    def built(project: str, changed: Sequence[Source]) -> Built:
        own, others = (
            [s for s in each if project_of(s) == project] for each in (changed, unchanged)
        )
        far = [source for source in (*changed, *unchanged) if project_of(source) != project]
        return build(own, others, far, members_of([s for s in old if project_of(s) == project]))

    for project in sorted(set(map(project_of, (*old, *unchanged)))):
        path = next((s.path for s in old if project_of(s) == project), old[0].path)
        try:
            before, after = built(project, old), built(project, new)
        except (TypeError, graphql.GraphQLError, RecursionError) as error:
            yield not_compared(path, None, f"Its GraphQL schema could not be built: {error}")
            continue
        if _roots(before.schema) and not _roots(after.schema):
            yield not_compared(path, None, "Its GraphQL schema is gone, so it was not compared")
        else:
            yield from _breaks(before, after, path)
    kept = {directive for source in (*new, *unchanged) for directive in _directives(source)}
    for source in old:
        for name, _ in sorted(set(_directives(source)) - kept):
            yield not_compared(source.path, None, f"@{name} changed, and who uses it is not known")


def _directives(source: Source) -> Iterator[tuple[str, str]]:
    """Those that an operation may use, each with its arguments and locations."""
    for node in source.document.definitions:
        if isinstance(node, graphql.DirectiveDefinitionNode):
            arguments = [(a.name.value, graphql.print_ast(a.type)) for a in node.arguments or ()]
            for location in (name.value for name in node.locations):
                if location.lower() in (*_OPERATIONS, "field") or "FRAGMENT" in location:
                    yield node.name.value, f"{location} {sorted(arguments)}"


def _roots(schema: GraphQLSchema) -> dict[str, Any]:
    return {name: root for name in _OPERATIONS if (root := getattr(schema, f"{name}_type"))}


def _breaks(old: Built, new: Built, path: str) -> Iterator[Found]:
    roots, successors = _roots(old.schema), _roots(new.schema)
    renamed = {roots[name].name: successors[name] for name in roots.keys() & successors.keys()}
    current = new.schema.type_map | renamed
    uses, holders = Uses(old.schema, new.schema, current), _holders(old.schema)
    for name in sorted(new.undefined & old.schema.type_map.keys() - old.undefined):
        yield not_compared(path, None, f"The GraphQL type {name} is no longer defined here")
    for was in old.schema.type_map.values():
        if was.name in new.undefined | old.undefined:
            continue
        for at, text in _changes(old.schema, was, new.schema, current.get(was.name)):
            file, line = new.places.get(at[:2]) or new.places.get((at.type, "")) or (path, 1)
            paths = _paths_to(at, holders, was)
            for operation, root in roots.items():
                for name, field in root.fields.items():
                    address = Address("graphql", f"{operation} {name}")
                    is_own = at[:2] == (root.name, name)
                    reached = [get_named_type(each.type).name for each in inputs_of(field).values()]
                    result = get_named_type(field.type).name
                    if is_own and at.argument is None and text == "was removed":
                        yield file, Break(address, WHOLE, text, line)
                    elif is_own or result in paths or not paths.keys().isdisjoint(reached):
                        keys = None if is_own else paths.get(result) or None
                        hurts = Reliance(at, root.name, name, uses, paths.keys())
                        yield file, Break(address, str(at), text, line, keys, hurts=hurts)


def _changes(old: GraphQLSchema, was: Any, new: GraphQLSchema, now: Any) -> Iterator[_Change]:
    """These are graphql-core's breaking changes, each with the place that it concerns."""
    name = was.name
    if graphql.is_specified_scalar_type(was) or graphql.is_introspection_type(was):
        return
    if now is None and was in _roots(old).values():
        yield from (_Change(Coordinate(name, field), "was removed") for field in was.fields)
    elif type(now) is not type(was) and not (_has_fields(was) and _has_fields(now)):
        yield _Change(Coordinate(name), "is another kind of type" if now else "was removed")
    elif graphql.is_enum_type(was):
        for value in sorted(was.values.keys() - now.values.keys()):
            yield _Change(Coordinate(name, value), "was removed")
    elif graphql.is_input_object_type(was):
        for field, text in _inputs(was.fields, now.fields):
            yield _Change(Coordinate(name, field), text)
        if now.is_one_of and not was.is_one_of:
            yield _Change(Coordinate(name), "now takes only one field")
    elif _has_fields(was):
        for field, before in was.fields.items():
            if (after := now.fields.get(field)) is None:
                yield _Change(Coordinate(name, field), "was removed")
                continue
            if not _is_within(after.type, before.type):
                yield _Change(
                    Coordinate(name, field), f"changed from {before.type} to {after.type}"
                )
            for argument, text in _inputs(before.args, after.args):
                yield _Change(Coordinate(name, field, argument), text)
    if graphql.is_abstract_type(was) and now:
        kept = (
            {each.name for each in new.get_possible_types(now)}
            if graphql.is_abstract_type(now)
            else ()
        )
        for member in old.get_possible_types(was):
            if member.name not in kept and member.name in new.type_map:
                yield _Change(Coordinate(name, f"...{member.name}"), "no longer fits")


def _has_fields(named: Any) -> bool:
    return bool(graphql.is_object_type(named) or graphql.is_interface_type(named))


def _inputs(had: Mapping[str, Any], has: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    """Compares the arguments of a field, or the fields of an input type."""
    yield from ((name, "was removed") for name in had if name not in has)
    for name, now in has.items():
        was = had.get(name)
        if was and not _is_within(was.type, now.type):
            yield name, f"changed from {was.type} to {now.type}"
        elif graphql.is_required_argument(now) and not (was and graphql.is_required_argument(was)):
            yield name, "is newly required"


def _is_within(narrow: Any, wide: Any) -> bool:
    """Whether they are one type, apart from where the wide one allows null."""
    if graphql.is_non_null_type(narrow):
        return _is_within(narrow.of_type, graphql.get_nullable_type(wide))
    if graphql.is_list_type(narrow) and graphql.is_list_type(wide):
        return _is_within(narrow.of_type, wide.of_type)
    return str(narrow) == str(wide)


def _holders(schema: GraphQLSchema) -> dict[str, list[tuple[str, _Path]]]:
    """For each type, those that lead to it in one step. An enum counts only as an input."""
    holders: dict[str, list[tuple[str, _Path]]] = defaultdict(list)
    for holder in schema.type_map.values():
        is_output = _has_fields(holder)
        for name, field in getattr(holder, "fields", {}).items():
            holders[get_named_type(field.type).name].append(
                (holder.name, (name,) if is_output else None)
            )
            for argument in inputs_of(field).values():
                holders[get_named_type(argument.type).name].append((holder.name, None))
        # A fragment leads from an abstract type to its members, and back.
        for member in schema.get_possible_types(holder) if graphql.is_abstract_type(holder) else ():
            holders[member.name].append((holder.name, ()))
            holders[holder.name].append((member.name, ()))
    return holders


def _paths_to(
    at: Coordinate, holders: Mapping[str, list[tuple[str, _Path]]], changed: Any
) -> dict[str, _Path]:
    """Each type from which a change can be reached, with the shortest path."""
    is_field = _has_fields(changed) and at.member and at.argument is None
    paths: dict[str, _Path] = {at.type: (at.member,) if is_field else None}
    for name in (pending := [at.type]):
        for holder, step in holders.get(name, ()):
            # A value that an enum loses is no loss to a caller who only receives it.
            is_received = name == at.type and at.member and graphql.is_enum_type(changed) and step
            if holder not in paths and not is_received:
                below = paths[name]
                paths[holder] = None if step is None or below is None else (*step, *below)
                pending.append(holder)
    return paths
