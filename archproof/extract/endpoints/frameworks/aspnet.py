"""ASP.NET Core: controllers with attribute routes, and minimal APIs."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from archproof.extract.endpoints.evaluation import objects
from archproof.extract.endpoints.evaluation.arguments import Call, annotations
from archproof.extract.endpoints.evaluation.formats import substituted
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import only_literal
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Class,
    Closure,
    Items,
    Outside,
    Record,
    Site,
    Text,
    Unknown,
    Value,
    either,
)
from archproof.extract.endpoints.evaluation.world import Frame
from archproof.extract.endpoints.findings import VERBS, verbs_of
from archproof.extract.endpoints.findings.routers import (
    declare,
    given_router,
    group,
    new_router,
    serve,
)
from archproof.extract.endpoints.frameworks.contract_first import serve_operations
from archproof.languages import ir

rules = Rules()

_HTTP = [f"Http{verb.title()}" for verb in VERBS]


@rules.call("WebApplication.{CreateBuilder,CreateSlimBuilder,Create}")
def _application(call: Call) -> Value:
    return new_router(call, "aspnet", is_root=True)


@rules.type("WebApplication IApplicationBuilder IEndpointRouteBuilder RouteGroupBuilder")
def _given(call: Call) -> Value:
    return given_router(call, "aspnet", is_root="Application" in call.name)


@rules.value("aspnet:{Services,Environment,Logging,Host,WebHost,Logger}")
def _part(call: Call) -> Value:
    return Unknown(call.name)


@rules.call("aspnet:MapGroup")
def _group(call: Call) -> Value:
    return group(call, call.given(0, "prefix")) if type(call.given(0)) is not Record else None


@rules.call("aspnet:UseEndpoints")
def _endpoints(call: Call) -> Value:
    call.run(call.given(0), call.receiver)
    return call.receiver


@rules.call("aspnet:Map{Get,Post,Put,Patch,Delete,Methods,}")
def _map(call: Call) -> Value:
    if type(call.given(0, "pattern")) is Closure:
        return None  # an extension method that takes the handler first
    methods = verbs_of(call.given(1) if call.name == "MapMethods" else call.name[3:] or "ANY")
    return serve(call, call.receiver, methods, call.given(0, "pattern"))


@rules.loose("Map{Get,Post,Put,Patch,Delete,Methods,Group}")
def _map_on_anything(call: Call) -> Value:
    inner = replace(call, receiver=given_router(call, "aspnet"))
    return _group(inner) if call.name == "MapGroup" else _map(inner)


@rules.each_class
def _controller(holder: Class) -> None:
    if not holder.module.shows("aspnet") or {"abstract", "interface"} & {*holder.node.traits}:
        return
    classes = objects.ancestry(holder)
    routes = (list(annotations(each.frame, each.node, "Route", "RoutePrefix")) for each in classes)
    above = [call.given(0, "template") for call in next(filter(None, routes), [])]
    seen: set[str] = set()
    for each in classes:
        mapped = set()
        for function, frame in objects.functions(each):
            for site, methods, own in (
                _mappings(function, frame) if function.name not in seen else ()
            ):
                mapped.add(function.name)
                is_rooted = only_literal(own).startswith(("/", "~/"))
                if not above and own is NULL:  # left to the conventional route
                    own = "[controller]/[action]"
                path = Text(("" if is_rooted else either(above), "/", own))
                site = site if each is holder else Site(holder.module.path, holder.node.line)
                declare(
                    holder.module.world, site, "aspnet", methods, [_filled(path, holder, function)]
                )
        seen |= mapped
    outside = [each.name for each in objects.lineage(holder) if type(each) is Outside]
    if any(re.search(r"\w(ControllerBase|ApiController)$", name) for name in outside) and not seen:
        serve_operations(holder, "aspnet", above[:1], seen, has_base=bool(above))


def _mappings(function: ir.Function, frame: Frame) -> Iterator[tuple[Site, list[str], Value]]:
    """A verb with a template is a route. The other verbs share the `[Route]`s, if there are any."""
    routes = list(annotations(frame, function, "Route"))
    bare = []
    for verb in annotations(frame, function, *_HTTP, "AcceptVerbs"):
        is_list = verb.name == "AcceptVerbs"
        methods = verbs_of(Items(verb.arguments) if is_list else verb.name[4:])
        template = verb.given(None if is_list else 0, "template", "Route")
        if template is not NULL or not routes:
            yield verb.site, methods, template
        else:
            bare += methods
    for route in routes:
        yield route.site, bare or ["ANY"], route.given(0, "template")


def _filled(path: Value, holder: Class, function: ir.Function) -> Value:
    def named(name: str, nodes: Iterable[ir.Function | ir.Class]) -> list[Value]:
        return [
            annotation.given(0)
            for node in nodes
            for annotation in annotations(holder.frame, node, name)
        ]

    classes = [each.node for each in objects.ancestry(holder)]
    tokens = {
        "[controller]": holder.name.removesuffix("Controller"),
        "[action]": [*named("ActionName", [function]), function.name.removesuffix("Async")][0],
        "[area]": [*named("Area", classes), UNKNOWN][0],
        "~": "",
    }
    pattern = re.compile(r"(?i)\[(controller|action|area)\]|~(?=/)")
    return substituted(path, pattern, lambda found, count: tokens[found[0].lower()])
