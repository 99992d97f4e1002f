"""actix-web and its OpenAPI wrappers: scopes, resources, `configure` and routing macros."""

from archproof.extract.endpoints.evaluation.annotations import annotations
from archproof.extract.endpoints.evaluation.interpreter import Call, Interpreter
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import (
    UNKNOWN,
    Closure,
    Handle,
    Items,
    Module,
    Value,
)
from archproof.extract.endpoints.findings import LOWER, VERBS, verbs_of
from archproof.extract.endpoints.findings.routers import (
    Router,
    given_router,
    mount,
    new_router,
    router_of,
    serve,
    verbs_in,
)
from archproof.languages import ir

rules = Rules()

_MACROS = (*map(str.lower, VERBS), "route")
_WEB = "{actix_web,apistos,paperclip.actix}.web"


@rules.call("actix_web.App.new")
def _application(call: Call) -> Value:
    return new_router(call, "actix", is_root=True)


@rules.call(f"{_WEB}.{{scope,resource}} actix_web.{{Scope,Resource}}.new")
@rules.call("utoipa_actix_web{,.scope}.scope")
def _scope(call: Call) -> Value:
    return new_router(call, "actix", call.given(0))


@rules.type(f"{_WEB}.ServiceConfig actix_web.Scope utoipa_actix_web.service_config.ServiceConfig")
def _given(call: Call) -> Value:
    return given_router(call, "actix")


@rules.call(f"{_WEB}.{LOWER} {_WEB}.{{method,route,to}}")
def _method(call: Call) -> Value:
    named = call.name if call.name.upper() in VERBS else "ANY"
    verbs = verbs_of(call.given(0) if call.name == "method" else named)
    return Handle("actix.method", {"<verbs>": Items([*verbs])})


@rules.call(f"actix:{{route,to}} actix:{LOWER}")
def _route(call: Call) -> Value:
    methods = verbs_in(call.all(Handle))
    named = [call.name.upper()] if call.name.upper() in VERBS else ["ANY"]
    serve(call, router_of(call), methods or named, call.given(0) if len(call.arguments) > 1 else "")
    return call.receiver


@rules.call("actix:configure")
def _configure(call: Call) -> Value:
    call.run(call.given(0), call.receiver)
    return call.receiver


@rules.call("actix:service")
def _service(call: Call) -> Value:
    mount(call, router_of(call), call.all(Router))
    for handler in call.all(Closure):
        _serve(call.interpreter, handler, router_of(call))
    return call.receiver


def _serve(interpreter: Interpreter, handler: Closure, router: Router) -> None:
    for macro in annotations(interpreter, handler, *_MACROS):
        # `#[route(method = "GET", method = "PUT")]` repeats its keyword, so it is read as written.
        listed: list[Value] = [
            value if type(value) is str else UNKNOWN
            for node in handler.node.annotations
            if isinstance(node, ir.Call) and ir.last_name(node) == "route"
            for keyword, value in node.keywords
            if keyword == "method"
        ]
        methods = verbs_of(Items(listed) if macro.name == "route" else macro.name)
        serve(macro, router, methods, macro.given(0))


@rules.each_file
def _unregistered(interpreter: Interpreter, module: Module) -> None:
    """Where we see no registration, the handler's own path is all that is known."""
    for value in list(module.scope.names.values()) if module.has_marker("actix") else ():
        if type(value) is Closure:
            _serve(interpreter, value, Router("actix"))
