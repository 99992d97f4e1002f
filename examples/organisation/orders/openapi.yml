openapi: 3.0.3
info: {title: Orders Api, version: "1"}
paths:
  /orders:
    post:
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewOrder"}
      responses:
        "201":
          description: The order that was placed
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Order"}
  /orders/{order_id}:
    get:
      parameters:
        - {name: order_id, in: path, required: true, schema: {type: integer}}
      responses:
        "200":
          description: The order
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Order"}
components:
  schemas:
    NewOrder:
      type: object
      required: [cents]
      properties:
        cents: {type: integer}
    Order:
      type: object
      properties:
        id: {type: integer}
        total: {type: string}
