"""Which changes to an OpenAPI document or a .proto file break a caller."""

import json

import pytest

from archproof.links.shapes.files import compare_files
from archproof.links.values import FileSet

TEXT, NUMBER = {"type": "string"}, {"type": "integer"}
JSON = "application/json"


def compared(old, new):
    """Each side has texts, or values that are written as JSON, by their paths."""

    def files(contents):
        texts = {
            p: c if isinstance(c, str) else json.dumps(c, indent=1) for p, c in contents.items()
        }
        return FileSet(texts.keys(), lambda path: texts[path].encode())

    changed = [path for path in sorted(old | new) if old.get(path) != new.get(path)]
    return compare_files(files(old), files(new), changed)


def found(old, new):
    breaks, gaps = compared(old, new)
    return "; ".join([*(str(each) for _, each in breaks), *(f"gap: {g.message}" for g in gaps)])


def thing(**properties):
    return {"type": "object", "properties": properties}


def body(schema=TEXT, media=JSON, **more):
    return {"content": {media: {"schema": schema}}, **more}


def document(operation, path="/a", **more):
    return {"openapi": "3.1.0", "paths": {path: {"post": operation}}, **more}


def takes(name="q", schema=TEXT, place="query", **more):
    return {"parameters": [{"name": name, "in": place, "schema": schema, **more}]}


def sends(*parts, **more):
    return {"requestBody": body(*parts, **more)}


def answers(*parts, status="200", **more):
    return {"responses": {status: body(*parts, **more)}}


def hook(schema):
    return {"callbacks": {"done": {"{$request.body#/url}": {"post": sends(schema)}}}}


LIST = {"type": "array", "items": TEXT}


@pytest.mark.parametrize(
    ("old", "new", "breaks"),
    [
        ({}, takes(), ""),
        (takes(), takes(required=True), "query.q is newly required"),
        (takes(), {}, "query.q was removed"),
        (takes(), takes(schema=NUMBER), "query.q changed from string to integer"),
        (takes(schema=NUMBER), takes(), ""),
        (takes("X-Id", place="header"), takes("x-id", place="header"), ""),
        (takes(), takes(explode=False), ""),
        (
            takes(schema=LIST),
            takes(schema=LIST, explode=False),
            "query.q changed its style from form, exploded to form",
        ),
        ({}, sends(), ""),
        (sends(), sends(required=True), "request is newly required"),
        (sends(), {}, "request was removed"),
        (sends(), sends(TEXT, "text/xml"), "request no longer takes application/json"),
        (sends(), sends(TEXT, "*/*"), ""),
        (answers(), answers(TEXT, f"{JSON}; charset=UTF-8"), ""),
        (answers(TEXT, "*/*"), answers(), ""),
        (answers(), answers(TEXT, "*/*"), "response is no longer application/json"),
        (answers(), answers(status="201"), "the status 200 was removed"),
        (answers(), answers(status="2XX"), ""),
        (answers(status="302"), answers(), "the status 302 was removed"),
        (answers(status="404"), {}, ""),
        (
            answers(status="404"),
            answers(NUMBER, status="404"),
            "response 404 changed from string to integer",
        ),
        (answers(headers={"ETag": {}}), answers(), "response header.ETag was removed"),
        (
            answers(headers={"ETag": {"required": True}}),
            answers(headers={"etag": {}}),
            "response header.etag may now be missing",
        ),
        (hook(thing(a=TEXT)), hook(thing(a=TEXT, b=TEXT) | {"required": ["b"]}), ""),
        (hook(thing(a=TEXT)), hook(thing()), "request.a of the callback done was removed"),
        (
            answers(),
            answers({"$ref": "https://example.test/a.json"}),
            "gap: In POST /a, response refers to https://example.test/a.json, "
            "which could not be read",
        ),
        (
            {},
            {"parameters": [{"$ref": "../outside.yml"}]},
            "gap: In POST /a, request refers to ../outside.yml, which could not be read",
        ),
    ],
)
def test_an_operation(old, new, breaks):
    assert found({"a.json": document(old)}, {"a.json": document(new)}) == breaks


