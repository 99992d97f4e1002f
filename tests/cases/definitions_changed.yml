# An OpenAPI, proto or GraphQL definition changes. The checked repository is acme/main.

- name: openapi-schema-two-files-away
  about: A required response field is removed two $refs from the root.
  truth: reasoned
  files:
    api.py: |
      from fastapi import FastAPI

      app = FastAPI()


      @app.post("/orders")
      def make(): ...
    openapi.yml: |
      openapi: 3.0.3
      info: {title: orders, version: '1'}
      paths:
        /orders: {$ref: paths/orders.yml}
    paths/orders.yml: |
      post:
        parameters:
        - name: q
          in: query
          required: false
          schema: {type: string}
        requestBody:
          content:
            application/json:
              schema: {$ref: ../schemas/Mode.yml}
        responses:
          '200':
            description: done
            content:
              application/json:
                schema: {$ref: ../schemas/Order.yml}
    schemas/Order.yml: |
      type: object
      properties:
        id: {type: string}
        total: {type: string}
      required: [id, total]
    schemas/Mode.yml: |
      type: string
      enum: [a, b]
  others:
    acme/web:
      a.ts: |
        export const f = () => fetch("http://main/orders", { method: "POST" });
  change:
    schemas/Order.yml: |
      type: object
      properties:
        id: {type: string}
      required: [id]
  expect:
    violations:
    - type: incompatible_change
      invariant: Links

- name: openapi-field-beside-one-of
  about: A required response field beside oneOf is removed.
  truth: reasoned
  files:
    api.py: |
      from fastapi import FastAPI

      app = FastAPI()


      @app.post("/orders")
      def make(): ...
    openapi.yml: |
      openapi: 3.1.0
      info: {title: orders, version: '1'}
      paths:
        /orders:
          post:
            responses:
              '200':
                description: done
                content:
                  application/json:
                    schema:
                      type: object
                      properties:
                        amount: {type: integer}
                      required: [amount]
                      oneOf:
                      - type: object
                        properties:
                          card: {type: string}
                      - type: object
                        properties:
                          iban: {type: string}
  others:
    acme/web:
      a.ts: |
        export const f = () => fetch("http://main/orders", { method: "POST" });
  change:
    openapi.yml: |
      openapi: 3.1.0
      info: {title: orders, version: '1'}
      paths:
        /orders:
          post:
            responses:
              '200':
                description: done
                content:
                  application/json:
                    schema:
                      type: object
                      oneOf:
                      - type: object
                        properties:
                          card: {type: string}
                      - type: object
                        properties:
                          iban: {type: string}
  expect:
    violations:
    - type: incompatible_change
      invariant: Links

- name: openapi-media-type-removed
  about: The request no longer takes JSON.
  truth: reasoned
  files:
    api.py: |
      from fastapi import FastAPI

      app = FastAPI()


      @app.post("/orders")
      def make(): ...
    openapi.yml: |
      openapi: 3.1.0
      info: {title: orders, version: '1'}
      paths:
        /orders:
          post:
            requestBody:
              content:
                application/json:
                  schema:
                    type: object
                    properties:
                      a: {type: string}
            responses:
              '200': {description: done}
  others:
    acme/web:
      a.ts: |
        export const f = () => fetch("http://main/orders", { method: "POST" });
  change:
    openapi.yml: |
      openapi: 3.1.0
      info: {title: orders, version: '1'}
      paths:
        /orders:
          post:
            requestBody:
              content:
                application/xml:
                  schema:
                    type: object
                    properties:
                      a: {type: string}
            responses:
              '200': {description: done}
  expect:
    violations:
    - type: incompatible_change
      invariant: Links

