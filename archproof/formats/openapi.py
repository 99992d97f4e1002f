"""OpenAPI 2 and 3, in YAML or JSON, as operations and the shapes that they exchange."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple
from urllib.parse import unquote

from archproof.formats.decoding import decode
from archproof.formats.errors import error_at
from archproof.formats.yaml_tree import Table, documents_of
from archproof.model.errors import ArchproofError

METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_SIGN = re.compile(
    r"""(?:^|[{,])[ \t]*["']?(?:openapi|swagger)["']?\s*:\s*["']?[23]""", re.MULTILINE
)


class Schema(NamedTuple):
    """A schema as written. `Document.resolve` follows `ref` and merges `all_of`."""

    line: int
    ref: str | None = None  # such as "#/components/schemas/Pet"; all else is then empty
    types: tuple[str, ...] = ()  # without "null"
    format: str | None = None
    nullable: bool = False
    properties: Mapping[str, "Schema"] = {}
    required: frozenset[str] = frozenset()
    items: "Schema | None" = None
    values: "Schema | None" = None  # additionalProperties
    enum: tuple[str, ...] = ()
    all_of: tuple["Schema", ...] = ()
    one_of: tuple["Schema", ...] = ()  # oneOf and anyOf
    read_only: bool = False
    write_only: bool = False


class Parameter(NamedTuple):
    name: str
    place: str  # path, query, header, cookie or formData
    required: bool
    schema: Schema | None
    line: int


class Operation(NamedTuple):
    method: str  # in upper case
    path: str  # without the document's base path
    operation_id: str | None
    line: int
    parameters: tuple[Parameter, ...]
    request: Schema | None
    request_required: bool
    responses: Mapping[str, Schema | None]  # by status, such as "200" or "default"
    controller: str | None  # the module of its handler, by x-openapi-router-controller and its kin


class Document(NamedTuple):
    title: str | None
    base_path: str  # of the first server: "/api/v1", or ""
    host: str | None
    operations: tuple[Operation, ...]
    schemas: Mapping[str, Schema]  # by `ref`, for each local one that an operation leads to
    unread: tuple[tuple[int, str], ...]  # the line and text of each `$ref` to another file

    def resolve(self, schema: Schema) -> Schema:
        """`schema` with its own fields filled in. One from another file keeps its `ref`."""
        parts, pending, seen = [], [schema], set()
        while pending:
            part = pending.pop(0)
            if part.ref not in self.schemas:
                parts.append(part)
                pending += part.all_of
            elif part.ref is not None and part.ref not in seen:
                seen.add(part.ref)
                pending.append(self.schemas[part.ref])
        merged = schema._replace(ref=None, all_of=())
        for part in parts:
            empty = (n for n in Schema._fields if n != "all_of" and not getattr(merged, n))
            merged = merged._replace(**{name: getattr(part, name) for name in empty})
            merged = merged._replace(
                properties={**part.properties, **merged.properties},
                required=merged.required | part.required,
            )
        return merged


def is_openapi(content: bytes) -> bool:
    """A cheap test for picking candidates among a repository's YAML and JSON files."""
    text = decode(content)
    return ("openapi" in text or "swagger" in text) and bool(_SIGN.search(text))


def read_openapi(path: str, content: bytes) -> Document:
    return _Reading(path, decode(content)).document()


class _Reading:
    def __init__(self, path: str, text: str) -> None:
        self._path, self._text = path, text
        root = next(iter(documents_of(path, text)), None)
        if not isinstance(root, Table) or not {"openapi", "swagger"} & root.keys():
            raise self._error(1, "not an OpenAPI document: it has no 'openapi' or 'swagger' key")
        self._root = root
        self._wanted: dict[str, int] = {}  # schema references, each with a line that has it
        self._unread: dict[tuple[int, str], None] = {}
        self._made: dict[int, Schema] = {}  # YAML aliases can share one table without limit

    def document(self) -> Document:
        root = self._root
        key = "openapi" if "openapi" in root else "swagger"
        if not (root.text(key) or "").startswith(("2", "3")):
            raise self._error(root.lines[key], "only versions 2 and 3 of OpenAPI can be read")
        if not isinstance(root.get("paths"), Table | None):
            raise self._error(root.lines["paths"], "'paths' must be a mapping")
        schemas: dict[str, Schema] = {}
        try:
            operations = tuple(self._operations(root.table("paths")))
            while missing := [ref for ref in self._wanted if ref not in schemas]:
                for ref in missing:
                    line = self._wanted[ref]
                    schemas[ref] = self._schema(self._target(ref, line)) or Schema(line)
        except RecursionError:
            raise self._error(1, "it is nested too deeply") from None
        title = root.table("info").text("title")
        return Document(title, *self._server(), operations, schemas, tuple(self._unread))

    def _server(self) -> tuple[str, str | None]:
        root = self._root
        host, base = root.text("host") or "", root.text("basePath") or ""
        for server in root.tables("servers")[:1]:
            base = server.text("url") or ""
            for name in (variables := server.table("variables")):
                base = base.replace(f"{{{name}}}", variables.table(name).text("default") or "")
            if "//" in base:
                host, _, base = base.partition("//")[2].partition("/")
        base = base.strip("./")
        return f"/{base}" if base else "", host.partition(":")[0] or None

    def _operations(self, paths: Table) -> Iterator[Operation]:
        for path in paths:
            if path.startswith("x-"):
                continue
            if not path.startswith("/"):
                raise self._error(paths.lines[path], f"the path '{path}' must start with '/'")
            if not isinstance(paths[path], Table | None):
                raise self._error(paths.lines[path], f"the path '{path}' must hold a mapping")
            item = self._followed(paths.table(path))
            for method in item:
                if method.lower() in METHODS:
                    yield self._operation(path, method, item)

    def _operation(self, path: str, method: str, item: Table) -> Operation:
        written = item.table(method)
        body = self._followed(written.table("requestBody"))
        parameters = {}
        for parameter in map(
            self._followed, item.tables("parameters") + written.tables("parameters")
        ):
            name, place = parameter.text("name"), parameter.text("in")
            if place == "body":
                body = parameter
            elif name and place:
                schema = self._payload(parameter) or self._schema(parameter)
                required = parameter.flag("required") or place == "path"
                parameters[name, place] = Parameter(name, place, required, schema, parameter.line)
        responses = written.table("responses")
        controllers = (
            table.text(f"x-{key}")
            for table in (written, item)
            for key in ("openapi-router-controller", "swagger-router-controller")
        )
        return Operation(
            method.upper(),
            path,
            written.text("operationId"),
            item.lines[method],
            tuple(parameters.values()),
            self._payload(body),
            body.flag("required"),
            {
                status: self._payload(self._followed(responses.table(status)))
                for status in responses
                if not status.startswith("x-")
            },
            next(filter(None, controllers), None),
        )

    def _payload(self, holder: Table) -> Schema | None:
        """The schema of a body or a parameter: that of JSON, where there are several."""
        content = holder.table("content")
        for media in sorted(content, key=lambda media: "json" not in media)[:1]:
            holder = content.table(media)
        return self._schema(holder.get("schema"))

    def _schema(self, table: Any) -> Schema | None:
        if not isinstance(table, Table):
            return None
        if id(table) not in self._made:
            self._made[id(table)] = self._new_schema(table)
        return self._made[id(table)]

    def _new_schema(self, table: Table) -> Schema:
        if ref := table.text("$ref"):
            if self._is_local(ref, table):
                self._wanted.setdefault(ref, table.lines["$ref"])
            return Schema(table.line, ref)
        types, fields = table.texts("type"), table.table("properties")
        return Schema(
            table.line,
            types=tuple(type_name for type_name in types if type_name != "null"),
            format=table.text("format"),
            nullable="null" in types or table.flag("nullable") or table.flag("x-nullable"),
            properties={
                name: (self._schema(fields[name]) or Schema(0))._replace(line=fields.lines[name])
                for name in fields
            },
            required=frozenset(
                table.texts("required") if isinstance(table.get("required"), list) else ()
            ),
            items=self._schema(table.get("items")),
            values=self._schema(table.get("additionalProperties")),
            enum=table.texts("enum") or table.texts("const"),
            all_of=self._schemas(table, "allOf"),
            one_of=self._schemas(table, "oneOf") + self._schemas(table, "anyOf"),
            read_only=table.flag("readOnly"),
            write_only=table.flag("writeOnly"),
        )

    def _schemas(self, table: Table, key: str) -> tuple[Schema, ...]:
        return tuple(filter(None, map(self._schema, table.tables(key))))

    def _followed(self, table: Table) -> Table:
        seen = set()
        while (ref := table.text("$ref")) and self._is_local(ref, table):
            if ref in seen:
                raise self._error(table.lines["$ref"], f"the reference '{ref}' leads to itself")
            seen.add(ref)
            target = self._target(ref, table.lines["$ref"])
            table = target if isinstance(target, Table) else Table(table.line)
        return table

    def _is_local(self, ref: str, table: Table) -> bool:
        if not ref.startswith("#/"):
            self._unread[table.lines["$ref"], ref] = None
        return ref.startswith("#/")

    def _target(self, ref: str, line: int) -> Any:
        value: Any = self._root
        for segment in unquote(ref).split("/")[1:]:
            key = segment.replace("~1", "/").replace("~0", "~")
            if isinstance(value, list):
                value = {str(index): item for index, item in enumerate(value)}
            if not isinstance(value, dict) or key not in value:
                raise self._error(line, f"the reference '{ref}' leads to nothing")
            value = value[key]
        return value

    def _error(self, line: int, message: str) -> ArchproofError:
        return error_at(self._path, self._text, line, message)
