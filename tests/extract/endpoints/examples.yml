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
  facts: ["web/views.py:4 serves_route PUT /api/items/{id:int}", "web/views.py:5 serves_route GET /files/{*name}"]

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
