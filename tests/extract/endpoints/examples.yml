# Tiny repositories. Each line of `facts` is: file:line, kind, endpoint, then `?` unless the fact is
# definite, and `@host`. The list is the exact set. The shapes of tests/cases/contracts.yml are not
# repeated here.

- name: a wrapper's callers own its requests, across barrels
  files:
    lib/http.ts: |
      export const load = (path: string) => fetch(`https://shop.example:8443/api${path}`);
    lib/index.ts: export * from './http';
    page.ts: |
      import { load } from './lib';
      export const cart = (id) => load(`/carts/${id}`);
      export const next = (page) => load(page.links.next);
  facts:
    - page.ts:2 calls_route GET /api/carts/{id} @shop.example
    - page.ts:3 calls_route None ? @shop.example

- name: a wrapper that no one calls stays unresolved
  files:
    a.py: |
      import requests
      def load(url):
          return requests.get(url)
  facts: ["a.py:3 calls_route None ?"]

- name: a class learns its base from its instances and subclasses
  files:
    api.py: |
      import requests
      class Resource:
          def __init__(self, base):
              self.base = base
          def count(self):
              return requests.get(self.base + "/count")
    use.py: |
      from api import Resource
      users = Resource("http://people/users")
      class Teams(Resource):
          def __init__(self):
              super().__init__("http://people/teams")
  facts:
    - api.py:6 calls_route GET /teams/count @people
    - api.py:6 calls_route GET /users/count @people

- name: branches on one test stay together
  files:
    a.js: |
      export const save = (id) => fetch(id ? `/notes/${id}` : '/notes', { method: id ? 'PUT' : 'POST' });
  facts: ["a.js:1 calls_route PUT /notes/{id}", a.js:1 calls_route POST /notes]

- name: an unknown prefix is never definite, and tests mount nothing
  files:
    routes.js: |
      const router = require('express').Router();
      router.get('/a/:id(\\d+)/:rest?', handle);
      module.exports = router;
    routes.test.js: require('express')().use('/test', require('./routes'));
  facts: ['routes.js:2 serves_route GET /a/{id:\d+}/{rest} ?', 'routes.js:2 serves_route GET /a/{id:\d+} ?']

- name: committed settings fill in the environment
  files:
    .env: API_URL=http://orders:80/v2
    a.ts: |
      fetch(`${process.env.API_URL}/orders`);
      fetch(`${process.env.OTHER}/stock`);
  facts: [a.ts:1 calls_route GET /v2/orders @orders, "a.ts:2 calls_route GET /stock ?"]

- name: axios through a Vue plugin and a bundler's alias
  files:
    src/common/api.service.js: |
      import Vue from 'vue';
      const Api = {
        init() { Vue.axios.defaults.baseURL = '/api'; },
        get(resource, slug = '') { return Vue.axios.get(`${resource}/${slug}`); },
      };
      export default Api;
    src/store/user.js: |
      import Service from '@/common/api.service';
      export const load = (name) => Service.get('profiles', name);
  facts: ["src/store/user.js:2 calls_route GET /api/profiles/{name}"]

- name: nestjs versions and exclusions
  files:
    main.ts: |
      import { NestFactory } from '@nestjs/core';
      const app = await NestFactory.create(App);
      app.setGlobalPrefix('api', { exclude: ['health'] });
      app.enableVersioning();
    a.ts: |
      import { Controller, Get, Version } from '@nestjs/common';
      @Controller()
      export class A {
        @Version('2') @Get('cats') cats() {}
        @Get('health') health() {}
      }
  facts: [a.ts:4 serves_route GET /api/v2/cats, a.ts:5 serves_route GET /health]

- name: fastify autoload
  files:
    app.js: |
      const app = require('fastify')();
      app.register(require('@fastify/autoload'), { dir: require('path').join(__dirname, 'routes') });
    routes/users/index.js: module.exports = async (f) => f.get('/:id', handle);
  facts: ["routes/users/index.js:1 serves_route GET /users/{id}"]

- name: flask resources on an imported application
  files:
    web/__init__.py: |
      from flask import Flask
      from flask_restful import Api
      app = Flask(__name__)
      api = Api(app, prefix="/api")
    web/views.py: |
      from web import api, app
      class Item:
          def put(self, id): ...
      api.add_resource(Item, "/items/<int:id>")
      @app.route("/files/<path:name>")
      def file(name): ...
  facts: ["web/views.py:4 serves_route PUT /api/items/{id:int}", "web/views.py:5 serves_route GET /files/{*name:.+}"]

- name: webflux router functions in Java and Kotlin
  files:
    A.java: |
      class A { RouterFunction<?> routes() {
        return RouterFunctions.route().path("/a", b -> b.GET("/{id}", h::one)).build();
      } }
    B.kt: |
      fun routes() = coRouter {
        "/b".nest { POST("/new", h::add) }
      }
  facts: ["A.java:2 serves_route GET /a/{id}", B.kt:2 serves_route POST /b/new]

- name: spring in Kotlin, with a bean's base and a config server's context path
  files:
    src/main/resources/application.yml: "{spring: {application: {name: shop}}, stock: {url: 'http://stock/v1'}}"
    config/shop.yml: "server: {servlet: {context-path: /shop}}"
    src/main/kotlin/A.kt: |
      package a
      @RestController
      @RequestMapping("/a")
      class A(private val web: WebClient) {
        @GetMapping("/{id}")
        fun one(id: String) = web.get().uri("/levels/$id").retrieve()
      }
    src/main/java/B.java: |
      class B { @Bean WebClient web(@Value("${stock.url}") String url) { return WebClient.create(url); } }
  facts:
    - src/main/kotlin/A.kt:5 serves_route GET /shop/a/{id}
    - src/main/kotlin/A.kt:6 calls_route GET /v1/levels/{id} @stock

- name: contract-first servers
  files:
    api.yml: |
      openapi: 3.0.0
      servers: [{url: /v1}]
      paths:
        /pets: {get: {operationId: list_pets}, post: {operationId: addPet}}
    A.java: |
      @RestController class A implements PetsApi {
        public Object listPets() { return null; }
      }
    app.py: |
      import connexion
      connexion.App(__name__).add_api("api.yml")
      def add_pet(): ...
  facts: [A.java:2 serves_route GET /v1/pets, app.py:3 serves_route POST /v1/pets]

- name: jax-rs
  files:
    A.java: |
      import jakarta.ws.rs.*;
      @Path("/a") class A { @DELETE @Path("{id}") void remove() {} }
  facts: ["A.java:2 serves_route DELETE /a/{id}"]

- name: a typed HttpClient has its registered base, behind an interface
  files:
    Program.cs: services.AddHttpClient<ISender, Sender>(c => c.BaseAddress = new Uri("http://menu/api/"));
    Sender.cs: |
      interface ISender { Task Get(string path); }
      class Sender(HttpClient http) : ISender { public Task Get(string path) => http.GetAsync(path); }
    Use.cs: class Use(ISender sender) { Task A(int id) => sender.Get($"dishes/{id}"); }
  facts: ["Use.cs:1 calls_route GET /api/dishes/{id} @menu"]

- name: a Go client with a helper method and a router in a field
  files:
    go.mod: module a
    client.go: |
      package a
      import ("net/http"; "github.com/go-chi/chi/v5")
      type Client struct { base string; router chi.Router }
      func (c *Client) do(method, path string) { http.NewRequest(method, c.base+path, nil) }
      func New() *Client { c := &Client{base: "http://b/v1", router: chi.NewRouter()}; c.routes(); return c }
    use.go: |
      package a
      func (c *Client) Drop(id string) { c.do("DELETE", "/things/"+id) }
      func (c *Client) routes() { c.router.Get("/own", c.own) }
  facts: ["use.go:2 calls_route DELETE /v1/things/{id} @b", use.go:3 serves_route GET /own]

