"""Servers whose routes are in an OpenAPI document, joined to their handlers by operationId."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from archproof.extract.endpoints.evaluation import modules, objects
from archproof.extract.endpoints.evaluation.arguments import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import only_literal
from archproof.extract.endpoints.evaluation.values import NULL, UNKNOWN, Class, Site, Value
from archproof.extract.endpoints.evaluation.world import Module, World
from archproof.extract.endpoints.findings import Problem, problem_of, report, report_invalid
from archproof.extract.endpoints.findings.paths import tidy
from archproof.extract.endpoints.findings.routers import declare
from archproof.formats import openapi
from archproof.languages import ir, is_test
from archproof.languages.analysis import Reader
from archproof.languages.resolver import nearest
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


def _read(suffix: str, content: bytes) -> tuple[list[tuple[str, ...]], Problem | None]:
    if not openapi.is_openapi(content):
        return [], None
    try:
        document = openapi.read_openapi("", content)
    except ArchproofError as error:
        return [], problem_of(error)
    return [
        (
            document.base_path,
            operation.method,
            operation.path,
            operation.operation_id or "",
            operation.controller or "",
        )
        for operation in document.operations
    ], None


_OPERATIONS = Reader("openapi-operations", _read)


def _key(name: str) -> str:
    """Generators turn an operationId into a name in their language's style."""
    return re.sub(r"[\W_]", "", name).lower()


def _operations(world: World, user: str) -> Mapping[str, list[_Operation]]:
    """By definition. `user` is told of an invalid one, unless a valid one is nearer to it."""

    def read() -> _Documents:
        project = world.project
        paths = [p for suffix in (".yml", ".yaml", ".json") for p in project.with_suffix(suffix)]
        found = project.summaries(_OPERATIONS, [path for path in paths if not is_test(path)])
        return (
            {p: [_Operation(p, *row) for row in rows] for p, (rows, _) in found.items() if rows},
            {path: problem for path, (_, problem) in found.items() if problem},
        )

    def nearness(path: str) -> int:
        return len(posixpath.commonpath([user, path]))

    documents: _Documents = world.once(_OPERATIONS, read)
    valid, invalid = documents
    for path, problem in invalid.items():
        if nearness(path) >= max(map(nearness, valid), default=0):
            report_invalid(world, user, path, problem)
    return valid


def _serve(
    world: World, site: Site, framework: str, prefix: Sequence[Value], operation: _Operation
) -> None:
    data = EndpointData(operation_id=operation.operation_id, definition=operation.definition)
    declare(world, site, framework, [operation.method], [*prefix, operation.path], data)


def serve_operations(
    holder: Class, framework: str, prefix: Sequence[Value], done: Set[str], has_base: bool
) -> None:
    """For a class that implements an interface which the build generates."""
    world, path = holder.module.world, holder.module.path
    documents = _operations(world, path)
    is_joined = False
    for function, _ in objects.functions(holder):
        fitting = (
            each
            for definition in nearest(path, documents)
            for each in documents[definition]
            if _key(function.name) == _key(each.operation_id or each.path + each.method)
        )
        if function.name not in done and (operation := next(fitting, None)):
            # The generated interface maps the server's path, unless the class has a mapping.
            is_mapped = has_base or tidy("/".join(map(only_literal, prefix))).endswith(
                operation.base
            )
            base = "" if is_mapped else operation.base
            _serve(world, Site(path, function.line), framework, [*prefix, base], operation)
            is_joined = True
    if not is_joined and not done:
        report(world, Site(path, holder.node.line), "serves_route", None, framework)


@rules.call("connexion.{App,FlaskApp,AsyncApp,AioHttpApp}().add_api")
def _connexion(call: Call) -> Value:
    call.world.shared["base path", call.site.path] = call.given(None, "base_path")
    return UNKNOWN


@rules.each_file
def _by_name(module: Module) -> None:
    """For libraries that look up a function by its operationId at run time."""
    world, index = module.world, module.world.index
    if not module.shows("contract_first") or world.family.is_nominal or is_test(module.path):
        return
    servers = index.mentioning(["ServerInterface"]).get("ServerInterface", ())
    if any(world.resolver.extending(path, "ServerInterface") for path in sorted(servers)):
        return  # the generated Go code is there, and registers the routes
    root = world.settings.project_of(module.path, *_MANIFESTS)
    inside = f"{root}/".lstrip("/")
    documents = _operations(world, module.path)
    definitions = [path for path in documents if path.startswith(inside)] or nearest(
        module.path, documents
    )[:1]
    operations = [each for path in definitions for each in documents[path] if each.operation_id]
    spellings = {each: _spellings(each.operation_id) for each in operations}
    files = index.mentioning(name for names in spellings.values() for name in names)
    framework = {"python": "connexion", "go": "oapi-codegen"}.get(world.family.name, "openapi")
    for operation, names in spellings.items():
        holder = f"{operation.controller}.{operation.operation_id}".strip(".").rpartition(".")[0]
        paths = sorted(
            {
                p
                for name in names
                for p in files.get(name, ())
                if p.startswith(inside) and not is_test(p)
            }
        )
        paths.sort(key=lambda path: holder.replace(".", "/") not in path)
        handlers = (Site(path, line) for path in paths for line in _lines(world, path, names))
        if site := next(handlers, None):
            base = world.shared.get(("base path", module.path), NULL)
            own = operation.base if world.family.name != "go" else ""
            _serve(world, site, framework, [own if base is NULL else base], operation)


def _spellings(operation_id: str) -> set[str]:
    name = re.split(r"[.:#]", operation_id)[-1]
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z\d]+", name)
    title = "".join(word[0].upper() + word[1:] for word in words)
    return {name, title, title[:1].lower() + title[1:], "_".join(words).lower()} - {""}


def _lines(world: World, path: str, names: Set[str]) -> Iterator[int]:
    for node in ir.walk(*modules.load(world, path).tree):
        if node[0] == "set" and ir.is_form(node[2], "func"):
            node = node[2]._replace(name=ir.last_name(node[1]))
        if node[0] == "func" and node[1] in names and node[3] is not None:
            yield node[4]
