"""The routes of Spring Cloud Gateway and Zuul, from a service's settings."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from archproof.deployment.gateways import patterns
from archproof.deployment.gateways.keys import Key
from archproof.model.deployment import Forward, Rewrite, Setting

_SECTIONS = [
    f"spring.cloud.gateway{ending}" for ending in ("", ".mvc", ".server.webflux", ".server.webmvc")
]
_CONDITIONS = {"header", "query", "cookie", "weight", "remoteaddr", "before", "after", "between"}
_LISTED = re.compile(r"spring\.cloud\.gateway\.[\w.]*routes\[")
_PER_ORDER = 10_000  # Of routes with one `order`, the first wins.


class Step(NamedTuple):
    """A predicate or a filter, in settings or in code."""

    name: str  # in lower case
    arguments: Sequence[str]


def gateway_route(
    route: Forward, predicates: Sequence[Step], filters: Sequence[Step], order: int, number: int
) -> Iterator[Forward]:
    def given(name: str) -> list[str]:
        return [text for step in predicates if step.name == name for text in step.arguments]

    target = re.sub(r"^lb:(?=\w+://)", "", route.target)
    route = route._replace(
        # The gateway ignores the path of a route's URI.
        target="" if re.match("forward:|no:", target) else patterns.split_url(target)[0],
        priority=-order * _PER_ORDER - number,
        methods=tuple(method.upper() for method in given("method")),
        hosts=patterns.virtual_hosts(re.sub(r"\{\w+\}|\*\*", "*", host) for host in given("host")),
        is_conditional=any(step.name in _CONDITIONS for step in predicates),
    )
    for template in [path for path in given("path") if path.startswith(("/", "$"))] or ["/**"]:
        rewrites = (_rewrite(step, template) for step in filters)
        yield patterns.on_template(route._replace(rewrites=tuple(filter(None, rewrites))), template)


def _rewrite(step: Step, template: str) -> Rewrite | None:
    match step.name, step.arguments:
        case "stripprefix", parts:
            count = patterns.whole_number(parts[0] if parts else None, 1)
            return Rewrite(f"^(?:/[^/]*){{0,{count}}}", "")
        case "prefixpath", [prefix]:
            return patterns.add_prefix(prefix)
        case "rewritepath", [pattern, replacement]:
            return Rewrite(pattern, patterns.with_groups(replacement))
        case "setpath", [path]:
            return Rewrite(patterns.template_pattern(template), patterns.template_replacement(path))
    return None


def in_force(settings: Sequence[Setting], variant: str) -> list[Setting]:
    """A profile that lists routes replaces the whole list, and not its items one by one."""
    own = [setting for setting in settings if variant and setting.variant == variant]
    has_list = any(_LISTED.match(s.key) and "predicates" in s.key.lower() for s in own)
    common = (s for s in settings if not (s.variant or (has_list and _LISTED.match(s.key))))
    return [*common, *own]


def gateway_forwards(root: Key) -> Iterator[Forward]:
    for section in (root[name] for name in _SECTIONS):
        defaults = _steps(section["defaultfilters"])
        for number, route in enumerate(section["routes"]):
            steps = _steps(route["predicates"]), [*defaults, *_steps(route["filters"])]
            order = patterns.whole_number(route["order"].text)
            for uri in route["uri"].settings:
                forward = Forward("/", uri.value, uri.file, uri.line)
                yield from gateway_route(forward, *steps, order, number)


def _steps(listed: Key) -> list[Step]:
    """Each is written `Name=a,b`, or with the keys `name` and `args`."""
    steps = []
    for step in (listed, *listed):
        name, _, written = step.text.partition("=")
        arguments = [text.strip() for text in written.split(",") if text.strip()]
        if step["name"].text:
            name = step["name"].text
            given = sorted(step["args"], key=lambda key: key.name == "replacement")
            arguments = [item for argument in given for item in argument.items]
        if name:
            steps.append(Step(name.strip().lower(), arguments))
    return steps


def discovery_locator(root: Key) -> Forward | None:
    """The line that makes the gateway route to each service of the registry."""
    switches = (root[f"{name}.discovery.locator.enabled"] for name in _SECTIONS)
    return next((switch.forward() for switch in switches if switch.is_true), None)


def located_forwards(locator: Forward, names: Sequence[str]) -> Iterator[Forward]:
    """Any case fits, since Eureka spells a name in capitals and other registries do not."""
    for name in names:
        path = f"(?i)^/{re.escape(name)}(?:/|$)"
        yield locator._replace(path=path, match="regex", target=f"lb://{name}", replacement="/")


def zuul_forwards(root: Key) -> Iterator[Forward]:
    zuul = root["zuul"]
    for number, route in enumerate(zuul["routes"]):
        template = route["path"].text or route.text or f"/{route.name}/**"
        given = route["url"] or route["serviceid"]
        servers = root[given.text or route.name]["ribbon.listofservers"]
        strips = not route["stripprefix"].is_false
        # The route for all other paths comes last, wherever it is written.
        priority = -_PER_ORDER * 2 if template == "/**" else -number
        for target in servers.items or given.texts or [route.name]:
            target = "" if target.startswith("forward:") else target
            forward = (given or route).forward()._replace(target=target, priority=priority)
            yield _zuul_route(zuul, forward, "/" + template.lstrip("/"), strips)
    ignored = zuul["ignoredpatterns"]
    for template in ignored.items:
        yield patterns.on_template(ignored.forward()._replace(priority=1), template)


def implicit_zuul_forwards(root: Key, proxy: Forward, names: Sequence[str]) -> Iterator[Forward]:
    """Zuul routes to each service of the registry that has no route and is not ignored."""
    zuul = root["zuul"]
    routed = {(route["serviceid"].text or route.name).lower() for route in zuul["routes"]}
    for name in (name.lower() for name in names):
        is_ignored = any(fnmatchcase(name, glob.lower()) for glob in zuul["ignoredservices"].items)
        if name not in routed and not is_ignored:
            forward = proxy._replace(target=f"lb://{name}", priority=-_PER_ORDER)
            yield _zuul_route(zuul, forward, f"/{name}/**", strips=True)


def _zuul_route(zuul: Key, forward: Forward, template: str, strips: bool) -> Forward:
    """`zuul.stripPrefix` is about the common prefix, and a route's about its own."""
    prefix = f"/{zuul['prefix'].text.strip('/')}".rstrip("/")
    own = template.partition("*")[0].rpartition("/")[0] if strips and "*" in template else ""
    kept = prefix if zuul["stripprefix"].is_false else ""
    rewrites = (Rewrite(f"^{re.escape(prefix + own)}", kept),) if prefix + own else ()
    return patterns.on_template(forward._replace(rewrites=rewrites), prefix + template)