- name: actix and reqwest
  files:
    src/main.rs: |
      use actix_web::{web, App};
      mod api;
      fn main() { HttpServer::new(|| App::new().service(web::scope("/api").configure(api::config))); }
    src/api.rs: |
      use actix_web::{get, web};
      #[get("/bees/{id}")]
      async fn bee(id: String) { reqwest::Client::new().post(format!("http://hive/log/{id}")).send().await; }
      pub fn config(cfg: &mut web::ServiceConfig) {
          cfg.service(bee).service(web::resource("/honey").route(web::put().to(fill)));
      }
  facts:
    - src/api.rs:2 serves_route GET /api/bees/{id}
    - src/api.rs:3 calls_route POST /log/{id} @hive
    - src/api.rs:5 serves_route PUT /api/honey

- name: generated clients
  files:
    api.ts: |
      // This class is auto generated by OpenAPI Generator
      const BASE_PATH = 'http://pets/v3';
      export function getPet(id) {
        const localVarPath = `/pet/{petId}`.replace(`{${"petId"}}`, encodeURIComponent(id));
        return { url: localVarPath, options: { method: 'GET' } };
      }
    pets.py: |
      # Generated by OpenAPI Generator
      def add_pet(self):
          return self.api_client.param_serialize(method='POST', resource_path='/pet')
  facts: ["api.ts:3 calls_route GET /v3/pet/{petId} @pets", "pets.py:2 calls_route POST /pet ?"]

- name: grpc in five languages
  files:
    cart.proto: service Cart { rpc AddItem(A) returns (B); rpc GetCart(A) returns (B); }
    a.go: |
      package a
      import (pb "x/gen"; "google.golang.org/grpc")
      type server struct{ pb.UnimplementedCartServer }
      func (s *server) AddItem() { conn, _ := grpc.NewClient("cart:7070"); pb.NewCartClient(conn).GetCart(ctx, r) }
      func (s *server) Helper() {}
    a.py: |
      import cart_pb2_grpc
      class Cart(cart_pb2_grpc.CartServicer):
          def GetCart(self, request, context):
              cart_pb2_grpc.CartStub(channel).AddItem(request)
    a.js: |
      const grpc = require('@grpc/grpc-js');
      const shop = grpc.loadPackageDefinition(definition).shop;
      new grpc.Server().addService(shop.Cart.service, { addItem });
      new shop.Cart('cart:7070').getCart({});
    A.java: |
      class A extends CartGrpc.CartImplBase {
        CartGrpc.CartBlockingStub stub;
        public void addItem(A a, StreamObserver<B> b) { stub.withWaitForReady().getCart(a); }
      }
    A.cs: |
      class A(Cart.CartClient client) : Cart.CartBase {
        public override Task<B> GetCart(A a, ServerCallContext c) => client.AddItemAsync(a);
      }
  facts:
    - a.go:4 serves_rpc Cart.AddItem
    - a.go:4 calls_rpc Cart.GetCart @cart
    - a.py:3 serves_rpc Cart.GetCart
    - a.py:4 calls_rpc Cart.AddItem
    - a.js:3 serves_rpc Cart.AddItem
    - a.js:4 calls_rpc Cart.GetCart @cart
    - A.java:3 serves_rpc Cart.AddItem
    - A.java:3 calls_rpc Cart.GetCart
    - A.cs:2 serves_rpc Cart.GetCart
    - A.cs:2 calls_rpc Cart.AddItem

- name: graphql operations
  files:
    a.ts: |
      import me from './me.graphql';
      const Q = gql`
        query Home($id: ID!) {
          owner: user(id: $id) { ...Name }
          feed { id }
        }
        ${NAME}`;
      const text = "query the database { later }!";
    me.graphql: "{ me { id } }"
    a.py: 'DROP = "mutation { dropUser(id: 1) }"'
  facts:
    - a.ts:1 calls_graphql query me
    - a.ts:4 calls_graphql query user
    - a.ts:5 calls_graphql query feed
    - a.py:1 calls_graphql mutation dropUser

- name: graphql resolvers
  files:
    a.js: |
      export const resolvers = { Query: { user: () => 1 }, User: { name: () => 2 } };
    b.ts: |
      @Resolver() class B { @Mutation(() => User, { name: 'dropUser' }) drop() {} }
    a.py: |
      import strawberry
      class Query:
          @strawberry.field
          def top_posts(self): ...
    A.java: "import org.springframework.graphql.*; class A { @QueryMapping Object feed() { return 1; } }"
    a.go: "package a\ntype mutationResolver struct{}\nfunc (r *mutationResolver) AddPost() {}"
  facts:
    - a.js:1 serves_graphql query user
    - b.ts:1 serves_graphql mutation dropUser
    - a.py:4 serves_graphql query topPosts
    - A.java:1 serves_graphql query feed
    - a.go:3 serves_graphql mutation addPost

- name: kafka, also through a wrapper
  files:
    bus.js: |
      const { Kafka } = require('kafkajs');
      const kafka = new Kafka({});
      exports.emit = (topic) => kafka.producer().send({ topic, messages: [] });
      kafka.consumer({}).subscribe({ topics: ['paid', 'lost'] });
    use.js: require('./bus').emit('placed');
    A.java: |
      class A { KafkaTemplate<String, String> out;
        @KafkaListener(topics = "${in:placed}") void on(String m) { out.send("paid", m); } }
  facts:
    - use.js:1 publishes_topic placed
    - bus.js:4 subscribes_topic paid
    - bus.js:4 subscribes_topic lost
    - A.java:2 subscribes_topic placed
    - A.java:2 publishes_topic paid

- name: rabbitmq, sqs and redis
  files:
    a.py: |
      import boto3, pika, redis
      channel = pika.BlockingConnection().channel()
      channel.basic_publish(exchange="", routing_key="jobs", body="")
      channel.basic_consume(queue="results", on_message_callback=print)
      boto3.client("sqs").send_message(QueueUrl="https://sqs.example/1/mail", MessageBody="")
      redis.Redis().publish(f"room.{room}", "hi")
      redis.Redis().pubsub().subscribe("alerts")
      events.subscribe("not-a-broker")
    a.ts: |
      import { ReceiveMessageCommand } from '@aws-sdk/client-sqs';
      new ReceiveMessageCommand({ QueueUrl: `${base}/mail` });
  facts:
    - a.py:3 publishes_topic jobs
    - a.py:4 subscribes_topic results
    - a.py:5 publishes_topic mail
    - a.py:6 publishes_topic room.{room} ?
    - a.py:7 subscribes_topic alerts
    - a.ts:2 subscribes_topic mail

- name: a subclass of a framework's class, and a placeholder that a setter replaces
  files:
    a.py: |
      from flask import Flask
      class App(Flask):
          def __init__(self):
              super().__init__(__name__)
          def page(self, path):
              self.add_url_rule("/v1" + path)
      App().page("/home")
    config.ts: |
      const config = { url: 'unset' };
      export const set = (key, value) => { config[key] = value; };
      export const get = (key) => config[key];
    a.ts: |
      import { get } from './config';
      fetch(get('url') + 'users');
  facts: [a.py:7 serves_route GET /v1/home, "a.ts:2 calls_route GET /users ?"]

