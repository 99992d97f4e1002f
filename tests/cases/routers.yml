# Routers' patterns, prefixes and conventions, and a project's own types that extend them.

- name: spring-path-prefix-for-one-package
  about: A prefix that configurePathMatch adds applies to the controllers that its predicate picks, and to no others.
  truth: Spring 6.2, its handler mappings
  files:
    src/main/java/lib/WebConfig.java: |
      package lib;

      import org.springframework.context.annotation.Configuration;
      import org.springframework.web.method.HandlerTypePredicate;
      import org.springframework.web.servlet.config.annotation.PathMatchConfigurer;
      import org.springframework.web.servlet.config.annotation.WebMvcConfigurer;

      @Configuration
      public class WebConfig implements WebMvcConfigurer {
          @Override
          public void configurePathMatch(PathMatchConfigurer configurer) {
              configurer.addPathPrefix("/api", HandlerTypePredicate.forBasePackage("lib.rest"));
          }
      }
    src/main/java/lib/rest/LoanController.java: |
      package lib.rest;

      import org.springframework.web.bind.annotation.*;

      @RestController
      @RequestMapping("/loans")
      public class LoanController {
          @GetMapping("/{id}")
          public String one(@PathVariable("id") String id) { return id; }
      }
    src/main/java/lib/ops/PingController.java: |
      package lib.ops;

      import org.springframework.web.bind.annotation.*;

      @RestController
      public class PingController {
          @GetMapping("/ping")
          public String ping() { return "ok"; }
      }
  expect:
    routes:
    - [GET, '/api/loans/{}']
    - [GET, /ping]

- name: axum-utoipa-routes-macro
  about: utoipa's router takes the method and path from a handler's attribute, and nests as axum's does.
  truth: axum 0.8 and utoipa-axum 0.2, requests in process
  files:
    Cargo.toml: |
      [package]
      name = "depot"
      version = "0.1.0"
      edition = "2021"

      [dependencies]
      axum = "0.8"
      utoipa = "5"
      utoipa-axum = "0.2"
    src/lib.rs: |
      use axum::routing::get;
      use utoipa_axum::router::OpenApiRouter;

      mod crates;

      pub fn app() -> axum::Router {
          let (router, _document) = OpenApiRouter::new()
              .route("/alive", get(|| async { "ok" }))
              .nest("/v1/crates", crates::router())
              .split_for_parts();
          router
      }
    src/crates.rs: |
      use utoipa_axum::{router::OpenApiRouter, routes};

      #[utoipa::path(get, path = "/{id}", responses((status = 200)))]
      async fn show() {}

      #[utoipa::path(post, path = "/{id}/seal", responses((status = 200)))]
      async fn seal() {}

      pub fn router() -> OpenApiRouter {
          OpenApiRouter::new().routes(routes!(show)).routes(routes!(seal))
      }
  expect:
    routes:
    - [GET, /alive]
    - [GET, '/v1/crates/{}']
    - [POST, '/v1/crates/{}/seal']

- name: axum-aide-api-router
  about: aide's ApiRouter serves its api_route entries as axum's router serves its routes.
  truth: axum 0.8 and aide 0.14, requests in process
  files:
    Cargo.toml: |
      [package]
      name = "ferry"
      version = "0.1.0"
      edition = "2021"

      [dependencies]
      axum = "0.8"
      aide = { version = "0.14", features = ["axum"] }
    src/lib.rs: |
      use aide::axum::routing::{get, post};
      use aide::axum::ApiRouter;

      async fn handle() -> String { String::new() }

      fn trips() -> ApiRouter {
          ApiRouter::new().api_route("/{id}", get(handle)).api_route("/{id}/board", post(handle))
      }

      pub fn app() -> axum::Router {
          ApiRouter::new().nest("/trips", trips()).finish_api(&mut Default::default())
      }
  expect:
    routes:
    - [GET, '/trips/{}']
    - [POST, '/trips/{}/board']

