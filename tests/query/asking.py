"""What the tests of the query language share."""

import pytest

from archproof.model.errors import ArchproofError
from archproof.query import limits
from tests.support import ask

SHOP = {
    "architecture.ag": """\
node db : postgres { trust: trusted }
contract Orders { GET "/orders/{id}" }
contract Legacy { GET "/old" }
component Web { paths: "web/**" owner: "storefront" consumes: Orders }
component Logic { paths: "logic/**" owner: "core" implements: Orders, Legacy }
component Store { paths: "store/**" role: data_access }
component Util { paths: "util/**" owner: "core" }
invariant Layers { deny flow Web -> Store }
""",
    "web/page.py": "import requests\nimport logic.orders\nimport store.rows\nimport util.text\n",
    "logic/orders.py": "import os\nimport requests\nimport store.rows\nimport util.text\n",
    "store/rows.py": "import psycopg2\nimport util.text\npsycopg2.connect()\n",
    "util/text.py": "import re\n",
}

TWICE = "(twice (lambda (f) (lambda (x) (f (f x)))))"
DOUBLING_TYPES = " ".join(f"(f{n + 1} (lambda (x) (f{n} (f{n} x))))" for n in range(30))
SHARED = "(fold (lambda (d _) `(,d ,d)) '(a 1) (range 0 60))"
WRAPPED = "(fold (lambda (f _) (lambda (x) {})) (lambda (x) x) (range 0 5000))"

RUNAWAYS = {
    "calls": (f"(let ({TWICE}) ((((((twice twice) twice) twice) twice) abs) 1))", "limit"),
    "loops": (
        "(let ((n (range 0 9999))) (all? (lambda (a) (all? (lambda (b) true) n)) n))",
        "steps",
    ),
    "deep calls": (f"({WRAPPED.format('(f x)')} 1)", "calls are nested"),
    "deep builtins": (f"({WRAPPED.format('(nth (sort-by f (list x)) 0 0)')} 1)", "calls are"),
    "deep forms": (f"({WRAPPED.format('`(,`(,(f x)))')} '(a 1))", "calls are nested"),
    "range": ("(range 0 1e15)", "memory"),
    "lists": ("(fold (lambda (l _) (append l l)) '(1) (range 0 99))", "memory"),
    "strings": ('(fold (lambda (s _) (concat s s)) "ab" (range 0 99))', "memory"),
    "join": ("(join (map show (range 0 9999)) (show (range 0 9999)))", "memory"),
    "integers": ("(fold (lambda (n _) (* n n)) 3 (range 0 99))", "a number has more"),
    "floats": ("(* 1.5e300 1.5e300)", "a number has more"),
    "literal": ("9" * 9000, "a number has more"),
    "printing": ("(let ((n (range 0 9999))) (map (lambda (_) (print n)) n))", "output"),
    "shared result": (SHARED, "output"),
    "shared text": (f"(show {SHARED})", "memory"),
    "shared comparison": (f"(= {SHARED} {SHARED})", "steps"),
    "deep value": ("(fold (lambda (d _) `(,d)) '(a 1) (range 0 99999))", "a value is nested"),
    "endless macro": ("(defmacro m (() `(m))) (m)", "macro expansion"),
    "deep macro": ("(defmacro m ((x) `(+ 1 (m ,x)))) (m 1)", "nested"),
    "wide macro": ("(defmacro m ((&rest x) `(m ,@x ,@x))) (m 1)", "macro expansion"),
    "doubling macro": ("(defmacro d ((x) `(+ ,x ,x))) " + "(d " * 40 + "1" + ")" * 40, "macro"),
    "types": (f"(let ((f0 (lambda (x) (lambda (k) (k x x)))) {DOUBLING_TYPES}) 1)", "type"),
    "brackets": ("(" * 50_000, "nested"),
    "quotes": ("'" * 50_000 + "a", "nested"),
    "length": ("1" + " " * limits.SOURCE, "characters"),
}


def value(expression, root=None, **request):
    return ask(root, "evaluate", {"expression": expression, **request})["value"]


def failure(expression, root=None):
    with pytest.raises(ArchproofError) as raised:
        value(expression, root)
    return raised.value