- name: the smaller JavaScript clients
  files:
    a.ts: |
      import ky from 'ky';
      import useSWR from 'swr';
      import { createApi, fetchBaseQuery } from '@reduxjs/toolkit/query/react';
      ky.create({ prefixUrl: '/api' }).post('a');
      useSWR('/api/b');
      $.ajax({ url: '/api/c', type: 'PUT' });
      createApi({ baseQuery: fetchBaseQuery({ baseUrl: '/api' }), endpoints: (build) => ({
        drop: build.mutation({ query: (id) => ({ url: `d/${id}`, method: 'DELETE' }) }) }) });
      function controller($http) { $http.get('api/e/' + ($state.id || 0)); }
  facts:
    - a.ts:4 calls_route POST /api/a
    - a.ts:5 calls_route GET /api/b ?
    - a.ts:6 calls_route PUT /api/c
    - a.ts:8 calls_route DELETE /api/d/{id}
    - a.ts:9 calls_route GET /api/e/{id}

- name: the other servers and clients that the manual lists
  files:
    koa.js: |
      const router = new (require('@koa/router'))({ prefix: '/k' }).get('/a', f);
      new (require('koa'))().use(router.routes());
    echo.go: |
      package a
      import ("github.com/labstack/echo/v4"; "github.com/go-resty/resty/v2")
      func a() { echo.New().Group("/e").POST("/a", f); resty.New().SetBaseURL("http://r/v1").R().Get("/b") }
    A.java: |
      import okhttp3.Request;
      class A { void a() { new Request.Builder().url("http://ok/c").post(body).build(); } }
    A.cs: |
      using Refit;
      interface IA { [Get("/d/{id}")] Task D(int id); }
    a.py: |
      import aiohttp
      async def a(session: aiohttp.ClientSession):
          await session.put("http://aio/e")
    A.kt: |
      import org.apache.kafka.clients.consumer.KafkaConsumer
      fun main() {
        KafkaConsumer<String, String>(props).apply { subscribe(listOf("orders")) }
      }
  facts:
    - koa.js:1 serves_route GET /k/a
    - echo.go:3 serves_route POST /e/a
    - echo.go:3 calls_route GET /v1/b @r
    - A.java:2 calls_route POST /c @ok
    - A.cs:2 calls_route GET /d/{id} ?
    - a.py:3 calls_route PUT /e @aio
    - A.kt:3 subscribes_topic orders

- name: express routes in classes that an application class mounts
  files:
    users.ts: |
      import { Router } from 'express';
      export class UserRoute implements Routes {
        public path = '/users';
        public router = Router();
        constructor() { this.initializeRoutes(); }
        private initializeRoutes() { this.router.get(`${this.path}/:id`, this.user.one); }
      }
    app.ts: |
      import express from 'express';
      export class App {
        public app: express.Application;
        constructor(routes: Routes[]) { this.app = express(); this.mountAll(routes); }
        private mountAll(routes: Routes[]) { routes.forEach((route) => { this.app.use('/v1', route.router); }); }
      }
    server.ts: |
      import { App } from './app';
      import { UserRoute } from './users';
      new App([new UserRoute()]).listen();
  facts: ["users.ts:6 serves_route GET /v1/users/{id}"]

- name: an injected Angular wrapper, a base class and NestJS's HttpService
  files:
    api.ts: |
      import { HttpClient } from '@angular/common/http';
      export class Api {
        constructor(private http: HttpClient) {}
        get(path: string) { return this.http.get(`/api${path}`); }
      }
      export abstract class Crud {
        protected abstract endpoint: string;
        constructor(protected http: HttpClient) {}
        all() { return this.http.get(`/api/${this.endpoint}`); }
      }
    tags.ts: |
      import { Api, Crud } from './api';
      export class Tags { constructor(private api: Api) {} all() { return this.api.get('/tags'); } }
      export class Cats extends Crud { protected endpoint = 'cats'; }
    nest.ts: |
      import { HttpService } from '@nestjs/axios';
      import { ConfigService } from '@nestjs/config';
      export class Pay { constructor(private h: HttpService, private c: ConfigService) {}
        go() { return this.h.post(`${this.c.get('PAY_URL')}/charges`); } }
  facts:
    - api.ts:9 calls_route GET /api/cats
    - tags.ts:2 calls_route GET /api/tags
    - nest.ts:4 calls_route POST /charges ?

- name: chi resources, and gin handlers behind an interface
  files:
    go.mod: module a
    main.go: |
      package main
      import ("a/user"; "github.com/gin-gonic/gin"; "github.com/go-chi/chi/v5")
      type todos struct{}
      type Routes interface { Setup(g *gin.RouterGroup) }
      func (t todos) Routes() chi.Router { r := chi.NewRouter(); r.With(page).Get("/", t.List); return r }
      func main() {
        chi.NewRouter().Mount("/todos", todos{}.Routes())
        for _, each := range []Routes{user.New()} { each.Setup(gin.New().Group("/v1")) }
      }
    user/user.go: |
      package user
      import "github.com/gin-gonic/gin"
      type Handler struct{}
      func New() *Handler { return &Handler{} }
      func (h *Handler) Setup(g *gin.RouterGroup) { g.GET("/me", h.Me) }
  facts: [main.go:5 serves_route GET /todos, user/user.go:5 serves_route GET /v1/me]

- name: URL builders, settings objects and routers in a list
  files:
    A.java: |
      class A { @Autowired RestTemplate rest;
        void a(String id) {
          var uri = UriComponentsBuilder.fromHttpUrl("http://b").path("/c/{id}").queryParam("q", 1).build(id);
          rest.getForObject(uri, String.class); } }
    items.py: |
      from fastapi import APIRouter
      router = APIRouter(prefix="/items")
      @router.get("")
      def items(): ...
    config.py: |
      class Settings(BaseSettings):
          prefix: str = "/api"
          stock: str = "http://stock/v1"
      @lru_cache
      def get_settings() -> Settings:
          return Settings()
    main.py: |
      import httpx, items
      from config import get_settings
      from fastapi import FastAPI
      def create():
          app = FastAPI()
          for each in [items.router]:
              app.include_router(each, prefix=get_settings().prefix)
      class Stock:
          def _send(self, method, path, **options):
              with httpx.Client(base_url=get_settings().stock) as client:
                  return client.request(method, path, **options)
          def hold(self, sku):
              return self._send("POST", f"/holds/{sku}", json={})
  facts:
    - A.java:4 calls_route GET /c/{id} @b
    - items.py:3 serves_route GET /api/items
    - main.py:13 calls_route POST /v1/holds/{sku} @stock

- name: a method with a computed name
  files:
    store.js: export const actions = { [LOGIN]() { return fetch('/api/login'); } };
  facts: [store.js:1 calls_route GET /api/login]

- name: Node's callback clients, with URLs from a script that wraps itself in a function
  files:
    urls.js: |
      (function () {
        module.exports = { stock: 'http://stock/items' };
      }());
    a.js: |
      const request = require('request'), urls = require('./urls');
      const https = require('https'), needle = require('needle');
      function drop(id) { request({ uri: urls.stock + '/' + id, method: 'DELETE' }, done); }
      request(urls.stock, done);
      request.defaults({ baseUrl: 'http://bank/v1' }).post('/charges');
      https.request({ hostname: 'mail', path: '/send', method: 'PUT' });
      https.get('https://news/feed');
      needle('patch', 'http://stock/levels');
  facts:
    - a.js:3 calls_route DELETE /items/{id} @stock
    - a.js:4 calls_route GET /items @stock
    - a.js:5 calls_route POST /v1/charges @bank
    - a.js:6 calls_route PUT /send @mail
    - a.js:7 calls_route GET /feed @news
    - a.js:8 calls_route PATCH /levels @stock

- name: AngularJS injects by name
  files:
    app.js: |
      angular.module('shop').constant('Where', { api: '/api' });
    a.js: |
      export class Carts {
        constructor(Where, $http) { this.where = Where; this.send = $http; }
        empty(id) { return this.send({ url: this.where.api + '/carts/' + id, method: 'DELETE' }); }
      }
  facts: ["a.js:3 calls_route DELETE /api/carts/{id}"]

