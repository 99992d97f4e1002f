"""Services of one repository break each other, with nothing else registered."""

import json

import pytest

from archproof.engine.links import protection
from archproof.engine.new_files import may_be_configuration, may_shadow
from archproof.extract.additions import only_adds
from archproof.extract.endpoints.frameworks import python_clients
from archproof.extract.endpoints.scans import MANY_CLIENTS
from archproof.source import Listing
from tests.links.systems import WHOLE, broken, calling, codes, serving
from tests.support import commit, git, run_cli

COMPOSE = """services:
  cart: {build: cart}
  catalogue: {build: catalogue}
  stock: {build: stock}
  edge: {build: edge}
"""
NGINX = "server { listen 80; location /api/ { proxy_pass http://catalogue/; } }\n"
OPENAPI = """openapi: 3.0.0
paths:
  /product:
    get:
      responses:
        "200":
          content: {application/json: {schema: {properties: {name: {type: string}}}}}
"""
SENDER = "from kafka import KafkaProducer\nKafkaProducer().send('priced', b'')\n"
SHOP = {
    "architecture.ag": WHOLE,
    "docker-compose.yml": COMPOSE,
    "catalogue/app.py": serving("/product"),
    "catalogue/events.py": SENDER,
    "catalogue/openapi.yml": OPENAPI,
    "catalogue/prices.py": "def gross(net):\n    return net * 2\n",
    "stock/app.py": serving("/product"),
    "stock/listen.py": "from kafka import KafkaConsumer\nKafkaConsumer('priced')\n",
    "cart/app.py": "import requests\nprint(requests.get('http://catalogue/product'))\n",
    "edge/Dockerfile": "FROM nginx\nCOPY default.conf /etc/nginx/conf.d/\n",
    "edge/default.conf": NGINX,
}
CALL = ["acme/shop:cart/app.py:2"]
GONE = [("removed_endpoint", "GET /product", CALL)]


@pytest.fixture
def shop(system):
    commit(system.folder / "shop", SHOP)
    return system


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        ({"catalogue/app.py": serving("/item")}, GONE),
        ({"catalogue/app.py": None}, GONE),
        ({"stock/app.py": serving("/item")}, []),
        ({"catalogue/app.py": serving(), "cart/app.py": calling("http://stock/product")}, []),
        (
            {"catalogue/events.py": SENDER.replace("priced", "listed")},
            [("removed_endpoint", "priced", ["acme/shop:stock/listen.py:2"])],
        ),
        (
            {"catalogue/openapi.yml": OPENAPI.replace("string", "integer")},
            [("incompatible_change", "GET /product", CALL)],
        ),
    ],
)
def test_uncommitted_changes(shop, change, expected):
    shop.edit("shop", change)
    assert broken(shop.check("shop")) == expected


def test_a_new_shape_passes_with_an_edit_to_its_caller_unless_that_reads_what_is_gone(shop):
    reader = "import requests\nprint(requests.get('http://catalogue/product').json()['name'])\n"
    shop.edit("shop", {"cart/app.py": reader})
    retyped = {"catalogue/openapi.yml": OPENAPI.replace("string", "integer")}
    verdict = shop.check("shop", overlay=retyped, strict=True)
    assert verdict["passed"] and codes(verdict) == ["unconfirmed_adaptation"]
    renamed = {"catalogue/openapi.yml": OPENAPI.replace("name", "title")}
    assert broken(shop.check("shop", overlay=renamed)) == [
        ("incompatible_change", "GET /product", CALL)
    ]
    shop.edit("shop", {"cart/app.py": reader.replace("name", "title")})
    assert shop.check("shop", overlay=renamed, strict=True)["passed"]


def test_a_staged_removal_and_a_committed_one(shop):
    root = shop.folder / "shop"

    def types(*options):
        verdict = json.loads(run_cli(root, "check", "--format=json", *options).stdout)
        return [violation["type"] for violation in verdict["contract_violations"]]

    shop.edit("shop", {"catalogue/app.py": serving("/item")})
    assert types("--staged") == []
    git(root, "add", ".")
    assert types("--staged") == ["removed_endpoint"]
    commit(root, {})
    assert types("--diff=HEAD~") == ["removed_endpoint"]


def test_a_gateways_route_and_a_caller_whose_line_moves(shop):
    call = calling("http://edge/api/product")
    commit(shop.folder / "shop", {"cart/app.py": call})
    shop.edit("shop", {"edge/default.conf": NGINX.replace("api", "v2"), "cart/app.py": "\n" + call})
    lost = ("removed_endpoint", "GET /api/product", ["acme/shop:cart/app.py:3"])
    assert broken(shop.check("shop")) == [lost]
    shop.edit("shop", {"cart/app.py": call.replace("api", "v2")})
    assert shop.check("shop")["passed"]


