"""reqwest."""

from archproof.extract.endpoints.evaluation.arguments import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import Value
from archproof.extract.endpoints.findings import LOWER
from archproof.extract.endpoints.findings.requests import Client, request

rules = Rules()

_CLIENT = "reqwest{,.blocking}.Client"


@rules.call(
    f"{_CLIENT}.{{new,builder,default}} {_CLIENT}Builder.new reqwest_middleware.ClientBuilder.new"
)
@rules.type(f"{_CLIENT} reqwest_middleware.ClientWithMiddleware")
def _client(call: Call) -> Value:
    return Client("reqwest")


@rules.call(f"reqwest:{LOWER} reqwest:request reqwest{{,.blocking}}.get")
def _send(call: Call) -> Value:
    is_general = call.name == "request"
    return request(
        call,
        call.given(0) if is_general else call.name,
        call.given(is_general),
        framework="reqwest",
    )
