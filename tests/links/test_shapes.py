"""Which changes to a definition break a caller."""

import json

import pytest

from archproof.formats.openapi import read_openapi
from archproof.formats.proto import read_proto
from archproof.links.shapes import openapi, proto

TEXT, NUMBER = {"type": "string"}, {"type": "integer"}
NULLABLE = {"anyOf": [TEXT, {"type": "null"}]}
SELF = {"$ref": "#/components/schemas/It"}


def thing(*required, **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def document(operation, schema=None):
    whole = {"openapi": "3.1.0", "paths": {"/a": {"post": operation}}}
    whole["components"] = {"schemas": {"It": schema or {}}}
    return read_openapi("a.json", json.dumps(whole).encode())


def changes(old, new):
    return [str(each) for each in openapi.breaks(old, new)]


@pytest.mark.parametrize(
    ("old", "new", "request_breaks", "response_breaks"),
    [
        (thing(a=TEXT), thing(a=TEXT, b=TEXT), None, None),
        (thing(a=TEXT), thing(), ".a was removed", ".a was removed"),
        (thing(a=TEXT), thing("a", a=TEXT), ".a is newly required", None),
        (thing(), thing("a", a=TEXT), ".a is newly required", None),
        (thing(), thing("a", a=TEXT | {"readOnly": True}), None, None),
        (thing("a", a=TEXT), thing(a=TEXT), None, ".a may now be missing"),
        (TEXT, NUMBER, " changed from string to integer", " changed from string to integer"),
        (NUMBER, {"type": "number"}, None, " changed from integer to number"),
        (TEXT, NULLABLE, None, " may now be null"),
        (NULLABLE, TEXT, " may no longer be null", None),
        (TEXT | {"enum": ["a", "b"]}, TEXT | {"enum": ["a"]}, " no longer takes b", None),
        (TEXT | {"enum": ["a"]}, TEXT | {"enum": ["a", "b"]}, None, None),
        (TEXT, {"oneOf": [TEXT, NUMBER]}, None, " may now be integer"),
        ({"items": thing(a=TEXT)}, {"items": thing()}, "[].a was removed", "[].a was removed"),
        (thing(a=TEXT, b=TEXT), {"allOf": [thing(a=TEXT), thing(b=TEXT)]}, None, None),
        (thing(a=SELF, b=TEXT), thing(a=SELF), ".b was removed", ".b was removed"),
        (thing(a=TEXT), {"oneOf": [thing(), NUMBER]}, ".a was removed", None),
    ],
)
def test_a_request_may_widen_and_a_response_narrow(old, new, request_breaks, response_breaks):
    body = {"content": {"application/json": {"schema": SELF}}}
    sent = changes(*(document({"requestBody": body}, each) for each in (old, new)))
    assert sent == ([f"request{request_breaks}"] if request_breaks else [])
    got = changes(*(document({"responses": {"200": body}}, each) for each in (old, new)))
    if "oneOf" not in new or response_breaks:
        assert got == ([f"response{response_breaks}"] if response_breaks else [])


def test_parameters():
    def having(**more):
        return document({"parameters": [{"name": "q", "in": "query", "schema": TEXT} | more]})

    assert changes(document({}), having()) == []
    assert changes(having(), having(required=True)) == ["query.q is newly required"]
    assert changes(having(), document({})) == ["query.q was removed"]
    assert changes(having(), having(schema=NUMBER)) == ["query.q changed from string to integer"]


SERVICE = 'package s; import "b.proto"; service S { rpc Get(A) returns (A); }'
SERVICE += " message A { B b = 1; }"
TYPES = "package s; message B { reserved 9; string x = 1; map<string,E> m = 2; }"
TYPES += " enum E { Y = 0; Z = 1; } message Unused { int32 u = 1; }"


@pytest.mark.parametrize(
    ("old", "new", "found"),
    [
        ("x = 1;", "x = 1; int32 more = 3;", None),
        ("int32 u", "string u", None),
        ("Z = 1;", "Z = 1; W = 2;", None),
        ("B", "Renamed", None),
        ("string x = 1;", "", "B.x was removed"),
        ("string x", "int64 x", "B.x changed from string to int64"),
        ("string x", "repeated string x", "B.x changed from string to repeated string"),
        ("string x", "string y", "B.x gave its number 1 to 'y'"),
        ("x = 1", "x = 5", "B.x was renumbered from 1 to 5"),
        ("reserved 9;", "int32 n = 9;", "B.n reuses the reserved number 9"),
        ("reserved 9;", "required int32 n = 4;", "B.n is newly required"),
        ("Z = 1;", "", "E.Z was removed"),
        ("<string", "<int32", "B.m changed from map<string,E> to map<int32,E>"),
        ("returns (A)", "returns (stream A)", "response changed between a stream and one message"),
        ("package s", "package t", "package changed from 's' to 't'"),
        ("Get", "Fetch", "the endpoint was removed"),
    ],
)
def test_proto(old, new, found):
    def files(change):
        texts = {"api/a.proto": SERVICE, "api/b.proto": TYPES}
        return {path: read_proto(path, change(text).encode()) for path, text in texts.items()}

    breaks = proto.breaks(files(str), files(lambda text: text.replace(old, new)))
    assert [str(each) for _, each in breaks] == ([found] if found else [])
