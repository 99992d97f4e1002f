"""Routers, what is mounted on them, and the full path of each route."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from archproof.extract.endpoints.evaluation.alternatives import either, find, items_of
from archproof.extract.endpoints.evaluation.interpreter import Call, Interpreter
from archproof.extract.endpoints.evaluation.texts import (
    Pieces,
    expand,
    holes,
    known_parts,
    literal,
    literals,
)
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Closure,
    Handle,
    Text,
    Unknown,
    Value,
    unknown_of,
)
from archproof.extract.endpoints.findings import NO_DATA, report, site_that_wrote, verbs_of
from archproof.extract.endpoints.findings.regexes import of_regex
from archproof.extract.endpoints.findings.syntaxes import route_paths, verbatim
from archproof.extract.endpoints.findings.versions import syntax_of
from archproof.model.budget import Site, cut, spend
from archproof.model.fact_data import EndpointData

DOUBT = Unknown(is_optional=True)  # in a path, it adds no text but makes the route probable

_IGNORING_CASE = frozenset({"express", "koa", "nestjs", "aspnet", "fiber"})
_TAKING_FORMAT = frozenset({"rails"})
_MAX_WAYS = 256


class Mount(NamedTuple):
    parent: "Router"
    prefix: Value
    replaces: bool  # the prefix takes the place of the router's own
    is_default: bool = False  # it holds only if the router is mounted nowhere else


@dataclass(eq=False, repr=False)
class Router(Handle):
    is_router = True

    origin: tuple[Site, str] | None = None  # the call that made it
    prefix: Value = ""
    is_root: bool = False  # it can be served as it is
    is_guess: bool = False  # only its name says that it is a router
    mounts: list[Mount] = field(default_factory=list)


@dataclass(eq=False, repr=False, kw_only=True)
class Route(Handle):
    router: Router
    methods: Sequence[str]
    path: Value
    site: Site
    data: EndpointData = NO_DATA
    call: Call | None = None  # the one that is given its handler, or that decorates it
    handler: Closure | None = None  # the method that annotations map it to


def reported_routes(interpreter: Interpreter) -> dict[tuple[Site, str | None], Route]:
    """The route behind each fact, by the fact's place and endpoint."""
    return interpreter.once(reported_routes, dict)


def _routes(interpreter: Interpreter) -> list[Route]:
    return interpreter.once(Route, list)


def _mounted_origins(interpreter: Interpreter) -> set[tuple[Site, str] | None]:
    return interpreter.once(Mount, set)


def router_of(call: Call) -> Router:
    """The receiver, in a rule for a router's method."""
    assert isinstance(call.receiver, Router)
    return call.receiver


def new_router(call: Call, kind: str, prefix: Value = "", is_root: bool = False) -> Router:
    return Router(kind, origin=(call.site, call.name), prefix=prefix, is_root=is_root)


def given_router(call: Call, kind: str, is_root: bool = False) -> Router:
    """The router of a `type` rule. Whoever passes it in knows where it is mounted."""
    owner = unknown_of(call.receiver).owner
    call.interpreter.request_callers(owner)
    return Router(kind, owner=owner, is_root=is_root)


def mount(
    call: Call,
    parent: Router,
    children: Value | list[Router],
    prefix: Value = "",
    replaces: bool = False,
) -> None:
    """Mounts all the routers that are in `children`."""
    for child in children if isinstance(children, list) else find(children, Router):
        if child is not parent:
            child.mounts.append(Mount(parent, prefix, replaces))
            _mounted_origins(call.interpreter).add(child.origin)


def group(call: Call, prefix: Value, kind: str = "") -> Router:
    """A new router below the one that is called."""
    parent = router_of(call)
    return Router(kind or parent.kind, prefix=prefix, mounts=[Mount(parent, "", False)])


def serve(call: Call, router: Router, methods: Sequence[str], path: Value) -> Route:
    path = _any_of(path)
    for hole in (hole for pieces in expand(path) for hole in holes(pieces)):
        call.interpreter.request_callers(hole.owner)
    site = site_that_wrote(call, path)
    route = Route(f"{router.framework}.route", router=router, methods=methods, path=path, site=site)
    route.call = call
    _routes(call.interpreter).append(route)
    return route


def regex_path(pattern: Value) -> Value:
    """The paths of a regular expression, for a router that also has a syntax of its own."""

    def read(piece: str | Unknown) -> Value:
        return either(map(verbatim, of_regex(piece))) if isinstance(piece, str) else piece

    return either(Text(tuple(map(read, pieces))) for pieces in expand(pattern))


def verbs_in(handles: Iterable[Handle]) -> list[str]:
    """The methods of objects such as axum's `get(handler)`, which keep them in `<verbs>`."""
    return [verb for handle in handles for verb in literals(handle.fields.get("<verbs>", NULL))]


def serve_named_verb(call: Call) -> Value:
    """The rule for `router.get(path, handler)`."""
    serve(call, router_of(call), verbs_of(call.name), call.given(0))
    return call.receiver


