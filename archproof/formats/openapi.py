"""OpenAPI 2 and 3, in YAML or JSON, as operations and the shapes that they exchange."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from archproof.formats.decoding import decode
from archproof.formats.errors import error_at
from archproof.formats.json_nodes import Files, Node
from archproof.formats.yaml_tree import Table, documents_of
from archproof.model.errors import ArchproofError

METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_SIGN = re.compile(
    r"""(?:^|[{,])[ \t]*["']?(?:openapi|swagger)["']?\s*:\s*["']?[23]""", re.MULTILINE
)
_SEPARATORS = {"ssv": "spaceDelimited", "pipes": "pipeDelimited", "tsv": "tabDelimited"}
_FORMS = ("application/x-www-form-urlencoded", "multipart/form-data")

Content = Mapping[str, Node]  # The schema of each media type. Its value is None if there is none.


class Parameter(NamedTuple):
    """A parameter of a request, or a header of a response."""

    name: str
    place: str  # path, query, header or cookie
    required: bool
    schema: Node
    style: str  # how a list or an object is written: "form", "form, exploded", or a media type
    node: Node


class Body(NamedTuple):
    """That of a request, or a whole response."""

    node: Node  # It keeps its `$ref` if that leads to nothing that can be read.
    content: Content
    headers: tuple[Parameter, ...] = ()


class Server(NamedTuple):
    base_path: str  # "/api/v1", or ""
    host: str | None
    node: Node


class Operation(NamedTuple):
    method: str  # in upper case
    path: str  # without the base path
    operation_id: str | None
    node: Node
    parameters: tuple[Parameter, ...]
    request: Body
    responses: Mapping[str, Body]  # by status, such as "200" or "default"
    controller: str | None  # the module of its handler, by x-openapi-router-controller and its kin
    servers: tuple[Server, ...]
    security: Node  # its own list, or else the document's
    callbacks: tuple["Operation", ...]  # each with its name as the path
    unread: frozenset[str]  # the references to parameters that could not be read


class Document(NamedTuple):
    title: str | None
    base_path: str  # of the first server
    host: str | None
    operations: tuple[Operation, ...]
    webhooks: tuple[Operation, ...]  # each with its name as the path
    schemes: Mapping[str, Node]  # of security
    unread: tuple[tuple[int, str], ...]  # the line and text of each `$ref` that was not followed
    unread_paths: Mapping[str, str]  # the paths for which such a reference stands


def is_openapi(content: bytes) -> bool:
    """A cheap test for picking candidates among a repository's YAML and JSON files."""
    text = decode(content)
    return ("openapi" in text or "swagger" in text) and bool(_SIGN.search(text))


def read_openapi(path: str, content: bytes, files: Files | None = None) -> Document:
    """Without `files`, a reference to another file is listed as unread."""
    return _Reading(path, decode(content), files or Files()).document()


class _Reading:
    def __init__(self, path: str, text: str, files: Files) -> None:
        self._path, self._text = path, text
        root = next(iter(documents_of(path, text)), None)
        if not isinstance(root, Table) or not {"openapi", "swagger"} & root.keys():
            raise error_at(
                path, text, 1, "not an OpenAPI document: it has no 'openapi' or 'swagger' key"
            )
        self._root = files.add(path, root)
        self._is_swagger = "openapi" not in root
        self._unread: dict[tuple[int, str], None] = {}

    def document(self) -> Document:
        root, key = self._root, "swagger" if self._is_swagger else "openapi"
        if not (root.text(key) or "").startswith(("2", "3")):
            raise self._error(root.at(key), "only versions 2 and 3 of OpenAPI can be read")
        paths = self._followed(root.at("paths"))
        if not isinstance(paths.value, dict | None):
            raise self._error(paths, "'paths' must be a mapping")
        items = dict(self._path_items(paths))
        operations = tuple(op for path in items for op in self._operations(path, items[path]))
        hooks = (root.at("webhooks").entries() | root.at("x-webhooks").entries()).items()
        webhooks = tuple(op for hook in hooks for op in self._operations(*hook))
        components = self._followed(root.at("components"))
        holder = (
            root.at("securityDefinitions") if self._is_swagger else components.at("securitySchemes")
        )
        schemes = {name: self._followed(n) for name, n in self._followed(holder).entries().items()}
        refs = {path: self._followed(item).text("$ref") for path, item in items.items()}
        unread = {path: ref for path, ref in refs.items() if ref}
        base, host, _ = self._servers(root)[0]
        title = root.at("info").text("title")
        return Document(title, base, host, operations, webhooks, schemes, (*self._unread,), unread)

    def _path_items(self, paths: Node) -> Iterator[tuple[str, Node]]:
        for path, item in paths.entries().items():
            if path == "$ref":
                yield "/", paths
            elif not path.startswith(("/", "x-")):
                raise self._error(item, f"the path '{path}' must start with '/'")
            elif path.startswith("/"):
                if not isinstance(item.value, dict | None):
                    raise self._error(item, f"the path '{path}' must hold a mapping")
                yield path, item

    def _servers(self, *holders: Node) -> tuple[Server, ...]:
        """Those of the first holder that has any."""
        servers = []
        for node in next(filter(None, (holder.at("servers").items() for holder in holders)), []):
            host, base = "", node.text("url") or ""
            for name, variable in node.at("variables").entries().items():
                base = base.replace(f"{{{name}}}", variable.text("default") or "")
            if "//" in base:
                host, _, base = base.partition("//")[2].partition("/")
            servers.append(_server(base, host, node))
        root = self._root
        default = _server(root.text("basePath") or "", root.text("host") or "", root.at("basePath"))
        return tuple(servers or [default])

    def _operations(self, path: str, item: Node, is_callback: bool = False) -> Iterator[Operation]:
        shared = self._followed(item)
        for holder in (shared,) if shared is item else (shared, item):
            for method, node in holder.entries().items():
                if method.lower() in METHODS:
                    written = self._followed(node)
                    yield self._operation(path, method.upper(), written, shared, is_callback)

    def _operation(
        self, path: str, method: str, written: Node, item: Node, is_callback: bool
    ) -> Operation:
        listed = (self._followed(holder.at("parameters")) for holder in (item, written))
        nodes = [self._followed(node) for each in listed for node in each.items() or [each]]
        given = {(node.text("in"), node.text("name")): node for node in nodes}
        parameters = tuple(
            self._parameter(name, place, node)
            for (place, name), node in given.items()
            if name and place and place not in ("body", "formData")
        )
        responses = {
            status.upper().replace("DEFAULT", "default"): self._body(node, written, "produces")
            for status, node in self._followed(written.at("responses")).entries().items()
            if not status.startswith(("x-", "$"))
        }
        controllers = (
            node.text(f"x-{key}")
            for node in (written, item)
            for key in ("openapi-router-controller", "swagger-router-controller")
        )
        callbacks = tuple(
            operation
            for name, callback in ({} if is_callback else written.at("callbacks").entries()).items()
            for target in self._followed(callback).entries().values()
            for operation in self._operations(name, target, is_callback=True)
        )
        unread = (node.text("$ref") for node in (*nodes, written))
        return Operation(
            method,
            path,
            written.text("operationId"),
            written,
            parameters,
            self._request(written, list(given.values())),
            responses,
            next(filter(None, controllers), None),
            self._servers(written, item, self._root),
            (written if "security" in written.names else self._root).at("security"),
            callbacks,
            frozenset(filter(None, unread)),
        )

    def _parameter(self, name: str, place: str, node: Node) -> Parameter:
        required = node.flag("required") or place == "path"
        for media, holder in node.at("content").entries().items():
            return Parameter(name, place, required, holder.at("schema"), media, node)
        style = node.text("style") or ("form" if place in ("query", "cookie") else "simple")
        is_exploded = node.flag("explode") if "explode" in node.names else style == "form"
        if self._is_swagger:
            separator = node.text("collectionFormat") or "csv"
            style, is_exploded = _SEPARATORS.get(separator, style), separator == "multi"
        style += ", exploded" if is_exploded and style != "deepObject" else ""
        schema = node if self._is_swagger and "schema" not in node.names else node.at("schema")
        return Parameter(name, place, required, schema, style, node)

    def _request(self, written: Node, parameters: list[Node]) -> Body:
        """Swagger 2 gives a body as one parameter, and a form as one for each field."""
        if body := next((node for node in parameters if node.text("in") == "body"), None):
            return self._body(body, written, "consumes")
        fields = {n.text("name"): n for n in parameters if n.text("in") == "formData"}
        if not fields:
            return self._body(written.at("requestBody"), written, "consumes")
        required = [name for name, node in fields.items() if node.flag("required")]
        schema = {"properties": {name: node.value for name, node in fields.items()}}
        form = written.child({"required": bool(required)}, written.line)
        media = self._media_types(written, "consumes") or _FORMS[:1]
        node = written.child(schema | {"required": required}, written.line)
        return Body(form, dict.fromkeys([m for m in media if m in _FORMS] or media, node))

    def _body(self, node: Node, operation: Node, media_key: str) -> Body:
        node = self._followed(node)
        holders = self._followed(node.at("content")).entries()
        if "schema" in node.names:
            media = self._media_types(operation, media_key) or ["application/json"]
            holders = dict.fromkeys(media, node)
        content = {
            media: holder.at("itemSchema" if "itemSchema" in holder.names else "schema")
            for media, holder in zip(holders, map(self._followed, holders.values()), strict=True)
        }
        headers = tuple(
            self._parameter(name, "header", self._followed(header))
            for name, header in self._followed(node.at("headers")).entries().items()
        )
        return Body(node, content, headers)

    def _media_types(self, operation: Node, key: str) -> list[str]:
        return operation.texts(key) or self._root.texts(key)

    def _followed(self, node: Node) -> Node:
        seen = set()
        while ref := node.text("$ref"):
            if id(node.value) in seen:
                raise self._error(node.at("$ref"), f"the reference '{ref}' leads to itself")
            seen.add(id(node.value))
            if (target := node.target(ref)) is None:
                if ref.startswith("#/") and node.file == self._path:
                    raise self._error(node.at("$ref"), f"the reference '{ref}' leads to nothing")
                self._unread[node.at("$ref").line, ref] = None
                break
            node = target
        return node

    def _error(self, node: Node, message: str) -> ArchproofError:
        return error_at(
            node.file, self._text if node.file == self._path else "", node.line, message
        )


def _server(base: str, host: str, node: Node) -> Server:
    base = base.strip("./")
    return Server(f"/{base}" if base else "", host.partition(":")[0] or None, node)
