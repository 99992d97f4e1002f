"""Spring MVC and WebFlux, and the clients that use their annotations: Feign and HTTP interfaces."""

import re
from collections.abc import Iterator
from dataclasses import replace

from archproof.extract.endpoints.evaluation import modules
from archproof.extract.endpoints.evaluation.alternatives import either, find, items_of
from archproof.extract.endpoints.evaluation.annotations import annotations, has_annotation
from archproof.extract.endpoints.evaluation.classes import (
    ancestry,
    external_bases,
    is_inherited,
    methods_of,
)
from archproof.extract.endpoints.evaluation.interpreter import Call, Frame, Interpreter
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import first_literal
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Class,
    Closure,
    Handle,
    Items,
    Text,
    Value,
)
from archproof.extract.endpoints.findings import UPPER, VERBS, verbs_of
from archproof.extract.endpoints.findings.requests import BASE, UNKNOWN_BASE, Client, request
from archproof.extract.endpoints.findings.routers import (
    Mount,
    Router,
    declare,
    group,
    mount,
    new_router,
    router_of,
    serve,
    verbs_in,
)
from archproof.extract.endpoints.findings.urls import join_url
from archproof.extract.endpoints.frameworks.basics import spring_text
from archproof.extract.endpoints.frameworks.composed import (
    JVM_ANNOTATION,
    composed,
    declared_names,
    meta_annotations,
    method_annotations,
)
from archproof.extract.endpoints.frameworks.contract_first import serve_operations
from archproof.extract.endpoints.frameworks.spring_prefixes import add_prefix, configured_prefix
from archproof.languages import ir
from archproof.model.budget import Site

rules = Rules()

_MAPPINGS = [
    f"{verb}{kind}"
    for verb in ("Request", "Http", *map(str.title, VERBS))
    for kind in ("Mapping", "Exchange")
]
_CONTROLLERS = ("RestController", "Controller", "RequestMapping", "RepositoryRestController")
_FEIGN_CLIENTS = ("FeignClient", "ReactiveFeignClient")
_BASE_PATHS = (
    "server.servlet.context-path",
    "server.context-path",
    "spring.mvc.servlet.path",
    "spring.webflux.base-path",
)


rules.method_name("addPathPrefix setPathPrefixes")(add_prefix)
rules.extra_words(lambda interpreter: declared_names(interpreter, "spring", JVM_ANNOTATION))


def _own_mappings(interpreter: Interpreter, declared: Class | Closure) -> Iterator[Call]:
    return composed(interpreter, declared, _MAPPINGS, meta_annotations)


def _base_path(frame: Frame) -> Value:
    paths = (frame.interpreter.settings.spring(frame.module.path, key) for key in _BASE_PATHS)
    return spring_text(frame, "/".join(filter(None, paths)))


def _path(mapping: Call) -> Value:
    return spring_text(mapping.frame, mapping.given(0, "value", "path", "url"))


def _methods(mapping: Call) -> list[str]:
    named = re.sub("Mapping|Exchange", "", mapping.name).upper()
    return [named] if named in VERBS else verbs_of(mapping.given(None, "method"))


def _class_mapping(interpreter: Interpreter, holder: Class) -> Call | None:
    mappings = (m for base in ancestry(holder) for m in _own_mappings(interpreter, base))
    return next(mappings, None)


@rules.each_class
def _declared(interpreter: Interpreter, holder: Class) -> None:
    if has_annotation(holder, *_FEIGN_CLIENTS):
        _client(interpreter, holder, "feign")
    elif "interface" in holder.node.traits:
        _client(interpreter, holder, "spring")
    elif "abstract" in holder.node.traits:
        return
    elif any(composed(interpreter, holder, _CONTROLLERS, meta_annotations)):
        base = _base_path(interpreter.frame_of(holder))
        _controller(interpreter, holder, Text((base, "/", configured_prefix(interpreter, holder))))
    elif _has_own_mapping(holder) and not is_inherited(interpreter, holder):
        # An annotation from another repository makes it a controller, and may hold a prefix.
        _controller(interpreter, holder, UNKNOWN)


def _has_own_mapping(holder: Class) -> bool:
    return any(has_annotation(method, *_MAPPINGS) for method in methods_of(holder))


