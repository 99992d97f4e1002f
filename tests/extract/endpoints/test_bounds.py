"""Programs that refer to themselves or grow exponentially end soon, and hide nothing."""

import os
import random
import re
import sys
import tracemalloc
from contextlib import contextmanager
from typing import NamedTuple

import pytest

from archproof.model import budget
from tests.extract.endpoints.test_examples import facts_of, routes_and_bounds

SEED = int(os.environ.get("ARCHPROOF_TEST_SEED", "0"))
ROUNDS = int(os.environ.get("ARCHPROOF_TEST_ROUNDS", "100")) // 30
STEPS = 20_000
CALLS_PER_STEP, BYTES_PER_STEP = 60, 1_000


class Language(NamedTuple):
    suffix: str
    file: str
    method: str
    request: str
    loop: str
    # In these, A, B and C stand for variables or fields, and F for a method.
    statements: list[str]
    fields: tuple[str, ...] = ("this.x", "this.y")


_COMMON = ["A = B + C;", "A = A + A;", "A = B.y;", "A = A.y;", "A = B.y(C);", "A = A[B];"]
_CURLY = [*_COMMON, "A = this.F(B, C);", 'A = c ? A + "/p" : B + "/q";']
LANGUAGES = [
    Language(
        "py",
        "import requests\nclass K:\n  def __init__(self): self.x = '/x'; self.y = [self]\nMETHODS",
        "  def NAME(self, a, b):\n    a = a or '/a'\n    BODY\n    return a\n",
        "requests.get(URL)",
        "for b in [A, B, C, 1, 2, 3]: BODY",
        [
            *_COMMON,
            *("A = self.F(B, C)", "A = A + '/p' if c else B + '/q'", "A = [*A, *B, A]"),
            *("A = {**A, 'y': B}", "A = A.replace('/', B)", "A = '{0}{0}'.format(A)"),
            *("A = B.join([A, A, A])", "A.extend(A)", "A = K().F(A, A)", "A = lambda: A(A)"),
        ],
        ("self.x", "self.y"),
    ),
    Language(
        "js",
        "class K {\nx = '/x'; y = [this];\nMETHODS}",
        "NAME(a = '/a', b) {\n    BODY\n    return a;\n}\n",
        "fetch(URL);",
        "for (const b of [A, B, C, 1, 2, 3]) { BODY }",
        [
            *_CURLY,
            *("A = [...A, ...B, A];", "A = {...A, y: B};", "A = `${A}/${A}`;", "A.push(A, B);"),
            *("A = A.map(e => A);", "A = A.concat(A);", "A = () => A(A);", "A = A || B.y;"),
        ],
    ),
    Language(
        "java",
        "import org.springframework.web.client.RestTemplate;\n"
        'class K extends K {\nString x = "/x"; K y = new K();\nMETHODS}',
        "String NAME(String a, String b) {\n    BODY\n    return a;\n}\n",
        "new RestTemplate().getForObject(URL, String.class);",
        "for (String b : List.of(A, B, C, 1, 2, 3)) { BODY }",
        [*_CURLY, 'A = String.format("%s%s", A, A);', "A = new StringBuilder(A).append(A);"],
    ),
    Language(
        "cs",
        'using System.Net.Http;\nclass K {\nstring x = "/x"; K y = new K();\nMETHODS}',
        "string NAME(string a, string b) {\n    BODY\n    return a;\n}\n",
        "new HttpClient().GetAsync(URL);",
        "foreach (var b in new[] { A, B, C, 1, 2, 3 }) { BODY }",
        [*_CURLY, 'A = $"{A}/{A}";', 'A = A.Replace("/", A);', "A = A ?? B.y;"],
    ),
    Language(
        "kt",
        "import org.springframework.web.client.RestTemplate\n"
        'class K {\nvar x = "/x"\nvar y = K()\nMETHODS}\n',
        "fun NAME(a: String, b: String): String {\n    BODY\n    return a\n}\n",
        "RestTemplate().getForObject(URL, String::class.java)",
        "for (b in listOf(A, B, C, 1, 2, 3)) { BODY }",
        [*_COMMON, "A = this.F(B, C)", 'A = if (c) A + "/p" else B', "A = A.let { it + it }"],
    ),
    Language(
        "go",
        'package k\nimport "fmt"\nimport "net/http"\ntype K struct { x string; y *K }\nMETHODS',
        "func (k *K) NAME(a string, b string) string {\n    BODY\n    return a\n}\n",
        "http.Get(URL)",
        "for _, b := range []string{A, B, C, A, B, C} { BODY }",
        [
            *_COMMON,
            *("A = k.F(B, C)", 'if c { A = A + "/p" }', "A = append(A, A...)"),
            *('A = fmt.Sprintf("%s%s", A, A)', "A = &K{x: A, y: B}"),
        ],
        ("k.x", "k.y"),
    ),
    Language(
        "rs",
        "use reqwest;\nstruct K { x: String, y: K }\nimpl K {\nMETHODS}",
        "fn NAME(&mut self, a: String, b: String) -> String {\n    BODY\n    return a;\n}\n",
        "reqwest::get(URL);",
        "for b in [A, B, C, 1, 2, 3] { BODY }",
        [*_COMMON, "A = self.F(B, C);", 'A = format!("{}{}", A, A);', "A = if c { A } else { B };"],
        ("self.x", "self.y"),
    ),
]


