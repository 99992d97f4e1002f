"""Requests through something that is only named like a client. They are all `probable`."""

import re

from archproof.ingest.endpoints import ir
from archproof.ingest.endpoints.evaluation.arguments import Call
from archproof.ingest.endpoints.evaluation.rules import Rules
from archproof.ingest.endpoints.evaluation.texts import expand
from archproof.ingest.endpoints.evaluation.values import Value, unknown_of
from archproof.ingest.endpoints.findings.requests import Client, request

rules = Rules()

_CLIENT_NAME = re.compile(r"(?i)(client|session|http|api|axios)$")


@rules.loose("get post put patch delete head request")
def _request(call: Call) -> Value:
    if not _CLIENT_NAME.search(ir.last_name(call.written)):
        return None
    is_general = call.name == "request"
    url = call.given(is_general, "url")
    texts = ["".join(p if isinstance(p, str) else "{}" for p in pieces) for pieces in expand(url)]
    if not all(re.match(r"(\{\})*(/|https?://)", text) for text in texts):
        return None
    method = call.given(0, "method") if is_general else call.name
    owner = unknown_of(call.receiver).owner
    return request(call, method, url, Client("unknown", owner=owner, is_guess=True))
