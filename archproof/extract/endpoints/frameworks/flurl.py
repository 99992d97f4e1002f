"""Flurl, which makes requests through extension methods of a URL's text."""

from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.library import join_items
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import is_url
from archproof.extract.endpoints.evaluation.values import External, Items, Spread, Value, unknown_of
from archproof.extract.endpoints.findings import TITLE, VERBS
from archproof.extract.endpoints.findings.requests import (
    BASE,
    Client,
    client_of,
    given_client,
    request,
)

rules = Rules()

_BODIES = "{,Json,JsonList,String,Stream,Bytes,UrlEncoded,Multipart}"
_OPTIONS = """WithHeader WithHeaders WithOAuthBearerToken WithBasicAuth WithTimeout WithCookie
WithCookies WithSettings WithAutoRedirect AllowAnyHttpStatus AllowHttpStatus ConfigureRequest
AppendQueryParam RemoveQueryParam BeforeCall AfterCall OnError"""


@rules.call("FlurlClient")
def _client(call: Call) -> Value:
    given = call.given(0, "baseUrl")
    if isinstance(given, Client):  # It wraps an `HttpClient`.
        return Client("flurl", complete=given.url)
    return Client("flurl", {BASE: given})


@rules.type("FlurlClient IFlurlClient")
def _given(call: Call) -> Value:
    return given_client(call, "flurl")


@rules.call("flurl:Request")
def _start(call: Call) -> Value:
    segments = Items([*map(Spread, call.arguments)])
    return client_of(call).url(join_items(segments, "/"))


rules.pass_through("Url FlurlRequest")


@rules.call(" ".join(f"text:{name}" for name in _OPTIONS.split()))
def _same(call: Call) -> Value:
    return call.receiver


@rules.method_name(f"{TITLE}{_BODIES}Async Send{_BODIES}Async DownloadFileAsync")
def _send(call: Call) -> Value | None:
    verb = next((verb for verb in VERBS if call.name.startswith(verb.title())), "GET")
    # Caches and buses have methods of the plainest names too.
    is_plain = call.name in (f"{verb.title()}Async", "SendAsync", "GetStringAsync")
    receiver = unknown_of(call.receiver) if type(call.receiver) is External else call.receiver
    if not call.frame.module.has_marker("flurl") or (is_plain and not is_url(receiver)):
        return None
    method = call.given(0) if call.name.startswith("Send") else verb
    return request(call, method, call.receiver, framework="flurl")