- name: wrappers that pass on the rest of their arguments, or pick a method by name
  files:
    api.js: |
      const send = (method, url) => fetch('/v2' + url, { method });
      export default { get: (...rest) => send('GET', ...rest), put: (...rest) => send('PUT', ...rest) };
    hooks.js: |
      import api from './api';
      export const useChange = (method, url) => useCallback(() => api[method](url));
    a.js: |
      import api from './api';
      api.get('/boards');
    b.js: |
      import { useChange } from './hooks';
      export const Form = () => useChange('put', '/cards');
  facts: [a.js:2 calls_route GET /v2/boards, b.js:2 calls_route PUT /v2/cards]

- name: a base class that sends to its subclasses' routes
  files:
    base.ts: |
      const relative = (path) => new URL(path, 'http://x').toString().replace('http://x', '');
      export abstract class Crud {
        constructor(protected requests: Requests) {}
        all() { return this.requests.get(relative(this.baseRoute)); }
        add(item) { return this.requests.post(this.baseRoute, item); }
      }
    tags.ts: |
      import { Crud } from './base';
      export class Tags extends Crud {
        baseRoute = '/api/tags';
        top() { return this.requests.get('/api/tags/top'); }
      }
  facts:
    - base.ts:4 calls_route GET /api/tags ?
    - base.ts:5 calls_route POST /api/tags ?
    - tags.ts:4 calls_route GET /api/tags/top ?

- name: Apache HttpClient
  files:
    Sender.java: |
      import org.apache.http.client.methods.HttpPost;
      class Sender {
        private String base;
        Sender(String base) { this.base = base; }
        void send(String id) { HttpPost post = new HttpPost(base + id); }
      }
    Shop.java: |
      class Shop {
        void buy(String id) { Sender sender = new Sender("http://cart/items/"); sender.send(id); }
      }
  facts:
    - Sender.java:5 calls_route POST /items/{id} @cart
    - Shop.java:2 calls_route POST /items/{id} @cart

- name: options that .NET binds to settings
  files:
    appsettings.json: '{"Urls": {"stockBase": "http://stock/api/"}}'
    A.cs: |
      class A(HttpClient http, IOptions<Urls> urls) {
        Task List() => http.GetAsync($"{urls.Value.StockBase}items");
      }
  facts: [A.cs:2 calls_route GET /api/items @stock]

- name: the constants that DGS generates
  files:
    A.java: |
      import com.netflix.graphql.dgs.DgsData;
      import shop.DgsConstants;
      import shop.DgsConstants.MUTATION;
      class A {
        @DgsData(parentType = DgsConstants.QUERY_TYPE, field = DgsConstants.QUERY.TopItems) Object a() {}
        @DgsData(parentType = MUTATION.TYPE_NAME, field = MUTATION.Buy) Object b() {}
        @DgsData(parentType = DgsConstants.ITEM.TYPE_NAME, field = "price") Object c() {}
      }
  facts: [A.java:5 serves_graphql query topItems, A.java:6 serves_graphql mutation buy]

- name: hey-api's runtime, copied into the repository, makes no request of its own
  files:
    client/client.gen.ts: |
      import axios from 'axios';
      export const createClient = (config: Config = {}): Client => {
        const all = mergeConfigs(config);
        return { get: () => axios({ url: `/${all.url ?? ''}` }) };
      };
  facts: []

- name: every branch of a conditional directive
  files:
    Program.cs: |
      var app = WebApplication.Create();
      #if DEBUG
      app.MapGet("/a", Show);
      #elif STAGING
      app.MapGet("/b", Show);
      #else
      app.MapGet("/c", Show);
      #endif
      app.MapGet("/d", Show);
  facts:
    - Program.cs:3 serves_route GET /a
    - Program.cs:5 serves_route GET /b
    - Program.cs:7 serves_route GET /c
    - Program.cs:9 serves_route GET /d

- name: Refit under a global using
  files:
    IStock.cs: |
      public interface IStock { [Get("/items/{id}")] Task<Item> Find(int id); }
  facts: ["IStock.cs:1 calls_route GET /items/{id} ?"]

- name: a URL made of the page's own protocol and host
  files:
    a.js: fetch(window.location.protocol + '//' + window.location.host + '/login');
  facts: [a.js:1 calls_route GET /login]

- name: a resolver map of imported roots
  files:
    Query.ts: |
      export default { accounts() {} };
    index.ts: |
      import Query from './Query';
      export default { Query, Mutation };
  facts: [Query.ts:1 serves_graphql query accounts]

- name: controllers whose own mapping cannot be seen
  files:
    A.java: |
      @ShopController class A { @GetMapping("/carts") void carts() {} }
      class Base { @GetMapping("/{id}") void one() {} }
      @RestController @RequestMapping("/users") class Users extends Base {}
    B.java: |
      import jakarta.ws.rs.*;
      class Lines { @DELETE @Path("lines") void drop() {} }
  facts:
    - A.java:1 serves_route GET /carts ?
    - A.java:3 serves_route GET /users/{id}
    - B.java:2 serves_route DELETE /lines ?

- name: a library crate with a name and a root of its own
  files:
    paths/Cargo.toml: "[package]\nname = 'shop-paths'\n[lib]\nname = 'paths'\npath = 'all.rs'"
    paths/all.rs: 'pub const CARTS: &str = "http://shop/carts";'
    app/Cargo.toml: "[package]\nname = 'app'\n[dependencies]\nshop-paths.path = '../paths'"
    app/src/main.rs: fn main() { reqwest::get(paths::CARTS); }
  facts: ["app/src/main.rs:1 calls_route GET /carts @shop"]

- name: fields that are assigned to each other
  files:
    a.py: |
      import requests
      class A:
          one: dict | None = None
          two: dict | None = None
          def a(self, given=None):
              if given is None and self.one:
                  given = self.one
              self.one = given
          def b(self, config): self.two = dict(config)
          def c(self): self.one = self.two
          def d(self): requests.get("http://h/carts/" + self.one["id"])
  facts: ["a.py:11 calls_route GET /carts/{id} @h"]

- name: a global using that is static or an alias brings a URL into every file
  files:
    Usings.cs: "global using static Shop.Urls;\nglobal using Other = Shop.Urls;"
    Urls.cs: 'namespace Shop; public class Urls { public const string Carts = "http://shop/carts"; }'
    A.cs: |
      using System.Net.Http;
      class A { HttpClient _http;
        void F() { _http.GetAsync(Carts); }
        void G() { _http.DeleteAsync(Other.Carts); } }
  facts: ["A.cs:3 calls_route GET /carts @shop", "A.cs:4 calls_route DELETE /carts @shop"]

- name: rabbitmq in Spring, with beans, containers and annotated bindings
  files:
    Config.java: |
      import org.springframework.amqp.core.*;
      class Config {
        @Bean Queue jobs() { return QueueBuilder.durable("jobs").build(); }
        @Bean Queue mail() { return new Queue("mail", false); }
        @Bean TopicExchange shop() { return new TopicExchange("shop"); }
        @Bean FanoutExchange news() { return new FanoutExchange("news"); }
        @Bean Binding a(Queue jobs, TopicExchange e) { return BindingBuilder.bind(jobs).to(e).with("order.*"); }
        @Bean Binding b() { return BindingBuilder.bind(mail()).to(news()); }
        void c() { SimpleMessageListenerContainer box = new SimpleMessageListenerContainer(); box.setQueueNames("jobs"); } }
    Use.java: |
      import org.springframework.amqp.core.FanoutExchange;
      class Use { RabbitTemplate template; FanoutExchange fanout;
        void send() { template.convertAndSend(fanout.getName(), "", body); }
        @RabbitListener(queues = "#{mail.name}") void a(String m) {}
        @RabbitListener(bindings = @QueueBinding(value = @Queue, exchange = @Exchange("shop"), key = "paid")) void b(String m) {} }
  facts:
    - Config.java:7 subscribes_topic order.*
    - Config.java:8 subscribes_topic news
    - Config.java:9 subscribes_topic jobs
    - Use.java:3 publishes_topic news
    - Use.java:4 subscribes_topic mail
    - Use.java:5 subscribes_topic paid

