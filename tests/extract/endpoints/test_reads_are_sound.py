"""Runs generated clients against a body that records each use. No field they use may be spared."""

import json
import random
import sys
from types import SimpleNamespace

from archproof.links.readers import lines_hurt
from archproof.links.shapes import Break
from archproof.links.values import Address, Site
from archproof.model.fact_data import EndpointData
from archproof.model.facts import Fact
from archproof.model.graph import PlacedFact
from tests.extract.endpoints.test_reads import reads_in

CLIENTS = 250
LEAVES = {"id": 1, "name": "n"}
OWNER = LEAVES | {"home": LEAVES}
BODY = LEAVES | {"owner": OWNER, "items": [LEAVES | {"owner": OWNER}]}


class Recorder(dict):
    """Whatever takes it whole, such as `json.dumps`, `**` or `repr`, uses all its fields."""

    def __init__(self, plain, path, used):
        super().__init__(
            {key: recording(value, (*path, key), used) for key, value in plain.items()}
        )
        self.path, self.used = path, used

    def __getitem__(self, key):
        self.used.add((*self.path, key))
        return super().__getitem__(key)

    def __contains__(self, key):
        self.used.add((*self.path, key))
        return super().__contains__(key)

    def get(self, key, default=None):
        self.used.add((*self.path, key))
        return super().get(key, default)

    def __iter__(self):
        return iter([key for key in super().__iter__() if key in self])

    def items(self):
        return [(key, self[key]) for key in self]

    def values(self):
        return [self[key] for key in self]

    def __repr__(self):
        return repr(self.items())


def recording(plain, path, used):
    if isinstance(plain, list):
        return [recording(item, path, used) for item in plain]
    return Recorder(plain, path, used) if isinstance(plain, dict) else plain


# Each of these has the value of `$`. `@` is a new name.
SAME = [
    *("($)", "($ or None)", "(True and $)", "(None if False else $)", "[$][0]", "(0, $)[1]"),
    *("{'k': $}['k']", "{'k': $, 'j': 0}.get('k')", "[@ for @ in [$]][0]", "(@ := $)"),
    *("same($)", "same(value=$)", "second(0, $)", "second(*[0, $])", "gathered($)"),
    *("(lambda @: @)($)", "(lambda: $)()", "Box().echo($)", "next(yielded($))", "wrapped($)"),
    *("{0: $}[0]", "list([$])[0]", "[[$]][0][-1]", "{'k': [$]}['k'].pop()", "[0, $][1:][0]"),
    *("{@: $ for @ in 'k'}['k']", "dict(k=$)['k']", "[*[0, 0], $][2]"),
]
# Each of these gives the value to a variable, and `%` is what then happens with that.
BINDING = [
    *("@ = $\n%", "@: dict = $\n%", "_, @ = 0, $\n%", "[@] = [$]\n%", "*_, @ = 0, 0, $\n%"),
    *("@ = None\nif True:\n    @ = $\n%", "for @ in [$]:\n    pass\n%", "@ = @x = $\n%"),
    *("try:\n    @ = $\nexcept KeyError:\n    @ = None\n%", "@ = $\n@ = @\n%"),
    *("box.kept = $\n@ = box.kept\n%", "@x = []\n@x.append($)\n@ = @x[0]\n%"),
    *("@ = $\nif False:\n    @ = None\n%", "for _, @ in enumerate([$]):\n    pass\n%"),
    *(
        "match $:\n    case @:\n        pass\n%",
        "@x = $\ndef @f(it=@x):\n    return it\n@ = @f()\n%",
    ),
    "@ = @x = None\nfor _ in range(2):\n    @ = @x\n    @x = $\n%",
    "@ = None\ndef @f(it):\n    nonlocal @\n    @ = it\n@f($)\n%",
    "def @f():\n    return @x\n@x = $\n@ = @f()\n%",
    "try:\n    raise ValueError($)\nexcept ValueError as error:\n    @ = error.args[0]\n%",
    "@x = $\n@ = locals()['@x']\n%",
]
# Each of these uses an object in some way.
USES = [
    *("print($)", "json.dumps($)", "f'{$}'", "'%s' % ($,)", "print({**$})", "print($.values())"),
    *("print([$[k] for k in ['id']])", "print('id' in $)", "print(bool($))", "$['name']"),
    *("print('{0[id]}'.format($))", "print(f'{1:{$[\"id\"]}}')", "results.append($)"),
    *("match $:\n    case {'name': _}:\n        pass", "assert $.get('id'), 'no id'"),
    *("for @ in $:\n    print(@)", "print(sorted([$], key=lambda it: it['id']).__len__())"),
]
HEAD = """import json, requests
def same(value): return value
def second(a, b): return b
def gathered(*values): return values[0]
def yielded(value): yield value
def logged(function): return lambda value: print(value) or function(value)
@logged
def wrapped(value): return value
class Box:
    def echo(self, value): return self.inner(value)
    def inner(self, value): return value
"""
STARTS = [
    "def load(): return requests.get('http://x/a').json()",
    "def load(): return json.loads(requests.get('http://x/a').text)",
    "def get(path): return requests.get('http://x' + path)\ndef load(): return get('/a').json()",
]


