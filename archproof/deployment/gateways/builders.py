"""The routes that Java, Kotlin and C# declare by calls."""

from collections.abc import Iterator

from archproof.deployment.gateways import patterns
from archproof.deployment.gateways.source import SourceFile
from archproof.deployment.gateways.spring import Step, gateway_route
from archproof.deployment.gateways.yarp import to_template
from archproof.languages import ir
from archproof.model.deployment import EVERY_SERVICE, Forward

_METHODS = ("get", "post", "put", "patch", "delete")


def spring_forwards(source: SourceFile) -> Iterator[Forward]:
    for annotation in source.calls("EnableZuulProxy"):
        yield Forward("/", EVERY_SERVICE, source.path, annotation.line)
    for number, calls in enumerate(_route_definitions(source)):
        steps = [Step(ir.last_name(call).lower(), _arguments(call, source)) for call in calls]
        # The servlet flavour gives a path with its method, as in `GET("/users/**", http())`.
        verbs = [step for step in steps if step.name in _METHODS and step.arguments]
        predicates = [*steps, *(Step("path", verb.arguments[:1]) for verb in verbs)]
        predicates += (Step("method", [verb.name]) for verb in verbs)
        orders = (text for step in steps if step.name == "order" for text in step.arguments)
        order = patterns.whole_number(next(orders, None))
        for call, step in zip(calls, steps, strict=True):
            if step.name in ("uri", "http", "https", "lb") and call.arguments:
                if not step.arguments:
                    source.files.add_gap(source.path, call.line, "a route's target is computed")
                for target in step.arguments:
                    route = Forward("/", target, source.path, call.line)
                    yield from gateway_route(route, predicates, steps, order, number)


def _route_definitions(source: SourceFile) -> Iterator[list[ir.Call]]:
    """The calls that make up each route, in the order in which they are written."""
    bodies = (_in_order(argument) for call in source.calls("route") for argument in call.arguments)
    with_uri = [body for body in bodies if any(ir.last_name(call) == "uri" for call in body)]
    yield from sorted(with_uri, key=lambda body: body[0].line)
    if "HandlerFunctions" in source.text:
        yield from (_in_order(_own_chain(build)) for build in source.calls("build"))


def _own_chain(build: ir.Call) -> ir.Expr:
    return build.callee.holder if isinstance(build.callee, ir.Get) else None


def _in_order(node: ir.Expr) -> list[ir.Call]:
    """A chain's first call lies deepest, so a call comes after all that is inside it."""
    calls, pending = [], [node]
    while pending:
        if isinstance(node := pending.pop(), tuple):
            calls += [node] if isinstance(node, ir.Call) else []
            pending += ir.parts(node)
    return calls[::-1]


def _arguments(call: ir.Call, source: SourceFile) -> list[str]:
    if ir.last_name(call) == "method":
        return [ir.last_name(argument) or str(argument) for argument in call.arguments]
    return [text for argument in call.arguments for text in source.texts(argument)]


def forwarder_forwards(source: SourceFile) -> Iterator[Forward]:
    """YARP's `MapForwarder(template, target)`, which may also be given a new path."""
    for call in source.calls("MapForwarder"):
        templates, targets, *others = map(source.texts, (*call.arguments, None, None))
        if not (templates and targets):
            source.files.add_gap(source.path, call.line, "a route's path or target is computed")
        paths = [path for texts in others for path in texts][:1]
        for template in templates:
            rewrites = tuple(to_template(template, path) for path in paths)
            for target in targets:
                route = Forward("/", target, source.path, call.line, rewrites=rewrites)
                yield patterns.on_template(route, template, ignores_case=True)
