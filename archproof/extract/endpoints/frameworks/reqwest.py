"""reqwest and ureq."""

from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import Value
from archproof.extract.endpoints.findings import LOWER
from archproof.extract.endpoints.findings.requests import Client, request, request_by_verb

rules = Rules()

_CLIENT = "reqwest{,.blocking}.Client"


@rules.call(
    f"{_CLIENT}.{{new,builder,default}} {_CLIENT}Builder.new reqwest_middleware.ClientBuilder.new"
)
@rules.type(f"{_CLIENT} reqwest_middleware.ClientWithMiddleware")
def _client(call: Call) -> Value:
    return Client("reqwest")


@rules.call("reqwest{,.blocking}.get")
def _get(call: Call) -> Value:
    return request(call, "GET", call.given(0), framework="reqwest")


rules.call(f"reqwest:{LOWER} reqwest:request")(request_by_verb)


@rules.call("ureq.agent ureq.Agent.{new,new_with_defaults,new_with_config,config_builder}")
@rules.call("ureq.AgentBuilder.new ureq.builder")
@rules.type("ureq.Agent")
def _agent(call: Call) -> Value:
    return Client("ureq")


@rules.call(f"ureq.{LOWER} ureq.request ureq:{LOWER} ureq:request")
def _ureq(call: Call) -> Value:
    return request_by_verb(call.on(Client("ureq")))