- name: drf-router-subclass-as-urlpatterns
  about: A URL module that is only the urls of a project's own router subclass serves the viewset's routes.
  truth: Django 5.2 and REST framework 3.18, URL resolver
  files:
    site_conf/__init__.py: ''
    site_conf/settings.py: |
      ROOT_URLCONF = "site_conf.urls"
    site_conf/routing.py: |
      from rest_framework.routers import SimpleRouter


      class LenientRouter(SimpleRouter):
          def __init__(self):
              super().__init__()
              self.trailing_slash = "/?"
    site_conf/urls.py: |
      from django.urls import include, path

      urlpatterns = [path("api/", include("plants.urls"))]
    plants/__init__.py: ''
    plants/urls.py: |
      from site_conf.routing import LenientRouter

      from . import views

      beds = LenientRouter()
      beds.register("beds", views.BedViewSet, basename="bed")
      urlpatterns = beds.urls
    plants/views.py: |
      from rest_framework import viewsets


      class BedViewSet(viewsets.ReadOnlyModelViewSet):
          pass
  expect:
    routes:
    - [GET, /api/beds]
    - [GET, '/api/beds/{}']

- name: carter-module-base-path
  about: A Carter module's routes take the base path that its constructor passes on, or their group's.
  truth: reasoned
  files:
    Clinic.csproj: |
      <Project Sdk="Microsoft.NET.Sdk.Web">
        <PropertyGroup><TargetFramework>net8.0</TargetFramework><ImplicitUsings>enable</ImplicitUsings></PropertyGroup>
        <ItemGroup><PackageReference Include="Carter" Version="8.2.1" /></ItemGroup>
      </Project>
    Program.cs: |
      using Carter;

      var builder = WebApplication.CreateBuilder(args);
      builder.Services.AddCarter();
      var app = builder.Build();
      app.MapCarter();
      app.Run();
    Visits.cs: |
      using Carter;

      public class Visits : CarterModule
      {
          public Visits() : base("/visits") { }

          public override void AddRoutes(IEndpointRouteBuilder app)
          {
              app.MapGet("/{id}", (int id) => id);
          }
      }
    Doctors.cs: |
      using Carter;

      public class Doctors : ICarterModule
      {
          public void AddRoutes(IEndpointRouteBuilder app)
          {
              app.MapGroup("/doctors").MapPost("/{id}/leave", (int id) => id);
          }
      }
  expect:
    routes:
    - [GET, '/visits/{}']
    - [POST, '/doctors/{}/leave']

- name: kafka-streams-sink-reaches-listener
  about: A Kafka Streams topology publishes to the topic of its sink, so it has a flow to that topic's listener.
  truth: reasoned
  files:
    architecture.ag: |
      node one : server { trust: trusted }
      node two : server { trust: trusted }
      component Scoring { runs_on: one paths: "scoring/**" }
      component Mailer { runs_on: two paths: "mailer/**" }
      invariant Quiet { deny flow Scoring -> Mailer }
    scoring/src/main/java/scoring/Pipeline.java: |
      package scoring;

      import org.apache.kafka.streams.StreamsBuilder;
      import org.apache.kafka.streams.kstream.KStream;

      public class Pipeline {
          static final String IN = "claims.filed";
          static final String OUT = "claims.flagged";

          public void define(StreamsBuilder builder) {
              KStream<String, String> claims = builder.stream(IN);
              claims.filter((key, value) -> value.length() > 10).to(OUT);
          }
      }
    mailer/src/main/java/mailer/Alerts.java: |
      package mailer;

      import org.springframework.kafka.annotation.KafkaListener;
      import org.springframework.stereotype.Component;

      @Component
      public class Alerts {
          @KafkaListener(topics = {"claims.flagged"})
          public void flagged(String claim) {}
      }
  expect:
    violations:
    - type: flow_violation
      invariant: Quiet
      file: scoring/src/main/java/scoring/Pipeline.java

