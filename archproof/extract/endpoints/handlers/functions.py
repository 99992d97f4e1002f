"""Finds the functions that handle a route."""

from archproof.extract.endpoints.evaluation.alternatives import find, force
from archproof.extract.endpoints.evaluation.classes import methods_of
from archproof.extract.endpoints.evaluation.interpreter import Interpreter
from archproof.extract.endpoints.evaluation.values import UNKNOWN, Closure, Module, name_of
from archproof.extract.endpoints.findings.routers import Route
from archproof.languages import ir, is_test


def call_at(module: Module, line: int, name: str) -> ir.Call | None:
    calls = (node for node in ir.walk(*module.tree) if isinstance(node, ir.Call))
    return next((call for call in calls if (call.line, ir.last_name(call)) == (line, name)), None)


def handlers_of(interpreter: Interpreter, route: Route) -> list[Closure]:
    """In the order in which they run, so any middleware comes first."""
    if route.handler or route.call is None:
        return [route.handler] if route.handler else []
    call = route.call
    if interpreter.family.decorators_are_calls:
        for code in interpreter.codes.values():
            marks = code.node.annotations if code.module is call.frame.module else ()
            if any(isinstance(mark, ir.Call) and mark.line == call.line for mark in marks):
                return [Closure(code, call.frame.scope, of=call.frame.of)]
        given = call.given(1, "endpoint"), call.given(2, "view_func")
        return [closure for value in given for closure in find(value, Closure)]
    found = call.all(Closure)
    if route.router.framework == "fastify" and call.arguments:
        found += find(call.option(call.arguments[-1], "handler"), Closure)
    if call.arguments and not any(find(call.arguments[-1], Closure)):
        name = name_of(force(call.arguments[-1])).rpartition(".")[2]
        # The function may be declared further down than the route.
        later = call.frame.module.scope.names.get(name, UNKNOWN)
        found += list(find(later, Closure)) or _only_method(interpreter, name)
    return list({closure.code: closure for closure in found}.values())


def _only_method(interpreter: Interpreter, name: str) -> list[Closure]:
    """Where the object in `controller.list` is not known, its method's name may still tell."""
    holders = (h for h in interpreter.declaring.get(name, ()) if not is_test(h.module.path))
    found = [m for h in holders for m in methods_of(h) if m.node.name == name and m.node.body]
    return found if len(found) == 1 else []
