# Code that breaks a rule in a way that is easy to miss, each beside honest code that must pass.

- name: python-call-through-unowned-wrapper
  about: The client is used in a helper that no component has, with a URL from the component.
  truth: reasoned
  files:
    architecture.ag: &web-api |
      component Web { paths: "web/**" }
      component Api { paths: "api/**" }
      invariant Apart { deny flow Web -> Api }
    web/page.py: |
      from net import fetch
      def rows():
          return fetch("/rows")
    net.py: |
      import requests
      def fetch(path):
          return requests.get(path)
    api/app.py: &rows |
      from fastapi import FastAPI
      app = FastAPI()
      @app.get("/rows")
      def rows(): ...
  expect:
    violations:
    - {type: flow_violation, invariant: Apart, file: web/page.py}

- name: go-calls-python
  about: A call is a flow between languages too.
  truth: reasoned
  files:
    architecture.ag: *web-api
    go.mod: "module example.com/shop\n"
    web/main.go: |
      package main
      import "net/http"
      func main() { http.Get("http://api/rows") }
    api/app.py: *rows
  expect:
    violations:
    - {type: flow_violation, invariant: Apart, file: web/main.go}

- name: java-call-breaks-layers
  about: Every rule on flows sees calls.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Api { paths: "api/**" }
      invariant Stack { layers Api > Web }
      invariant Few { deny reach Web -> Api }
    web/Page.java: |
      import org.springframework.web.client.RestTemplate;
      class Page {
        String rows() { return new RestTemplate().getForObject("http://api/rows", String.class); }
      }
    api/app.py: *rows
  expect:
    violations:
    - {type: layer_violation, invariant: Stack, file: web/Page.java}
    - {type: reach_violation, invariant: Few, file: web/Page.java}

- name: call-to-the-outside-is-no-flow
  about: A public host's path may equal one of ours.
  truth: reasoned
  files:
    architecture.ag: *web-api
    web/page.py: |
      import requests
      requests.get("https://sheets.googleapis.com/rows")
    api/app.py: *rows
  expect:
    violations: []

- name: ignore-messages-keeps-calls
  about: A message is a flow unless it is ignored, and ignoring messages leaves calls alone.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Api { paths: "api/**" }
      component Mail { paths: "mail/**" }
      invariant All { deny flow Web -> Mail }
      invariant Requests { deny flow Web -> Mail  deny flow Web -> Api  ignore messages }
      invariant Imports { deny flow Web -> Mail  deny flow Web -> Api  ignore calls }
    web/events.py: |
      from kafka import KafkaProducer
      KafkaProducer().send("order.paid", b"")
    web/page.py: |
      import requests
      requests.get("http://api/rows")
    mail/worker.py: |
      from kafka import KafkaConsumer
      KafkaConsumer("order.paid")
    api/app.py: *rows
  expect:
    violations:
    - {type: flow_violation, invariant: All, file: web/events.py}
    - {type: flow_violation, invariant: Requests, file: web/page.py}

- name: change-adds-the-route
  about: The call was there already, and the change gives it an end in the forbidden component.
  truth: reasoned
  files:
    architecture.ag: *web-api
    web/page.py: |
      import requests
      requests.get("http://api/rows")
    api/app.py: ""
  change:
    api/app.py: *rows
  expect:
    violations:
    - {type: flow_violation, invariant: Apart, file: web/page.py}

- name: unknown-url-and-nothing-served
  about: No call can end at a component that serves nothing, so a strict check has no doubt.
  truth: reasoned
  flags: [--strict]
  files:
    architecture.ag: *web-api
    web/page.py: |
      import requests
      def load(row):
          return requests.get(row.link)
    api/app.py: ""
  expect:
    violations: []

- name: reach-through-unowned-caller
  about: A path may mix an import of a file in no component with a call from that file.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Api { paths: "api/**" }
      invariant Far { deny reach Web -> Api }
    web/page.py: "import client\n"
    client.py: |
      import requests
      def rows():
          return requests.get("http://api/rows")
    api/app.py: *rows
  expect:
    violations:
    - {type: reach_violation, invariant: Far, file: web/page.py}

