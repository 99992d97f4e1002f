"""Node's own `http` module, and the callback clients: request and needle."""

from archproof.extract.endpoints.evaluation.alternatives import alternatives, either
from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import with_default
from archproof.extract.endpoints.evaluation.values import NULL, Record, Text, Value
from archproof.extract.endpoints.findings import LOWER, VERBS
from archproof.extract.endpoints.findings.requests import (
    BASE,
    Client,
    client_of,
    derived_client,
    method_in,
    request,
)

rules = Rules()

_REQUEST = "{request,request-promise,request-promise-native,requestretry,postman-request}"


def _options(call: Call) -> Value:
    """The options come in place of the URL, or after it."""
    given = (alternative for index in (0, 1) for alternative in alternatives(call.given(index)))
    return either(record for record in given if type(record) is Record)


def _method(call: Call) -> Value:
    if call.name == "del" or call.name.upper() in VERBS:
        return "DELETE" if call.name == "del" else call.name
    return method_in(call, _options(call))


@rules.value(_REQUEST)
def _library(call: Call) -> Value | None:
    # A global of this name is more likely a server's or a browser's object.
    return Client("request") if call.frame.module.has_marker("node_clients") else None


@rules.call("request:defaults")
def _defaults(call: Call) -> Value:
    return derived_client(call, "request", "baseUrl")


@rules.call(f"request:{LOWER} request:{{(),del}}")
def _send(call: Call) -> Value:
    url = either(
        call.option(alternative, "uri", "url") if type(alternative) is Record else alternative
        for alternative in alternatives(call.given(0))
    )
    base = call.option(_options(call), "baseUrl")
    client = client_of(call) if base is NULL else Client("request", {BASE: base})
    return request(call, _method(call), url, client)


@rules.call(f"needle.{LOWER}")
def _needle_verb(call: Call) -> Value:
    return request(call, call.name, call.given(0), framework="needle")


@rules.call("needle needle.request")
def _needle(call: Call) -> Value:
    return request(call, call.given(0), call.given(1), framework="needle")


@rules.call("{,node:}{http,https}.{get,request}")
def _standard(call: Call) -> Value | None:
    if not call.frame.module.has_marker("node_clients"):
        return None
    url = call.given(0)
    if type(url) is Record:
        host = with_default(call.option(url, "hostname", "host"), "localhost")
        url = Text(("http://", host, ":80", with_default(call.option(url, "path"), "/")))
    return request(call, _method(call), url, framework="node")
