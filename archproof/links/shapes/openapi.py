"""Compares two versions of an OpenAPI document. A request may widen, and a response may narrow."""

from collections import deque
from collections.abc import Iterator

from archproof.formats.openapi import Document, Operation, Schema
from archproof.links.routes import identity
from archproof.links.shapes import WHOLE, Break
from archproof.links.values import Address

_Change = tuple[str, str, int]  # the fields of a Break, after its address
_Pair = tuple[str, Schema, Schema]  # a field's path, and its schema before and after
_WIDER = {("int32", "int64"), ("float", "double")}


def address_of(document: Document, operation: Operation) -> Address:
    return Address("http", f"{operation.method} {document.base_path}{operation.path}")


def breaks(old: Document, new: Document) -> Iterator[Break]:
    def key(operation: Operation) -> Address:
        return identity(Address("http", f"{operation.method} {operation.path}"))

    current = {key(operation): operation for operation in new.operations}
    for before in old.operations:
        if after := current.get(key(before)):
            changes = [*_request(old, new, before, after), *_responses(old, new, before, after)]
            yield from (Break(address_of(old, before), *item) for item in dict.fromkeys(changes))
        else:
            yield Break(address_of(old, before), WHOLE, "was removed", 1)


def _request(
    old: Document, new: Document, before: Operation, after: Operation
) -> Iterator[_Change]:
    def parameters(operation: Operation) -> dict[tuple[str, object], int]:
        # A path parameter is known by its position, and a header in any case.
        return {
            (parameter.place, operation.path.partition(f"{{{parameter.name}}}")[0].count("{"))
            if parameter.place == "path"
            else (
                parameter.place,
                parameter.name.lower() if parameter.place == "header" else parameter.name,
            ): index
            for index, parameter in enumerate(operation.parameters)
        }

    had, has, pairs = parameters(before), parameters(after), []
    for key, index in had.items():
        was = before.parameters[index]
        if key not in has and was.place != "path":
            yield f"{was.place}.{was.name}", "was removed", after.line
    for key, index in has.items():
        now, earlier = after.parameters[index], before.parameters[had[key]] if key in had else None
        name = f"{now.place}.{now.name}"
        if now.required and now.place != "path" and not (earlier and earlier.required):
            yield name, "is newly required", now.line
        if earlier and earlier.schema and now.schema:
            pairs.append((name, earlier.schema, now.schema))
    if after.request_required and not before.request_required:
        yield "request", "is newly required", after.line
    if before.request and after.request:
        pairs.append(("request", before.request, after.request))
    elif before.request:
        yield "request", "was removed", after.line
    yield from _Comparison(old, new, is_request=True).changes(pairs)


def _responses(
    old: Document, new: Document, before: Operation, after: Operation
) -> Iterator[_Change]:
    pairs = []
    successes = [schema for status, schema in after.responses.items() if status.startswith("2")]
    for status, was in before.responses.items():
        if was and (status.startswith("2") or len(before.responses) == 1):
            # Clients seldom tell 200 from 201, so a body that moved is still compared.
            if now := after.responses.get(status) or next(filter(None, successes), None):
                pairs.append(("response", was, now))
            else:
                yield "response", "was removed", after.line
    yield from _Comparison(old, new, is_request=False).changes(pairs)


