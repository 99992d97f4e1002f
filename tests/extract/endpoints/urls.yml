# URLs that are assembled from parts. The format is that of examples.yml.

- name: Spring's builder
  files:
    A.java: |
      class A {
        RestTemplate t = new RestTemplate();
        UriComponentsBuilder base() { return UriComponentsBuilder.fromUriString("http://shop/v1?k=1"); }
        void a(String id) { t.delete(base().pathSegment("carts", id).path(".json").build().toUri()); }
        void b() { t.delete(base().replacePath("/other").queryParam("a", 1).toUriString()); }
        void c() { t.delete(UriComponentsBuilder.newInstance().scheme("http").host("pay").port(80).path("/bills/{n}").buildAndExpand(1).toUri()); }
        void d(boolean all) {
          var b = base();
          if (all) b.path("/all"); else b.path("/some");
          t.delete(b.toUriString());
        }
        void e() { WebClient.create("http://shop").get().uri(b -> b.path("/tags").queryParam("q", 1).build()); }
        void f(JsonNode node) { t.delete("http://shop/notes/" + node.path("id").asText()); }
      }
  facts:
    - A.java:4 calls_route DELETE /v1/carts/{id}.json @shop
    - A.java:5 calls_route DELETE /other @shop
    - A.java:6 calls_route DELETE /bills/{n} @pay
    - A.java:10 calls_route DELETE /v1/all @shop
    - A.java:10 calls_route DELETE /v1/some @shop
    - A.java:12 calls_route GET /tags @shop
    - A.java:13 calls_route DELETE /notes/{asText} @shop

- name: the other builders of the JVM
  files:
    A.java: |
      import okhttp3.*;
      import org.apache.http.client.utils.URIBuilder;
      class A {
        void a() { new HttpGet(new URIBuilder("http://shop/old").setPath("/new").addParameter("a", "b").build()); }
        void b(String id) { new HttpGet(new URIBuilder().setScheme("http").setHost("shop").setPathSegments("carts", id).build()); }
        void c() { new HttpGet(UriBuilder.fromUri("http://shop/v1").path("tags").segment("top").build()); }
        void d() { new HttpGet(URI.create("http://shop/v1/").resolve("notes")); }
        void e() { new HttpGet(new URI("http", null, "shop", 80, "/bills", null, null)); }
        void f() { new HttpGet(Uri.parse("http://shop").buildUpon().appendPath("pets").build().toString()); }
        void g() { new Request.Builder().url(new HttpUrl.Builder().scheme("https").host("shop").addPathSegments("a/b").build()).build(); }
      }
    B.kt: |
      import okhttp3.*
      import okhttp3.HttpUrl.Companion.toHttpUrl
      fun a(id: String) {
        val url = "http://shop/v1".toHttpUrl().newBuilder().apply { addPathSegment("carts"); addPathSegment(id) }.build()
        Request.Builder().url(url).build()
      }
  facts:
    - A.java:4 calls_route GET /new @shop
    - A.java:5 calls_route GET /carts/{id} @shop
    - A.java:6 calls_route GET /v1/tags/top @shop
    - A.java:7 calls_route GET /v1/notes @shop
    - A.java:8 calls_route GET /bills @shop
    - A.java:9 calls_route GET /pets @shop
    - A.java:10 calls_route GET /a/b @shop
    - B.kt:5 calls_route GET /v1/carts/{id} @shop

- name: .NET's UriBuilder
  files:
    A.cs: |
      class A {
        HttpClient c = new HttpClient();
        void a() { c.GetAsync(new UriBuilder("http://shop/old") { Path = "/new", Query = "a=b" }.Uri); }
        void b() { var b = new UriBuilder("http://shop/v1"); b.Path += "/tags"; b.Query = "a"; c.GetAsync(b.ToString()); }
        void d() { c.GetAsync(new UriBuilder("http", "shop", 80, "bills").Uri.AbsoluteUri); }
        void e() { c.GetAsync(QueryHelpers.AddQueryString("http://shop/notes", "a", "b")); }
      }
  facts:
    - A.cs:3 calls_route GET /new @shop
    - A.cs:4 calls_route GET /v1/tags @shop
    - A.cs:5 calls_route GET /bills @shop
    - A.cs:6 calls_route GET /notes @shop

