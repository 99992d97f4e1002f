"""Micronaut's controllers and declarative clients, which often share an interface."""

import re

from archproof.extract.endpoints.evaluation.alternatives import either, items_of
from archproof.extract.endpoints.evaluation.annotations import annotations
from archproof.extract.endpoints.evaluation.classes import external_bases, methods_of
from archproof.extract.endpoints.evaluation.interpreter import Call, Frame, Interpreter
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import expand, first_literal, literal
from archproof.extract.endpoints.evaluation.values import NULL, UNKNOWN, Class, Text, Unknown, Value
from archproof.extract.endpoints.findings import VERBS, verbs_of
from archproof.extract.endpoints.findings.requests import BASE, UNKNOWN_BASE, Client, request
from archproof.extract.endpoints.findings.routers import declare, new_router, serve
from archproof.extract.endpoints.findings.syntaxes import route_paths
from archproof.extract.endpoints.frameworks.basics import spring_text
from archproof.extract.endpoints.frameworks.composed import (
    JVM_ANNOTATION,
    composed,
    declared_names,
    meta_annotations,
    method_annotations,
)
from archproof.model.budget import Site

rules = Rules()

_MAPPINGS = [*map(str.title, VERBS), "CustomHttpMethod"]
_WITHOUT_ROUTES = re.compile(
    r"(?:javax?|jakarta|kotlinx?|io\.micronaut|org\.slf4j|mu)\..*|AutoCloseable|Runnable"
)

rules.extra_words(lambda interpreter: declared_names(interpreter, "micronaut", JVM_ANNOTATION))


@rules.each_class
def _declared(interpreter: Interpreter, holder: Class) -> None:
    if not _is_ours(interpreter, holder):
        return
    for client in composed(interpreter, holder, ["Client"], meta_annotations):
        _client(holder, client)
    for controller in composed(interpreter, holder, ["Controller"], meta_annotations):
        if not {"interface", "abstract"} & set(holder.node.traits):
            _controller(holder, controller)
    for socket in annotations(interpreter, holder, "ServerWebSocket"):
        path = "/ws" if socket.given(0, "value", "uri") is NULL else _paths(socket)
        declare(interpreter, socket.site, "micronaut", ["GET"], [_context_path(socket.frame), path])


def _is_ours(interpreter: Interpreter, holder: Class) -> bool:
    """Spring has a `@Controller` too. A project's own annotation needs no import of Micronaut."""
    if holder.module.has_marker("micronaut"):
        return True
    return not holder.module.has_marker("spring") and "micronaut" in interpreter.once(
        (_is_ours, interpreter.settings.jvm_project_of(holder.module.path)),
        lambda: interpreter.settings.jvm_build_file(holder.module.path),
    )


def _context_path(frame: Frame) -> Value:
    path = frame.interpreter.settings.spring(frame.module.path, "micronaut.server.context-path")
    return spring_text(frame, path or "")


def _paths(mapping: Call, frame: Frame | None = None) -> Value:
    """The settings are those of `frame`, since a shared interface has none of its own."""
    given = mapping.given(None, "uris")
    given = mapping.given(0, "value", "uri") if given is NULL else given
    return "" if given is NULL else spring_text(frame or mapping.frame, given)


def _verbs(mapping: Call) -> list[str]:
    is_custom = mapping.name == "CustomHttpMethod"
    return verbs_of(mapping.given(None, "method") if is_custom else mapping.name) or ["ANY"]


def _has_unseen_methods(holder: Class) -> bool:
    """Whether it inherits from a type of another repository, which may declare routes."""
    return not all(map(_WITHOUT_ROUTES.fullmatch, external_bases(holder)))


def _controller(holder: Class, controller: Call) -> None:
    interpreter, frame = controller.interpreter, controller.frame
    prefix = [_context_path(frame), _paths(controller)]
    lines = {method.node.name: method.node.line for method in methods_of(holder)}
    for method, mapping in method_annotations(interpreter, holder, _MAPPINGS):
        inherited_at = lines.get(method.node.name, holder.node.line)
        site = Site(holder.module.path, mapping.line if method.of is holder else inherited_at)
        declare(interpreter, site, "micronaut", _verbs(mapping), [*prefix, _paths(mapping, frame)])
    if _has_unseen_methods(holder):
        serve(controller, new_router(controller, "micronaut", is_root=True), ["ANY"], UNKNOWN)


def _client(holder: Class, annotation: Call) -> None:
    client = Client("micronaut", {BASE: _base_url(annotation)})
    for method, mapping in method_annotations(annotation.interpreter, holder, _MAPPINGS):
        template = [*items_of(_paths(mapping, annotation.frame)), ""][0]
        text = literal(expand(template)[0])
        path = template if text is None else either(route_paths(f"/{text}", "micronaut"))
        request(mapping if method.of is holder else annotation, _verbs(mapping)[0], path, client)
    if _has_unseen_methods(holder):
        request(annotation, UNKNOWN, Text(("/", UNKNOWN)), client)


def _base_url(annotation: Call) -> Value:
    """`@Client` is given a URL, a path on the application's own server, or a service's id."""
    frame = annotation.frame
    target = spring_text(frame, annotation.given(0, "value", "id"))
    path = spring_text(frame, annotation.given(None, "path"))
    start = first_literal(target)
    if target is NULL or start.startswith("/"):
        return Text((UNKNOWN_BASE, "" if target is NULL else target, "/", path))
    if "//" in start or not start:
        return Text((target, "/", path))
    service = f"micronaut.http.services.{start}"
    settings = frame.interpreter.settings
    keys = (f"{service}.{name}" for name in ("url", "urls", "urls[0]", "urls.0"))
    key = next((key for key in keys if settings.spring(frame.module.path, key)), None)
    url = Text(("http://", target))
    if key:
        first = (settings.spring(frame.module.path, key) or "").partition(",")[0]
        url = Text((Unknown("url", env=key, is_optional=True), spring_text(frame, first)))
    if path is NULL:
        path = spring_text(frame, settings.spring(frame.module.path, f"{service}.path") or "")
    return Text((url, "/", path))
