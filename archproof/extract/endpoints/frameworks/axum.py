"""axum."""

from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import Handle, Items, Value
from archproof.extract.endpoints.findings import LOWER
from archproof.extract.endpoints.findings.routers import (
    Router,
    given_router,
    mount,
    new_router,
    router_of,
    serve,
    verbs_in,
)

rules = Rules()


@rules.call("axum.Router.{new,default}")
def _new(call: Call) -> Value:
    return new_router(call, "axum", is_root=True)


@rules.type("axum.Router")
def _given(call: Call) -> Value:
    return given_router(call, "axum")


@rules.call(f"axum.routing.{LOWER} axum.routing.any axum.methods:{LOWER}")
def _method(call: Call) -> Value:
    before = verbs_in([call.receiver]) if isinstance(call.receiver, Handle) else []
    return Handle("axum.methods", {"<verbs>": Items([*before, call.name.upper()])})


@rules.call("axum:route")
def _route(call: Call) -> Value:
    methods = verbs_in(call.all(Handle, 1))
    serve(call, router_of(call), methods or ["ANY"], call.given(0))
    return call.receiver


@rules.call("axum:{nest,nest_service,merge}")
def _nest(call: Call) -> Value:
    mount(call, router_of(call), call.all(Router), "" if call.name == "merge" else call.given(0))
    return call.receiver