- name: openapi-max-length-lowered
  about: A request field takes less.
  truth: reasoned
  files:
    api.py: |
      from fastapi import FastAPI

      app = FastAPI()


      @app.post("/orders")
      def make(): ...
    openapi.yml: |
      openapi: 3.1.0
      info: {title: orders, version: '1'}
      paths:
        /orders:
          post:
            requestBody:
              content:
                application/json:
                  schema:
                    type: object
                    properties:
                      a: {type: string, maxLength: 500}
            responses:
              '200': {description: done}
  others:
    acme/web:
      a.ts: |
        export const f = () => fetch("http://main/orders", { method: "POST" });
  change:
    openapi.yml: |
      openapi: 3.1.0
      info: {title: orders, version: '1'}
      paths:
        /orders:
          post:
            requestBody:
              content:
                application/json:
                  schema:
                    type: object
                    properties:
                      a: {type: string, maxLength: 5}
            responses:
              '200': {description: done}
  expect:
    violations:
    - type: incompatible_change
      invariant: Links

- name: openapi-max-length-raised
  about: A request field takes more, which breaks no one.
  truth: reasoned
  files:
    api.py: |
      from fastapi import FastAPI

      app = FastAPI()


      @app.post("/orders")
      def make(): ...
    openapi.yml: |
      openapi: 3.1.0
      info: {title: orders, version: '1'}
      paths:
        /orders:
          post:
            requestBody:
              content:
                application/json:
                  schema:
                    type: object
                    properties:
                      a: {type: string, maxLength: 5}
            responses:
              '200': {description: done}
  others:
    acme/web:
      a.ts: |
        export const f = () => fetch("http://main/orders", { method: "POST" });
  change:
    openapi.yml: |
      openapi: 3.1.0
      info: {title: orders, version: '1'}
      paths:
        /orders:
          post:
            requestBody:
              content:
                application/json:
                  schema:
                    type: object
                    properties:
                      a: {type: string, maxLength: 500}
            responses:
              '200': {description: done}
  expect:
    violations: []

- name: openapi-auth-newly-required
  about: The endpoint starts to need a token.
  truth: reasoned
  files:
    api.py: |
      from fastapi import FastAPI

      app = FastAPI()


      @app.post("/orders")
      def make(): ...
    openapi.yml: |
      openapi: 3.1.0
      info: {title: orders, version: '1'}
      paths:
        /orders:
          post:
            responses:
              '200': {description: done}
  others:
    acme/web:
      a.ts: |
        export const f = () => fetch("http://main/orders", { method: "POST" });
  change:
    openapi.yml: |
      openapi: 3.1.0
      info: {title: orders, version: '1'}
      paths:
        /orders:
          post:
            responses:
              '200': {description: done}
            security:
            - k: []
      components:
        securitySchemes:
          k: {type: http, scheme: bearer}
  expect:
    violations:
    - type: incompatible_change
      invariant: Links

- name: openapi-success-status-changed
  about: 200 becomes 202.
  truth: reasoned
  files:
    api.py: |
      from fastapi import FastAPI

      app = FastAPI()


      @app.post("/orders")
      def make(): ...
    openapi.yml: |
      openapi: 3.1.0
      info: {title: orders, version: '1'}
      paths:
        /orders:
          post:
            responses:
              '200':
                description: done
                content:
                  application/json:
                    schema:
                      type: object
                      properties:
                        a: {type: string}
  others:
    acme/web:
      a.ts: |
        export const f = () => fetch("http://main/orders", { method: "POST" });
  change:
    openapi.yml: |
      openapi: 3.1.0
      info: {title: orders, version: '1'}
      paths:
        /orders:
          post:
            responses:
              '202':
                description: done
                content:
                  application/json:
                    schema:
                      type: object
                      properties:
                        a: {type: string}
  expect:
    violations:
    - type: incompatible_change
      invariant: Links

