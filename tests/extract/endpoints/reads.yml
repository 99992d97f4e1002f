# What each call reads, by the line of the call. `a.b@3` is read at line 3, and `a.b*@3` escapes
# there. `$` is the whole body, and `@file:3` is in another file. Null means that it is not known.

- name: fetch, destructuring and loops
  files:
    a.ts: |
      export async function show() {
        const reply = await fetch("/orders");
        if (!reply.ok) throw new Error(reply.statusText);
        const {
          total,
          items,
        } = await reply.json();
        for (const item of items) console.log(item.sku);
        return items.filter((i) => i.open).map((i) => i.owner).map((o) => o.name).join() + total;
      }
  reads:
    a.ts:2: items@6 items.open@9 items.owner.name*@9 items.sku*@8 total*@9 total@5

- name: a chain of then, and a function that is passed
  files:
    a.js: |
      function draw(user) { document.title = user.name; }
      fetch("/me").then((res) => res.json()).then((res) => res.user).then(draw);
      fetch("/ping", { method: "POST" });
  reads:
    a.js:2: user@2 user.name*@1
    a.js:3: ""

- name: each way to escape in JavaScript
  files:
    a.jsx: |
      import axios from "axios";
      export async function Page(key, store) {
        const { data } = await axios.get("/a");
        store.saved = data.stored;
        const copy = { ...data.spread };
        JSON.stringify(data.serialised);
        data.dynamic[key];
        for (const name in data.listed) log(name);
        const { first, ...rest } = data.rested;
        const { [key]: chosen } = data.computed;
        if (key) throw data.thrown;
        return <Row of={data.shown} />;
      }
      export async function* each() { const { data } = await axios.get("/b"); yield data; }
      export async function Whole() { const r = await axios.get("/c"); return <>{r ? r.data : 1}</>; }
  reads:
    a.jsx:3: >-
      computed*@10 dynamic*@7 listed*@8 rested*@9 rested.first@9 serialised*@6 shown*@12 spread*@5
      stored*@4 thrown*@11
    a.jsx:14: $*@14
    a.jsx:15: $*@15

- name: a wrapper and its callers in other files
  files:
    http.ts: |
      export async function get(path: string) {
        const reply = await fetch("/api" + path);
        return reply.json();
      }
    api.ts: |
      import { get } from "./http";
      export const user = () => get("/user");
      export const unused = () => get("/unused");
      export const renamed = () => get("/renamed");
    page.ts: |
      import { user, renamed as other } from "./api";
      export async function page() {
        const [me, it] = await Promise.all([user(), other()]);
        return me.email + it.size;
      }
  reads:
    api.ts:2: email*@page.ts:4
    api.ts:3: $*@3
    api.ts:4: $*@4

- name: a declared type holds for what stays in the program
  files:
    types.ts: |
      export interface User {
        id: number;
        home: { city: string };
      }
    a.ts: |
      import axios from "axios";
      import { User } from "./types";
      export const returned = async () => (await axios.get<User[]>("/a")).data;
      export async function sent(res) { res.json((await axios.get<User>("/b")).data); }
      export async function cast() { return (await axios.get<User>("/c")).data as any; }
      export async function read() { const u: User = await (await fetch("/d")).json(); return u.id; }
  reads:
    a.ts:3: $@3 home.city*@types.ts:3 id*@types.ts:2
    a.ts:4: $*@4
    a.ts:5: $*@5
    a.ts:6: id*@6

- name: an interceptor that unwraps
  files:
    a.ts: |
      import axios from "axios";
      const api = axios.create();
      api.interceptors.response.use((res) => { if (res.data.code) alert(1); return res.data; });
      export async function f() { const user = await api.get("/user"); alert(user.name); }
  reads:
    a.ts:4: code@3 name*@4

- name: Angular's pipes
  files:
    s.ts: |
      import { HttpClient } from "@angular/common/http";
      export class Tags {
        constructor(private http: HttpClient) {}
        loadTags() { return this.http.get("/tags").pipe(tap((d) => log(d.at)), map((d) => d.tags)); }
      }
    c.ts: |
      export class Page {
        init() { this.tags.loadTags().subscribe({ next: (tags) => (this.first = tags[0].label) }); }
      }
  reads:
    s.ts:4: at*@4 tags@4 tags.label*@c.ts:2

- name: a template
  files:
    A.vue: |
      <script setup>
      const user = await fetch("/me").then((r) => r.json());
      console.log(user.id);
      </script>
      <template>{{ user.name }}</template>
  reads:
    A.vue:2: $*@2

- name: clients that deliver to a callback are not known
  files:
    a.js: |
      const xhr = new XMLHttpRequest();
      xhr.open("GET", "/a");
      $.get("/b", (data) => show(data));
  reads:
    a.js:2: null
    a.js:3: null