def serve_decorated(call: Call) -> Value:
    """The rule for Python's `@router.get(path)`."""
    serve(call, router_of(call), verbs_of(call.name), call.given(0, "path", "rule"))
    return UNKNOWN


def serve_given_verbs(call: Call) -> Value:
    """The rule for `router.on(methods, path, handler)`."""
    serve(call, router_of(call), verbs_of(call.given(0)), call.given(1))
    return call.receiver


def declare(
    interpreter: Interpreter,
    site: Site,
    framework: str,
    methods: Sequence[str],
    parts: Sequence[Value],
    data: EndpointData = NO_DATA,
    handler: Closure | None = None,
) -> None:
    """Adds a route that annotations or a file's name declare. A part may be a list of choices."""
    path = Text(tuple(piece for part in parts for piece in ("/", _any_of(part))))
    router = Router(framework, is_root=True)
    route = Route(framework, router=router, methods=methods, path=path, site=site, data=data)
    route.handler = handler
    _routes(interpreter).append(route)


def _any_of(path: Value) -> Value:
    return either(items_of(path) or [""])


def _ways_up(
    router: Router, seen: tuple[Router, ...] = ()
) -> Iterator[tuple[Router, tuple[Value, ...]]]:
    """Each root from which a router is reached, with the prefixes on the way."""
    spend(1 + len(router.mounts) * (1 + len(seen)))
    own = _any_of(router.prefix)
    mounts = [mount for mount in router.mounts if mount.parent not in seen]
    mounts = [mount for mount in mounts if not mount.is_default] or mounts
    if not mounts:
        yield router, (own,)
    for parent, prefix, replaces, _ in mounts:
        for root, above in _ways_up(parent, (*seen, router)):
            yield root, (*above, _any_of(prefix), "" if replaces and prefix is not NULL else own)


class _Way(NamedTuple):
    """One way in which a route is reached."""

    route: Route
    root: Router
    prefix: Pieces
    path: Pieces
    is_copy: bool  # it comes from running a function alone that is also run for a real caller

    @property
    def rank(self) -> tuple[bool, ...]:
        is_open = any(hole.owner for hole in holes(self.prefix + self.path))
        return not self.is_copy, not is_open, self.root.is_root and not self.root.is_guess


def _ways(interpreter: Interpreter, route: Route) -> Iterator[_Way]:
    ways = list(islice(_ways_up(route.router), _MAX_WAYS + 1))
    if len(ways) > _MAX_WAYS:
        cut("alternatives", route.site)
    for root, prefixes in ways:
        is_mounted_elsewhere = bool(root.origin) and root.origin in _mounted_origins(interpreter)
        is_copy = root.owner.is_called if root.owner else is_mounted_elsewhere
        for prefix in expand(Text(tuple(piece for part in prefixes for piece in ("/", part)))):
            for path in expand(route.path):
                if not any(hole.owner and hole.owner.is_called for hole in holes(path)):
                    yield _Way(route, root, prefix, path, is_copy)


def report_routes(interpreter: Interpreter) -> None:
    """Makes the facts, now that every prefix is known."""
    by_site: dict[Site, list[_Way]] = defaultdict(list)
    for route in list(_routes(interpreter)):
        if route.methods:
            interpreter.bounded(route.site, by_site[route.site].extend, _ways(interpreter, route))
    for site, ways in by_site.items():
        interpreter.bounded(site, _report_best, interpreter, ways)


def _report_best(interpreter: Interpreter, ways: list[_Way]) -> None:
    best = max((way.rank for way in ways), default=None)
    for way in ways:
        if way.rank == best:
            _report(interpreter, way)


def _written(way: _Way) -> str | None:
    """An unknown start is left out, and any other unknown is taken for one segment."""
    if literal(way.path) is None and not known_parts(way.path):
        return None
    text = ""
    for piece in (*way.prefix, "/", *way.path):
        if isinstance(piece, str):
            text += piece
        elif text.strip("/") and not piece.is_optional and not piece.env:
            text += "{_}"
    return text


def _report(interpreter: Interpreter, way: _Way) -> None:
    route, unknowns, written = way.route, holes(way.prefix + way.path), _written(way)
    framework = route.router.framework
    settings = tuple(dict.fromkeys(hole.env for hole in unknowns if hole.env))
    data = route.data._replace(
        ignores_case=framework in _IGNORING_CASE,
        takes_format=framework in _TAKING_FORMAT,
        settings=settings,
    )
    is_sure = way.rank[-1] and all(hole.is_optional and hole.env for hole in unknowns)
    syntax = syntax_of(interpreter, framework, route.site.path)
    paths = [] if written is None else route_paths(written, syntax)
    endpoints = [f"{method} {path}" for path in paths for method in route.methods]
    for endpoint in endpoints or (None,):
        reported_routes(interpreter)[route.site, endpoint] = route
        report(
            interpreter, route.site, "serves_route", endpoint, framework, is_sure=is_sure, data=data
        )