- name: rabbitmq through aio-pika and lapin
  files:
    a.py: |
      import aio_pika
      async def run():
          channel = await (await aio_pika.connect(url)).channel()
          logs = await channel.declare_exchange("logs", aio_pika.ExchangeType.FANOUT)
          await logs.publish(message, routing_key="info")
          await channel.default_exchange.publish(message, routing_key="jobs")
          queue = await channel.declare_queue("audit")
          await queue.bind(logs)
          await queue.consume(print)
    a.rs: |
      use lapin::Channel;
      async fn run(channel: Channel) { channel.basic_publish("", "jobs", options, body, properties).await; }
  facts:
    - a.py:5 publishes_topic logs
    - a.py:6 publishes_topic jobs
    - a.py:8 subscribes_topic logs
    - a.py:9 subscribes_topic audit
    - a.rs:2 publishes_topic jobs

- name: nats, with JetStream
  files:
    a.go: |
      package main
      import ("context"; "github.com/nats-io/nats.go"; "github.com/nats-io/nats.go/jetstream")
      func run(ctx context.Context) {
        nc, _ := nats.Connect(url)
        nc.Publish("orders.new", nil)
        nc.QueueSubscribe("orders.*", "workers", handle)
        js, _ := jetstream.New(nc)
        js.Publish(ctx, "orders.paid", nil)
        s, _ := js.CreateStream(ctx, jetstream.StreamConfig{Name: "ORDERS", Subjects: []string{"orders.>"}})
        s.CreateOrUpdateConsumer(ctx, jetstream.ConsumerConfig{Durable: "all"})
        js.CreateConsumer(ctx, "OTHER", jetstream.ConsumerConfig{FilterSubject: "other.one"})
        nc.PublishMsg(&nats.Msg{Subject: "whole"})
      }
    a.py: |
      import nats
      async def run():
          nc = await nats.connect(url)
          await nc.request("help", b"")
          await nc.jetstream().pull_subscribe("orders.new", "durable")
    a.ts: |
      import { connect } from 'nats';
      const nc = await connect({});
      nc.subscribe('hello');
      (await nc.jetstreamManager()).consumers.add('S', { filter_subject: 'a.b' });
    A.java: |
      import io.nats.client.*;
      class A { void run(Connection nc) { nc.publish("a", body);
        nc.createDispatcher(handler).subscribe("b"); } }
    A.cs: |
      class A(INatsConnection nats) { async Task Run() { await nats.PublishAsync("a", 1);
        await foreach (var m in nats.SubscribeAsync<int>(subject: "b")) {} } }
    a.rs: |
      async fn run() { let client = async_nats::connect(url).await?; client.publish("a", body).await?; }
  facts:
    - a.go:5 publishes_topic orders.new
    - a.go:6 subscribes_topic orders.*
    - a.go:8 publishes_topic orders.paid
    - a.go:10 subscribes_topic orders.>
    - a.go:11 subscribes_topic other.one
    - a.go:12 publishes_topic whole
    - a.py:4 publishes_topic help
    - a.py:5 subscribes_topic orders.new
    - a.ts:3 subscribes_topic hello
    - a.ts:4 subscribes_topic a.b
    - A.java:2 publishes_topic a
    - A.java:3 subscribes_topic b
    - A.cs:1 publishes_topic a
    - A.cs:2 subscribes_topic b
    - a.rs:1 publishes_topic a

- name: each subclass and instance owns the topic that it gives its base
  files:
    base.ts: |
      import { Stan } from 'node-nats-streaming';
      export enum Subjects { Placed = 'order:placed', Paid = 'order:paid' }
      export abstract class Listener {
        abstract subject: Subjects;
        constructor(protected client: Stan) {}
        listen() { this.client.subscribe(this.subject, 'group'); } }
      export abstract class Publisher {
        abstract subject: Subjects;
        constructor(protected client: Stan) {}
        publish(data) { return new Promise((done) => this.client.publish(this.subject, data, done)); } }
    placed.ts: |
      import { Listener, Subjects } from './base';
      export class Placed extends Listener { readonly subject = Subjects.Placed; }
    paid.ts: |
      import { Publisher, Subjects } from './base';
      export class Paid extends Publisher { subject: Subjects.Paid = Subjects.Paid; }
    sender.py: |
      from kafka import KafkaProducer
      class Sender:
          def __init__(self, topic):
              self.topic = topic
              self.producer = KafkaProducer()
          def send(self, body):
              self.producer.send(self.topic, body)
    use.py: |
      from enum import Enum
      from sender import Sender
      class Topics(Enum):
          MAIL = "mail"
      mail = Sender(Topics.MAIL.value)
  facts:
    - placed.ts:2 subscribes_topic order:placed
    - paid.ts:2 publishes_topic order:paid
    - use.py:5 publishes_topic mail

- name: a topic from an abstract method, a header, and the caller of an interface in Go
  files:
    Base.java: |
      abstract class Base { KafkaTemplate<String, String> template;
        abstract String topic();
        void publish(String body) { template.send(topic(), body); }
        void audit() { template.send(MessageBuilder.withPayload("").setHeader(KafkaHeaders.TOPIC, "audit").build()); } }
    Placed.java: class Placed extends Base { String topic() { return "placed"; } }
    go.mod: module shop
    bus/bus.go: |
      package bus
      import "github.com/segmentio/kafka-go"
      type Publisher interface { Publish(topic string) }
      type writer struct { out *kafka.Writer }
      func (w *writer) Publish(topic string) { w.out.WriteMessages(ctx, kafka.Message{Topic: topic}) }
    orders/orders.go: |
      package orders
      import "shop/bus"
      type Service struct { events bus.Publisher }
      func (s *Service) Pay() { s.events.Publish("paid") }
    a.ts: |
      import { RabbitSubscribe } from '@golevelup/nestjs-rabbitmq';
      export class A { @RabbitSubscribe({ exchange: 'shop', routingKey: 'paid', queue: 'a' }) on() {} }
  facts:
    - Placed.java:1 publishes_topic placed
    - Base.java:4 publishes_topic audit
    - orders/orders.go:4 publishes_topic paid
    - a.ts:2 subscribes_topic paid

- name: a base class and a constant from a package outside the repository
  files:
    a.ts: |
      import { Listener, Publisher, Subjects, settings } from '@shop/common';
      import Redis from 'ioredis';
      export class A extends Listener<Placed> { subject: Subjects.Placed = Subjects.Placed; }
      export class B extends Publisher<Paid> { readonly subject = Subjects.Paid; }
      new Redis().publish(Subjects.Lost, '');
      new Redis().publish(settings.Topic, '');
  facts:
    - a.ts:3 subscribes_topic {Subjects.Placed} ?
    - a.ts:4 publishes_topic {Subjects.Paid} ?
    - a.ts:5 publishes_topic {Subjects.Lost} ?
    - a.ts:6 publishes_topic None ?

