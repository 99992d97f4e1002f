"""Seeded changes to .proto files, safe and unsafe. Some leave a file that does not compile."""

import re
from collections.abc import Callable, Iterable
from random import Random
from typing import TypeVar

from archproof.formats.proto import Field, Message, read_proto
from benchmarks.openapi_changes import Unfit, pick_from

T = TypeVar("T")
_PROTO_SCALARS = (
    *("int32", "uint32", "sint32", "fixed32", "sfixed32", "int64", "uint64", "sint64"),
    *("fixed64", "sfixed64", "bool", "string", "bytes", "float", "double"),
)


class Proto:
    """A file whose lines are changed. The product's parser only says where things are."""

    def __init__(self, text: str, random: Random) -> None:
        self.lines, self.random = text.split("\n"), random
        self.file = read_proto("", text.encode())

    def pick(self, options: Iterable[T]) -> T:
        return pick_from(self.random, options)

    def edit(self, line: int, pattern: str, replacement: str) -> None:
        self.lines[line - 1], count = re.subn(pattern, replacement, self.lines[line - 1], count=1)
        if not count:
            raise Unfit

    def field(self, test: Callable[[Field], object] = bool) -> tuple[Message, Field]:
        messages = self.file.messages.values()
        return self.pick((m, field) for m in messages for field in m.fields if test(field))

    def edit_field(self, test: Callable[[Field], object], pattern: str, replacement: str) -> None:
        self.edit(self.field(test)[1].line, pattern, replacement)

    def add(self, statement: str) -> None:
        self.edit(self.pick(self.file.messages.values()).line, r"\{", "{ " + statement)

    def edit_value(self, pattern: str, replacement: str) -> None:
        values = (value for enum in self.file.enums.values() for value in enum.values[1:])
        self.edit(self.pick(values).line, pattern, replacement)

    def edit_rpc(self, pattern: str, replacement: str) -> None:
        rpc = self.pick(rpc for service in self.file.services for rpc in service.rpcs)
        self.edit(rpc.line, pattern, replacement)

    def edit_any(self, pattern: str, replacement: str) -> None:
        fitting = (n for n, line in enumerate(self.lines, 1) if re.search(pattern, line))
        self.edit(self.pick(fitting), pattern, replacement)


def _is_plain(field: Field) -> bool:
    return not field.label and not field.oneof and not field.type.startswith("map<")


def _is_free(field: Field) -> bool:
    return not field.oneof


def _retype_field(proto: Proto, choices: Callable[[str], Iterable[str]]) -> None:
    _, field = proto.field(lambda field: field.type in _PROTO_SCALARS and any(choices(field.type)))
    proto.edit(field.line, rf"\b{field.type}\b", proto.pick(choices(field.type)))


def _of_one_width(kind: str) -> list[str]:
    return [other for other in _PROTO_SCALARS if other != kind and other[-2:] == kind[-2:]]


def _rename_message(proto: Proto) -> None:
    name = proto.pick(proto.file.messages).rpartition(".")[2]
    proto.lines = [re.sub(rf"(?<!rpc )\b{name}\b", f"{name}Renamed", line) for line in proto.lines]


def _reuse_number(proto: Proto) -> None:
    proto.edit_any(r"^\s*reserved (\d+);", r"string reused = \1;")


def _name_in_json(proto: Proto) -> None:
    _, field = proto.field()
    proto.edit(field.line, r"(\d);", rf'\1 [json_name = "{field.json_name}"];')


def _swap_fields(proto: Proto) -> None:
    message, field = proto.field(_is_plain)
    other = proto.pick(f for f in message.fields if _is_plain(f) and f is not field)
    first, second, lines = field.line - 1, other.line - 1, proto.lines
    lines[first], lines[second] = lines[second], lines[first]


_MEMBER = r"^.*?(\w+)\s*=\s*(\d+).*;"  # a field, or an enum's value
_RESERVE = r'reserved \2; reserved "\1";'
_DECLARATION = r"^\s*(\S.*;)"