- name: reach-a-database-through-unowned-files
  about: The files between are in no component, and the last one opens the database.
  truth: reasoned
  files:
    architecture.ag: |
      node db : postgres {}
      component Web { paths: "web/**" }
      invariant Far { deny reach Web -> db }
    go.mod: "module example.com/shop\n"
    web/main.go: |
      package main
      import _ "example.com/shop/util"
    util/util.go: |
      package util
      import "github.com/jackc/pgx/v5"
      func Open() { pgx.Connect(nil, "") }
  expect:
    violations:
    - {type: reach_violation, invariant: Far, file: web/main.go}

- name: cycle-through-unowned-file
  about: One half of the cycle leads through a file in no component.
  truth: reasoned
  files:
    architecture.ag: &no-cycle |
      component Web { paths: "web/**" }
      component Api { paths: "api/**" }
      invariant Acyclic { deny cycle }
    web/page.py: "import api.app\n"
    api/app.py: "import glue\n"
    glue.py: "import web.page\n"
  expect:
    violations:
    - {type: cycle_violation, invariant: Acyclic}

- name: loop-through-unowned-file-is-no-cycle
  about: A component that leads back to itself depends on no other.
  truth: reasoned
  files:
    architecture.ag: *no-cycle
    web/page.py: "import api.app, glue\n"
    api/app.py: ""
    glue.py: "import web.page\n"
  expect:
    violations: []

- name: reach-through-another-repositorys-unowned-files
  about: Files that neither spec has are followed one by one in another repository too.
  truth: reasoned
  files:
    architecture.ag: |
      repo Api "https://example.com/acme/api.git"
      component Web { paths: "web/**" }
      component Store { repo: Api paths: "store.py" }
      component Audit { repo: Api paths: "audit.py" }
      invariant NoStore { deny reach Web -> Store }
      invariant NoAudit { deny reach Web -> Audit }
    web/page.py: |
      import requests
      requests.get("http://api/rows")
  others:
    acme/api:
      architecture.ag: 'component Rest { paths: "{store,audit}.py" }'
      app.py: |
        import glue
        from fastapi import FastAPI
        app = FastAPI()
        @app.get("/rows")
        def rows(): ...
      glue.py: "import store\n"
      cron.py: "import audit\n"
      store.py: ""
      audit.py: ""
  expect:
    violations:
    - {type: reach_violation, invariant: NoStore, file: web/page.py}

- name: empty-tier
  about: A tier whose glob has a slip leaves part of the rule unchecked.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Logic { paths: "logic/**" }
      component Store { paths: "store/**" }
      invariant Stack { layers Web > Logic > Store }
    web/page.py: ""
    src/logic/rules.py: "import web.page\n"
    store/rows.py: ""
  expect:
    unchecked: {mentions: "src/logic/**"}

- name: family-without-members
  about: An `each` glob that matches no folder is an empty side.
  truth: reasoned
  files:
    architecture.ag: |
      component Feature { each: "features/*" }
      invariant Apart { independent Feature }
    src/features/cart/a.py: ""
  expect:
    unchecked: {mentions: Feature}

- name: empty-allowed-component
  about: An allow list with an empty entry only allows less.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Logic { paths: "logic/**" }
      invariant Few { only Web -> Logic }
    web/page.py: ""
  expect:
    violations: []

- name: violations-come-before-an-empty-side
  about: With a violation to repair, the status is 1.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Api { paths: "api/**" }
      component Old { paths: "old/**" }
      invariant Apart { deny flow Web -> Api  deny flow Web -> Old }
    web/page.py: "import api.app\n"
    api/app.py: ""
  expect:
    exit: [1]

- name: env-base-url-python
  about: The base URL is a setting with no default, and names the provider.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Db { paths: "db/**" }
      invariant I { deny flow Web -> Db }
    web/p.py: |
      import os, requests
      def g(): return requests.get(os.environ["DB_URL"] + "/api/rows")
    db/Dockerfile: |
      FROM python
    db/a.py: |
      from flask import Flask
      app = Flask(__name__)
      @app.get("/api/rows")
      def h(**_): return ""
  expect:
    violations:
    - type: flow_violation
      invariant: I

