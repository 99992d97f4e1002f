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