- name: a topic from functional options in Go
  files:
    go.mod: module shop
    bus/bus.go: |
      package bus
      import amqp "github.com/rabbitmq/amqp091-go"
      type publisher struct { key string; channel *amqp.Channel }
      type Option func(*publisher)
      func Key(key string) Option { return func(p *publisher) { p.key = key } }
      func New(options ...Option) *publisher {
        p := &publisher{key: "unset"}
        for _, option := range options { option(p) }
        return p
      }
      func (p *publisher) Publish(body []byte) { p.channel.Publish("shop", p.key, false, false, body) }
    main.go: |
      package main
      import "shop/bus"
      func main() { bus.New(bus.Key("placed")).Publish(nil) }
  facts:
    - main.go:3 publishes_topic placed

- name: sns, and the queues that subscribe to it
  files:
    a.py: |
      import boto3
      sns, sqs = boto3.client("sns"), boto3.resource("sqs")
      sns.publish(TopicArn="arn:aws:sns:eu-west-1:1:placed", Message="")
      topic, queue = sns.create_topic(Name="paid"), sqs.create_queue(QueueName="mail")
      sns.subscribe(TopicArn=topic["TopicArn"], Protocol="sqs", Endpoint=queue.attributes["QueueArn"])
      sns.subscribe(TopicArn=topic["TopicArn"], Protocol="email", Endpoint="a@example.com")
    a.ts: |
      import { SNSClient, PublishCommand } from '@aws-sdk/client-sns';
      new SNSClient({}).send(new PublishCommand({ TopicArn: `arn:aws:sns:${region}:1:placed` }));
    A.java: |
      import software.amazon.awssdk.services.sns.SnsClient;
      class A { void run(SnsClient sns) { sns.publish(PublishRequest.builder().message("").topicArn("arn:placed").build()); } }
    A.cs: |
      class A(IAmazonSimpleNotificationService sns, IAmazonSQS sqs) { void Run() {
        sns.PublishAsync(new PublishRequest { TopicArn = "arn:placed" });
        sqs.ReceiveMessageAsync(new ReceiveMessageRequest { QueueUrl = "https://sqs.example/1/mail" }); } }
    a.go: |
      package main
      import ("github.com/aws/aws-sdk-go-v2/aws"; "github.com/aws/aws-sdk-go-v2/service/sns")
      func run(client *sns.Client) { client.Publish(ctx, &sns.PublishInput{TopicArn: aws.String("arn:placed")}) }
  facts:
    - a.py:3 publishes_topic placed
    - a.py:5 subscribes_topic paid
    - a.ts:2 publishes_topic placed
    - A.java:2 publishes_topic placed
    - A.cs:2 publishes_topic placed
    - A.cs:3 subscribes_topic mail
    - a.go:3 publishes_topic placed

- name: Google Pub/Sub
  files:
    a.py: |
      from google.cloud import pubsub_v1
      publisher, subscriber = pubsub_v1.PublisherClient(), pubsub_v1.SubscriberClient()
      topic, inbox = publisher.topic_path(project, "placed"), f"projects/{project}/subscriptions/inbox"
      publisher.publish(topic, b"")
      subscriber.create_subscription(request={"name": inbox, "topic": topic})
      subscriber.subscribe(inbox, callback=print)
    a.js: |
      const { PubSub } = require('@google-cloud/pubsub');
      const client = new PubSub();
      client.topic('placed').publishMessage({ data });
      client.subscription('inbox').on('message', handle).on('error', handle);
    a.go: |
      package main
      import "cloud.google.com/go/pubsub"
      func run(ctx context.Context, client *pubsub.Client) {
        topic := client.Topic("placed")
        topic.Publish(ctx, &pubsub.Message{})
        inbox, _ := client.CreateSubscription(ctx, "inbox", pubsub.SubscriptionConfig{Topic: topic})
        inbox.Receive(ctx, handle)
      }
    A.java: |
      import com.google.cloud.pubsub.v1.Publisher;
      class A { PubSubTemplate template; void run() {
        Publisher.newBuilder(TopicName.of(project, "placed")).build().publish(message);
        template.subscribe("inbox", handler); } }
    A.cs: |
      using Google.Cloud.PubSub.V1;
      await SubscriberClient.CreateAsync(SubscriptionName.FromProjectSubscription(project, "inbox"));
  facts:
    - a.py:4 publishes_topic placed
    - a.py:5 subscribes_topic placed
    - a.py:6 subscribes_topic inbox
    - a.js:3 publishes_topic placed
    - a.js:4 subscribes_topic inbox
    - a.go:5 publishes_topic placed
    - a.go:6 subscribes_topic placed
    - a.go:7 subscribes_topic inbox
    - A.java:3 publishes_topic placed
    - A.java:4 subscribes_topic inbox
    - A.cs:2 subscribes_topic inbox

- name: jms
  files:
    A.java: |
      import jakarta.jms.*;
      class A { JmsTemplate template; Queue audit;
        @Bean Queue audit() { return new ActiveMQQueue("audit"); }
        @JmsListener(destination = "${in:mailbox}") void on(String m) { template.convertAndSend("sent", m); }
        void log() { template.send(audit, creator); }
        void plain(Session session) { session.createConsumer(session.createTopic("news")); } }
  facts:
    - A.java:4 subscribes_topic mailbox
    - A.java:4 publishes_topic sent
    - A.java:5 publishes_topic audit
    - A.java:6 subscribes_topic news

- name: MassTransit
  files:
    Messages.cs: public record Placed(int Id); public record Paid { public int Id { get; init; } }
    A.cs: |
      using MassTransit;
      class A(IPublishEndpoint bus, IRequestClient<CheckStock> client) : IConsumer<Placed> {
        public async Task Consume(ConsumeContext<Placed> context) {
          await context.Publish(new Paid { Id = 1 });
          await bus.Publish<Shop.Shipped>(new { Id = 1 });
          await Send(new Lost(1)); }
        Task Send<T>(T message) => bus.Publish(message);
        async Task Ask(ISendEndpointProvider all) { var to = await all.GetSendEndpoint(uri); await to.Send(new Placed(1)); }
        Task Local(IMediator mediator) => mediator.Publish(new Placed(1));
        Task Mapped(Basket basket) { var message = basket.Adapt<Checkout>(); return bus.Publish(message); }
        Task Made(Basket basket) => bus.Publish(factory.From(basket)); }
    Saga.cs: |
      class Saga : MassTransitStateMachine<Order> {
        public Event<Paid> Paid { get; set; }
        public Saga() { Initially(When(Paid).Publish(context => new Placed(1)).TransitionTo(Done)); } }
  facts:
    - A.cs:2 subscribes_topic Placed
    - A.cs:2 publishes_topic CheckStock
    - A.cs:4 publishes_topic Paid
    - A.cs:5 publishes_topic Shipped
    - A.cs:6 publishes_topic Lost
    - A.cs:8 publishes_topic Placed
    - A.cs:10 publishes_topic Checkout
    - A.cs:11 publishes_topic None ?
    - Saga.cs:2 subscribes_topic Paid
    - Saga.cs:3 publishes_topic Placed

- name: a bus of integration events, and CAP
  files:
    A.cs: |
      class A(IEventBus eventBus) : IIntegrationEventHandler<PaidIntegrationEvent> { void Run() {
        outbox.Save(new PlacedIntegrationEvent(1));
        eventBus.Subscribe<LostEvent, LostHandler>(); } }
    B.cs: |
      class B(ICapPublisher bus) {
        [CapSubscribe("paid")] void On() { bus.Publish("sent", 1); } }
  facts:
    - A.cs:1 subscribes_topic PaidIntegrationEvent ?
    - A.cs:2 publishes_topic PlacedIntegrationEvent ?
    - A.cs:3 subscribes_topic LostEvent ?
    - B.cs:2 subscribes_topic paid
    - B.cs:2 publishes_topic sent