def test_only_the_body_of_a_success_has_a_response_path():
    def api(**fields):
        schema = thing(owner=thing(**fields))
        responses = {"200": body(schema), "404": body(schema)}
        return {"a.json": document(sends(schema) | {"responses": responses})}

    breaks, _ = compared(api(name=TEXT), api())
    assert {each.field: each.response_path for _, each in breaks} == {
        "request.owner.name": None,
        "response.owner.name": ("owner", "name"),
        "response 404.owner.name": None,
    }


BEARER, KEY = {"type": "http", "scheme": "bearer"}, {"type": "apiKey", "in": "header", "name": "K"}


@pytest.mark.parametrize(
    ("old", "new", "breaks"),
    [
        ([], [{"a": []}], "security changed from none to bearer"),
        ([], [{"a": []}, {}], ""),
        ([{"a": []}], [], ""),
        ([{"a": []}], [{"same": []}], ""),
        ([{"a": ["r"]}], [{"a": ["r", "w"]}], "security changed from bearer (r) to bearer (r, w)"),
        ([{"a": []}, {"k": []}], [{"a": []}], "security changed from apiKey in header k to bearer"),
        ([{"a": [], "k": []}], [{"a": []}], ""),
    ],
)
def test_security(old, new, breaks):
    schemes = {"securitySchemes": {"a": BEARER, "same": BEARER, "k": KEY}}
    before, after = ({"a.json": document({}, security=s, components=schemes)} for s in (old, new))
    assert found(before, after) == breaks


def test_a_base_path_counts_and_a_host_does_not():
    def api(url, path="/a"):
        return {"a.json": document({}, path, servers=[{"url": url}])}

    assert found(api("/v1"), api("/v2")) == "the base path moved from /v1 to /v2"
    assert found(api("/v1"), api("https://shop.test/v1/")) == ""
    assert found(api("/v1"), api("/", "/v1/a")) == ""


def test_a_document_may_be_renamed_or_split_but_not_deleted():
    one, other = document({}), document({}, "/b")
    both = one | {"paths": one["paths"] | other["paths"]}
    assert found({"a.json": both}, {"one.json": one, "other.yml": other}) == ""
    assert found({"a.json": one}, {}).startswith("the endpoint was removed; gap: It is gone")
    assert found({"a.json": one}, {"a.json": '{"openapi": "3.0.0",'}).startswith("gap: Its shapes")


def test_swagger_2_equals_its_translation():
    form = "application/x-www-form-urlencoded"
    parameters = [
        {"name": "a", "in": "formData", "required": True} | TEXT,
        {"name": "q", "in": "query", "collectionFormat": "multi"} | LIST,
    ]
    operation = {"parameters": parameters, "responses": {"200": {"schema": TEXT}}}
    old = {"swagger": "2.0", "basePath": "/v1", "paths": {"/a": {"post": operation}}}
    request = sends(thing(a=TEXT) | {"required": ["a"]}, form, required=True)
    new = document(takes(schema=LIST) | request | answers(), servers=[{"url": "/v1"}])
    assert found({"a.json": old}, {"a.json": new}) == found({"a.json": new}, {"a.json": old}) == ""


def test_a_change_is_found_in_the_file_that_a_document_refers_to():
    api = {
        "api/root.json": document({"$ref": "ops/make.json"}),
        "api/ops/make.json": sends({"$ref": "../../shared/all.yml#/Mode"}),
        "shared/all.yml": "Other: {}\nMode:\n  enum: [a, NO]\n",
    }
    [(file, change)], _ = compared(api, api | {"shared/all.yml": "\n\nMode:\n  enum: [a]\n"})
    assert (file, change.line, str(change)) == ("shared/all.yml", 3, "request no longer takes NO")
    breaks, gaps = compared(api, api | {"shared/all.yml": "Mode: {enum: ["})
    assert (breaks, gaps[-1].file) == ([], "shared/all.yml")


