"""`fetch`, the libraries that are built like it, XMLHttpRequest, jQuery and RTK Query."""

from dataclasses import replace

from archproof.extract.endpoints.evaluation.arguments import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import expand, with_default
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Closure,
    Handle,
    Outside,
    Record,
    Text,
    Unknown,
    Value,
    alternatives,
    find,
)
from archproof.extract.endpoints.findings import LOWER, VERBS
from archproof.extract.endpoints.findings.requests import BASE, Client, request

rules = Rules()

_LIBRARIES = "{ky,got,superagent,ofetch.ofetch,ofetch.$fetch,$fetch}"
_BASE_OPTIONS = ("prefixUrl", "baseURL", "baseUrl")


def _method(call: Call, options: Value, default: Value = "GET") -> Value:
    return with_default(call.option(options, "method"), default)


@rules.call(
    """{,window.,globalThis.,self.}fetch {node,cross,isomorphic}-fetch cross-fetch.fetch
    undici.{fetch,request}"""
)
def _fetch(call: Call) -> Value:
    url, method = call.given(0), "GET"
    if isinstance(url, Handle) and url.kind == "Request":
        url, method = url.fields["url"], url.fields["method"]
    return request(call, _method(call, call.given(1), method), url, framework="fetch")


@rules.call("{,window.,globalThis.,self.}fetch.{bind,call}")
def _bound_fetch(call: Call) -> Value:
    if call.name == "bind":
        return Outside("fetch")
    return _fetch(replace(call, arguments=call.arguments[1:]))


@rules.call("{,window.}navigator.sendBeacon {,window.}EventSource eventsource{,.EventSource}")
def _one_way(call: Call) -> Value:
    method = "POST" if call.name == "sendBeacon" else "GET"
    return request(call, method, call.given(0), framework="fetch")


@rules.call("Request")
def _request_object(call: Call) -> Value:
    if call.world.family.name != "typescript":
        return None
    return Handle("Request", {"url": call.given(0), "method": _method(call, call.given(1))})


@rules.loose("fetch $fetch")
def _fetch_of_something(call: Call) -> Value:
    """As in `(options.fetch ?? window.fetch)(...)`, or the `fetch` that a framework passes in."""
    return _fetch(call) if call.text(0).startswith(("/", "http")) else None


@rules.value(_LIBRARIES)
def _library(call: Call) -> Value:
    return Client(f"{call.full_name.partition('.')[0].replace('$', 'o')}.client")


@rules.call("{ky,got,ofetch}.client:{create,extend}")
def _derive(call: Call) -> Value:
    base = call.option(call.given(0), *_BASE_OPTIONS)
    return Client(call.receiver.kind, dict(call.receiver.fields) if base is NULL else {BASE: base})


@rules.call("{ky,got,superagent,ofetch}.client:{(),del," + LOWER[1:] + " useFetch useLazyFetch")
def _send(call: Call) -> Value:
    client = call.receiver if isinstance(call.receiver, Client) else Client("ofetch")
    name = "DELETE" if call.name == "del" else call.name.upper()
    if (base := call.option(call.given(1), *_BASE_OPTIONS)) is not NULL and type(
        base
    ) is not Unknown:
        client = Client(client.kind, {BASE: base})
    return request(
        call, name if name in VERBS else _method(call, call.given(1)), call.given(0), client
    )


@rules.call("swr swr/immutable")
def _swr(call: Call) -> Value:
    """The key is given to the fetcher. Without one that we can follow, it is taken for a URL."""
    key = call.given(0)
    if type(key) is Closure:
        key = call.run(key)
    if any(find(call.given(1), Closure)):
        call.run(call.given(1), key)
    elif any(p and isinstance(p[0], str) and p[0].startswith(("/", "http")) for p in expand(key)):
        request(call, "GET", key, Client("swr", is_guess=True))
    return UNKNOWN


@rules.call("@oazapfts/runtime.runtime")
def _oazapfts(call: Call) -> Value:
    return Client("oazapfts", {BASE: call.option(call.given(0), "baseUrl")})


@rules.call("oazapfts:fetch{Json,Text,Blob}")
def _oazapfts_fetch(call: Call) -> Value:
    return request(call, _method(call, call.given(1)), call.given(0), call.receiver)


@rules.call("oazapfts:{json,form,multipart}")
def _oazapfts_body(call: Call) -> Value:
    return call.given(0)


@rules.call("XMLHttpRequest().open")
def _open(call: Call) -> Value:
    return request(call, call.given(0), call.given(1), framework="xhr")


@rules.call("@reduxjs/toolkit/query{,/react}.fetchBaseQuery")
def _base_query(call: Call) -> Value:
    return Client("rtk-query", {BASE: call.option(call.given(0), "baseUrl")})


@rules.call("@reduxjs/toolkit/query{,/react}.createApi rtk-query:injectEndpoints")
def _api(call: Call) -> Value:
    given = find(call.option(call.given(0), "baseQuery"), Client)
    known = call.receiver if isinstance(call.receiver, Client) else next(given, None)
    client = known or Client("rtk-query", {BASE: UNKNOWN})
    call.run(call.option(call.given(0), "endpoints"), client)
    return client


@rules.call("rtk-query:{query,mutation,infiniteQuery}")
def _endpoint(call: Call) -> Value:
    for function in find(call.option(call.given(0), "query"), Closure):
        for alternative in alternatives(call.run(function, UNKNOWN)):
            url = call.option(alternative, "url") if type(alternative) is Record else alternative
            request(
                call,
                _method(call, alternative if type(alternative) is Record else NULL),
                url,
                call.receiver,
            )
    return UNKNOWN


@rules.call("{jQuery,$,jquery}.{get,post,getJSON}")
def _jquery_verb(call: Call) -> Value:
    return request(call, call.name.removesuffix("JSON"), call.given(0), framework="jquery")


@rules.call("{jQuery,$,jquery}.ajax")
def _jquery_ajax(call: Call) -> Value:
    has_url = len(call.arguments) > 1 or type(call.given(0)) in (str, Text)
    options = call.given(has_url)
    url = call.given(0) if has_url else call.option(options, "url")
    method = with_default(call.option(options, "method", "type"), "GET")
    return request(call, method, url, framework="jquery")