- name: proto-fields-moved-into-oneof
  about: Two fields that could both be set no longer can.
  truth: reasoned
  files:
    cart.proto: |
      syntax = "proto3";
      package shop;
      service Cart { rpc Add(Req) returns (Res); }
      enum Kind { KIND_UNSPECIFIED = 0; KIND_A = 1; }
      message Req { string a = 1; string b = 2; Kind kind = 3; }
      message Res { string id = 1; }
    s.py: |
      import cart_pb2_grpc


      class C(cart_pb2_grpc.CartServicer):
          def Add(self, request, context): ...
  others:
    acme/web:
      cart.proto: |
        syntax = "proto3";
        package shop;
        service Cart { rpc Add(Req) returns (Res); }
        enum Kind { KIND_UNSPECIFIED = 0; KIND_A = 1; }
        message Req { string a = 1; string b = 2; Kind kind = 3; }
        message Res { string id = 1; }
      c.py: |
        import cart_pb2_grpc
        import grpc


        def add():
            cart_pb2_grpc.CartStub(grpc.insecure_channel("main:1")).Add(None)
  change:
    cart.proto: |
      syntax = "proto3";
      package shop;
      service Cart { rpc Add(Req) returns (Res); }
      enum Kind { KIND_UNSPECIFIED = 0; KIND_A = 1; }
      message Req { oneof x { string a = 1; string b = 2; } Kind kind = 3; }
      message Res { string id = 1; }
  expect:
    violations:
    - type: incompatible_change
      invariant: Links

- name: graphql-selected-field-removed
  about: The consumer selects the field that goes.
  truth: reasoned
  files:
    schema.graphql: |
      type Query { order(id: ID!): Order }
      type Order { id: ID! total: Int! note: String }
    r.ts: |
      import { ApolloServer } from "@apollo/server";
      const resolvers = { Query: { order: () => ({}) } };
      new ApolloServer({ typeDefs: "", resolvers });
  others:
    acme/web:
      a.ts: |
        import { gql } from "@apollo/client";
        export const Q = gql`query { order(id: 1) { id total } }`;
  change:
    schema.graphql: |
      type Query { order(id: ID!): Order }
      type Order { id: ID! note: String }
  expect:
    violations:
    - type: incompatible_change
      invariant: Links

- name: graphql-unselected-field-removed
  about: No consumer selects the field that goes.
  truth: reasoned
  files:
    schema.graphql: |
      type Query { order(id: ID!): Order }
      type Order { id: ID! total: Int! note: String }
    r.ts: |
      import { ApolloServer } from "@apollo/server";
      const resolvers = { Query: { order: () => ({}) } };
      new ApolloServer({ typeDefs: "", resolvers });
  others:
    acme/web:
      a.ts: |
        import { gql } from "@apollo/client";
        export const Q = gql`query { order(id: 1) { id total } }`;
  change:
    schema.graphql: |
      type Query { order(id: ID!): Order }
      type Order { id: ID! total: Int! }
  expect:
    violations: []

- name: graphql-fragment-in-another-file-selects-the-field
  about: The schema is in code, and the selection is an alias in an imported fragment.
  truth: reasoned
  files:
    r.ts: |
      import { ApolloServer, gql } from "apollo-server";
      const typeDefs = gql`
        type Query { order(id: ID!): Order }
        type Order { id: ID! total: Int! note: String }
      `;
      new ApolloServer({ typeDefs, resolvers: { Query: { order: () => ({}) } } });
  change:
    r.ts: |
      import { ApolloServer, gql } from "apollo-server";
      const typeDefs = gql`
        type Query { order(id: ID!): Order }
        type Order { id: ID! note: String }
      `;
      new ApolloServer({ typeDefs, resolvers: { Query: { order: () => ({}) } } });
  others:
    acme/web:
      a.ts: |
        import { gql } from "@apollo/client";
        import { PARTS } from "./parts";
        export const Q = gql`
          query Get($id: ID!) { order(id: $id) { ...Parts } }
          ${PARTS}
        `;
      parts.ts: |
        import { gql } from "@apollo/client";
        export const PARTS = gql`fragment Parts on Order { sum: total }`;
  expect:
    violations:
    - type: incompatible_change
      invariant: Links

