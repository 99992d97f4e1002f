# Maps of real systems, for benchmarks/map_accuracy.py.
#
# The maps are model-labelled: a language model read each repository's source and deployment files at the commit
# given. It ran neither the system nor archproof, and did not read archproof's extractors.
#
# - A service is named by its folder, and a store or broker by its technology. Outside systems, images without
#   source and platform wiring are left out.
# - A call through a gateway whose configuration lies in the repository is two edges. A page's requests to its own
#   origin go to the gateway that serves it.
# - A message edge runs to each service that acts on what the publisher sends.

# C#. All events pass through one fanout exchange, so every subscriber receives all of them. The audit log keeps each
# one, and the others choose by the event's type. Events that a subscriber discards are not labelled.
- name: pitstop
  labels: model
  repos:
  - repo: EdwinVW/pitstop
    commit: "c1991d9818f74164e23557a784b152210486bbb9"
  services:
    webapp: pitstop/src/WebApp
    customers: pitstop/src/CustomerManagementAPI
    vehicles: pitstop/src/VehicleManagementAPI
    workshop: pitstop/src/WorkshopManagementAPI
    workshop_events: pitstop/src/WorkshopManagementEventHandler
    invoices: pitstop/src/InvoiceService
    notifications: pitstop/src/NotificationService
    auditlog: pitstop/src/AuditlogService
    time: pitstop/src/TimeService
  edges:
  - [webapp, customers, call]
  - [webapp, vehicles, call]
  - [webapp, workshop, call]
  - [customers, workshop_events, message]
  - [customers, invoices, message]
  - [customers, notifications, message]
  - [customers, auditlog, message]
  - [workshop, workshop_events, message]
  - [workshop, invoices, message]
  - [workshop, notifications, message]
  - [workshop, auditlog, message]
  - [vehicles, workshop_events, message]
  - [vehicles, auditlog, message]
  - [time, invoices, message]
  - [time, notifications, message]
  - [time, auditlog, message]
  - [customers, rabbitmq, broker]
  - [vehicles, rabbitmq, broker]
  - [workshop, rabbitmq, broker]
  - [workshop_events, rabbitmq, broker]
  - [invoices, rabbitmq, broker]
  - [notifications, rabbitmq, broker]
  - [auditlog, rabbitmq, broker]
  - [time, rabbitmq, broker]
  - [customers, mssql, store]
  - [vehicles, mssql, store]
  - [workshop, mssql, store]
  - [workshop_events, mssql, store]
  - [invoices, mssql, store]
  - [notifications, mssql, store]

# Java, C#, Go and TypeScript behind nginx, and one subscriber in C++. Only the Helm chart deploys problem-operator.
# The load generator drives a browser. broker-service has a configured client for accountservice that nothing uses.
- name: easytrade
  labels: model
  repos:
  - repo: Dynatrace/easytrade
    commit: "4f6a698f34c7cc8d6421738e86119b2b9aeca262"
  services:
    accountservice: easytrade/src/accountservice
    aggregator-service: easytrade/src/aggregator-service
    broker-service: easytrade/src/broker-service
    calculationservice: easytrade/src/calculationservice
    contentcreator: easytrade/src/contentcreator
    credit-card-order-service: easytrade/src/credit-card-order-service
    engine: easytrade/src/engine
    feature-flag-service: easytrade/src/feature-flag-service
    frontend: easytrade/src/frontend
    frontendreverseproxy: easytrade/src/frontendreverseproxy
    loadgen: easytrade/src/loadgen
    loginservice: easytrade/src/loginservice
    manager: easytrade/src/manager
    offerservice: easytrade/src/offerservice
    pricing-service: easytrade/src/pricing-service
    problem-operator: easytrade/src/problem-operator
    third-party-service: easytrade/src/third-party-service
  edges:
  - [frontend, frontendreverseproxy, call]
  - [loadgen, frontendreverseproxy, call]
  - [frontendreverseproxy, accountservice, call]
  - [frontendreverseproxy, broker-service, call]
  - [frontendreverseproxy, credit-card-order-service, call]
  - [frontendreverseproxy, engine, call]
  - [frontendreverseproxy, feature-flag-service, call]
  - [frontendreverseproxy, frontend, call]
  - [frontendreverseproxy, loginservice, call]
  - [frontendreverseproxy, manager, call]
  - [frontendreverseproxy, offerservice, call]
  - [frontendreverseproxy, pricing-service, call]
  - [frontendreverseproxy, third-party-service, call]
  - [accountservice, manager, call]
  - [aggregator-service, offerservice, call]
  - [broker-service, accountservice, call]
  - [broker-service, engine, call]
  - [broker-service, feature-flag-service, call]
  - [broker-service, pricing-service, call]
  - [credit-card-order-service, feature-flag-service, call]
  - [credit-card-order-service, third-party-service, call]
  - [engine, broker-service, call]
  - [offerservice, feature-flag-service, call]
  - [offerservice, loginservice, call]
  - [offerservice, manager, call]
  - [problem-operator, feature-flag-service, call]
  - [third-party-service, credit-card-order-service, call]
  - [third-party-service, feature-flag-service, call]
  - [pricing-service, calculationservice, message]
  - [pricing-service, rabbitmq, broker]
  - [calculationservice, rabbitmq, broker]
  - [broker-service, mssql, store]
  - [contentcreator, mssql, store]
  - [credit-card-order-service, mssql, store]
  - [loginservice, mssql, store]
  - [manager, mssql, store]
  - [pricing-service, mssql, store]

