"""AngularJS, which injects `$http` and registered constants by the names of parameters."""

from functools import partial

from archproof.extract.endpoints.evaluation import expressions, modules
from archproof.extract.endpoints.evaluation.arguments import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import with_default
from archproof.extract.endpoints.evaluation.values import UNKNOWN, Value
from archproof.extract.endpoints.evaluation.world import Module, World
from archproof.extract.endpoints.findings import LOWER
from archproof.extract.endpoints.findings.requests import Client, request
from archproof.languages import ir, is_test
from archproof.languages.resolver import nearest

rules = Rules()


@rules.parameter("$http")
def _client(call: Call) -> Value:
    return Client("angularjs")


@rules.parameter("*")
def _constant(call: Call) -> Value:
    """Only beside `$http`, which shows that the injector calls this function."""
    code = call.frame.code
    if code is None or not any(parameter[0] == "$http" for parameter in code.node.parameters):
        return None
    known = call.world.once("angularjs constants", partial(_constants, call.world))
    places = known.get(call.receiver.name, {})
    for path in nearest(call.site.path, places):
        module, node = places[path]
        return expressions.evaluate(node, module.frame)
    return None


def _constants(world: World) -> dict[str, dict[str, tuple[Module, ir.Expr]]]:
    found: dict[str, dict[str, tuple[Module, ir.Expr]]] = {}
    files = world.index.mentioning(["constant", "angular"])
    for path in sorted(set(files.get("constant", ())) & set(files.get("angular", ()))):
        if is_test(path) or path.endswith(".min.js"):
            continue
        module = modules.load(world, path)
        for node in ir.walk(*module.tree):
            if node[0] == "call" and ir.last_name(node) == "constant" and len(node[2]) == 2:
                name, value = node[2]
                if type(name) is str:
                    found.setdefault(name, {})[path] = module, value
    return found


@rules.call(f"angularjs:{LOWER} angularjs:jsonp")
def _verb(call: Call) -> Value:
    return request(call, call.name.replace("jsonp", "get"), call.given(0), call.receiver)


@rules.call("angularjs:()")
def _configured(call: Call) -> Value:
    method = with_default(call.option(call.given(0), "method"), "GET")
    return request(call, method, call.option(call.given(0), "url"), call.receiver)


@rules.call("angularjs:*")
def _other(call: Call) -> Value:
    return UNKNOWN
