"""Retrofit's interfaces, under the base URL of the builder that creates each."""

from archproof.extract.endpoints.evaluation import objects
from archproof.extract.endpoints.evaluation.arguments import Call, annotations
from archproof.extract.endpoints.evaluation.rules import Rules
from archproof.extract.endpoints.evaluation.values import NULL, UNKNOWN, Class, Unknown, Value
from archproof.extract.endpoints.findings import VERBS
from archproof.extract.endpoints.findings.requests import BASE, Client, request

rules = Rules()


@rules.call("Retrofit.Builder")
def _builder(call: Call) -> Value:
    return Client("retrofit", resolves=True)


@rules.type("Retrofit Retrofit.Builder")
def _given(call: Call) -> Value:
    return Client("retrofit", resolves=True)


@rules.call("retrofit:baseUrl")
def _base(call: Call) -> Value:
    call.receiver.fields[BASE] = call.given(0)
    call.world.once("retrofit", dict)[call.site] = call.receiver
    return call.receiver


@rules.call("retrofit:create")
def _create(call: Call) -> Value:
    for holder in call.all(Class) if BASE in call.receiver.fields else ():
        call.world.once(("retrofit", holder), list).append(call.receiver)
    return UNKNOWN


@rules.each_class
def _interface(holder: Class) -> None:
    world = holder.module.world
    if "interface" not in holder.node.traits or not holder.module.shows("retrofit"):
        return
    built = list(world.once("retrofit", dict).values())
    unknown = Client("retrofit", {BASE: Unknown("base", is_silent=True)})
    clients = world.shared.get(("retrofit", holder)) or (built if len(built) == 1 else [unknown])
    for function, frame in objects.functions(holder):
        for annotation in annotations(frame, function, *VERBS, "HTTP"):
            method = annotation.given(0, "method") if annotation.name == "HTTP" else annotation.name
            url = annotation.given(annotation.name == "HTTP", "value", "path")
            for client in clients:
                request(
                    annotation,
                    method,
                    UNKNOWN if url is NULL else url,
                    client if url is not NULL else None,
                    "retrofit",
                )
