"""ASP.NET Core: controllers with attribute routes, and minimal APIs."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from archproof.extract.aspnet import VERB_BY_ATTRIBUTE, VERB_BY_CALL
from archproof.extract.endpoints.evaluation import instances
from archproof.extract.endpoints.evaluation.alternatives import either, find, force
from archproof.extract.endpoints.evaluation.annotations import annotations
from archproof.extract.endpoints.evaluation.classes import (
    ancestry,
    external_bases,
    inherited_methods,
    run_base_constructors,
)
from archproof.extract.endpoints.evaluation.formats import substituted
from archproof.extract.endpoints.evaluation.interpreter import Call, Interpreter
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import first_literal
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Class,
    Closure,
    Handle,
    Items,
    Record,
    Text,
    Unknown,
    Value,
)
from archproof.extract.endpoints.findings import verbs_of
from archproof.extract.endpoints.findings.routers import (
    Router,
    declare,
    given_router,
    group,
    new_router,
    router_of,
    serve,
)
from archproof.extract.endpoints.frameworks.aspnet_conventions import (
    TEMPLATE,
    add_convention,
    add_path_base,
    conventional_prefix,
    path_base,
    transformed,
)
from archproof.extract.endpoints.frameworks.composed import composed, declared_names
from archproof.extract.endpoints.frameworks.contract_first import serve_operations
from archproof.languages import ir
from archproof.model.budget import Site

rules = Rules()

_GENERATED_BASE = re.compile(r"\w(ControllerBase|ApiController)$")
_TOKEN = re.compile(r"(?i)\[(controller|action|area)\]|~(?=/)")
_VERSION = re.compile(r"(?i)\{(\w+):apiVersion\}")
_MAPPING_CALLS = ",".join([*VERB_BY_CALL, "MapMethods"])
_ATTRIBUTES = ("Route", *VERB_BY_ATTRIBUTE)
_OFFERED = re.compile(r"class (\w+?)(?:Attribute)?\b(?=[^{;]{0,200}:\s*\w*Attribute\b)")
_BASE_CONTROLLER = re.compile(r"abstract (?:partial )?class (\w*Controller\w*)")

rules.method_name("Add Insert")(add_convention)
rules.method_name("UsePathBase")(add_path_base)
rules.call("aspnet:UsePathBase")(add_path_base)
rules.extra_words(lambda interpreter: declared_names(interpreter, "aspnet", _OFFERED))
rules.extra_words(lambda interpreter: declared_names(interpreter, "aspnet", _BASE_CONTROLLER))


@rules.call(f"{{{','.join(_ATTRIBUTES)}}}Attribute CarterModule")
def _base_with_template(call: Call) -> Value:
    name = call.full_name.rpartition(".")[2].removesuffix("Attribute")
    return Handle("aspnet.template", {TEMPLATE: call.given(0, "template"), "<name>": name})


def _inherited_templates(instance: Value) -> Iterator[Handle]:
    if type(instance) is Record:
        run_base_constructors(instance)
    return find(instance, Handle)


def _own_attribute(use: Call, definition: Value, names: Collection[str]) -> Iterator[Call]:
    """An attribute that extends one of the framework's, or that provides a template itself."""
    if type(definition) is not Class:
        return
    bases = {name.rpartition(".")[2] for name in external_bases(definition)}
    is_provider = "IRouteTemplateProvider" in bases and "Route" in names
    if not is_provider and bases.isdisjoint(f"{name}Attribute" for name in names):
        return
    instance = instances.construct(use, definition)
    if is_provider:
        template = force(use.interpreter.member(use.frame, instance, "Template"))
        yield replace(use, name="Route", arguments=[template], keywords={})
    for base in _inherited_templates(instance):
        name = first_literal(base.fields["<name>"])
        yield replace(use, name=name, arguments=[base.fields[TEMPLATE]], keywords={})


@rules.call("WebApplication.{CreateBuilder,CreateSlimBuilder,Create}")
def _application(call: Call) -> Value:
    return new_router(call, "aspnet", _later_base(call), is_root=True)


def _later_base(call: Call) -> Value:
    """A path base may be set after the application is made, so it is asked for last."""
    return call.frame.lazily(lambda: path_base(call.interpreter, call.site.path), "")


@rules.type("WebApplication IApplicationBuilder IEndpointRouteBuilder RouteGroupBuilder")
def _given(call: Call) -> Value:
    holder, code = call.frame.of, call.frame.code
    is_adding = code and code.name == "AddRoutes"
    if (
        holder
        and is_adding
        and any(name.endswith("CarterModule") for name in external_bases(holder))
    ):
        bases = _inherited_templates(instances.generic(call.interpreter, holder))
        prefix = next((base.fields[TEMPLATE] for base in bases), "")
        return Router("aspnet", prefix=prefix, is_root=True)
    return given_router(call, "aspnet", is_root="Application" in call.name)


@rules.value("aspnet:{Services,Environment,Logging,Host,WebHost,Logger}")
def _part(call: Call) -> Value:
    return Unknown(call.name)


@rules.call("aspnet:MapGroup")
def _group(call: Call) -> Value | None:
    return group(call, call.given(0, "prefix")) if type(call.given(0)) is not Record else None


@rules.call("aspnet:UseEndpoints")
def _endpoints(call: Call) -> Value:
    call.run(call.given(0), call.receiver)
    return call.receiver


