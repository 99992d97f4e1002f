"""RestTemplate, WebClient and RestClient; the requests of OkHttp, Apache and the JDK."""

import re
from dataclasses import replace

from archproof.extract.endpoints.evaluation.arguments import Call, has_annotation
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import (
    NULL,
    UNKNOWN,
    Closure,
    Handle,
    Items,
    Text,
    Unknown,
    Value,
    find,
)
from archproof.extract.endpoints.findings import LOWER, TITLE, UPPER, VERBS
from archproof.extract.endpoints.findings.requests import BASE, Client, request
from archproof.extract.endpoints.findings.urls import joined

rules = Rules()

_FLUENT = "{WebClient,RestClient}"
_TEMPLATE_METHOD = re.compile(r"(get|post|put|patch|delete|head|options)(For[A-Z]\w+)?")


@rules.call(f"RestTemplate RestTemplateBuilder {_FLUENT}.{{create,builder}}")
def _new(call: Call) -> Value:
    if "Template" in call.full_name:
        return Client("resttemplate")
    kind = "webclient" if "WebClient" in call.full_name else "restclient"
    return Client(
        kind, {BASE: call.given(0)} if type(call.given(0)) in (str, Text, Unknown) else {}
    )


@rules.type(f"RestTemplateBuilder {_FLUENT}.Builder")
def _builder(call: Call) -> Value:
    return _new(replace(call, arguments=[]))


@rules.type(f"RestTemplate RestOperations OAuth2RestTemplate {_FLUENT}")
def _injected(call: Call) -> Value:
    """It has the base of the bean of that name, or of the only bean of its type."""
    kind = call.name.lower() if call.name.endswith("Client") else "resttemplate"
    world, path, name = call.world, call.site.path, call.receiver.name

    def complete(url: Value) -> Value:
        own = world.settings.jvm_project_of(path)
        beans = [
            (code.name, client)
            for code in world.codes.values()
            if code.result is not None and has_annotation(code.node, "Bean")
            if world.settings.jvm_project_of(code.module.path) == own
            for client in find(code.result, Client)
            if client.kind == kind
        ]
        chosen = [client for bean, client in beans if bean == name] or [
            client for _, client in beans
        ]
        if len(chosen) == 1 and chosen[0].complete is None:
            return chosen[0].url(url)
        return joined(Unknown("base", is_silent=True), url, False)

    return Client(kind, owner=call.receiver.owner, complete=complete)


@rules.call("{webclient,restclient}:baseUrl resttemplate:rootUri")
def _base(call: Call) -> Value:
    return Client(call.receiver.kind, {BASE: call.given(0)})


@rules.call("resttemplate:*")
def _template(call: Call) -> Value:
    if match := _TEMPLATE_METHOD.fullmatch(call.name):
        return request(call, match[1], call.given(0), call.receiver)
    if call.name in ("exchange", "execute"):
        first = call.given(0)
        if isinstance(first, Handle):
            return request(
                call,
                first.fields.get("method", UNKNOWN),
                first.fields.get("url", UNKNOWN),
                call.receiver,
            )
        return request(call, call.given(1), first, call.receiver)
    return None


@rules.call(f"RequestEntity.{LOWER}")
def _entity(call: Call) -> Value:
    return Handle("entity", {"method": call.name, "url": call.given(0)})


@rules.call(f"{{webclient,restclient}}:{LOWER} {{webclient,restclient}}:method")
def _start(call: Call) -> Value:
    method = call.given(0) if call.name == "method" else call.name
    return Handle("exchange", {"client": call.receiver, "method": method})


@rules.call("exchange:{uri,retrieve,exchange,exchangeToMono,exchangeToFlux}")
def _uri(call: Call) -> Value:
    url = call.given(0) if call.name == "uri" else ""
    if type(url) is Closure:
        url = call.run(url, Items([], is_text=True))
    return request(call, call.receiver.fields["method"], url, call.receiver.fields["client"])


@rules.call("Request.Builder HttpRequest.newBuilder")
def _request_builder(call: Call) -> Value:
    name = "jdk" if call.name == "newBuilder" else "okhttp"
    return Handle("builder", {"framework": name, "method": "GET", "url": call.given(0)})


@rules.call(f"builder:{{url,uri,method}} builder:{LOWER} builder:{UPPER}")
def _set(call: Call) -> Value:
    value = call.name if call.name.upper() in VERBS else call.given(0)
    call.receiver.fields["url" if call.name in ("url", "uri") else "method"] = value
    return call.receiver


@rules.call("builder:build")
def _build(call: Call) -> Value:
    fields = call.receiver.fields
    if fields["url"] is NULL:
        return UNKNOWN
    return request(call, fields["method"], fields["url"], framework=fields["framework"])


@rules.call(f"Http{TITLE}")
def _apache(call: Call) -> Value:
    url = call.given(0) if call.arguments else UNKNOWN
    return request(call, call.name.removeprefix("Http"), url, framework="apache")
