"""Retrofit's interfaces, under the base URL of the builder that creates each."""

from archproof.extract.endpoints.evaluation.alternatives import either
from archproof.extract.endpoints.evaluation.annotations import annotations, annotations_in
from archproof.extract.endpoints.evaluation.classes import methods_of
from archproof.extract.endpoints.evaluation.interpreter import Call, Interpreter
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import NULL, UNKNOWN, Class, Value
from archproof.extract.endpoints.findings import VERBS
from archproof.extract.endpoints.findings.requests import (
    BASE,
    UNKNOWN_BASE,
    Client,
    client_of,
    request,
    set_base,
)
from archproof.model.budget import Site

rules = Rules()


@rules.call("Retrofit.Builder")
@rules.type("Retrofit Retrofit.Builder")
def _builder(call: Call) -> Value:
    return Client("retrofit", resolves=True)


@rules.call("retrofit:baseUrl")
def _base(call: Call) -> Value:
    call.interpreter.once("retrofit", dict[Site, Client])[call.site] = client_of(call)
    return set_base(call)


@rules.call("retrofit:create")
def _create(call: Call) -> Value:
    for holder in call.all(Class) if BASE in call.handle.fields else ():
        call.interpreter.once(("retrofit", holder), list[Client]).append(client_of(call))
    return UNKNOWN


@rules.each_class
def _interface(interpreter: Interpreter, holder: Class) -> None:
    if "interface" not in holder.node.traits or not holder.module.has_marker("retrofit"):
        return
    for function in methods_of(holder):
        for annotation in annotations(interpreter, function, *VERBS, "HTTP"):
            url = annotation.given(1 if annotation.name == "HTTP" else 0, "value", "path")
            for client in () if url is NULL else _clients(interpreter, holder):
                request(annotation, _method(annotation), url, client)


def _clients(interpreter: Interpreter, interface: Class | None) -> list[Client]:
    built = list(interpreter.once("retrofit", dict[Site, Client]).values())
    likely = built if len(built) == 1 else [Client("retrofit", {BASE: UNKNOWN_BASE})]
    return interpreter.once(("retrofit", interface), list[Client]) or likely


def _method(annotation: Call) -> Value:
    return annotation.given(0, "method") if annotation.name == "HTTP" else annotation.name


@rules.implemented("Url")
def _given_url(call: Call) -> Value:
    """A method with `@Url` is a wrapper, whose callers know the URL."""
    interpreter, frame = call.interpreter, call.frame

    def complete(url: Value) -> Value:
        return either(client.url(url) for client in _clients(interpreter, frame.of))

    for annotation in (
        annotations_in(frame, frame.code.node, (*VERBS, "HTTP")) if frame.code else ()
    ):
        client = Client("retrofit", complete=complete)
        request(annotation, _method(annotation), call.receiver, client)
    return UNKNOWN
