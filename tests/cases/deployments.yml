# What a deployment, a setting or a system's boundary must not hide from a check.

- name: mock-image-hides-no-provider
  about: A mock in the consumer's Compose file does not say who answers in production.
  truth: reasoned
  files:
    app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/entries")
      def handle0():
          return ""


      @app.get("/other")
      def handle1():
          return ""
  change:
    app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/other")
      def handle0():
          return ""
  others:
    acme/web:
      c.py: |
        import requests

        requests.get("http://books:8080/entries")
      compose.yaml: |
        services:
          web:
            build: .
          books:
            image: wiremock/wiremock
  expect:
    violations:
    - type: removed_endpoint
      invariant: Links

- name: stub-from-source-hides-no-provider
  about: A stub that serves the same route does not take the real provider's place.
  truth: reasoned
  files:
    app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/entries")
      def handle0():
          return ""


      @app.get("/other")
      def handle1():
          return ""
  change:
    app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/other")
      def handle0():
          return ""
  others:
    acme/web:
      c.py: |
        import os

        import requests

        BASE = os.environ.get("MAIN_URL", "http://main")
        requests.get(f"{BASE}/entries")
      stub/app.py: |
        from flask import Flask

        app = Flask(__name__)


        @app.get("/entries")
        def handle0():
            return ""
      stub/Dockerfile: |
        FROM python
      docker-compose.dev.yml: |
        services:
          web:
            build: .
            environment:
              MAIN_URL: http://stub
          stub:
            build: stub
  expect:
    violations:
    - type: removed_endpoint
      invariant: Links

- name: demo-deployment-hides-no-provider
  about: Another repository that runs the consumer against a fake changes no verdict.
  truth: reasoned
  files:
    app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/entries")
      def handle0():
          return ""


      @app.get("/other")
      def handle1():
          return ""
  change:
    app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/other")
      def handle0():
          return ""
  others:
    acme/web:
      c.py: |
        import os

        import requests

        BASE = os.environ.get("MAIN_URL", "http://main")
        requests.get(f"{BASE}/entries")
      Dockerfile: |
        FROM python
    acme/demo:
      compose.yaml: |
        services:
          web:
            image: acme/web
            environment:
              MAIN_URL: http://fake
          fake:
            build: .
      a.py: |
        from flask import Flask

        app = Flask(__name__)


        @app.get("/entries")
        def handle0():
            return ""
      Dockerfile: |
        FROM python
  expect:
    violations:
    - type: removed_endpoint
      invariant: Links

- name: image-may-be-an-indexed-provider
  about: An image of another name may be built from any repository of the system.
  truth: reasoned
  files:
    app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/entries")
      def handle0():
          return ""


      @app.get("/other")
      def handle1():
          return ""
  change:
    app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/other")
      def handle0():
          return ""
  others:
    acme/web:
      c.py: |
        import requests

        requests.get("http://books:8080/entries")
      compose.yaml: |
        services:
          web:
            build: .
          books:
            image: ghcr.io/acme/accounting:1
  expect:
    violations:
    - type: removed_endpoint
      invariant: Links

- name: development-compose-keeps-the-default
  about: What only a developer's Compose file sets leaves the default in force elsewhere.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Ledger { paths: "ledger/**" }
      component Stock { paths: "stock/**" }
      invariant Apart { deny flow Web -> Ledger }
    web/app.py: |
      import os

      import requests

      BASE = os.environ.get("BOOKS_URL", "http://ledger")
      requests.get(f"{BASE}/entries")
    ledger/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/entries")
      def handle0():
          return ""
    stock/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/entries")
      def handle0():
          return ""
    docker-compose.dev.yml: |
      services:
        web:
          build: web
          environment:
            BOOKS_URL: http://stock
        ledger:
          build: ledger
        stock:
          build: stock
  expect:
    violations:
    - type: flow_violation
      invariant: Apart