def test_a_removal_outlives_its_indexing(shop):
    shop.add("shop", {})
    shop.add("shop", {"catalogue/app.py": serving("/item")})
    shop.add("shop", {"README": "later"})
    assert broken(shop.check("shop")) == GONE
    shop.edit("shop", {"cart/app.py": calling("http://catalogue/item")})
    assert shop.check("shop")["passed"]


def test_a_change_that_only_adds_links_nothing(shop, monkeypatch):
    monkeypatch.delattr(protection, "protecting_rules")
    shop.edit(
        "shop",
        {
            "README.md": "Shop",
            "catalogue/app.py": "# The routes\n" + serving("/product"),
            "catalogue/prices.py": "def gross(net):\n    print(net)\n    return net * 2\n",
            "catalogue/tax.py": "RATE = 2\n",
            "catalogue/events.py": SENDER + "import a.b.c\n",
            ".dependency-cruiser.cjs": "module.exports = { forbidden: [{ path: '/routes' }] };",
            ".github/workflows/ci.yml": "on: push",
            ".importlinter": "[importlinter]",
            "tach.toml": "exact = true",
            "catalogue/tests/test_app.py": serving("/fake"),
        },
    )
    assert shop.check("shop")["passed"]


@pytest.mark.parametrize(
    ("file", "added"),
    [("paths.py", "PRODUCT = '/item'\n"), ("settings.py", "PRODUCT = '/item'\n")],
)
def test_an_added_line_can_move_a_route(shop, file, added):
    app = "from paths import *\nfrom settings import *\n"
    app += serving("/product").replace('"/product"', "PRODUCT")
    texts = {"paths.py": "PRODUCT = '/product'\n", "settings.py": "DEBUG = True\n", "app.py": app}
    commit(shop.folder / "shop", {f"catalogue/{name}": text for name, text in texts.items()})
    shop.edit("shop", {f"catalogue/{file}": texts[file] + added})
    assert broken(shop.check("shop")) == GONE


KOA = "const Router = require('@koa/router');\nexports.api = new Router();\n"
KOA += "exports.api.get('/product', (c) => 1);\n"
KOA += "const Koa = require('koa');\nnew Koa().use(exports.api.routes());\n"
SYMFONY = """<?php
use Symfony\\Component\\Routing\\Annotation\\Route;
class Products {
    /** @Route("/product", methods={"GET"}) */
    public function one() {}
}
"""
NEST = "import { Controller, Get } from '@nestjs/common';\n@Controller()\nclass Products {\n"
NEST += "  @Get('product')\n  one() {}\n}\n"
SPRING = """import org.springframework.web.bind.annotation.*;
@RestController class Products { @GetMapping("/product") String one() { return ""; } }"""
BY_NAME = "from paths import PRODUCT\n" + serving("/product").replace('"/product"', "PRODUCT")
PATHS = "PRODUCT = '/product'\n"


@pytest.mark.parametrize(
    ("files", "change"),
    [
        ({"app.js": KOA}, {"v2.js": "const { api } = require('./app');\napi.prefix('/v2');\n"}),
        ({"Products.php": SYMFONY}, {"Products.php": SYMFONY.replace("/product", "/item")}),
        ({"app.py": BY_NAME, "paths.py": PATHS}, {"paths/__init__.py": "PRODUCT = 'item'\n"}),
        (
            {
                "Products.java": SPRING,
                "pom.xml": "<project/>",
                "src/main/resources/application.yml": "spring.application.name: catalogue",
            },
            {"shared/catalogue.yml": "server.servlet.context-path: /v2"},
        ),
    ],
    ids=["a call in a new file", "a docblock", "a package over a module", "a config server's file"],
)
def test_a_new_file_or_a_comment_can_move_a_route(shop, files, change):
    files = {"app.py": None, "openapi.yml": None} | files
    commit(shop.folder / "shop", {f"catalogue/{name}": text for name, text in files.items()})
    shop.edit("shop", {f"catalogue/{name}": text for name, text in change.items()})
    assert broken(shop.check("shop")) == GONE


