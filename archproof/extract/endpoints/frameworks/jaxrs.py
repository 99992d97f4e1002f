"""JAX-RS resources, and the MicroProfile clients that use the same annotations."""

from archproof.extract.endpoints.evaluation import library
from archproof.extract.endpoints.evaluation.annotations import annotations, has_annotation
from archproof.extract.endpoints.evaluation.classes import (
    ancestry,
    inherited_methods,
    is_inherited,
    methods_of,
)
from archproof.extract.endpoints.evaluation.interpreter import Interpreter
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

rules = Rules()


@rules.each_class
def _resource(interpreter: Interpreter, holder: Class) -> None:
    if not holder.module.has_marker("jaxrs"):
        return
    is_client = has_annotation(holder, "RegisterRestClient")
    if "interface" in holder.node.traits and not is_client:
        return
    above = [path for base in ancestry(holder) for path in _paths(interpreter, base)][:1]
    # Without a `@Path` it is a base class, or a sub-resource that another's method returns.
    has_verbs = any(has_annotation(method, *VERBS) for method in methods_of(holder))
    if not above and not is_client and (not has_verbs or is_inherited(interpreter, holder)):
        return
    for method in inherited_methods(holder):
        parts = [*above, *_paths(interpreter, method)]
        for verb in composed(interpreter, method, (*VERBS, "HttpMethod"), meta_annotations):
            name = (
                verb.name if verb.name in VERBS else [*verbs_of(verb.given(0, "value")), "ANY"][0]
            )
            if is_client:
                url = library.join_items(Items(["", *parts]), "/")
                request(verb, name, url, Client("jaxrs", {BASE: UNKNOWN}))
            else:
                site = verb.site if method.of is holder else holder.site
                base = _application_path(interpreter, holder.module.path) if above else UNKNOWN
                declare(interpreter, site, "jaxrs", [name], [base, *parts])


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