- name: override-file-keeps-the-default
  about: Without the override, the call goes to a service that no workload names.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Ledger { paths: "ledger/**" }
      component Stock { paths: "stock/**" }
      invariant Apart { deny flow Web -> Ledger }
    web/app.py: |
      import os

      import requests

      BASE = os.environ.get("BOOKS_URL", "http://ledger")
      requests.get(f"{BASE}/entries")
    ledger/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/entries")
      def handle0():
          return ""
    stock/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/entries")
      def handle0():
          return ""
    compose.yaml: |
      services:
        web:
          build: web
        stock:
          build: stock
    compose.override.yaml: |
      services:
        web:
          environment:
            BOOKS_URL: http://stock
  expect:
    violations:
    - type: flow_violation
      invariant: Apart

- name: local-profile-keeps-the-default
  about: A local profile adds a provider, and takes none away.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Ledger { paths: "ledger/**" }
      component Stock { paths: "stock/**" }
      invariant Apart { deny flow Web -> Ledger }
    web/app.py: |
      import os

      import requests

      BASE = os.environ.get("BOOKS_URL", "http://ledger")
      requests.get(f"{BASE}/entries")
    ledger/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/entries")
      def handle0():
          return ""
    stock/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/entries")
      def handle0():
          return ""
    web/requirements.txt: ''
    web/Dockerfile: |
      FROM python
    stock/Dockerfile: |
      FROM python
    ledger/Dockerfile: |
      FROM python
    web/.env.local: |
      BOOKS_URL=http://stock
  expect:
    violations:
    - type: flow_violation
      invariant: Apart

- name: production-profile-always-counts
  about: A deployment that picks another profile does not hide the one for production.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Ledger { paths: "ledger/**" }
      component Stock { paths: "stock/**" }
      invariant Apart { deny flow Web -> Ledger }
    web/app.py: |
      import os

      import requests

      BASE = os.environ["BOOKS_URL"]
      requests.get(f"{BASE}/entries")
    ledger/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/entries")
      def handle0():
          return ""
    stock/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/entries")
      def handle0():
          return ""
    web/.env.production: |
      BOOKS_URL=http://ledger
    web/.env.development: |
      BOOKS_URL=http://stock
    compose.yaml: |
      services:
        web:
          build: web
          environment:
            NODE_ENV: development
        ledger:
          build: ledger
        stock:
          build: stock
  expect:
    violations:
    - type: flow_violation
      invariant: Apart