@rules.call(f"aspnet:{{{_MAPPING_CALLS},Map}}")
def _map(call: Call) -> Value | None:
    if type(call.given(0, "pattern")) is Closure:
        return None  # It is an extension method that takes the handler first.
    if call.name == "Map" and (steps := _steps_of_branch(call.given(1))):
        if "UseEndpoints" not in steps:
            return serve(call, router_of(call), ["ANY"], Text((call.given(0), "/{*rest}")))
        call.run(call.given(1), group(call, call.given(0)))
        return call.receiver
    verb = VERB_BY_CALL.get(call.name, "ANY")
    methods = verbs_of(call.given(1) if call.name == "MapMethods" else verb)
    return serve(call, router_of(call), methods, call.given(0, "pattern"))


def _steps_of_branch(function: Value) -> set[str]:
    """`Map(path, branch => branch.Use…)` builds a pipeline for all that lies below the path."""
    if type(function) is not Closure or len(function.node.parameters) != 1:
        return set()
    branch = ir.Name("name", str(function.node.parameters[0].pattern))
    members = (node for node in ir.walk(function.node.body) if isinstance(node, ir.Get))
    steps = {member.name: member.holder for member in members}
    is_branch = any(steps[name] == branch for name in steps if name.startswith(("Use", "Run")))
    return set(steps) if is_branch else set()


@rules.method_name(f"{{{_MAPPING_CALLS},MapGroup}}")
def _map_on_anything(call: Call) -> Value | None:
    inner = call.on(given_router(call, "aspnet"))
    return _group(inner) if call.name == "MapGroup" else _map(inner)


@rules.each_class
def _controller(interpreter: Interpreter, holder: Class) -> None:
    if {"abstract", "interface"} & {*holder.node.traits}:
        return
    routes = (
        list(composed(interpreter, base, ("Route", "RoutePrefix"), _own_attribute))
        for base in ancestry(holder)
    )
    above = [call.given(0, "template") for call in next(filter(None, routes), [])]
    prefix = conventional_prefix(interpreter, holder)
    mapped_in: dict[str, Class | None] = {}
    for method in inherited_methods(holder):
        if mapped_in.get(method.node.name, method.of) is not method.of:
            continue  # A subclass has mapped its own method of this name.
        for site, verbs, own in _mappings(interpreter, method):
            mapped_in[method.node.name] = method.of
            is_rooted = first_literal(own).startswith(("/", "~/"))
            if not above and own is NULL:  # It is left to the conventional route.
                own = "[controller]/[action]"
            start = "" if is_rooted else Text((prefix, "/", either(above)))
            template = Text((start, "/", own))
            path = _with_tokens(interpreter, template, holder, method)
            parts = [path_base(interpreter, holder.module.path), path]
            site = site if method.of is holder else holder.site
            declare(interpreter, site, "aspnet", verbs, parts, handler=method.bound_to(holder))
    if not mapped_in and any(map(_GENERATED_BASE.search, external_bases(holder))):
        serve_operations(interpreter, holder, "aspnet", above[:1], has_base=bool(above))


def _mappings(
    interpreter: Interpreter, function: Closure
) -> Iterator[tuple[Site, list[str], Value]]:
    """A verb with a template is a route. The other verbs share the `[Route]`s, if there are any."""
    routes = list(composed(interpreter, function, ["Route"], _own_attribute))
    bare = []
    for verb in composed(
        interpreter, function, (*VERB_BY_ATTRIBUTE, "AcceptVerbs"), _own_attribute
    ):
        is_list = verb.name == "AcceptVerbs"
        methods = verbs_of(Items(verb.arguments) if is_list else VERB_BY_ATTRIBUTE[verb.name])
        template = verb.given(None if is_list else 0, "template", "Route")
        if template is not NULL or not routes:
            yield verb.site, methods, template
        else:
            bare += methods
    for route in routes:
        yield route.site, bare or ["ANY"], route.given(0, "template")


def _with_tokens(interpreter: Interpreter, path: Value, holder: Class, method: Closure) -> Value:
    actions = (action.given(0) for action in annotations(interpreter, method, "ActionName"))
    areas = (
        a.given(0) for base in ancestry(holder) for a in annotations(interpreter, base, "Area")
    )
    tokens: dict[str, Value] = {
        "[controller]": holder.name.removesuffix("Controller"),
        "[action]": next(actions, method.node.name.removesuffix("Async")),
        "[area]": next(areas, UNKNOWN),
    }
    tokens = {name: transformed(interpreter, holder, token) for name, token in tokens.items()}
    tokens["~"] = ""
    path = substituted(path, _TOKEN, lambda match, count: tokens[match[0].lower()])
    if versions := _versions(interpreter, holder, method):
        return substituted(
            path, _VERSION, lambda match, count: f"{{{match[1]}:regex(^({versions})$)}}"
        )
    return path


def _versions(interpreter: Interpreter, holder: Class, method: Closure) -> str:
    """An expression for the API versions that an action declares. It is empty if any may do."""
    declared = list(annotations(interpreter, method, "MapToApiVersion", "ApiVersion"))
    declared = declared or list(annotations(interpreter, holder, "ApiVersion"))
    texts = [each.text(0, "version") or "" for each in declared]
    if not all(re.fullmatch(r"\d+(\.\d+)?", text) for text in texts):
        return ""
    short = (text.removesuffix(".0") for text in texts)
    spellings = (each for text in short for each in (text, text if "." in text else f"{text}.0"))
    return "|".join(dict.fromkeys(spellings)).replace(".", r"\.")
