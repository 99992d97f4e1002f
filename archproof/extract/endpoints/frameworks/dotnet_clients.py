"""HttpClient, with the base addresses that `AddHttpClient` gives it, and Refit."""

import re
from collections.abc import Sequence

from archproof.extract.endpoints.evaluation import library
from archproof.extract.endpoints.evaluation.alternatives import alternatives
from archproof.extract.endpoints.evaluation.annotations import annotations
from archproof.extract.endpoints.evaluation.classes import methods_of
from archproof.extract.endpoints.evaluation.interpreter import Call, Interpreter
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import (
    UNKNOWN,
    Class,
    Closure,
    Handle,
    Record,
    Value,
    unknown_of,
)
from archproof.extract.endpoints.findings import VERBS
from archproof.extract.endpoints.findings.requests import UNKNOWN_BASE, Client, client_of, request
from archproof.extract.endpoints.findings.urls import join_url
from archproof.languages import ir
from archproof.languages.resolver import nearest

rules = Rules()

_SENDS = re.compile(
    r"(Get|Post|Put|Patch|Delete)(FromJson|AsJson|String|Stream|ByteArray|FromJsonAs)?Async(Enumerable)?"
)


def _registered(call: Call, names: Sequence[str], appends: bool = False) -> Client:
    """A client that the container configures for one of these classes or names.

    With `appends`, a path follows all of the base address, as it does in Refit.
    """
    client = Client("httpclient", resolves=True, owner=unknown_of(call.receiver).owner)

    def complete(url: Value) -> Value:
        if "BaseAddress" in client.fields:
            return client.under_base(url)
        for name in names:
            known = _registrations(call, name)
            for path in nearest(call.site.path, known):
                if "BaseAddress" in known[path].fields:
                    base = known[path].fields["BaseAddress"]
                    return join_url(base, url, False) if appends else known[path].url(url)
        return join_url(UNKNOWN_BASE, url, False)

    client.complete = complete
    return client


def _registrations(call: Call, name: str) -> dict[str, Client]:
    """The clients that are registered for a class or name, by file."""
    return call.interpreter.once(("HttpClient", name), dict)


@rules.call("HttpClient")
def _new(call: Call) -> Value:
    return Client("httpclient", resolves=True)


@rules.type("HttpClient")
def _given(call: Call) -> Value:
    return _registered(call, [call.frame.of.name] if call.frame.of else [])


@rules.method_name("CreateClient")
def _from_factory(call: Call) -> Value | None:
    is_factory = "factory" in ir.dotted(call.receiver_node).lower()
    return _registered(call, call.texts(0)) if is_factory else None


@rules.method_name("AddHttpClient AddRefitClient")
@rules.call("aspnet:{AddHttpClient,AddRefitClient} httpclient.builder:ConfigureHttpClient")
def _register(call: Call) -> Value:
    client = call.receiver.fields.get("client") if isinstance(call.receiver, Handle) else None
    if not isinstance(client, Client):
        client = Client("httpclient", resolves=True)
    for name in (*call.texts(None, ir.TYPE_ARGUMENTS), *call.texts(0)):
        _registrations(call, name)[call.site.path] = client
    for function in call.all(Closure):
        call.run(function, *[UNKNOWN] * (len(function.node.parameters) - 1), client)
    return Handle("httpclient.builder", {"client": client})


@rules.call("RestService.For")
def _refit_client(call: Call) -> None:
    """Refit is given a client or an address for an interface, without the container."""
    given = call.given(0, "client", "hostUrl")
    client = given if isinstance(given, Client) else Client("httpclient", {"BaseAddress": given})
    for name in call.texts(None, ir.TYPE_ARGUMENTS) if "BaseAddress" in client.fields else ():
        _registrations(call, name)[call.site.path] = client


@rules.call("httpclient:*")
def _send(call: Call) -> Value:
    if match := _SENDS.fullmatch(call.name):
        return request(call, match[1], call.given(0, "requestUri"), client_of(call))
    if call.name in ("SendAsync", "Send"):
        for message in alternatives(call.given(0, "request")):
            method, url = call.option(message, "Method"), call.option(message, "RequestUri")
            request(call, method, url, client_of(call))
    return UNKNOWN


@rules.method_name("{GetFromJson,PostAsJson,PutAsJson,PatchAsJson,DeleteFromJson}Async")
def _send_on_anything(call: Call) -> Value:
    return _send(call.on(_registered(call, [])))


@rules.call("HttpRequestMessage")
def _message(call: Call) -> Value:
    method = call.given(0, "method") if call.arguments or call.keywords else "GET"
    return Record({"Method": method, "RequestUri": call.given(1, "requestUri")})


rules.pass_through("HttpMethod")


@rules.each_class
def _refit(interpreter: Interpreter, holder: Class) -> None:
    for function in methods_of(holder) if "interface" in holder.node.traits else ():
        for annotation in annotations(interpreter, function, *map(str.title, VERBS)):
            url = library.trimmed(annotation.given(0), "start", "/")
            client = _registered(annotation, [holder.name], appends=True)
            request(annotation, annotation.name, url, client, "refit")