class _Comparison:
    def __init__(self, old: Document, new: Document, is_request: bool) -> None:
        self._old, self._new, self._is_request = old, new, is_request
        self._pending: deque[_Pair] = deque()

    def changes(self, pairs: list[_Pair]) -> Iterator[_Change]:
        """Breadth first, so that a shared or recursive schema is named by its shortest path."""
        self._pending.extend(pairs)
        seen: dict[object, object] = {}
        while self._pending:
            path, was, now = self._pending.popleft()
            if (key := (was.ref or id(was), now.ref or id(now))) not in seen:
                seen[key] = was, now  # kept, so that no later schema gets the same id
                line = self._new.schemas.get(now.ref or "", now).line
                now = self._new.resolve(now)._replace(line=line)
                yield from self._compare(path, self._old.resolve(was), now)

    def _compare(self, path: str, was: Schema, now: Schema) -> Iterator[_Change]:
        if was.ref or now.ref:  # in another file, which the caller reports as unread
            return
        was, now = _unwrapped(self._old, was), _unwrapped(self._new, now)
        if was.one_of or now.one_of:
            yield from self._alternatives(path, was, now)
            return
        sent, taken = (was, now) if self._is_request else (now, was)
        if not _accepts(taken, sent):
            yield path, f"changed from {_described(was)} to {_described(now)}", now.line
            return
        if sent.nullable and not taken.nullable and _types(taken):
            yield path, f"may {'no longer' if self._is_request else 'now'} be null", now.line
        if self._is_request and now.enum and not (was.enum and set(was.enum) <= set(now.enum)):
            lost = ", ".join(value for value in was.enum if value not in now.enum)
            yield path, f"no longer takes {lost or 'every value'}", now.line
        yield from self._fields(path, was, now)
        for before, after in ((was.items, now.items), (was.values, now.values)):
            if before and after:
                self._pending.append((f"{path}[]", before, after))

    def _fields(self, path: str, was: Schema, now: Schema) -> Iterator[_Change]:
        had, has = self._exchanged(self._old, was), self._exchanged(self._new, now)
        for name in had:
            if name not in has:
                yield f"{path}.{name}", "was removed", now.line
                continue
            self._pending.append((f"{path}.{name}", was.properties[name], now.properties[name]))
            if not self._is_request and name in was.required - now.required:
                yield f"{path}.{name}", "may now be missing", now.properties[name].line
        for name in sorted(now.required - was.required) if self._is_request else ():
            if name in has or name not in now.properties:
                yield f"{path}.{name}", "is newly required", now.properties.get(name, now).line

    def _exchanged(self, document: Document, schema: Schema) -> list[str]:
        fields = ((name, document.resolve(field)) for name, field in schema.properties.items())
        return [n for n, f in fields if not (f.read_only if self._is_request else f.write_only)]

    def _alternatives(self, path: str, was: Schema, now: Schema) -> Iterator[_Change]:
        """Every alternative that one side can send needs one on the other side that accepts it."""
        before = [(schema, self._old.resolve(schema)) for schema in was.one_of or (was,)]
        after = [(schema, self._new.resolve(schema)) for schema in now.one_of or (now,)]
        senders, takers = (before, after) if self._is_request else (after, before)
        for written, sent in senders:
            fitting = [taker for taker in takers if _accepts(taker[1], sent)]
            if not fitting:
                verb = "no longer takes" if self._is_request else "may now be"
                yield path, f"{verb} {_described(sent)}", now.line
                continue
            best, resolved = max(fitting, key=lambda taker: _likeness(written, sent, *taker))
            if (was.one_of and now.one_of) or not (sent.one_of or resolved.one_of):
                self._pending.append(
                    (path, *((written, best) if self._is_request else (best, written)))
                )


def _likeness(first: Schema, resolved: Schema, second: Schema, other: Schema) -> tuple[int, ...]:
    shared = len(resolved.properties.keys() & other.properties.keys())
    return bool(first.ref) and first.ref == second.ref, shared, resolved.enum == other.enum


def _unwrapped(document: Document, schema: Schema) -> Schema:
    """`anyOf: [X, null]` is how OpenAPI 3.1 spells a nullable X."""
    real = [option for option in schema.one_of if not (option.nullable and not _types(option))]
    if len(real) != 1:
        return schema._replace(one_of=tuple(real))
    inner = document.resolve(real[0])
    nullable = inner.nullable or schema.nullable or len(schema.one_of) > 1
    return inner._replace(nullable=nullable, line=schema.line)


def _types(schema: Schema) -> set[str]:
    implied = ["object"] if schema.properties else ["array"] if schema.items else []
    return set(schema.types or implied)


def _accepts(taken: Schema, sent: Schema) -> bool:
    wide = _types(taken) | ({"integer"} if "number" in taken.types else set())
    if wide and not (_types(sent) and _types(sent) <= wide):
        return False
    formats = sent.format, taken.format
    return (
        None in formats
        or sent.format == taken.format
        or formats in _WIDER
        or sent.types != taken.types
    )


def _described(schema: Schema) -> str:
    text = " or ".join(sorted(_types(schema))) or "anything"
    return f"{text} ({schema.format})" if schema.format else text