PROTO: dict[str, Callable[[Proto], object]] = {
    "add a field": lambda p: p.add("string added_field = 907;"),
    "add a map": lambda p: p.add("map<string, int32> added_map = 907;"),
    "add a oneof": lambda p: p.add("oneof added { string one = 907; bool other = 908; }"),
    "add a message": lambda p: p.add("message Added { string text = 1; }"),
    "reserve a number": lambda p: p.add("reserved 907 to 910;"),
    "remove a field": lambda p: p.edit_field(bool, _MEMBER, ""),
    "remove a field, and reserve it": lambda p: p.edit_field(_is_free, _MEMBER, _RESERVE),
    "remove a field, reserving its number": lambda p: p.edit_field(
        _is_free, _MEMBER, r"reserved \2;"
    ),
    "rename a field": lambda p: p.edit_field(bool, r"(\w+)\s*=", r"\1_renamed ="),
    "renumber a field": lambda p: p.edit_field(bool, r"=\s*\d+", "= 907"),
    "reorder fields": _swap_fields,
    "change a type": lambda p: _retype_field(p, lambda t: (s for s in _PROTO_SCALARS if s != t)),
    "change a number's encoding": lambda p: _retype_field(p, _of_one_width),
    "change a message to bytes": lambda p: p.edit_field(
        lambda f: _is_plain(f) and f.type not in _PROTO_SCALARS, r"[\w.]+", "bytes"
    ),
    "make a field repeated": lambda p: p.edit_field(_is_plain, _DECLARATION, r"repeated \1"),
    "make a field single": lambda p: p.edit_field(lambda f: f.label == "repeated", "repeated ", ""),
    "make a field optional": lambda p: p.edit_field(_is_plain, _DECLARATION, r"optional \1"),
    "change a map's key": lambda p: p.edit_any(r"^\s*map<\s*string", "map<int64"),
    "move a field into a oneof": lambda p: p.edit_field(_is_plain, _DECLARATION, r"oneof o { \1 }"),
    "add a field to a oneof": lambda p: p.edit_any(r"^(\s*oneof \w+ \{)", r"\1 bool added = 907;"),
    "rename a oneof": lambda p: p.edit_any(r"^\s*oneof (\w+)", r"oneof \1_renamed"),
    "change a JSON name": lambda p: p.edit_field(bool, r"(\d);", r'\1 [json_name = "other"];'),
    "spell out a JSON name": _name_in_json,
    "deprecate a field": lambda p: p.edit_field(bool, r"(\d);", r"\1 [deprecated = true];"),
    "drop a reservation": lambda p: p.edit_any(r"^\s*reserved .*;", ""),
    "reuse a reserved number": _reuse_number,
    "rename a message": _rename_message,
    "add an enum value": lambda p: p.edit_value(";", "; ADDED_VALUE = 907;"),
    "remove an enum value": lambda p: p.edit_value(_MEMBER, ""),
    "remove an enum value, and reserve it": lambda p: p.edit_value(_MEMBER, _RESERVE),
    "rename an enum value": lambda p: p.edit_value(r"(\w+)\s*=", r"\1_RENAMED ="),
    "renumber an enum value": lambda p: p.edit_value(r"=\s*\d+", "= 907"),
    "add an rpc": lambda p: p.edit_rpc(
        r"rpc (\w+)(\s*\(.*\)\s*returns\s*\(.*?\))", r"rpc \1Too\2; \g<0>"
    ),
    "rename an rpc": lambda p: p.edit_rpc(r"rpc (\w+)", r"rpc \1Renamed"),
    "stream a request": lambda p: p.edit_rpc(r"\(", "(stream "),
    "stream a response": lambda p: p.edit_rpc(r"returns\s*\(", "returns (stream "),
    "return the request": lambda p: p.edit_rpc(
        r"\((.*?)\)\s*returns\s*\(.*?\)", r"(\1) returns (\1)"
    ),
    "make an rpc idempotent": lambda p: p.edit_rpc(
        r"\)\s*(;|\{\s*\})", ") { option idempotency_level = IDEMPOTENT; }"
    ),
    "change the package": lambda p: p.edit_any(r"^package (.*);", r"package \1.next;"),
    "change a language's option": lambda p: p.edit_any(r'^(option \w+_package = ".*)"', r'\1x"'),
}
