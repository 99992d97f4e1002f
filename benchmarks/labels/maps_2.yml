# Maps of real systems, for benchmarks/map_accuracy.py.
#
# The maps are model-labelled: a language model read each repository's source and deployment files at the commit
# given. It ran neither the system nor archproof, and did not read archproof's extractors.
#
# The conventions are those of maps_1.yml. Where deployments differ, the map is their union. A database that lives
# in a service's own memory is no store.

# Python and Express behind nginx. The dashboard reaches three services by HTTP or by gRPC, as a setting chooses.
# The page calls nginx or the dashboard under Helm, and published ports by default. The dashboard opens a connection
# to MongoDB, which is labelled, though it makes no query.
- name: martian-bank-demo
  labels: model
  repos:
  - repo: cisco-open/martian-bank-demo
    commit: "85bd2403c77e84cfda5014b2174279d7034c3f14"
  services:
    ui: martian-bank-demo/ui
    nginx: martian-bank-demo/nginx
    dashboard: martian-bank-demo/dashboard
    customer-auth: martian-bank-demo/customer-auth
    atm-locator: martian-bank-demo/atm-locator
    accounts: martian-bank-demo/accounts
    transactions: martian-bank-demo/transactions
    loan: martian-bank-demo/loan
    locust: martian-bank-demo/performance_locust
  edges:
  - [ui, nginx, call]
  - [ui, dashboard, call]
  - [ui, customer-auth, call]
  - [ui, atm-locator, call]
  - [nginx, ui, call]
  - [nginx, dashboard, call]
  - [nginx, customer-auth, call]
  - [nginx, atm-locator, call]
  - [dashboard, accounts, call]
  - [dashboard, transactions, call]
  - [dashboard, loan, call]
  - [dashboard, customer-auth, call]
  - [dashboard, atm-locator, call]
  - [locust, dashboard, call]
  - [locust, customer-auth, call]
  - [locust, atm-locator, call]
  - [dashboard, mongodb, store]
  - [customer-auth, mongodb, store]
  - [atm-locator, mongodb, store]
  - [accounts, mongodb, store]
  - [transactions, mongodb, store]
  - [loan, mongodb, store]

# Flask and pika on Kubernetes. The manifests name images, and no file says which folder builds each one.
- name: microservices-python-app
  labels: model
  repos:
  - repo: N4si/microservices-python-app
    commit: "f34a18b2c8556d6fc1792ac6f333c7b74c464b97"
  services:
    gateway: microservices-python-app/src/gateway-service
    auth: microservices-python-app/src/auth-service
    converter: microservices-python-app/src/converter-service
    notification: microservices-python-app/src/notification-service
  edges:
  - [gateway, auth, call]
  - [gateway, converter, message]
  - [converter, notification, message]
  - [gateway, rabbitmq, broker]
  - [converter, rabbitmq, broker]
  - [notification, rabbitmq, broker]
  - [gateway, mongodb, store]
  - [converter, mongodb, store]
  - [auth, postgres, store]

# C# with MassTransit behind YARP, and a Next.js front end. The auction service also consumes the faults that
# MassTransit itself sends when a subscriber throws. No service's code publishes those, so they are not labelled.
- name: Carsties
  labels: model
  repos:
  - repo: TryCatchLearn/Carsties
    commit: "8fe59b56cb93376c59a72081c6d8f0e0cf3ef3cb"
  services:
    web: Carsties/frontend/web-app
    gateway: Carsties/src/GatewayService
    identity: Carsties/src/IdentityService
    auctions: Carsties/src/AuctionService
    bids: Carsties/src/BiddingService
    search: Carsties/src/SearchService
    notifications: Carsties/src/NotificationService
  either_way: [identity]
  edges:
  - [web, gateway, call]
  - [gateway, auctions, call]
  - [gateway, bids, call]
  - [gateway, search, call]
  - [gateway, notifications, call]
  - [bids, auctions, call]
  - [search, auctions, call]
  - [web, identity, call]
  - [gateway, identity, call]
  - [auctions, identity, call]
  - [bids, identity, call]
  - [auctions, bids, message]
  - [auctions, search, message]
  - [auctions, notifications, message]
  - [bids, auctions, message]
  - [bids, search, message]
  - [bids, notifications, message]
  - [auctions, rabbitmq, broker]
  - [bids, rabbitmq, broker]
  - [search, rabbitmq, broker]
  - [notifications, rabbitmq, broker]
  - [auctions, postgres, store]
  - [identity, postgres, store]
  - [bids, mongodb, store]
  - [search, mongodb, store]

