"""Ktor's client, whose requests are described in lambdas."""

import re

from archproof.extract.endpoints.evaluation.alternatives import force, items_of
from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.library import join_items
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Closure,
    Handle,
    Items,
    Text,
    Value,
    unknown_of,
)
from archproof.extract.endpoints.findings import LOWER, TITLE
from archproof.extract.endpoints.findings.requests import (
    BASE,
    UNKNOWN_BASE,
    Client,
    client_of,
    request,
)
from archproof.extract.endpoints.findings.url_parts import origin_of, with_part, with_segments
from archproof.extract.endpoints.findings.urls import join_url
from archproof.languages import ir
from archproof.model.budget import Site

rules = Rules()

_URL = "<url>"
_FORMS = "{submit,prepare}Form{,WithBinaryData}"
_CLIENT_NAME = re.compile(r"(?i)(client|http|ktor)$")
_STREAMS = "webSocket ws wss webSocketSession sse"


def _bases(call: Call) -> dict[Site, Value]:
    """Each base URL that a `defaultRequest` gives."""
    return call.interpreter.once("ktor", dict)


def _is_ktor(call: Call) -> bool:
    return call.frame.module.has_marker("ktor_client")  # The JDK has an `HttpClient` too.


@rules.call("HttpClient ktor:config")
def _new(call: Call) -> Value | None:
    if not isinstance(call.receiver, Client) and not _is_ktor(call):
        return None
    inherited = call.receiver.fields if isinstance(call.receiver, Client) else {}
    client = Client("ktor", dict(inherited), resolves=True)
    call.run(Items(call.arguments), on=Handle("ktor.config", {"<client>": client}))
    return client


@rules.type("HttpClient")
def _given(call: Call) -> Value | None:
    """An injected client has the application's base URL, if that has only one."""

    def complete(url: Value) -> Value:
        bases = list(_bases(call).values())
        return join_url(bases[0] if len(bases) == 1 else UNKNOWN_BASE, url, resolves=True)

    owner = unknown_of(call.receiver).owner
    return Client("ktor", owner=owner, complete=complete) if _is_ktor(call) else None


@rules.call("ktor.config:{defaultRequest,install}")
def _default_request(call: Call) -> Value:
    if call.name == "defaultRequest" or unknown_of(call.given(0)).name == "DefaultRequest":
        client, base = call.handle.fields["<client>"], _described(call, "", "GET")[1]
        if base != "" and isinstance(client, Client):
            client.fields[BASE] = _bases(call)[call.site] = base
    return UNKNOWN


def _described(call: Call, url: Value, method: Value) -> tuple[Value, Value]:
    """The method and the URL, once the call's lambda has changed them."""
    draft = Handle("ktor.url", {_URL: url})
    builder = Handle("ktor.request", {"url": draft, "method": method})
    call.run(Items([*call.arguments, call.keywords.get("block", NULL)]), on=builder)
    url = draft.fields[_URL]
    if "encodedPath" in draft.fields:
        url = with_part(url, "path", draft.fields["encodedPath"])
    if (host := draft.fields.get("host", builder.fields.get("host"))) is not None:
        url = with_part(url, "host", host)
    return builder.fields["method"], url


@rules.call(f"ktor:{LOWER} ktor:prepare{TITLE} ktor:{{request,prepareRequest}} ktor:{_FORMS}")
@rules.call(" ".join(f"ktor:{name}" for name in _STREAMS.split()))
def _send(call: Call) -> Value:
    verb = call.name.removeprefix("prepare").upper()
    if "FORM" in verb:
        verb = "GET" if call.given(None, "encodeInQuery") is True else "POST"
    elif verb == "REQUEST" or call.name in _STREAMS.split():
        verb = "GET"
    given = call.given(0, "urlString", "url", "path")
    url = "" if given is NULL or type(given) is Closure else given
    return request(call, *_described(call, url, verb), client_of(call))


@rules.method_name(f"{LOWER} prepare{TITLE} request prepareRequest {_FORMS}")
def _send_on_anything(call: Call) -> Value | None:
    """A container often gives the client, as in `val client = get<HttpClient>()`."""
    client = _given(call) if _CLIENT_NAME.search(ir.last_name(call.receiver_node)) else None
    if not isinstance(client, Client):
        return None
    client.is_guess = True
    return _send(call.on(client))


@rules.call("ktor.request:url")
def _url(call: Call) -> Value:
    draft = force(call.handle.fields["url"])
    given = call.given(0, "urlString", "path")
    if type(given) is not Closure and given is not NULL:
        _start_from(call.on(draft))
    call.run(Items(call.arguments), draft, on=draft)
    return UNKNOWN


def _keep(call: Call, url: Value) -> Value:
    call.interpreter.store(call.handle.fields, _URL, url)
    return call.receiver


@rules.call("ktor.url:takeFrom")
def _start_from(call: Call) -> Value:
    return _keep(call, call.given(0, "urlString", "path"))


@rules.call("ktor.url:path ktor.url:append{,Encoded}PathSegments")
def _segments(call: Call) -> Value:
    url, segments = call.handle.fields[_URL], items_of(Items(call.arguments))
    segments = [segment for given in segments for segment in items_of(given)]
    if url == "":  # It stays relative to the default request's URL.
        return _keep(call, Text((join_items(Items(segments), "/"),)))
    return _keep(call, with_segments(origin_of(url) if call.name == "path" else url, *segments))


rules.ignore("ktor:close")
