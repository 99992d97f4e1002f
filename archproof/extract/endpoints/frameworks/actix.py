"""actix-web: scopes, resources, `configure`, and handlers with a routing macro."""

from archproof.extract.endpoints.evaluation.arguments import Call, annotations
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import Closure, Handle, Items, Value
from archproof.extract.endpoints.evaluation.world import Frame, Module
from archproof.extract.endpoints.findings import LOWER, VERBS, verbs_of
from archproof.extract.endpoints.findings.routers import (
    Router,
    given_router,
    mount,
    new_router,
    serve,
)
from archproof.languages import ir

rules = Rules()

_MACROS = (*map(str.lower, VERBS), "route")


@rules.call("actix_web.App.new")
def _application(call: Call) -> Value:
    return new_router(call, "actix", is_root=True)


@rules.call("actix_web.web.{scope,resource} actix_web.{Scope,Resource}.new")
def _scope(call: Call) -> Value:
    return new_router(call, "actix", call.given(0))


@rules.type("actix_web.web.ServiceConfig actix_web.Scope")
def _given(call: Call) -> Value:
    return given_router(call, "actix")


@rules.call(f"actix_web.web.{LOWER} actix_web.web.{{method,route,to}}")
def _method(call: Call) -> Value:
    named = call.name if call.name.upper() in VERBS else "ANY"
    return Handle(
        "actix.method", {"methods": verbs_of(call.given(0) if call.name == "method" else named)}
    )


@rules.call(f"actix:{{route,to}} actix:{LOWER}")
def _route(call: Call) -> Value:
    methods = [m for handle in call.all(Handle) for m in handle.fields.get("methods", ())]
    named = [call.name.upper()] if call.name.upper() in VERBS else ["ANY"]
    serve(call, call.receiver, methods or named, call.given(0) if len(call.arguments) > 1 else "")
    return call.receiver


@rules.call("actix:configure")
def _configure(call: Call) -> Value:
    call.run(call.given(0), call.receiver)
    return call.receiver


@rules.call("actix:service")
def _service(call: Call) -> Value:
    for child in call.all(Router):
        mount(call, call.receiver, child)
    for handler in call.all(Closure):
        _serve(handler, call.receiver)
    return call.receiver


def _serve(handler: Closure, router: Router) -> None:
    for macro in annotations(
        Frame(handler.code.module, handler.scope), handler.code.node, *_MACROS
    ):
        written = (a[3] for a in handler.code.node.annotations if ir.last_name(a) == "route")
        listed = [value for keywords in written for key, value in keywords if key == "method"]
        methods = verbs_of(Items(listed) if macro.name == "route" else macro.name)
        serve(macro, router, methods, macro.given(0))


@rules.each_file
def _unregistered(module: Module) -> None:
    """Where we see no registration, the handler's own path is all that is known."""
    for value in list(module.scope.names.values()) if module.shows("actix") else ():
        if type(value) is Closure:
            _serve(value, Router("actix"))