@pytest.mark.parametrize("is_staged", [True, False])
def test_a_symlink_that_leads_elsewhere_is_evaluated(shop, monkeypatch, is_staged):
    link = shop.folder / "shop/edge/current.conf"
    link.symlink_to("default.conf")
    commit(shop.folder / "shop", {})
    link.unlink()
    link.symlink_to("other.conf")
    git(shop.folder / "shop", "add", "." if is_staged else "cart")
    asked = []
    monkeypatch.setattr(protection, "protecting_rules", lambda *given: asked.append(given) or [])
    shop.check("shop")
    assert asked


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        *(
            (path, True)
            for path in ("k8s/cart.yaml", "cart/go.mod", "edge/Caddyfile", "Dockerfile")
        ),
        *((path, True) for path in ("cart/config/production.json", "cart/.env.local", "a.proto")),
        *((path, False) for path in ("tach.toml", "report.json", "cart/notes.txt", "run.sh")),
    ],
)
def test_which_new_files_may_be_configuration(path, expected):
    assert may_be_configuration(path) is expected


@pytest.mark.parametrize(
    ("path", "older", "expected"),
    [
        ("a/paths.ts", ["a/paths/index.ts"], True),
        ("a/paths.ts", ["a/paths.js"], True),
        ("a/paths.ts", ["b/paths.ts"], False),
        ("a/paths.py", ["shared/paths.py"], True),
        ("a/paths.py", ["shared/paths.py", "a/__init__.py"], False),
        ("a/__init__.py", ["a/tasks.py"], True),
        ("a/__init__.py", ["b/tasks.py"], False),
        ("a/Paths.java", ["b/Paths.kt"], True),
    ],
)
def test_which_new_files_may_shadow_another(path, older, expected):
    assert may_shadow(path, Listing([path, *older], {}), {path}) is expected


def test_among_many_clients_a_route_in_a_clients_file_is_compared(shop):
    routes = "const axios = require('axios');\n"
    routes += "module.exports = (shopRouter) => shopRouter.get('/product', () => 1);\n"
    files = {f"catalogue/feed{n}.js": "fetch('https://example.com/');" for n in range(MANY_CLIENTS)}
    files |= {"catalogue/app.js": "require('express')();", "catalogue/routes.js": routes}
    commit(shop.folder / "shop", files | {"catalogue/app.py": None, "catalogue/openapi.yml": None})
    shop.edit("shop", {"catalogue/routes.js": routes.replace("/product", "/item")})
    assert "GET /product" in json.dumps(shop.check("shop"))


def test_among_many_clients_calls_are_followed_only_once_an_endpoint_changes(shop, monkeypatch):
    app = "from fastapi import FastAPI\nfrom models import Product\napp = FastAPI()\n"
    app += "@app.get('/product')\ndef product() -> Product: ...\n"
    model = "from pydantic import BaseModel\nclass Product(BaseModel):\n    name: str\n"
    files = {f"catalogue/feed{n}.py": calling("https://example.com/") for n in range(MANY_CLIENTS)}
    files |= {"catalogue/app.py": app, "catalogue/models.py": model, "catalogue/openapi.yml": None}
    commit(shop.folder / "shop", files)
    with monkeypatch.context() as patch:
        patch.delattr(python_clients, "rules")
        moved = {"catalogue/app.py": "\n" + app.replace("product()", "get()")}
        shop.edit("shop", moved | {"catalogue/feed0.py": calling("https://example.org/")})
        verdict = shop.check("shop")
        assert verdict["passed"] and not codes(verdict)
    renamed = {"catalogue/models.py": model.replace("name", "title")}
    reshaped = [("incompatible_change", "GET /product", CALL)]
    assert broken(shop.check("shop", overlay=renamed)) == reshaped
    shop.edit("shop", {"catalogue/app.py": app.replace("/product", "/item")})
    assert broken(shop.check("shop")) == GONE


def test_a_functions_body_matters_only_where_services_are_linked(shop, monkeypatch):
    paths = "def product():\n    return '/product'\n"
    app = "from paths import product\n" + serving("/product").replace('"/product"', "product()")
    commit(shop.folder / "shop", {"catalogue/paths.py": paths, "catalogue/app.py": app})
    shop.edit("shop", {"catalogue/prices.py": "def gross(net):\n    return net\n"})
    assert shop.check("shop")["passed"]
    shop.edit("shop", {"catalogue/paths.py": paths.replace("/product", "/item")})
    assert broken(shop.check("shop")) == GONE

    commit(shop.folder / "shop", {"cart/app.py": "", "stock/listen.py": ""})
    shop.edit("shop", {"catalogue/paths.py": paths})
    assert shop.check("shop")["passed"]
    monkeypatch.delattr(protection, "protecting_rules")
    shop.edit("shop", {"catalogue/paths.py": paths.replace("/product", "/thing")})
    assert shop.check("shop")["passed"]


