# A project's own subclasses, annotations and conventions, in the form of examples.yml.

- name: a composed controller and mapping, in a file that names nothing of Spring
  files:
    Api.java: |
      @RestController @RequestMapping("/api") public @interface Api {}
    Create.java: |
      @RequestMapping(method = RequestMethod.POST) public @interface Create {
        @AliasFor(annotation = RequestMapping.class, attribute = "path") String at() default "/new";
      }
    A.java: |
      @Api class A {
        @Create void one() {}
        @Create(at = "/b") void two() {}
      }
  facts: [A.java:2 serves_route POST /api/new, A.java:3 serves_route POST /api/b]

- name: a composed annotation in Kotlin
  files:
    V1.kt: |
      @RestController
      @RequestMapping
      annotation class V1(@get:AliasFor(annotation = RequestMapping::class) val path: String)
    A.kt: |
      @V1("/pets")
      class A {
        @GetMapping("/all") fun all() = 1
      }
  facts: [A.kt:3 serves_route GET /pets/all]

- name: the first prefix whose predicate fits, and doubt where one cannot be read
  files:
    Config.java: |
      class Config { void configurePathMatch(PathMatchConfigurer c) {
        c.addPathPrefix("/api", HandlerTypePredicate.forAnnotation(RestController.class));
        c.addPathPrefix("/odd", type -> isOdd(type));
      } }
    A.java: '@RestController class A { @GetMapping("/a") void a() {} }'
    B.java: '@Controller class B { @GetMapping("/b") void b() {} }'
  facts:
    - A.java:1 serves_route GET /api/a
    - B.java:1 serves_route GET /odd/b ?
    - B.java:1 serves_route GET /b ?

- name: a verb of the project's own in JAX-RS, under Jersey's path
  files:
    src/main/resources/application.properties: spring.jersey.application-path=/rest
    src/main/java/LOCK.java: 'import jakarta.ws.rs.*; @HttpMethod("LOCK") public @interface LOCK {}'
    src/main/java/A.java: 'import jakarta.ws.rs.*; @Path("a") class A { @LOCK void a() {} }'
  facts: [src/main/java/A.java:1 serves_route LOCK /rest/a]

- name: attributes that extend those of ASP.NET
  files:
    Own.cs: |
      public class V1Attribute : RouteAttribute { public V1Attribute(string path) : base("v1/" + path) {} }
      public class ListAttribute : HttpGetAttribute { public ListAttribute() : base("all") {} }
      public class ApiAttribute : Attribute, IRouteTemplateProvider { public string Template => "api/[controller]"; }
    A.cs: '[V1("pets")] public class AController { [List] public int A() => 1; }'
    B.cs: '[Api] public class BController { [HttpPost] public int B() => 1; }'
  facts: [A.cs:1 serves_route GET /v1/pets/all, B.cs:1 serves_route POST /api/B]

- name: a convention's prefix is probable, and an unread transformer hides the token
  files:
    Program.cs: |
      services.AddControllers(o => {
        o.Conventions.Insert(0, new Prefixed("api"));
        o.Conventions.Add(new RouteTokenTransformerConvention(new Vendor.Slugs()));
      });
    Prefixed.cs: |
      class Prefixed : IApplicationModelConvention {
        AttributeRouteModel _model;
        public Prefixed(string path) { _model = new AttributeRouteModel(new RouteAttribute(path)); }
      }
    A.cs: '[Route("[controller]")] class PetShopController { [HttpGet("all")] public int A() => 1; }'
  facts: ["A.cs:1 serves_route GET /api/{_}/all ?"]

- name: decorators that wrap those of NestJS
  files:
    own.ts: |
      import { applyDecorators, Controller, Get, UseGuards } from '@nestjs/common';
      export const Admin = (path: string) => applyDecorators(Controller(`admin/${path}`), UseGuards(G));
      export function List() { return Get('all'); }
    a.ts: |
      import { Admin, List } from './own';
      @Admin('pets') export class A { @List() all() {} }
  facts: [a.ts:2 serves_route GET /admin/pets/all]

- name: subclasses of Python's routers, in other files
  files:
    own.py: |
      from fastapi import APIRouter
      from flask import Blueprint
      class Versioned(APIRouter):
          def __init__(self, name, **options):
              super().__init__(prefix="/v1/" + name, **options)
      class Section(Blueprint):
          pass
    a.py: |
      from fastapi import FastAPI
      from own import Versioned
      pets = Versioned("pets")
      @pets.get("/all")
      def every(): ...
      FastAPI().include_router(pets)
    b.py: |
      from flask import Flask
      from flask.views import View
      from own import Section
      shop = Section("shop", __name__, url_prefix="/shop")
      class Form(View):
          methods = ["POST"]
      shop.add_url_rule("/form", view_func=Form.as_view("form"))
      Flask("b").register_blueprint(shop)
  facts: [a.py:4 serves_route GET /v1/pets/all, b.py:7 serves_route POST /shop/form]

- name: a subclass of Hono
  files:
    own.ts: |
      import { Hono } from 'hono';
      export class App extends Hono {}
    a.ts: |
      import { App } from './own';
      const shop = new App();
      shop.get('/pets', list);
  facts: [a.ts:3 serves_route GET /pets]

- name: a wrapped Next.js configuration, and handlers that refuse other methods or answer them
  files:
    next.config.mjs: |
      import withPlugin from 'plugin';
      const BASE = '/shop';
      export default withPlugin({})({ basePath: BASE });
    pages/api/a.js: |
      export default function (req, res) { if (req.method === 'PUT') res.end(); else res.status(405).end(); }
    pages/api/[...b].js: |
      export default function (req, res) { if (req.method === 'PUT') { return res.end(); } res.json([]); }
  facts:
    - pages/api/a.js:1 serves_route PUT /shop/api/a
    - "pages/api/[...b].js:1 serves_route PUT /shop/api/{*b:.+}"
    - "pages/api/[...b].js:1 serves_route ANY /shop/api/{*b:.+}"

