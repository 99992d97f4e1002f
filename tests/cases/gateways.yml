# Calls that pass a gateway.

- name: nginx-rewrite-keeps-the-consumer
  about: A call through a proxy that strips a prefix still uses the route behind it.
  truth: reasoned
  files:
    app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/pay")
      def handle(**_):
          return ""
  change:
    app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/charge")
      def handle(**_):
          return ""
  others:
    acme/edge:
      Dockerfile: |
        FROM nginx
        COPY default.conf /etc/nginx/conf.d/
      default.conf: |
        server {
          location /api/payment/ { proxy_pass http://main:8080/; }
        }
    acme/web:
      c.py: |
        import requests


        def go():
            return requests.get("http://edge/api/payment/pay")
  expect:
    violations:
    - type: removed_endpoint
      invariant: Links

- name: spring-gateway-route
  about: A gateway route to lb://name is a call to the application of that name.
  truth: reasoned
  files:
    gateway/pom.xml: |
      <project><artifactId>gateway</artifactId></project>
    gateway/src/main/java/g/App.java: |
      package g;
      @org.springframework.boot.autoconfigure.SpringBootApplication public class App {}
    gateway/src/main/resources/application.yml: |
      spring:
        application:
          name: gateway
        cloud:
          gateway:
            routes:
            - id: a
              uri: lb://account-service
              predicates: ["Path=/accounts/**"]
              filters: [StripPrefix=1]
    accounts/pom.xml: |
      <project><artifactId>accounts</artifactId></project>
    accounts/src/main/java/a/App.java: |
      package a;
      @org.springframework.boot.autoconfigure.SpringBootApplication public class App {}
    accounts/src/main/java/a/Api.java: |
      package a;
      import org.springframework.web.bind.annotation.*;
      @RestController class Api { @GetMapping("/current") String get() { return ""; } }
    accounts/src/main/resources/application.properties: |
      spring.application.name=account-service
  expect:
    map:
    - [gateway, account-service, call]
