"""net/http and resty."""

from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import Value
from archproof.extract.endpoints.findings import TITLE
from archproof.extract.endpoints.findings.requests import (
    Client,
    given_client,
    request,
    request_by_verb,
    set_base,
)

rules = Rules()


@rules.call(
    "{http,retryablehttp}.{Get,Post,PostForm,Head} net/http.client:{Get,Post,PostForm,Head}"
)
def _verb(call: Call) -> Value:
    return request(call, call.name.removesuffix("Form"), call.given(0), framework="net/http")


@rules.call("{http,retryablehttp}.NewRequest{,WithContext}")
def _new_request(call: Call) -> Value:
    start = 1 if call.name.endswith("Context") else 0
    return request(call, call.given(start), call.given(start + 1), framework="net/http")


@rules.call("http.Request")
def _request_literal(call: Call) -> Value | None:
    if not {"Method", "URL"} <= call.keywords.keys():
        return None
    method = call.given(None, "Method")
    return request(call, method, call.given(None, "URL"), framework="net/http")


@rules.call("http.Client")
@rules.type("http.Client")
@rules.value("http.DefaultClient")
def _client(call: Call) -> Value:
    return Client("net/http.client")


@rules.call("resty.New")
@rules.type("resty.Client")
def _resty(call: Call) -> Value:
    return Client("resty") if call.name == "New" else given_client(call, "resty")


rules.ignore("net/http.client:*")
rules.call("resty:{SetBaseURL,SetHostURL}")(set_base)
rules.call(f"resty:{TITLE} resty:Execute")(request_by_verb)
