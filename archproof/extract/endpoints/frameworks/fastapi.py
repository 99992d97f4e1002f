"""FastAPI, and the Starlette routes that it is built on."""

from archproof.extract.endpoints.evaluation.alternatives import either
from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import literals
from archproof.extract.endpoints.evaluation.values import NULL, Value
from archproof.extract.endpoints.findings import LOWER, verbs_of
from archproof.extract.endpoints.findings.routers import (
    Router,
    given_router,
    mount,
    new_router,
    router_of,
    serve,
    serve_decorated,
)
from archproof.extract.endpoints.frameworks.flask import defined_verbs

rules = Rules()


@rules.call("fastapi.FastAPI starlette.Starlette")
def _application(call: Call) -> Value:
    """A route answers with the `root_path` and without it, since a proxy may strip that."""
    base = call.given(None, "root_path")
    prefix = either(["", base]) if any(literals(base)) else ""
    return _with_routes(call, new_router(call, "fastapi", prefix, is_root=True))


@rules.call("fastapi.APIRouter starlette.Router")
def _router(call: Call) -> Value:
    return _with_routes(call, new_router(call, "fastapi", call.given(None, "prefix")))


@rules.call("starlette.Mount")
def _mounted(call: Call) -> Value:
    return _with_routes(call, new_router(call, "fastapi", call.given(0, "path")))


def _with_routes(call: Call, router: Router) -> Router:
    mount(call, router, call.given(0 if call.name == "Router" else None, "routes", "app"))
    return router


@rules.type("fastapi.{FastAPI,APIRouter}")
def _given(call: Call) -> Value:
    return given_router(call, "fastapi", is_root=call.name == "FastAPI")


@rules.call("fastapi:{api_route,add_api_route,route,add_route} starlette.Route fastapi.APIRoute")
def _route(call: Call) -> Value:
    router = call.receiver if isinstance(call.receiver, Router) else new_router(call, "fastapi")
    methods = verbs_of(call.given(None, "methods")) or defined_verbs(call.given(1, "endpoint"))
    serve(call, router, methods or ["GET"], call.given(0, "path"))
    return router


@rules.call("starlette.WebSocketRoute")
def _socket(call: Call) -> Value:
    return serve(call, new_router(call, "fastapi"), ["GET"], call.given(0, "path")).router


@rules.call("starlette.Host")
def _host(call: Call) -> Value:
    router = new_router(call, "fastapi")
    mount(call, router, call.given(1, "app"))
    return router


@rules.call("fastapi:{include_router,mount}")
def _include(call: Call) -> Value:
    is_mount = call.name == "mount"
    prefix = call.given(0, "path") if is_mount else call.given(None, "prefix")
    mount(call, router_of(call), call.given(1 if is_mount else 0, "router", "app"), prefix)
    return NULL


rules.call(f"fastapi:{LOWER}")(serve_decorated)
rules.ignore("fastapi:*")
