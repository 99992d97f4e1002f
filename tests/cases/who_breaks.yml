# Each kind of breaking change, in the plainest form in which a user would write it.

- name: openapi-all-of-part-loses-a-field
  about: A part of an allOf loses a field.
  truth: reasoned
  files:
    orders/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.route("/orders", methods=["GET", "POST"])
      def orders():
          return ""
    orders/openapi.yaml: |
      openapi: 3.1.0
      info: {title: Orders, version: "1"}
      servers: [{url: "http://orders"}]
      paths:
        /orders:
          post:
            parameters: [{name: X-Tenant, in: header, schema: {type: string}}]
            requestBody:
              content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
            responses:
              "200":
                description: ok
                headers: {X-Total: {required: true, schema: {type: integer}}}
                content: {application/json: {schema: {allOf: [{properties: {id: {type: string}}}, {properties: {total: {type: number}}}]}}}
      components:
        schemas:
          Code: {type: string}
          Order:
            type: object
            properties:
              code: {$ref: "#/components/schemas/Code", maxLength: 9}
              point: {type: array, prefixItems: [{type: number}, {type: string}]}
              sku: {type: string}
    web/c.py: |
      import requests


      def go(body):
          return requests.post("http://orders/orders", json=body).json()
  change:
    orders/openapi.yaml: |
      openapi: 3.1.0
      info: {title: Orders, version: "1"}
      servers: [{url: "http://orders"}]
      paths:
        /orders:
          post:
            parameters: [{name: X-Tenant, in: header, schema: {type: string}}]
            requestBody:
              content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
            responses:
              "200":
                description: ok
                headers: {X-Total: {required: true, schema: {type: integer}}}
                content: {application/json: {schema: {allOf: [{properties: {id: {type: string}}}, {properties: {sum: {type: number}}}]}}}
      components:
        schemas:
          Code: {type: string}
          Order:
            type: object
            properties:
              code: {$ref: "#/components/schemas/Code", maxLength: 9}
              point: {type: array, prefixItems: [{type: number}, {type: string}]}
              sku: {type: string}
  expect:
    violations:
    - type: incompatible_change
      invariant: Links

- name: openapi-sibling-of-a-ref-tightened
  about: A limit beside a reference is lowered.
  truth: reasoned
  files:
    orders/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.route("/orders", methods=["GET", "POST"])
      def orders():
          return ""
    orders/openapi.yaml: |
      openapi: 3.1.0
      info: {title: Orders, version: "1"}
      servers: [{url: "http://orders"}]
      paths:
        /orders:
          post:
            parameters: [{name: X-Tenant, in: header, schema: {type: string}}]
            requestBody:
              content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
            responses:
              "200":
                description: ok
                headers: {X-Total: {required: true, schema: {type: integer}}}
                content: {application/json: {schema: {allOf: [{properties: {id: {type: string}}}, {properties: {total: {type: number}}}]}}}
      components:
        schemas:
          Code: {type: string}
          Order:
            type: object
            properties:
              code: {$ref: "#/components/schemas/Code", maxLength: 9}
              point: {type: array, prefixItems: [{type: number}, {type: string}]}
              sku: {type: string}
    web/c.py: |
      import requests


      def go(body):
          return requests.post("http://orders/orders", json=body).json()
  change:
    orders/openapi.yaml: |
      openapi: 3.1.0
      info: {title: Orders, version: "1"}
      servers: [{url: "http://orders"}]
      paths:
        /orders:
          post:
            parameters: [{name: X-Tenant, in: header, schema: {type: string}}]
            requestBody:
              content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
            responses:
              "200":
                description: ok
                headers: {X-Total: {required: true, schema: {type: integer}}}
                content: {application/json: {schema: {allOf: [{properties: {id: {type: string}}}, {properties: {total: {type: number}}}]}}}
      components:
        schemas:
          Code: {type: string}
          Order:
            type: object
            properties:
              code: {$ref: "#/components/schemas/Code", maxLength: 3}
              point: {type: array, prefixItems: [{type: number}, {type: string}]}
              sku: {type: string}
  expect:
    violations:
    - type: incompatible_change
      invariant: Links

- name: openapi-prefix-item-retyped
  about: One position of a tuple takes another type.
  truth: reasoned
  files:
    orders/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.route("/orders", methods=["GET", "POST"])
      def orders():
          return ""
    orders/openapi.yaml: |
      openapi: 3.1.0
      info: {title: Orders, version: "1"}
      servers: [{url: "http://orders"}]
      paths:
        /orders:
          post:
            parameters: [{name: X-Tenant, in: header, schema: {type: string}}]
            requestBody:
              content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
            responses:
              "200":
                description: ok
                headers: {X-Total: {required: true, schema: {type: integer}}}
                content: {application/json: {schema: {allOf: [{properties: {id: {type: string}}}, {properties: {total: {type: number}}}]}}}
      components:
        schemas:
          Code: {type: string}
          Order:
            type: object
            properties:
              code: {$ref: "#/components/schemas/Code", maxLength: 9}
              point: {type: array, prefixItems: [{type: number}, {type: string}]}
              sku: {type: string}
    web/c.py: |
      import requests


      def go(body):
          return requests.post("http://orders/orders", json=body).json()
  change:
    orders/openapi.yaml: |
      openapi: 3.1.0
      info: {title: Orders, version: "1"}
      servers: [{url: "http://orders"}]
      paths:
        /orders:
          post:
            parameters: [{name: X-Tenant, in: header, schema: {type: string}}]
            requestBody:
              content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
            responses:
              "200":
                description: ok
                headers: {X-Total: {required: true, schema: {type: integer}}}
                content: {application/json: {schema: {allOf: [{properties: {id: {type: string}}}, {properties: {total: {type: number}}}]}}}
      components:
        schemas:
          Code: {type: string}
          Order:
            type: object
            properties:
              code: {$ref: "#/components/schemas/Code", maxLength: 9}
              point: {type: array, prefixItems: [{type: number}, {type: boolean}]}
              sku: {type: string}
  expect:
    violations:
    - type: incompatible_change
      invariant: Links