def test_a_part_may_refer_to_its_document():
    def api(schema):
        root = document({"$ref": "op.json"}, components={"schemas": {"It": schema}})
        return {"root.json": root, "op.json": sends({"$ref": "#/components/schemas/It"})}

    assert found(api(TEXT), api(NUMBER)) == "request changed from string to integer"


def test_a_changed_file_that_a_url_may_mean_is_a_gap():
    api = {"a.json": document(sends({"$ref": "https://shop.test/it.json"})), "it.json": TEXT}
    assert found(api, api | {"it.json": NUMBER}).startswith("gap: It changed, and https://shop")


def test_a_webhook_has_no_known_receiver():
    old, new = (document({}, webhooks={"paid": {"post": sends(s)}}) for s in (TEXT, NUMBER))
    assert found({"a.json": old}, {"a.json": new}).startswith("gap: request of the webhook paid")


SERVICE = 'package s; import "b.proto"; service S { rpc Get(A) returns (A); }'
SERVICE += " message A { B b = 1; }"
TYPES = 'edition = "2023"; package s; message B { reserved 9; string x = 1; map<string,E> m = 2;'
TYPES += " int32 count = 3; oneof pick { bool p = 6; bool q = 7; } }"
TYPES += " enum E { Y = 0; Z = 1; } message Event { int64 u = 1; }"
PROTOS = {"api/a.proto": SERVICE, "api/b.proto": TYPES}


@pytest.mark.parametrize(
    ("old", "new", "breaks"),
    [
        ("x = 1;", "x = 1; int32 more = 4;", ""),
        ("Z = 1;", "Z = 1; W = 2;", ""),
        ("Z = 1;", "option allow_alias = true; Z = 1; W = 1;", ""),
        ("Z = 1;", "reserved 1; reserved Z;", ""),
        ("B", "Renamed", ""),
        ("pick", "choice", ""),
        ("int32", "uint32", ""),
        ("reserved 9", "reserved 8 to 10", ""),
        ("x = 1", 'x = 1 [json_name = "x", (rule) = {default: 1}]', ""),
        ("count = 3", "count = 3 [default = 0]", ""),
        ("string x = 1;", "", "B.x was removed"),
        ("string x = 1;", "reserved 1;", "B.x was removed"),
        ("string x = 1;", "reserved 1; reserved x;", "B.x was removed and reserved"),
        ("int32", "int64", "B.count changed from int32 to int64"),
        ("string x", "bytes x", "B.x changed from string to bytes"),
        ("string x", "repeated string x", "B.x changed from string to repeated string"),
        ("string x", "string y", "B.x gave its number 1 to 'y'"),
        ("x = 1", "x = 5", "B.x was renumbered from 1 to 5"),
        ("x = 1", 'x = 1 [json_name = "y"]', "B.x changed its JSON name from x to y"),
        ("count = 3", "count = 3 [default = 5]", "B.count changed its default from none to 5"),
        ("x = 1", "x = 1 [features.field_presence = LEGACY_REQUIRED]", "B.x is newly required"),
        (
            "b = 1",
            "b = 1 [features = {message_encoding: DELIMITED}]",
            "A.b changed its message encoding",
        ),
        (
            "Y = 0;",
            "option features.json_format = LEGACY_BEST_EFFORT; Y = 0;",
            "E no longer supports JSON fully",
        ),
        ("bool q = 7; }", "} bool q = 7;", "B.q moved from the oneof pick to no oneof"),
        ("reserved 9;", "int32 n = 9;", "B.n reuses the reserved number 9"),
        ("reserved 9;", "", "B no longer reserves the number 9"),
        ("x = 1;", "x = 1; required int32 n = 4;", "B.n is newly required"),
        ("Z = 1;", "", "E.Z was removed"),
        ("Z = 1;", "W = 1;", "E.Z gave its number 1 to 'W'"),
        ("<string", "<int32", "B.m changed from map<string,E> to map<int32,E>"),
        ("returns (A)", "returns (stream A)", "response changed between a stream and one message"),
        (
            "(A);",
            "(A) { option idempotency_level = IDEMPOTENT; }",
            "idempotency_level changed from IDEMPOTENCY_UNKNOWN to IDEMPOTENT",
        ),
        ("package s", "package t", "package changed from 's' to 't'"),
        ("Get", "Fetch", "the endpoint was removed"),
        (
            "int64 u",
            "string u",
            "gap: Event.u changed from int64 to string. No rpc has it, so its users are not known",
        ),
    ],
)
def test_proto(old, new, breaks):
    assert found(PROTOS, {path: text.replace(old, new) for path, text in PROTOS.items()}) == breaks


