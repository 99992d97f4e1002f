"""Compares two versions of a repository's .proto files. On the wire a field is its number."""

from collections import deque
from collections.abc import Iterator, Mapping
from posixpath import commonpath
from typing import NamedTuple

from archproof.formats.proto import Enum, Field, Message, ProtoFile, Rpc
from archproof.links.shapes import WHOLE, Break
from archproof.links.values import Address

Files = Mapping[str, ProtoFile]  # by path
_Change = tuple[str, str, str, int]  # a file, and the fields of a Break after its address


class _Definition(NamedTuple):
    path: str
    declared: Message | Enum


def find(files: Files, path: str, written: str, scope: str = "") -> _Definition | None:
    """The type that a name means in a file: its own, or one that its imports lead to."""
    origin, pending, seen = files[path], deque([path]), {path}
    outer = origin.package.split(".")
    names = [f".{'.'.join([*filter(None, outer[:n]), written])}" for n in range(len(outer), -1, -1)]
    if declared := origin.lookup(written, scope):
        return _Definition(path, declared)
    while pending:
        at = pending.popleft()
        for name in [written] if written.startswith(".") else names:
            if declared := files[at].lookup(name):
                return _Definition(at, declared)
        for imported in files[at].imports:
            # Where copies of a file exist, the nearest is the one that is meant.
            copies = [p for p in files if f"/{p}".endswith(f"/{imported}")]
            nearest = max(copies, key=lambda p: len(commonpath([p, at])), default=at)
            if nearest not in seen:
                seen.add(nearest)
                pending.append(nearest)
    return None


def breaks(old: Files, new: Files) -> Iterator[tuple[str, Break]]:
    """Yields each incompatible change, after the path of its file."""
    current: dict[str, dict[str, Rpc]] = {}
    for path, name, rpc in _rpcs(new):
        current.setdefault(name, {})[path] = rpc
    for old_path, name, before in _rpcs(old):
        places = current.get(name, {})
        moved = (place for place in places if place not in old or old_path not in new)
        if places:
            path = old_path if old_path in places else next(moved, next(iter(places)))
            changes = _Comparison(old, new).of_rpc(old_path, before, path, places[path])
            for file, field, text, line in changes:
                yield file, Break(Address("rpc", name), field, text, line)
        else:
            yield old_path, Break(Address("rpc", name), WHOLE, "was removed", 1)


def _rpcs(files: Files) -> Iterator[tuple[str, str, Rpc]]:
    for path, file in files.items():
        yield from ((path, f"{s.name}.{rpc.name}", rpc) for s in file.services for rpc in s.rpcs)


class _Comparison:
    def __init__(self, old: Files, new: Files) -> None:
        self._old, self._new = old, new
        self._pending: deque[tuple[_Definition, _Definition]] = deque()

    def of_rpc(self, old_path: str, before: Rpc, path: str, after: Rpc) -> Iterator[_Change]:
        had, has = self._old[old_path].package, self._new[path].package
        if had != has:
            yield path, "package", f"changed from '{had}' to '{has}'", after.line
        for side in ("request", "response"):
            if getattr(before, f"streams_{side}s") != getattr(after, f"streams_{side}s"):
                yield path, side, "changed between a stream and one message", after.line
            was, now = getattr(before, side), getattr(after, side)
            if not self._same_type((old_path, was, ""), (path, now, "")):
                yield path, side, f"changed from {was} to {now}", after.line
        seen = set()
        while self._pending:
            first, second = self._pending.popleft()
            if (key := (id(first.declared), id(second.declared))) not in seen:
                seen.add(key)
                yield from self._declared(first, second)

    def _same_type(self, old: tuple[str, str, str], new: tuple[str, str, str]) -> bool:
        """Each is a file, a name and a scope. Declared types are compared later, by content."""
        (old_key, _, old_name), (key, _, name) = (
            t[1].rstrip(">").rpartition(",") for t in (old, new)
        )
        first = find(self._old, old[0], old_name, old[2])
        second = find(self._new, new[0], name, new[2])
        if first and second and type(first.declared) is type(second.declared):
            self._pending.append((first, second))
            return old_key == key
        return old_key == key and old_name.lstrip(".") == name.lstrip(".")

    def _declared(self, first: _Definition, second: _Definition) -> Iterator[_Change]:
        was, now, path = first.declared, second.declared, second.path
        if isinstance(was, Enum) and isinstance(now, Enum):
            numbers, by_name = {v.number for v in now.values}, {v.name: v for v in now.values}
            for value in was.values:
                same = by_name.get(value.name)
                if same and same.number != value.number:
                    text = f"was renumbered from {value.number} to {same.number}"
                    yield path, f"{was.name}.{value.name}", text, same.line
                elif value.number not in numbers:
                    yield path, f"{was.name}.{value.name}", "was removed", now.line
        elif isinstance(was, Message) and isinstance(now, Message):
            by_number = {field.number: field for field in now.fields}
            for field in was.fields:
                after = by_number.pop(field.number, None)
                if change := self._field(first, second, field, after):
                    yield path, f"{was.name}.{field.name}", change, (after or now).line
            for added in by_number.values():
                if was.reserved.holds(added.number):
                    text = f"reuses the reserved number {added.number}"
                    yield path, f"{was.name}.{added.name}", text, added.line
                elif added.label == "required":
                    yield path, f"{was.name}.{added.name}", "is newly required", added.line

    def _field(
        self, first: _Definition, second: _Definition, was: Field, now: Field | None
    ) -> str | None:
        assert isinstance(second.declared, Message)
        if now is None:
            moved = next(
                (field for field in second.declared.fields if field.name == was.name), None
            )
            return f"was renumbered from {was.number} to {moved.number}" if moved else "was removed"
        # The wire cannot tell a rename from a reuse, and JSON clients break on either.
        if now.name != was.name:
            return f"gave its number {was.number} to '{now.name}'"
        old, new = (
            (first.path, was.type, first.declared.name),
            (second.path, now.type, second.declared.name),
        )
        if not self._same_type(old, new) or (was.label == "repeated") != (now.label == "repeated"):
            before, after = (f"{field.label} {field.type}".strip() for field in (was, now))
            return f"changed from {before} to {after}"
        if (was.label == "required") != (now.label == "required"):
            return "is newly required" if now.label == "required" else "is no longer required"
        return None