- name: openapi-pattern-added
  about: A field of a request gets a pattern.
  truth: reasoned
  files:
    orders/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.route("/orders", methods=["GET", "POST"])
      def orders():
          return ""
    orders/openapi.yaml: |
      openapi: 3.1.0
      info: {title: Orders, version: "1"}
      servers: [{url: "http://orders"}]
      paths:
        /orders:
          post:
            parameters: [{name: X-Tenant, in: header, schema: {type: string}}]
            requestBody:
              content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
            responses:
              "200":
                description: ok
                headers: {X-Total: {required: true, schema: {type: integer}}}
                content: {application/json: {schema: {allOf: [{properties: {id: {type: string}}}, {properties: {total: {type: number}}}]}}}
      components:
        schemas:
          Code: {type: string}
          Order:
            type: object
            properties:
              code: {$ref: "#/components/schemas/Code", maxLength: 9}
              point: {type: array, prefixItems: [{type: number}, {type: string}]}
              sku: {type: string}
    web/c.py: |
      import requests


      def go(body):
          return requests.post("http://orders/orders", json=body).json()
  change:
    orders/openapi.yaml: |
      openapi: 3.1.0
      info: {title: Orders, version: "1"}
      servers: [{url: "http://orders"}]
      paths:
        /orders:
          post:
            parameters: [{name: X-Tenant, in: header, schema: {type: string}}]
            requestBody:
              content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
            responses:
              "200":
                description: ok
                headers: {X-Total: {required: true, schema: {type: integer}}}
                content: {application/json: {schema: {allOf: [{properties: {id: {type: string}}}, {properties: {total: {type: number}}}]}}}
      components:
        schemas:
          Code: {type: string}
          Order:
            type: object
            properties:
              code: {$ref: "#/components/schemas/Code", maxLength: 9}
              point: {type: array, prefixItems: [{type: number}, {type: string}]}
              sku: {type: string, pattern: "^A"}
  expect:
    violations:
    - type: incompatible_change
      invariant: Links

- name: openapi-header-newly-required
  about: A header becomes required.
  truth: reasoned
  files:
    orders/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.route("/orders", methods=["GET", "POST"])
      def orders():
          return ""
    orders/openapi.yaml: |
      openapi: 3.1.0
      info: {title: Orders, version: "1"}
      servers: [{url: "http://orders"}]
      paths:
        /orders:
          post:
            parameters: [{name: X-Tenant, in: header, schema: {type: string}}]
            requestBody:
              content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
            responses:
              "200":
                description: ok
                headers: {X-Total: {required: true, schema: {type: integer}}}
                content: {application/json: {schema: {allOf: [{properties: {id: {type: string}}}, {properties: {total: {type: number}}}]}}}
      components:
        schemas:
          Code: {type: string}
          Order:
            type: object
            properties:
              code: {$ref: "#/components/schemas/Code", maxLength: 9}
              point: {type: array, prefixItems: [{type: number}, {type: string}]}
              sku: {type: string}
    web/c.py: |
      import requests


      def go(body):
          return requests.post("http://orders/orders", json=body).json()
  change:
    orders/openapi.yaml: |
      openapi: 3.1.0
      info: {title: Orders, version: "1"}
      servers: [{url: "http://orders"}]
      paths:
        /orders:
          post:
            parameters: [{name: X-Tenant, in: header, required: true, schema: {type: string}}]
            requestBody:
              content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
            responses:
              "200":
                description: ok
                headers: {X-Total: {required: true, schema: {type: integer}}}
                content: {application/json: {schema: {allOf: [{properties: {id: {type: string}}}, {properties: {total: {type: number}}}]}}}
      components:
        schemas:
          Code: {type: string}
          Order:
            type: object
            properties:
              code: {$ref: "#/components/schemas/Code", maxLength: 9}
              point: {type: array, prefixItems: [{type: number}, {type: string}]}
              sku: {type: string}
  expect:
    violations:
    - type: incompatible_change
      invariant: Links

- name: openapi-response-header-removed
  about: A header of the response goes.
  truth: reasoned
  files:
    orders/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.route("/orders", methods=["GET", "POST"])
      def orders():
          return ""
    orders/openapi.yaml: |
      openapi: 3.1.0
      info: {title: Orders, version: "1"}
      servers: [{url: "http://orders"}]
      paths:
        /orders:
          post:
            parameters: [{name: X-Tenant, in: header, schema: {type: string}}]
            requestBody:
              content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
            responses:
              "200":
                description: ok
                headers: {X-Total: {required: true, schema: {type: integer}}}
                content: {application/json: {schema: {allOf: [{properties: {id: {type: string}}}, {properties: {total: {type: number}}}]}}}
      components:
        schemas:
          Code: {type: string}
          Order:
            type: object
            properties:
              code: {$ref: "#/components/schemas/Code", maxLength: 9}
              point: {type: array, prefixItems: [{type: number}, {type: string}]}
              sku: {type: string}
    web/c.py: |
      import requests


      def go(body):
          return requests.post("http://orders/orders", json=body).json()
  change:
    orders/openapi.yaml: |
      openapi: 3.1.0
      info: {title: Orders, version: "1"}
      servers: [{url: "http://orders"}]
      paths:
        /orders:
          post:
            parameters: [{name: X-Tenant, in: header, schema: {type: string}}]
            requestBody:
              content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
            responses:
              "200":
                description: ok
                headers: {X-Count: {required: true, schema: {type: integer}}}
                content: {application/json: {schema: {allOf: [{properties: {id: {type: string}}}, {properties: {total: {type: number}}}]}}}
      components:
        schemas:
          Code: {type: string}
          Order:
            type: object
            properties:
              code: {$ref: "#/components/schemas/Code", maxLength: 9}
              point: {type: array, prefixItems: [{type: number}, {type: string}]}
              sku: {type: string}
  expect:
    violations:
    - type: incompatible_change
      invariant: Links

