"""Node's own `http` module, and the callback clients: request and needle."""

from archproof.extract.endpoints.evaluation.arguments import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import with_default
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    Record,
    Text,
    Value,
    alternatives,
    either,
)
from archproof.extract.endpoints.findings import LOWER
from archproof.extract.endpoints.findings.requests import BASE, Client, request

rules = Rules()

_REQUEST = "{request,request-promise,request-promise-native,requestretry,postman-request}"


def _options(call: Call) -> Value:
    """They come in place of the URL, or after it."""
    given = (alternative for index in (0, 1) for alternative in alternatives(call.given(index)))
    return either(record for record in given if type(record) is Record)


def _method(call: Call) -> Value:
    if call.name in ("del", *LOWER[1:-1].split(",")):
        return "DELETE" if call.name == "del" else call.name
    return with_default(call.option(_options(call), "method"), "GET")


@rules.value(_REQUEST)
def _library(call: Call) -> Value:
    # A global of this name is more likely a server's or a browser's object.
    return Client("request") if call.frame.module.shows("node_clients") else None


@rules.call("request:defaults")
def _defaults(call: Call) -> Value:
    base = call.option(call.given(0), "baseUrl")
    return Client("request", dict(call.receiver.fields) if base is NULL else {BASE: base})


@rules.call(f"request:{LOWER} request:{{(),del}}")
def _send(call: Call) -> Value:
    url = either(
        call.option(alternative, "uri", "url") if type(alternative) is Record else alternative
        for alternative in alternatives(call.given(0))
    )
    base = call.option(_options(call), "baseUrl")
    client = call.receiver if base is NULL else Client("request", {BASE: base})
    return request(call, _method(call), url, client)


@rules.call(f"needle.{LOWER}")
def _needle_verb(call: Call) -> Value:
    return request(call, call.name, call.given(0), framework="needle")


@rules.call("needle needle.request")
def _needle(call: Call) -> Value:
    return request(call, call.given(0), call.given(1), framework="needle")


@rules.call("{,node:}{http,https}.{get,request}")
def _standard(call: Call) -> Value:
    if not call.frame.module.shows("node_clients"):
        return None
    url = call.given(0)
    if type(url) is Record:
        host = with_default(call.option(url, "hostname", "host"), "localhost")
        url = Text(("http://", host, ":80", with_default(call.option(url, "path"), "/")))
    return request(call, _method(call), url, framework="node")
