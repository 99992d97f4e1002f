"""Angular's HttpClient, and the interceptors that put a base before every URL."""

from archproof.extract.endpoints.evaluation.arguments import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import expand, value_of
from archproof.extract.endpoints.evaluation.values import (
    UNKNOWN,
    Handle,
    Outside,
    Site,
    Unknown,
    Value,
    either,
)
from archproof.extract.endpoints.findings import LOWER
from archproof.extract.endpoints.findings.requests import Client, request
from archproof.extract.endpoints.findings.urls import joined

rules = Rules()

_PACKAGE = "@angular/common/http"
_URL = Unknown("<url>")


def _application(call: Call) -> tuple[str, str]:
    return "angular", call.world.settings.project_of(call.site.path, "package.json")


@rules.type(f"{_PACKAGE}.HttpClient")
@rules.call(f"{_PACKAGE}.HttpClient")
def _client(call: Call) -> Value:
    prefixes: dict[Site, Value] = call.world.once(_application(call), dict)

    def complete(url: Value) -> Value:
        return joined(either(prefixes.values()), url, False) if prefixes else url

    # One that is made by hand has no interceptors.
    return Client("angular", complete=None if call.receiver is None else complete)


@rules.call(f"angular:{LOWER} angular:jsonp")
def _verb(call: Call) -> Value:
    return request(call, call.name.replace("jsonp", "get"), call.given(0), call.receiver)


@rules.call("angular:request")
def _request(call: Call) -> Value:
    first = call.given(0)
    method, url = (
        (*first.arguments, UNKNOWN, UNKNOWN)[:2]
        if type(first) is Outside
        else (first, call.given(1))
    )
    return request(call, method, url, call.receiver)


@rules.type(f"{_PACKAGE}.HttpRequest")
def _intercepted(call: Call) -> Value:
    return Handle("angular.request", {"url": _URL})


@rules.call("angular.request:clone")
@rules.loose("clone")
def _clone(call: Call) -> Value:
    for pieces in expand(call.option(call.given(0), "url")):
        last = pieces[-1] if len(pieces) > 1 else ""
        if isinstance(last, Unknown) and (last == _URL or (last.owner and last.name == "url")):
            call.world.once(_application(call), dict)[call.site] = value_of(pieces[:-1])
    return call.receiver