- name: openapi-servers-path-changed
  about: The base path of the document changes.
  truth: reasoned
  files:
    orders/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.route("/orders", methods=["GET", "POST"])
      def orders():
          return ""
    orders/openapi.yaml: |
      openapi: 3.1.0
      info: {title: Orders, version: "1"}
      servers: [{url: "http://orders"}]
      paths:
        /orders:
          post:
            parameters: [{name: X-Tenant, in: header, schema: {type: string}}]
            requestBody:
              content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
            responses:
              "200":
                description: ok
                headers: {X-Total: {required: true, schema: {type: integer}}}
                content: {application/json: {schema: {allOf: [{properties: {id: {type: string}}}, {properties: {total: {type: number}}}]}}}
      components:
        schemas:
          Code: {type: string}
          Order:
            type: object
            properties:
              code: {$ref: "#/components/schemas/Code", maxLength: 9}
              point: {type: array, prefixItems: [{type: number}, {type: string}]}
              sku: {type: string}
    web/c.py: |
      import requests


      def go(body):
          return requests.post("http://orders/orders", json=body).json()
  change:
    orders/openapi.yaml: |
      openapi: 3.1.0
      info: {title: Orders, version: "1"}
      servers: [{url: "http://orders/v2"}]
      paths:
        /orders:
          post:
            parameters: [{name: X-Tenant, in: header, schema: {type: string}}]
            requestBody:
              content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
            responses:
              "200":
                description: ok
                headers: {X-Total: {required: true, schema: {type: integer}}}
                content: {application/json: {schema: {allOf: [{properties: {id: {type: string}}}, {properties: {total: {type: number}}}]}}}
      components:
        schemas:
          Code: {type: string}
          Order:
            type: object
            properties:
              code: {$ref: "#/components/schemas/Code", maxLength: 9}
              point: {type: array, prefixItems: [{type: number}, {type: string}]}
              sku: {type: string}
  expect:
    violations:
    - type: incompatible_change
      invariant: Links

- name: openapi-only-document-deleted
  about: The document that is all a service shows of its routes is deleted.
  truth: reasoned
  files:
    orders/openapi.yaml: |
      openapi: 3.1.0
      info: {title: Orders, version: "1"}
      servers: [{url: "http://orders"}]
      paths:
        /orders:
          post:
            parameters: [{name: X-Tenant, in: header, schema: {type: string}}]
            requestBody:
              content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
            responses:
              "200":
                description: ok
                headers: {X-Total: {required: true, schema: {type: integer}}}
                content: {application/json: {schema: {allOf: [{properties: {id: {type: string}}}, {properties: {total: {type: number}}}]}}}
      components:
        schemas:
          Code: {type: string}
          Order:
            type: object
            properties:
              code: {$ref: "#/components/schemas/Code", maxLength: 9}
              point: {type: array, prefixItems: [{type: number}, {type: string}]}
              sku: {type: string}
    web/c.py: |
      import requests


      def go(body):
          return requests.post("http://orders/orders", json=body).json()
  change:
    orders/openapi.yaml: null
  flags:
  - --strict
  expect:
    exit:
    - 1
    - 2

- name: openapi-required-field-that-is-sent
  about: A field becomes required, and the caller sends it already.
  truth: reasoned
  files:
    orders/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.route("/orders", methods=["GET", "POST"])
      def orders():
          return ""
    orders/openapi.yaml: |
      openapi: 3.1.0
      info: {title: Orders, version: "1"}
      servers: [{url: "http://orders"}]
      paths:
        /orders:
          post:
            parameters: [{name: X-Tenant, in: header, schema: {type: string}}]
            requestBody:
              content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
            responses:
              "200":
                description: ok
                headers: {X-Total: {required: true, schema: {type: integer}}}
                content: {application/json: {schema: {allOf: [{properties: {id: {type: string}}}, {properties: {total: {type: number}}}]}}}
      components:
        schemas:
          Code: {type: string}
          Order:
            type: object
            properties:
              code: {$ref: "#/components/schemas/Code", maxLength: 9}
              point: {type: array, prefixItems: [{type: number}, {type: string}]}
              sku: {type: string}
    web/c.py: |
      import requests


      def go(body):
          return requests.post("http://orders/orders", json={"sku": "a"}).json()
  change:
    orders/openapi.yaml: |
      openapi: 3.1.0
      info: {title: Orders, version: "1"}
      servers: [{url: "http://orders"}]
      paths:
        /orders:
          post:
            parameters: [{name: X-Tenant, in: header, schema: {type: string}}]
            requestBody:
              content: {application/json: {schema: {$ref: "#/components/schemas/Order"}}}
            responses:
              "200":
                description: ok
                headers: {X-Total: {required: true, schema: {type: integer}}}
                content: {application/json: {schema: {allOf: [{properties: {id: {type: string}}}, {properties: {total: {type: number}}}]}}}
      components:
        schemas:
          Code: {type: string}
          Order:
            type: object
            required: [sku]
            properties:
              code: {$ref: "#/components/schemas/Code", maxLength: 9}
              point: {type: array, prefixItems: [{type: number}, {type: string}]}
              sku: {type: string}
  expect:
    exit:
    - 0

