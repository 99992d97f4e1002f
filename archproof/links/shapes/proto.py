"""Compares two versions of a repository's .proto files, on the binary wire and in JSON.

A field is its number on the wire, and its name in JSON. A type's name is only in an `Any`.
"""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from archproof.formats.proto import Enum, Field, Message, ProtoFile, Reserved, Rpc
from archproof.links.shapes import WHOLE, Break, Found, not_compared
from archproof.links.shapes.proto_any import Carriers
from archproof.links.shapes.proto_types import Definition, Files, Types
from archproof.links.shapes.schema_forms import number_of
from archproof.links.shapes.walk import Change, Edge, Place, Walk
from archproof.links.values import Address
from archproof.model.fact_data import ANY_KEY

_Pair = tuple[Definition, Definition]  # the old and the new
_Items = Iterator[Change | Edge[_Pair]]

_RESERVED = "was removed and reserved"
_MAY_BE_PACKED = "and an Any may hold it"
_SIGNED = {"uint32": "int32", "uint64": "int64", "fixed32": "sfixed32", "fixed64": "sfixed64"}
# In place of a field's key: the whole response may fail to decode, whatever is read of it.
_UNDECODABLE = ("",)
_NUMBER = re.compile(r"[su]?(?:int|fixed)(?:32|64)|bool|float|double")
_WELL_KNOWN = "google.protobuf."  # JSON writes each of these types in its own way.


class _Use(NamedTuple):
    """A type's name, where it is written."""

    path: str
    written: str
    scope: str = ""


def compare(old: Files, new: Files) -> Iterator[Found]:
    current: dict[str, dict[str, Rpc]] = {}
    for path, name, rpc in _rpcs(new):
        current.setdefault(name, {})[path] = rpc
    comparison = _Comparison(Types(old), Types(new))
    for old_path, name, before in _rpcs(old):
        places = current.get(name, {})
        moved = (place for place in places if place not in old or old_path not in new)
        if places:
            path = old_path if old_path in places else next(moved, next(iter(places)))
            yield from comparison.of_rpc(Address("rpc", name), old_path, before, path, places[path])
        else:
            yield old_path, Break(Address("rpc", name), WHOLE, "was removed", 1)
    yield from comparison.unbound()


def _rpcs(files: Files) -> Iterator[tuple[str, str, Rpc]]:
    for path, file in files.items():
        yield from ((path, f"{s.name}.{rpc.name}", rpc) for s in file.services for rpc in s.rpcs)


