"""net/http, gin, chi and gorilla/mux, and the routers with gin's shape: echo, fiber, httprouter."""

import re

from archproof.extract.endpoints.evaluation.alternatives import find, peek
from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import Pieces, expand, value_of
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    External,
    Items,
    Text,
    Value,
)
from archproof.extract.endpoints.findings import TITLE, UPPER, site_that_wrote, verbs_of
from archproof.extract.endpoints.findings.routers import (
    Route,
    Router,
    given_router,
    group,
    mount,
    new_router,
    router_of,
    serve,
    serve_given_verbs,
    serve_named_verb,
    verbs_in,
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
    return UNKNOWN if len(call.arguments) < 2 or _is_static(call) else serve_named_verb(call)


rules.call(
    """{gin,httprouter}:Handle httprouter:{Handler,HandlerFunc} chi:{Method,MethodFunc}
    {gin,echo}:Match {echo,fiber}:Add"""
)(serve_given_verbs)


@rules.call(f"{_GROUPED}:Group {{chi,fiber}}:Route chi:Group")
def _group(call: Call) -> Value:
    has_prefix = call.handle.kind != "chi" or call.name == "Route"
    below = group(call, call.given(0) if has_prefix else "")
    if call.name == "Route" or not has_prefix:
        call.run(call.given(1 if has_prefix else 0), below)
    return below


@rules.call("{chi,fiber}:Mount")
def _mount(call: Call) -> Value:
    mount(call, router_of(call), call.all(Router, 1), call.given(0))
    return call.receiver


@rules.call("http.StripPrefix")
def _strip_prefix(call: Call) -> Value | None:
    children = call.all(Router, 1)
    router = new_router(call, "net/http", call.given(0))
    mount(call, router, children)
    return router if children else None


def _is_static(call: Call) -> bool:
    """Files and generated documentation are no endpoints."""
    pending = [peek(argument) for argument in call.arguments[-1:]]
    for handler in pending:
        if type(handler) is External and len(pending) < 50:
            if _STATIC.search(handler.name):
                return True
            pending += map(peek, handler.arguments)
    return False


def _delegates(call: Call, router: Router) -> bool:
    """A router that is another's handler sees the whole path, unless a prefix is stripped."""
    children = [child for child in find(Items(call.arguments[-1:]), Router) if child is not router]
    mount(call, router, children)
    return bool(children) or _is_static(call)


@rules.call("{net/http,chi}:{Handle,HandleFunc} http.{Handle,HandleFunc}")
def _handle(call: Call) -> Value:
    router = call.receiver
    if not isinstance(router, Router):
        router = new_router(call, "net/http", is_root=True)
    if call.name == "Handle" and _delegates(call, router):
        return NULL
    for pieces in expand(call.given(0)):
        methods = ["ANY"]
        for index, piece in enumerate(pieces[:2]):
            if isinstance(piece, str) and " " in piece:  # "GET /path"
                before, _, after = piece.partition(" ")
                methods = verbs_of(value_of((*pieces[:index], before)) if before else pieces[0])
                pieces = (after.strip(), *pieces[index + 1 :])
                break
        is_mux = router.kind == "net/http"
        serve(call, router, methods, value_of(_mux_path(pieces) if is_mux else pieces))
    return NULL


def _mux_path(pieces: Pieces) -> Pieces:
    """ServeMux's pattern may start with a host. With a final slash, it takes all paths below."""
    if pieces and isinstance(first := pieces[0], str) and "/" in first:
        pieces = (first[first.index("/") :], *pieces[1:])
    is_subtree = bool(pieces) and isinstance(last := pieces[-1], str) and last.endswith("/")
    return (*pieces, "{*rest}") if is_subtree else pieces


@rules.call(
    "gorilla:{Path,PathPrefix,Methods,NewRoute,Host,Name,Schemes,Headers,Queries,Handle,HandleFunc}"
)
def _start(call: Call) -> Value:
    """gorilla builds a route step by step, in any order."""
    below = group(call, "", "gorilla.route")
    below.fields["<route>"] = serve(call, below, [], "")
    below.fields["<verbs>"] = call.handle.fields.get("<verbs>", "ANY")
    return _step(call.on(below))


@rules.call("gorilla.route:*")
def _step(call: Call) -> Value:
    """The route has no methods, and so gives no fact, until it has a handler."""
    below, name = router_of(call), call.name
    [route] = find(below.fields["<route>"], Route)
    if name in ("Path", "PathPrefix", "Handle", "HandleFunc"):
        below.prefix = Text((below.prefix, "/", call.given(0)))
        route.path = "{*rest}" if name == "PathPrefix" else ""
        route.site = site_that_wrote(call, call.given(0))
    if name == "Methods":
        below.fields["<verbs>"] = Items([*verbs_of(Items(call.arguments))])
        route.methods = route.methods and verbs_in([below])
    elif name == "Subrouter":
        subrouter = group(call, "", "gorilla")
        subrouter.fields["<verbs>"] = below.fields["<verbs>"]
        return subrouter
    elif name.startswith("Handle") and (
        name.endswith("Func") or not _delegates(call, below.mounts[0].parent)
    ):
        route.methods, route.call = verbs_in([below]), call
    return below