- name: proto-json-name-changed
  about: A field gets another name in JSON.
  truth: reasoned
  files:
    proto/cart.proto: |
      syntax = "proto3";
      package shop;
      service Cart { rpc Get (Ask) returns (Reply); }
      message Ask { string user = 1; }
      message Reply { int32 total = 1; State state = 2; }
      enum State { OPEN = 0; PAID = 1; }
    cart/s.py: |
      import cart_pb2_grpc


      class Cart(cart_pb2_grpc.CartServicer):
          def Get(self, request, context):
              return None
    web/c.py: |
      import grpc
      import cart_pb2_grpc


      def go(ask):
          stub = cart_pb2_grpc.CartStub(grpc.insecure_channel("cart:50051"))
          return stub.Get(ask)
  change:
    proto/cart.proto: |
      syntax = "proto3";
      package shop;
      service Cart { rpc Get (Ask) returns (Reply); }
      message Ask { string user = 1 [json_name = "u"]; }
      message Reply { int32 total = 1; State state = 2; }
      enum State { OPEN = 0; PAID = 1; }
  expect:
    violations:
    - type: incompatible_change
      invariant: Links

- name: proto-enum-value-renamed
  about: An enum value is renamed.
  truth: reasoned
  files:
    proto/cart.proto: |
      syntax = "proto3";
      package shop;
      service Cart { rpc Get (Ask) returns (Reply); }
      message Ask { string user = 1; }
      message Reply { int32 total = 1; State state = 2; }
      enum State { OPEN = 0; PAID = 1; }
    cart/s.py: |
      import cart_pb2_grpc


      class Cart(cart_pb2_grpc.CartServicer):
          def Get(self, request, context):
              return None
    web/c.py: |
      import grpc
      import cart_pb2_grpc


      def go(ask):
          stub = cart_pb2_grpc.CartStub(grpc.insecure_channel("cart:50051"))
          return stub.Get(ask)
  change:
    proto/cart.proto: |
      syntax = "proto3";
      package shop;
      service Cart { rpc Get (Ask) returns (Reply); }
      message Ask { string user = 1; }
      message Reply { int32 total = 1; State state = 2; }
      enum State { OPEN = 0; DONE = 1; }
  expect:
    violations:
    - type: incompatible_change
      invariant: Links

- name: proto-rpc-starts-streaming
  about: A reply becomes a stream.
  truth: reasoned
  files:
    proto/cart.proto: |
      syntax = "proto3";
      package shop;
      service Cart { rpc Get (Ask) returns (Reply); }
      message Ask { string user = 1; }
      message Reply { int32 total = 1; State state = 2; }
      enum State { OPEN = 0; PAID = 1; }
    cart/s.py: |
      import cart_pb2_grpc


      class Cart(cart_pb2_grpc.CartServicer):
          def Get(self, request, context):
              return None
    web/c.py: |
      import grpc
      import cart_pb2_grpc


      def go(ask):
          stub = cart_pb2_grpc.CartStub(grpc.insecure_channel("cart:50051"))
          return stub.Get(ask)
  change:
    proto/cart.proto: |
      syntax = "proto3";
      package shop;
      service Cart { rpc Get (Ask) returns (stream Reply); }
      message Ask { string user = 1; }
      message Reply { int32 total = 1; State state = 2; }
      enum State { OPEN = 0; PAID = 1; }
  expect:
    violations:
    - type: incompatible_change
      invariant: Links

- name: proto-field-added
  about: A new field is safe.
  truth: reasoned
  files:
    proto/cart.proto: |
      syntax = "proto3";
      package shop;
      service Cart { rpc Get (Ask) returns (Reply); }
      message Ask { string user = 1; }
      message Reply { int32 total = 1; State state = 2; }
      enum State { OPEN = 0; PAID = 1; }
    cart/s.py: |
      import cart_pb2_grpc


      class Cart(cart_pb2_grpc.CartServicer):
          def Get(self, request, context):
              return None
    web/c.py: |
      import grpc
      import cart_pb2_grpc


      def go(ask):
          stub = cart_pb2_grpc.CartStub(grpc.insecure_channel("cart:50051"))
          return stub.Get(ask)
  change:
    proto/cart.proto: |
      syntax = "proto3";
      package shop;
      service Cart { rpc Get (Ask) returns (Reply); }
      message Ask { string user = 1; bool all = 2; }
      message Reply { int32 total = 1; State state = 2; }
      enum State { OPEN = 0; PAID = 1; }
  expect:
    exit:
    - 0

- name: graphql-argument-newly-required
  about: A field gets an argument that the operation lacks.
  truth: reasoned
  files:
    api/schema.graphql: |
      type Query { user(id: ID!): User }
      type User { id: ID! name: String }
    api/s.js: |
      export const resolvers = { Query: { user: () => null } };
    web/q.ts: |
      import { gql } from "@apollo/client";
      export const Q = gql`query { user(id: 1) { name } }`;
  change:
    api/schema.graphql: |
      type Query { user(id: ID!, org: ID!): User }
      type User { id: ID! name: String }
  expect:
    violations:
    - type: incompatible_change
      invariant: Links

