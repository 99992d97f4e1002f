"""axum."""

from archproof.extract.endpoints.evaluation.arguments import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import Handle, Value
from archproof.extract.endpoints.findings import LOWER
from archproof.extract.endpoints.findings.routers import (
    Router,
    given_router,
    mount,
    new_router,
    serve,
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
    before = call.receiver.fields["methods"] if isinstance(call.receiver, Handle) else []
    return Handle("axum.methods", {"methods": [*before, call.name.upper()]})


@rules.call("axum:route")
def _route(call: Call) -> Value:
    methods = [m for handle in call.all(Handle, 1) for m in handle.fields.get("methods", ())]
    serve(call, call.receiver, methods or ["ANY"], call.given(0))
    return call.receiver


@rules.call("axum:{nest,nest_service,merge}")
def _nest(call: Call) -> Value:
    for child in call.all(Router):
        mount(call, call.receiver, child, "" if call.name == "merge" else call.given(0))
    return call.receiver
