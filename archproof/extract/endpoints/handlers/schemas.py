"""Writes types as JSON Schemas, in which each part says where it is declared.

What is not known becomes a reference that leads nowhere, so that a comparison reports a gap if it
comes or goes. The fields of a type that other code converts lie under a key in angle brackets.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from archproof.extract.endpoints.data_types import NULL_TYPE, DataType
from archproof.extract.endpoints.handlers.serialisers import Property, Serialiser
from archproof.model.budget import Site, spend

Schema = dict[str, Any]
_COUNTS = {"string": "Length", "array": "Items", "object": "Properties"}
_ANYTHING = ("any", "object", "unknown", "dynamic", "jsonnode", "jsonelement")
_OF_LITERALS = {"string": "string", "int": "integer", "number": "number", "boolean": "boolean"}
_LITERALS = {"True": True, "true": True, "False": False, "false": False}


def located(schema: Schema, site: Site) -> Schema:
    return schema | {"x-file": site.path, "x-line": site.line}


def _unknown(name: str) -> Schema:
    return {"$ref": name or "a type that is not known"}


def _under(name: str, inner: Schema, site: Site) -> Schema:
    return {"allOf": [_unknown(name)], "properties": {f"<{name}>": located(inner, site)}}


class SchemaWriter:
    def __init__(self) -> None:
        self.definitions: dict[str, Schema] = {}
        self._references: dict[tuple[DataType, Serialiser], str] = {}

    def of_property(self, found: Property, serialiser: Serialiser) -> Schema:
        keywords = dict(found.keywords)
        schema = self.of(found.type, serialiser, found.site, keywords, found.is_nullable)
        if found.is_custom:
            schema = located(_under("a converter", schema, found.site), found.site)
        schema |= {"x-aliases": list(found.aliases)} if found.aliases else {}
        return schema | ({"x-ignores-case": True} if serialiser.ignores_case else {})

    def of(
        self,
        found: DataType,
        serialiser: Serialiser,
        site: Site,
        keywords: Mapping[str, object] | None = None,
        is_nullable: bool | None = None,
    ) -> Schema:
        spend()
        limits: dict[str, object] = {}
        for layer in reversed([*found.layers()]):
            limits |= {**layer.keywords, **serialiser.limits(layer.annotations)}
        limits = {k: v for k, v in {**limits, **(keywords or {})}.items() if v is not None}
        schema = self._of_core(found.core, serialiser, site, limits)
        schema = located(_limited(schema, limits), site)
        if any(t.kind != "object" and serialiser.is_custom(t) for t in found.layers() if t.holder):
            schema = located(_under("a converter", schema, site), site)
        if found.is_nullable if is_nullable is None else is_nullable:
            return located({"anyOf": [schema, located({"type": "null"}, site)]}, site)
        return schema

    def _of_core(
        self, found: DataType, serialiser: Serialiser, site: Site, limits: Mapping[str, object]
    ) -> Schema:
        def inner(part: DataType) -> Schema:
            # Go uses pointers to spare copies, and not to say that an item may be missing.
            is_nullable = False if serialiser.interpreter.language == "go" else None
            return self.of(part, serialiser, site, is_nullable=is_nullable)

        if found.kind in ("object", "union"):
            return self._reference(found, serialiser, site)
        if other := serialiser.stand_in(found):
            return inner(other)
        if found.kind == "list" and found.parts[0].name.lower() == "byte":
            return {"type": "string"}
        if found.kind == "list":
            return {"type": "array", "items": inner(found.parts[0])}
        if found.kind == "map":
            return {"type": "object", "additionalProperties": inner(found.parts[0])}
        if found.kind == "nothing":
            return {"type": "null"}
        if found.holder and found.kind == "scalar":
            values = serialiser.enum(found.holder, limits)
            if not values or None in values:
                return _unknown("the values of an enum")
            return _enum(values) | located({}, found.site or site)
        return _plain(found, serialiser, site, list(map(inner, found.parts)))

    def _reference(self, found: DataType, serialiser: Serialiser, site: Site) -> Schema:
        if (key := (found, serialiser)) not in self._references:
            # A comparison pairs the alternatives of a union by the last part of this.
            number, name = str(len(self._references)), found.name or "object"
            self._references[key] = f"#/$defs/{number}/{name}"
            site = found.site or site
            self.definitions[number] = {name: located(self._defined(found, serialiser, site), site)}
        return {"$ref": self._references[key]}

    def _defined(self, found: DataType, serialiser: Serialiser, site: Site) -> Schema:
        if found.kind == "union":
            return {
                "anyOf": [self.of(p, serialiser, site) for p in found.parts if p is not NULL_TYPE]
            }
        if other := serialiser.stand_in(found):
            return self.of(other, serialiser, site)
        if subtypes := [each for each in serialiser.subtypes(found) if each is not found]:
            return {"anyOf": [self.of(each, serialiser, site) for each in subtypes]}
        schema = self.of_properties(list(self.properties(found, serialiser)), serialiser)
        bases = (base for base in found.ancestry() if base.kind != "object")
        unread = [*(base.name for base in bases), *serialiser.unread(found)]
        schema["allOf"] += map(_unknown, unread)
        if serialiser.is_request and serialiser.is_closed(found):
            schema["additionalProperties"] = False
        return _under("a converter", schema, site) if serialiser.is_custom(found) else schema

    def properties(self, found: DataType, serialiser: Serialiser) -> Iterator[Property]:
        for each in serialiser.properties(found.core):
            spend()
            if each.is_flattened and each.type.core.kind == "object":
                yield from self.properties(each.type, serialiser)
            else:
                yield each

    def of_properties(self, found: list[Property], serialiser: Serialiser) -> Schema:
        """Of several with one name, the first counts."""
        named = {each.name: each for each in reversed(found) if each.name}
        named = dict(reversed(named.items()))
        return {
            "type": "object",
            "properties": {
                name: self.of_property(each, serialiser) for name, each in named.items()
            },
            "required": [name for name, each in named.items() if each.is_required],
            "allOf": [_unknown("a computed name")] * any(not each.name for each in found),
        }


def _plain(found: DataType, serialiser: Serialiser, site: Site, parts: list[Schema]) -> Schema:
    name = found.name
    if "enum" in found.keywords:
        return {}
    if found.kind == "scalar" and (name[:1] in "'\"-0123456789" or name in _LITERALS) and name:
        value = _LITERALS.get(name, name.strip("'\""))
        return _enum([int(name) if name.removeprefix("-").isdecimal() else value])
    if spelt := serialiser.SCALARS.get(name.lower()) or _OF_LITERALS.get(name):
        return dict(zip(("type", "format"), spelt.split(), strict=False))
    if parts:
        return _under(name, {"prefixItems": parts}, site)
    return _unknown("" if name.lower() in _ANYTHING else name)


def _enum(values: list[Any]) -> Schema:
    kinds = {bool: "boolean", int: "integer", float: "number", str: "string"}
    return {"type": sorted({kinds[type(value)] for value in values}), "enum": values}


def _limited(schema: Schema, limits: Mapping[str, object]) -> Schema:
    """`min` and `max` are a length, a count or a value, as the type has it."""
    kind = str(schema.get("type"))
    if "$ref" in schema and not schema["$ref"].startswith("#"):
        return schema
    for keyword, value in limits.items():
        if keyword in ("min", "max"):
            keyword += _COUNTS.get(kind, "imum")
        if keyword != "type" or kind == "number":
            schema = schema | {keyword: value}
    return schema