- name: fastapi-alias-changed
  about: A field is serialised under another alias.
  truth: reasoned
  files:
    orders/app.py: |
      from fastapi import FastAPI
      from pydantic import BaseModel, Field

      app = FastAPI()


      class Order(BaseModel):
          total: int = Field(alias="total_price")


      @app.get("/orders", response_model=Order)
      def orders(): ...
    web/c.ts: |
      export async function go() {
        const response = await fetch("http://orders/orders");
        const order = await response.json();
        return order.total_price;
      }
  change:
    orders/app.py: |
      from fastapi import FastAPI
      from pydantic import BaseModel, Field

      app = FastAPI()


      class Order(BaseModel):
          total: int = Field(alias="price")


      @app.get("/orders", response_model=Order)
      def orders(): ...
  expect:
    violations:
    - type: incompatible_change
      invariant: Links

- name: fastapi-query-parameter-added
  about: A handler takes a new parameter with no default.
  truth: reasoned
  files:
    orders/app.py: |
      from fastapi import FastAPI

      app = FastAPI()


      @app.get("/orders")
      def orders():
          return {}
    web/c.ts: |
      export async function go() {
        const response = await fetch("http://orders/orders");
        const order = await response.json();
        return order.total_price;
      }
  change:
    orders/app.py: |
      from fastapi import FastAPI

      app = FastAPI()


      @app.get("/orders")
      def orders(tenant: str):
          return {}
  expect:
    violations:
    - type: incompatible_change
      invariant: Links

- name: fastapi-returned-dict-loses-a-key
  about: A handler with no model returns a dict without a key that is read.
  truth: reasoned
  files:
    orders/app.py: |
      from fastapi import FastAPI

      app = FastAPI()


      @app.get("/orders")
      def orders():
          return {"id": 1, "total_price": 2}
    web/c.ts: |
      export async function go() {
        const response = await fetch("http://orders/orders");
        const order = await response.json();
        return order.total_price;
      }
  change:
    orders/app.py: |
      from fastapi import FastAPI

      app = FastAPI()


      @app.get("/orders")
      def orders():
          return {"id": 1}
  expect:
    violations:
    - type: incompatible_change
      invariant: Links

- name: spring-field-newly-ignored
  about: Adding an annotation hides a field.
  truth: reasoned
  files:
    orders/src/main/java/shop/Api.java: |
      package shop;
      import org.springframework.web.bind.annotation.*;
      @RestController
      class Api {
        @GetMapping("/orders") Order one() { return null; }
      }
    orders/src/main/java/shop/Order.java: |
      package shop;
      import com.fasterxml.jackson.annotation.*;
      public class Order {
        @JsonProperty("total_price") public int total;
        public String note;
      }
    web/c.ts: |
      export async function go() {
        const response = await fetch("http://orders/orders");
        const order = await response.json();
        return order.total_price;
      }
  change:
    orders/src/main/java/shop/Order.java: |
      package shop;
      import com.fasterxml.jackson.annotation.*;
      public class Order {
        @JsonIgnore public int total;
        public String note;
      }
  expect:
    violations:
    - type: incompatible_change
      invariant: Links

- name: spring-unread-field-removed
  about: A field that no caller reads may go.
  truth: reasoned
  files:
    orders/src/main/java/shop/Api.java: |
      package shop;
      import org.springframework.web.bind.annotation.*;
      @RestController
      class Api {
        @GetMapping("/orders") Order one() { return null; }
      }
    orders/src/main/java/shop/Order.java: |
      package shop;
      import com.fasterxml.jackson.annotation.*;
      public class Order {
        @JsonProperty("total_price") public int total;
        public String note;
      }
    web/c.ts: |
      export async function go() {
        const response = await fetch("http://orders/orders");
        const order = await response.json();
        return order.total_price;
      }
  change:
    orders/src/main/java/shop/Order.java: |
      package shop;
      import com.fasterxml.jackson.annotation.*;
      public class Order {
        @JsonProperty("total_price") public int total;
      }
  expect:
    exit:
    - 0

- name: aspnet-property-renamed-on-the-wire
  about: A property gets another serialised name.
  truth: reasoned
  files:
    orders/Api.cs: |
      using Microsoft.AspNetCore.Mvc;
      using System.Text.Json.Serialization;
      public class Order { [JsonPropertyName("total_price")] public int Total { get; set; } }
      [ApiController, Route("orders")]
      public class OrdersController : ControllerBase {
        [HttpGet] public ActionResult<Order> Get() => new Order();
      }
    web/c.ts: |
      export async function go() {
        const response = await fetch("http://orders/orders");
        const order = await response.json();
        return order.total_price;
      }
  change:
    orders/Api.cs: |
      using Microsoft.AspNetCore.Mvc;
      using System.Text.Json.Serialization;
      public class Order { [JsonPropertyName("price")] public int Total { get; set; } }
      [ApiController, Route("orders")]
      public class OrdersController : ControllerBase {
        [HttpGet] public ActionResult<Order> Get() => new Order();
      }
  expect:
    violations:
    - type: incompatible_change
      invariant: Links