- name: Celery's tasks
  files:
    shop/__init__.py: ""
    shop/tasks.py: |
      from celery import Celery, shared_task
      app = Celery()
      @shared_task
      def bill(order): ...
      @app.task(bind=True, name="mail.send")
      def mail(self): ...
    shop/views.py: |
      from shop import tasks
      def place(pool, celery_app):
          from shop.tasks import mail
          tasks.bill.delay(1)
          mail.s().apply_async()
          celery_app.send_task("stock.reserve")
          pool.apply_async(print)
  facts:
    - shop/tasks.py:4 subscribes_topic shop.tasks.bill
    - shop/tasks.py:5 subscribes_topic mail.send
    - shop/views.py:4 publishes_topic shop.tasks.bill
    - shop/views.py:5 publishes_topic mail.send
    - shop/views.py:6 publishes_topic stock.reserve ?

- name: Spring Cloud Stream
  files:
    a/pom.xml: <project><artifactId>spring-cloud-stream-binder-kafka</artifactId></project>
    a/src/main/resources/application.properties: |
      spring.cloud.function.definition=bill
      spring.cloud.stream.bindings.bill-in-0.destination=placed
      spring.cloud.stream.bindings.input.destination=legacy
    a/src/main/java/A.java: |
      import org.springframework.cloud.stream.function.StreamBridge;
      class A { StreamBridge bridge;
        @Bean Function<Order, Bill> bill() { return order -> null; }
        @Bean Supplier<Clock> unbound() { return null; }
        @StreamListener(Sink.INPUT) void on(String m) { bridge.send("audit", m); } }
    b/src/main/java/B.java: "class B { @Bean Supplier<Clock> clock() { return null; } }"
  facts:
    - a/src/main/java/A.java:3 subscribes_topic placed
    - a/src/main/java/A.java:3 publishes_topic bill-out-0
    - a/src/main/java/A.java:5 subscribes_topic legacy
    - a/src/main/java/A.java:5 publishes_topic audit

- name: Dapr
  files:
    A.cs: |
      class A(DaprClient dapr) { [Topic("pubsub", "paid")] void On() {
        dapr.PublishEventAsync("pubsub", "placed", order);
        dapr.InvokeMethodAsync<Cart>(HttpMethod.Get, "carts", "api/cart"); } }
    a.py: |
      from dapr.clients import DaprClient
      with DaprClient() as client:
          client.publish_event(pubsub_name="pubsub", topic_name="placed")
          client.invoke_method("carts", "checkout", data="", http_verb="POST")
    a.js: |
      import { DaprServer } from '@dapr/dapr';
      new DaprServer().pubsub.subscribe('pubsub', 'placed', handle);
      fetch(`http://localhost:${port}/v1.0/invoke/carts/method/api/cart`);
    a.go: |
      package main
      import "github.com/dapr/go-sdk/service/common"
      var placed = &common.Subscription{PubsubName: "pubsub", Topic: "placed"}
  facts:
    - A.cs:1 subscribes_topic paid
    - A.cs:2 publishes_topic placed
    - A.cs:3 calls_route GET /api/cart @carts
    - a.py:3 publishes_topic placed
    - a.py:4 calls_route POST /checkout @carts
    - a.js:2 subscribes_topic placed
    - a.js:3 calls_route GET /api/cart @carts
    - a.go:3 subscribes_topic placed

- name: the message patterns of NestJS, and BullMQ
  files:
    a.ts: |
      import { ClientProxy, EventPattern, MessagePattern } from '@nestjs/microservices';
      export class A { constructor(@Inject('MATH') private readonly math: ClientProxy) {}
        @MessagePattern({ role: 'a', cmd: 'sum' }) sum() { this.math.emit('summed', 1); }
        @EventPattern('placed') on() { return this.math.send({ cmd: 'sum', role: 'a' }, 1); } }
    queue.ts: |
      import { Queue, Worker } from 'bullmq';
      export const mail = new Queue('mail');
      new Worker('images', async (job) => {});
    use.ts: |
      import { mail } from './queue';
      export const greet = () => mail.add('greeting', {});
    b.ts: |
      import { InjectQueue, Processor } from '@nestjs/bull';
      @Processor('audio') export class B { constructor(@InjectQueue('video') private video: Queue) {}
        run() { this.video.add({}); } }
  facts:
    - a.ts:3 subscribes_topic cmd:sum,role:a
    - a.ts:3 publishes_topic summed
    - a.ts:4 subscribes_topic placed
    - a.ts:4 publishes_topic cmd:sum,role:a
    - queue.ts:3 subscribes_topic images
    - use.ts:2 publishes_topic mail
    - b.ts:2 subscribes_topic audio
    - b.ts:3 publishes_topic video

- name: Azure Service Bus, MQTT and Watermill
  files:
    A.cs: |
      class A(ServiceBusClient client) { void Run() { client.CreateSender("placed");
        client.CreateProcessor("paid", "inbox"); } }
    A.java: |
      import com.azure.messaging.servicebus.*;
      class A { void run() { new ServiceBusClientBuilder().connectionString(s).sender().queueName("placed").buildClient(); }
        void send(ServiceBusSenderClient sender) { sender.sendMessage(message); } }
    bus.py: |
      from azure.servicebus import ServiceBusClient
      ServiceBusClient.from_connection_string(s).get_subscription_receiver(topic_name="placed", subscription_name="a")
    bus.js: |
      const { ServiceBusClient } = require('@azure/service-bus');
      new ServiceBusClient(s).createReceiver('placed');
    a.py: |
      import paho.mqtt.client as mqtt
      def on_connect(client, data):
          client.subscribe([("rooms/+/heat", 0), ("alarm", 1)])
      mqtt.Client().publish("rooms/1/heat", "20")
    a.js: require('mqtt').connect(url).subscribe('alarm');
    B.java: |
      import org.eclipse.paho.client.mqttv3.MqttClient;
      class B { void run(MqttClient device) { device.publish("alarm", message); } }
    b.go: |
      package main
      import mqtt "github.com/eclipse/paho.mqtt.golang"
      func listen() { mqtt.NewClient(options).Subscribe("alarm", 0, nil) }
    a.go: |
      package main
      import "github.com/ThreeDotsLabs/watermill/message"
      func run(out message.Publisher, router *message.Router) { out.Publish("placed", m)
        router.AddHandler("bill", "placed", in, "billed", out, handle) }
  facts:
    - A.cs:1 publishes_topic placed
    - A.cs:2 subscribes_topic paid
    - A.java:2 publishes_topic placed
    - A.java:3 publishes_topic None ?
    - bus.py:2 subscribes_topic placed
    - bus.js:2 subscribes_topic placed
    - a.py:3 subscribes_topic rooms/+/heat ?
    - a.py:3 subscribes_topic alarm ?
    - a.py:4 publishes_topic rooms/1/heat
    - a.js:1 subscribes_topic alarm
    - B.java:2 publishes_topic alarm
    - b.go:3 subscribes_topic alarm
    - a.go:3 publishes_topic placed
    - a.go:4 subscribes_topic placed
    - a.go:4 publishes_topic billed