- name: a Kafka Streams topology in one chain
  files:
    A.java: |
      import org.apache.kafka.streams.StreamsBuilder;
      class A { void a(StreamsBuilder builder) {
        builder.stream("in").mapValues(v -> v).to("out");
        builder.table("more").toStream().to((k, v, c) -> v);
      } }
  facts:
    - A.java:3 subscribes_topic in
    - A.java:3 publishes_topic out
    - A.java:4 subscribes_topic more
    - A.java:4 publishes_topic None ?

- name: a Koa application that is mounted on another
  files:
    a.js: |
      const Koa = require('koa'), Router = require('@koa/router'), mount = require('koa-mount');
      const pets = new Router().get('/pets', list);
      new Koa().use(mount('/v1', new Koa().use(pets.routes())));
  facts: [a.js:2 serves_route GET /v1/pets]

- name: a composed listener belongs to its use, and containers subscribe
  files:
    On.java: |
      import org.springframework.kafka.annotation.KafkaListener;
      @KafkaListener(topics = "orders") @interface On { String[] topics() default {}; }
    A.java: |
      class A {
        @On void a() {}
        @On(topics = "bills") void b() {}
      }
    B.java: |
      import org.springframework.kafka.listener.*;
      import org.springframework.jms.listener.*;
      class B {
        Object a() { return new ContainerProperties("carts"); }
        void b() { var c = new DefaultMessageListenerContainer(); c.setDestinationName("mail"); }
      }
  facts:
    - A.java:2 subscribes_topic orders
    - A.java:3 subscribes_topic bills
    - B.java:4 subscribes_topic carts
    - B.java:5 subscribes_topic mail

- name: JAX-RS through an interface and through sub-resources
  files:
    Api.java: |
      import jakarta.ws.rs.*;
      @Path("shops") interface Api {
        @GET String all();
        @Path("{id}") Shop one();
      }
    Shops.java: |
      class Shops implements Api { public String all() { return ""; } }
    Shop.java: |
      import jakarta.ws.rs.*;
      class Shop {
        @DELETE @Path("stock") void clear() {}
        @Path("parent") Shop parent() { return this; }
      }
  facts:
    - Shops.java:1 serves_route GET /shops
    - Shop.java:3 serves_route DELETE /shops/{id}/stock

- name: ASP.NET's path base and branches
  files:
    Program.cs: |
      var app = WebApplication.Create();
      app.MapGet("/a", () => 1);
      app.UsePathBase("/shop");
    C.cs: |
      [Route("c")] class C : ControllerBase { [HttpGet] public int A() => 1; }
    other/O.csproj: <Project/>
    other/Program.cs: |
      var app = WebApplication.Create();
      app.Map("/admin", branch =>
        branch.UseRouting().UseEndpoints(e => e.MapGet("/a", () => 1)));
      app.Map("/files", branch => branch.Run(Serve));
      app.Map("/plain", context => context.Response.WriteAsync(""));
  facts:
    - Program.cs:2 serves_route GET /a
    - Program.cs:2 serves_route GET /shop/a
    - C.cs:1 serves_route GET /c
    - C.cs:1 serves_route GET /shop/c
    - other/Program.cs:3 serves_route GET /admin/a
    - other/Program.cs:4 serves_route ANY /files/{*rest}
    - other/Program.cs:5 serves_route ANY /plain

- name: Werkzeug's dispatcher, and Starlette's sockets and hosts
  files:
    api.py: |
      from flask import Flask
      api, site = Flask("api"), Flask("site")
      api.add_url_rule("/a", "a", handle)
      site.add_url_rule("/b", "b", handle)
    wsgi.py: |
      from werkzeug.middleware.dispatcher import DispatcherMiddleware
      from api import api, site
      site.wsgi_app = DispatcherMiddleware(site.wsgi_app, {"/v1": api})
    asgi.py: |
      from starlette.applications import Starlette
      from starlette.routing import Host, Route, Router, WebSocketRoute
      Starlette(routes=[WebSocketRoute("/ws", handle), Host("a.b", Router([Route("/c", handle)]))])
  facts:
    - api.py:3 serves_route GET /v1/a
    - api.py:4 serves_route GET /b
    - asgi.py:3 serves_route GET /ws
    - asgi.py:3 serves_route GET /c

- name: the wrappers of actix-web, and axum's typed paths
  files:
    src/a.rs: |
      use actix_web::{get, App};
      use apistos::web;
      #[get("/a")] async fn a() {}
      fn f() { App::new().into_utoipa_app().service(utoipa_actix_web::scope("/v1").service(a)); }
      fn g() { App::new().service(web::scope("/v2").service(web::resource("/b").route(web::get().to(h)))); }
    src/lib.rs: |
      #[derive(TypedPath)]
      #[typed_path("/users/{id}")]
      struct User { id: u32 }
      async fn show(user: User) {}
      fn f() { axum::Router::new().typed_get(show); }
  facts:
    - src/a.rs:3 serves_route GET /v1/a
    - src/a.rs:5 serves_route GET /v2/b
    - src/lib.rs:5 serves_route GET /users/{id}

- name: a decorator that wraps a message pattern of NestJS
  files:
    on.ts: |
      import { EventPattern } from '@nestjs/microservices';
      export const OnOrder = (step: string) => EventPattern(`orders.${step}`);
    a.ts: |
      import { OnOrder } from './on';
      export class A { @OnOrder('paid') paid() {} }
  facts: [a.ts:2 subscribes_topic orders.paid]
