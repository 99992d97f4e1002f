"""HttpClient, with the base addresses that `AddHttpClient` gives it, and Refit."""

import re
from collections.abc import Sequence
from dataclasses import replace

from archproof.extract.endpoints.evaluation import library, objects
from archproof.extract.endpoints.evaluation.arguments import Call, annotations
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import (
    UNKNOWN,
    Class,
    Closure,
    Handle,
    Record,
    Unknown,
    Value,
    alternatives,
    unknown_of,
)
from archproof.extract.endpoints.findings import VERBS
from archproof.extract.endpoints.findings.requests import Client, request
from archproof.extract.endpoints.findings.urls import joined
from archproof.languages import ir
from archproof.languages.resolver import nearest

rules = Rules()

_SENDS = re.compile(
    r"(Get|Post|Put|Patch|Delete)(FromJson|AsJson|String|Stream|ByteArray|FromJsonAs)?Async(Enumerable)?"
)


def _registered(call: Call, names: Sequence[str]) -> Client:
    """A client that the container configures for one of these classes or names."""
    world, path = call.world, call.site.path

    def complete(url: Value) -> Value:
        for name in names:
            known: dict[str, Client] = world.once(("HttpClient", name), dict)
            for other in nearest(
                path, [each for each in known if "BaseAddress" in known[each].fields]
            ):
                return known[other].url(url)
        return joined(Unknown("base", is_silent=True), url, False)

    made = Client("httpclient", resolves=True, owner=unknown_of(call.receiver).owner)
    made.complete = lambda url: (
        Client("", made.fields, resolves=True).url(url)
        if "BaseAddress" in made.fields
        else complete(url)
    )
    return made


@rules.call("HttpClient")
def _new(call: Call) -> Value:
    return Client("httpclient", resolves=True)


@rules.type("HttpClient")
def _given(call: Call) -> Value:
    return _registered(call, [call.frame.of.name] if call.frame.of else [])


@rules.loose("CreateClient")
def _from_factory(call: Call) -> Value:
    is_factory = "factory" in ir.dotted(call.written).lower()
    return _registered(call, call.texts(0)) if is_factory else None


@rules.loose("AddHttpClient AddRefitClient")
@rules.call("aspnet:{AddHttpClient,AddRefitClient} httpclient.builder:ConfigureHttpClient")
def _register(call: Call) -> Value:
    client = getattr(call.receiver, "fields", {}).get("client") or Client(
        "httpclient", resolves=True
    )
    for name in (*call.texts(None, ir.TYPE_ARGUMENTS), *call.texts(0)):
        call.world.once(("HttpClient", name), dict)[call.site.path] = client
    for function in call.all(Closure):
        call.run(function, *[UNKNOWN] * (len(function.code.node.parameters) - 1), client)
    return Handle("httpclient.builder", {"client": client})


@rules.call("httpclient:*")
def _send(call: Call) -> Value:
    if match := _SENDS.fullmatch(call.name):
        return request(call, match[1], call.given(0, "requestUri"), call.receiver)
    if call.name in ("SendAsync", "Send"):
        for message in alternatives(call.given(0, "request")):
            request(
                call,
                call.option(message, "Method"),
                call.option(message, "RequestUri"),
                call.receiver,
            )
    return UNKNOWN


@rules.loose("{GetFromJson,PostAsJson,PutAsJson,PatchAsJson,DeleteFromJson}Async")
def _send_on_anything(call: Call) -> Value:
    return _send(replace(call, receiver=_registered(call, [])))


@rules.call("HttpRequestMessage")
def _message(call: Call) -> Value:
    method = call.given(0, "method") if call.arguments or call.keywords else "GET"
    return Record({"Method": method, "RequestUri": call.given(1, "requestUri")})


@rules.call("HttpMethod")
def _method(call: Call) -> Value:
    return call.given(0)


@rules.each_class
def _refit(holder: Class) -> None:
    for function, frame in objects.functions(holder) if "interface" in holder.node.traits else ():
        for annotation in annotations(frame, function, *map(str.title, VERBS)):
            url = library.trimmed(annotation.given(0), "start", "/")
            request(
                annotation, annotation.name, url, _registered(annotation, [holder.name]), "refit"
            )
