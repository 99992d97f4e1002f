"""net/http, gin, chi and gorilla/mux, and the routers with gin's shape: echo, fiber, httprouter."""

import re
from dataclasses import replace

from archproof.extract.endpoints.evaluation.arguments import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import expand, value_of
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Items,
    Outside,
    Text,
    Value,
    find,
    settled,
)
from archproof.extract.endpoints.findings import TITLE, UPPER, author, verbs_of
from archproof.extract.endpoints.findings.routers import (
    Router,
    given_router,
    group,
    mount,
    new_router,
    serve,
)

rules = Rules()

_GROUPED = "{gin,echo,fiber,httprouter}"
_KINDS = {"http": "net/http", "mux": "gorilla"}
_STATIC = re.compile(r"FileServer|(?i:swagger)")


def _kind(call: Call) -> str:
    package = call.full_name.partition(".")[0]
    return _KINDS.get(package, package)


@rules.call(
    """http.NewServeMux gin.{New,Default} chi.{NewRouter,NewMux} mux.NewRouter
    {echo,fiber,httprouter}.New"""
)
def _new(call: Call) -> Value:
    return new_router(call, _kind(call), is_root=True)


@rules.type(
    """http.ServeMux gin.{Engine,RouterGroup,IRouter,IRoutes} chi.{Router,Mux} mux.Router
    echo.{Echo,Group} fiber.{App,Router} httprouter.Router"""
)
def _given(call: Call) -> Value:
    return given_router(call, _kind(call), is_root=call.name in ("Engine", "Echo", "App"))


@rules.call(f"{_GROUPED}:{UPPER} {{chi,fiber}}:{TITLE} {{gin,echo}}:Any fiber:All")
def _verb(call: Call) -> Value:
    if len(call.arguments) < 2 or _is_static(call):
        return UNKNOWN
    serve(call, call.receiver, verbs_of(call.name), call.given(0))
    return call.receiver


@rules.call(
    """{gin,httprouter}:Handle httprouter:{Handler,HandlerFunc} chi:{Method,MethodFunc}
    {gin,echo}:Match {echo,fiber}:Add"""
)
def _method_first(call: Call) -> Value:
    serve(call, call.receiver, verbs_of(call.given(0)), call.given(1))
    return call.receiver


@rules.call(f"{_GROUPED}:Group {{chi,fiber}}:Route chi:Group")
def _group(call: Call) -> Value:
    has_prefix = call.receiver.kind != "chi" or call.name == "Route"
    below = group(call, call.given(0) if has_prefix else "")
    if call.name == "Route" or not has_prefix:
        call.run(call.given(has_prefix), below)
    return below


@rules.call("{chi,fiber}:Mount")
def _mount(call: Call) -> Value:
    for child in call.all(Router, 1):
        mount(call, call.receiver, child, call.given(0))
    return call.receiver


@rules.call("http.StripPrefix")
def _strip_prefix(call: Call) -> Value:
    children = call.all(Router, 1)
    made = new_router(call, "net/http", call.given(0))
    for child in children:
        mount(call, made, child)
    return made if children else None


def _is_static(call: Call) -> bool:
    """Files and generated documentation are no endpoints."""
    pending = [settled(argument) for argument in call.arguments[-1:]]
    for outside in pending:
        if type(outside) is Outside and len(pending) < 50:
            if _STATIC.search(outside.name):
                return True
            pending += map(settled, outside.arguments)
    return False


def _delegates(call: Call, router: Router) -> bool:
    """A router that is another's handler sees the whole path, unless a prefix is stripped."""
    children = [each for each in find(Items(call.arguments[-1:]), Router) if each is not router]
    for child in children:
        mount(call, router, child)
    return bool(children) or _is_static(call)


@rules.call("{net/http,chi}:{Handle,HandleFunc} http.{Handle,HandleFunc}")
def _handle(call: Call) -> Value:
    router = (
        call.receiver
        if isinstance(call.receiver, Router)
        else new_router(call, "net/http", is_root=True)
    )
    if call.name == "Handle" and _delegates(call, router):
        return NULL
    for pieces in expand(call.given(0)):
        methods = ["ANY"]
        for index, each in enumerate(pieces[:2]):
            if isinstance(each, str) and " " in each:  # "GET /path"
                before, _, after = each.partition(" ")
                methods = verbs_of(value_of((*pieces[:index], before)) if before else pieces[0])
                pieces = (after.strip(), *pieces[index + 1 :])
                break
        serve(call, router, methods, value_of(pieces))
    return NULL


@rules.call(
    "gorilla:{Path,PathPrefix,Methods,NewRoute,Host,Name,Schemes,Headers,Queries,Handle,HandleFunc}"
)
def _start(call: Call) -> Value:
    """gorilla builds a route step by step, in any order."""
    made = group(call, "", "gorilla.route")
    made.fields["<route>"] = route = serve(call, made, [], "")
    route.fields["methods"] = call.receiver.fields.get("<methods>", ["ANY"])
    return _step(replace(call, receiver=made))


@rules.call("gorilla.route:*")
def _step(call: Call) -> Value:
    below, name = call.receiver, call.name
    route = below.fields["<route>"]
    if name in ("Path", "PathPrefix", "Handle", "HandleFunc"):
        below.prefix = Text((below.prefix, "/", call.given(0)))
        route.path = "{*rest}" * (name == "PathPrefix")
        route.site = author(call.site, call.frame.callers, call.given(0))
    if name == "Methods":
        route.fields["methods"] = verbs_of(Items(call.arguments))
        route.methods = route.methods and route.fields["methods"]
    elif name == "Subrouter":
        made = group(call, "", "gorilla")
        made.fields["<methods>"] = route.fields["methods"]
        return made
    elif name.startswith("Handle") and (
        name.endswith("Func") or not _delegates(call, below.mounts[0].parent)
    ):
        route.methods = route.fields["methods"]
    return below
