"""Finds the changes to GraphQL schemas that code builds, from classes or from pieces of text.

Such a schema cannot be compared without running the code, so each change is a gap.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from archproof.formats.decoding import decode
from archproof.formats.graphql_text import SCHEMA_SUFFIXES, may_hold_schema
from archproof.languages import Family, ir, running_language
from archproof.links.shapes import Break
from archproof.links.shapes.declarations import Code, Declaration, spelling
from archproof.links.shapes.handlers import Endpoint
from archproof.links.values import FileSet, Site
from archproof.model.fact_data import EndpointData

_FROM_CLASSES = ("strawberry", "graphene", "hotchocolate")
# These give fields to a type that is declared elsewhere, or are among those of an interface.
_EXTENDS = re.compile(r"\b(?:Resolver|ExtendObjectType|(?:Input)?ObjectType(?:Extension)?(?=<))\b")
_INTERFACE = re.compile(r"\b(?:[Ii]nterface(?:Type)?|UnionType)\b")
_MAKES_A_TYPE = re.compile(r"GraphQL\w+Type|create_type|merge_types")
_INJECTED = {"Service", "ScopedService", "Parent", "Root", "Context", "Ctx", "GlobalState"}


class _Change(NamedTuple):
    path: str
    line: int
    text: str


def compare(
    old: FileSet, new: FileSet, endpoints: Sequence[Endpoint], changed: Sequence[str]
) -> Iterator[tuple[str, Break]]:
    """Each gap comes after the path of its file."""

    @cache
    def comparison(family: Family) -> _Comparison:
        return _Comparison(Code(old, family), Code(new, family))

    schemas = (
        p for p in changed if p.endswith(SCHEMA_SUFFIXES) and p in old.paths and p in new.paths
    )
    compared = "\n".join(filter(may_hold_schema, (decode(old.read(p) or b"") for p in schemas)))
    for (earlier, *_), (route, *_) in endpoints:
        if not (language := running_language(route.placed.file)):
            continue
        code, field = comparison(language.family), route.address.name.partition(" ")[2]
        # A generated file that changed with the classes says exactly what they mean.
        is_compared = re.search(rf"(?m)^\s*{re.escape(field)}\s*[(:]", compared)
        if change := (None if is_compared else code.of_classes(earlier, route)) or code.of_text:
            text = f"was not compared, since code builds it, and {change.text} changed"
            found = Break(route.address, "the schema", text, change.line)
            yield change.path, found._replace(provider=route, is_gap=True)


class _Comparison:
    def __init__(self, old: Code, new: Code) -> None:
        self._old, self._new = old, new
        self._named_in = cache(old.named_in)

    def of_classes(self, earlier: Site, route: Site) -> _Change | None:
        """The first change to a root field's resolver, or to a type that it leads to."""
        was, now = _resolver(self._old, earlier), _resolver(self._new, route)
        if was is None or not _declares_types(earlier, was):
            return None
        if now is None or _signature(was) != _signature(now):
            return _Change(route.placed.file, route.fact.line, "its resolver")
        seen: set[tuple[str, str, type, bool]] = set()
        pending = [*self._used_by(was, earlier.placed.file, False)]
        for each, is_input in pending:
            if (key := (each.path, each.name, type(each.node), is_input)) in seen:
                continue
            seen.add(key)
            had, successors = _parts(self._old, each), self._new.find(each.name, each.path)
            has = {part for successor in successors for part in _parts(self._new, successor)}
            # A new field of an input may be a required one.
            twins = self._old.find(each.name, each.path)
            known = {part for twin in twins for part in _parts(self._old, twin)}
            if had - has or (is_input and has - known):
                return _changed(each, successors)
            for node in (_header(each.node), *_members(each)):
                pending += self._used_by(node, each.path, is_input)
            pending += ((other, is_input) for other in self._extensions(each))
        return None

    def _used_by(
        self, node: ir.Node, path: str, is_input: bool
    ) -> Iterator[tuple[Declaration, bool]]:
        """Each with whether a caller sends it."""
        if isinstance(node, ir.Field):
            node = node._replace(name="")
        elif isinstance(node, ir.Function):
            given = spelling(tuple(p._replace(pattern="") for p in _arguments(node)))
            yield from ((each, True) for each in self._named_in(given, path))
            node = node._replace(
                name="", parameters=(), body=node.body if _builds_types(node) else None
            )
        for each in self._named_in(spelling(node), path):
            yield each, is_input or bool(re.search(r"(?i)input|args", spelling(_header(each.node))))

    def _extensions(self, base: Declaration) -> Iterator[Declaration]:
        if not isinstance(base.node, ir.Class):
            return
        word = re.compile(rf"\b{re.escape(base.name)}\b")
        is_abstract = _INTERFACE.search(spelling(_header(base.node)))
        for path, text in self._old.texts.items():
            if base.name in text and (is_abstract or _EXTENDS.search(text)):
                for each in self._old.declared_in(path):
                    if not isinstance(node := each.node, ir.Class):
                        continue
                    inner = (
                        m for m in node.members if isinstance(m, ir.Class) and m.name == "Meta"
                    )
                    header = spelling((_header(node), *inner))
                    if word.search(header) and (is_abstract or _EXTENDS.search(header)):
                        yield each

    @cached_property
    def of_text(self) -> _Change | None:
        """The first change to what is inserted between the braces of a type's definition."""
        for path in (path for path, text in self._old.texts.items() if may_hold_schema(text)):
            if not (holes := _holes(self._old, path)):
                continue
            if holes - _holes(self._new, path):
                return _Change(path, 1, "what is inserted into a type")
            pending = [each for hole in sorted(holes) for each in self._named_in(hole, path)]
            for each in pending:
                successors, text = self._new.find(each.name, each.path), spelling(each.node)
                if text not in (spelling(successor.node) for successor in successors):
                    return _changed(each, successors)
                code = (n for n in ir.descendants(each.node) if isinstance(n, ir.Name | ir.Get))
                named = self._named_in(" ".join(map(ir.last_name, code)), each.path)
                pending += [other for other in named if other not in pending]
        return None