- name: servemux-subtree-answers-deeper-call
  about: A net/http pattern that ends in a slash answers every path below it, and one without the slash does not.
  truth: go 1.26 with httptest for which requests are answered; the verdict is reasoned
  files:
    architecture.ag: |
      node one : server { trust: trusted }
      node two : server { trust: trusted }
      component Web { runs_on: one paths: "web/**" }
      component Files { runs_on: two paths: "files/**" }
      invariant Apart { deny flow Web -> Files }
    files/go.mod: |
      module example.com/files

      go 1.22
    files/main.go: "package main\n\nimport \"net/http\"\n\nfunc handle(w http.ResponseWriter, r *http.Request) {}\n\nfunc main() {\n\
      \thttp.HandleFunc(\"/uploads\", handle)\n\thttp.HandleFunc(\"/blobs/\", handle)\n\thttp.ListenAndServe(\":8080\", nil)\n}\n"
    web/drop.ts: |
      export const drop = (id: string) => fetch(`http://files:8080/blobs/${id}`, { method: 'DELETE' });
    web/unanswered.ts: |
      export const resume = (id: string) => fetch(`http://files:8080/uploads/${id}`, { method: 'POST' });
  expect:
    violations:
    - type: flow_violation
      invariant: Apart
      file: web/drop.ts

- name: express5-optional-suffix
  about: Braces mark an optional part in Express 5.
  truth: reasoned, from https://expressjs.com/en/guide/migrating-5.html#path-syntax
  files:
    package.json: |
      {"dependencies":{"express":"^5.1.0"}}
    app.js: |
      const express = require("express");
      const app = express();
      const h = (req, res) => res.end();
      app.get("/files/:file{.:ext}", h);
      app.listen(3000);
  expect:
    routes:
    - [GET, '/files/{}']
    - [GET, '/files/{}.{}']

- name: express5-optional-middle
  about: An optional parameter in the middle gives both paths.
  truth: reasoned, from https://expressjs.com/en/guide/migrating-5.html#path-syntax
  files:
    package.json: |
      {"dependencies":{"express":"^5.1.0"}}
    app.js: |
      const express = require("express");
      const app = express();
      const h = (req, res) => res.end();
      app.delete("/users{/:id}/avatar", h);
      app.listen(3000);
  expect:
    routes:
    - [DELETE, '/users/{}/avatar']
    - [DELETE, /users/avatar]

- name: express5-escaped-colon
  about: A custom verb after an escaped colon.
  truth: reasoned, from https://expressjs.com/en/guide/migrating-5.html#path-syntax
  files:
    package.json: |
      {"dependencies":{"express":"^5.1.0"}}
    app.js: |
      const express = require("express");
      const app = express();
      const h = (req, res) => res.end();
      app.post("/jobs/:id\\:cancel", h);
      app.listen(3000);
  expect:
    routes:
    - [POST, '/jobs/{}:cancel']

- name: go-mux-host
  about: A pattern may start with a host.
  truth: go 1.26 net/http
  files:
    go.mod: |
      module example.com/m

      go 1.22
    main.go: "package main\n\nimport \"net/http\"\n\nfunc h(w http.ResponseWriter, r *http.Request) {}\n\nfunc main() {\n\tmux := http.NewServeMux()\n\
      \tmux.HandleFunc(\"GET api.example.com/users/{id}\", h)\n\thttp.ListenAndServe(\":8620\", mux)\n}\n"
  expect:
    routes:
    - [GET, '/users/{}']

- name: spring-composed-mapping
  about: A project's own annotation that is meta-annotated with a mapping.
  truth: reasoned, from https://docs.spring.io/spring-framework/reference/web/webmvc/mvc-controller/ann-requestmapping.html
  files:
    pom.xml: |
      <project><groupId>a</groupId><artifactId>m</artifactId></project>
    src/main/java/a/C.java: |
      package a;
      import org.springframework.web.bind.annotation.*;
      @RestController
      class C { @GetJson("/users") String u() { return ""; } }
    src/main/java/a/GetJson.java: |
      package a;
      import java.lang.annotation.*;
      import org.springframework.core.annotation.AliasFor;
      import org.springframework.web.bind.annotation.*;
      @Retention(RetentionPolicy.RUNTIME)
      @RequestMapping(method = RequestMethod.GET, produces = "application/json")
      @interface GetJson { @AliasFor(annotation = RequestMapping.class) String[] value() default {}; }
  expect:
    routes:
    - [GET, /users]

