# The type of a handler changes, and no document describes it.

- name: model-field-that-is-read
  about: With no document, the response model loses a field that the caller reads.
  truth: reasoned
  files:
    api.py: |
      from fastapi import FastAPI
      from pydantic import BaseModel

      app = FastAPI()


      class Order(BaseModel):
          id: str
          total: int
          note: str


      @app.get("/orders/latest")
      def latest() -> Order: ...
  others:
    acme/web:
      a.ts: |
        export async function total() {
          const reply = await fetch("http://main/orders/latest");
          const order = await reply.json();
          return order.total;
        }
  change:
    api.py: |
      from fastapi import FastAPI
      from pydantic import BaseModel

      app = FastAPI()


      class Order(BaseModel):
          id: str
          note: str


      @app.get("/orders/latest")
      def latest() -> Order: ...
  expect:
    violations:
    - type: incompatible_change
      invariant: Links

- name: model-field-that-is-not-read
  about: The response model loses a field, and the caller reads only another.
  truth: reasoned
  files:
    api.py: |
      from fastapi import FastAPI
      from pydantic import BaseModel

      app = FastAPI()


      class Order(BaseModel):
          id: str
          total: int
          note: str


      @app.get("/orders/latest")
      def latest() -> Order: ...
  others:
    acme/web:
      a.ts: |
        export async function total() {
          const reply = await fetch("http://main/orders/latest");
          const order = await reply.json();
          return order.total;
        }
  change:
    api.py: |
      from fastapi import FastAPI
      from pydantic import BaseModel

      app = FastAPI()


      class Order(BaseModel):
          id: str
          total: int


      @app.get("/orders/latest")
      def latest() -> Order: ...
  expect:
    violations: []