class _Comparison:
    def __init__(self, old: Types, new: Types) -> None:
        self._old, self._new = old, new
        self._walk = Walk(self._declared)
        self._reached: set[Definition] = set()  # the old types that were compared

    def of_rpc(
        self, address: Address, old_path: str, before: Rpc, path: str, after: Rpc
    ) -> Iterator[Found]:
        place, changes = (path, after.line), []
        had, has = self._old.files[old_path].package, self._new.files[path].package
        if had != has:
            changes.append(Change("package", f"changed from '{had}' to '{has}'", place))
        if before.idempotency != after.idempotency:
            text = f"changed from {before.idempotency} to {after.idempotency}"
            changes.append(Change("idempotency_level", text, place))
        for side in ("request", "response"):
            if getattr(before, f"streams_{side}s") != getattr(after, f"streams_{side}s"):
                changes.append(Change(side, "changed between a stream and one message", place))
            uses = _Use(old_path, getattr(before, side)), _Use(path, getattr(after, side))
            for item in self._type(*uses, side, place):
                changes += [item] if isinstance(item, Change) else self._below(item.pair, side)
        hurt_all = {(c.field, c.change) for c in changes if not c.keys}
        named = set()
        for field, text, (file, line), keys, is_gap in dict.fromkeys(changes):
            if is_gap:
                yield not_compared(file, line, f"{field} {text}")
            elif not keys or (field, text) not in hurt_all:
                name, at = field, ".".join(("response", *keys))
                if not _is_named(field):
                    name = at
                elif (field, text) in named:
                    name = f"{field} at {at}"
                named.add((field, text))
                yield file, Break(address, name, text, line, keys or None, text.endswith(_RESERVED))

    def _below(self, pair: _Pair, side: str) -> list[Change]:
        """A removal that is safe on the wire matters only to a caller who reads the field."""
        changes = self._walk.changes(pair, side == "response")
        if side == "request":
            return [c._replace(keys=()) for c in changes if c.change != _RESERVED]
        if any(c.change != _RESERVED for c in changes if _is_named(c.field)):
            return [c._replace(keys=()) if c.keys[-1:] == _UNDECODABLE else c for c in changes]
        holds = f"holds a field that {_RESERVED}"
        return [c if _is_named(c.field) else c._replace(change=holds) for c in changes]

    def unbound(self) -> Iterator[Found]:
        """Types that no rpc leads to travel in some other way, as in a queue or in an `Any`."""
        reached, carriers = set(self._reached), Carriers(self._old)
        packed: list[Change] = []  # the changes to what an `Any` may hold
        for path, file in self._old.files.items():
            if (now := self._new.files.get(path)) is file:
                continue
            for name, field, *_ in sorted(_extensions(file) - _extensions(now)) if now else ():
                yield not_compared(path, None, f"The extension {field} of {name} changed")
            for was in self._old.defined[path].values():
                successor = self._new.successor_of(was)
                changes = self._own_changes(was, successor) if successor else []
                for change in changes if was not in reached else ():
                    why = "No rpc has it, so its users are not known"
                    yield not_compared(*change.place, f"{change.field} {change.change}. {why}")
                if isinstance(was.declared, Message) and was not in self._requests:
                    if not successor or successor.full_name != was.full_name:
                        packed.append(Change(was.full_name, "is no longer defined", (path, 1)))
                        if was not in reached and carriers.messages - reached:
                            reason = f"{was.full_name} is no longer defined, {_MAY_BE_PACKED}"
                            yield not_compared(path, None, reason)
                    packed += changes
        if packed:
            yield from self._in_any(carriers, packed[0])

    @cached_property
    def _requests(self) -> set[Definition | None]:
        """These are made for their rpcs, and are taken never to be packed into an `Any`."""
        return {self._old.find(path, rpc.request) for path, _, rpc in _rpcs(self._old.files)}

    def _own_changes(self, was: Definition, now: Definition) -> list[Change]:
        """With those of a field whose type was replaced, which no other comparison would see."""
        changes = []
        for item in self._declared((was, now)):
            if isinstance(item, Change):
                changes.append(item)
            elif self._new.successor_of(item.pair[0]) is not item.pair[1]:
                changes += self._walk.changes(item.pair, False)
        return [change for change in changes if change.change != _RESERVED]

    def _in_any(self, carriers: Carriers, change: Change) -> Iterator[Found]:
        """A gap for those callers of an rpc who may send or read an `Any`."""
        (file, line), text = change.place, f"{change.change}, {_MAY_BE_PACKED}"
        for path, name, rpc in _rpcs(self._old.files):
            paths: list[tuple[str, ...] | None] = []
            if carriers.has_any(path, rpc.request):
                paths = [None]
            elif carriers.has_any(path, rpc.response):
                paths = [*map(_keys, carriers.fields_with_any(path, rpc.response))] or [None]
            for keys in paths:
                yield file, Break(Address("rpc", name), change.field, text, line, keys, is_gap=True)

    def _type(
        self, old: _Use, new: _Use, name: str, place: Place, keys: tuple[str, ...] = ()
    ) -> _Items:
        (old_key, _, old_name), (key, _, new_name) = (
            use.written.removeprefix("map<").rstrip(">").rpartition(",") for use in (old, new)
        )
        first = self._old.find(old.path, old_name, old.scope)
        second = self._new.find(new.path, new_name, new.scope)
        was, now = (
            found.full_name if found else _SIGNED.get(written, written).lstrip(".")
            for found, written in ((first, old_name), (second, new_name))
        )
        is_same = _SIGNED.get(old_key, old_key) == _SIGNED.get(key, key)
        if first and second and not (was.startswith(_WELL_KNOWN) or now.startswith(_WELL_KNOWN)):
            if is_same and type(first.declared) is type(second.declared):
                yield Edge((first, second), "", place, (*keys, ANY_KEY) if key else keys)
                return
        elif is_same and (was == now or old_name == new_name):
            if bool(first) != bool(second) and not was.startswith(_WELL_KNOWN):
                text = f"has the type {new_name}, of which only one version is here"
                yield Change(name, text, place, is_gap=True)
            return
        yield Change(name, f"changed from {old.written} to {new.written}", place, keys)

    def _declared(self, pair: _Pair) -> _Items:
        first, second = pair
        self._reached.add(first)
        was, now = first.declared, second.declared
        place = second.path, now.line
        formats = [each.file.feature("json_format", each.declared) for each in pair]
        if formats == ["ALLOW", "LEGACY_BEST_EFFORT"]:
            yield Change(was.name, "no longer supports JSON fully", place)
        if isinstance(was, Enum) and isinstance(now, Enum):
            yield from _values(was, now, second.path)
            members: list[tuple[str, int, int]] = list(now.values)
        elif isinstance(was, Message) and isinstance(now, Message):
            yield from self._fields(pair, was, now)
            members = [(field.name, field.number, field.line) for field in now.fields]
        else:
            yield Change(was.name, "changed between a message and an enum", place)
            return
        reuses = [
            Change(f"{was.name}.{name}", f"reuses the reserved {what}", (second.path, line))
            for name, number, line in members
            for what, is_reserved in (
                (f"number {number}", was.reserved.holds(number)),
                ("name", name in was.reserved.names and not was.reserved.holds(number)),
            )
            if is_reserved
        ]
        yield from reuses
        if not reuses and (freed := _freed(was.reserved, now.reserved)):
            yield Change(was.name, f"no longer reserves {freed}", place)

    def _fields(self, pair: _Pair, was: Message, now: Message) -> _Items:
        path = pair[1].path
        by_number, by_name = {f.number: f for f in now.fields}, {f.name: f for f in now.fields}
        for field in was.fields:
            name, after = f"{was.name}.{field.name}", by_number.pop(field.number, None)
            keys = _UNDECODABLE if field.label == "required" else _keys(field)
            if after:
                yield from self._field(pair, field, after)
                if _oneof_change(was, field, now, after):
                    text = f"moved from {_oneof(field)} to {_oneof(after)}"
                    yield Change(name, text, (path, after.line), keys)
            elif moved := by_name.get(field.name):
                text = f"was renumbered from {field.number} to {moved.number}"
                yield Change(name, text, (path, moved.line), keys)
            elif field.label == "required":
                yield Change(name, "was removed", (path, now.line), keys)
            else:
                is_reserved = now.reserved.holds(field.number) and field.name in now.reserved.names
                yield Change(
                    name, _RESERVED if is_reserved else "was removed", (path, now.line), keys
                )
        for added in by_number.values():
            if added.label == "required":
                yield Change(f"{was.name}.{added.name}", "is newly required", (path, added.line))

    def _field(self, pair: _Pair, was: Field, now: Field) -> _Items:
        first, second = pair
        name, place, keys = f"{first.declared.name}.{was.name}", (second.path, now.line), _keys(was)
        old = _Use(first.path, was.type, first.declared.name)
        new = _Use(second.path, now.type, second.declared.name)
        old_type, new_type = self._old.find(*old), self._new.find(*new)
        is_parsed = (
            was.type != "bytes" and _has_length(was, old_type) and _has_length(now, new_type)
        )
        if_retyped = _UNDECODABLE if is_parsed and was.type != now.type else keys
        # The wire cannot tell a rename from a reuse, and JSON clients break on either.
        if now.name != was.name:
            yield Change(name, f"gave its number {was.number} to '{now.name}'", place, if_retyped)
            return
        if was.json_name != now.json_name:
            text = f"changed its JSON name from {was.json_name} to {now.json_name}"
            yield Change(name, text, place, keys)
        if (was.label == "repeated") != (now.label == "repeated"):
            before, after = (f"{field.label} {field.type}".strip() for field in (was, now))
            yield Change(name, f"changed from {before} to {after}", place, if_retyped)
            return
        if (was.label == "required") != (now.label == "required"):
            text = "is newly required" if now.label == "required" else "is no longer required"
            yield Change(name, text, place, _UNDECODABLE)
        for item in self._type(old, new, name, place, keys):
            yield item._replace(keys=if_retyped) if isinstance(item, Change) else item
        if _is_delimited(first, was, old_type) != _is_delimited(second, now, new_type):
            yield Change(name, "changed its message encoding", place, keys)
        has_default = "default" in {*was.options, *now.options}
        if has_default and _default(was, old_type) != _default(now, new_type):
            before, after = (field.options.get("default", "none") for field in (was, now))
            yield Change(name, f"changed its default from {before} to {after}", place, keys)