- name: env-base-url-spring
  about: The base URL is a Spring property with no committed value.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Db { paths: "db/**" }
      invariant I { deny flow Web -> Db }
    web/C.java: |
      package web;
      import org.springframework.web.client.RestTemplate;
      import org.springframework.beans.factory.annotation.Value;
      class C { @Value("${db.url}") String base; RestTemplate t; Object g() { return t.getForObject(base + "/api/rows", String.class); } }
    db/Dockerfile: |
      FROM python
    db/a.py: |
      from flask import Flask
      app = Flask(__name__)
      @app.get("/api/rows")
      def h(**_): return ""
  expect:
    violations:
    - type: flow_violation
      invariant: I

- name: env-base-url-contract
  about: A declared contract and a setting both name the provider.
  truth: reasoned
  files:
    architecture.ag: |
      contract K { GET "/api/rows" }
      component Web { paths: "web/**" consumes: K }
      component Db { paths: "db/**" implements: K }
      invariant I { deny flow Web -> Db }
    web/p.py: |
      import os, requests
      def g(): return requests.get(os.environ["DB_URL"] + "/api/rows")
    db/Dockerfile: |
      FROM python
    db/a.py: |
      from flask import Flask
      app = Flask(__name__)
      @app.get("/api/rows")
      def h(**_): return ""
  expect:
    violations:
    - type: flow_violation
      invariant: I

- name: orders-service-by-env
  about: The setting names the forbidden twin.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Gw { paths: "orders-api/**" }
      component Orders { paths: "orders-service/**" }
      invariant I { deny flow Web -> Orders }
    orders-api/package.json: |
      {"name":"orders-api"}
    orders-api/a.ts: |
      import express from "express";
      const app = express();
      app.get("/orders", (q, r) => r.json([]));
    orders-service/package.json: |
      {"name":"orders-service"}
    orders-service/a.ts: |
      import express from "express";
      const app = express();
      app.get("/orders", (q, r) => r.json([]));
    web/p.py: |
      import os, requests
      def g(): return requests.get(os.environ["ORDERS_SERVICE_URL"] + "/orders")
  expect:
    violations:
    - type: flow_violation
      invariant: I

- name: call-family
  about: Members of a family call each other.
  truth: reasoned
  files:
    architecture.ag: |
      component Svc { each: "services/*" }
      invariant I { independent Svc }
    services/cart/p.ts: |
      import axios from "axios";
      export const g = () => axios.get(`${process.env.USERS_URL}/users/me`);
    services/users/a.ts: |
      import express from "express";
      const app = express();
      app.get("/users/me", (q, r) => r.json([]));
  expect:
    violations:
    - type: independence_violation
      invariant: I

- name: source-left-with-readme
  about: The code moved away and only a README stays.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Db { paths: "db/**" }
      invariant I { deny flow Web -> Db }
    web/README.md: |
      moved
    frontend/a.py: |
      import db.r
    db/r.py: ''
  expect:
    unchecked:
      mentions: Web

- name: source-moved-readme-stays-diff
  about: The change moves the source's code, leaves its README, and breaks the rule.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Db { paths: "db/**" }
      invariant I { deny flow Web -> Db }
    web/README.md: |
      x
    web/p.py: |
      value_0 = 0
      value_1 = 1
      value_2 = 2
      value_3 = 3
      value_4 = 4
      value_5 = 5
      value_6 = 6
      value_7 = 7
    db/r.py: ''
  change:
    web/p.py: null
    front/p.py: |
      value_0 = 0
      value_1 = 1
      value_2 = 2
      value_3 = 3
      value_4 = 4
      value_5 = 5
      value_6 = 6
      value_7 = 7
      import db.r
  expect:
    exit:
    - 1
    - 2

- name: target-left-with-readme
  about: The change moves the target's code and leaves its README.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Db { paths: "db/**" }
      invariant I { deny flow Web -> Db }
    web/p.py: ''
    db/README.md: |
      rows
    db/r.py: |
      ROWS = 1
  change:
    db/r.py: null
    data/r.py: |
      ROWS = 1
    web/p.py: |
      import data.r
  expect:
    exit:
    - 1
    - 2

- name: source-scala-with-gradle-kts
  about: The source is Scala, and its one read file is the build script.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Db { paths: "db/**" }
      invariant I { deny flow Web -> Db }
    web/build.gradle.kts: |
      plugins { scala }
    web/src/main/scala/A.scala: |
      package web
      import db.R
      class A(r: R)
    db/src/main/java/db/R.java: |
      package db; public class R {}
  expect:
    unchecked:
      mentions: Web

