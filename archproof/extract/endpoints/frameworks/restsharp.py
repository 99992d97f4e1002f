"""RestSharp."""

import re

from archproof.extract.endpoints.evaluation.alternatives import alternatives, peek
from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    External,
    Handle,
    Record,
    Unknown,
    Value,
)
from archproof.extract.endpoints.findings import TITLE
from archproof.extract.endpoints.findings.requests import (
    BASE,
    Client,
    client_of,
    given_client,
    request,
)

rules = Rules()

_SENDS = re.compile(
    r"(?:Execute|(?:Execute)?(Get|Post|Put|Patch|Delete|Head|Options)(?:Json)?"
    r"|Download(?:Data|Stream)|StreamJson)(?:Task)?(?:Async)?"
)


@rules.call("RestClientOptions")
def _options(call: Call) -> Value:
    return Record({"BaseUrl": call.given(0, "baseUrl")})


@rules.call("RestClient")
def _client(call: Call) -> Value:
    given = call.given(0, "baseUrl", "options")
    if isinstance(given, Client):  # It wraps an `HttpClient`.
        return Client("restsharp", complete=given.url)
    base = call.option(given, "BaseUrl") if type(given) is Record else given
    return Client("restsharp", {BASE: base})


@rules.type("RestClient IRestClient")
def _given(call: Call) -> Value:
    return given_client(call, "restsharp")


@rules.call("RestRequest")
def _request(call: Call) -> Value:
    url, method = call.given(0, "resource"), call.given(1, "method")
    if type(url) is External and "Method." in url.name:
        url, method = "", url
    is_absent = method is NULL or (type(method) is External and "DataFormat" in method.name)
    return Handle("restsharp.request", {"Resource": url, "Method": "GET" if is_absent else method})


@rules.call("restsharp:*")
def _send(call: Call) -> Value:
    match = _SENDS.fullmatch(call.name)
    for given in alternatives(call.given(0, "request", "resource")) if match else ():
        url = given
        method: Value = given.member("Method") if type(given) is Unknown else "GET"
        if isinstance(given, Handle):
            url, method = given.fields.get("Resource", UNKNOWN), given.fields.get("Method", UNKNOWN)
        request(call, (match and match[1]) or method, url, client_of(call))
    return UNKNOWN


@rules.method_name(f"Execute{{,Async}} {{,Execute}}{TITLE}{{,Async}}")
def _send_on_anything(call: Call) -> Value | None:
    """The request says what the receiver is, where that cannot be traced."""
    given = peek(call.arguments[0]) if call.arguments else NULL
    if not isinstance(given, Handle) or given.kind != "restsharp.request":
        return None
    return _send(call.on(given_client(call, "restsharp")))
