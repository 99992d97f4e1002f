"""Builds one GraphQL schema from the pieces that a project's files hold."""

from collections.abc import Iterator, Sequence, Set
from typing import Any, NamedTuple

import graphql
from graphql import GraphQLSchema

from archproof.formats.graphql_text import Source
from archproof.links.shapes.walk import Place

Member = tuple[str, str]  # a type's name, and that of a field, a value, an interface or a member

_LISTS = ("fields", "values", "interfaces", "types")
_KINDS: dict[str, Any] = {
    "object": graphql.ObjectTypeDefinitionNode,
    "interface": graphql.InterfaceTypeDefinitionNode,
    "union": graphql.UnionTypeDefinitionNode,
    "enum": graphql.EnumTypeDefinitionNode,
    "input_object": graphql.InputObjectTypeDefinitionNode,
    "scalar": graphql.ScalarTypeDefinitionNode,
}


class Built(NamedTuple):
    schema: GraphQLSchema
    places: dict[Member, Place]  # A type itself is the member "".
    undefined: set[str]  # the types that no file defines, which are taken for scalars


def members_of(sources: Sequence[Source]) -> set[Member]:
    return {
        (name, part.name.value) for _, name, node in _types(sources) for _, part in _parts(node)
    }


def build(
    changed: Sequence[Source], others: Sequence[Source], far: Sequence[Source], stale: Set[Member]
) -> Built:
    """Pieces with one name are merged, whether or not they say `extend`, as servers merge them.

    `far` are those of other projects, which define only what is missing. `stale` members are left
    out of `others`, so that an old copy of a type cannot hide what the change removed.
    """
    pieces = _by_name(changed, others)
    elsewhere = _by_name(far)
    places: dict[Member, Place] = {}
    nodes: list[Any] = []
    undefined, names = set(), list(pieces)
    known, changed_paths = {*names, *graphql.specified_scalar_types}, {s.path for s in changed}
    for name in names:
        if not (own := pieces.get(name) or elsewhere.get(name)):
            undefined.add(name)
            nodes.append(graphql.parse(f"scalar {name}").definitions[0])
            continue
        source, first = own[0]
        places[name, ""] = _place(source, first)
        lists: dict[str, list[Any]] = {key: [] for key in _LISTS if hasattr(first, key)}
        for source, node in (piece for piece in own if _kind(piece[1]) == _kind(first)):
            for key, part in _parts(node):
                member = name, part.name.value
                if member not in places and (source.path in changed_paths or member not in stale):
                    places[member] = _place(source, part)
                    lists[key].append(part)
                    names += (used for used in _used_by(part) if used not in known)
                    known.update(_used_by(part))
        parts = {key: tuple(items) for key, items in lists.items()}
        nodes.append(_KINDS[_kind(first)](name=first.name, directives=first.directives, **parts))
    roots = {
        operation.operation: operation
        for source in (*others, *changed)
        for node in source.document.definitions
        for operation in getattr(node, "operation_types", None) or ()
        if operation.type.name.value in pieces
    }
    if roots:
        nodes.append(graphql.SchemaExtensionNode(operation_types=tuple(roots.values())))
    document = graphql.DocumentNode(definitions=tuple(nodes))
    schema = graphql.build_ast_schema(document, assume_valid=True)
    for operation, node in roots.items():
        setattr(schema, f"{operation.value}_type", schema.type_map[node.type.name.value])
    return Built(schema, places, undefined)


def _types(sources: Sequence[Source]) -> Iterator[tuple[Source, str, Any]]:
    for source in sources:
        for node in source.document.definitions:
            if isinstance(node, graphql.TypeDefinitionNode | graphql.TypeExtensionNode):
                yield source, node.name.value, node


def _by_name(*groups: Sequence[Source]) -> dict[str, list[tuple[Source, Any]]]:
    found: dict[str, list[tuple[Source, Any]]] = {}
    for source, name, node in _types([source for group in groups for source in group]):
        found.setdefault(name, []).append((source, node))
    return found


def _kind(node: Any) -> str:
    return str(node.kind).partition("_type_")[0]


def _parts(node: Any) -> Iterator[tuple[str, Any]]:
    return ((key, part) for key in _LISTS for part in getattr(node, key, None) or ())


def _used_by(part: Any) -> list[str]:
    """The names of the types that a field and its arguments have, or that a member is."""
    names: dict[str, None] = {}
    for node in (part, *(getattr(part, "arguments", None) or ())):
        while hasattr(node, "type"):
            node = node.type
        if isinstance(node, graphql.NamedTypeNode):
            names[node.name.value] = None
    return list(names)


def _place(source: Source, node: Any) -> Place:
    return source.path, source.line + node.name.loc.start_token.line - 1