def _is_named(field: str) -> bool:
    """Otherwise it is only a path, which leads to changes that are named elsewhere."""
    return field[:1] not in ("", ".")


def _extensions(file: ProtoFile) -> set[tuple[str, str, int, str, str]]:
    """Those of the well-known types are options, which are not on the wire."""
    return {
        (extended, *field[:4])
        for extended, field in file.extensions
        if not extended.lstrip(".").startswith(_WELL_KNOWN)
    }


def _keys(field: Field) -> tuple[str, ...]:
    """With a JSON name of its own, a field goes by two keys."""
    is_plain = field.json_name.lower() == field.name.replace("_", "").lower()
    return (field.name if is_plain else ANY_KEY,)


def _values(was: Enum, now: Enum, path: str) -> Iterator[Change]:
    by_name, by_number = {v.name: v for v in now.values}, {v.number: v for v in now.values}
    for value in was.values:
        name = f"{was.name}.{value.name}"
        if same := by_name.get(value.name):
            if same.number != value.number:
                text = f"was renumbered from {value.number} to {same.number}"
                yield Change(name, text, (path, same.line))
        elif heir := by_number.get(value.number):
            yield Change(
                name, f"gave its number {value.number} to '{heir.name}'", (path, heir.line)
            )
        elif not (now.reserved.holds(value.number) and value.name in now.reserved.names):
            yield Change(name, "was removed", (path, now.line))