- name: nest-dto-loses-a-field
  about: The class that a controller returns loses a field.
  truth: reasoned
  files:
    orders/c.ts: |
      import { Controller, Get } from "@nestjs/common";
      import { Order } from "./order";
      @Controller("orders")
      export class Orders {
        @Get() one(): Order { return new Order(); }
      }
    orders/order.ts: |
      export class Order {
        id: string;
        total_price: number;
      }
    web/c.ts: |
      export async function go() {
        const response = await fetch("http://orders/orders");
        const order = await response.json();
        return order.total_price;
      }
  change:
    orders/order.ts: |
      export class Order {
        id: string;
      }
  expect:
    violations:
    - type: incompatible_change
      invariant: Links

- name: zod-field-newly-required
  about: A schema that parses the body requires another field.
  truth: reasoned
  files:
    orders/s.ts: |
      import express from "express";
      import { z } from "zod";
      const Order = z.object({ sku: z.string() });
      const app = express();
      app.post("/orders", (req, res) => { res.json(Order.parse(req.body)); });
    web/c.py: |
      import requests


      def go(body):
          return requests.post("http://orders/orders", json={"sku": "a"})
  change:
    orders/s.ts: |
      import express from "express";
      import { z } from "zod";
      const Order = z.object({ sku: z.string(), count: z.number() });
      const app = express();
      app.post("/orders", (req, res) => { res.json(Order.parse(req.body)); });
  expect:
    violations:
    - type: incompatible_change
      invariant: Links

- name: go-struct-tag-changed
  about: A struct is encoded under another key.
  truth: reasoned
  files:
    orders/go.mod: |
      module orders
    orders/main.go: "package main\n\nimport (\n\t\"encoding/json\"\n\t\"net/http\"\n)\n\ntype Order struct\
      \ {\n\tTotal int `json:\"total_price\"`\n}\n\nfunc main() {\n\thttp.HandleFunc(\"GET /orders\",\
      \ func(w http.ResponseWriter, r *http.Request) {\n\t\tjson.NewEncoder(w).Encode(Order{})\n\t})\n\
      }\n"
    web/c.ts: |
      export async function go() {
        const response = await fetch("http://orders/orders");
        const order = await response.json();
        return order.total_price;
      }
  change:
    orders/main.go: "package main\n\nimport (\n\t\"encoding/json\"\n\t\"net/http\"\n)\n\ntype Order struct\
      \ {\n\tTotal int `json:\"price\"`\n}\n\nfunc main() {\n\thttp.HandleFunc(\"GET /orders\", func(w\
      \ http.ResponseWriter, r *http.Request) {\n\t\tjson.NewEncoder(w).Encode(Order{})\n\t})\n}\n"
  expect:
    violations:
    - type: incompatible_change
      invariant: Links

- name: column-dropped-with-no-manifests
  about: Two folders with no manifest share a database.
  truth: reasoned
  files:
    orders/app.py: |
      import psycopg


      def go():
          psycopg.connect("postgresql://db/shop").execute("SELECT id FROM orders")
    reports/app.py: |
      import psycopg


      def go():
          psycopg.connect("postgresql://db/shop").execute("SELECT id, note FROM orders")
    orders/migrations/001_init.sql: |
      CREATE TABLE orders (id int, note text);
  change:
    orders/migrations/002_drop.sql: |
      ALTER TABLE orders DROP COLUMN note;
  flags:
  - --strict
  expect:
    violations:
    - type: removed_column
      invariant: Links

- name: column-dropped-under-another-repository
  about: Another repository selects a column that a migration drops.
  truth: reasoned
  files:
    app.py: |
      import psycopg


      def go():
          psycopg.connect("postgresql://db/shop").execute("SELECT id FROM orders")
    migrations/001_init.sql: |
      CREATE TABLE orders (id int, note text);
  change:
    migrations/002_drop.sql: |
      ALTER TABLE orders DROP COLUMN note;
  others:
    acme/reports:
      app.py: |
        import psycopg


        def go():
            psycopg.connect("postgresql://db/shop").execute("SELECT id, note FROM orders")
  expect:
    violations:
    - type: removed_column
      invariant: Links

- name: column-dropped-by-a-repository-of-migrations
  about: The repository holds only the schema.
  truth: reasoned
  files:
    migrations/001_init.sql: |
      CREATE TABLE orders (id int, note text);
  change:
    migrations/002_drop.sql: |
      ALTER TABLE orders DROP COLUMN note;
  others:
    acme/reports:
      app.py: |
        import psycopg


        def go():
            psycopg.connect("postgresql://db/shop").execute("SELECT id, note FROM orders")
  flags:
  - --strict
  expect:
    violations:
    - type: removed_column
      invariant: Links

- name: column-renamed-by-alembic
  about: Alembic renames a column that another service selects.
  truth: reasoned
  files:
    orders/app.py: |
      import psycopg


      def go():
          psycopg.connect("postgresql://db/shop").execute("SELECT id FROM orders")
    reports/app.py: |
      import psycopg


      def go():
          psycopg.connect("postgresql://db/shop").execute("SELECT id, note FROM orders")
    orders/migrations/001_init.sql: |
      CREATE TABLE orders (id int, note text);
    orders/requirements.txt: |
      alembic
    reports/requirements.txt: |
      psycopg
  change:
    orders/alembic/versions/ab12_rename.py: |
      from alembic import op


      def upgrade():
          op.alter_column("orders", "note", new_column_name="remark")
  expect:
    violations:
    - type: removed_column
      invariant: Links

- name: commonjs-export-removed
  about: A name leaves module.exports.
  truth: reasoned
  files:
    package.json: |
      {"name": "@acme/money", "main": "index.js"}
    index.js: |
      function cents() {}
      function round() {}
      module.exports = { cents, round };
  change:
    index.js: |
      function cents() {}
      function round() {}
      module.exports = { round };
  others:
    acme/web:
      package.json: |
        {"dependencies": {"@acme/money": "1"}}
      a.js: |
        const { cents } = require("@acme/money");
        cents();
  expect:
    violations:
    - type: removed_export
      invariant: Links

