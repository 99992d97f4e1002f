"""Compares two versions of an OpenAPI document, operation by operation."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from archproof.formats.json_nodes import Node
from archproof.formats.openapi import Body, Content, Document, Operation, Parameter
from archproof.links.routes import identity
from archproof.links.shapes import WHOLE, Break, Found, not_compared
from archproof.links.shapes.json_schema import Comparison, Direction
from archproof.links.shapes.openapi_security import lost_credentials
from archproof.links.shapes.schema_forms import Schemas
from archproof.links.shapes.walk import Change
from archproof.links.values import Address

Documents = Mapping[str, Document]  # by path


def compare(old: Documents, new: Documents) -> Iterator[Found]:
    """An operation may have moved to another document, as when one is renamed or split."""
    had, has = ({path: _by_route(doc) for path, doc in side.items()} for side in (old, new))
    comparison = Operations()
    for path, was in old.items():
        is_lost = False
        for before in was.operations:
            keys = _keys(before)
            homes = [p for p in sorted(new, key=path.__ne__) if p == path or p not in old]
            homes += (p for p in new if p in old and had[p].keys().isdisjoint(keys))
            found = ((new[p], has[p][key]) for p in homes for key in keys if key in has[p])
            address = _address(before, before.servers[0].base_path)
            if successor := next(found, None):
                now, after = successor
                yield from _moves(before, after)
                changes = [
                    *comparison.changes(before, after),
                    *lost_credentials(was, before, now, after),
                ]
                yield from (_found(address, change) for change in dict.fromkeys(changes))
            elif path not in new or not new[path].unread_paths.keys() & {before.path, "/"}:
                is_lost = True
                yield path, Break(address, WHOLE, "was removed", 1)
        if path in new:
            yield from _unbound(path, was, new[path], comparison)
        elif is_lost:
            reason = "It is gone, so the shapes of the routes that remain were not compared"
            yield not_compared(path, None, reason)


def _address(operation: Operation, base: str) -> Address:
    return Address("http", f"{operation.method} {base}{operation.path}")


def _keys(operation: Operation) -> list[tuple[str, Address]]:
    """What it is known by, the surest first. A base path may have moved into the paths."""
    whole = [_address(operation, server.base_path) for server in operation.servers]
    return [
        ("as written", Address("http", f"{whole[0].name} {operation.path}")),
        *(("whole", identity(address)) for address in whole),
        ("without its base", identity(_address(operation, ""))),
    ]


def _by_route(document: Document) -> dict[tuple[str, Address], Operation]:
    return {key: op for op in reversed(document.operations) for key in _keys(op)}


def _found(address: Address, change: Change) -> Found:
    file, line = change.place
    if change.is_gap:
        return not_compared(file, line, f"In {address.name}, {change.field} {change.change}")
    return file, Break(address, change.field, change.change, line, change.response_path)


def _moves(before: Operation, after: Operation) -> Iterator[Found]:
    """A further server that is dropped with its host, such as one for tests, moves nothing."""
    kept = {identity(_address(after, server.base_path)) for server in after.servers}
    hosts, first = {server.host for server in after.servers}, after.servers[0]
    for server in before.servers:
        address = _address(before, server.base_path)
        if identity(address) not in kept and (server is before.servers[0] or server.host in hosts):
            text = f"moved from {server.base_path or '/'} to {first.base_path or '/'}"
            yield _found(address, Change("the base path", text, first.node.place))


def _unbound(path: str, was: Document, now: Document, comparison: "Operations") -> Iterator[Found]:
    """What changed, though no call can be linked to it."""
    for route, ref in sorted(was.unread_paths.items() ^ now.unread_paths.items()):
        yield not_compared(path, None, f"{route} refers to {ref}, which could not be read")
    for change in comparison.of_hooks(was.webhooks, now.webhooks, "webhook", (path, 1)):
        reason = f"{change.field} {change.change}, and who receives it is not known"
        yield not_compared(*change.place, reason)


class _Side(NamedTuple):
    """A request or a response, and how a change to it is named."""

    direction: Direction
    name: str
    is_read: bool = False  # whether a caller's reads are of this body


class Operations:
    def __init__(self) -> None:
        self._comparison, self._schemas = cache(Comparison), Schemas()

    def changes(self, before: Operation, after: Operation) -> Iterator[Change]:
        yield from self._request(before, after, _Side("request", "request"))
        yield from self._responses(before, after, "response")
        yield from self.of_hooks(before.callbacks, after.callbacks, "callback", after.node.place)

    def of_hooks(
        self, old: Sequence[Operation], new: Sequence[Operation], noun: str, place: tuple[str, int]
    ) -> Iterator[Change]:
        """In a callback or a webhook, the provider sends the request."""
        current = {(hook.method, hook.path): hook for hook in new}
        for before in old:
            name = f"the {noun} {before.path}"
            if (after := current.get((before.method, before.path))) is None:
                yield Change(name, "was removed", place)
                continue
            sent = self._request(before, after, _Side("response", "request"))
            for change in (*sent, *self._responses(before, after, "request")):
                yield change._replace(field=f"{change.field} of {name}", keys=())

    def _request(self, before: Operation, after: Operation, side: _Side) -> Iterator[Change]:
        if unread := before.unread ^ after.unread:
            yield _unread(side.name, min(unread), after.node)
            return
        had, has = (_by_key(op.parameters, op.path) for op in (before, after))
        yield from self._parameters(had, has, side._replace(name=""), after.node)
        was, now = before.request, after.request
        if side.direction == "request" and now.node.flag("required") > was.node.flag("required"):
            yield Change(side.name, "is newly required", now.node.place)
        yield from self._body(was, now, side)

    def _responses(
        self, before: Operation, after: Operation, direction: Direction
    ) -> Iterator[Change]:
        successes = [status for status in before.responses if status.startswith("2")]
        successes = successes or [status for status in before.responses if status.startswith("3")]
        for status, was in before.responses.items():
            is_success = status in successes or (status == "default" and not successes)
            side = _Side(direction, "response" if is_success else f"response {status}", is_success)
            now = after.responses.get(status) or after.responses.get(f"{status[0]}XX")
            if now is None and is_success and not status.isdigit():
                now = next((body for s, body in after.responses.items() if s[0] == "2"), None)
            if now:
                yield from self._body(was, now, side)
            elif is_success:
                yield Change(
                    f"the status {status}", "was removed", after.node.at("responses").place
                )

    def _parameters(
        self, had: "_Parameters", has: "_Parameters", side: _Side, holder: Node
    ) -> Iterator[Change]:
        for key, was in had.items():
            if key not in has and was.place != "path":
                yield Change(f"{side.name}{was.place}.{was.name}", "was removed", holder.place)
        for key, now in has.items():
            earlier, name = had.get(key), f"{side.name}{now.place}.{now.name}"
            was_required = bool(earlier and earlier.required) or now.place == "path"
            if side.direction == "request" and now.required > was_required:
                yield Change(name, "is newly required", now.node.place)
            if side.direction == "response" and now.required < was_required:
                yield Change(name, "may now be missing", now.node.place)
            if earlier is None:
                continue
            if earlier.node.text("$ref") != now.node.text("$ref"):
                yield _unread(name, now.node.text("$ref") or earlier.node.text("$ref"), now.node)
                continue
            if self._written_as(earlier, earlier) != self._written_as(now, earlier):
                text = f"changed its style from {earlier.style} to {now.style}"
                yield Change(name, text, now.node.place)
            is_text = "json" not in now.style
            named = _Side(side.direction, name)
            yield from self._schema(earlier.schema, now.schema, named, is_text)

    def _written_as(self, parameter: Parameter, earlier: Parameter) -> object:
        """Most styles write a single value alike, and `simple` writes a list in one way."""
        types = {t for form in self._schemas.of([earlier.schema]).forms for t in form.types or ()}
        style, _, exploded = parameter.style.partition(",")
        if "object" in types or ("array" in types and style != "simple"):
            return style, exploded
        return style if "/" in style or style in ("label", "matrix") else None

    def _body(self, was: Body, now: Body, side: _Side) -> Iterator[Change]:
        if was.node.text("$ref") != now.node.text("$ref"):
            yield _unread(side.name, now.node.text("$ref") or was.node.text("$ref"), now.node)
            return
        of_headers = side._replace(name=f"{side.name} ")
        yield from self._parameters(
            _by_key(was.headers), _by_key(now.headers), of_headers, now.node
        )
        if was.content and not now.content:
            yield Change(side.name, "was removed", now.node.place)
            return
        for media, schema in was.content.items():
            successors = _successors(media, now.content, side.direction)
            if not successors:
                verb = "no longer takes" if side.direction == "request" else "is no longer"
                yield Change(side.name, f"{verb} {media}", now.node.place)
            for successor in successors:
                is_text = not any(word in successor for word in ("json", "yaml", "*"))
                yield from self._schema(schema, now.content[successor], side, is_text)

    def _schema(self, was: Node, now: Node, side: _Side, is_text: bool) -> Iterator[Change]:
        for change in self._comparison(side.direction, is_text).changes([was], [now]):
            keys = change.keys if side.is_read else ()
            yield change._replace(field=side.name + change.field, keys=keys)


_Parameters = dict[tuple[str, object], Parameter]


def _by_key(parameters: Sequence[Parameter], path: str = "") -> _Parameters:
    """A path parameter is known by its position, and a header in any case."""

    def key(parameter: Parameter) -> object:
        if parameter.place == "path":
            return path.partition(f"{{{parameter.name}}}")[0].count("{")
        return parameter.name.lower() if parameter.place == "header" else parameter.name

    return {(parameter.place, key(parameter)): parameter for parameter in parameters}


def _successors(media: str, content: Content, direction: Direction) -> list[str]:
    """The same media type, else those of a request that cover it, or of a response within it."""
    if same := [other for other in content if _media_type(other) == _media_type(media)]:
        return same[:1]
    if direction == "request":
        return sorted((o for o in content if _covers(o, media)), key=lambda o: o.count("*"))[:1]
    return [other for other in content if _covers(media, other)]


def _media_type(media: str) -> tuple[list[str], set[str]]:
    name, *parameters = media.lower().replace(" ", "").split(";")
    return name.split("/"), {each for each in parameters if each not in ("", "charset=utf-8")}


def _covers(wide: str, narrow: str) -> bool:
    (ours, needed), (theirs, given) = _media_type(wide), _media_type(narrow)
    fits = all(
        part == other or (part.startswith("*") and other.endswith(part[1:]))
        for part, other in zip(ours, theirs, strict=False)
    )
    return fits and needed <= given


def _unread(name: str, ref: str | None, node: Node) -> Change:
    return Change(name, f"refers to {ref}, which could not be read", node.place, is_gap=True)
