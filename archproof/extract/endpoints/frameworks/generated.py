"""Clients that were generated from an OpenAPI document.

Their runtimes are too intricate to evaluate, but every generator writes one function for each
operation, and that function has the path and the method as literals.
"""

import re
from collections.abc import Iterator

from archproof.extract.endpoints.evaluation import modules, objects
from archproof.extract.endpoints.evaluation.alternatives import alternatives, force
from archproof.extract.endpoints.evaluation.interpreter import Call, Interpreter
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import expand, known_parts
from archproof.extract.endpoints.evaluation.values import NULL, UNKNOWN, Module, Record, Text, Value
from archproof.extract.endpoints.findings import LOWER, UPPER, VERBS
from archproof.extract.endpoints.findings.requests import BASE, Client, client_of, messages, request
from archproof.extract.endpoints.frameworks.basics import map_entries
from archproof.languages import ir, is_test
from archproof.languages.resolver import nearest

rules = Rules()

_PATH = re.compile(r"/(?!/)[\w{%:$.-][^\s]*")
_METHOD = re.compile(rf"(?i)(?:method)?({'|'.join(VERBS)})(?:async)?")


@rules.call("@hey-api/client-{fetch,axios,next,nuxt}.createClient openapi-fetch")
def _client(call: Call) -> Value:
    return _configure(call.on(Client("generated")))


rules.pass_through("@hey-api/client-{fetch,axios,next,nuxt}.createConfig")


@rules.call("generated:setConfig")
def _configure(call: Call) -> Value:
    if (base := call.option(call.given(0), "baseUrl", "baseURL")) is not NULL:
        call.handle.fields[BASE] = base
    return call.receiver


@rules.call(f"generated:{LOWER} generated:{UPPER}")
def _verb(call: Call) -> Value:
    given = call.given(0)
    url = call.option(given, "url") if type(given) is Record else given
    return request(call, call.name, url, client_of(call))


@rules.each_file
def _operations(interpreter: Interpreter, module: Module) -> None:
    if not module.has_marker("generated"):
        return
    evaluated = {
        site.line
        for message in messages(interpreter)
        for site in message.chain
        if site.path == module.path and _is_whole(message.target)
    }
    client = Client("generated", {BASE: _base(interpreter, module)})
    for function in _named_functions(*module.tree):
        lines = {step.line for step in ir.walk(function.body) if isinstance(step, ir.Call)}
        is_outer = any(map(_operation, _named_functions(function.body)))
        if not is_outer and lines.isdisjoint(evaluated) and (operation := _operation(function)):
            request(Call(interpreter.frame_of(module), function.line, ""), *operation, client)


def _named_functions(*roots: ir.Expr) -> Iterator[ir.Function]:
    return (node for node in ir.walk(*roots) if isinstance(node, ir.Function) and node.name)


def _is_whole(url: Value) -> bool:
    return any(_PATH.search(part) for pieces in expand(url) for part in known_parts(pieces))


def _operation(function: ir.Function) -> tuple[str, str] | None:
    """The first method and the first path that a function names."""
    paths: list[str] = []
    words: list[str] = []
    for node in ir.walk(function.body):
        if isinstance(node, ir.Text):
            text = "".join(part if type(part) is str else "{_}" for part in node.parts)
            paths.append(text.removeprefix("{_}"))
            continue
        parts = [value for _, value in node.entries] if isinstance(node, ir.Map) else ir.parts(node)
        texts = [part for part in parts if type(part) is str]
        paths += texts
        if isinstance(node, ir.Get) and (
            re.search(r"(?i)method|client", ir.dotted(node)) or not ir.dotted(node.holder)
        ):
            texts = [node.name]  # as in `HttpMethod.GET`
        words += texts
    path = next(filter(_PATH.fullmatch, paths), None)
    method = next(filter(None, map(_METHOD.fullmatch, words)), None)
    return (method[1], re.sub(r"%[sdv]", "{_}", path)) if path and method else None


def _base(interpreter: Interpreter, module: Module) -> Value:
    """The base URL, from wherever each family of generators keeps it."""
    frame, names = interpreter.frame_of(module), module.scope.names
    if "OpenAPI" in names:
        return objects.member(frame, force(names["OpenAPI"]), "BASE")
    for name in ("BASE_PATH", "client"):
        for alternative in alternatives(names.get(name, NULL)):
            if type(alternative) in (str, Text):
                return alternative
            if isinstance(alternative, Client):
                return alternative.fields.get(BASE, NULL)
    return _configured(interpreter, module.path) if "client" in names else UNKNOWN


def _configured(interpreter: Interpreter, path: str) -> Value:
    """The base that the nearest `setConfig` or `createConfig` gives a hey-api client."""
    files = interpreter.index.mentioning(["setConfig", "createConfig"])
    package = interpreter.settings.project_of(path, "package.json")
    for word in ("setConfig", "createConfig"):
        for other in nearest(path, sorted(files.get(word, ()))):
            if is_test(other) or interpreter.settings.project_of(other, "package.json") != package:
                continue
            module = modules.load(interpreter, other)
            for node in ir.walk(*module.tree):
                if isinstance(node, ir.Call) and ir.last_name(node) == word:
                    for options in map(map_entries, node.arguments):
                        if (base := options.get("baseUrl", options.get("baseURL"))) is not None:
                            return interpreter.evaluate(base, interpreter.frame_of(module))
    return UNKNOWN
