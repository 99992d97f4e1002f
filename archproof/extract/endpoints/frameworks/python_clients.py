"""requests, httpx, aiohttp and urllib."""

from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import with_default
from archproof.extract.endpoints.evaluation.values import NULL, Record, Value
from archproof.extract.endpoints.findings import LOWER
from archproof.extract.endpoints.findings.requests import BASE, Client, given_client, request

rules = Rules()

_LIBRARIES = "{requests,httpx,aiohttp}"
_CLIENTS = "requests.{Session,session} httpx.{Client,AsyncClient} aiohttp.ClientSession"


def _library(call: Call) -> str:
    return call.full_name.partition(".")[0]


@rules.call(_CLIENTS)
def _client(call: Call) -> Value:
    base = call.given(0 if _library(call) == "aiohttp" else None, "base_url")
    return Client(_library(call), {BASE: base}, resolves=_library(call) == "aiohttp")


@rules.type(_CLIENTS)
def _given(call: Call) -> Value:
    return given_client(call, "httpx") if _library(call) == "httpx" else Client(_library(call))


def _send(call: Call, method: Value, url: Value) -> Value:
    client = call.receiver if isinstance(call.receiver, Client) else Client(_library(call))
    return request(call, method, url, client)


@rules.call(f"{_LIBRARIES}:{LOWER} {{requests,httpx}}.{LOWER}")
def _verb(call: Call) -> Value:
    return _send(call, call.name, call.given(0, "url"))


@rules.call(
    f"{_LIBRARIES}:{{request,stream,build_request}} {_LIBRARIES}.{{request,stream,Request}}"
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
