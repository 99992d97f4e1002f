"""RestTemplate, WebClient and RestClient; the requests of OkHttp, Apache, Unirest and the JDK."""

import re
from dataclasses import replace

from archproof.extract.endpoints.evaluation.alternatives import find
from archproof.extract.endpoints.evaluation.annotations import has_annotation
from archproof.extract.endpoints.evaluation.interpreter import Call
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.texts import first_literal
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Closure,
    Handle,
    Text,
    Unknown,
    Value,
    name_of,
    unknown_of,
)
from archproof.extract.endpoints.findings import LOWER, TITLE, UPPER, VERBS
from archproof.extract.endpoints.findings.requests import (
    BASE,
    UNKNOWN_BASE,
    Client,
    client_of,
    request,
)
from archproof.extract.endpoints.findings.urls import join_url
from archproof.extract.endpoints.frameworks.url_builders import builder, built

rules = Rules()

_FLUENT = "{WebClient,RestClient}"
_TEMPLATE_METHOD = re.compile(r"(get|post|put|patch|delete|head|options)(For[A-Z]\w+)?")


@rules.call(f"{{,Async,OAuth2}}RestTemplate RestTemplateBuilder {_FLUENT}.{{create,builder}}")
def _new(call: Call) -> Value:
    if "Template" in call.full_name:
        return Client("resttemplate")
    kind = "webclient" if "WebClient" in call.full_name else "restclient"
    base = call.given(0)
    return Client(kind, {BASE: base} if type(base) in (str, Text, Unknown) else {})


@rules.type(f"RestTemplateBuilder {_FLUENT}.Builder")
def _client_builder(call: Call) -> Value:
    return _new(replace(call, arguments=[]))


@rules.type(f"{{,Async,OAuth2}}Rest{{Template,Operations}} {_FLUENT}")
def _injected(call: Call) -> Value:
    """An injected client has the base of the bean of that name, or of the only bean of its type."""
    kind = call.name.lower() if call.name.endswith("Client") else "resttemplate"
    interpreter, path, name = call.interpreter, call.site.path, name_of(call.receiver)

    def complete(url: Value) -> Value:
        own = interpreter.settings.jvm_project_of(path)
        beans = [
            (code.name, client)
            for code in interpreter.codes.values()
            if code.result is not None and has_annotation(code, "Bean")
            if interpreter.settings.jvm_project_of(code.module.path) == own
            for client in find(code.result, Client)
            if client.kind == kind
        ]
        named = [client for bean, client in beans if bean == name]
        chosen = named or [client for _, client in beans]
        if len(chosen) == 1 and chosen[0].complete is None:
            return chosen[0].url(url)
        return join_url(UNKNOWN_BASE, url, False)

    return Client(kind, owner=unknown_of(call.receiver).owner, complete=complete)


@rules.call("{webclient,restclient}:baseUrl resttemplate:rootUri")
def _base(call: Call) -> Value:
    return Client(call.handle.kind, {BASE: call.given(0)})


@rules.call("resttemplate:*")
def _template(call: Call) -> Value | None:
    if match := _TEMPLATE_METHOD.fullmatch(call.name):
        return request(call, match[1], call.given(0), client_of(call))
    if call.name in ("exchange", "execute"):
        url, method = call.given(0), call.given(1)
        if isinstance(url, Handle):
            method, url = url.fields.get("method", UNKNOWN), url.fields.get("url", UNKNOWN)
        return request(call, method, url, client_of(call))
    return None


@rules.call("UserInfoTokenServices")
@rules.method_name("setCheckTokenEndpointUrl setAccessTokenUri withJwkSetUri")
def _sign_in(call: Call) -> Value | None:
    """Spring Security makes the request to the URL that it is given here."""
    verb = "POST" if call.name.startswith("set") else "GET"
    return request(call, verb, call.given(0), framework="spring") if call.arguments else None


@rules.call(f"RequestEntity.{LOWER}")
def _entity(call: Call) -> Value:
    return Handle("entity", {"method": call.name, "url": call.given(0)})


@rules.call(f"{{webclient,restclient}}:{LOWER} {{webclient,restclient}}:method")
def _start(call: Call) -> Value:
    method = call.given(0) if call.name == "method" else call.name
    return Handle("exchange", {"client": call.receiver, "method": method})


@rules.call("exchange:{uri,retrieve,exchange,exchangeToMono,exchangeToFlux}")
def _uri(call: Call) -> Value:
    client = next(find(call.handle.fields["client"], Client), None)
    url = call.given(0) if call.name == "uri" else ""
    if type(url) is Closure:
        url = built(call.run(url, builder()))
    return request(call, call.handle.fields["method"], url, client)


@rules.call("Request.Builder HttpRequest.newBuilder")
def _request_builder(call: Call) -> Value:
    name = "jdk" if call.name == "newBuilder" else "okhttp"
    return Handle("builder", {"framework": name, "method": "GET", "url": call.given(0)})


@rules.call(f"builder:{{url,uri,method}} builder:{LOWER} builder:{UPPER}")
def _set(call: Call) -> Value:
    value = call.name if call.name.upper() in VERBS else call.given(0)
    call.handle.fields["url" if call.name in ("url", "uri") else "method"] = value
    return call.receiver


@rules.call("builder:build")
def _build(call: Call) -> Value:
    fields = call.handle.fields
    if fields["url"] is NULL:
        return UNKNOWN
    return request(
        call, fields["method"], fields["url"], framework=first_literal(fields["framework"])
    )


@rules.call(f"Http{TITLE}")
def _apache(call: Call) -> Value:
    url = call.given(0) if call.arguments else UNKNOWN
    return request(call, call.name.removeprefix("Http"), url, framework="apache")


@rules.method_name("openConnection")
def _connection(call: Call) -> Value | None:
    if not call.frame.module.has_marker("jvm_clients"):
        return None
    connection = Client("urlconnection")
    fields = connection.fields

    def choose_method() -> Value:
        return fields.get("requestMethod", "POST" if fields.get("doOutput") is True else "GET")

    connection.choose_method = choose_method
    request(call, NULL, call.receiver, connection)
    return connection


@rules.call("urlconnection:set{RequestMethod,DoOutput}")
def _set_property(call: Call) -> Value:
    name = call.name[3].lower() + call.name[4:]
    call.interpreter.store(call.handle.fields, name, call.given(0))
    return UNKNOWN


rules.ignore("urlconnection:*")


@rules.call(f"Unirest.{LOWER}")
def _unirest(call: Call) -> Value:
    url = join_url(UNKNOWN_BASE, call.given(0), False)  # `Unirest.config()` may give it a base.
    return request(call, call.name, url, framework="unirest")
