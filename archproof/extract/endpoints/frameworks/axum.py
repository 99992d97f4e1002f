"""axum, and the routers of aide and utoipa that wrap it."""

from archproof.extract.endpoints.evaluation.alternatives import find
from archproof.extract.endpoints.evaluation.annotations import annotations
from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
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
from archproof.extract.endpoints.findings import LOWER, VERBS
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

_ROUTERS = "{axum.Router,aide.axum.ApiRouter,utoipa_axum.router.OpenApiRouter}"


@rules.call(f"{_ROUTERS}.{{new,default,with_openapi}}")
def _new(call: Call) -> Value:
    return new_router(call, "axum", is_root=True)


@rules.type(_ROUTERS)
def _given(call: Call) -> Value:
    return given_router(call, "axum")


@rules.call(
    f"{{axum.routing.,aide.axum.routing.,axum.methods:}}{LOWER}{{,_with,_service}} axum.routing.any"
)
def _method(call: Call) -> Value:
    before = verbs_in([call.receiver]) if isinstance(call.receiver, Handle) else []
    return Handle(
        "axum.methods", {"<verbs>": Items([*before, call.name.partition("_")[0].upper()])}
    )


@rules.call("axum:{route,route_service,route_with_tsr,api_route,api_route_with}")
def _route(call: Call) -> Value:
    methods = verbs_in(call.all(Handle, 1))
    serve(call, router_of(call), methods or ["ANY"], call.given(0))
    return call.receiver


@rules.call(f"axum:typed_{LOWER}")
def _typed_route(call: Call) -> Value:
    """axum-extra takes the path from the type of the handler's first parameter."""
    interpreter = call.interpreter
    types = [
        interpreter.evaluate(parameter.type, interpreter.frame_of(handler))
        for handler in call.all(Closure)
        for parameter in handler.node.parameters[:1]
    ]
    paths = (
        mark.given(0)
        for holder in find(Items(types), Class)
        for mark in annotations(interpreter, holder, "typed_path")
    )
    serve(call, router_of(call), [call.name.removeprefix("typed_").upper()], next(paths, UNKNOWN))
    return call.receiver


@rules.call("axum:{nest,nest_service,nest_api_service,merge}")
def _nest(call: Call) -> Value:
    mount(call, router_of(call), call.all(Router), "" if call.name == "merge" else call.given(0))
    return call.receiver


@rules.call("axum:routes")
def _documented_routes(call: Call) -> Value:
    """utoipa's `routes!(handler)` takes the method and the path from the handler's attribute."""
    marks = [
        (handler, mark)
        for handler in call.all(Closure)
        for mark in annotations(call.interpreter, handler, "path")
    ]
    for handler, mark in marks:
        written = (node for node in handler.node.annotations if ir.last_name(node) == "path")
        words = (node.identifier.upper() for node in ir.walk(*written) if isinstance(node, ir.Name))
        methods = [word for word in words if word in VERBS] or ["ANY"]
        path = mark.given(None, "path")
        path = Text((mark.given(None, "context_path"), UNKNOWN if path is NULL else path))
        serve(mark, router_of(call), methods, path)
    if not marks:
        serve(call, router_of(call), ["ANY"], UNKNOWN)
    return call.receiver


@rules.call("axum:split_for_parts")
def _router_and_document(call: Call) -> Value:
    return Items([call.receiver, UNKNOWN])