- name: export-keyword-dropped-from-a-built-package
  about: The manifest points at built files that are not committed.
  truth: reasoned
  files:
    package.json: |
      {"name": "@acme/money", "main": "dist/index.js"}
    src/index.ts: |
      export function cents() {}
      export function round() {}
  change:
    src/index.ts: |
      function cents() {}
      export function round() {}
  others:
    acme/web:
      a.ts: |
        import { cents } from "@acme/money";
        cents();
  expect:
    violations:
    - type: removed_export
      invariant: Links

- name: unknown-server-on-a-path
  about: A path may lead through a server of no known library.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Api { paths: "api/**" }
      component Store { paths: "store/**" }
      invariant Apart { deny reach Web -> Store }
    web/c.py: |
      import requests


      def go(body):
          return requests.get("http://api/things/all")
    api/s.py: |
      import store.db
      import housemade

      housemade.expose("/things/all", print)
    store/db.py: |
      x = 1
  flags:
  - --strict
  expect:
    exit:
    - 1
    - 2

- name: unknown-server-between-services
  about: A rule on services sees a call that fits no route.
  truth: reasoned
  files:
    architecture.ag: |
      component All { paths: "**" }
      invariant Apart { deny flow service "web" -> service "api" }
    web/c.py: |
      import requests


      def go(body):
          return requests.get("http://api/things/all")
    api/s.py: |
      import housemade

      housemade.expose("/things/all", print)
    web/requirements.txt: |
      requests
    api/requirements.txt: |
      housemade
  flags:
  - --strict
  expect:
    exit:
    - 1
    - 2

- name: unknown-server-named-by-a-setting
  about: A rule on services cannot pass a call whose setting names the service.
  truth: reasoned
  files:
    architecture.ag: |
      component All { paths: "**" }
      invariant Apart { deny flow service "web" -> service "things" }
    web/c.py: |
      import os
      import requests


      def go(body):
          return requests.get(os.environ["THINGS_URL"] + "/things/all")
    things/s.py: |
      import housemade

      housemade.expose("/things/all", print)
    web/requirements.txt: |
      requests
    things/requirements.txt: |
      housemade
  flags:
  - --strict
  expect:
    exit:
    - 1
    - 2

- name: unknown-server-in-a-declared-repository
  about: The component that a call names lies in another repository.
  truth: reasoned
  files:
    architecture.ag: |
      repo Far "https://example.com/acme/things.git"
      component Web { paths: "web/**" }
      component Api { repo: Far paths: "**" }
      invariant Apart { deny flow Web -> Api }
    web/c.py: |
      import requests


      def go(body):
          return requests.get("http://things/things/all")
  others:
    acme/things:
      s.py: |
        import housemade

        housemade.expose("/things/all", print)
  flags:
  - --strict
  expect:
    exit:
    - 1
    - 2

- name: unknown-server-on-a-path-through-another-repository
  about: A path may lead through a repository that the spec does not name.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Admin { paths: "admin/**" }
      invariant Apart { deny reach Web -> Admin }
    web/c.py: |
      import requests


      def go(body):
          return requests.get("http://things/things/all")
    admin/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.route("/orders", methods=["GET", "POST"])
      def orders():
          return ""
  others:
    acme/things:
      s.py: |
        import housemade

        housemade.expose("/things/all", print)
        import requests


        def go(body):
            return requests.get("http://admin/orders")
  flags:
  - --strict
  expect:
    exit:
    - 1
    - 2

- name: unknown-server-changes-under-its-caller
  about: A service whose routes were not found changes, and another repository calls it.
  truth: reasoned
  files:
    s.py: |
      import housemade

      housemade.expose("/things/all", print)
  change:
    s.py: |
      import housemade

      housemade.expose("/things/some", print)
  others:
    acme/web:
      c.py: |
        import requests


        def go(body):
            return requests.get("http://main/things/all")
  flags:
  - --strict
  expect:
    exit:
    - 1
    - 2

- name: fastapi-root-path
  about: A route answers with the root path and without it.
  truth: reasoned
  files:
    a.py: |
      from fastapi import FastAPI

      app = FastAPI(root_path="/api")


      @app.get("/orders")
      def orders(): ...
  expect:
    routes:
    - - GET
      - /orders
    - - GET
      - /api/orders

- name: django-i18n-patterns
  about: Translated routes start with a language.
  truth: reasoned
  files:
    urls.py: |
      from django.conf.urls.i18n import i18n_patterns
      from django.urls import path


      def about(request): ...


      urlpatterns = [path("health/", about)]
      urlpatterns += i18n_patterns(path("about/", about))
  expect:
    routes:
    - - ANY
      - /health
    - - ANY
      - /about
    - - ANY
      - /{}/about

- name: fastapi-router-subclass-with-a-prefix
  about: A subclass passes the prefix to its base.
  truth: reasoned
  files:
    a.py: |
      from fastapi import APIRouter, FastAPI


      class V1(APIRouter):
          def __init__(self):
              super().__init__(prefix="/v1")


      router = V1()


      @router.get("/orders")
      def orders(): ...


      app = FastAPI()
      app.include_router(router)
  expect:
    routes:
    - - GET
      - /v1/orders

