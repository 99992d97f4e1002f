# Nodes that are told apart by host and database, and the stores of the map.

- name: two-databases-of-one-type
  about: Each service reaches the node whose host its connection names, and no other.
  truth: reasoned
  files:
    architecture.ag: |
      node orders_db : postgres { host: "orders-db" }
      node users_db : postgres { host: "users-db" }
      component Orders { paths: "orders/**" }
      component Users { paths: "users/**" }
      invariant Own {
        deny flow Orders -> users_db
        deny flow Users -> orders_db
      }
    orders/db.py: |
      import psycopg


      def go():
          with psycopg.connect("postgresql://app@orders-db/orders") as db:
              db.execute("select 1")
    users/db.py: |
      import psycopg


      def go():
          with psycopg.connect("postgresql://app@users-db/users") as db:
              db.execute("select 1")
    users/report.py: |
      import psycopg


      def go():
          with psycopg.connect("postgresql://app@orders-db/orders") as db:
              db.execute("select 1")
  expect:
    violations:
    - type: flow_violation
      invariant: Own
      file: users/report.py

- name: spring-data-repository-uses-its-store
  about: A repository interface uses the database that the settings name. A config server is platform wiring.
  truth: reasoned
  files:
    compose.yaml: |
      services:
        accounts:
          build: ./accounts
        config:
          build: ./config
        accounts-mongo:
          image: mongo:7
        other-mongo:
          image: mongo:7
    config/pom.xml: |
      <project><artifactId>config</artifactId></project>
    config/src/main/java/c/App.java: |
      package c;
      @org.springframework.boot.autoconfigure.SpringBootApplication @org.springframework.cloud.config.server.EnableConfigServer public class App {}
    accounts/pom.xml: |
      <project><artifactId>accounts</artifactId></project>
    accounts/src/main/java/a/App.java: |
      package a;
      @org.springframework.boot.autoconfigure.SpringBootApplication public class App {}
    accounts/src/main/resources/application.yml: |
      spring:
        config:
          import: "configserver:http://config:8888"
        data:
          mongodb:
            host: accounts-mongo
            database: money
    accounts/src/main/java/a/Accounts.java: |
      package a;
      import org.springframework.data.mongodb.core.mapping.Document;
      import org.springframework.data.repository.CrudRepository;
      @Document class Account {}
      interface Accounts extends CrudRepository<Account, String> {}
  expect:
    map:
    - [accounts, accounts-mongo/money, store]
    - [accounts, config, platform]

- name: message-and-outside-host
  about: A message joins publisher and subscriber, each uses the broker, and a public host is outside.
  truth: reasoned
  files:
    compose.yaml: |
      services:
        orders:
          build: ./orders
        mailer:
          build: ./mailer
        kafka:
          image: apache/kafka:3.8.0
    orders/Dockerfile: |
      FROM python:3.12
      COPY . .
    mailer/Dockerfile: |
      FROM python:3.12
      COPY . .
    orders/p.py: |
      from kafka import KafkaProducer

      KafkaProducer(bootstrap_servers="kafka:9092").send("placed", b"")
    mailer/c.py: |
      import requests
      from kafka import KafkaConsumer

      for message in KafkaConsumer("placed", bootstrap_servers="kafka:9092"):
          requests.post("https://api.mail.example/send")
  expect:
    map:
    - [orders, mailer, message]
    - [orders, kafka, broker]
    - [mailer, kafka, broker]
    - [mailer, api.mail.example, external]