- name: the clients of WebSockets
  files:
    a.ts: |
      import { io } from 'socket.io-client';
      import SockJS from 'sockjs-client';
      import * as signalR from '@microsoft/signalr';
      new WebSocket('wss://chat:8080/live');
      io('http://chat:3000/admin');
      io({ path: '/rooms' });
      new SockJS('/stomp');
      new signalR.HubConnectionBuilder().withUrl('/hub').build();
    a.py: |
      import socketio, websockets
      websockets.connect("ws://chat/live")
      socketio.Client().connect("http://chat")
    a.go: |
      package main
      import "github.com/gorilla/websocket"
      func run() { websocket.DefaultDialer.Dial("ws://chat/live", nil) }
    A.cs: new HubConnectionBuilder().WithUrl("http://chat/hub").Build();
  facts:
    - a.ts:4 calls_route GET /live @chat
    - a.ts:5 calls_route GET /socket.io @chat
    - a.ts:6 calls_route GET /rooms
    - a.ts:7 calls_route GET /stomp
    - a.ts:8 calls_route GET /hub
    - a.py:2 calls_route GET /live @chat
    - a.py:3 calls_route GET /socket.io @chat
    - a.go:3 calls_route GET /live @chat
    - A.cs:1 calls_route GET /hub @chat

- name: the servers of WebSockets
  files:
    a.js: |
      const { WebSocketServer } = require('ws');
      new WebSocketServer({ server, path: '/live' });
      require('socket.io')(server, { cors: {} });
    b.ts: "@WebSocketGateway({ path: '/rooms' }) export class B {}"
    a.py: |
      from fastapi import APIRouter, FastAPI
      app, router = FastAPI(), APIRouter(prefix="/v1")
      @router.websocket("/live/{room}")
      async def live(socket): ...
      app.include_router(router)
    A.java: |
      @ServerEndpoint("/chat") class A {
        void register(StompEndpointRegistry registry) { registry.addEndpoint("/stomp").withSockJS(); } }
    A.cs: |
      var app = WebApplication.CreateBuilder(args).Build();
      app.MapHub<Chat>("/hub");
  facts:
    - a.js:2 serves_route GET /live
    - a.js:3 serves_route GET /socket.io
    - b.ts:1 serves_route GET /rooms
    - a.py:3 serves_route GET /v1/live/{room}
    - A.java:1 serves_route GET /chat
    - A.java:2 serves_route GET /stomp
    - A.cs:2 serves_route GET /hub

- name: Refit appends a path to all of the address that it is given
  files:
    A.cs: |
      class A {
        A(HttpClient client) {
          client.BaseAddress = new Uri("http://stock/api");
          RestService.For<IStock>(client);
          RestService.For<IPrices>("http://prices/v1");
        }
      }
    IStock.cs: |
      interface IStock { [Get("/items")] Task Items(); }
      interface IPrices { [Get("/prices")] Task Prices(); }
  facts:
    - IStock.cs:1 calls_route GET /api/items @stock
    - IStock.cs:2 calls_route GET /v1/prices @prices

- name: Micronaut's controller and client share an interface of another module
  files:
    api/src/main/java/api/Pets.java: |
      package api;
      import io.micronaut.http.annotation.*;
      public interface Pets {
        @Get("/{id}{?full}") String one(String id);
        @Post void add(@Body String pet);
      }
    shop/src/main/resources/application.yml: "micronaut: {server: {context-path: /v1}}"
    shop/src/main/java/shop/Shop.java: |
      package shop;
      import api.Pets;
      import io.micronaut.http.annotation.*;
      @Controller("/pets") class Shop implements Pets {
        public String one(String id) { return id; }
        @Put(uris = {"/a", "/b"}) public void add(String pet) {}
      }
    web/src/main/java/web/Shop.java: |
      package web;
      import io.micronaut.http.client.annotation.Client;
      import api.Pets;
      @Client(id = "shop", path = "/v1/pets") interface Shop extends Pets {}
  facts:
    - shop/src/main/java/shop/Shop.java:5 serves_route GET /v1/pets/{id}
    - shop/src/main/java/shop/Shop.java:6 serves_route PUT /v1/pets/a
    - shop/src/main/java/shop/Shop.java:6 serves_route PUT /v1/pets/b
    - web/src/main/java/web/Shop.java:4 calls_route GET /v1/pets/{id} @shop
    - web/src/main/java/web/Shop.java:4 calls_route POST /v1/pets @shop

- name: Micronaut's URI templates and WebSockets, in Kotlin
  files:
    A.kt: |
      import io.micronaut.http.annotation.*
      import io.micronaut.websocket.annotation.ServerWebSocket
      @Controller class A {
        @Get("/books{/id}") fun a(id: String?) = id
        @Get("/files/{+path}") fun b(path: String) = path
        @Delete(uri = "/codes/{code:2}{?force,dry}") fun c(code: String) = code
      }
      @ServerWebSocket("/chat/{room}") class B
  facts:
    - A.kt:4 serves_route GET /books
    - A.kt:4 serves_route GET /books/{id}
    - A.kt:5 serves_route GET /files/{*path}
    - A.kt:6 serves_route DELETE /codes/{code}
    - A.kt:8 serves_route GET /chat/{room}

- name: Micronaut's clients by URL, by setting and by a configured id
  files:
    src/main/resources/application.yml: |
      tax.url: "${TAX_URL:`http://tax:8080`}"
      micronaut.http.services:
        stock: {url: "http://depot", path: /v2}
        mail: {urls: ["http://post"]}
    src/main/java/A.java: |
      import io.micronaut.http.annotation.*;
      import io.micronaut.http.client.annotation.Client;
      @Client("https://rates.example/api") interface A { @Get("/rates") String a(); }
      @Client("${tax.url}") interface B { @Get("/tax") String a(); }
      @Client("stock") interface C { @Get("items") String a(); }
      @Client("mail") abstract class D { @Post("/send") abstract void a(); }
      @Client("${unset.url}") interface E { @Get("/e") String a(); }
      @Client("/own") interface F { @Get("/f") String a(); }
  facts:
    - src/main/java/A.java:3 calls_route GET /api/rates @rates.example
    - src/main/java/A.java:4 calls_route GET /tax @tax
    - src/main/java/A.java:5 calls_route GET /v2/items @depot
    - src/main/java/A.java:6 calls_route POST /send @post
    - src/main/java/A.java:7 calls_route GET /e ?
    - src/main/java/A.java:8 calls_route GET /own/f ?

- name: Micronaut's routes in an interface of another repository stay unknown
  files:
    A.java: |
      import com.acme.api.Pets;
      import io.micronaut.http.annotation.Controller;
      import io.micronaut.http.client.annotation.Client;
      @Controller("/pets") class A implements Pets {}
      @Client("shop") interface B extends Pets {}
      @Client("shop") interface C extends AutoCloseable {}
  facts: ["A.java:4 serves_route None ?", "A.java:5 calls_route None ? @shop"]

- name: Locust's tasks go to the host of their user
  files:
    load.py: |
      from locust import HttpUser, TaskSet, task
      class Buyer(HttpUser):
          host = "http://shop/api"
          @task
          def look(self): self.client.get("/pets")
      class Clerk(HttpUser):
          host = "http://stock/v1"
          @task
          class Work(TaskSet):
              @task
              def count(self): self.client.post("/")
      class Anyone(HttpUser):
          @task
          def look(self): self.client.get("/home")
  facts:
    - load.py:5 calls_route GET /api/pets @shop
    - load.py:11 calls_route POST /v1 @stock
    - load.py:14 calls_route GET /home ?

- name: an exchange that is named after the class of a message
  files:
    bus.ts: |
      import { Channel } from 'amqplib';
      import { snakeCase } from 'lodash';
      import retry from 'async-retry';
      const nameOf = (it) => it.constructor.name;
      export class Bus {
        constructor(private channel: Channel) {}
        async announce<T>(message: T) {
          await retry(async () => { this.channel.publish(snakeCase(nameOf(message)), '', body); });
        }
      }
    use.ts: |
      import { Bus } from './bus';
      class PetSold {}
      export const sell = (bus: Bus) => bus.announce(new PetSold());
  facts: ["use.ts:3 publishes_topic pet_sold"]