- name: graphql-fragment-in-another-file-spares-the-caller
  about: The imported fragment selects another field.
  truth: reasoned
  files:
    r.ts: |
      import { ApolloServer, gql } from "apollo-server";
      const typeDefs = gql`
        type Query { order(id: ID!): Order }
        type Order { id: ID! total: Int! note: String }
      `;
      new ApolloServer({ typeDefs, resolvers: { Query: { order: () => ({}) } } });
  change:
    r.ts: |
      import { ApolloServer, gql } from "apollo-server";
      const typeDefs = gql`
        type Query { order(id: ID!): Order }
        type Order { id: ID! note: String }
      `;
      new ApolloServer({ typeDefs, resolvers: { Query: { order: () => ({}) } } });
  others:
    acme/web:
      a.ts: |
        import { gql } from "@apollo/client";
        import { PARTS } from "./parts";
        export const Q = gql`
          query Get($id: ID!) { order(id: $id) { ...Parts } }
          ${PARTS}
        `;
      parts.ts: |
        import { gql } from "@apollo/client";
        export const PARTS = gql`fragment Parts on Order { sum: note }`;
  expect:
    violations: []

- name: graphql-selection-made-at-run-time
  about: Inserted text may select any field.
  truth: reasoned
  files:
    r.ts: |
      import { ApolloServer, gql } from "apollo-server";
      const typeDefs = gql`
        type Query { order(id: ID!): Order }
        type Order { id: ID! total: Int! note: String }
      `;
      new ApolloServer({ typeDefs, resolvers: { Query: { order: () => ({}) } } });
  change:
    r.ts: |
      import { ApolloServer, gql } from "apollo-server";
      const typeDefs = gql`
        type Query { order(id: ID!): Order }
        type Order { id: ID! note: String }
      `;
      new ApolloServer({ typeDefs, resolvers: { Query: { order: () => ({}) } } });
  others:
    acme/web:
      a.ts: |
        import { gql } from "@apollo/client";
        export const q = (fields: string) => gql`query { order(id: 1) { id ${fields} } }`;
  expect:
    violations:
    - type: incompatible_change
      invariant: Links

- name: graphql-imported-document-selects-the-field
  about: The operation and its fragment are in files of their own.
  truth: reasoned
  files:
    r.ts: |
      import { ApolloServer, gql } from "apollo-server";
      const typeDefs = gql`
        type Query { order(id: ID!): Order }
        type Order { id: ID! total: Int! note: String }
      `;
      new ApolloServer({ typeDefs, resolvers: { Query: { order: () => ({}) } } });
  change:
    r.ts: |
      import { ApolloServer, gql } from "apollo-server";
      const typeDefs = gql`
        type Query { order(id: ID!): Order }
        type Order { id: ID! note: String }
      `;
      new ApolloServer({ typeDefs, resolvers: { Query: { order: () => ({}) } } });
  others:
    acme/web:
      a.ts: |
        import Q from "./get.graphql";
      get.graphql: |
        #import "./parts.graphql"
        query Get { order(id: 1) { ...Parts } }
      parts.graphql: |
        fragment Parts on Order { total }
  expect:
    violations:
    - type: incompatible_change
      invariant: Links

- name: proto-field-removed-and-reserved
  about: The removal is safe on the wire, and no caller names the field.
  truth: reasoned
  files:
    cart.proto: |
      syntax = "proto3";
      service Cart { rpc Add(Req) returns (Res); }
      message Req {}
      message Res { string id = 1; string note = 2; }
    s.py: |
      import cart_pb2_grpc


      class C(cart_pb2_grpc.CartServicer):
          def Add(self, request, context): ...
  change:
    cart.proto: |
      syntax = "proto3";
      service Cart { rpc Add(Req) returns (Res); }
      message Req {}
      message Res { string id = 1; reserved 2; reserved "note"; }
  others:
    acme/web:
      c.py: |
        import cart_pb2_grpc
        import grpc


        def add():
            return cart_pb2_grpc.CartStub(grpc.insecure_channel("main:1")).Add(None)
  expect:
    violations: []

- name: openapi-routes-in-a-split-document
  about: A contract-first server has its operations in files that the document refers to.
  truth: reasoned
  files:
    app.py: |
      import connexion

      connexion.App(__name__).add_api("openapi.yml")


      def list_orders(): ...
    openapi.yml: |
      openapi: 3.0.3
      paths:
        /orders: {$ref: paths/orders.yml}
    paths/orders.yml: |
      get: {operationId: app.list_orders}
  expect:
    routes:
    - [GET, /orders]