class Writer:
    def __init__(self, seed):
        self.random, self.names = random.Random(seed), (f"v{n}" for n in range(10_000))

    def fill(self, template, value):
        return template.replace("@", next(self.names)).replace("$", value)

    def statements(self, value, shape):
        """Code that goes down from an expression to some of its fields."""
        choose, roll = self.random.choice, self.random.random()
        if roll < 0.2 and ":=" not in value:
            return self.statements(self.fill(choose(SAME), value), shape)
        if roll < 0.45:
            name = next(self.names)
            uses = "\n".join(self.statements(name, shape) for _ in range(choose([1, 1, 2])))
            return (
                choose(BINDING)
                .replace("%", "\0")
                .replace("@", name)
                .replace("$", value)
                .replace("\0", uses)
            )
        if isinstance(shape, list):
            name = next(self.names)
            inner = self.statements(name, shape[0]).replace("\n", "\n    ")
            return f"for {name} in {value}:\n    {inner}"
        if not isinstance(shape, dict):
            return f"print({value})"
        if roll < 0.55:
            return self.fill(choose(USES), value)
        key = choose(list(shape))
        step = choose(["$['%s']", "$['%s']", "$.get('%s')", "$.get('%s', {})"]) % key
        return self.statements(step.replace("$", value), shape[key])

    def client(self):
        """A few programs nest what Python forbids, such as one kind of quotes in an f-string."""
        while True:
            body = self.statements("load()", BODY).replace("\n", "\n    ")
            start = self.random.choice(STARTS)
            text = f"{HEAD}{start}\ndef main(box, results):\n    {body}\n"
            try:
                return text, compile(text, "client", "exec")
            except SyntaxError:
                pass


def fields_used_by(code, monkeypatch):
    used, results = set(), []
    reply = SimpleNamespace(json=lambda: recording(BODY, (), used), text="")
    monkeypatch.setitem(sys.modules, "requests", SimpleNamespace(get=lambda url: reply))
    names = {"print": lambda *values: repr(values) and None}
    exec(code, names)
    names["json"] = SimpleNamespace(loads=lambda text: reply.json(), dumps=json.dumps)
    names["main"](SimpleNamespace(), results)
    repr(results)
    return used


def is_hurt(reads, path):
    fact = Fact("calls_route", 1, "", data=EndpointData(reads=reads))
    placed = PlacedFact("", "calls_route", None, None, "a.py", "archproof", False, fact)
    return bool(lines_hurt(Break(Address("http", ""), "", "", 1, path), Site("web", placed)))


def test_no_field_that_a_client_uses_is_spared(monkeypatch):
    sparing = 0
    for seed in range(CLIENTS):
        text, code = Writer(seed).client()
        [reads] = reads_in({"a.py": text}).values()
        used = fields_used_by(code, monkeypatch)
        missed = [path for path in used if not is_hurt(reads, path)]
        assert not missed, f"seed {seed}:\n{text}"
        sparing += not all(is_hurt(reads, (key,)) for key in BODY)
    # An analysis that let everything escape would be sound too.
    assert sparing > CLIENTS / 2
