"""JAX-RS resources, and the MicroProfile clients that use the same annotations."""

from archproof.extract.endpoints.evaluation import library, objects
from archproof.extract.endpoints.evaluation.arguments import annotations, has_annotation
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import UNKNOWN, Class, Items, Site, Value
from archproof.extract.endpoints.evaluation.world import Frame
from archproof.extract.endpoints.findings import VERBS
from archproof.extract.endpoints.findings.requests import BASE, Client, request
from archproof.extract.endpoints.findings.routers import declare
from archproof.languages import ir

rules = Rules()


@rules.each_class
def _resource(holder: Class) -> None:
    if not holder.module.shows("jaxrs"):
        return
    classes = objects.ancestry(holder)
    is_client = has_annotation(holder.node, "RegisterRestClient")
    if "interface" in holder.node.traits and not is_client:
        return
    above = [path for each in classes for path in _paths(each.frame, each.node)][:1]
    # Without a `@Path` it is a base class, or a sub-resource that another's method returns.
    has_verbs = any(has_annotation(function, *VERBS) for function, _ in objects.functions(holder))
    if not above and not is_client and (not has_verbs or objects.is_inherited(holder)):
        return
    for each in classes:
        for function, frame in objects.functions(each):
            parts = [*above, *_paths(frame, function)]
            for verb in annotations(frame, function, *VERBS):
                if is_client:
                    url = library.joined(Items(["", *parts]), "/")
                    request(verb, verb.name, url, Client("jaxrs", {BASE: UNKNOWN}))
                    continue
                site = verb.site if each is holder else Site(holder.module.path, holder.node.line)
                base = _application_path(holder) if above else UNKNOWN
                declare(holder.module.world, site, "jaxrs", [verb.name], [base, *parts])


def _paths(frame: Frame, node: ir.Class | ir.Function) -> list[Value]:
    return [annotation.given(0, "value") for annotation in annotations(frame, node, "Path")]


def _application_path(holder: Class) -> Value:
    settings, path = holder.module.world.settings, holder.module.path
    for other in list(holder.module.world.classes.values()):
        if settings.jvm_project_of(other.module.path) == settings.jvm_project_of(path):
            for annotation in annotations(other.frame, other.node, "ApplicationPath"):
                return annotation.given(0, "value")
    keys = ("quarkus.http.root-path", "quarkus.rest.path", "quarkus.resteasy.path")
    return "/".join(filter(None, (settings.spring(path, key) for key in keys)))
