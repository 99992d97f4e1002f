"""Flask and Quart, with class-based views and the resources of Flask-RESTful and Flask-RESTX."""

from archproof.extract.endpoints.evaluation.alternatives import find
from archproof.extract.endpoints.evaluation.classes import ancestry
from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import with_default
from archproof.extract.endpoints.evaluation.values import NULL, UNKNOWN, Class, Items, Record, Value
from archproof.extract.endpoints.findings import LOWER, VERBS, verbs_of
from archproof.extract.endpoints.findings.routers import (
    Route,
    Router,
    given_router,
    mount,
    new_router,
    router_of,
    serve,
    serve_decorated,
)

rules = Rules()

_RESTFUL = "{flask_restful,flask_restx,flask_restplus,flask_smorest}"


@rules.call("flask.Flask quart.Quart")
def _application(call: Call) -> Value:
    return new_router(call, "flask", is_root=True)


@rules.call("{flask,quart,flask_smorest}.Blueprint")
def _blueprint(call: Call) -> Value:
    return new_router(call, "flask", call.given(None, "url_prefix"))


@rules.type("flask.{Flask,Blueprint}")
def _given(call: Call) -> Value:
    return given_router(call, "flask", is_root=call.name == "Flask")


def defined_verbs(view: Value) -> list[str]:
    """The methods for which a class-based view has a handler."""
    classes = [base for holder in find(view, Class) for base in ancestry(holder)]
    return [verb for verb in VERBS if any(verb.lower() in base.members for base in classes)]


@rules.call("flask:{route,add_url_rule}")
def _route(call: Call) -> Value:
    listed = verbs_of(call.given(None, "methods"))
    view = call.given(2, "view_func") if call.name == "add_url_rule" else NULL
    declared = (call.interpreter.declared_member(holder, "methods") for holder in find(view, Class))
    methods = listed or verbs_of(next(declared, None) or NULL) or defined_verbs(view) or ["GET"]
    route = serve(call, router_of(call), methods, call.given(0, "rule"))
    return UNKNOWN if listed else route


@rules.call("flask.route:()")
def _decorate(call: Call) -> Value:
    if isinstance(route := call.receiver, Route):
        route.methods = defined_verbs(call.given(0)) or route.methods
    return call.given(0)


@rules.call("flask:{register_blueprint,add_namespace}")
def _register(call: Call) -> Value:
    prefix = call.given(1 if call.name == "add_namespace" else None, "url_prefix", "path")
    mount(call, router_of(call), call.given(0, "blueprint"), prefix, replaces=True)
    return NULL


@rules.call("werkzeug.DispatcherMiddleware")
def _dispatcher(call: Call) -> Value:
    root, mounts = new_router(call, "flask", is_root=True), call.given(1, "mounts")
    mount(call, root, call.given(0, "app"))
    for prefix, application in mounts.fields.items() if type(mounts) is Record else ():
        mount(call, root, application, prefix)
    return root


@rules.value("flask:wsgi_app")
def _as_wsgi(call: Call) -> Value:
    return call.receiver


@rules.call(f"{_RESTFUL}.Api")
def _api(call: Call) -> Value:
    return _attach(call.on(new_router(call, "flask", call.given(None, "prefix"))))


@rules.call("flask:init_app")
def _attach(call: Call) -> Value:
    for parent in find(call.given(0, "app"), Router):
        mount(call, parent, call.receiver)
    return call.receiver


@rules.call(f"{_RESTFUL}.Namespace flask:namespace")
def _namespace(call: Call) -> Value:
    prefix = with_default(call.given(None, "path"), call.given(0, "name"))
    namespace = new_router(call, "flask", prefix)
    if isinstance(call.receiver, Router):
        mount(call, router_of(call), namespace)
    return namespace


@rules.call("flask:add_resource")
def _resource(call: Call) -> Value:
    serve(call, router_of(call), defined_verbs(call.given(0)) or ["ANY"], Items(call.arguments[1:]))
    return NULL


rules.call(f"flask:{LOWER}")(serve_decorated)
rules.ignore("flask:*")