@pytest.mark.parametrize(
    ("suffix", "old", "new", "expected"),
    [
        (".py", "A = 1\n", "import os\nA = 1  # one\ndef f(): ...\n", True),
        (".py", "PATH = '/a\\n'\n", "PATH = '/b\\n'\n", False),
        (".py", "class A:\n    a: int\n", "class A:\n    a: int\n    b: int\n", False),
        (".py", "def f():\n    mount(a)\n", "def f():\n    mount(a, prefix='/v2')\n", False),
        (".py", "requests.get(a)\n", "import os\nrequests.get(a)\n", True),
        (".py", "import flask\n", "import flask\nmount(a)\n", False),
        (".py", "def f(): ...\n", "@hidden\ndef f(): ...\n", False),
        (".py", "def f():\n    g()\n", "def f():\n    '''\n    g()\n    '''\n", False),
        (".ts", "start();\n", "app.setGlobalPrefix('v2');\nstart();\n", False),
        (".ts", "interface A { a: 1 }", "interface A { a: 1; b: 2 }", False),
        (".java", "class A { int a; }", "class A { int a; void f() {} }", True),
        (".java", "class A { int a; }", "class A { @JsonIgnore int a; }", False),
        (".py", "PREFIX = '/v1'\n", "PREFIX = '/v1'\nPREFIX = '/v2'\n", False),
        (".py", "PREFIX = '/v1'\n", "PREFIX = '/v1'\nif new:\n    PREFIX += '/2'\n", False),
        (".py", "PREFIX = '/v1'\n", "PREFIX = '/v1'\nfrom new import PREFIX\n", False),
        (".py", "PREFIX = '/v1'\n", "PREFIX = '/v1'\nfrom new import V2 as PREFIX\n", False),
        (".py", "PREFIX = '/v1'\n", "PREFIX = '/v1'\nfrom new import *\n", False),
        (".py", "PREFIX = '/v1'\n", "PREFIX = '/v1'\ndel PREFIX\n", False),
        (".py", "LIMIT = 1\n", "LIMIT = 1\nOTHER = LIMIT\nprint(LIMIT)\n", True),
        (".py", "from base import *\n", "from base import *\nPREFIX = '/v2'\n", False),
        (".py", "import conf\n", "import conf\nconf.PREFIX = '/v2'\n", False),
        (".py", "PATHS = {'a': '/a'}\n", "PATHS = {'a': '/a'}\nPATHS.update(a='/b')\n", False),
        (".py", "def f():\n    return 1\n", "def f():\n    return 2\n    return 1\n", False),
        (".py", "def f(): ...\n", "def f(): ...\ndef f(a): ...\n", False),
        (".py", "def f(): ...\n", "def f(): ...\ndef g():\n    f.a = 1\n    return 1\n", True),
        (".py", "class A(B):\n    a = 1\n", "class A(B):\n    a = 1\n    def f(s): ...\n", False),
        (".py", "import flask\nimport a.b\n", "import flask\nimport a.b\nimport a.c\n", True),
        (".py", "import flask\n", "import flask\nfrom a import b\n", True),
        (".py", "import flask\na = 1\n", "import flask\na = 1\nimport a.b\n", False),
        (".py", "import flask\nb = 1\n", "import flask\nb = 1\nimport a as b\n", False),
        (".ts", "let a = '/a';\n", "let a = '/a';\na = '/b';\n", False),
        (".ts", "export * from './a';\n", "export * from './a';\nexport const A = 1;\n", False),
        (".ts", "export * from './a';\n", "export * from './a';\nexport { A } from 'b';\n", False),
        (".ts", "let a = 1;\n", "import { b } from './b';\nlet a = 1;\nconst c = () => {};", True),
        (".ts", "type A = <<;\nf();\n", "import './b';\ntype A = <<;\nf();\n", True),
        (".ts", "f();\n", "type A = <<;\nf();\n", False),
        (
            ".java",
            "class A extends B { int a; }",
            "class A extends B { int a; void f() {} }",
            False,
        ),
        (".java", "import a.B;\nclass A {}", "import a.B;\nimport a.C;\nclass A {}", True),
        (".java", "class A { C c; }", "import b.C;\nclass A { C c; }", False),
        (".cs", "class A : B { int a; }", "class A : B { int a; void F() {} }", False),
        (".rb", "PREFIX = '/v1'\n", "PREFIX = '/v1'\nPREFIX = '/v2'\n", False),
        (".rb", "def a\n  1\nend\n", "def a\n  1\nend\ndef a\n  2\nend\n", False),
        (".php", "<?php\n$a = '/a';\n", "<?php\n$a = '/a';\n$a = '/b';\n", False),
        (
            ".go",
            "package a\nfunc f() {\np := 1\n}",
            "package a\nfunc f() {\np := 1\np = 2\n}",
            False,
        ),
    ],
)
def test_which_edits_only_add(suffix, old, new, expected):
    assert only_adds(suffix, old.encode(), new.encode()) is expected