- name: aspnet-slug-transformer
  about: A token transformer turns OrderItems into order-items.
  truth: reasoned, from https://learn.microsoft.com/aspnet/core/mvc/controllers/routing#use-a-parameter-transformer-to-customize-token-replacement
  files:
    M.csproj: |
      <Project Sdk="Microsoft.NET.Sdk.Web"></Project>
    Program.cs: |
      var b = WebApplication.CreateBuilder(args);
      b.Services.AddControllers(o => o.Conventions.Add(new RouteTokenTransformerConvention(new SlugifyParameterTransformer())));
      var app = b.Build();
      app.MapControllers();
      app.Run();
    C.cs: |
      using Microsoft.AspNetCore.Mvc;
      using System.Text.RegularExpressions;
      [ApiController, Route("api/[controller]")]
      public class OrderItemsController : ControllerBase { [HttpGet] public int L() => 1; }
      public class SlugifyParameterTransformer : IOutboundParameterTransformer {
        public string? TransformOutbound(object? v) => Regex.Replace(v!.ToString()!, "([a-z])([A-Z])", "$1-$2").ToLowerInvariant();
      }
  expect:
    routes:
    - [GET, /api/order-items]

- name: starlette-endpoint-class
  about: A Route to an HTTPEndpoint serves the class's methods.
  truth: fastapi 0.170
  files:
    app.py: |
      from starlette.applications import Starlette
      from starlette.endpoints import HTTPEndpoint
      from starlette.routing import Route
      class Users(HTTPEndpoint):
          async def post(self, request): ...
      app = Starlette(routes=[Route("/users", Users)])
  expect:
    routes:
    - [POST, /users]

- name: next-base-path-constant
  about: basePath from a constant.
  truth: reasoned, from https://nextjs.org/docs/app/api-reference/
  files:
    package.json: |
      {"dependencies":{"next":"16.0.0"}}
    next.config.js: |
      const basePath = "/shop";
      module.exports = { basePath };
    app/api/u/route.ts: |
      export async function GET() { return Response.json({}); }
  expect:
    routes:
    - [GET, /shop/api/u]

- name: next-pages-else-branch
  about: A handler that tests for POST serves the other methods in its else branch.
  truth: reasoned, from https://nextjs.org/docs/pages/building-your-application/routing/api-routes#http-methods
  files:
    package.json: |
      {"dependencies":{"next":"16.0.0"}}
    next.config.js: |
      module.exports = {};
    pages/api/u.ts: |
      export default function handler(req, res) {
        if (req.method === "POST") { res.status(201).json({}); } else { res.status(200).json([]); }
      }
  expect:
    routes:
    - [POST, /api/u]
    - [ANY, /api/u]

- name: django-optional-group
  about: The docs' own optional group.
  truth: reasoned, from https://docs.djangoproject.com/en/5.2/topics/http/urls/#nested-arguments
  files:
    manage.py: ''
    s/__init__.py: ''
    s/settings.py: |
      ROOT_URLCONF = "s.urls"
    s/urls.py: |
      from django.urls import path, re_path
      def v(request, **k): ...
      urlpatterns = [re_path(r"^comments/(?:page-(?P<n>[0-9]+)/)?$", v)]
  expect:
    routes:
    - [ANY, /comments]
    - [ANY, '/comments/page-{}']

- name: node-server-with-named-handler
  about: Node's own server, with a handler passed by name. It gives the route or a gap, never a strict pass.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Api { paths: "api/**" }
      invariant Apart { deny flow Web -> Api }
    web/c.py: |
      import requests


      def go():
          return requests.get("http://api/things/all")
    api/s.ts: |
      import http from "node:http";
      function handler(req, res) { if (req.url === "/things/all") res.end(); }
      http.createServer(handler).listen(1);
  flags: [--strict]
  expect:
    exit: [1, 2]