- name: Go's url.URL
  files:
    a.go: |
      package a
      import ("net/http"; "net/url"; "os"; "path")
      func a(id string) { u, _ := url.Parse("http://shop/v1"); u.Path = path.Join(u.Path, "carts", id); http.Get(u.String()) }
      func b() { u, _ := url.Parse("http://shop/v1"); http.Get(u.JoinPath("tags").String()) }
      func c() { u, _ := url.Parse("http://shop/v1/"); http.Get(u.ResolveReference(&url.URL{Path: "notes"}).String()) }
      func d() { u := url.URL{Scheme: "http", Host: "shop"}; u.Path = "/bills"; u.RawQuery = "a=b"; http.Get(u.String()) }
      func e() { u, _ := url.Parse(os.Getenv("SHOP_URL")); u.Path += "/pets"; http.Get(u.String()) }
  facts:
    - a.go:3 calls_route GET /v1/carts/{id} @shop
    - a.go:4 calls_route GET /v1/tags @shop
    - a.go:5 calls_route GET /v1/notes @shop
    - a.go:6 calls_route GET /bills @shop
    - a.go:7 calls_route GET /pets ?

- name: JavaScript's URL
  files:
    a.js: |
      import { format } from 'node:url';
      export function a() { const u = new URL('http://shop/old?a=b'); u.pathname = '/new'; return fetch(u); }
      export function b(id) { const u = new URL('http://shop/carts'); if (id) u.pathname += `/${id}`; return fetch(u.href); }
      export const c = () => fetch(`${new URL('http://shop/old').origin}/tags`);
      export const d = () => fetch(format({ protocol: 'http:', hostname: 'shop', pathname: '/bills' }));
  facts:
    - a.js:2 calls_route GET /new @shop
    - a.js:3 calls_route GET /carts @shop
    - a.js:3 calls_route GET /carts/{id} @shop
    - a.js:4 calls_route GET /tags @shop
    - a.js:5 calls_route GET /bills @shop

- name: Python's URL types
  files:
    a.py: |
      import httpx, yarl
      from urllib.parse import urlparse, urlunparse
      httpx.get(httpx.URL("http://shop/v1/").join("tags"))
      httpx.get(httpx.URL("http://shop/old").copy_with(path="/new"))
      httpx.get(yarl.URL("http://shop/v1").joinpath("notes").with_query(a=1))
      httpx.get(yarl.URL.build(scheme="http", host="shop", path="/pets"))
      httpx.get(urlunparse(("http", "shop", "/bills", "", "a=b", "")))
      httpx.get(urlparse("http://shop/old")._replace(path="/carts").geturl())
      httpx.get("/".join(["http://shop", "plain"]))
      httpx.get("/of/".join(["http://shop/parts", "cars"]))
  facts:
    - a.py:3 calls_route GET /v1/tags @shop
    - a.py:4 calls_route GET /new @shop
    - a.py:5 calls_route GET /v1/notes @shop
    - a.py:6 calls_route GET /pets @shop
    - a.py:7 calls_route GET /bills @shop
    - a.py:8 calls_route GET /carts @shop
    - a.py:9 calls_route GET /plain @shop
    - a.py:10 calls_route GET /parts/of/cars @shop

- name: Rust's Url
  files:
    src/lib.rs: |
      use reqwest::Url;
      fn a() { reqwest::get(Url::parse("http://shop/v1/").unwrap().join("tags").unwrap()); }
      fn b() { let mut u = Url::parse("http://shop/old").unwrap(); u.set_path("/new"); reqwest::get(u); }
      fn c(id: &str) { let mut u = Url::parse("http://shop/v1").unwrap(); u.path_segments_mut().unwrap().push("carts").push(id); reqwest::get(u); }
  facts:
    - src/lib.rs:2 calls_route GET /v1/tags @shop
    - src/lib.rs:3 calls_route GET /new @shop
    - src/lib.rs:4 calls_route GET /v1/carts/{id} @shop