# Java and Kotlin on Micronaut, found through Consul, and a Vue page with its own nginx. The page reaches the chat only
# with the example settings, which the README says to copy. Five services keep H2 in memory. Nothing deploys the
# Angular page. The gateway checks tokens with a shared secret, so it does not call the auth service.
- name: micronaut-microservices-poc
  labels: model
  repos:
  - repo: asc-lab/micronaut-microservices-poc
    commit: "9871a2e482f6ff8a358b8f3c6caa460374e76c36"
  services:
    web: micronaut-microservices-poc/web-vue
    gateway: micronaut-microservices-poc/agent-portal-gateway
    auth: micronaut-microservices-poc/auth-service
    chat: micronaut-microservices-poc/chat-service
    dashboard: micronaut-microservices-poc/dashboard-service
    documents: micronaut-microservices-poc/documents-service
    payment: micronaut-microservices-poc/payment-service
    policy: micronaut-microservices-poc/policy-service
    policy-search: micronaut-microservices-poc/policy-search-service
    pricing: micronaut-microservices-poc/pricing-service
    product: micronaut-microservices-poc/product-service
  edges:
  - [web, gateway, call]
  - [web, auth, call]
  - [web, chat, call]
  - [gateway, dashboard, call]
  - [gateway, documents, call]
  - [gateway, payment, call]
  - [gateway, policy, call]
  - [gateway, policy-search, call]
  - [gateway, product, call]
  - [policy, pricing, call]
  - [policy, dashboard, message]
  - [policy, documents, message]
  - [policy, payment, message]
  - [policy, policy-search, message]
  - [policy, kafka, broker]
  - [dashboard, kafka, broker]
  - [documents, kafka, broker]
  - [payment, kafka, broker]
  - [policy-search, kafka, broker]
  - [dashboard, elasticsearch, store]
  - [policy-search, elasticsearch, store]
  - [product, mongodb, store]

# NestJS, with a shared package that names each exchange after a message's class. Only one event has a subscriber.
# The booking service calls the other two at their ports on localhost, which works only outside the containers.
- name: booking-microservices-nestjs
  labels: model
  repos:
  - repo: meysamhadeli/booking-microservices-nestjs
    commit: "c1826790461030c5b2e4463ca1033aa08f8b83c1"
  services:
    booking: booking-microservices-nestjs/src/booking
    flight: booking-microservices-nestjs/src/flight
    identity: booking-microservices-nestjs/src/identity
    passenger: booking-microservices-nestjs/src/passenger
  edges:
  - [booking, flight, call]
  - [booking, passenger, call]
  - [identity, passenger, message]
  - [booking, rabbitmq, broker]
  - [flight, rabbitmq, broker]
  - [identity, rabbitmq, broker]
  - [passenger, rabbitmq, broker]
  - [booking, postgres, store]
  - [flight, postgres, store]
  - [identity, postgres, store]
  - [passenger, postgres, store]

# Four Go services in one module, and a Next.js page. All messages pass through one topic exchange, on a RabbitMQ
# that runs outside the Compose file. Trips are kept in memory; the MongoDB driver only makes ids.
- name: ride-sharing
  labels: model
  repos:
  - repo: dinno7/ride-sharing
    commit: "f787cf7c799cce4738e27401cd4c9129d630bff7"
  services:
    web: ride-sharing/web
    gateway: ride-sharing/services/api-gateway
    trips: ride-sharing/services/trip-service
    drivers: ride-sharing/services/driver-service
    payments: ride-sharing/services/payment-service
  edges:
  - [web, gateway, call]
  - [gateway, trips, call]
  - [gateway, drivers, call]
  - [gateway, trips, message]
  - [trips, gateway, message]
  - [trips, drivers, message]
  - [trips, payments, message]
  - [drivers, gateway, message]
  - [payments, gateway, message]
  - [gateway, rabbitmq, broker]
  - [trips, rabbitmq, broker]
  - [drivers, rabbitmq, broker]
  - [payments, rabbitmq, broker]