- name: spring-regex-parameter-is-one-segment
  about: '{id:.*} matches one segment, so the call uses the route that the change removes.'
  truth: reasoned
  files:
    src/main/java/C.java: |
      import org.springframework.web.bind.annotation.*;
      @RestController @RequestMapping("/carts/{id:.*}/items")
      public class C {
        @GetMapping("/{item:.*}") public String one() { return ""; }
        @GetMapping public String all() { return ""; }
      }
  others:
    acme/web:
      c.py: |
        import requests


        def go():
            return requests.get("http://main/carts/7/items")
  change:
    src/main/java/C.java: |
      import org.springframework.web.bind.annotation.*;
      @RestController @RequestMapping("/carts/{id:.*}/items")
      public class C {
        @GetMapping("/{item:.*}") public String one() { return ""; }
      }
  expect:
    violations:
    - type: removed_endpoint
      invariant: Links

- name: rabbit-listener-container
  about: A listener container subscribes to the queues that it is given.
  truth: reasoned
  files:
    architecture.ag: |
      component Shipping { paths: "shipping/**" }
      component Worker { paths: "worker/**" }
      invariant Apart { deny flow Shipping -> Worker }
    shipping/P.java: |
      import org.springframework.amqp.rabbit.core.RabbitTemplate;
      public class P { RabbitTemplate t; void go() { t.convertAndSend("parcels", "x"); } }
    worker/L.java: |
      import org.springframework.amqp.rabbit.listener.SimpleMessageListenerContainer;
      public class L { Object c() { var c = new SimpleMessageListenerContainer(); c.setQueueNames("parcels"); return c; } }
  expect:
    violations:
    - type: flow_violation
      invariant: Apart
      file: shipping/P.java

- name: relative-call-stays-with-its-own-server
  about: A page that requests a path of its own application has no flow to another service with the same route.
  truth: reasoned
  files:
    architecture.ag: |
      node one : server { trust: trusted }
      node two : server { trust: trusted }
      component Portal { runs_on: one paths: "portal/**" }
      component Legacy { runs_on: two paths: "legacy/**" }
      invariant Apart { deny flow Portal -> Legacy }
    portal/app.py: |
      from fastapi import FastAPI

      app = FastAPI()


      @app.get("/api/members/{member_id}")
      def member(member_id: str):
          return {}
    portal/static/page.js: |
      export const me = () => fetch('/api/members/current');
    legacy/app.py: |
      from flask import Flask

      app = Flask(__name__)


      @app.get("/api/members/current")
      def current():
          return {}
  expect:
    violations: []
  flags: [--strict]

- name: subtree-implements-its-root
  about: A contract that names a ServeMux pattern as it is written is implemented by it.
  truth: reasoned
  files:
    architecture.ag: |
      contract Blobs { GET "/blobs/" -> String }
      component Files { paths: "*.go" implements: Blobs }
    main.go: |
      package main

      import "net/http"

      func main() { http.HandleFunc("GET /blobs/", handle) }
  flags: [--strict]
  expect:
    violations: []

- name: spring-uri-components-builder-calls
  about: A URL that UriComponentsBuilder assembles has each of its path parts, and none of its query.
  truth: Spring 6.2 with a recording client
  files:
    src/main/java/lib/CatalogClient.java: |
      package lib;

      import java.net.URI;
      import org.springframework.web.client.RestTemplate;
      import org.springframework.web.util.UriComponentsBuilder;

      public class CatalogClient {
          private final RestTemplate rest = new RestTemplate();

          public String copies(String isbn) {
              URI uri = UriComponentsBuilder.fromUriString("http://catalog/v2?lang=en")
                  .path("/titles").pathSegment(isbn, "copies").queryParam("free", true).build().toUri();
              return rest.getForObject(uri, String.class);
          }

          public String search(String word) {
              UriComponentsBuilder builder = UriComponentsBuilder.fromUriString("http://catalog/v2");
              builder.path("/search");
              if (word != null) {
                  builder.queryParam("q", word);
              }
              return rest.getForObject(builder.toUriString(), String.class);
          }
      }
  expect:
    calls:
    - [GET, '/v2/titles/{}/copies']
    - [GET, /v2/search]

