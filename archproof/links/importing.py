"""Writes the `contract` for an OpenAPI document or a .proto file."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from archproof.formats.json_nodes import Node
from archproof.formats.openapi import Document
from archproof.formats.proto import ProtoFile
from archproof.links.routes import identity
from archproof.links.values import Address
from archproof.model.errors import ArchproofError
from archproof.spec.vocabulary import KEYWORDS

_METHODS = ("GET", "POST", "PUT", "DELETE", "PATCH", "HEAD", "OPTIONS")
_SCALARS = {"string": "String", "integer": "Int", "number": "Float", "boolean": "Bool"}
_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_DEEPEST = 8


class Written(NamedTuple):
    text: str
    left_out: Sequence[str]  # what the language cannot say, each with the reason


def from_openapi(document: Document, stem: str, name: str | None, base: str | None) -> Written:
    """`stem` is that of the file's name, and `base` replaces the document's own base path."""
    prefix = document.base_path if base is None else f"/{base.strip('/')}".rstrip("/")
    lines: dict[Address, str] = {}
    left_out = []
    for operation in document.operations:
        path = prefix + operation.path.partition("#")[0]
        route = f"{operation.method} {path}"
        if operation.method not in _METHODS or not path.isprintable() or '"' in path:
            left_out.append(f"{route}: a contract cannot hold this method or path")
            continue
        bodies = (body for status, body in operation.responses.items() if status.startswith("2"))
        schemas = [item for body in bodies for item in body.content.items() if item[1].names]
        schemas.sort(key=lambda item: "json" not in item[0])
        result = f" -> {_type_of(schemas[0][1])}" if schemas else ""
        lines.setdefault(identity(Address("http", route)), f'{operation.method} "{path}"{result}')
    if not lines:
        raise ArchproofError("invalid_file", "the document has no operation to write")
    title = _checked(name) if name is not None else _camel(document.title or "") or _camel(stem)
    return Written(_contract(title or "Api", list(lines.values())), left_out)


def from_proto(file: ProtoFile, name: str | None) -> Written:
    """One contract for each service, or one for all under `name`."""
    services = [service for service in file.services if service.rpcs]
    if not services:
        raise ArchproofError("invalid_file", "the file has no service with an rpc")
    contracts: dict[str, list[str]] = {}
    for service in services:
        title = _checked(name) if name is not None else service.name
        title = _camel(title) if title in KEYWORDS else title
        start = "" if title == service.name else f"{service.name}."
        contracts.setdefault(title, []).extend(
            f"rpc {start}{rpc.name}({rpc.request.lstrip('.')}) -> {rpc.response.lstrip('.')}"
            for rpc in service.rpcs
        )
    return Written("\n".join(_contract(title, rpcs) for title, rpcs in contracts.items()), ())


def _contract(name: str, endpoints: Sequence[str]) -> str:
    return "".join([f"contract {name} {{\n", *(f"  {endpoint}\n" for endpoint in endpoints), "}\n"])


def _checked(name: str) -> str:
    if not _NAME.fullmatch(name) or name in KEYWORDS:
        message = f"'{name}' cannot name a contract: use letters, digits and _, and no keyword"
        raise ArchproofError("invalid_request", message)
    return name


def _camel(text: str) -> str:
    name = "".join(word[0].upper() + word[1:] for word in re.findall(r"[A-Za-z0-9]+", text))
    return f"Api{name}" if name[:1].isdigit() else name


def _type_of(schema: Node, depth: int = 0) -> str:
    """Names a result's type for the reader. No check compares the results in a contract."""
    if ref := schema.text("$ref"):
        name = _camel(ref.rpartition("/")[2])
        return name if name and name not in _METHODS else "Json"
    if isinstance(schema.at("items").value, dict) and depth < _DEEPEST:
        return f"{_type_of(schema.at('items'), depth + 1)}[]"
    types = [name for name in schema.texts("type") if name != "null"]
    return _SCALARS.get(types[0], "Json") if len(types) == 1 else "Json"
