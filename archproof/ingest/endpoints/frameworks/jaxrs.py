"""JAX-RS resources, and the MicroProfile clients that use the same annotations."""

from archproof.ingest.endpoints.evaluation import library, objects
from archproof.ingest.endpoints.evaluation.arguments import annotations, has_annotation
from archproof.ingest.endpoints.evaluation.rules import Rules
from archproof.ingest.endpoints.evaluation.values import UNKNOWN, Class, Items, Site, Value
from archproof.ingest.endpoints.findings import VERBS
from archproof.ingest.endpoints.findings.requests import BASE, Client, request
from archproof.ingest.endpoints.findings.routers import declare

rules = Rules()


@rules.each_class
def _resource(holder: Class) -> None:
    if not holder.module.shows("jaxrs"):
        return
    world, classes = holder.module.world, objects.ancestry(holder)
    is_client = has_annotation(holder.node, "RegisterRestClient")
    if "interface" in holder.node.traits and not is_client:
        return
    above = [
        path.given(0, "value")
        for each in classes
        for path in annotations(each.frame, each.node, "Path")
    ]
    for each in classes if above or is_client else ():
        for function, frame in objects.functions(each):
            own = [path.given(0, "value") for path in annotations(frame, function, "Path")]
            for verb in annotations(frame, function, *VERBS):
                parts = [*above[:1], *own]
                if is_client:
                    request(
                        verb,
                        verb.name,
                        library.joined(Items(["", *parts]), "/"),
                        Client("jaxrs", {BASE: UNKNOWN}),
                    )
                else:
                    site = (
                        verb.site if each is holder else Site(holder.module.path, holder.node.line)
                    )
                    declare(world, site, "jaxrs", [verb.name], [_application_path(holder), *parts])


def _application_path(holder: Class) -> Value:
    world, path = holder.module.world, holder.module.path
    manifests = ("pom.xml", "build.gradle", "build.gradle.kts")
    for other in world.classes.values():
        if world.settings.project_of(other.module.path, *manifests) == world.settings.project_of(
            path, *manifests
        ):
            for found in annotations(other.frame, other.node, "ApplicationPath"):
                return found.given(0, "value")
    keys = ("quarkus.http.root-path", "quarkus.rest.path", "quarkus.resteasy.path")
    return "/".join(filter(None, (world.settings.spring(path, key) for key in keys)))