- name: okhttp-url-builder-segments
  about: A URL that OkHttp's HttpUrl builder assembles has its base path and each added segment.
  truth: OkHttp 3.14, the URL that its builder gives
  files:
    src/main/java/tide/Tides.java: |
      package tide;

      import java.io.IOException;
      import okhttp3.HttpUrl;
      import okhttp3.OkHttpClient;
      import okhttp3.Request;
      import okhttp3.Response;

      public class Tides {
          public Response level(OkHttpClient client, String harbour) throws IOException {
              HttpUrl url = HttpUrl.get("http://tides/v1").newBuilder()
                  .addPathSegment("harbours").addPathSegment(harbour).addQueryParameter("units", "metric").build();
              return client.newCall(new Request.Builder().url(url).build()).execute();
          }
      }
  expect:
    calls:
    - [GET, '/v1/harbours/{}']

- name: vite-alias-without-tsconfig
  about: In a JavaScript project, an alias that only the Vite config declares leads to its file.
  truth: vite 6.4 build
  files:
    package.json: |
      {"name": "menu", "type": "module", "devDependencies": {"vite": "^6.0.0"}}
    vite.config.js: |
      import { fileURLToPath } from 'node:url';
      import { defineConfig } from 'vite';

      export default defineConfig({
        resolve: { alias: { '@': fileURLToPath(new URL('./src', import.meta.url)) } },
      });
    src/main.js: |
      import { dishes } from '@/store/dishes';
      console.log(dishes);
    src/store/dishes.js: |
      export const dishes = [];
  expect:
    imports:
    - [src/main.js, src/store/dishes.js]

- name: babel-module-resolver-root
  about: Babel's module-resolver makes bare names lead into its root folders and aliases.
  truth: Babel 7 with module-resolver 5
  files:
    package.json: |
      {"name": "trail", "devDependencies": {"babel-plugin-module-resolver": "^5.0.0"}}
    .babelrc: |
      {"plugins": [["module-resolver", {"root": ["./app"], "alias": {"@storage": "./app/device/storage"}}]]}
    app/screens/map.js: |
      import { track } from 'services/gps';
      import { save } from '@storage/tracks';
      save(track());
    app/services/gps.js: |
      export const track = () => [];
    app/device/storage/tracks.js: |
      export const save = () => {};
  expect:
    imports:
    - [app/screens/map.js, app/services/gps.js]
    - [app/screens/map.js, app/device/storage/tracks.js]

- name: npm-alias-of-a-driver
  about: A driver that package.json installs under another name is still that driver.
  truth: reasoned
  files:
    package.json: |
      {"name": "stock", "dependencies": {"redis-v4": "npm:redis@^4.7.0"}}
    src/cache.ts: |
      import { createClient } from 'redis-v4';
      export const cache = createClient();
  expect:
    technologies:
    - [src/cache.ts, redis]

- name: paths-in-unreferenced-app-tsconfig
  about: Aliases in a tsconfig.app.json that the build names, and that tsconfig.json does not reference, resolve.
  truth: tsc 5.9 --traceResolution
  files:
    package.json: |
      {"name": "atlas", "scripts": {"build": "tsc -p tsconfig.app.json"}}
    tsconfig.json: |
      {"compilerOptions": {"strict": true, "module": "esnext", "moduleResolution": "bundler"}}
    tsconfig.app.json: |
      {"extends": "./tsconfig.json", "compilerOptions": {"paths": {"@atlas/*": ["./src/*"]}}, "include": ["src"]}
    src/main.ts: |
      import { tiles } from '@atlas/map/tiles';
      export const count = tiles.length;
    src/map/tiles.ts: |
      export const tiles: string[] = [];
  expect:
    imports:
    - [src/main.ts, src/map/tiles.ts]

- name: deno-import-map
  about: The imports of deno.json map a bare name to a file of the repository.
  truth: deno 2.9 info
  files:
    deno.json: |
      {"imports": {"@shop/": "./src/", "settings": "./src/settings.ts"}}
    main.ts: |
      import { total } from '@shop/cart/total.ts';
      import { tax } from 'settings';
      console.log(total * tax);
    src/cart/total.ts: |
      export const total = 1;
    src/settings.ts: |
      export const tax = 1;
  expect:
    imports:
    - [main.ts, src/cart/total.ts]
    - [main.ts, src/settings.ts]

