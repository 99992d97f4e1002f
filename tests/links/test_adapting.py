"""A caller has followed a new shape only if its code shows that."""

import pytest

from archproof.extract.edited_code import EditedCode
from archproof.extract.endpoints.sent import SentParts
from tests.links.systems import WHOLE, broken, codes, serving
from tests.support import commit

OPENAPI = """openapi: 3.0.0
paths:
  /product:
    get:
      parameters: [{name: lang, in: query, required: false}]
      responses:
        "200":
          content: {application/json: {schema: {properties: {name: {type: string}}}}}
"""
PROVIDER = {"catalogue/app.py": serving("/product"), "catalogue/openapi.yml": OPENAPI}
RETYPED = {"catalogue/openapi.yml": OPENAPI.replace("string", "integer")}
REQUIRING = {"catalogue/openapi.yml": OPENAPI.replace("false", "true")}
CALLER = """import requests
def other():
    return 1
def name():
    found = requests.get('http://catalogue/product', timeout=1)
    print(found.json()['name'])
"""
UNRELATED = "# A note.\n" + CALLER.replace("return 1", "return 2").replace("'", '"')
FAILS, WARNS, PASSES = (False, []), (True, ["unconfirmed_adaptation"]), (True, [])
EDITS = {
    "unrelated": (RETYPED, {"cart/app.py": UNRELATED}, FAILS),
    "moved": (RETYPED, {"cart/app.py": None, "cart/new.py": CALLER}, FAILS),
    "converted": (RETYPED, {"cart/app.py": CALLER.replace("['name']", "['name'] + 1")}, WARNS),
    "unsent": (REQUIRING, {"cart/app.py": CALLER.replace("=1", "=2")}, FAILS),
    "sent": (REQUIRING, {"cart/app.py": CALLER.replace("product", "product?lang=en")}, PASSES),
    "perhaps sent": (REQUIRING, {"cart/app.py": CALLER.replace("timeout=1", "**lang()")}, WARNS),
}


def outcome(verdict):
    return verdict["passed"], codes(verdict)


@pytest.mark.parametrize("kind", EDITS)
def test_within_one_repository(system, kind):
    change, edit, expected = EDITS[kind]
    commit(system.folder / "shop", {"architecture.ag": WHOLE, "cart/app.py": CALLER} | PROVIDER)
    assert outcome(system.check("shop", overlay=change | edit)) == expected


@pytest.mark.parametrize("kind", EDITS)
def test_across_repositories(system, kind):
    change, edit, expected = EDITS[kind]
    system.add("catalogue", PROVIDER)
    system.add("web", {"cart/app.py": CALLER})
    system.add("catalogue", change)
    system.add("web", edit)
    assert outcome(system.check("catalogue")) == expected


def test_an_edit_excuses_no_later_change(system):
    system.add("catalogue", PROVIDER)
    system.add("web", {"cart/app.py": CALLER})
    system.add("catalogue", RETYPED)
    system.add("web", EDITS["converted"][1])
    later = {"catalogue/openapi.yml": OPENAPI.replace("string", "boolean")}
    assert broken(system.check("catalogue", overlay=later))


def test_a_caller_that_always_sent_it_is_spared(system):
    system.add("catalogue", PROVIDER)
    system.add("web", EDITS["sent"][1])
    assert outcome(system.check("catalogue", overlay=REQUIRING, strict=True)) == PASSES


@pytest.mark.parametrize(
    ("path", "code", "expected"),
    [
        ("a.py", "get(f'{base}/orders?a={x}&b=', params={'c': 1, 'd': None})", "query.a query.c"),
        ("a.py", "b = {'a': {'b': 1}}; post(u + '/orders', json=b)", "request.a request.a.b"),
        ("a.py", "b = {'a': 1}; b.pop('a'); post('/orders', json=b)", ""),
        ("a.py", "b = {'a': 1}; del b['a']; post('/orders', json=b)", ""),
        ("a.py", "get('/orders' + ('?a=1' if x else ''), params=p if x else {'b': 1})", ""),
        ("a.py", "get('/orders?a=1'); get('/orders'); get('/items?b=1')", ""),
        ("a.py", "post('/orders', json=[{'a': 1, 'b': 1}, {'a': 1}])", "request.a"),
        (
            "a.ts",
            "fetch('/orders', {body: JSON.stringify({a}), headers: {'X-B': b}})",
            "header.x-b request.a",
        ),
        ("a.ts", "axios.post('/orders', {a: 1, u: undefined}, {params: {b}})", "query.b request.a"),
        ("a.ts", "ky.post('/orders', {json: {a: 1}})", "request.a"),
        (
            "a.go",
            'package a; func f() { http.Get(fmt.Sprintf("%s/orders?a=%d", u, n)) }',
            "query.a",
        ),
        (
            "A.java",
            'class A { void f() { c.post().uri("/orders?a={a}", 1).bodyValue(Map.of("b", 1)); } }',
            "query.a request.b",
        ),
    ],
)
def test_what_a_call_is_seen_to_send(path, code, expected):
    parts = SentParts(path, code.encode()).at(1, "POST /orders")
    assert sorted(".".join(part) for part in parts if part[1:]) == expected.split()


@pytest.mark.parametrize(
    ("path", "code"),
    [
        (
            "a.py",
            "class M:\n  a: MODEL\n  def g(s): OTHER\ndef f():\n  'OTHER'\n  call(M(), OWN)\n",
        ),
        (
            "a.ts",
            "interface M {a: MODEL}\nconst api = {\n g: () => OTHER,\n"
            "\n\n f: (m: M) => call(OWN),\n}",
        ),
        (
            "a.go",
            "package a\ntype M struct { A MODEL }\nfunc g() { OTHER() }\n"
            "func f(m M) {\n// OTHER\ncall(OWN)\n}",
        ),
        (
            "A.java",
            "class A {\nrecord M(MODEL a) {}\nint OTHER;\nvoid g() { OTHER(); }\n"
            "void f(M m) {\ncall(OWN);\n}}",
        ),
        (
            "A.cs",
            "class A {\nclass M { MODEL A {get;set;} }\n\nvoid G() { OTHER(); }\n"
            "void F(M m) {\nCall(OWN);\n}}",
        ),
        (
            "a.kt",
            "data class M(val a: MODEL)\nclass A {\n\nfun g() { OTHER() }\n"
            "fun f(m: M) {\ncall(OWN)\n}\n}",
        ),
        (
            "a.rs",
            "struct M { a: MODEL }\nimpl A {\n\nfn g() { OTHER() }\nfn f(m: M) {\ncall(OWN)\n}}",
        ),
    ],
)
def test_which_edits_concern_a_call(path, code):
    def concerns(word):
        old, new = code.encode(), code.replace(word, "New").encode()
        return bool(EditedCode(lambda _: old, lambda _: new, [path]).around([(path, 6)], bool))

    assert list(filter(concerns, ["MODEL", "OTHER", "OWN"])) == ["MODEL", "OWN"]


def test_a_read_that_ends_in_another_file_ends_the_warning(system):
    api = "import requests\ndef get():\n  return requests.get('http://catalogue/product').json()\n"
    page = "from api import get\ndef show():\n    print(get()['name'])\n"
    system.add("catalogue", PROVIDER)
    system.add("web", {"api.py": api, "page.py": page})
    system.add("catalogue", RETYPED)
    assert codes(system.check("web")) == ["uses_reshaped_endpoint"]
    system.add("web", {"page.py": page.replace("print(get()['name'])", "get()")})
    assert outcome(system.check("web")) == PASSES
    assert system.check("catalogue")["passed"]