def program(language, bodies):
    methods = (
        language.method.replace("NAME", f"f{index}").replace("BODY", "\n    ".join(body))
        for index, body in enumerate(bodies)
    )
    return language.file.replace("METHODS", "".join(methods))


def request(language, path):
    return language.request.replace("URL", f'"http://shop/{path}"')


def hostile_bodies(language, chance):
    names = ["a", "b", *language.fields]

    def filled(text):
        chosen = {letter: chance.choice(names) for letter in "ABC"}
        chosen["F"] = f"f{chance.randrange(4)}"
        return re.sub(r"\b[ABCF]\b", lambda found: chosen[found[0]], text)

    for index in range(4):
        body = []
        for _ in range(chance.randint(2, 5)):
            statement = chance.choice(language.statements)
            if chance.random() < 0.3:
                statement = language.loop.replace("BODY", statement)
            body += [filled(statement)] * chance.choice([1, 1, 2, 40])
        sent = language.request.replace("URL", chance.choice(names))
        yield [*body, sent, request(language, f"after{index}")]


@contextmanager
def held_to(steps):
    """Counts calls and bytes, which a busy machine does not change as it does the time."""
    left = steps * CALLS_PER_STEP

    def count(frame, event, argument):
        nonlocal left
        if event == "call" and (left := left - 1) < 0:
            pytest.fail("work was done that no step paid for")

    tracemalloc.start()
    sys.setprofile(count)
    try:
        yield
    finally:
        sys.setprofile(None)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < steps * BYTES_PER_STEP


@pytest.mark.parametrize("number", range(ROUNDS))
@pytest.mark.parametrize("language", LANGUAGES, ids=lambda each: each.suffix)
def test_a_runaway_ends_and_what_it_hides_is_a_gap(language, number, monkeypatch):
    monkeypatch.setattr(budget, "TASK_STEPS", STEPS // 4)
    monkeypatch.setattr(budget, "FILE_STEPS", STEPS)
    monkeypatch.setattr(budget, "STEPS_PER_BYTE", 0)
    hostile, plain = f"a/K.{language.suffix}", f"b/K.{language.suffix}"
    files = {plain: program(language, [[request(language, "plain")]]).replace("K", "Plain")}
    facts_of(files)  # so that imports are not counted
    files[hostile] = program(language, hostile_bodies(language, random.Random(f"{SEED} {number}")))
    with held_to(STEPS):
        routes, cuts = routes_and_bounds(files)
    bounds = {bound for path, bound in cuts if path == hostile}
    assert (plain, "GET /plain") in routes
    assert bounds or routes >= {(hostile, f"GET /after{index}") for index in range(4)}
    assert not bounds & {"fault", "syntax", "size"}


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda each: each.suffix)
def test_a_field_that_is_assigned_from_its_own_member_costs_nothing(language):
    field = language.fields[0]
    body = [f"if c: {field} = {field}.y" if language.suffix == "py" else f"{field} = {field}.y;"]
    use = [f"{field}.z(a);", language.request.replace("URL", field), request(language, "after")]
    path = f"K.{language.suffix}"
    routes, bounds = routes_and_bounds({path: program(language, [body, use])})
    assert (path, "GET /after") in routes and not bounds


