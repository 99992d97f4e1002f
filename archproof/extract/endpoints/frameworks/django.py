"""Django's URLconfs, REST framework's views and routers, and Django Ninja."""

import re
from collections.abc import Iterable

from archproof.extract.endpoints.evaluation import modules
from archproof.extract.endpoints.evaluation.alternatives import either, find, force, items_of
from archproof.extract.endpoints.evaluation.annotations import annotations
from archproof.extract.endpoints.evaluation.classes import ancestry, external_bases, methods_of
from archproof.extract.endpoints.evaluation.interpreter import Call, Interpreter
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import first_literal, literals
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Class,
    Closure,
    External,
    Items,
    Module,
    Record,
    Text,
    Value,
)
from archproof.extract.endpoints.findings import LOWER, verbs_of
from archproof.extract.endpoints.findings.routers import (
    Router,
    group,
    mount,
    new_router,
    regex_path,
    router_of,
    serve,
    serve_decorated,
)
from archproof.extract.endpoints.frameworks.basics import django_setting
from archproof.extract.endpoints.frameworks.flask import defined_verbs
from archproof.languages import ir

rules = Rules()

# A viewset's actions: the method, and whether it is about one object.
_ACTIONS = {
    "list": ("GET", False),
    "create": ("POST", False),
    "retrieve": ("GET", True),
    "update": ("PUT", True),
    "partial_update": ("PATCH", True),
    "destroy": ("DELETE", True),
}
_LANGUAGE = r"^(?P<language>[a-z][a-z]|[a-z][a-z]-[a-zA-Z-]+)/"
_LOOKUP_FIELDS = ("lookup_url_kwarg", "lookup_field")
_FORM_VIEWS = "FormView CreateView UpdateView DeleteView LoginView"
_PAGE_VIEWS = {
    "GET": f"TemplateView ListView DetailView RedirectView {_FORM_VIEWS}",
    "POST": f"""ObtainAuthToken obtain_auth_token TokenObtainPairView TokenRefreshView
    TokenVerifyView TokenBlacklistView {_FORM_VIEWS}""",
}
_DECORATORS = {"require_GET": ["GET"], "require_POST": ["POST"], "require_safe": ["GET", "HEAD"]}
_ADDED = re.compile(
    r"(?i)admin|static|swagger|redoc|spectacular|schema|TemplateView|RedirectView|sitemap"
)


@rules.call("django.{path,re_path,url}")
def _path(call: Call) -> Value:
    path, view = call.given(0, "route"), call.given(1, "view")
    router = new_router(call, "django", path if call.name == "path" else regex_path(path))
    children = list(find(view, Router))
    mount(call, router, children)
    is_added = type(view) is External and _ADDED.search(view.name) and not any(find(view, Class))
    if not children and type(view) is not Items and not is_added:
        serve(call, router, _methods(call.interpreter, view) or ["ANY"], "")
    return router


@rules.call("django.include")
def _include(call: Call) -> Value:
    routers: list[Value] = []
    given = call.given(0, "arg")
    for patterns in map(force, items_of(given)[: 1 if _is_pair(given) else None]):
        if type(patterns) in (str, Text):
            patterns = force(modules.imported(call.frame, first_literal(patterns), ""))
        if type(patterns) is Module:
            call.interpreter.wanted.add(patterns.path)
            patterns = modules.module_member(call.interpreter, patterns, "urlpatterns") or NULL
        routers += find(patterns, Router)
    return Items(routers)


def _is_pair(value: Value) -> bool:
    """Whether it has the form `(patterns, app_name)`."""
    return type(value) is Items and len(value.values) == 2 and type(force(value.values[1])) is str


@rules.call("django.i18n_patterns")
def _translated(call: Call) -> Value:
    """A request without its language is redirected to one, or is in the default language."""
    router = new_router(call, "django", either(["", regex_path(_LANGUAGE)]))
    mount(call, router, list(call.all(Router)))
    return Items([router])


@rules.call("rest_framework.format_suffix_patterns")
def _patterns(call: Call) -> Value:
    return Items(list(call.all(Router)))


@rules.each_file
def _root(interpreter: Interpreter, module: Module) -> None:
    if "urlpatterns" in module.scope.names:
        name = first_literal(django_setting(interpreter, module.path, "ROOT_URLCONF"))
        stem = "/" + name.replace(".", "/")
        if name and f"/{module.path}".endswith((f"{stem}.py", f"{stem}/__init__.py")):
            for router in find(module.scope.names["urlpatterns"], Router):
                router.is_root = True


def _library_names(holder: Class) -> list[str]:
    return [name.rpartition(".")[2] for name in external_bases(holder)]


