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
