"""NestJS controllers, under the global prefix, URI versions and RouterModule's paths."""

import re

from archproof.extract.endpoints.evaluation.alternatives import either, find, force, items_of
from archproof.extract.endpoints.evaluation.annotations import annotations
from archproof.extract.endpoints.evaluation.classes import inherited_methods
from archproof.extract.endpoints.evaluation.interpreter import Call, Interpreter
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import first_literal
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Class,
    External,
    Handle,
    Record,
    Text,
    Value,
)
from archproof.extract.endpoints.findings import VERBS, verbs_of
from archproof.extract.endpoints.findings.paths import tidy
from archproof.extract.endpoints.findings.routers import declare
from archproof.extract.endpoints.frameworks.composed import (
    composed,
    declared_names,
    decorator_around,
    returned_decorators,
)
from archproof.languages.resolver import nearest

rules = Rules()

_MANIFESTS = ("package.json", "project.json", "tsconfig.app.json")
_MAPPINGS = (*map(str.title, VERBS), "All", "Sse")
_DECORATOR = decorator_around("Controller")

rules.extra_words(lambda interpreter: declared_names(interpreter, "nestjs", _DECORATOR))


@rules.call("@nestjs/core.NestFactory.create")
@rules.type(
    """@nestjs/common.INestApplication
    @nestjs/platform-{express,fastify}.Nest{Express,Fastify}Application"""
)
def _application(call: Call) -> Value:
    return Handle("nestjs")


@rules.call("nestjs:{setGlobalPrefix,enableVersioning}")
@rules.method_name("setGlobalPrefix enableVersioning")
def _configure(call: Call) -> Value:
    call.interpreter.once(call.name, dict[str, Call])[call.site.path] = call
    return call.receiver


def _configuration(interpreter: Interpreter, holder: Class, name: str) -> Call | None:
    """The call of this name that configures the controller's own application."""
    calls = interpreter.once(name, dict[str, Call])
    own = interpreter.settings.project_of(holder.module.path, *_MANIFESTS)
    for path in nearest(holder.module.path, calls):
        theirs = interpreter.settings.project_of(path, *_MANIFESTS)
        if theirs == own or not _has_application(interpreter, own):
            return calls[path]
    return None


def _has_application(interpreter: Interpreter, folder: str) -> bool:
    files = interpreter.once("NestFactory", lambda: interpreter.index.mentioning(["NestFactory"]))
    return any(
        f"/{path}".startswith(f"/{folder}/".replace("//", "/"))
        for path in files.get("NestFactory", ())
    )


@rules.call("@nestjs/core.RouterModule.register")
def _module_paths(call: Call) -> Value:
    pending: list[tuple[Value, Value]] = [("", value) for value in items_of(call.given(0))]
    for above, entry in pending:
        path = Text((above, "/", call.option(entry, "path")))
        module = entry if type(force(entry)) is Class else call.option(entry, "module")
        for holder in find(module, Class):
            for declared in annotations(call.interpreter, holder, "Module"):
                for controller in find(call.option(declared.given(0), "controllers"), Class):
                    call.interpreter.shared["nest path", controller] = path
        if len(pending) < 1_000:
            pending += [(path, value) for value in items_of(call.option(entry, "children"))]
    return UNKNOWN


@rules.each_class
def _controller(interpreter: Interpreter, holder: Class) -> None:
    for controller in composed(interpreter, holder, ["Controller"], returned_decorators):
        given = controller.given(0)
        own = controller.option(given, "path") if type(given) is Record else given
        own = Text((interpreter.shared.get(("nest path", holder), ""), "/", either(items_of(own))))
        versioning = _configuration(interpreter, holder, "enableVersioning")
        prefixing = _configuration(interpreter, holder, "setGlobalPrefix")
        for method in inherited_methods(holder):
            versions = [version.given(0) for version in annotations(interpreter, method, "Version")]
            version = either(versions or [controller.option(given, "version")])
            for mapping in composed(interpreter, method, _MAPPINGS, returned_decorators):
                verbs = verbs_of(mapping.name.replace("Sse", "Get"))
                prefix = _global_prefix(prefixing, verbs[0], [own, mapping.given(0)])
                parts = [prefix, _version(versioning, version), own, mapping.given(0)]
                site = mapping.site if method.of is holder else controller.site
                declare(interpreter, site, "nestjs", verbs, parts, handler=method.bound_to(holder))


def _version(call: Call | None, version: Value) -> Value:
    kind = call.option(call.given(0), "type") if call else NULL
    if call is None or (type(kind) is External and not kind.name.endswith("URI")):
        return ""
    prefix = call.option(call.given(0), "prefix")
    prefix = "v" if prefix is NULL else "" if prefix is False else prefix
    chosen = items_of(version) or items_of(call.option(call.given(0), "defaultVersion"))
    return either(
        "" if type(force(value)) is External else Text((prefix, value)) for value in chosen
    )


def _global_prefix(call: Call | None, method: str, parts: list[Value]) -> Value:
    if call is None:
        return ""
    path = tidy("/".join(map(first_literal, parts)))
    for value in items_of(call.option(call.given(1), "exclude")):
        is_detailed = type(force(value)) is Record
        excluded = first_literal(call.option(value, "path") if is_detailed else value)
        methods = verbs_of(call.option(value, "method")) if is_detailed else ["ANY"]
        start, wildcard, *_ = (*re.split(r"(\(\.\*\)|\{?\*)", excluded), "")
        fits = path.startswith(tidy(start)) if wildcard else path == tidy(start)
        if fits and {method, "ANY"} & {*methods}:
            return ""
    return call.given(0)
