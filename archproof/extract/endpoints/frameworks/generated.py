"""Clients that were generated from an OpenAPI document.

Their runtimes are too intricate to evaluate, but every generator writes one function for each
operation, and that function has the path and the method as literals.
"""

import re
from dataclasses import replace

from archproof.extract.endpoints.evaluation import expressions, modules, objects
from archproof.extract.endpoints.evaluation.arguments import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import expand
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Record,
    Text,
    Value,
    alternatives,
    force,
)
from archproof.extract.endpoints.evaluation.world import Module, World
from archproof.extract.endpoints.findings import LOWER, UPPER, VERBS, findings
from archproof.extract.endpoints.findings.requests import BASE, Client, request
from archproof.languages import ir, is_test
from archproof.languages.resolver import nearest

rules = Rules()

_PATH = re.compile(r"/(?!/)[\w{%:$.-][^\s]*")
_METHOD = re.compile(rf"(?i)(?:method)?({'|'.join(VERBS)})(?:async)?")


@rules.call("@hey-api/client-{fetch,axios,next,nuxt}.createClient openapi-fetch")
def _client(call: Call) -> Value:
    return _configure(replace(call, receiver=Client("generated")))


@rules.call("@hey-api/client-{fetch,axios,next,nuxt}.createConfig")
def _config(call: Call) -> Value:
    return call.given(0)


@rules.call("generated:setConfig")
def _configure(call: Call) -> Value:
    if (base := call.option(call.given(0), "baseUrl", "baseURL")) is not NULL:
        call.receiver.fields[BASE] = base
    return call.receiver


@rules.call(f"generated:{LOWER} generated:{UPPER}")
def _verb(call: Call) -> Value:
    given = call.given(0)
    url = call.option(given, "url") if type(given) is Record else given
    return request(call, call.name, url, call.receiver)


@rules.each_file
def _operations(module: Module) -> None:
    if not module.shows("generated"):
        return
    messages = findings(module.world).messages
    evaluated = {
        site.line
        for m in messages
        for site in m.chain
        if site.path == module.path and _is_whole(m.target)
    }
    client = Client("generated", {BASE: _base(module)})
    for node in ir.walk(*module.tree):
        steps = list(ir.walk(node[3])) if node[0] == "func" and node[1] else []
        is_outer = any(step[0] == "func" and step[1] and _operation(step) for step in steps)
        lines = {step[4] for step in steps if step[0] == "call"}
        if steps and not is_outer and lines.isdisjoint(evaluated) and (found := _operation(node)):
            request(Call(module.frame, node[4], ""), *found, client)


def _is_whole(url: Value) -> bool:
    return any(
        isinstance(piece, str) and _PATH.search(piece) for pieces in expand(url) for piece in pieces
    )


def _operation(function: ir.Expr) -> tuple[str, str] | None:
    """The first method and the first path that a function names."""
    paths: list[str] = []
    words: list[str] = []
    for node in ir.walk(function[3]):
        if node[0] == "text":
            paths.append(
                "".join(each if type(each) is str else "{_}" for each in node[1]).removeprefix(
                    "{_}"
                )
            )
            continue
        inside = [value for _, value in node[1]] if node[0] == "map" else ir.parts(node)
        texts = [expression for expression in inside if type(expression) is str]
        is_constant = node[0] == "get" and re.search(r"(?i)method|client", ir.dotted(node))
        paths += texts
        words += (
            [node[2]] if is_constant or (node[0] == "get" and not ir.dotted(node[1])) else texts
        )
    path = next(filter(_PATH.fullmatch, paths), None)
    method = next(filter(None, map(_METHOD.fullmatch, words)), None)
    return (method[1], re.sub(r"%[sdv]", "{_}", path)) if path and method else None


def _base(module: Module) -> Value:
    """Where each family of generators keeps the base URL."""
    frame, names = module.frame, module.scope.names
    if "OpenAPI" in names:
        return objects.member(frame, force(names["OpenAPI"]), "BASE")
    for name in ("BASE_PATH", "client"):
        for alternative in alternatives(names.get(name, NULL)):
            if type(alternative) in (str, Text):
                return alternative
            if isinstance(alternative, Client):
                return alternative.fields.get(BASE, NULL)
    return _configured(module.world, module.path) if "client" in names else UNKNOWN


def _configured(world: World, path: str) -> Value:
    """The base that the nearest `setConfig` or `createConfig` gives a hey-api client."""
    files = world.index.mentioning(["setConfig", "createConfig"])
    package = world.settings.project_of(path, "package.json")
    for word in ("setConfig", "createConfig"):
        for other in nearest(path, sorted(files.get(word, ()))):
            if is_test(other) or world.settings.project_of(other, "package.json") != package:
                continue
            module = modules.load(world, other)
            for node in ir.walk(*module.tree):
                if node[0] == "call" and ir.last_name(node) == word:
                    options = [dict(each[1]) for each in node[2] if ir.is_form(each, "map")]
                    found = [e[key] for e in options for key in ("baseUrl", "baseURL") if key in e]
                    if found:
                        return expressions.evaluate(found[0], module.frame)
    return UNKNOWN