- name: vertx-wildcard-import
  about: Vert.x, brought in by a wildcard import. It gives the route or a gap, never a strict pass.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Api { paths: "api/**" }
      invariant Apart { deny flow Web -> Api }
    web/c.py: |
      import requests


      def go():
          return requests.get("http://api/things/all")
    api/V.java: |
      package a;
      import io.vertx.ext.web.*;
      class V { void a(Router r) { r.get("/things/all").handler(c -> {}); } }
  flags: [--strict]
  expect:
    exit: [1, 2]

- name: netlify-function-with-type-import
  about: A Netlify function, whose only import is of types. It gives the route or a gap, never a strict pass.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Api { paths: "api/**" }
      invariant Apart { deny flow Web -> Api }
    web/c.py: |
      import requests


      def go():
          return requests.get("http://api/things/all")
    api/netlify/functions/a.mts: |
      import type { Config } from "@netlify/functions";
      export default async () => new Response("");
      export const config: Config = { path: "/things/all" };
  flags: [--strict]
  expect:
    exit: [1, 2]

- name: server-of-no-known-library
  about: A call names the host of a component in which no route was found. It gives the route or a gap, never a strict pass.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Api { paths: "api/**" }
      invariant Apart { deny flow Web -> Api }
    web/c.py: |
      import requests


      def go():
          return requests.get("http://api/things/all")
    api/s.py: |
      import housemade

      housemade.expose("/things/all", print)
  flags: [--strict]
  expect:
    exit: [1, 2]

- name: nuxt-auto-imported-component
  about: A Nuxt page that uses a component by its tag depends on it. A documented blind spot, but no gap is shown.
  truth: reasoned
  files:
    architecture.ag: |
      component Pages { paths: "pages/**" }
      component Admin { paths: "components/**" }
      invariant NoAdmin { deny flow Pages -> Admin }
    package.json: |
      {"name": "site", "dependencies": {"nuxt": "3"}}
    nuxt.config.ts: |
      export default { components: true };
    pages/index.vue: |
      <template><AdminPanel /></template>
    components/AdminPanel.vue: |
      <template><div /></template>
  expect:
    violations:
    - type: flow_violation
      invariant: NoAdmin
      file: pages/index.vue

- name: unknown-server-behind-a-compose-name
  about: A deployment leads the call to a component in which no route fits, so a strict check cannot pass.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Books { paths: "books/**" }
      invariant Apart { deny flow Web -> Books }
    compose.yaml: |
      services:
        web: {build: web, environment: {API_URL: "http://ledger:80"}}
        ledger: {build: books}
    web/c.py: |
      import os, requests
      requests.get(os.environ["API_URL"] + "/entries")
    books/s.py: |
      import housemade
  flags: [--strict]
  expect:
    exit: [2]

- name: unanswered-call-to-another-host
  about: A call that fits no route is no gap if it names no component that it must not reach.
  truth: reasoned
  files:
    architecture.ag: |
      component Web { paths: "web/**" }
      component Books { paths: "books/**" }
      invariant Apart { deny flow Web -> Books }
    web/c.py: |
      import requests
      requests.get("http://search/entries")
      requests.get("https://books.google.com/volumes")
    books/s.py: |
      import housemade
  flags: [--strict]
  expect:
    violations: []

- name: renamed-client-and-aliased-base
  about: A client keeps its meaning under another name, and its base URL is found through a bundler's alias.
  truth: reasoned
  files:
    package.json: |
      {"dependencies": {"axios-next": "npm:axios@^1"}}
    vite.config.js: |
      export default { resolve: { alias: { settings: '/config/urls.js' } } };
    config/urls.js: |
      export const BASE = '/api/v2';
    src/a.js: |
      import client from 'axios-next';
      import { BASE } from 'settings';
      client.get(`${BASE}/carts`);
  expect:
    calls:
    - [GET, /api/v2/carts]
