- name: kubernetes-config-map-names-the-provider
  about: The address comes from a ConfigMap, and names a Service that selects a Deployment.
  truth: reasoned
  files:
    k8s/all.yaml: |
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: urls}
      data: {BACKEND: 'http://stock.shop.svc.cluster.local'}
      ---
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        template:
          metadata:
            labels: {app: web}
          spec:
            containers:
            - name: web
              image: acme/web:1
              envFrom:
              - configMapRef: {name: urls}
      ---
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: stock}
      spec:
        template:
          metadata:
            labels: {app: stock}
          spec:
            containers:
            - {name: stock, image: 'acme/stock:1'}
      ---
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: prices}
      spec:
        template:
          metadata:
            labels: {app: prices}
          spec:
            containers:
            - {name: prices, image: 'acme/prices:1'}
      ---
      apiVersion: v1
      kind: Service
      metadata: {name: stock}
      spec:
        selector: {app: stock}
        ports:
        - {port: 80}
      ---
      apiVersion: v1
      kind: Service
      metadata: {name: prices}
      spec:
        selector: {app: prices}
        ports:
        - {port: 80}
    web/c.py: |
      import os

      import requests


      def go():
          return requests.get(os.environ["BACKEND"] + "/items")
    stock/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/items")
      def handle(**_):
          return ""
    prices/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/items")
      def handle(**_):
          return ""
    web/Dockerfile: |
      FROM python:3.12
      COPY . .
    stock/Dockerfile: |
      FROM python:3.12
      COPY . .
    prices/Dockerfile: |
      FROM python:3.12
      COPY . .
  expect:
    map:
    - [web, stock, call]

- name: kubernetes-external-name-leads-outside
  about: A Service of type ExternalName makes a short host stand for an outside one.
  truth: reasoned
  files:
    k8s/all.yaml: |
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
      spec:
        template:
          spec:
            containers:
            - name: web
              image: acme/web:1
              env:
              - {name: PAY_HOST, value: payments}
              - {name: PAY_URL, value: 'http://$(PAY_HOST):80'}
      ---
      apiVersion: v1
      kind: Service
      metadata: {name: payments}
      spec: {type: ExternalName, externalName: api.psp.io}
    web/c.py: |
      import os

      import requests


      def go():
          return requests.get(os.environ["PAY_URL"] + "/charges")
    web/Dockerfile: |
      FROM python:3.12
      COPY . .
  expect:
    map:
    - [web, api.psp.io, external]

- name: kubernetes-ingresses-of-one-host-lead-a-page-to-its-api
  about: One Ingress serves the page, and another strips a prefix from its relative requests.
  truth: reasoned
  files:
    chart/Chart.yaml: |
      name: shop
    chart/values.yaml: |
      paths: {web: /(.*), stock: /api/(.*)}
    chart/templates/all.yaml: |
      {{- range $name, $path := .Values.paths }}
      ---
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: {{ $name }}}
      spec:
        template:
          metadata:
            labels: {app: {{ $name }}}
          spec:
            containers:
            - image: acme/{{ $name }}
      ---
      apiVersion: v1
      kind: Service
      metadata:
        name: {{ $.Release.Name }}-{{ $name }}
      spec:
        selector: {app: {{ $name }}}
      ---
      apiVersion: networking.k8s.io/v1
      kind: Ingress
      metadata:
        name: {{ $name }}
        annotations: {nginx.ingress.kubernetes.io/rewrite-target: /$1}
      spec:
        rules:
        - host: shop.io
          http:
            paths:
            - path: {{ $path }}
              backend:
                service:
                  name: {{ $.Release.Name }}-{{ $name }}
      {{- end }}
    web/package.json: |
      {"name": "web"}
    web/page.js: |
      export const load = () => fetch("/api/items");
    stock/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/items")
      def handle():
          return ""
    stock/Dockerfile: |
      FROM python:3.12
      COPY . .
  expect:
    map:
    - [ingress, stock, call]
    - [ingress, web, call]
    - [web, ingress, call]
