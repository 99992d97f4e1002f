"""Django's URLconfs, REST framework's views and routers, and Django Ninja."""

import re
from collections.abc import Iterable

from archproof.extract.endpoints.evaluation import modules, objects
from archproof.extract.endpoints.evaluation.arguments import Call, annotations
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import expand, literals, only_literal, value_of
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Class,
    Closure,
    Items,
    Outside,
    Record,
    Text,
    Value,
    either,
    find,
    force,
    items_of,
)
from archproof.extract.endpoints.evaluation.world import Frame, Module
from archproof.extract.endpoints.findings import LOWER, verbs_of
from archproof.extract.endpoints.findings.paths import of_regex
from archproof.extract.endpoints.findings.routers import (
    Router,
    group,
    mount,
    new_router,
    serve,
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
    written, view = call.given(0, "route"), call.given(1, "view")
    if call.name != "path":
        written = either(
            value_of(tuple(of_regex(p) if isinstance(p, str) else p for p in pieces))
            for pieces in expand(written)
        )
    made = new_router(call, "django", written)
    children = list(find(view, Router))
    for child in children:
        mount(call, made, child)
    is_added = type(view) is Outside and _ADDED.search(view.name) and not any(find(view, Class))
    if not children and type(view) is not Items and not is_added:
        serve(call, made, _methods(view) or ["ANY"], "")
    return made


@rules.call("django.include")
def _include(call: Call) -> Value:
    values: list[Value] = []
    for each in items_of(call.given(0, "arg"))[: 1 if _is_pair(call.given(0, "arg")) else None]:
        each = force(each)
        if type(each) in (str, Text):
            each = force(modules.imported(call.frame, only_literal(each), ""))
        if type(each) is Module:
            call.world.wanted.add(each.path)
            each = modules.member_of(each, "urlpatterns")
        values += find(each, Router)
    return Items(values)


def _is_pair(value: Value) -> bool:
    """`(patterns, app_name)`."""
    return type(value) is Items and len(value.values) == 2 and type(force(value.values[1])) is str


@rules.call("django.i18n_patterns rest_framework.format_suffix_patterns")
def _patterns(call: Call) -> Value:
    return Items(list(call.all(Router)))


@rules.each_file
def _root(module: Module) -> None:
    if "urlpatterns" in module.scope.names:
        name = only_literal(django_setting(module.world, module.path, "ROOT_URLCONF"))
        if name and f"/{module.path}".endswith(
            (f"/{name.replace('.', '/')}.py", f"/{name.replace('.', '/')}/__init__.py")
        ):
            for router in find(module.scope.names["urlpatterns"], Router):
                router.is_root = True


def _library_names(holder: Class) -> list[str]:
    return [
        each.name.rpartition(".")[2] for each in objects.lineage(holder) if type(each) is Outside
    ]


def _actions(holder: Class) -> list[str]:
    """Those that its bases' names promise, as `ListCreateAPIView` does."""
    names = [
        name for name in _library_names(holder) if name.endswith(("APIView", "Mixin", "ViewSet"))
    ]
    written = " ".join(names).replace("ReadOnlyModelViewSet", "ListRetrieve")
    written = written.replace("ModelViewSet", "ListCreateRetrieveUpdateDestroy").lower()
    return [name for name in _ACTIONS if name.removeprefix("partial_") in written]


def _allowed(holder: Class, methods: Iterable[str]) -> list[str]:
    names = literals(objects.declared_member(holder, "http_method_names") or NULL)
    return [item for item in dict.fromkeys(methods) if not names or item.lower() in names]


def _methods(view: Value) -> list[str]:
    found: list[str] = []
    for holder in find(view, Class):
        for mapping in find(view, Record):  # as_view({"get": "list"})
            return [key.upper() for key in mapping.fields]
        names = set(_library_names(holder))
        found += [verb for verb, views in _PAGE_VIEWS.items() if names & set(views.split())]
        found += [_ACTIONS[name][0] for name in _actions(holder)] + defined_verbs(holder)
        return _allowed(holder, found)
    wrappers = [
        view,
        *(decorator for function in find(view, Closure) for decorator in function.decorators),
    ]
    for each in filter(lambda each: type(each) is Outside, map(force, wrappers)):
        name = each.name.replace("()", "").removesuffix(".as_view").rpartition(".")[2]
        if name in ("api_view", "require_http_methods"):
            return verbs_of(each.arguments[0]) if each.arguments else ["GET"]
        found += _DECORATORS.get(
            name, [v for v, views in _PAGE_VIEWS.items() if name in views.split()]
        )
    return found


@rules.call(
    """{rest_framework,rest_framework_extensions}.{Simple,Default,ExtendedSimple,ExtendedDefault}Router"""
)
def _router(call: Call) -> Value:
    return new_router(call, "django")


@rules.call("rest_framework_nested.{Simple,Default,NestedSimple,NestedDefault}Router")
def _nested_router(call: Call) -> Value:
    if not call.arguments:
        return _router(call)
    above = getattr(call.given(0), "prefix", UNKNOWN)
    lookup = f"/{{{call.text(None, 'lookup') or 'nested'}_pk}}"
    return new_router(call, "django", Text((above, "/", call.given(1, "parent_prefix"), lookup)))


@rules.call("django:register")
def _register(call: Call) -> Value:
    below = group(
        call, either(map(of_regex, call.texts(0, "prefix"))) if call.texts(0, "prefix") else UNKNOWN
    )
    viewsets = list(find(call.given(1, "viewset"), Class))
    if not viewsets:
        serve(call, below, ["ANY"], UNKNOWN)
    for holder in viewsets:
        named = (
            objects.declared_member(holder, name) for name in ("lookup_url_kwarg", "lookup_field")
        )
        one = f"{{{next(filter(None, (only_literal(value or NULL) for value in named)), 'pk')}}}"
        members = {
            name: each for each in reversed(objects.ancestry(holder)) for name in each.members
        }
        for name, (method, is_detail) in _ACTIONS.items():
            if name in members or name in _actions(holder):
                serve(call, below, _allowed(holder, [method]), one * is_detail)
        for each in objects.ancestry(holder):
            for function, frame in objects.functions(each):
                _extra_action(call, below, one, each, function, frame)
    return call.receiver


def _extra_action(
    call: Call, below: Router, one: str, holder: Class, function: ir.Function, frame: Frame
) -> None:
    for action in annotations(frame, function, "action", "detail_route", "list_route"):
        is_detail = action.given(1, "detail") is True or action.name == "detail_route"
        path = of_regex(action.text(None, "url_path")) or function.name
        methods = verbs_of(action.given(0, "methods")) or ["GET"]
        others = (
            ir.dotted(annotation)
            for other, _ in objects.functions(holder)
            for annotation in other.annotations
        )
        methods += [
            e.rpartition(".")[2].upper()
            for e in others
            if e.startswith(f"{function.name}.mapping.")
        ]
        serve(call, below, methods, f"{one * is_detail}/{path}")


@rules.call("ninja.{NinjaAPI,Router}")
def _ninja(call: Call) -> Value:
    return new_router(call, "django")


@rules.call(f"django:{LOWER} django:api_operation")
def _ninja_route(call: Call) -> Value:
    has_list = call.name == "api_operation"
    methods = verbs_of(call.given(0, "methods") if has_list else call.name)
    serve(call, call.receiver, methods, call.given(has_list, "path"))
    return UNKNOWN


@rules.call("django:add_router")
def _ninja_mount(call: Call) -> Value:
    child = call.given(1, "router")
    if type(child) is str:
        child = modules.imported(call.frame, *child.rpartition(".")[::2])
    for router in find(child, Router):
        mount(call, call.receiver, router, call.given(0, "prefix"))
    return NULL