- name: spring-servlet-path-in-yaml
  about: Both prefixes come from the settings.
  truth: reasoned
  files:
    src/main/resources/application.yml: |
      server:
        servlet:
          context-path: /shop
      spring:
        mvc:
          servlet:
            path: /api
    src/main/java/Api.java: |
      package shop;
      import org.springframework.web.bind.annotation.*;
      @RestController
      class Api {
        @GetMapping("/orders") Order one() { return null; }
      }
  expect:
    routes:
    - - GET
      - /shop/api/orders

- name: flask-blueprint-prefix-from-config
  about: The prefix is a key of the configuration.
  truth: reasoned
  files:
    a.py: |
      from flask import Blueprint, Flask

      app = Flask(__name__)
      app.config["PREFIX"] = "/api"
      bp = Blueprint("o", __name__)


      @bp.get("/orders")
      def orders(): ...


      app.register_blueprint(bp, url_prefix=app.config["PREFIX"])
  expect:
    routes:
    - - GET
      - /api/orders

- name: go-url-join-path
  about: JoinPath assembles the URL.
  truth: reasoned
  files:
    a.go: "package a\n\nimport (\n\t\"net/http\"\n\t\"net/url\"\n)\n\nfunc Get(id string) {\n\tu, _ :=\
      \ url.JoinPath(\"http://orders\", \"orders\", id)\n\thttp.Get(u)\n}\n"
  expect:
    calls:
    - - GET
      - /orders/{}

- name: webpack-alias
  about: An alias of webpack resolves.
  truth: reasoned
  files:
    webpack.config.js: |
      const path = require("path");
      module.exports = { resolve: { alias: { Data: path.resolve(__dirname, "src/data") } } };
    src/a.js: |
      import { db } from "Data/db";
    src/data/db.js: |
      export const db = 1;
  expect:
    imports:
    - - src/a.js
      - src/data/db.js

- name: jaxrs-parameters-with-expressions
  about: Several parameters share a segment, and two of them may be empty.
  truth: reasoned
  files:
    orders/A.java: |
      import jakarta.ws.rs.*;
      @Path("/rest")
      public class A {
        static final String PATH = "/user/{id}{fever : (/fever)?}{slash : (/)?}";
        @GET @Path(PATH) public String get() { return ""; }
      }
    web/c.py: |
      import requests


      def go(body):
          return requests.get("http://orders/rest/user/7")
  change:
    orders/A.java: |
      import jakarta.ws.rs.*;
      @Path("/rest")
      public class A {
        static final String PATH = "/person/{id}{fever : (/fever)?}{slash : (/)?}";
        @GET @Path(PATH) public String get() { return ""; }
      }
  expect:
    violations:
    - type: removed_endpoint
      invariant: Links

- name: aspnet-version-dropped
  about: A controller no longer has the version that is called.
  truth: reasoned
  files:
    orders/Base.cs: |
      using Microsoft.AspNetCore.Mvc;
      [ApiController, Route("api/v{version:apiVersion}/[controller]")]
      public abstract class BaseController : ControllerBase { }
    orders/Orders.cs: |
      using Microsoft.AspNetCore.Mvc;
      [ApiVersion("1.0")]
      public class OrdersController : BaseController {
        [HttpGet] public string Get() => "";
      }
    web/c.py: |
      import requests


      def go(body):
          return requests.get("http://orders/api/v1/orders")
  change:
    orders/Orders.cs: |
      using Microsoft.AspNetCore.Mvc;
      [ApiVersion("2.0")]
      public class OrdersController : BaseController {
        [HttpGet] public string Get() => "";
      }
  expect:
    violations:
    - type: removed_endpoint
      invariant: Links

- name: aspnet-version-added
  about: A controller gains a version.
  truth: reasoned
  files:
    orders/Base.cs: |
      using Microsoft.AspNetCore.Mvc;
      [ApiController, Route("api/v{version:apiVersion}/[controller]")]
      public abstract class BaseController : ControllerBase { }
    orders/Orders.cs: |
      using Microsoft.AspNetCore.Mvc;
      [ApiVersion("1.0")]
      public class OrdersController : BaseController {
        [HttpGet] public string Get() => "";
      }
    web/c.py: |
      import requests


      def go(body):
          return requests.get("http://orders/api/v1/orders")
  change:
    orders/Orders.cs: |
      using Microsoft.AspNetCore.Mvc;
      [ApiVersion("1.0"), ApiVersion("2.0")]
      public class OrdersController : BaseController {
        [HttpGet] public string Get() => "";
      }
  expect:
    exit:
    - 0

- name: call-below-a-prefix-chosen-at-run-time
  about: One of the prefixes that a caller may choose is removed.
  truth: reasoned
  files:
    orders/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.route("/admin/orders", methods=["GET", "POST"])
      def orders():
          return ""
    web/c.ts: |
      export function go(user) {
        const prefix = user.isAdmin ? "/admin" : "/user";
        return fetch(`http://orders${prefix}/orders`);
      }
  change:
    orders/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.route("/staff/orders", methods=["GET", "POST"])
      def orders():
          return ""
  expect:
    violations:
    - type: removed_endpoint
      invariant: Links

- name: call-below-an-unknown-prefix
  about: A route goes that a call with an unknown prefix may mean.
  truth: reasoned
  files:
    orders/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.route("/admin/orders", methods=["GET", "POST"])
      def orders():
          return ""
    web/c.ts: |
      export function go(user) {
        return fetch(`${user.prefix}/orders`);
      }
  change:
    orders/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.route("/admin/sales", methods=["GET", "POST"])
      def orders():
          return ""
  flags:
  - --strict
  expect:
    exit:
    - 1
    - 2