FLASK, GO = "import flask\nclass A:\n    def get(s): ...\n", "package a\nfunc f() {\n§g()\n}\n"


@pytest.mark.parametrize(
    ("suffix", "text", "added"),
    [
        (".py", "from main import app\n§", "configure(app)\n"),
        (".py", "§", "import conf\nconf.BASE = 'v2'\n"),
        (".py", "§", "from base import Api\nclass V2(Api):\n    base = 'v2'\n"),
        (".py", FLASK + "§", "def create():\n    api.add(A, url_prefix=V2)\n"),
        (".py", FLASK + "§", "    def put(s): ...\n"),
        (".py", "import a\n§", "@a.hook\ndef f(): ...\n"),
        (".py", "def f():\n    for a in b:\n§        g(a)\n", "        continue\n"),
        (".ts", NEST.replace("  one", "§  one"), "  helper() {}\n"),
        (".ts", "export * from './a';\n§", "export * from './b';\n"),
        (".go", GO, "h()\n"),
        (".go", "package a\n§", "func init() { base = v2 }\n"),
        (".go", "§", "package a\nfunc (p Pet) MarshalJSON() {}\n"),
        (".go", "package a\n§", "func (p Pet) Path() string { return v2 }\n"),
        (".rs", "§struct A { a_b: u8 }\n", '#[serde(rename_all = "camelCase")]\n'),
        (".rs", "fn f() {\nlet p = 1;\n§g(p);\n}\n", "let p = 2;\n"),
        (".rs", "impl T for S {\n§fn f() {}\n}\n", "fn g() {}\n"),
        (".kt", "val p = 1\nfun f() {\n§g(p)\n}\n", "val p = 2\n"),
        (".kt", "§class A\n", "package b\n"),
        (".kt", "object A : B() {\n§fun f() {}\n}\n", "override fun g() {}\n"),
        (".java", "class A { int a; §}", "String getA() { return null; }"),
        (".java", "class A { int a; §}", "@Bean Mapper mapper() { return null; }"),
        (".cs", "§class A { Paths p; }", "using Paths = V2.Paths;\n"),
        (".php", "<?php\nclass A {\n/** @Route() */\n§function f() {}\n}", "function g() {}\n"),
        (".rb", "require 'a'\n§", "Api.configure(version: 2)\n"),
    ],
)
def test_additions_that_could_change_an_endpoint(suffix, text, added):
    assert not only_adds(suffix, *(text.replace("§", part).encode() for part in ("", added)))


@pytest.mark.parametrize(
    ("suffix", "text", "added"),
    [
        (".py", FLASK + "§", "import a.routes.c\n"),
        (".py", FLASK + "§", "def total(amount):\n    check(amount)\n    return amount\n"),
        (".py", "def f():\n§    g()\n", "    _LOGGER.debug('/route %s', route)\n"),
        (".py", "§", "import re\nA = re.compile('a')\nclass B:\n    def __init__(s): s.a = 1\n"),
        (".ts", NEST + "§", "import '../x';\n"),
        (".ts", "function f() {\n§g();\n}", "console.log('/a');\n"),
        (".ts", "§", "export const f = (a) => { g(a); };\n"),
        (".js", "§", "require('./a');\nmodule.exports = { a: 1 };\n"),
        (".go", GO, 'log.Println("a")\n'),
        (".go", "§", "package a\nfunc f() { g() }\n"),
        (".rs", "fn f() {\n§g();\n}\n", 'println!("a");\n'),
        (".kt", "fun f() {\n§g()\n}\n", 'println("a")\n'),
        (".java", "class A { void f() { §g(); } }", 'System.out.println("a");'),
        (".java", "§", "package a.b;\nclass A { A() { g(); } int getA() { return 1; } }"),
        (".cs", "class A { void F() { §G(); } }", '_logger.LogInformation("a");'),
        (".php", "<?php\nclass A {\n§function f() {}\n}", "/** @return int */\nfunction g() {}\n"),
        (".rb", "§", "require 'a'\ndef f\n  g 1\nend\n"),
        (".swift", "func f() {\n§g()\n}\n", 'print("a")\n'),
    ],
)
def test_everyday_additions(suffix, text, added):
    assert only_adds(suffix, *(text.replace("§", part).encode() for part in ("", added)))
