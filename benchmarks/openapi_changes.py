"""Seeded changes to OpenAPI documents, safe and unsafe.

A change raises `Unfit` where it finds nothing to act on. None of them knows the right verdict.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from random import Random
from typing import Any, TypeVar

T = TypeVar("T")
Json = dict[str, Any]
_METHODS = ("get", "put", "post", "delete", "patch")
_TEXT = {"type": "string"}
_SCALARS = ("string", "integer", "number", "boolean")


class Unfit(Exception):
    pass


def pick_from(random: Random, options: Iterable[T]) -> T:
    if not (listed := list(options)):
        raise Unfit
    return random.choice(listed)


class Api:
    """A document that is changed in place."""

    def __init__(self, root: Json, random: Random) -> None:
        self.root, self.random = root, random
        items = root.get("paths", {}).values()
        self.operations = [item[m] for item in items for m in _METHODS if m in item]

    def pick(self, options: Iterable[T]) -> T:
        return pick_from(self.random, options)

    def followed(self, node: Json) -> Json:
        while "$ref" in node:
            keys, node = node["$ref"].split("/")[1:], self.root
            for key in keys:
                node = node[key.replace("~1", "/")]
        return node

    def operation(self) -> Json:
        return self.pick(self.operations)

    def parameters(self) -> list[Json]:
        return [self.followed(p) for op in self.operations for p in op.get("parameters", ())]

    def parameter(self) -> Json:
        return self.pick(p for p in self.parameters() if p["in"] != "path")

    def requests(self) -> list[Json]:
        return [self.followed(op["requestBody"]) for op in self.operations if "requestBody" in op]

    def responses(self) -> list[Json]:
        return [self.followed(r) for op in self.operations for r in op["responses"].values()]

    def content(self) -> Json:
        bodies = self.pick([self.requests(), self.responses()])
        contents: list[Json] = [body["content"] for body in bodies if body.get("content")]
        return self.pick(contents)

    def schema(self, test: Callable[[Json], object]) -> Json:
        """One that a parameter, a request or a response leads to."""
        holders = self.random.choices([self.parameters, self.requests, self.responses], [1, 3, 3])
        media = (m for h in holders[0]() for m in (h, *h.get("content", {}).values()))
        return self.pick(filter(test, self._below([m["schema"] for m in media if "schema" in m])))

    def typed(self, *types: str) -> Json:
        return self.schema(lambda schema: schema.get("type") in types)

    def having(self, keyword: str) -> Json:
        return self.schema(lambda schema: schema.get(keyword))

    def _below(self, pending: list[Json]) -> Iterator[Json]:
        seen = set()
        for schema in map(self.followed, pending):
            if id(schema) not in seen:
                seen.add(id(schema))
                yield schema
                inner = [*schema.get("properties", {}).values(), schema.get("items")]
                inner += (s for key in ("allOf", "oneOf", "anyOf") for s in schema.get(key, ()))
                inner.append(schema.get("additionalProperties"))
                pending += (each for each in inner if isinstance(each, dict))


def _remove(api: Api, holder: Json | list[Any], least: int = 1) -> Any:
    if len(holder) < least:
        raise Unfit
    if isinstance(holder, dict):
        return holder.pop(api.pick(holder))
    return holder.pop(api.random.randrange(len(holder)))


def _remove_field(api: Api, is_required: bool) -> None:
    def names(schema: Json) -> list[str]:
        required = schema.get("required", ())
        return [name for name in schema.get("properties", ()) if (name in required) == is_required]

    schema = api.schema(names)
    del schema["properties"][name := api.pick(names(schema))]
    if is_required:
        schema["required"].remove(name)


def _add_field(api: Api, is_required: bool) -> None:
    schema = api.having("properties")
    schema["properties"]["addedField"] = dict(_TEXT)
    if is_required:
        schema.setdefault("required", []).append("addedField")


def _require_field(api: Api) -> None:
    schema = api.having("properties")
    required = schema.setdefault("required", [])
    required.append(api.pick(name for name in schema["properties"] if name not in required))


def _make_optional(api: Api) -> None:
    def names(schema: Json) -> list[str]:
        return [name for name in schema.get("properties", ()) if name in schema.get("required", ())]

    schema = api.schema(names)
    schema["required"].remove(api.pick(names(schema)))


def _has_type(schema: Json, kind: str) -> bool:
    given = schema.get("type")
    return kind in given if isinstance(given, list) else kind == given


def _retype(api: Api) -> None:
    schema = api.schema(lambda s: s.get("type") in _SCALARS and "enum" not in s)
    kind = api.pick(name for name in _SCALARS if name != schema["type"])
    schema.clear()
    schema["type"] = kind


def _toggle_null(api: Api) -> None:
    schema = api.typed(*_SCALARS, "array", "object")
    if api.root["openapi"].startswith("3.0"):
        schema["nullable"] = not schema.get("nullable")
    else:
        schema["type"] = [schema["type"], "null"]


_LIMITS = {
    "string": {"maxLength": 40, "minLength": 2},
    "integer": {"maximum": 900, "minimum": 2, "multipleOf": 2},
    "number": {"maximum": 900, "minimum": 2},
    "array": {"maxItems": 9, "minItems": 1, "uniqueItems": True},
    "object": {"maxProperties": 90, "minProperties": 1},
}


def _add_limit(api: Api) -> None:
    schema = api.typed(*_LIMITS)
    limits = _LIMITS[schema["type"]]
    key = api.pick(key for key in limits if key not in schema)
    schema[key] = limits[key]


def _move_limit(api: Api, step: int | None) -> None:
    def bounds(schema: Json) -> list[str]:
        """Only those that apply to its type. A `maximum` on a string limits nothing."""
        keys = (key for kind in _LIMITS if _has_type(schema, kind) for key in _LIMITS[kind])
        return [key for key in keys if key in schema and key.startswith(("max", "min"))]

    schema = api.schema(bounds)
    key = api.pick(bounds(schema))
    if step is None:
        del schema[key]
    else:
        schema[key] = abs(schema[key] + step)


def _move_to_component(api: Api) -> None:
    schema = api.typed(*_SCALARS, "array", "object")
    api.root.setdefault("components", {}).setdefault("schemas", {})["Moved"] = dict(schema)
    schema.clear()
    schema["$ref"] = "#/components/schemas/Moved"


def _split_into_all_of(api: Api) -> None:
    schema = api.schema(lambda s: len(s.get("properties", ())) > 1 and "allOf" not in s)
    name = api.pick(schema["properties"])
    typed = {"type": schema["type"]} if "type" in schema else {}  # A split adds no type.
    schema["allOf"] = [typed | {"properties": {name: schema["properties"].pop(name)}}]


def _alternatives(api: Api) -> list[Json]:
    schema = api.schema(lambda schema: schema.get("oneOf") or schema.get("anyOf"))
    options: list[Json] = schema.get("oneOf") or schema["anyOf"]
    return options


def _add_alternative(api: Api) -> None:
    """Objects get another object, since what stands beside them may allow nothing else."""
    options = _alternatives(api)
    keywords = {"properties", "required", "allOf"}
    if any(_has_type(s, "object") or s.keys() & keywords for s in map(api.followed, options)):
        options.append({"type": "object", "properties": {"added": _TEXT}, "required": ["added"]})
    else:
        options.append({"type": "boolean"})


def _add_parameter(api: Api, is_required: bool) -> None:
    parameter = {"name": "added", "in": api.pick(["query", "header", "cookie"]), "schema": _TEXT}
    api.operation().setdefault("parameters", []).append(parameter | {"required": is_required})


def _remove_parameter(api: Api) -> None:
    lists = [op["parameters"] for op in api.operations if op.get("parameters")]
    own, parameter = api.pick(
        (ps, p) for ps in lists for p in ps if api.followed(p)["in"] != "path"
    )
    own.remove(parameter)


def _rename_path_parameter(api: Api) -> None:
    paths = api.root["paths"]
    # OpenAPI forbids two paths that differ only in the names of their parameters.
    shapes = {path: re.sub(r"\{.*?\}", "{}", path) for path in paths if "{" in path}
    counts = Counter(shapes.values())
    item = paths.pop(path := api.pick(path for path in shapes if counts[shapes[path]] == 1))
    name = re.findall(r"\{(.*?)\}", path)[0]
    for holder in (item, *(item[method] for method in _METHODS if method in item)):
        holder["parameters"] = [
            p | {"name": "renamed"} if (p["in"], p["name"]) == ("path", name) else p
            for p in map(api.followed, holder.get("parameters", ()))
        ]
    paths[path.replace(f"{{{name}}}", "{renamed}")] = item


def _change_status(api: Api, first_digit: str, becomes: str | None) -> None:
    responses = api.operation()["responses"]
    response = responses.pop(api.pick(code for code in responses if code[0] == first_digit))
    if becomes:
        responses[becomes] = response


def _rename_media_type(api: Api) -> None:
    content = api.content()
    content["application/cbor"] = _remove(api, content)


def _change_security(api: Api, change: Callable[[list[Json]], list[Json]]) -> None:
    schemes = api.root.setdefault("components", {}).setdefault("securitySchemes", {})
    schemes["Added"] = {"type": "apiKey", "in": "header", "name": "X-Added"}
    operation = api.operation()
    operation["security"] = change(operation.get("security", api.root.get("security", [])))


def _remove_operation(api: Api) -> None:
    item = api.pick(api.root.get("paths", {}).values())
    del item[api.pick(method for method in _METHODS if method in item)]


def _toggle(holder: Json, key: str) -> None:
    holder[key] = not holder.get(key)


def _field_of(api: Api) -> Json:
    fields = api.having("properties")["properties"].values()
    return api.pick(f for f in fields if not f.keys() & {"$ref", "readOnly", "writeOnly"})


def _open_text(api: Api) -> Json:
    return api.schema(lambda s: s.get("type") == "string" and not s.keys() & {"enum", "format"})


def _text_enum(api: Api) -> Json:
    return api.schema(lambda schema: schema.get("enum") and schema.get("type") == "string")


def _headers(api: Api) -> Json:
    headers: Json = api.pick(api.responses()).setdefault("headers", {})
    return headers


OPENAPI: dict[str, Callable[[Api], object]] = {
    "remove a required field": lambda api: _remove_field(api, True),
    "remove an optional field": lambda api: _remove_field(api, False),
    "add a required field": lambda api: _add_field(api, True),
    "add an optional field": lambda api: _add_field(api, False),
    "require a field": _require_field,
    "make a field optional": _make_optional,
    "make a field read-only": lambda api: _field_of(api).update(readOnly=True),
    "make a field write-only": lambda api: _field_of(api).update(writeOnly=True),
    "change a type": _retype,
    "add a format": lambda api: _open_text(api).update(format="uuid"),
    "remove a format": lambda api: api.having("format").pop("format"),
    "allow or forbid null": _toggle_null,
    "add an enum value": lambda api: _text_enum(api)["enum"].append("ADDED"),
    "remove an enum value": lambda api: _remove(api, _text_enum(api)["enum"], 2),
    "reorder an enum": lambda api: _text_enum(api)["enum"].reverse(),
    "make an enum": lambda api: _open_text(api).update(enum=["a", "b"]),
    "drop an enum": lambda api: _text_enum(api).pop("enum"),
    "add a limit": _add_limit,
    "raise a limit": lambda api: _move_limit(api, 1),
    "lower a limit": lambda api: _move_limit(api, -1),
    "remove a limit": lambda api: _move_limit(api, None),
    "add a pattern": lambda api: _open_text(api).update(pattern="^[a-z]+$"),
    "remove a pattern": lambda api: api.having("pattern").pop("pattern"),
    "change a default": lambda api: _open_text(api).update(default="other"),
    "describe a schema": lambda api: api.schema(bool).update(description="Other words."),
    "move a schema to the components": _move_to_component,
    "split a schema with allOf": _split_into_all_of,
    "add an alternative": _add_alternative,
    "remove an alternative": lambda api: _remove(api, _alternatives(api), 2),
    "reorder alternatives": lambda api: _alternatives(api).reverse(),
    "add a required parameter": lambda api: _add_parameter(api, True),
    "add an optional parameter": lambda api: _add_parameter(api, False),
    "remove a parameter": _remove_parameter,
    "require a parameter, or stop": lambda api: _toggle(api.parameter(), "required"),
    "rename a path parameter": _rename_path_parameter,
    "require a body, or stop": lambda api: _toggle(api.pick(api.requests()), "required"),
    "add a media type": lambda api: api.content().update({"text/csv": {"schema": _TEXT}}),
    "replace a media type": _rename_media_type,
    "change a success status": lambda api: _change_status(api, "2", "206"),
    "remove an error status": lambda api: _change_status(api, "4", None),
    "add a status": lambda api: api.operation()["responses"].update({"418": {"description": ""}}),
    "add a response header": lambda api: _headers(api).update({"X-Added": {"schema": _TEXT}}),
    "remove a response header": lambda api: _remove(api, _headers(api)),
    "replace the security": lambda api: _change_security(api, lambda _: [{"Added": []}]),
    "offer more security": lambda api: _change_security(api, lambda old: [*old, {"Added": []}]),
    "remove an operation": _remove_operation,
    "deprecate an operation": lambda api: api.operation().update(deprecated=True),
    "rename an operation": lambda api: api.operation().update(operationId="renamed"),
}