def _freed(was: Reserved, now: Reserved) -> str | None:
    """A range is still covered if its start is, and the number after each range within it."""
    for low, high in was.numbers:
        for number in (low, *(end + 1 for _, end in now.numbers if low <= end < high)):
            if not now.holds(number):
                return f"the number {number}"
    return next((f"the name {name}" for name in was.names if name not in now.names), None)


def _oneof(field: Field) -> str:
    return f"the oneof {field.oneof}" if field.oneof else "no oneof"


def _oneof_change(was: Message, before: Field, now: Message, after: Field) -> bool:
    """A oneof that only got another name holds the same fields."""
    if before.oneof is None or after.oneof is None or before.oneof == after.oneof:
        return before.oneof != after.oneof
    both = {field.number for field in was.fields} & {field.number for field in now.fields}
    had = {field.number for field in was.fields if field.oneof == before.oneof}
    return had & both != {field.number for field in now.fields if field.oneof == after.oneof} & both


def _has_length(field: Field, found: Definition | None) -> bool:
    """A decoder skips a field that comes as another kind of value, but it parses these."""
    return not _NUMBER.fullmatch(field.type) and not (found and isinstance(found.declared, Enum))


def _is_delimited(holder: Definition, field: Field, found: Definition | None) -> bool:
    is_message = isinstance(found.declared, Message) if found else "." in field.type
    inherited = holder.file.feature("message_encoding", holder.declared)
    is_map = field.type.startswith("map<")
    encoding = field.options.get("features.message_encoding", inherited)
    return is_message and not is_map and encoding == "DELIMITED"


def _default(field: Field, found: Definition | None) -> object:
    text = field.options.get("default", "")
    if found and isinstance(found.declared, Enum):
        return next((v.number for v in found.declared.values if text in ("", v.name)), text)
    if field.type in ("string", "bytes"):
        return text
    number = number_of("0" if text in ("", "false") else text)
    return text if number is None else number
