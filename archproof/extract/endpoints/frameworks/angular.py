"""Angular's HttpClient, and the interceptors that put a base before every URL."""

from archproof.extract.endpoints.evaluation.alternatives import either
from archproof.extract.endpoints.evaluation.interpreter import NO_RECEIVER, Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import expand, value_of
from archproof.extract.endpoints.evaluation.values import UNKNOWN, External, Handle, Unknown, Value
from archproof.extract.endpoints.findings import LOWER
from archproof.extract.endpoints.findings.requests import (
    Client,
    client_of,
    request,
    request_by_verb,
)
from archproof.extract.endpoints.findings.urls import join_url
from archproof.model.budget import Site

rules = Rules()

_PACKAGE = "@angular/common/http"
_URL = Unknown("<url>")


def _prefixes(call: Call) -> dict[Site, Value]:
    """What the interceptors of this application put before a URL."""
    package = call.interpreter.settings.project_of(call.site.path, "package.json")
    return call.interpreter.once(("angular", package), dict)


@rules.type(f"{_PACKAGE}.HttpClient")
@rules.call(f"{_PACKAGE}.HttpClient")
def _client(call: Call) -> Value:
    prefixes = _prefixes(call)

    def complete(url: Value) -> Value:
        return join_url(either(prefixes.values()), url, False) if prefixes else url

    # A client that is made by hand has no interceptors.
    return Client("angular", complete=None if call.receiver is NO_RECEIVER else complete)


rules.call(f"angular:{LOWER} angular:jsonp")(request_by_verb)


@rules.call("angular:request")
def _request(call: Call) -> Value:
    first = call.given(0)
    if type(first) is not External:
        return request_by_verb(call)
    method, url, *_ = (*first.arguments, UNKNOWN, UNKNOWN)  # of `new HttpRequest(method, url)`
    return request(call, method, url, client_of(call))


@rules.type(f"{_PACKAGE}.HttpRequest")
def _intercepted(call: Call) -> Value:
    return Handle("angular.request", {"url": _URL})


@rules.call("angular.request:clone")
@rules.method_name("clone")
def _clone(call: Call) -> Value:
    for pieces in expand(call.option(call.given(0), "url")):
        last = pieces[-1] if len(pieces) > 1 else ""
        if isinstance(last, Unknown) and (last == _URL or (last.owner and last.name == "url")):
            _prefixes(call)[call.site] = value_of(pieces[:-1])
    return call.receiver
