"""Spring MVC and WebFlux, and the clients that use their annotations: Feign and HTTP interfaces."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from archproof.extract.endpoints.evaluation import modules, objects
from archproof.extract.endpoints.evaluation.arguments import Call, annotations, has_annotation
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import only_literal
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Class,
    Handle,
    Items,
    Outside,
    Site,
    Text,
    Unknown,
    Value,
    either,
    find,
    items_of,
)
from archproof.extract.endpoints.evaluation.world import Frame
from archproof.extract.endpoints.findings import UPPER, VERBS, verbs_of
from archproof.extract.endpoints.findings.requests import BASE, Client, request
from archproof.extract.endpoints.findings.routers import (
    Mount,
    Router,
    declare,
    group,
    mount,
    new_router,
    serve,
)
from archproof.extract.endpoints.findings.urls import joined
from archproof.extract.endpoints.frameworks.basics import spring_text
from archproof.extract.endpoints.frameworks.contract_first import serve_operations
from archproof.languages import ir

rules = Rules()

_MAPPINGS = [
    f"{verb}{kind}"
    for verb in ("Request", "Http", *map(str.title, VERBS))
    for kind in ("Mapping", "Exchange")
]
_CONTROLLERS = ("RestController", "Controller", "RequestMapping", "RepositoryRestController")
_BASE_PATHS = (
    "server.servlet.context-path",
    "server.context-path",
    "spring.mvc.servlet.path",
    "spring.webflux.base-path",
)


def _base_path(frame: Frame) -> Value:
    found = (frame.world.settings.spring(frame.module.path, key) for key in _BASE_PATHS)
    return spring_text(frame, "/".join(filter(None, found)))


def _path(mapping: Call) -> Value:
    return spring_text(mapping.frame, mapping.given(0, "value", "path", "url"))


def _methods(mapping: Call) -> list[str]:
    named = re.sub("Mapping|Exchange", "", mapping.name).upper()
    return [named] if named in VERBS else verbs_of(mapping.given(None, "method"))


def _class_mapping(classes: Sequence[Class]) -> Call | None:
    return next(
        (m for holder in classes for m in annotations(holder.frame, holder.node, *_MAPPINGS)), None
    )


def _mappings(holder: Class) -> Iterator[tuple[Class, ir.Function, Call]]:
    """A method that overrides another keeps its mapping, unless it has one itself."""
    seen: set[tuple[str, int]] = set()
    for each in objects.ancestry(holder):
        own = [
            (f, m)
            for f, frame in objects.functions(each)
            for m in annotations(frame, f, *_MAPPINGS)
        ]
        yield from ((each, f, m) for f, m in own if (f.name, len(f.parameters)) not in seen)
        seen |= {(function.name, len(function.parameters)) for function, _ in own}


@rules.each_class
def _declared(holder: Class) -> None:
    node = holder.node
    if has_annotation(node, "FeignClient", "ReactiveFeignClient"):
        _client(holder, "feign")
    elif "interface" in node.traits:
        _client(holder, "spring")
    elif "abstract" in node.traits:
        return
    elif has_annotation(node, *_CONTROLLERS):
        _controller(holder, _base_path(holder.frame))
    elif _has_own_mapping(holder) and not objects.is_inherited(holder):
        _controller(holder, UNKNOWN)  # by an annotation of the project's, which may hold a prefix


def _has_own_mapping(holder: Class) -> bool:
    return any(has_annotation(function, *_MAPPINGS) for function, _ in objects.functions(holder))


def _controller(holder: Class, base: Value) -> None:
    world, above = holder.module.world, _class_mapping(objects.ancestry(holder))
    prefix = [base, _path(above) if above else ""]
    own = {function.name: function.line for function, _ in objects.functions(holder)}
    mapped = set()
    for declaring, function, mapping in _mappings(holder):
        line = mapping.line if declaring is holder else own.get(function.name, holder.node.line)
        methods = _methods(mapping) or (_methods(above) if above else []) or ["ANY"]
        declare(world, Site(holder.module.path, line), "spring", methods, [*prefix, _path(mapping)])
        mapped.add(function.name)
    if any(type(each) is Outside and each.name.endswith("Api") for each in objects.lineage(holder)):
        serve_operations(holder, "spring", prefix, mapped, has_base=above is not None)


@rules.each_class
def _delegate(holder: Class) -> None:
    is_delegate = any(ir.last_name(base).endswith("ApiDelegate") for base in holder.node.bases)
    if is_delegate and any(type(value) is Outside for value in objects.lineage(holder)):
        serve_operations(holder, "spring", [_base_path(holder.frame)], set(), has_base=False)


def _client(holder: Class, framework: str) -> None:
    base: Value = Unknown("base", is_silent=True)
    for feign in annotations(holder.frame, holder.node, "FeignClient", "ReactiveFeignClient"):
        name, url, path = (
            spring_text(feign.frame, feign.given(*keys))
            for keys in ((0, "name", "value"), (None, "url"), (None, "path"))
        )
        is_known = "//" in only_literal(url)
        base = Text(
            (url if is_known else Text(("http://", url if name is NULL else name)), "/", path)
        )
    above = _class_mapping(objects.ancestry(holder))
    client = Client(
        framework, {BASE: joined(base, either(items_of(_path(above))), False) if above else base}
    )
    for declaring, _, mapping in _mappings(holder):
        if framework == "feign" or mapping.name.endswith("Exchange"):
            at = mapping if declaring is holder else Call(holder.frame, holder.node.line, "")
            request(
                at,
                either(_methods(mapping) or ["GET"]),
                either(items_of(_path(mapping))[:1] or [""]),
                client,
            )
    for function, frame in objects.functions(holder):
        for line in annotations(frame, function, "RequestLine"):
            request(line, *line.text(0, "value").partition(" ")[::2], client, "feign")


@rules.call(f"RequestPredicates.{UPPER} {UPPER} RequestPredicates.path path")
def _predicate(call: Call) -> Value:
    methods = [call.name] if call.name in VERBS else []
    return (
        Handle("predicate", {"methods": methods, "path": call.given(0)}) if call.arguments else None
    )


def _parts(value: Value) -> tuple[list[str], Value]:
    for handle in find(value, Handle):
        return handle.fields.get("methods", []), handle.fields.get("path", "")
    return [], value if type(value) in (str, Text) else ""


@rules.call("{RouterFunctions.,}{route,nest} router coRouter")
def _functional(call: Call) -> Value:
    made = new_router(call, "spring", is_root=True)
    above = new_router(call, "spring", _base_path(call.frame), is_root=True)
    inner = replace(call, receiver=made)
    if call.name.endswith("outer"):
        call.run(call.given(0), on=made)
    elif call.arguments:
        (_nest if call.name == "nest" else _route)(inner)
    made.mounts.append(Mount(above, "", False, is_default=True))
    return made


@rules.call(f"spring:{UPPER} spring:{{route,andRoute}}")
def _route(call: Call) -> Value:
    methods, path = _parts(call.given(0))
    if call.name in VERBS and len(call.arguments) < 2 and type(call.given(0)) is str:
        return _predicate(call)
    serve(call, call.receiver, [call.name] if call.name in VERBS else methods or ["ANY"], path)
    return call.receiver


@rules.call("spring:{path,nest,andNest}")
def _nest(call: Call) -> Value:
    if len(call.arguments) < 2:
        return _predicate(call)
    below = group(call, _parts(call.given(0))[1])
    for child in find(Items([call.given(1), call.run(call.given(1), below, on=below)]), Router):
        mount(call, below, child)
    return call.receiver


@rules.call("spring:{and,andOther,add}")
def _combine(call: Call) -> Value:
    for child in call.all(Router):
        mount(call, call.receiver, child)
    return call.receiver


@rules.call("predicate:nest")
@rules.loose("nest")
def _kotlin_nest(call: Call) -> Value:
    router = modules.lookup(call.frame, ir.RECEIVER)
    if not isinstance(router, Router):
        return None
    return _nest(replace(call, receiver=router, arguments=[call.receiver, *call.arguments]))


@rules.call("spring:{accept,contentType}")
def _condition(call: Call) -> Value:
    return Handle("predicate")
