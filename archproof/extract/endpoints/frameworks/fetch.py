"""`fetch`, the libraries that are built like it, XMLHttpRequest, jQuery and RTK Query."""

from dataclasses import replace

from archproof.extract.endpoints.evaluation.alternatives import alternatives, find
from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import expand, with_default
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Closure,
    External,
    Handle,
    Record,
    Text,
    Unknown,
    Value,
)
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

_LIBRARIES = "{ky,got,superagent,ofetch.ofetch,ofetch.$fetch,$fetch}"
_CLIENTS = "{ky,got,superagent,ofetch}.client"
_BASE_OPTIONS = ("prefixUrl", "baseURL", "baseUrl")


@rules.call(
    """{,window.,globalThis.,self.}fetch {node,cross,isomorphic}-fetch cross-fetch.fetch
    undici.{fetch,request}"""
)
def _fetch(call: Call) -> Value:
    url = call.given(0)
    method: Value = "GET"
    if isinstance(url, Handle) and url.kind == "Request":
        method, url = url.fields["method"], url.fields["url"]
    return request(call, method_in(call, call.given(1), method), url, framework="fetch")


@rules.call("{,window.,globalThis.,self.}fetch.{bind,call}")
def _bound_fetch(call: Call) -> Value:
    if call.name == "bind":
        return External("fetch")
    return _fetch(replace(call, arguments=call.arguments[1:]))


@rules.call("{,window.}navigator.sendBeacon {,window.}EventSource eventsource{,.EventSource}")
def _one_way(call: Call) -> Value:
    method = "POST" if call.name == "sendBeacon" else "GET"
    return request(call, method, call.given(0), framework="fetch")


@rules.call("Request")
def _request_object(call: Call) -> Value | None:
    if call.language != "typescript":
        return None
    return Handle("Request", {"url": call.given(0), "method": method_in(call, call.given(1))})


@rules.method_name("fetch $fetch")
def _fetch_of_something(call: Call) -> Value | None:
    """Takes `(options.fetch ?? window.fetch)(...)`, and the `fetch` that a framework passes in."""
    return _fetch(call) if call.text(0).startswith(("/", "http")) else None


@rules.value(_LIBRARIES)
def _library(call: Call) -> Value:
    return Client(f"{call.full_name.partition('.')[0].replace('$', 'o')}.client")


@rules.call("{ky,got,ofetch}.client:{create,extend}")
def _derive(call: Call) -> Value:
    return derived_client(call, call.handle.kind, *_BASE_OPTIONS)


@rules.call(f"{_CLIENTS}:{LOWER} {_CLIENTS}:{{(),del}} useFetch useLazyFetch")
def _send(call: Call) -> Value:
    client = call.receiver if isinstance(call.receiver, Client) else Client("ofetch")
    name = "DELETE" if call.name == "del" else call.name.upper()
    base = call.option(call.given(1), *_BASE_OPTIONS)
    if base is not NULL and type(base) is not Unknown:
        client = Client(client.kind, {BASE: base})
    method = name if name in VERBS else method_in(call, call.given(1))
    url = call.given(0)
    return request(call, method, call.run(url) if type(url) is Closure else url, client)


@rules.call("swr swr/immutable swr/infinite swr/mutation")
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
    return request(call, method_in(call, call.given(1)), call.given(0), client_of(call))


rules.pass_through("oazapfts:{json,form,multipart}")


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
        for query in alternatives(call.run(function, UNKNOWN)):
            options = query if type(query) is Record else NULL
            url = query if options is NULL else call.option(options, "url")
            request(call, method_in(call, options), url, client_of(call))
    return UNKNOWN


@rules.call("{jQuery,$,jquery}.{get,post,getJSON}")
def _jquery_verb(call: Call) -> Value:
    return request(call, call.name.removesuffix("JSON"), call.given(0), framework="jquery")


@rules.call("{jQuery,$,jquery}.ajax")
def _jquery_ajax(call: Call) -> Value:
    has_url = len(call.arguments) > 1 or type(call.given(0)) in (str, Text)
    options = call.given(1 if has_url else 0)
    url = call.given(0) if has_url else call.option(options, "url")
    method = with_default(call.option(options, "method", "type"), "GET")
    return request(call, method, url, framework="jquery")