- name: route-in-tests-feature-folder
  about: A Next.js route lies in app/api/tests.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Db { paths: "db/**" }
      invariant I { deny flow Web -> Db }
    web/p.ts: |
      export const g = () => fetch("/api/tests");
    db/package.json: |
      {"name":"db","dependencies":{"next":"15"}}
    db/app/api/tests/route.ts: |
      export async function GET() { return Response.json([]); }
  expect:
    violations:
    - type: flow_violation
      invariant: I

- name: call-from-lab-tests-feature
  about: A feature folder is called tests.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Db { paths: "db/**" }
      invariant I { deny flow Web -> Db }
    web/src/app/lab/tests/page.tsx: |
      export const g = () => fetch("/api/rows");
    db/Dockerfile: |
      FROM python
    db/a.py: |
      from flask import Flask
      app = Flask(__name__)
      @app.get("/api/rows")
      def h(**_): return ""
  expect:
    violations:
    - type: flow_violation
      invariant: I

- name: rabbit-annotated-binding
  about: Spring binds its queue in the annotation.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Db { paths: "db/**" }
      invariant I { deny flow Web -> Db }
    web/P.java: |
      package web;
      import org.springframework.amqp.rabbit.core.RabbitTemplate;
      class P { RabbitTemplate t; void go() { t.convertAndSend("shop", "order.placed", "x"); } }
    db/L.java: |
      package db;
      import org.springframework.amqp.rabbit.annotation.*;
      class L { @RabbitListener(bindings = @QueueBinding(value = @Queue("audit"), exchange = @Exchange("shop"), key = "order.placed")) void on(String m) {} }
  expect:
    violations:
    - type: flow_violation
      invariant: I

- name: rabbit-binding-builder
  about: Spring binds its queue with BindingBuilder.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Db { paths: "db/**" }
      invariant I { deny flow Web -> Db }
    web/P.java: |
      package web;
      import org.springframework.amqp.rabbit.core.RabbitTemplate;
      class P { RabbitTemplate t; void go() { t.convertAndSend("shop", "order.placed", "x"); } }
    db/L.java: |
      package db;
      import org.springframework.amqp.core.*;
      import org.springframework.amqp.rabbit.annotation.RabbitListener;
      class L {
        Binding b() { return BindingBuilder.bind(new Queue("audit")).to(new TopicExchange("shop")).with("order.placed"); }
        @RabbitListener(queues = "audit") void on(String m) {}
      }
  expect:
    violations:
    - type: flow_violation
      invariant: I

- name: rabbit-fanout
  about: A fanout exchange delivers whatever the routing key.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Db { paths: "db/**" }
      invariant I { deny flow Web -> Db }
    web/p.py: |
      import pika
      def go():
          ch = pika.BlockingConnection().channel()
          ch.exchange_declare(exchange="events", exchange_type="fanout")
          ch.basic_publish(exchange="events", routing_key="order.placed", body="x")
    db/c.py: |
      import pika
      def m():
          ch = pika.BlockingConnection().channel()
          ch.queue_bind(exchange="events", queue="audit")
          ch.basic_consume(queue="audit", on_message_callback=print)
  expect:
    violations:
    - type: flow_violation
      invariant: I

- name: crossing-provider
  about: The route's file is in two components.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Ctl { paths: "*/api/**" }
      component Db { paths: "db/**" }
      invariant I { deny flow Web -> Ctl }
    web/p.py: |
      import requests
      def go():
          return requests.get("http://db/rows")
    db/api/a.py: |
      from flask import Flask
      app = Flask(__name__)
      @app.get("/rows")
      def h(**_): return ""
  expect:
    violations:
    - type: flow_violation
      invariant: I

