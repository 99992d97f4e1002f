"""JAX-RS resources, and the MicroProfile clients that use the same annotations."""

import re
from collections import defaultdict
from collections.abc import Iterator

from archproof.extract.endpoints.evaluation import library
from archproof.extract.endpoints.evaluation.alternatives import find
from archproof.extract.endpoints.evaluation.annotations import annotations, has_annotation
from archproof.extract.endpoints.evaluation.classes import (
    ancestry,
    inherited_methods,
    is_inherited,
    methods_of,
)
from archproof.extract.endpoints.evaluation.interpreter import Call, Interpreter
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import (
    UNKNOWN,
    Class,
    Closure,
    Items,
    Text,
    Value,
)
from archproof.extract.endpoints.findings import VERBS, verbs_of
from archproof.extract.endpoints.findings.requests import BASE, Client, request
from archproof.extract.endpoints.findings.routers import declare
from archproof.extract.endpoints.frameworks.composed import composed, meta_annotations
from archproof.model.budget import spend

rules = Rules()

_BASE_TYPE = re.compile(r"(?<!@)\b(?:interface|abstract class) (\w+)")
_MAX_LOCATORS = 6  # on the way to one sub-resource


@rules.extra_words
def _base_types(interpreter: Interpreter) -> set[str]:
    """A class that implements an annotated interface need not import anything of JAX-RS."""
    paths = (path for path, scan in interpreter.index.scans.items() if "jaxrs" in scan.frameworks)
    texts = (interpreter.project.text(path) or "" for path in paths)
    return {name for text in texts if "@Path" in text for name in _BASE_TYPE.findall(text)}


def _is_ours(holder: Class) -> bool:
    return any(base.module.has_marker("jaxrs") for base in ancestry(holder))


@rules.each_class
def _resource(interpreter: Interpreter, holder: Class) -> None:
    if has_annotation(holder, "RegisterRestClient"):
        above = _own_path(interpreter, holder)
        for method, verb, name in _operations(interpreter, holder):
            url = library.join_items(Items(["", *above, *_paths(interpreter, method)]), "/")
            request(verb, name, url, Client("jaxrs", {BASE: UNKNOWN}))
        return
    if "interface" in holder.node.traits or not _is_ours(holder):
        return
    if any(has_annotation(base, "RegisterRestClient") for base in ancestry(holder)):
        return  # It is a stand-in for a client.
    prefixes = list(_prefixes(interpreter, holder))
    # Otherwise it is a base class, or a sub-resource whose locator we did not find.
    has_verbs = any(has_annotation(method, *VERBS) for method in methods_of(holder))
    if not prefixes and (not has_verbs or is_inherited(interpreter, holder)):
        return
    for method, verb, name in _operations(interpreter, holder):
        site = verb.site if method.of is holder else holder.site
        for prefix in prefixes or [[UNKNOWN]]:
            declare(interpreter, site, "jaxrs", [name], [*prefix, *_paths(interpreter, method)])


def _operations(interpreter: Interpreter, holder: Class) -> Iterator[tuple[Closure, Call, str]]:
    for method in inherited_methods(holder):
        for verb in composed(interpreter, method, (*VERBS, "HttpMethod"), meta_annotations):
            named = [verb.name] if verb.name in VERBS else verbs_of(verb.given(0, "value"))
            yield method, verb, [*named, "ANY"][0]


def _own_path(interpreter: Interpreter, holder: Class) -> list[Value]:
    return [path for base in ancestry(holder) for path in _paths(interpreter, base)][:1]


def _prefixes(
    interpreter: Interpreter, holder: Class, seen: tuple[Class, ...] = ()
) -> Iterator[list[Value]]:
    """Each way to a resource: its own `@Path`, and each method that returns it."""
    spend()
    if own := _own_path(interpreter, holder):
        yield [_application_path(interpreter, holder.module.path), *own]
    locators = interpreter.once(_locators, lambda: _locators(interpreter))
    for base in ancestry(holder) if len(seen) < _MAX_LOCATORS else ():
        for owner, path in locators.get(base, ()):
            if owner is not holder and owner not in seen:
                yield from ([*way, path] for way in _prefixes(interpreter, owner, (*seen, holder)))


def _locators(interpreter: Interpreter) -> dict[Class, list[tuple[Class, Value]]]:
    """The methods with a `@Path` and no verb, by the class of the sub-resource that they return."""
    locators: dict[Class, list[tuple[Class, Value]]] = defaultdict(list)
    for owner in list(interpreter.classes.values()):
        for method in methods_of(owner) if owner.module.has_marker("jaxrs") else ():
            if has_annotation(method, "Path") and not has_annotation(method, *VERBS):
                returned = interpreter.evaluate(method.node.returns, interpreter.frame_of(method))
                for holder in find(returned, Class):
                    locators[holder] += ((owner, path) for path in _paths(interpreter, method))
    return locators


def _paths(interpreter: Interpreter, declared: Class | Closure) -> list[Value]:
    return [path.given(0, "value") for path in annotations(interpreter, declared, "Path")]


def _application_path(interpreter: Interpreter, path: str) -> Value:
    settings = interpreter.settings
    keys = ("server.servlet.context-path", "quarkus.http.root-path")
    root = "/".join(filter(None, (settings.spring(path, key) for key in keys)))
    for other in list(interpreter.classes.values()):
        if settings.jvm_project_of(other.module.path) == settings.jvm_project_of(path):
            for annotation in annotations(interpreter, other, "ApplicationPath"):
                return Text((root, "/", annotation.given(0, "value")))
    paths = ("quarkus.rest.path", "quarkus.resteasy.path", "spring.jersey.application-path")
    return "/".join(filter(None, [root, *(settings.spring(path, key) for key in paths)]))
