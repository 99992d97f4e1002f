"""One request, in places that are easy to pass over."""

import pytest

from archproof.model.fact_data import EndpointData
from tests.support import analyse

TEMPLATE = "import org.springframework.web.client.RestTemplate"
# The text around a snippet, and what CALL stands for.
FRAMES = {
    ".py": ("import requests\n%s\n", 'requests.get("http://h/x")'),
    ".ts": ("%s\n", 'fetch("/x")'),
    ".java": (f"{TEMPLATE};\nclass A {{ static RestTemplate t;\n%s }}", 't.delete("http://h/x")'),
    ".kt": (f"{TEMPLATE}\nclass A(val a: B) {{\n%s\n}}", 'RestTemplate().delete("http://h/x")'),
    ".cs": ("class A { static HttpClient c;\n%s }", 'c.GetAsync("http://h/x")'),
    ".go": ('package a\nimport "net/http"\n%s\n', 'http.Get("http://h/x")'),
    ".rs": ("%s\n", 'reqwest::get("http://h/x")'),
}
PLACES = {
    ".py": [
        "def f():\n try:\n  return g()\n except E:\n  CALL",
        "def f():\n try:\n  return g()\n finally:\n  CALL",
        "def f():\n with suppress(E):\n  return g()\n CALL",
        "def f(u):\n try:\n  return cache[u]\n except E:\n  return requests.get(u)\nf('http://h/x')",
        "ok = [u for u in us if CALL]",
        "for a in b: pass\nelse: CALL",
        "while a: pass\nelse: CALL",
        "class A:\n if X:\n  def f(self): CALL",
        "class A:\n @x.setter\n def x(self, v): CALL",
        "def f(a=CALL): pass",
        "loop.run_in_executor(None, requests.get, 'http://h/x')",
        "partial(requests.Session().post, 'http://h/x')",
        "from requests import (\n get,\n)\nget('http://h/x')",
        "from requests.sessions import Session\nSession().get('http://h/x')",
        "import aiohttp\naiohttp.request('GET', 'http://h/x')",
        "from urllib.request import urlretrieve\nurlretrieve('http://h/x')",
        "def add(app):\n @app.route('/x', methods=['PUT'])\n def f(): pass",
        "from ninja import NinjaAPI\n@NinjaAPI().api_operation(['GET'], '/x')\ndef f(r): pass",
    ],
    ".ts": [
        "function f() { try { return g() } catch (e) {} CALL }",
        "function f() { a: { if (b) break a; return 1 } CALL }",
        "class A { static { CALL } }",
        "class A { set a(v) { CALL } }",
        "function f(load = () => CALL) {}",
        "@Module({ providers: [{ useFactory: () => CALL }] }) class A {}",
        "fetch?.('/x')",
        "const load = fetch.bind(window); load('/x')",
        "navigator.sendBeacon('/x')",
        "new EventSource('/x')",
        "jQuery.ajax('/x')",
        "const a = require('express')(); for (const m of methods) a[m]('/x', f)",
        "const users = require('express-promise-router')(); users.get('/x', f)",
        "import { Hono } from 'hono/tiny'; new Hono().on('PUT', '/x', f)",
    ],
    ".java": [
        "void f() { try { return; } finally { CALL; } }",
        "static { CALL; }",
        "A() { CALL; } A(int a) {}",
        "enum E { B { void f() { CALL; } } }",
        "record R(int a) { R { CALL; } }",
    ],
    ".kt": [
        "fun f() { try { return } catch (e: E) { CALL } }",
        "constructor() : this(b) { CALL }",
        "var b = 0\n set(v) { CALL }",
        "companion object { init { CALL } }",
        "fun f() { when { ok(CALL) -> 1\n else -> 2 } }",
    ],
    ".cs": [
        "void F() { try { return; } catch (E e) { CALL; } }",
        "static A() { CALL; } A(int a) {}",
        "int P { get { return 1; } set { CALL; } }",
        "int this[int i] => CALL;",
    ],
    ".go": [
        "func f() { switch r, _ := CALL; a { case 1: } }",
        "func f() { for ok(CALL) {} }",
        "func f() { a := []T{1: g(CALL)} }",
        "func (t Generated) f() { CALL }",
        'func f() { c.Do(&http.Request{Method: "GET", URL: &url.URL{Host: "h", Path: "/x"}}) }',
    ],
    ".rs": [
        'async fn f() { println!("{:?}", CALL.await); }',
        "async fn f() { tokio::select! { r = CALL => {} } }",
        "fn f() { let Some(a) = b else { CALL; return; }; }",
        "enum E { A }\nimpl E { fn f() { CALL; } }",
    ],
}


def endpoints(files):
    facts = (fact for each in analyse(files).values() for fact in each.facts)
    return [fact.endpoint for fact in facts if fact.data_of(EndpointData).framework]


@pytest.mark.parametrize("suffix", PLACES)
def test_the_request_is_found(suffix):
    frame, call = FRAMES[suffix]
    for place in PLACES[suffix]:
        text = frame % place.replace("CALL", call)
        if "from requests" in place:
            text = text.removeprefix("import requests\n")
        found = endpoints({f"a{suffix}": text})
        assert [each and each.partition(" ")[2] for each in found] == ["/x"], place


def test_a_return_that_the_arguments_choose_ends_that_call():
    text = """function send(kind, url) {
      if (kind === 'read') { try { return fetch(url) } finally { log() } }
      return fetch(url, { method: 'POST' });
    }
    send('read', '/a');
    send('write', '/b');"""
    assert endpoints({"a.js": text}) == ["GET /a", "POST /b"]


def test_tonic_without_a_proto_file():
    text = """use tonic::Request;
    use hello::{greeter_client::GreeterClient, echo_server::Echo};
    struct Mine;
    impl Echo for Mine { async fn say_again(&self, request: Request<A>) {} }
    async fn f() { let mut client = GreeterClient::connect(url).await?; client.say_hello(a); }"""
    assert endpoints({"a.rs": text}) == ["Echo.SayAgain", "Greeter.SayHello"]
