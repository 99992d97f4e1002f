"""Servers whose routes are in an OpenAPI document, joined to their handlers by operationId."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from archproof.extract.endpoints.evaluation import modules
from archproof.extract.endpoints.evaluation.classes import methods_of
from archproof.extract.endpoints.evaluation.interpreter import Call, Interpreter
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import first_literal
from archproof.extract.endpoints.evaluation.values import NULL, UNKNOWN, Class, Module, Value
from archproof.extract.endpoints.findings import Problem, problem_of, report, report_invalid
from archproof.extract.endpoints.findings.paths import tidy
from archproof.extract.endpoints.findings.routers import declare
from archproof.formats import openapi
from archproof.formats.json_nodes import Files
from archproof.languages import ir, is_test
from archproof.languages.analysis import Reader
from archproof.languages.resolver import nearest
from archproof.model.budget import Site
from archproof.model.errors import ArchproofError
from archproof.model.fact_data import EndpointData

rules = Rules()

_MANIFESTS = ("package.json", "pyproject.toml", "requirements.txt", "setup.py", "go.mod")


class _Operation(NamedTuple):
    definition: str
    base: str
    method: str
    path: str
    operation_id: str
    controller: str


_Documents = tuple[dict[str, list[_Operation]], dict[str, Problem]]  # the valid, and the invalid


_Summary = tuple[
    list[tuple[str, ...]], Problem | None, bool
]  # The last: it goes on in other files.


def _read(suffix: str, content: bytes) -> _Summary:
    return _summary("", content, None) if openapi.is_openapi(content) else ([], None, False)


def _summary(path: str, content: bytes, files: Files | None) -> _Summary:
    try:
        document = openapi.read_openapi(path, content, files)
    except ArchproofError as error:
        return [], problem_of(error), False
    rows: list[tuple[str, ...]] = [
        (document.base_path, op.method, op.path, op.operation_id or "", op.controller or "")
        for op in document.operations
    ]
    return rows, None, bool(document.unread)


_OPERATIONS = Reader("openapi-operations", _read)


def _key(name: str) -> str:
    """Generators turn an operationId into a name in their language's style."""
    return re.sub(r"[\W_]", "", name).lower()


def _operations(interpreter: Interpreter, user: str) -> Mapping[str, list[_Operation]]:
    """The operations of each document. An invalid one is a gap, unless a valid one is nearer."""

    def read() -> _Documents:
        project = interpreter.project
        paths = [p for suffix in (".yml", ".yaml", ".json") for p in project.with_suffix(suffix)]
        summaries = dict(project.summaries(_OPERATIONS, [p for p in paths if not is_test(p)]))
        # A summary is cached by its file's content, so it cannot hold what other files say.
        for path in [path for path, (*_, is_split) in summaries.items() if is_split]:
            summaries[path] = _summary(path, content_of(path), Files(content_of))
        return (
            {p: [_Operation(p, *row) for row in s[0]] for p, s in summaries.items() if s[0]},
            {path: problem for path, (_, problem, _) in summaries.items() if problem},
        )

    def content_of(path: str) -> bytes:
        return (interpreter.project.text(path) or "").encode()

    def nearness(path: str) -> int:
        return len(posixpath.commonpath([user, path]))

    valid, invalid = interpreter.once(_OPERATIONS, read)
    for path, problem in invalid.items():
        if nearness(path) >= max(map(nearness, valid), default=0):
            report_invalid(interpreter, user, path, problem)
    return valid


def _serve(
    interpreter: Interpreter,
    site: Site,
    framework: str,
    prefix: Sequence[Value],
    operation: _Operation,
) -> None:
    data = EndpointData(operation_id=operation.operation_id, definition=operation.definition)
    declare(interpreter, site, framework, [operation.method], [*prefix, operation.path], data)


def serve_operations(
    interpreter: Interpreter,
    holder: Class,
    framework: str,
    prefix: Sequence[Value],
    done: Set[str] = frozenset(),
    has_base: bool = False,
) -> None:
    """Serves the routes of a class that implements an interface which the build generates."""
    path = holder.module.path
    documents = _operations(interpreter, path)
    by_key: dict[str, _Operation] = {}
    for operation in (op for document in nearest(path, documents) for op in documents[document]):
        by_key.setdefault(
            _key(operation.operation_id or operation.path + operation.method), operation
        )
    is_joined = False
    for method in methods_of(holder):
        if method.node.name not in done and _key(method.node.name) in by_key:
            operation = by_key[_key(method.node.name)]
            # The generated interface maps the server's path, unless the class has a mapping.
            own = tidy("/".join(map(first_literal, prefix)))
            base = "" if has_base or own.endswith(operation.base) else operation.base
            _serve(interpreter, method.site, framework, [*prefix, base], operation)
            is_joined = True
    if not is_joined and not done:
        report(interpreter, holder.site, "serves_route", None, framework)


@rules.call("connexion.{App,FlaskApp,AsyncApp,AioHttpApp}().add_api")
def _connexion(call: Call) -> Value:
    call.interpreter.shared["base path", call.site.path] = call.given(None, "base_path")
    return UNKNOWN


@rules.each_file
def _by_name(interpreter: Interpreter, module: Module) -> None:
    """Some libraries look up a function by its operationId at run time."""
    index = interpreter.index
    if (
        not module.has_marker("contract_first")
        or interpreter.family.is_nominal
        or is_test(module.path)
    ):
        return
    servers = index.mentioning(["ServerInterface"]).get("ServerInterface", ())
    if any(interpreter.resolver.extending(path, "ServerInterface") for path in sorted(servers)):
        return  # The generated Go code is there, and registers the routes.
    root = interpreter.settings.project_of(module.path, *_MANIFESTS)
    inside = f"{root}/".lstrip("/")
    documents = _operations(interpreter, module.path)
    definitions = [path for path in documents if path.startswith(inside)]
    spellings = {
        operation: _spellings(operation.operation_id)
        for path in definitions or nearest(module.path, documents)[:1]
        for operation in documents[path]
        if operation.operation_id
    }
    files = index.mentioning(name for names in spellings.values() for name in names)
    framework = {"python": "connexion", "go": "oapi-codegen"}.get(interpreter.language, "openapi")
    for operation, names in spellings.items():
        holder = f"{operation.controller}.{operation.operation_id}".strip(".").rpartition(".")[0]
        mentioning = {path for name in names for path in files.get(name, ())}
        paths = sorted(path for path in mentioning if path.startswith(inside) and not is_test(path))
        paths.sort(key=lambda path: holder.replace(".", "/") not in path)
        handlers = (Site(path, line) for path in paths for line in _lines(interpreter, path, names))
        if site := next(handlers, None):
            base = interpreter.shared.get(("base path", module.path), NULL)
            own = operation.base if interpreter.language != "go" else ""
            _serve(interpreter, site, framework, [own if base is NULL else base], operation)


def _spellings(operation_id: str) -> set[str]:
    name = re.split(r"[.:#]", operation_id)[-1]
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z\d]+", name)
    title = "".join(word[0].upper() + word[1:] for word in words)
    return {name, title, title[:1].lower() + title[1:], "_".join(words).lower()} - {""}


def _lines(interpreter: Interpreter, path: str, names: Set[str]) -> Iterator[int]:
    for node in ir.walk(*modules.load(interpreter, path).tree):
        if isinstance(node, ir.Assign) and isinstance(node.value, ir.Function):
            node = node.value._replace(name=ir.last_name(node.target))
        if isinstance(node, ir.Function) and node.name in names and node.body is not None:
            yield node.line