- name: Python's subscripts, and a function that is given the body
  files:
    a.py: |
      import json, requests

      def city(owner):
          return owner.get("home", {})["city"]

      def main():
          reply = requests.get("http://pets/pets")
          reply.raise_for_status()
          data = json.loads(reply.text)
          data = data["items"]
          if "tag" in data[0]:
              print([city(pet["owner"]) for pet in data])
  reads:
    a.py:7: items@10 items.owner.home.city*@12 items.owner.home.city@4 items.tag@11

- name: what the cached IR leaves out of Python
  files:
    a.py: |
      import requests
      def a():
          data = requests.get("http://x/a").json()
          return f"{1:{data['width']}}"
      def b():
          data = requests.get("http://x/b").json()
          return "{data[id]}".format(**locals())
      def c():
          global data
          data = requests.get("http://x/c").json()
      @app.get("/d")
      def d():
          return requests.get("http://x/d").json()
      def e():
          print(d()["id"])
  reads:
    a.py:3: $*@3
    a.py:6: $*@6
    a.py:10: $*@10
    a.py:13: $*@13

- name: Pydantic and dataclasses
  files:
    a.py: |
      import httpx
      from dataclasses import dataclass
      from pydantic import BaseModel, Field
      class Owner(BaseModel):
          name: str = Field(alias="fullName")
      class Pet(BaseModel):
          owner: Owner
      @dataclass
      class Plain:
          owner: Owner
      def a(): return Pet.model_validate(httpx.get("http://x/a").json()["pet"])
      def b(): return [Plain(**row) for row in httpx.get("http://x/b").json()]
  reads:
    a.py:11: pet@11 pet.owner@7 pet.owner.fullName*@5
    a.py:12: $@12 owner*@10

- name: Spring's clients
  files:
    Pet.java: |
      record Pet(@JsonProperty("pet_id") long id, List<Pet> young) {}
    A.java: |
      import org.springframework.web.client.RestTemplate;
      import org.springframework.web.reactive.function.client.WebClient;
      class A {
        RestTemplate rest; WebClient web;
        Object a() { return rest.getForObject("http://x/a", Pet[].class); }
        Object b() { return rest.exchange("http://x/b", HttpMethod.GET, null, new ParameterizedTypeReference<List<Pet>>() {}); }
        Object c() { return web.get().uri("http://x/c").retrieve().bodyToMono(Pet.class); }
        Object d() { return rest.getForObject("http://x/d", String.class); }
      }
    F.java: |
      import org.springframework.cloud.openfeign.FeignClient;
      @FeignClient("x") interface F {
        @GetMapping("/e") ResponseEntity<Pet> e();
        @PostMapping("/f") void f();
      }
  reads:
    A.java:5: $@5 pet_id*@Pet.java:1 young*@Pet.java:1
    A.java:6: $@6 pet_id*@Pet.java:1 young*@Pet.java:1
    A.java:7: $@7 pet_id*@Pet.java:1 young*@Pet.java:1
    A.java:8: $*@8
    F.java:3: $@3 pet_id*@Pet.java:1 young*@Pet.java:1
    F.java:4: ""

- name: Retrofit in Kotlin
  files:
    a.kt: |
      import retrofit2.Response
      import retrofit2.http.GET
      data class Pet(@SerializedName("n") val name: String)
      interface Api {
        @GET("pets") suspend fun pets(): Response<List<Pet>>
      }
  reads:
    a.kt:5: $@5 n*@3

- name: HttpClient and Refit
  files:
    A.cs: |
      using Refit;
      public record Pet([property: JsonPropertyName("n")] string Name);
      public interface IApi { [Get("/a")] Task<ApiResponse<Pet>> A(); }
      public class B(HttpClient http) {
        Task<Pet?> One() => http.GetFromJsonAsync<Pet>("/b");
        async Task<T> Load<T>(string url) {
          var reply = await http.GetAsync(url);
          reply.EnsureSuccessStatusCode();
          return JsonSerializer.Deserialize<T>(await reply.Content.ReadAsStringAsync());
        }
        Task<Pet[]> All() => Load<Pet[]>("/c");
      }
  reads:
    A.cs:3: $@3 n*@2
    A.cs:5: $@5 n*@2
    A.cs:11: $@9 n*@2