def _controller(interpreter: Interpreter, holder: Class, base: Value) -> None:
    above = _class_mapping(interpreter, holder)
    prefix = [base, _path(above) if above else ""]
    lines = {method.node.name: method.node.line for method in methods_of(holder)}
    mapped = set()
    for method, mapping in method_annotations(interpreter, holder, _MAPPINGS):
        line = (
            mapping.line if method.of is holder else lines.get(method.node.name, holder.node.line)
        )
        verbs = _methods(mapping) or (_methods(above) if above else []) or ["ANY"]
        site = Site(holder.module.path, line)
        declare(
            interpreter,
            site,
            "spring",
            verbs,
            [*prefix, _path(mapping)],
            handler=method.bound_to(holder),
        )
        mapped.add(method.node.name)
    if any(name.endswith("Api") for name in external_bases(holder)):
        serve_operations(interpreter, holder, "spring", prefix, mapped, has_base=above is not None)


@rules.each_class
def _delegate(interpreter: Interpreter, holder: Class) -> None:
    is_delegate = any(ir.last_name(base).endswith("ApiDelegate") for base in holder.node.bases)
    if is_delegate and external_bases(holder):
        serve_operations(interpreter, holder, "spring", [_base_path(interpreter.frame_of(holder))])


def _client(interpreter: Interpreter, holder: Class, framework: str) -> None:
    base: Value = UNKNOWN_BASE
    for feign in annotations(interpreter, holder, *_FEIGN_CLIENTS):
        name = spring_text(feign.frame, feign.given(0, "name", "value", "serviceId"))
        url, path = (spring_text(feign.frame, feign.given(None, key)) for key in ("url", "path"))
        if "//" not in first_literal(url):
            url = Text(("http://", url if name is NULL else name))
        base = Text((url, "/", path))
    if above := _class_mapping(interpreter, holder):
        base = join_url(base, either(items_of(_path(above))), False)
    client = Client(framework, {BASE: base})
    on_class = Call(interpreter.frame_of(holder), holder.node.line, "")
    for method, mapping in method_annotations(interpreter, holder, _MAPPINGS):
        if framework == "feign" or mapping.name.endswith("Exchange"):
            verb, path = either(_methods(mapping) or ["GET"]), [*items_of(_path(mapping)), ""][0]
            request(mapping if method.of is holder else on_class, verb, path, client)
    for method in methods_of(holder):
        for line in annotations(interpreter, method, "RequestLine"):
            verb, _, path = line.text(0, "value").partition(" ")
            request(line, verb, path, client, "feign")


@rules.call(f"RequestPredicates.{UPPER} {UPPER} RequestPredicates.path path")
def _predicate(call: Call) -> Value | None:
    verb = call.name if call.name in VERBS else NULL
    return Handle("predicate", {"<verbs>": verb, "path": call.given(0)}) if call.arguments else None


def _parts(value: Value) -> tuple[list[str], Value]:
    """The methods and the path of a predicate."""
    for handle in find(value, Handle):
        return verbs_in([handle]), handle.fields.get("path", "")
    return [], value if type(value) in (str, Text) else ""


@rules.call("{RouterFunctions.,}{route,nest} router coRouter")
def _functional(call: Call) -> Value:
    router = new_router(call, "spring", is_root=True)
    above = new_router(call, "spring", _base_path(call.frame), is_root=True)
    inner = call.on(router)
    if call.name.endswith("outer"):
        call.run(call.given(0), on=router)
    elif call.arguments:
        (_nest if call.name == "nest" else _route)(inner)
    router.mounts.append(Mount(above, "", False, is_default=True))
    return router


@rules.call(f"spring:{UPPER} spring:{{route,andRoute}}")
def _route(call: Call) -> Value | None:
    methods, path = _parts(call.given(0))
    if call.name in VERBS and len(call.arguments) < 2 and type(call.given(0)) is str:
        return _predicate(call)
    serve(call, router_of(call), [call.name] if call.name in VERBS else methods or ["ANY"], path)
    return call.receiver


@rules.call("spring:{path,nest,andNest}")
def _nest(call: Call) -> Value | None:
    if len(call.arguments) < 2:
        return _predicate(call)
    below = group(call, _parts(call.given(0))[1])
    mount(call, below, Items([call.given(1), call.run(call.given(1), below, on=below)]))
    return call.receiver


@rules.call("spring:{and,andOther,add}")
def _combine(call: Call) -> Value:
    mount(call, router_of(call), call.all(Router))
    return call.receiver


@rules.call("predicate:nest")
@rules.method_name("nest")
def _kotlin_nest(call: Call) -> Value | None:
    router = modules.lookup(call.frame, ir.RECEIVER)
    if not isinstance(router, Router):
        return None
    return _nest(replace(call, receiver=router, arguments=[call.receiver, *call.arguments]))


@rules.call("spring:{accept,contentType}")
def _condition(call: Call) -> Value:
    return Handle("predicate")
