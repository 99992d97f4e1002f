"""Express, and the routers that have its shape: Koa's, Hono and restify."""

import re

from archproof.extract.endpoints.evaluation.alternatives import force, items_of
from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Bound,
    External,
    Items,
    Record,
    Spread,
    Text,
    Unknown,
    Value,
)
from archproof.extract.endpoints.findings import LOWER, verbs_of
from archproof.extract.endpoints.findings.routers import (
    Router,
    given_router,
    group,
    mount,
    new_router,
    regex_path,
    router_of,
    serve,
    serve_given_verbs,
)
from archproof.languages import ir

rules = Rules()

_METHODS = LOWER[:-1] + ",all,del}"
_KINDS = "{express,koa,hono,restify}"
_PATH_NAME = re.compile(r"(?i)path|prefix|base|url|root|route")
_ROUTER_NAME = re.compile(r"(?i)(app|router|server|fastify)$")


def _kind(call: Call) -> str:
    return re.split(r"[./-]", call.full_name.lstrip("@"))[0]


@rules.call("express koa hono{,/tiny,/quick}.Hono restify.createServer")
def _application(call: Call) -> Value:
    return new_router(call, _kind(call), is_root=True)


@rules.call("express.Router express-promise-router @koa/router @koa/router.Router koa-router")
def _router(call: Call) -> Value:
    return new_router(call, _kind(call), call.option(call.given(0), "prefix"))


@rules.type("express.{Express,Application,Router,IRouter} @koa/router koa-router hono.Hono")
def _given(call: Call) -> Value:
    return given_router(call, _kind(call), is_root=call.name in ("Express", "Application"))


def _path_of(value: Value) -> Value:
    if type(value) is Items and not value.is_text:
        return Items([_path_of(force(item)) for item in items_of(value)])
    if type(value) is External and value.name == "RegExp()":
        return regex_path(value.arguments[0]) if value.arguments else UNKNOWN
    return value


@rules.call(f"{_KINDS}:{_METHODS}")
def _route(call: Call) -> Value:
    if len(call.arguments) < 2 and Spread not in map(type, call.arguments):
        return UNKNOWN  # `app.get(name)` reads a setting
    methods = verbs_of("delete" if call.name == "del" else call.name)
    serve(call, router_of(call), methods, _path_of(call.given(0)))
    return call.receiver


rules.call("hono:on")(serve_given_verbs)


@rules.call(f"{_KINDS}:[]")
def _chosen_method(call: Call) -> Value | None:
    """In `app[method](...)`, the method could be any if no caller says which."""
    key = call.given(0)
    return Bound(call.handle, "all") if type(key) is Unknown and not key.owner else None


@rules.call("express:route")
def _one_path(call: Call) -> Value:
    return group(call, _path_of(call.given(0)), "express.path")


@rules.call(f"express.path:{_METHODS}")
def _method_of_path(call: Call) -> Value:
    serve(call, router_of(call), verbs_of(call.name), "")
    return call.receiver


@rules.call("{express,koa}:use hono:route")
def _use(call: Call) -> Value:
    children = call.all(Router)
    if any("rout" in unknown.name.lower() for unknown in call.all(Unknown)):
        # Whoever makes an instance of this class passes the routers in.
        call.interpreter.request_callers(call.frame.of, is_wrapper=False)
    first = _path_of(call.given(0)) if children else NULL
    if type(first) is Unknown:
        is_path = bool(_PATH_NAME.search(first.name + first.env))
    else:
        is_path = any(type(value) in (str, Text, Unknown) for value in items_of(first))
    has_path = is_path and len(call.arguments) > 1
    mount(call, router_of(call), children, first if has_path else "")
    return call.receiver


@rules.call("koa-mount")
def _koa_mount(call: Call) -> Value:
    router = new_router(call, "koa", call.given(0) if len(call.arguments) > 1 else "")
    mount(call, router, call.all(Router))
    return router


@rules.call("koa:prefix")
def _prefix(call: Call) -> Value:
    router_of(call).prefix = call.given(0)
    return call.receiver


@rules.call("hono:basePath")
def _base_path(call: Call) -> Value:
    return group(call, call.given(0))


@rules.method_name(f"{_METHODS} route")
def _guess(call: Call) -> Value | None:
    """Route files are often loaded by a loop over a folder, which we cannot follow."""
    name = ir.last_name(call.receiver_node)
    is_router = type(call.receiver) is Unknown and _ROUTER_NAME.search(name)
    if not is_router or not call.text(0).startswith("/"):
        return None
    if call.name != "route" and type(call.given(len(call.arguments) - 1)) in (str, Record):
        return None
    router = given_router(call, "fastify" if name == "fastify" else "express")
    router.is_guess = True
    return (_one_path if call.name == "route" else _route)(call.on(router))
