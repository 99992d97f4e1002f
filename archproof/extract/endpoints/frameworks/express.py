"""Express, and the routers that have its shape: Koa's, Hono and restify."""

import re
from dataclasses import replace

from archproof.extract.endpoints.evaluation.arguments import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import only_literal
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Bound,
    Outside,
    Record,
    Spread,
    Text,
    Unknown,
    Value,
    items_of,
)
from archproof.extract.endpoints.findings import LOWER, verbs_of
from archproof.extract.endpoints.findings.paths import of_regex
from archproof.extract.endpoints.findings.routers import (
    Router,
    given_router,
    group,
    mount,
    new_router,
    serve,
)
from archproof.languages import ir

rules = Rules()

_METHODS = LOWER[:-1] + ",all,del}"
_KINDS = "{express,koa,hono,restify}"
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


def path_of(value: Value) -> Value:
    if type(value) is Outside and value.name == "RegExp()":
        return of_regex(only_literal(value.arguments[0])) if value.arguments else UNKNOWN
    return value


@rules.call(f"{_KINDS}:{_METHODS}")
def route(call: Call) -> Value:
    if len(call.arguments) < 2 and Spread not in map(type, call.arguments):
        return UNKNOWN  # `app.get(name)` reads a setting
    serve(
        call,
        call.receiver,
        verbs_of("delete" if call.name == "del" else call.name),
        path_of(call.given(0)),
    )
    return call.receiver


@rules.call("hono:on")
def _methods_first(call: Call) -> Value:
    serve(call, call.receiver, verbs_of(call.given(0)), call.given(1))
    return call.receiver


@rules.call(f"{_KINDS}:[]")
def _chosen_method(call: Call) -> Value:
    """`app[method](...)`, where no caller says which."""
    key = call.given(0)
    return Bound(call.receiver, "all") if type(key) is Unknown and not key.owner else None


@rules.call("express:route")
def _one_path(call: Call) -> Value:
    return group(call, path_of(call.given(0)), "express.path")


@rules.call(f"express.path:{_METHODS}")
def _method_of_path(call: Call) -> Value:
    serve(call, call.receiver, verbs_of(call.name), "")
    return call.receiver


@rules.call("{express,koa}:use hono:route")
def _use(call: Call) -> Value:
    children = call.all(Router)
    if any("rout" in unknown.name.lower() for unknown in call.all(Unknown)):
        call.world.heat(call.frame.of, is_wrapper=False)  # whoever makes it passes the routers in
    first = call.given(0) if children else NULL
    has_path = len(call.arguments) > 1 and any(
        type(value) in (str, Text, Unknown) for value in items_of(first)
    )
    has_path = has_path and not (
        type(first) is Unknown
        and not re.search(r"(?i)path|prefix|base|url|root|route", first.name + first.env)
    )
    for child in children:
        mount(call, call.receiver, child, first if has_path else "")
    return call.receiver


@rules.call("koa:prefix")
def _prefix(call: Call) -> Value:
    call.receiver.prefix = call.given(0)
    return call.receiver


@rules.call("hono:basePath")
def _base_path(call: Call) -> Value:
    return group(call, call.given(0))


@rules.loose(f"{_METHODS} route")
def _guess(call: Call) -> Value:
    """Route files are often loaded by a loop over a folder, which we cannot follow."""
    name = ir.last_name(call.written)
    if (
        not _ROUTER_NAME.search(name)
        or not call.text(0).startswith("/")
        or type(call.receiver) is not Unknown
    ):
        return None
    if call.name != "route" and type(call.given(len(call.arguments) - 1)) in (str, Record):
        return None
    router = given_router(call, "fastify" if name == "fastify" else "express")
    router.is_guess = True
    return (_one_path if call.name == "route" else route)(replace(call, receiver=router))