- name: Go's structs
  files:
    go.mod: "module x\n"
    a.go: |
      package a
      import ("encoding/json"; "io"; "net/http")
      type Pet struct { Name string `json:"n"` }
      func a() {
        resp, _ := http.Get("http://x/a")
        defer resp.Body.Close()
        var out struct { Pets []Pet }
        json.NewDecoder(resp.Body).Decode(&out)
      }
      func (c *C) do(path string, into any) error {
        req, err := http.NewRequest("GET", "http://x"+path, nil)
        req.Header.Set("a", "b")
        resp, err := http.DefaultClient.Do(req)
        if err != nil || resp.StatusCode != 200 { return err }
        text, _ := io.ReadAll(resp.Body)
        return json.Unmarshal(text, into)
      }
      type C struct{}
      func (c *C) b() { pet := &Pet{}; c.do("/b", pet) }
      func (c *C) d() { var all map[string]any; c.do("/d", &all) }
      func e() (int, *http.Response) { resp, _ := http.Get("http://x/e"); return 1, resp }
  reads:
    a.go:5: $@8 Pets@7 Pets.n*@3
    a.go:19: $@16 n*@3
    a.go:20: "**@16"
    a.go:21: $*@21

- name: gRPC messages
  files:
    go.mod: "module x\n"
    c.proto: |
      syntax = "proto3";
      service CartService { rpc GetCart (R) returns (Cart); }
    a.go: |
      package a
      import (pb "x/genproto"; "google.golang.org/grpc")
      func items(conn *grpc.ClientConn) ([]*pb.Item, error) {
        cart, err := pb.NewCartServiceClient(conn).GetCart(ctx, req)
        return cart.GetItems(), err
      }
      func main() {
        all, _ := items(nil)
        for _, item := range all { println(item.Quantity) }
      }
    a.py: |
      import grpc, c_pb2_grpc
      def f(channel):
          cart = c_pb2_grpc.CartServiceStub(channel).GetCart(None)
          print(cart.user_id)
  reads:
    a.go:4: Items@5 Items.Quantity*@9
    a.py:3: user_id*@4

- name: a field whose name starts like an accessor
  files:
    c.proto: |
      syntax = "proto3";
      service Cart { rpc List (R) returns (Page); }
    A.cs: |
      using Grpc.Core;
      class A(Cart.CartClient client) {
        async Task F() { if ((await client.ListAsync(null)).HasMore) Go(); }
      }
  reads:
    A.cs:3: HasMore@3 More@3

- name: the body of an error is not the response
  files:
    a.py: |
      import requests
      def a():
          r = requests.get("http://x/a")
          if not r.ok:
              print(r.text)
          if r.status_code != 200:
              raise ValueError(r.text)
          print(r.json()["id"])
      def b():
          r = requests.get("http://x/b")
          if r.status_code != 200:
              print(r.json()["queued"])
      def c(r):
          if r.status_code == 401:
              r = requests.get("http://x/c")
              print(r.json()["retried"])
  reads:
    a.py:3: id*@8
    a.py:10: queued*@12
    a.py:15: retried*@16

- name: methods of one name in two services, and a function that a hook hands out
  files:
    s.ts: |
      import { HttpClient } from "@angular/common/http";
      export class Tags { constructor(private http: HttpClient) {} get() { return this.http.get("/tags"); } }
      export class Pets { constructor(private http: HttpClient) {} get() { return this.http.get("/pets"); } }
      export function useMe() {
        async function loadMe() { return (await fetch("/me")).json(); }
        loadMe().then((me) => me.id && 1);
        return { loadMe };
      }
    c.ts: |
      import { Pets, Tags, useMe } from "./s";
      export class Page {
        constructor(private tags: Tags, private pets: Pets) {}
        a() { this.tags.get().subscribe((tag) => alert(tag.label)); }
        b() { this.pets.get().subscribe((pet) => alert(pet.name)); }
        c() { const { loadMe } = useMe(); loadMe().then((me) => alert(me.email)); }
      }
  reads:
    s.ts:2: label*@c.ts:4
    s.ts:3: name*@c.ts:5
    s.ts:5: email*@c.ts:6 id@6

- name: Pydantic may take a field by its own name too
  files:
    a.py: |
      import httpx
      from pydantic import BaseModel, Field
      class Pet(BaseModel):
          model_config = {"populate_by_name": True}
          name: str = Field(alias="title")
      def a(): return Pet(**httpx.get("http://x/a").json())
  reads:
    a.py:6: $@6 name*@5 title*@5

- name: a generic decoder in Go
  files:
    go.mod: "module x\n"
    a.go: |
      package a
      import ("encoding/json"; "net/http")
      func decode[T any](r *http.Response) (T, error) {
        var into T
        err := json.NewDecoder(r.Body).Decode(&into)
        return into, err
      }
      func a() error {
        type Reply struct { ID int }
        r, _ := http.Get("http://x/a")
        if r.StatusCode != http.StatusOK { return toError(r) }
        _, err := decode[Reply](r)
        return err
      }
  reads:
    a.go:10: $@5 ID*@9

- name: a request that is prepared and then sent
  files:
    a.py: |
      import requests
      def a(session):
          request = requests.Request("GET", "http://x/a")
          print(session.send(request.prepare(), timeout=1).json()["id"])
  reads:
    a.py:3: id*@4
