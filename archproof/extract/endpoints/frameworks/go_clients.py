"""net/http and resty."""

from archproof.extract.endpoints.evaluation.arguments import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import UNKNOWN, Value
from archproof.extract.endpoints.findings import TITLE
from archproof.extract.endpoints.findings.requests import BASE, Client, given_client, request

rules = Rules()


@rules.call(
    "{http,retryablehttp}.{Get,Post,PostForm,Head} net/http.client:{Get,Post,PostForm,Head}"
)
def _verb(call: Call) -> Value:
    return request(call, call.name.removesuffix("Form"), call.given(0), framework="net/http")


@rules.call("{http,retryablehttp}.NewRequest{,WithContext}")
def _new_request(call: Call) -> Value:
    start = call.name.endswith("Context")
    return request(call, call.given(start), call.given(start + 1), framework="net/http")


@rules.call("http.Request")
def _request_literal(call: Call) -> Value:
    if not {"Method", "URL"} <= call.keywords.keys():
        return None
    method = call.given(None, "Method")
    return request(call, method, call.given(None, "URL"), framework="net/http")


@rules.call("http.Client")
@rules.type("http.Client")
@rules.value("http.DefaultClient")
def _client(call: Call) -> Value:
    return Client("net/http.client")


@rules.call("net/http.client:*")
def _other(call: Call) -> Value:
    return UNKNOWN


@rules.call("resty.New")
@rules.type("resty.Client")
def _resty(call: Call) -> Value:
    return Client("resty") if call.name == "New" else given_client(call, "resty")


@rules.call("resty:{SetBaseURL,SetHostURL}")
def _base(call: Call) -> Value:
    call.receiver.fields[BASE] = call.given(0)
    return call.receiver


@rules.call(f"resty:{TITLE} resty:Execute")
def _send(call: Call) -> Value:
    is_general = call.name == "Execute"
    return request(
        call, call.given(0) if is_general else call.name, call.given(is_general), call.receiver
    )
