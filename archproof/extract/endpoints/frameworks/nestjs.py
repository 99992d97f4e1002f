"""NestJS controllers, under the global prefix, URI versions and RouterModule's paths."""

import re

from archproof.extract.endpoints.evaluation import objects
from archproof.extract.endpoints.evaluation.arguments import Call, annotations
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import only_literal
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Class,
    Handle,
    Outside,
    Record,
    Text,
    Value,
    either,
    find,
    force,
    items_of,
)
from archproof.extract.endpoints.evaluation.world import World
from archproof.extract.endpoints.findings import VERBS, verbs_of
from archproof.extract.endpoints.findings.paths import tidy
from archproof.extract.endpoints.findings.routers import declare
from archproof.languages.resolver import nearest

rules = Rules()

_MANIFESTS = ("package.json", "project.json", "tsconfig.app.json")


@rules.call("@nestjs/core.NestFactory.create")
@rules.type(
    """@nestjs/common.INestApplication
    @nestjs/platform-{express,fastify}.Nest{Express,Fastify}Application"""
)
def _application(call: Call) -> Value:
    return Handle("nestjs")


@rules.call("nestjs:{setGlobalPrefix,enableVersioning}")
@rules.loose("setGlobalPrefix enableVersioning")
def _configure(call: Call) -> Value:
    call.world.once(call.name, dict)[call.site.path] = call
    return call.receiver


def _configuration(holder: Class, name: str) -> Call | None:
    """The call in the controller's own application."""
    world, path = holder.module.world, holder.module.path
    made: dict[str, Call] = world.once(name, dict)
    own = world.settings.project_of(path, *_MANIFESTS)
    for other in nearest(path, made):
        theirs = world.settings.project_of(other, *_MANIFESTS)
        if theirs == own or not _has_application(world, own):
            return made[other]
    return None


def _has_application(world: World, folder: str) -> bool:
    files = world.once("NestFactory", lambda: world.index.mentioning(["NestFactory"]))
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
            for declared in annotations(holder.frame, holder.node, "Module"):
                for controller in find(call.option(declared.given(0), "controllers"), Class):
                    call.world.shared["nest path", controller] = path
        if len(pending) < 1_000:
            pending += [(path, value) for value in items_of(call.option(entry, "children"))]
    return UNKNOWN


@rules.each_class
def _controller(holder: Class) -> None:
    world = holder.module.world
    for controller in annotations(holder.frame, holder.node, "Controller"):
        given = controller.given(0)
        own = controller.option(given, "path") if type(given) is Record else given
        own = Text((world.shared.get(("nest path", holder), ""), "/", either(items_of(own))))
        for each in objects.ancestry(holder):
            for function, frame in objects.functions(each):
                versions = [version.given(0) for version in annotations(frame, function, "Version")]
                version = either(versions or [controller.option(given, "version")])
                for mapping in annotations(frame, function, *map(str.title, VERBS), "All", "Sse"):
                    methods = verbs_of(mapping.name.replace("Sse", "Get"))
                    path = [_version(holder, version), own, mapping.given(0)]
                    prefix = _global_prefix(holder, methods[0], path[1:])
                    site = mapping.site if each is holder else controller.site
                    declare(world, site, "nestjs", methods, [prefix, *path])


def _version(holder: Class, version: Value) -> Value:
    call = _configuration(holder, "enableVersioning")
    kind = call.option(call.given(0), "type") if call else NULL
    if call is None or (type(kind) is Outside and not kind.name.endswith("URI")):
        return ""
    prefix = call.option(call.given(0), "prefix")
    prefix = "v" if prefix is NULL else "" if prefix is False else prefix
    chosen = items_of(version) or items_of(call.option(call.given(0), "defaultVersion"))
    return either(
        "" if type(force(value)) is Outside else Text((prefix, value)) for value in chosen
    )


def _global_prefix(holder: Class, method: str, parts: list[Value]) -> Value:
    call = _configuration(holder, "setGlobalPrefix")
    if call is None:
        return ""
    path = tidy("/".join(map(only_literal, parts)))
    for value in items_of(call.option(call.given(1), "exclude")):
        is_detailed = type(force(value)) is Record
        excluded = only_literal(call.option(value, "path") if is_detailed else value)
        methods = verbs_of(call.option(value, "method")) if is_detailed else ["ANY"]
        start, wildcard, *_ = (*re.split(r"(\(\.\*\)|\{?\*)", excluded), "")
        fits = path.startswith(tidy(start)) if wildcard else path == tidy(start)
        if fits and {method, "ANY"} & {*methods}:
            return ""
    return call.given(0)