def _actions(holder: Class) -> list[str]:
    """The actions that its bases' names promise, as `ListCreateAPIView` does."""
    names = [
        name for name in _library_names(holder) if name.endswith(("APIView", "Mixin", "ViewSet"))
    ]
    written = " ".join(names).replace("ReadOnlyModelViewSet", "ListRetrieve")
    written = written.replace("ModelViewSet", "ListCreateRetrieveUpdateDestroy").lower()
    return [name for name in _ACTIONS if name.removeprefix("partial_") in written]


def _allowed(interpreter: Interpreter, holder: Class, methods: Iterable[str]) -> list[str]:
    names = literals(interpreter.declared_member(holder, "http_method_names") or NULL)
    return [method for method in dict.fromkeys(methods) if not names or method.lower() in names]


def _page_verbs(*names: str) -> list[str]:
    return [verb for verb, views in _PAGE_VIEWS.items() if not set(names).isdisjoint(views.split())]


def _methods(interpreter: Interpreter, view: Value) -> list[str]:
    for holder in find(view, Class):
        for mapping in find(view, Record):  # as_view({"get": "list"})
            return [key.upper() for key in mapping.fields]
        actions = [_ACTIONS[name][0] for name in _actions(holder)]
        verbs = _page_verbs(*_library_names(holder)) + actions + defined_verbs(holder)
        return _allowed(interpreter, holder, verbs)
    decorators = [
        decorator for function in find(view, Closure) for decorator in function.decorators
    ]
    verbs = []
    for wrapper in map(force, [view, *decorators]):
        if type(wrapper) is External:
            name = wrapper.name.replace("()", "").removesuffix(".as_view").rpartition(".")[2]
            if name in ("api_view", "require_http_methods"):
                return verbs_of(wrapper.arguments[0]) if wrapper.arguments else ["GET"]
            verbs += _DECORATORS.get(name) or _page_verbs(name)
    return verbs


@rules.call(
    """{rest_framework,rest_framework_extensions}.{Simple,Default,ExtendedSimple,ExtendedDefault}Router
    ninja.{NinjaAPI,Router}"""
)
def _router(call: Call) -> Value:
    return new_router(call, "django")


@rules.call("rest_framework_nested.{Simple,Default,NestedSimple,NestedDefault}Router")
def _nested_router(call: Call) -> Value:
    if not call.arguments:
        return _router(call)
    above = parent.prefix if isinstance(parent := call.given(0), Router) else UNKNOWN
    lookup = f"/{{{call.text(None, 'lookup') or 'nested'}_pk}}"
    return new_router(call, "django", Text((above, "/", call.given(1, "parent_prefix"), lookup)))


@rules.call("django:register")
def _register(call: Call) -> Value:
    interpreter, prefixes = call.interpreter, call.texts(0, "prefix")
    below = group(call, regex_path(either(prefixes)) if prefixes else UNKNOWN)
    viewsets = list(find(call.given(1, "viewset"), Class))
    if not viewsets:
        serve(call, below, ["ANY"], UNKNOWN)
    for holder in viewsets:
        keys = (interpreter.declared_member(holder, name) or NULL for name in _LOOKUP_FIELDS)
        detail = f"{{{next(filter(None, map(first_literal, keys)), 'pk')}}}"
        actions = {name for base in ancestry(holder) for name in base.members} | {*_actions(holder)}
        for name, (verb, is_detail) in _ACTIONS.items():
            if name in actions:
                serve(
                    call, below, _allowed(interpreter, holder, [verb]), detail if is_detail else ""
                )
        for base in ancestry(holder):
            for method in methods_of(base):
                _extra_action(call, below, detail, base, method)
    return call.receiver


def _extra_action(call: Call, below: Router, detail: str, holder: Class, method: Closure) -> None:
    for action in annotations(call.interpreter, method, "action", "detail_route", "list_route"):
        is_detail = action.given(1, "detail") is True or action.name == "detail_route"
        path = regex_path(action.text(None, "url_path") or method.node.name)
        verbs = verbs_of(action.given(0, "methods")) or ["GET"]
        for other in methods_of(holder):
            for name in map(ir.dotted, other.node.annotations):
                if name.startswith(f"{method.node.name}.mapping."):
                    verbs.append(name.rpartition(".")[2].upper())
        serve(call, below, verbs, Text((detail if is_detail else "", "/", path)))


rules.call(f"django:{LOWER}")(serve_decorated)  # Ninja's


@rules.call("django:api_operation")
def _ninja_route(call: Call) -> Value:
    serve(call, router_of(call), verbs_of(call.given(0, "methods")), call.given(1, "path"))
    return UNKNOWN


@rules.call("django:add_router")
def _ninja_mount(call: Call) -> Value:
    child = call.given(1, "router")
    if type(child) is str:
        child = modules.imported(call.frame, *child.rpartition(".")[::2])
    mount(call, router_of(call), child, call.given(0, "prefix"))
    return NULL