def _changed(was: Declaration, successors: Sequence[Declaration]) -> _Change:
    now = next(iter(successors), was)
    return _Change(now.path, getattr(now.node, "line", 1), was.name)


def _resolver(code: Code, site: Site) -> ir.Node | None:
    """The member of a class at that line, or in graphql-js the object type that holds the field."""
    declared = [each.node for each in code.declared_in(site.placed.file)]
    if site.fact.data_of(EndpointData).framework == "graphql-js":
        field = re.escape(site.address.name.partition(" ")[2])
        root = re.compile(r"(?s)GraphQLObjectType.*\b(?:Root)?(?:Query|Mutation|Subscription)")
        texts = ((node, spelling(node)) for node in declared)
        return next((n for n, t in texts if root.search(t) and re.search(rf"\b{field}\b", t)), None)
    classes = (node for node in declared if isinstance(node, ir.Class))
    members = (m for c in classes for m in c.members if isinstance(m, ir.Function | ir.Field))
    below = (member for member in members if member.line >= site.fact.line)
    return min(below, key=lambda member: member.line, default=None)


def _declares_types(site: Site, resolver: ir.Node) -> bool:
    """Nest's decorator is given a function for the type, unless the schema is written as text."""
    framework = site.fact.data_of(EndpointData).framework
    if framework == "nestjs" and isinstance(resolver, ir.Function):
        return any(isinstance(node, ir.Function) for node in ir.descendants(*resolver.annotations))
    return framework in (*_FROM_CLASSES, "graphql-js")


def _header(node: ir.Node) -> ir.Node:
    return node._replace(members=()) if isinstance(node, ir.Class) else node


def _members(declaration: Declaration) -> Iterator[ir.Node]:
    """Those that may be fields. In C# a method needs no annotation to be one."""
    node, is_dotnet = declaration.node, declaration.path.endswith(".cs")
    for member in node.members if isinstance(node, ir.Class) else ():
        if isinstance(member, ir.Class):
            yield member
        elif isinstance(member, ir.Field | ir.Function):
            if "private" in member.traits or member.name.startswith("_"):
                continue
            is_root = {"Query", "Mutation", "Subscription"} & {
                *map(ir.last_name, member.annotations)
            }
            if isinstance(member, ir.Field) or is_dotnet or (member.annotations and not is_root):
                yield member


def _parts(code: Code, declaration: Declaration) -> set[str]:
    """A TypeScript enum is lowered to its values, while GraphQL goes by their names."""
    enum = re.search(rf"\benum\s+{declaration.name}\s*\{{([^}}]*)", code.texts[declaration.path])
    if enum and not isinstance(declaration.node, ir.Class):
        return set(re.findall(r"(?m)(?:^|,)\s*(\w+)", enum[1]))
    return {*map(_signature, (_header(declaration.node), *_members(declaration)))}


def _signature(node: ir.Node) -> str:
    if isinstance(node, ir.Function) and not _builds_types(node):
        node = node._replace(parameters=_arguments(node), body=None)
    return spelling(node)


def _builds_types(function: ir.Function) -> bool:
    """Whether its body makes types, or describes one to Hot Chocolate's descriptor."""
    return any("Descriptor" in parameter.type_text for parameter in function.parameters) or any(
        isinstance(node, ir.Class) or _MAKES_A_TYPE.fullmatch(ir.last_name(node))
        for node in ir.descendants(function.body)
    )


def _arguments(function: ir.Function) -> tuple[ir.Parameter, ...]:
    return tuple(
        parameter
        for parameter in function.parameters
        if parameter.pattern != "info"
        and _INJECTED.isdisjoint(map(ir.last_name, parameter.annotations))
    )


def _holes(code: Code, path: str) -> set[str]:
    """The expressions that are inserted where a brace of a definition is open."""
    holes = set()
    for node in ir.descendants(*code.statements(path)):
        text = ""
        for piece in _pieces(node):
            if isinstance(piece, str):
                text += piece
            elif text.count("{") > text.count("}") and may_hold_schema(text):
                holes.add(spelling(piece))
    return holes


def _pieces(node: ir.Expr) -> list[ir.Expr]:
    """The parts of a string that is put together. A format's values are put at its first brace."""
    match node:
        case ir.Text(parts=parts):
            return list(parts)
        case ir.Operation(operator="+", left=left, right=right):
            return [*_pieces(left), *_pieces(right)]
        case ir.Operation(operator="%", left=str(text), right=values):
            return [text.partition("{")[0] + "{", values]
        case ir.Call(callee=ir.Get(holder=str(text), name="format")):
            return [text.partition("{")[0] + "{", node._replace(callee=None)]
    return [node]
