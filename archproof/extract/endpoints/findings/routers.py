"""Routers, what is mounted on them, and the full path of each route."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from archproof.extract.endpoints.evaluation.arguments import Call
from archproof.extract.endpoints.evaluation.texts import Pieces, expand, holes, literal
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    Handle,
    Site,
    Text,
    Unknown,
    Value,
    either,
    items_of,
)
from archproof.extract.endpoints.evaluation.world import World
from archproof.extract.endpoints.findings import NO_DATA, author, findings, report
from archproof.extract.endpoints.findings.paths import route_paths
from archproof.model.budget import cut, spend
from archproof.model.fact_data import EndpointData

_IGNORING_CASE = frozenset({"express", "koa", "nestjs", "aspnet"})
_MAX_WAYS = 256


class Mount(NamedTuple):
    parent: "Router"
    prefix: Value
    replaces: bool  # the prefix takes the place of the router's own
    is_default: bool = False  # it holds only if the router is mounted nowhere else


@dataclass(eq=False, repr=False)
class Router(Handle):
    origin: tuple[Site, str] | None = None  # the call that made it
    prefix: Value = ""
    is_root: bool = False  # it can be served as it is
    is_guess: bool = False  # only its name says that it is a router
    mounts: list[Mount] = field(default_factory=list)

    @property
    def framework(self) -> str:
        return self.kind.partition(".")[0]


@dataclass(eq=False, repr=False)
class Route(Handle):
    router: Router = field(default_factory=lambda: Router(""))
    methods: Sequence[str] = ()
    path: Value = ""
    site: Site = Site("", 0)  # noqa: RUF009
    data: EndpointData = NO_DATA


def new_router(call: Call, kind: str, prefix: Value = "", is_root: bool = False) -> Router:
    return Router(kind, origin=(call.site, call.name), prefix=prefix, is_root=is_root)


def given_router(call: Call, kind: str, is_root: bool = False) -> Router:
    """For a `type` rule. Whoever passes the router in knows where it is mounted."""
    owner = call.receiver.owner if type(call.receiver) is Unknown else None
    call.world.heat(owner)
    return Router(kind, owner=owner, is_root=is_root)


def mount(
    call: Call, parent: Router, child: Router, prefix: Value = "", replaces: bool = False
) -> None:
    if child is not parent:
        child.mounts.append(Mount(parent, prefix, replaces))
        findings(call.world).mounted.update(filter(None, [child.origin]))


def group(call: Call, prefix: Value, kind: str = "") -> Router:
    """A router below the one that is called."""
    made = Router(kind or call.receiver.kind, prefix=prefix)
    made.mounts.append(Mount(call.receiver, "", False))
    return made


def serve(call: Call, router: Router, methods: Sequence[str], path: Value) -> Route:
    path = _any_of(path)
    for hole in (hole for pieces in expand(path) for hole in holes(pieces)):
        call.world.heat(hole.owner)
    site = author(call.site, call.frame.callers, path)
    route = Route(f"{router.framework}.route", {}, None, router, methods, path, site)
    findings(call.world).routes.append(route)
    return route


def declare(
    world: World,
    site: Site,
    framework: str,
    methods: Sequence[str],
    parts: Sequence[Value],
    data: EndpointData = NO_DATA,
) -> None:
    """A route that annotations or a file's name declare. Each part may be a list of choices."""
    path = Text(tuple(each for part in parts for each in ("/", _any_of(part))))
    router = Router(framework, is_root=True)
    findings(world).routes.append(Route(framework, {}, None, router, methods, path, site, data))


def _any_of(path: Value) -> Value:
    return either(items_of(path) or [""])


def _ways_up(
    router: Router, seen: tuple[Router, ...] = ()
) -> Iterator[tuple[Router, tuple[Value, ...]]]:
    """Each root from which a router is reached, with the prefixes on the way."""
    spend(1 + len(router.mounts) * (1 + len(seen)))
    own = _any_of(router.prefix)
    mounts = [each for each in router.mounts if each.parent not in seen]
    mounts = [each for each in mounts if not each.is_default] or mounts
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
    is_copy: bool  # from running a function alone, which is also run for its real caller

    @property
    def rank(self) -> tuple[bool, ...]:
        is_open = any(hole.owner for hole in holes(self.prefix + self.path))
        return not self.is_copy, not is_open, self.root.is_root and not self.root.is_guess


def _ways(world: World, route: Route) -> Iterator[_Way]:
    found = list(islice(_ways_up(route.router), _MAX_WAYS + 1))
    if len(found) > _MAX_WAYS:
        cut("alternatives", route.site)
    for root, prefixes in found:
        is_mounted_elsewhere = root.origin in findings(world).mounted
        is_copy = root.owner.is_called if root.owner else is_mounted_elsewhere
        for prefix in expand(Text(tuple(each for p in prefixes for each in ("/", p)))):
            for path in expand(route.path):
                if not any(hole.owner and hole.owner.is_called for hole in holes(path)):
                    yield _Way(route, root, prefix, path, is_copy)


def conclude(world: World) -> None:
    by_site: dict[Site, list[_Way]] = defaultdict(list)
    for route in list(findings(world).routes):
        if route.methods:
            world.bounded(route.site, by_site[route.site].extend, _ways(world, route))
    for site, ways in by_site.items():
        world.bounded(site, _report_best, world, ways)


def _report_best(world: World, ways: list[_Way]) -> None:
    best = max((way.rank for way in ways), default=None)
    for way in ways:
        if way.rank == best:
            _report(world, way)


def _written(way: _Way) -> str | None:
    """An unknown start is left out, and any other unknown is taken for one segment."""
    if literal(way.path) is None and not any(isinstance(each, str) for each in way.path):
        return None
    text = ""
    for unknown in (*way.prefix, "/", *way.path):
        if isinstance(unknown, str):
            text += unknown
        elif text.strip("/") and not unknown.is_silent and not unknown.env:
            text += "{_}"
    return text


def _report(world: World, way: _Way) -> None:
    route, unknowns, written = way.route, holes(way.prefix + way.path), _written(way)
    framework = route.router.framework
    settings = tuple(dict.fromkeys(hole.env for hole in unknowns if hole.env))
    data = route.data._replace(ignores_case=framework in _IGNORING_CASE, settings=settings)
    is_sure = way.rank[-1] and all(hole.is_silent and hole.env for hole in unknowns)
    paths = [] if written is None else route_paths(written)
    for endpoint in [f"{method} {path}" for path in paths for method in route.methods] or [""]:
        report(world, route.site, "serves_route", endpoint or None, framework, is_sure, None, data)
