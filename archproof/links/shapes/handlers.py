"""Compares what the handlers of routes declare, in the way that documents are compared."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from archproof.formats.json_nodes import Files, Node
from archproof.formats.openapi import Body, Operation, Parameter
from archproof.languages import is_test, running_language
from archproof.links.repositories import LinkedRepository
from archproof.links.shapes import Break
from archproof.links.shapes.openapi import Operations
from archproof.links.shapes.walk import Change
from archproof.links.values import Site

_SETTINGS = re.compile(r"(application|bootstrap)[^/]*\.(properties|ya?ml)$|\.(csproj|props)$")
_MEDIA = {"body": "application/json", "form": "application/x-www-form-urlencoded"}
_HIDDEN = re.compile(r"\.<([^>]*)>.*")  # the key under which a converted type's fields lie


def may_reshape(changed: Sequence[str], route: Site) -> bool:
    """Whether a change touches code of the route's language, or a serialiser's settings."""
    own = running_language(route.placed.file)
    for path in changed if own and route.fact.protocol == "http" else ():
        language = running_language(path)
        is_code = language is not None and own is not None and language.family == own.family
        if (is_code or _SETTINGS.search(path)) and not is_test(path):
            return True
    return False


def compare(
    old: LinkedRepository,
    new: LinkedRepository,
    routes: Mapping[Site, Site],
    changed: Sequence[str],
) -> Iterator[tuple[str, Break]]:
    """`routes` has the predecessor of each route. Each break comes after the path of its file."""
    before, after = old.shapes_of(routes.values()), new.shapes_of(routes)
    comparison = Operations()
    for route, earlier in routes.items():
        was, now, here = before.get(earlier), after.get(route), (route.placed.file, route.fact.line)
        if was is None and now is None:
            continue
        if was is None or now is None or "is_cut" in was or "is_cut" in now:
            changes = [Change("the handler", "could not be read in both states", here, is_gap=True)]
        else:
            changes = list(comparison.changes(_operation(earlier, was), _operation(route, now)))
            if broken := changes and {*was["broken"], *now["broken"]}.intersection(changed):
                text = f"may have changed with {min(broken)}, which could not be parsed"
                changes = [Change("a type", text, here, is_gap=True)]
        for change in dict.fromkeys(map(_without_hidden_keys, changes)):
            file, line = change.place if change.place[0] else here
            found = Break(route.address, change.field, change.change, line, change.response_path)
            yield file, found._replace(provider=route, is_gap=change.is_gap)


def _without_hidden_keys(change: Change) -> Change:
    if not (hidden := _HIDDEN.search(change.field)):
        return change
    keys = change.keys[: next((n for n, key in enumerate(change.keys) if key[:1] == "<"), 0)]
    text = f"changed inside {hidden[1]}, which could not be read"
    return Change(change.field[: hidden.start()], text, change.place, keys, is_gap=True)


def _operation(route: Site, shape: Mapping[str, Any]) -> Operation:
    root, (method, _, path) = Files().add("", shape), route.address.name.partition(" ")
    parameters = tuple(map(_parameter, root.at("parameters").items()))
    kind = next((kind for kind in _MEDIA if kind in shape), None)
    request = (
        Body(root.at(kind), {_MEDIA[kind]: root.at(kind).at("schema")}) if kind else Body(root, {})
    )
    response = Body(root, {_MEDIA["body"]: root.at("response")} if "response" in shape else {})
    rest = None, (), root.at("security"), (), frozenset(shape["unread"])
    return Operation(method, path, None, root, parameters, request, {"200": response}, *rest)


def _parameter(node: Node) -> Parameter:
    name, place, schema = node.text("name") or "", node.text("in") or "", node.at("schema")
    return Parameter(name, place, node.flag("required"), schema, "form, exploded", node)