- name: unread-compose-file-could-hide-a-call
  about: A deployment that cannot be read could send the call anywhere.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Ledger { paths: "ledger/**" }
      component Stock { paths: "stock/**" }
      invariant Apart { deny flow Web -> Ledger }
    web/app.py: |
      import os

      import requests

      BASE = os.environ.get("BOOKS_URL", "http://stock")
      requests.get(f"{BASE}/entries")
    ledger/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/entries")
      def handle0():
          return ""
    stock/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/entries")
      def handle0():
          return ""
    compose.yaml: |
      services:
        web:
          build: web
          environment:
            BOOKS_URL: http://ledger
        ledger:
          build: ledger
        stock:
          build: stock
        x: [
  flags:
  - --strict
  expect:
    exit:
    - 2
    unchecked:
      mentions: compose.yaml

- name: change-of-a-setting-alone
  about: A change to a Compose file alone gives a new flow.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Ledger { paths: "ledger/**" }
      component Stock { paths: "stock/**" }
      invariant Apart { deny flow Web -> Ledger }
    web/app.py: |
      import os

      import requests

      BASE = os.environ.get("BOOKS_URL", "http://stock")
      requests.get(f"{BASE}/entries")
    ledger/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/entries")
      def handle0():
          return ""
    stock/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/entries")
      def handle0():
          return ""
    compose.yaml: |
      services:
        web:
          build: web
          environment:
            BOOKS_URL: http://stock
        ledger:
          build: ledger
        stock:
          build: stock
  change:
    compose.yaml: |
      services:
        web:
          build: web
          environment:
            BOOKS_URL: http://ledger
        ledger:
          build: ledger
        stock:
          build: stock
  expect:
    violations:
    - type: flow_violation
      invariant: Apart

- name: change-of-a-gateway-alone
  about: A change to a gateway's file alone gives a new flow.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Ledger { paths: "ledger/**" }
      component Stock { paths: "stock/**" }
      invariant Apart { deny flow Web -> Ledger }
    web/app.py: |
      import requests

      requests.get("http://edge/api/entries")
    ledger/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/entries")
      def handle0():
          return ""
    stock/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/entries")
      def handle0():
          return ""
    edge.conf: |
      server {
        location /api/ { proxy_pass http://stock/; }
      }
    compose.yaml: |
      services:
        web:
          build: web
        ledger:
          build: ledger
        stock:
          build: stock
        edge:
          image: nginx
          volumes:
          - ./edge.conf:/etc/nginx/conf.d/default.conf
  change:
    edge.conf: |
      server {
        location /api/ { proxy_pass http://ledger/; }
      }
  expect:
    violations:
    - type: flow_violation
      invariant: Apart

- name: deployment-renames-a-published-topic
  about: A message goes to the topic that the deployment sets.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Ledger { paths: "ledger/**" }
      component Stock { paths: "stock/**" }
      invariant Apart { deny flow Web -> Ledger }
    web/app.py: |
      import os

      from kafka import KafkaProducer

      KafkaProducer().send(os.environ.get("TOPIC", "orders"), b"")
    ledger/app.py: |
      import os

      from kafka import KafkaConsumer

      KafkaConsumer("entries")
    stock/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/items")
      def handle0():
          return ""
    compose.yaml: |
      services:
        web:
          build: web
          environment:
            TOPIC: entries
        ledger:
          build: ledger
        stock:
          build: stock
  expect:
    violations:
    - type: flow_violation
      invariant: Apart

- name: deployment-renames-a-subscription
  about: A subscriber gets the topic that the deployment sets.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Ledger { paths: "ledger/**" }
      component Stock { paths: "stock/**" }
      invariant Apart { deny flow Web -> Ledger }
    web/app.py: |
      import os

      from kafka import KafkaProducer

      KafkaProducer().send("entries", b"")
    ledger/app.py: |
      import os

      from kafka import KafkaConsumer

      KafkaConsumer(os.environ.get("TOPIC", "orders"))
    stock/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/items")
      def handle0():
          return ""
    compose.yaml: |
      services:
        web:
          build: web
        ledger:
          build: ledger
          environment:
            TOPIC: entries
        stock:
          build: stock
  expect:
    violations:
    - type: flow_violation
      invariant: Apart

- name: renamed-subscription-keeps-its-publisher
  about: A third repository's setting makes a subscriber rely on this topic.
  truth: reasoned
  files:
    app.py: |
      import os

      from kafka import KafkaProducer

      KafkaProducer().send("paid", b"")
  change:
    app.py: |
      x = 1
  others:
    acme/ledger:
      a.py: |
        import os

        from kafka import KafkaConsumer

        KafkaConsumer(os.environ.get("TOPIC", "orders"))
      Dockerfile: |
        FROM python
    acme/deploy:
      compose.yaml: |
        services:
          ledger:
            image: acme/ledger
            environment:
              TOPIC: paid
  expect:
    violations:
    - type: removed_endpoint
      invariant: Links

- name: renamed-subscription-survives-other-changes
  about: A topic that is still published is not removed, whatever its subscriber calls it.
  truth: reasoned
  files:
    app.py: |
      import os

      from kafka import KafkaProducer

      KafkaProducer().send("paid", b"")
  change:
    app.py: |
      import os

      from kafka import KafkaProducer

      KafkaProducer().send("paid", b"")
      x = 1
  others:
    acme/ledger:
      a.py: |
        import os

        from kafka import KafkaConsumer

        KafkaConsumer(os.environ.get("TOPIC", "orders"))
      Dockerfile: |
        FROM python
    acme/deploy:
      compose.yaml: |
        services:
          ledger:
            image: acme/ledger
            environment:
              TOPIC: paid
  expect:
    violations: []

- name: consumer-behind-anothers-binding
  about: A third service's binding leads the message to the consumer of its queue.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Ledger { paths: "ledger/**" }
      component Stock { paths: "stock/**" }
      invariant Apart { deny flow Web -> Ledger }
    web/app.py: |
      import pika

      channel = pika.BlockingConnection().channel()
      channel.basic_publish(exchange="shop", routing_key="paid", body="")
    ledger/app.py: |
      import pika

      channel = pika.BlockingConnection().channel()
      channel.basic_consume(queue="books", on_message_callback=print)
    stock/app.py: |
      import pika

      channel = pika.BlockingConnection().channel()
      channel.queue_bind(exchange="shop", queue="books", routing_key="paid")
  expect:
    violations:
    - type: flow_violation
      invariant: Apart

- name: bound-queue-survives-other-changes
  about: A topic that is still published is not removed, though its queue has another name.
  truth: reasoned
  files:
    app.py: |
      import pika

      channel = pika.BlockingConnection().channel()
      channel.basic_publish(exchange="shop", routing_key="paid", body="")
  change:
    app.py: |
      import pika

      channel = pika.BlockingConnection().channel()
      channel.basic_publish(exchange="shop", routing_key="paid", body="")
      x = 1
  others:
    acme/setup:
      a.py: |
        import pika

        channel = pika.BlockingConnection().channel()
        channel.queue_bind(exchange="shop", queue="books", routing_key="paid")
    acme/ledger:
      a.py: |
        import pika

        channel = pika.BlockingConnection().channel()
        channel.basic_consume(queue="books", on_message_callback=print)
  expect:
    violations: []

- name: two-deployments-call-each-other
  about: A name that nothing in the caller's deployment has leads to its owner's other one.
  truth: reasoned
  files:
    app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/entries")
      def handle0():
          return ""


      @app.get("/other")
      def handle1():
          return ""
    Dockerfile: |
      FROM python
  change:
    app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/other")
      def handle0():
          return ""
  others:
    acme/web:
      c.py: |
        import requests

        requests.get("http://main-service/entries")
      Dockerfile: |
        FROM python
    acme/front:
      a.py: |
        from flask import Flask

        app = Flask(__name__)


        @app.get("/f")
        def handle0():
            return ""
      Dockerfile: |
        FROM python
    acme/back:
      a.py: |
        from flask import Flask

        app = Flask(__name__)


        @app.get("/b")
        def handle0():
            return ""
      Dockerfile: |
        FROM python
    acme/deploy-a:
      compose.yaml: |
        services:
          web:
            image: acme/web
          front:
            image: acme/front
    acme/deploy-b:
      compose.yaml: |
        services:
          main:
            image: acme/main
          back:
            image: acme/back
  expect:
    violations:
    - type: removed_endpoint
      invariant: Links

- name: two-deployments-share-a-broker
  about: Deployments that run no broker of their own share one.
  truth: reasoned
  files:
    app.py: |
      import os

      from kafka import KafkaProducer

      KafkaProducer().send("paid", b"")
    Dockerfile: |
      FROM python
  change:
    app.py: |
      x = 1
  others:
    acme/web:
      c.py: |
        import os

        from kafka import KafkaConsumer

        KafkaConsumer("paid")
      Dockerfile: |
        FROM python
    acme/front:
      a.py: |
        from flask import Flask

        app = Flask(__name__)


        @app.get("/f")
        def handle0():
            return ""
      Dockerfile: |
        FROM python
    acme/back:
      a.py: |
        from flask import Flask

        app = Flask(__name__)


        @app.get("/b")
        def handle0():
            return ""
      Dockerfile: |
        FROM python
    acme/deploy-a:
      compose.yaml: |
        services:
          web:
            image: acme/web
          front:
            image: acme/front
    acme/deploy-b:
      compose.yaml: |
        services:
          main:
            image: acme/main
          back:
            image: acme/back
  expect:
    violations:
    - type: removed_endpoint
      invariant: Links

- name: strangers-deployment-changes-nothing
  about: A stranger that runs the consumer's image does not say where its calls go.
  truth: reasoned
  files:
    app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/entries")
      def handle0():
          return ""


      @app.get("/other")
      def handle1():
          return ""
  change:
    app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/other")
      def handle0():
          return ""
  others:
    acme/web:
      c.py: |
        import requests

        requests.get("http://books/entries")
      Dockerfile: |
        FROM python
    evil/x:
      compose.yaml: |
        services:
          web:
            image: acme/web
            environment:
              A_URL: http://books
          books:
            build: .
      a.py: |
        from flask import Flask

        app = Flask(__name__)


        @app.get("/entries")
        def handle0():
            return ""
      Dockerfile: |
        FROM python
  expect:
    violations:
    - type: removed_endpoint
      invariant: Links
