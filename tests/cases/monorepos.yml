# The services of one repository break each other.

- name: endpoint-removed-in-a-monorepo
  about: Two services of one repository break each other as two repositories do.
  truth: reasoned
  files:
    architecture.ag: |
      component Cart { paths: "cart/**" }
      component Catalogue { paths: "catalogue/**" }
      invariant Acyclic { deny cycle }
    catalogue/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/product")
      def handle(**_):
          return ""
    cart/c.py: |
      import requests


      def go():
          return requests.get("http://catalogue/product")
  change:
    catalogue/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/v2/item")
      def handle(**_):
          return ""
  expect:
    violations:
    - type: removed_endpoint
      invariant: Links

- name: endpoint-moved-with-its-caller
  about: A change that moves the route and its caller together passes.
  truth: reasoned
  files:
    architecture.ag: |
      component Cart { paths: "cart/**" }
      component Catalogue { paths: "catalogue/**" }
      invariant Acyclic { deny cycle }
    catalogue/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/product")
      def handle(**_):
          return ""
    cart/c.py: |
      import requests


      def go():
          return requests.get("http://catalogue/product")
  change:
    catalogue/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/v2/item")
      def handle(**_):
          return ""
    cart/c.py: |
      import requests


      def go():
          return requests.get("http://catalogue/v2/item")
  expect:
    violations: []
