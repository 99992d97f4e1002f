"""Python's routes on something that is only named like a router. They are all `probable`."""

import re
from dataclasses import dataclass

from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import Handle, Value, name_of
from archproof.extract.endpoints.findings import LOWER, verbs_of
from archproof.extract.endpoints.findings.routers import given_router, serve
from archproof.languages import ir

rules = Rules()

_ROUTER_NAME = re.compile(r"(?i)(app|router|bp|blueprint)$")


@dataclass(eq=False, kw_only=True)
class _Decorator(Handle):
    call: Call  # the one that made it


@rules.method_name(f"{LOWER} route")
def _decorator(call: Call) -> Value | None:
    """`@app.get("/a")`, where `app` is a parameter without a type or comes from elsewhere."""
    if not call.frame.module.has_marker("decorators"):
        return None
    # What a library's call made is no router that we know, and its paths may mean anything.
    is_foreign = "()" in name_of(call.receiver)
    if is_foreign or not _ROUTER_NAME.search(ir.last_name(call.receiver_node)):
        return None
    return _Decorator("decorator", call=call) if call.text(0).startswith("/") else None


@rules.call("decorator:()")
def _route(decorating: Call) -> Value:
    assert isinstance(decorating.receiver, _Decorator)
    call = decorating.receiver.call
    router = given_router(call, "unknown")
    router.is_guess = True
    methods = verbs_of(call.given(None, "methods") if call.name == "route" else call.name)
    serve(call, router, methods or ["GET"], call.given(0))
    return decorating.given(0)
