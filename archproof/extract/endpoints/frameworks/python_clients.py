"""requests and the libraries that copy it, httpx, aiohttp, urllib3 and the standard library."""

from dataclasses import replace

from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import with_default
from archproof.extract.endpoints.evaluation.values import NULL, Record, Text, Value
from archproof.extract.endpoints.findings import LOWER
from archproof.extract.endpoints.findings.requests import (
    BASE,
    Client,
    client_of,
    given_client,
    request,
)

rules = Rules()

_LIBRARIES = "{requests,httpx,aiohttp}"
_LIKE_REQUESTS = "{requests,niquests,grequests,curl_cffi,curl_cffi.requests}"
_CLIENTS = f"""{_LIKE_REQUESTS}.{{Session,AsyncSession,session}} httpx.{{Client,AsyncClient}}
aiohttp.ClientSession requests_cache.CachedSession requests_futures.FuturesSession
requests_oauthlib.OAuth{{1,2}}Session requests_toolbelt.BaseUrlSession"""


def _library(call: Call) -> str:
    name = call.full_name.partition(".")[0]
    return name if name in ("httpx", "aiohttp", "urllib") else "requests"


@rules.call(_CLIENTS)
def _client(call: Call) -> Value:
    resolves = _library(call) == "aiohttp" or call.name == "BaseUrlSession"
    base = call.given(0 if resolves else None, "base_url")
    return Client(_library(call), {BASE: base}, resolves=resolves)


@rules.type(_CLIENTS)
def _given(call: Call) -> Value:
    return given_client(call, "httpx") if _library(call) == "httpx" else Client(_library(call))


def _send(call: Call, method: Value, url: Value) -> Value:
    client = call.receiver if isinstance(call.receiver, Client) else Client(_library(call))
    return request(call, method, url, client)


@rules.call(f"{_LIBRARIES}:{LOWER} {_LIKE_REQUESTS}.{LOWER} httpx.{LOWER}")
def _verb(call: Call) -> Value:
    whole = call.receiver.whole if isinstance(call.receiver, Client) else None
    if whole and (own := call.interpreter.declared_member(whole, "request")):
        # Each of these methods calls `request`, which a subclass may override.
        inner = replace(call, arguments=[call.name.upper(), *call.arguments])
        return call.interpreter.dispatch(inner, own, now=True)
    return _send(call, call.name, call.given(0, "url"))


@rules.call(
    f"""{_LIBRARIES}:{{request,stream,build_request}} {_LIBRARIES}.{{request,stream,Request}}
    {{niquests,grequests,curl_cffi,curl_cffi.requests}}.request"""
)
def _request(call: Call) -> Value:
    return _send(call, call.given(0, "method"), call.given(1, "url"))


rules.ignore(f"{_LIBRARIES}:*")


@rules.call("urllib.request.Request")
def _urllib_request(call: Call) -> Value:
    implied = "GET" if call.given(1, "data") is NULL else "POST"
    method = with_default(call.given(None, "method"), implied)
    return Record({"method": method, "full_url": call.given(0, "url")})


@rules.call("urllib.request.urlretrieve")
def _download(call: Call) -> Value:
    return _send(call, "GET", call.given(0, "url"))


@rules.call("urllib.request.urlopen")
def _urlopen(call: Call) -> Value:
    given = call.given(0, "url")
    options = given if type(given) is Record else _urllib_request(call)
    return _send(call, call.option(options, "method"), call.option(options, "full_url"))


@rules.call("urllib3.{Pool,Proxy}Manager")
@rules.type("urllib3.{Pool,Proxy}Manager")
def _pool_manager(call: Call) -> Value:
    return Client("urllib3")


@rules.call("urllib3.HTTP{,S}ConnectionPool http.client.HTTP{,S}Connection")
def _connection(call: Call) -> Value:
    kind = "urllib3" if call.name.endswith("Pool") else "httplib"
    return Client(kind, {BASE: Text(("http://", call.given(0, "host")))})


@rules.call("urllib3:{request,urlopen} httplib:{request,putrequest} urllib3.request")
def _request_on_connection(call: Call) -> Value:
    client = client_of(call) if isinstance(call.receiver, Client) else Client("urllib3")
    return request(call, call.given(0, "method"), call.given(1, "url"), client)


rules.ignore("urllib3:* httplib:*")