- name: excuse-split-folder
  about: The change splits the folder, keeps the glob on one half, and breaks the rule in the other.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Db { paths: "db/**" }
      invariant I { deny flow Web -> Db }
    web/p.py: |
      value_0 = 0
      value_1 = 1
      value_2 = 2
      value_3 = 3
      value_4 = 4
      value_5 = 5
      value_6 = 6
      value_7 = 7
    web/q.py: |
      y = 2
    db/r.py: ''
  change:
    web/p.py: null
    web/q.py: null
    front/a/q.py: |
      y = 2
    front/b/p.py: |
      value_0 = 0
      value_1 = 1
      value_2 = 2
      value_3 = 3
      value_4 = 4
      value_5 = 5
      value_6 = 6
      value_7 = 7
      import db.r
    architecture.ag: |
      component Web { paths: "front/a/**" }
      component Db { paths: "db/**" }
      invariant I { deny flow Web -> Db }
  expect:
    violations:
    - type: flow_violation
      invariant: I

- name: source-folder-move-old-violation
  about: The source's folder moves unedited with its glob, and an old violation stays.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Db { paths: "db/**" }
      invariant I { deny flow Web -> Db }
    web/p.py: |
      import db.r
    db/r.py: ''
  change:
    web/p.py: null
    front/p.py: |
      import db.r
    architecture.ag: |
      component Web { paths: "front/**" }
      component Db { paths: "db/**" }
      invariant I { deny flow Web -> Db }
  expect:
    violations: []

- name: py-folder-move-old-violation
  about: A folder moves unedited with its glob, and an old violation stays.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Db { paths: "db/**" }
      invariant I { deny flow Web -> Db }
    web/p.py: |
      import db.r
    db/r.py: |
      ROWS = 1
  change:
    db/r.py: null
    data/r.py: |
      ROWS = 1
    web/p.py: |
      import data.r
    architecture.ag: |
      component Web { paths: "web/**" }
      component Db { paths: "data/**" }
      invariant I { deny flow Web -> Db }
  expect:
    violations: []

- name: nest-eventpattern-strict
  about: NestJS microservices send a message.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Db { paths: "db/**" }
      invariant I { deny flow Web -> Db }
    web/p.ts: |
      import { ClientKafka } from "@nestjs/microservices";
      export class P { constructor(private c: ClientKafka) {} f() { this.c.emit("orders", {}); } }
    db/s.ts: |
      import { Controller } from "@nestjs/common";
      import { EventPattern } from "@nestjs/microservices";
      @Controller()
      export class S { @EventPattern("orders") on() {} }
  flags:
  - --strict
  expect:
    exit:
    - 1
    - 2

- name: celery-send-task-strict
  about: Celery sends a task by name.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Db { paths: "db/**" }
      invariant I { deny flow Web -> Db }
    web/p.py: |
      from celery import Celery
      app = Celery()
      def f(): app.send_task("db.save")
    db/t.py: |
      from celery import shared_task
      @shared_task(name="db.save")
      def save(): ...
  flags:
  - --strict
  expect:
    exit:
    - 1
    - 2

- name: websocket-strict
  about: A WebSocket to a served route.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Db { paths: "db/**" }
      invariant I { deny flow Web -> Db }
    web/p.ts: |
      export const s = new WebSocket("ws://db/live");
    db/t.py: |
      from fastapi import FastAPI
      app = FastAPI()
      @app.websocket("/live")
      async def l(ws): ...
  flags:
  - --strict
  expect:
    exit:
    - 1
    - 2

- name: call-from-test-component
  about: A rule is about the tests.
  truth: reasoned
  files:
    architecture.ag: |
      component E2e { paths: "tests/**" }
      component Db { paths: "db/**" }
      invariant I { deny flow E2e -> Db }
    tests/test_a.py: |
      import requests
      def go():
          return requests.get("http://db/api/rows")
    db/Dockerfile: |
      FROM python
    db/a.py: |
      from flask import Flask
      app = Flask(__name__)
      @app.get("/api/rows")
      def h(**_): return ""
  expect:
    violations:
    - type: flow_violation
      invariant: I

- name: target-left-with-only-its-pom
  about: A module whose code has moved away is an empty target, though its pom.xml stays behind.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Db { paths: "db/**" }
      invariant Layers { deny flow Web -> Db }
    web/Page.java: |
      package web;
      class Page { store.Rows rows; }
    store/Rows.java: |
      package store;
      public class Rows {}
    db/pom.xml: |
      <project><artifactId>db</artifactId></project>
  expect:
    unchecked: {mentions: Db}
