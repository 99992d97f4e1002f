import json

import pytest
import yaml

from archproof.formats.openapi import is_openapi, read_openapi
from archproof.formats.proto import Field, Rpc, read_proto
from archproof.links.shapes.proto_types import Types
from archproof.model.errors import ArchproofError

OPENAPI = """\
openapi: 3.1.0
servers:
  - url: https://{stage}.example:8443/{base}
    variables: {stage: {default: api}, base: {default: v1}}
paths:
  /pets/{id}:
    parameters:
      - $ref: '#/components/parameters/Id'
    put:
      operationId: savePet
      requestBody:
        required: true
        content:
          text/plain: {schema: {type: string}}
          application/json: {schema: {$ref: '#/components/schemas/Pet'}}
      responses:
        204: {description: saved}
        default: {$ref: 'errors.yml#/Problem'}
components:
  parameters:
    Id: {name: id, in: path, schema: {type: integer}}
  schemas:
    Named: {type: object, required: [name], properties: {name: {type: [string, 'null']}}}
    Pet:
      allOf:
        - $ref: '#/components/schemas/Named'
        - properties:
            parent: {$ref: '#/components/schemas/Pet'}
            country: {enum: [NO, SE]}
"""
PROTO = """\
syntax = "proto3";
package shop.v1;
import public "money.proto";
option (tool.setting) = { name: "a;b" nested { x: 1 } };
/* service Old { rpc Gone(A) returns (B); } */
service Cart {
  rpc Watch(stream .shop.v1.Item) returns (stream Item.Tag) { option (http) = { get: "/{id}" }; }
  rpc Add(Item) returns (google.protobuf.Empty);
}
message Item {
  reserved 2, 9 to max;
  reserved "old";
  message Tag { string message = 1; }
  repeated Tag tags = 1 [deprecated = true];
  map<string, int32> counts = 0x3;
  oneof price { int64 cents = 4; }
  enum State { NONE = 0; BROKEN = -1; }
}
"""


def test_openapi_operations_have_their_lines_and_shapes():
    document = read_openapi("api.yml", OPENAPI.encode())
    [operation] = document.operations
    assert (*operation[:3], operation.node.line) == ("PUT", "/pets/{id}", "savePet", 9)
    assert (document.base_path, document.host) == ("/v1", "api.example")
    assert [each[:3] for each in operation.parameters] == [("id", "path", True)]
    assert operation.request.node.flag("required")
    assert list(operation.request.content) == ["text/plain", "application/json"]
    assert list(operation.responses) == ["204", "default"]
    assert document.unread == ((18, "errors.yml#/Problem"),)


def test_swagger_2_in_json_with_tabs_and_emoji():
    body = {"name": "b", "in": "body", "schema": {"type": "string"}}
    written = {
        "swagger": "2.0",
        "info": {"title": "Shop \U0001f6d2"},
        "basePath": "/api/",
        "paths": {"/a": {"post": {"parameters": [body], "responses": {}}}},
    }
    content = json.dumps(written, indent="\t").encode()
    document = read_openapi("api.json", content)
    assert is_openapi(content)
    assert not is_openapi(yaml.dump({"uses": "swagger-ui"}).encode())
    assert document.base_path == "/api"
    assert document.operations[0].request.content["application/json"].text("type") == "string"


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("", 1, "not an OpenAPI document"),
        ("openapi: 4.0\n", 1, "only versions 2 and 3"),
        ("openapi: 3.0.0\npaths: [a]\n", 2, "must be a mapping"),
        ("openapi: 3.0.0\npaths:\n  pets: {}\n", 3, "must start with '/'"),
        ("openapi: 3.0.0\npaths:\n  /a: {$ref: '#/x'}\n", 3, "leads to nothing"),
        ("openapi: 3.0.0\npaths:\n  /a: {$ref: '#/paths/~1a'}\n", 3, "leads to itself"),
        ("openapi: 3.0.0\npaths: {a\n", 3, "not valid YAML"),
        ("openapi: 3.0.0\nx: " + "[" * 300 + "]" * 300, 2, "nested too deeply"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_bad_openapi_document_is_refused_at_its_line(text, line, cause):
    with pytest.raises(ArchproofError, match=cause) as refusal:
        read_openapi("api.yml", text.encode())
    assert refusal.value.span.line == line


def test_proto_services_messages_and_enums():
    file = read_proto("cart.proto", PROTO.encode())
    assert (file.package, file.imports) == ("shop.v1", ("money.proto",))
    [cart] = file.services
    assert cart.rpcs == (
        Rpc("Watch", ".shop.v1.Item", "Item.Tag", True, True, 7),
        Rpc("Add", "Item", "google.protobuf.Empty", False, False, 8),
    )
    item = file.messages["Item"]
    assert item.fields == (
        Field("tags", 1, "Tag", "repeated", None, 14),
        Field("counts", 3, "map<string,int32>", "", None, 15),
        Field("cents", 4, "int64", "", "price", 16),
    )
    assert [item.reserved.holds(number) for number in (2, 3, 500)] == [True, False, True]
    assert item.reserved.names == ("old",)
    assert [value.number for value in file.enums["Item.State"].values] == [0, -1]
    types = Types({"a": file})
    assert types.find("a", "Tag", "Item").full_name == "shop.v1.Item.Tag"
    assert types.find("a", ".shop.v1.Item").declared is types.find("a", "v1.Item").declared is item
    assert types.find("a", "Tag") is None


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("message A {\n  string a = ;\n}", 2, "expected a number, found ';'"),
        ("service A {\n  rpc B(C) (D);\n}", 2, "expected 'returns'"),
        ("message A {\n", 1, "found the end of the file"),
        ("\n/* open", 2, "comment is never closed"),
        ("mesage A {}", 1, "expected a message"),
        ("message A {" * 5000, 1, "nested too deeply"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_bad_proto_file_is_refused_at_its_line(text, line, cause):
    with pytest.raises(ArchproofError, match=cause) as refusal:
        read_proto("a.proto", text.encode())
    assert refusal.value.span.line == line


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_byte_order_marks_and_windows_line_ends_change_nothing(encoding):
    api, proto = (text.replace("\n", "\r\n").encode(encoding) for text in (OPENAPI, PROTO))
    assert is_openapi(api)
    ours, plain = (read_openapi("a", each).operations[0].node for each in (api, OPENAPI.encode()))
    assert ours[:3] == plain[:3]
    assert read_proto("a", proto) == read_proto("a", PROTO.encode())