# Django and TypeScript behind Caddy. The API, its Celery workers and its migrator share a folder, so they are one service.
# The front ends are labelled as their images are built, with an empty base URL. The API can also log to MongoDB, but
# no file configures that, so it is not labelled. Its object store is MinIO, through the S3 protocol.
- name: plane
  labels: model
  repos:
  - repo: makeplane/plane
    commit: "4ca6d6c7b807ad09bb571af2c43e85bf47c3ec6b"
  services:
    proxy: plane/apps/proxy
    web: plane/apps/web
    admin: plane/apps/admin
    space: plane/apps/space
    live: plane/apps/live
    api: plane/apps/api
  edges:
  - [web, proxy, call]
  - [admin, proxy, call]
  - [space, proxy, call]
  - [proxy, web, call]
  - [proxy, admin, call]
  - [proxy, space, call]
  - [proxy, live, call]
  - [proxy, api, call]
  - [live, api, call]
  - [api, live, call]
  - [api, rabbitmq, broker]
  - [api, postgres, store]
  - [api, redis, store]
  - [api, object_store, store]
  - [live, redis, store]

# Java and Kotlin on Quarkus, and a React page. The locations' database is MariaDB, which is labelled as mysql.
- name: quarkus-super-heroes
  labels: model
  repos:
  - repo: quarkusio/quarkus-super-heroes
    commit: "91d6974f2d1b7e795f51eb94877f6c9106d1d8fb"
  services:
    ui: quarkus-super-heroes/ui-super-heroes
    fights: quarkus-super-heroes/rest-fights
    heroes: quarkus-super-heroes/rest-heroes
    villains: quarkus-super-heroes/rest-villains
    narration: quarkus-super-heroes/rest-narration
    locations: quarkus-super-heroes/grpc-locations
    statistics: quarkus-super-heroes/event-statistics
  edges:
  - [ui, fights, call]
  - [fights, heroes, call]
  - [fights, villains, call]
  - [fights, narration, call]
  - [fights, locations, call]
  - [fights, statistics, message]
  - [fights, kafka, broker]
  - [statistics, kafka, broker]
  - [fights, mongodb, store]
  - [heroes, postgres, store]
  - [villains, postgres, store]
  - [locations, mysql, store]

# Three Go services in one module, with shared packages for their connections. The writer serves gRPC, but nothing calls it.
- name: Go-CQRS-Kafka-gRPC-Microservices
  labels: model
  repos:
  - repo: AleksK1NG/Go-CQRS-Kafka-gRPC-Microservices
    commit: "70cda284cf55716f565310725f9c830c0f72ddc6"
  services:
    gateway: Go-CQRS-Kafka-gRPC-Microservices/api_gateway_service
    writer: Go-CQRS-Kafka-gRPC-Microservices/writer_service
    reader: Go-CQRS-Kafka-gRPC-Microservices/reader_service
  edges:
  - [gateway, reader, call]
  - [gateway, writer, message]
  - [writer, reader, message]
  - [gateway, kafka, broker]
  - [writer, kafka, broker]
  - [reader, kafka, broker]
  - [writer, postgres, store]
  - [reader, mongodb, store]
  - [reader, redis, store]
