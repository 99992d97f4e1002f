"""Finds where a `google.protobuf.Any` travels. It may hold any message, under its full name."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from archproof.formats.proto import Field, Message
from archproof.links.shapes.proto_types import Definition, Types

# The last two hold an `Any`, and their files are seldom in the repository.
_OPEN = {"google.protobuf.Any", "google.rpc.Status", "google.longrunning.Operation"}


class Carriers:
    """The messages that lead to an `Any`."""

    def __init__(self, types: Types) -> None:
        self._types = types

    @cached_property
    def messages(self) -> set[Definition]:
        holders: dict[Definition, list[Definition]] = defaultdict(list)
        pending = []
        for holder in (each for file in self._types.defined.values() for each in file.values()):
            for _, written, inner in self._fields(holder):
                if written.lstrip(".") in _OPEN:
                    pending.append(holder)
                elif inner:
                    holders[inner].append(holder)
        for carrier in pending:
            pending += holders.pop(carrier, ())
        return set(pending)

    def has_any(self, path: str, written: str) -> bool:
        """Whether an rpc's request or response, as it is written in that file, leads to one."""
        return self._leads_to_any(written, self._types.find(path, written))

    def fields_with_any(self, path: str, written: str) -> list[Field]:
        """It is empty for a message that is not in the repository."""
        holder = self._types.find(path, written)
        fields = self._fields(holder) if holder else ()
        return [field for field, name, inner in fields if self._leads_to_any(name, inner)]

    def _leads_to_any(self, written: str, found: Definition | None) -> bool:
        return written.lstrip(".") in _OPEN or found in self.messages

    def _fields(self, holder: Definition) -> Iterator[tuple[Field, str, Definition | None]]:
        """Each with the name of its type, or of a map's values, and what that name means."""
        for field in holder.declared.fields if isinstance(holder.declared, Message) else ():
            written = field.type.rstrip(">").rpartition(",")[2]
            yield field, written, self._types.find(holder.path, written, holder.declared.name)
