"""Compares what the handlers of routes declare, in the way that documents are compared."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from archproof.formats.json_nodes import Files, Node
from archproof.formats.openapi import Body, Operation, Parameter
from archproof.languages import is_test, running_language
from archproof.links.repositories import LinkedRepository
from archproof.links.routes import identity
from archproof.links.shapes import Break
from archproof.links.shapes.openapi import Operations
from archproof.links.shapes.walk import NOWHERE, Change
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


def predecessors(
    routes: Iterable[Site], earlier: Sequence[Site], server: Callable[[Site], object]
) -> dict[Site, Site]:
    """A route that moved to another file or service is still the one that its callers knew."""

    def keys(site: Site) -> list[object]:
        return [(home, identity(site.address)) for home in (site.placed.file, server(site), None)]

    known = {key: site for site in earlier for key in keys(site)}
    return {route: known[key] for route in routes for key in reversed(keys(route)) if key in known}


def compare(
    old: LinkedRepository,
    new: LinkedRepository,
    routes: Mapping[Site, Site],
    changed: Sequence[str],
) -> Iterator[tuple[str, Break]]:
    """`routes` has the predecessor of each route. Each break comes after the path of its file."""
    if not routes:
        return
    before, after = old.shapes_of(routes.values()), new.shapes_of(routes)
    comparison = Operations()
    for route, earlier in routes.items():
        was, now = before.get(earlier), after.get(route)
        if was is None and now is None:
            continue
        if was is None or now is None or "is_cut" in was or "is_cut" in now:
            changes = [_gap("the handler", "could not be read both before and after the change")]
        elif "response" not in now and was.get("response", {}).get("$ref", "#")[0] != "#":
            changes = [_gap("response", "had a type that could not be read, and now has none")]
            was = {key: value for key, value in was.items() if key != "response"}
            changes += comparison.changes(_operation(earlier, was), _operation(route, now))
        else:
            changes = list(comparison.changes(_operation(earlier, was), _operation(route, now)))
            if broken := changes and {*was["broken"], *now["broken"]}.intersection(changed):
                changes = [
                    _gap("a type", f"may have changed in {min(broken)}, which did not parse")
                ]
        # One edit may make a field required and refuse null too. The first change tells enough.
        shown = [*map(_without_hidden_keys, changes)]
        for change in reversed({(c.field, c.is_gap): c for c in reversed(shown)}.values()):
            file, line = change.place if change.place[0] else (route.placed.file, route.fact.line)
            found = Break(route.address, change.field, change.change, line, change.response_path)
            yield file, found._replace(provider=route, is_gap=change.is_gap)


def _gap(field: str, reason: str) -> Change:
    return Change(field, reason, NOWHERE, is_gap=True)


def _without_hidden_keys(change: Change) -> Change:
    if not (hidden := _HIDDEN.search(change.field)):
        return change
    keys = change.keys[: next((n for n, key in enumerate(change.keys) if key[:1] == "<"), 0)]
    text = f"changed inside {hidden[1]}, which could not be read"
    return Change(change.field[: hidden.start()], text, change.place, keys, is_gap=True)


def _operation(route: Site, shape: Mapping[str, Any]) -> Operation:
    root, (method, _, path) = Files().add("", shape), route.address.name.partition(" ")
    path = re.sub(r"\{\*?(\w+)[^/]*\}", r"{\1}", path)  # without the constraints of its holes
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
