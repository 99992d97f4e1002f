"""One small file of each kind that steers a check, or that describes an interface."""

from tests.robustness.tiny import IMPORT, SPEC

STEERING = {
    "architecture.ag": f'import "shared rules/release.ag"\n{SPEC}'
    "resource Vault : secure_storage {}\ninvariant Secret {\n\tdeny flow Ui -> Vault\n}\n",
    "shared rules/release.ag": """\
// What may be released
component Pr { paths: ".github/workflows/pr.yml" }
node npm_registry : package_registry { trust: trusted }
workflow_policy Shipping { deny publish * -> npm_registry when pull_request }
""",
    "ui/page.py": f"{IMPORT}vault.read()\n",
    ".aglang/extractors/vault.agq.yml": """\
id: VaultReads
owner: platform
version: 1
confidence: definite
match: {kind: call, receiver: vault, callee: read}
emit:
  kind: flow
  from: "$subject"
  to: Vault
""",
    ".archproof/rules/used.lisp": """\
; Nothing may use the database.
(map (lambda (c)
\t(finding (component-name c) "is used" (flat-map flow-facts (flows-into c))))
     (filter (lambda (c) (> (length (dependants c)) 0)) (components)))
""",
    ".archproof/waivers.yml": """\
version: 1
waivers:
  - id: Apart:Ui:Db:ui/page.py:1
    owner: Andr\u00e9
    reason: being split
    expires_at: 30 June 2999
    covers:
      - violation: Apart:Ui:Db:ui/page.py:1
        rule: Apart:DenyFlow
        edges:
          - {file: ui/page.py, target: db/store.py}
""",
    ".github/workflows/pr.yml": """\
on:
  pull_request:
  push: {branches: [main, "release/**"], tags-ignore: ["v[0-9]+"]}
permissions: {contents: read}
jobs:
  build:
    steps: [{uses: actions/checkout@v4}]
  main:
    needs: build
    if: ${{ github.event_name == 'pull_request' && !cancelled() }}
    steps:
      - run: npm publish
""",
}

PROTO = """\
syntax = "proto3";
package shop.v1;
import public "other.proto";
option java_package = "a\\x41\\101.b";
/* Carts. */
service Cart {
  rpc Add (stream Item) returns (.shop.v1.Item) { option (http) = { post: "/v1" body: "*" }; }
}
message Item {
  reserved 2, 9 to max, "old";
  enum Kind { ANY = 0; OTHER = -0x1; }
  map<string, Item> parts = 1 [deprecated = true];
  oneof price { int64 cents = 3; Kind kind = 04; }
}
"""

OPENAPI = """\
openapi: 3.0.3
info: {title: Shop, version: "1"}
servers: [{url: "https://{host}/v1", variables: {host: {default: shop}}}]
paths:
  /items/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    put:
      operationId: putItem
      requestBody: &body
        content: {application/json: {schema: {$ref: "#/components/schemas/Item"}}}
      responses: {"200": *body}
  /other: {$ref: "../outside.yml#/paths/~1other"}
components:
  schemas:
    Item:
      required: [name]
      allOf: [{$ref: "#/components/schemas/Item"}]
      properties:
        name: {type: string, enum: [a, b]}
        parts: {type: array, items: {$ref: "#/components/schemas/Item"}}
"""