def test_many_runaways_share_one_allowance(monkeypatch):
    monkeypatch.setattr(budget, "TOTAL_STEPS", STEPS)
    monkeypatch.setattr(budget, "STEPS_PER_BYTE", 0)
    text = "for (const x of [1,2,3,4,5,6,7,8])\n" * 9 + "f(x);\nfetch(u)"
    files = {f"{index}.js": text for index in range(20)}
    facts_of({"a.js": "fetch(u)"})
    with held_to(STEPS):
        _, bounds = routes_and_bounds(files)
    assert bounds == {(path, "steps") for path in files}


@pytest.mark.parametrize(
    ("text", "bound"),
    [
        (f"fetch('/{'a' * 3_000}')" + "\n" * 20, "length"),
        (
            "function pick() {\n" + "if (c) return () => 0;\n" * 600 + "}\nfetch(u)",
            "alternatives",
        ),
    ],
    ids=["length", "alternatives"],
)
def test_what_is_cut_off_is_said(text, bound):
    assert ("a.js", bound) in routes_and_bounds({"a.js": text})[1]


ORDINARY = {
    "a client after many other results": {
        "a.js": "import axios from 'axios';\nfunction pick() {\n"
        + "if (c) return new Error();\n" * 60
        + "return axios.create();\n}\npick().get('/after');"
    },
    "uses of the variants of enums in inline modules": {
        "src/main.rs": "use reqwest;\n"
        + "".join(f"use self::inner{n}::Kind::*;\n" for n in range(12))
        + 'fn main() { run(Other); reqwest::get("http://shop/after"); }'
    },
    "a builder with many optional steps": {
        "a.js": "import axios from 'axios';\nimport other from 'other';\n"
        + "function make() { return axios.create(); }\nlet a = make(), b = other();\n"
        + "".join(f"if (c{n}) {{ a = a.step{n}(); b = b.step{n}(); }}\n" for n in range(20))
        + "a.get('/after');"
    },
    "middleware that calls the next": {
        "a.go": 'package a\nimport "net/http"\n'
        + "type Handler interface { Serve(next Handler) string }\n"
        + "".join(
            f"type H{n} struct {{}}\n"
            f"func (h H{n}) Serve(next Handler) string {{ return next.Serve(next) }}\n"
            for n in range(12)
        )
        + 'func Send(h Handler) { http.Get(h.Serve(h)); http.Get("http://shop/after") }'
    },
    "a property that is named as its enum": {
        "Status.cs": "enum Status { " + ", ".join(f"S{n}" for n in range(14)) + " }",
        "Order.cs": "using System.Net.Http;\nclass Order {\npublic Status Status { get; set; }\n"
        + "".join(f"void Set{n}() {{ Status = Status.S{n}; }}\n" for n in range(14))
        + 'void Send() { new HttpClient().GetAsync("http://shop/after"); }\n}',
    },
    "setters that read their field from a new instance": {
        "a.go": """package a
import ("net/http"; "net/url")
type URL struct { *url.URL }
func Parse(s string) (*URL, error) { u, _ := url.Parse(s); return &URL{u}, nil }
func (u *URL) FromYAML() { var s string; p, _ := Parse(s); u.URL = p.URL }
func (u *URL) FromJSON() { var s string; p, _ := Parse(s); u.URL = p.URL }
func Send(u *URL) { http.Get(u.String()); http.Get("http://shop/after") }
"""
    },
}


@pytest.mark.parametrize("name", ORDINARY)
def test_ordinary_code_meets_no_bound(name):
    routes, bounds = routes_and_bounds(ORDINARY[name])
    assert "GET /after" in {route for _, route in routes} and not bounds
