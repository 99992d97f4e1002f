"""AngularJS, which injects `$http` and registered constants by the names of parameters."""

from functools import partial

from archproof.extract.endpoints.evaluation import modules
from archproof.extract.endpoints.evaluation.interpreter import Call, Interpreter
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import Value, name_of
from archproof.extract.endpoints.findings import LOWER
from archproof.extract.endpoints.findings.requests import (
    Client,
    client_of,
    method_in,
    request,
    request_by_verb,
)
from archproof.languages import ir, is_test
from archproof.languages.resolver import nearest

rules = Rules()


@rules.parameter("$http")
def _client(call: Call) -> Value:
    return Client("angularjs")


@rules.parameter("*")
def _constant(call: Call) -> Value | None:
    """A parameter `$http` shows that the injector calls this function, and fills in the others."""
    code, interpreter = call.frame.code, call.interpreter
    if code is None or not any(parameter.pattern == "$http" for parameter in code.node.parameters):
        return None
    constants = interpreter.once(_constants, partial(_constants, interpreter))
    nodes = constants.get(name_of(call.receiver), {})
    for path in nearest(call.site.path, nodes):
        return interpreter.evaluate(nodes[path], interpreter.frame_of(interpreter.modules[path]))
    return None


def _constants(interpreter: Interpreter) -> dict[ir.Expr, dict[str, ir.Expr]]:
    """The value that each file registers under each name."""
    constants: dict[ir.Expr, dict[str, ir.Expr]] = {}
    files = interpreter.index.mentioning(["constant", "angular"])
    for path in sorted(set(files.get("constant", ())) & set(files.get("angular", ()))):
        if is_test(path) or path.endswith(".min.js"):
            continue
        for node in ir.walk(*modules.load(interpreter, path).tree):
            is_constant = ir.last_name(node) == "constant"
            if is_constant and isinstance(node, ir.Call) and len(node.arguments) == 2:
                constants.setdefault(node.arguments[0], {})[path] = node.arguments[1]
    return constants


@rules.call("angularjs:()")
def _configured(call: Call) -> Value:
    options = call.given(0)
    return request(call, method_in(call, options), call.option(options, "url"), client_of(call))


rules.call(f"angularjs:{LOWER} angularjs:jsonp")(request_by_verb)
rules.ignore("angularjs:*")