PACKED = """package shop; service S { rpc Get(Q) returns (A); rpc Plain(Q) returns (Book); }
message Q {} message A { string id = 1; Box box = 2; } message Book { string title = 1; }
message Box { map<string, google.protobuf.Any> items = 1; }
message Note { Text text = 1; } message Text { string body = 1; } message Count { int32 body = 1; }
"""


@pytest.mark.parametrize(
    ("old", "new", "doubt"),
    [
        ("message Note", "message Memo", "shop.Note is no longer defined"),
        ("message Note { Text text = 1; }", "", "shop.Note is no longer defined"),
        ("Book", "Volume", "shop.Book is no longer defined"),
        ("string title", "bytes title", "Book.title changed from string to bytes"),
        ("Text text", "Count text", "Text.body changed from string to int32"),
        ("Text text = 1;", "Text text = 1; bool more = 2;", None),
        ("Q", "Query", None),
    ],
)
def test_what_an_any_may_hold_is_a_gap_for_those_who_read_it(old, new, doubt):
    breaks, _ = compared({"a.proto": PACKED}, {"a.proto": PACKED.replace(old, new)})
    doubts = [(b.address.name, str(b), b.response_path) for _, b in breaks if b.is_gap]
    assert doubts == ([("S.Get", f"{doubt}, and an Any may hold it", ("box",))] if doubt else [])


def test_a_message_may_move_to_another_file_but_not_leave_its_package():
    holder = "package p; message Envelope { google.protobuf.Any payload = 1; }"
    event = "package p; message Paid { string id = 1; }"
    old = {"a.proto": holder, "b.proto": event}
    assert found(old, {"a.proto": holder, "c.proto": event}) == ""
    lost = "gap: p.Paid is no longer defined, and an Any may hold it"
    assert found(old, old | {"b.proto": event.replace("package p", "package q")}) == lost
    assert found(old, {"a.proto": holder}) == lost
    assert found({"b.proto": event}, {}) == ""


def test_a_field_of_a_proto_response_is_found_on_each_path():
    text = "service S { rpc Get(Q) returns (A); } message Q {} message B { string zip = 1; }"
    text += " message A { B home = 1; map<string, B> by_name = 2; A parent = 3; }"
    breaks, _ = compared({"a.proto": text}, {"a.proto": text.replace("string zip = 1;", "")})
    assert {each.field: each.response_path for _, each in breaks} == {
        "B.zip": ("home", "zip"),
        "B.zip at response.by_name.*.zip": ("by_name", "*", "zip"),
        "response.parent": ("parent",),
    }


@pytest.mark.parametrize(
    ("old", "new", "path"),
    [
        ("optional string zip", "optional int32 zip", ("home", "zip")),
        ("optional string zip", "optional bytes zip", None),
        ("required string zip", "optional string zip", None),
        ("required string zip = 1;", "", None),
    ],
)
def test_a_proto_response_that_may_not_decode_hurts_every_caller(old, new, path):
    text = "service S { rpc Get(Q) returns (A); } message Q {} message A { optional B home = 1; }"
    text += f" message B {{ {old.partition(' =')[0]} = 1; }}"
    [(_, change)], _ = compared({"a.proto": text}, {"a.proto": text.replace(old, new)})
    assert change.response_path == path
