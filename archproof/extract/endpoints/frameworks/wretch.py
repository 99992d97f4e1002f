"""wretch. Each step of its chain gives a new client, with the URL so far."""

from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import with_default
from archproof.extract.endpoints.evaluation.values import Text, Value
from archproof.extract.endpoints.findings.requests import Client, request

rules = Rules()

_URL = "<url>"


@rules.call("wretch")
def _new(call: Call) -> Value:
    return Client("wretch", {_URL: call.given(0)})


def _extended(call: Call, more: Value) -> Value:
    return Text((call.handle.fields[_URL], more))


@rules.call("wretch:url")
def _url(call: Call) -> Value:
    replaces = call.given(1) is True
    return Client("wretch", {_URL: call.given(0) if replaces else _extended(call, call.given(0))})


@rules.call("wretch:{get,delete,head,opts,post,put,patch}")
def _verb(call: Call) -> Value:
    more = call.given(1 if call.name in ("post", "put", "patch") else 0)
    method = call.name.replace("opts", "options")
    return request(call, method, _extended(call, more), framework="wretch")


@rules.call("wretch:fetch")
def _fetch(call: Call) -> Value:
    method = with_default(call.given(0), "GET")
    return request(call, method, _extended(call, call.given(1)), framework="wretch")
