"""Fastify: plugins with prefixes, and folders of them under @fastify/autoload."""

import posixpath
import re

from archproof.extract.endpoints.evaluation import modules, objects
from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import expand, first_literal, known_parts
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    External,
    Module,
    Record,
    Text,
    Unknown,
    Value,
)
from archproof.extract.endpoints.findings import LOWER, verbs_of
from archproof.extract.endpoints.findings.routers import (
    given_router,
    group,
    new_router,
    router_of,
    serve,
    serve_named_verb,
)
from archproof.languages import is_test

rules = Rules()

_AUTOLOAD = ("@fastify/autoload", "fastify-autoload")


@rules.call("fastify fastify.{fastify,Fastify}")
def _application(call: Call) -> Value:
    return new_router(call, "fastify", is_root=True)


@rules.type("fastify.FastifyInstance")
def _given(call: Call) -> Value:
    return given_router(call, "fastify")


rules.call(f"fastify:{LOWER} fastify:all")(serve_named_verb)


@rules.call("fastify:route")
def _route(call: Call) -> Value:
    options = call.given(0)
    methods = verbs_of(call.option(options, "method"))
    serve(call, router_of(call), methods, call.option(options, "url", "path"))
    return call.receiver


@rules.call("fastify:register")
def _register(call: Call) -> Value:
    plugin, options = call.given(0), call.given(1)
    if type(plugin) is External and plugin.name.startswith(_AUTOLOAD):
        _autoload(call, options)
    else:
        _apply(call, plugin, call.option(options, "prefix"), options)
    return call.receiver


def _apply(call: Call, plugin: Value, prefix: Value, options: Value) -> None:
    if type(plugin) in (Module, Record):
        plugin = objects.member(call.frame, plugin, "default")
    is_from_caller = type(prefix) is Unknown and prefix.owner
    call.run(plugin, group(call, NULL if is_from_caller else prefix), options)


def _autoload(call: Call, options: Value) -> None:
    """Each file is a plugin, and the folders on the way to it are its prefix."""
    written = call.option(options, "dir")
    if type(written) is External and written.arguments:
        written = written.arguments[-1]
    relative = "".join(known_parts(expand(written)[0])).strip("/")
    folder = posixpath.normpath(posixpath.join(posixpath.dirname(call.site.path), relative))
    prefix = call.option(call.option(options, "options"), "prefix")
    files = [
        p for p in call.interpreter.index.paths if p.startswith(f"{folder}/") and not is_test(p)
    ]
    indexed = {posixpath.dirname(p) for p in files if posixpath.basename(p).startswith("index.")}
    for path in files:
        inside, name = posixpath.split(path)
        if inside in indexed and not name.startswith("index."):
            continue
        module = modules.load(call.interpreter, path)
        call.interpreter.wanted.add(path)
        exports = module.exports
        own = re.sub(r"/_(\w)", r"/:\1", inside[len(folder) :])
        if call.option(options, "dirNameRoutePrefix") is False:
            own = ""
        own = first_literal(call.option(exports, "autoPrefix")) or own
        _apply(call, exports, Text((prefix, "/", own)), Record())
