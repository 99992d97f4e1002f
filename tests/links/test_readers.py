"""Which callers a change to a response hurts."""

import pytest

from archproof.formats.fact_rows import fact_from, fields_of
from archproof.links.readers import lines_hurt
from archproof.links.shapes import Break
from archproof.links.values import Address, Site
from archproof.model.fact_data import EndpointData, FieldRead
from archproof.model.facts import Fact, endpoint_ref
from archproof.model.graph import PlacedFact
from tests.links.systems import broken, lines_of, serving

READS = (
    FieldRead(("owner", "firstName"), 11),
    FieldRead(("address",), 12, escapes=True, file="view.py"),
    FieldRead(("tags",), 13),
    FieldRead(("prices", "eur", "net"), 14, escapes=True),
)


def call(reads):
    target = endpoint_ref("calls_route", "GET /pets")
    return Fact("calls_route", 10, "Requests", target=target, data=EndpointData("x", reads=reads))


def hurt(reads, path):
    placed = PlacedFact("", "calls_route", None, None, "api.py", "archproof", False, call(reads))
    change = Break(Address("http", "GET /pets"), "a field", "was removed", 1, path)
    return [f"{line.file}:{line.line}" for line in lines_hurt(change, Site("web", placed))]


@pytest.mark.parametrize(
    ("path", "lines"),
    [
        (("owner", "first_name"), ["api.py:11"]),
        (("owner",), ["api.py:11"]),
        (("owner", "age"), []),
        (("address", "city", "zip"), ["view.py:12"]),
        (("tags",), ["api.py:13"]),
        (("tags", "colour"), []),
        (("prices", "*", "net"), ["api.py:14"]),
        (("prices", "*", "gross"), []),
        ((), ["api.py:11", "view.py:12", "api.py:13", "api.py:14"]),
        (None, ["api.py:10"]),
    ],
)
def test_a_change_hurts_the_lines_that_rely_on_it(path, lines):
    assert hurt(READS, path) == lines


def test_unknown_reads_are_not_the_same_as_none():
    assert hurt(None, ("name",)) == ["api.py:10"]
    assert hurt((), ("name",)) == []


@pytest.mark.parametrize("reads", [None, (), READS])
def test_reads_survive_storage(reads):
    assert fact_from(fields_of(call(reads))) == call(reads)


PETS = """openapi: 3.0.0
paths:
  /pet:
    get:
      responses:
        "200":
          content:
            application/json:
              schema:
                properties:
                  name: {type: string}
                  age: {type: integer}
"""
PROVIDER = {"app.py": serving("/pet"), "openapi.yml": PETS}
READER = """import requests
def fetch_pet():
    return requests.get("http://pets/pet").json()
def show():
    print(fetch_pet()["name"])
"""


def without(field):
    return "".join(line for line in PETS.splitlines(True) if f" {field}:" not in line)


def read_at(verdict):
    violations = verdict["contract_violations"]
    return [line for v in violations for line in lines_of(v["detected"].get("read_at", ()))]


def test_only_the_removal_of_a_field_that_is_read_fails(system):
    system.add("pets", PROVIDER)
    system.add("web", {"show.py": READER})
    system.edit("pets", {"openapi.yml": without("age")})
    assert broken(system.check("pets", strict=True)) == []
    system.edit("pets", {"openapi.yml": without("name")})
    verdict = system.check("pets")
    assert read_at(verdict) == ["acme/web:show.py:5"]
    assert "acme/web:show.py:5" in verdict["contract_violations"][0]["message"]


def test_a_caller_in_the_same_repository_is_judged_by_its_files_on_disk(system):
    compose = "services:\n  pets: {build: pets}\n  web: {build: web}\n"
    files = {f"pets/{path}": text for path, text in PROVIDER.items()}
    system.add("shop", files | {"web/show.py": READER, "docker-compose.yml": compose})
    system.edit("shop", {"pets/openapi.yml": without("age")})
    assert broken(system.check("shop")) == []
    system.edit("shop", {"web/show.py": READER.replace("name", "age")})
    assert read_at(system.check("shop")) == ["acme/shop:web/show.py:5"]


def test_a_library_that_others_import_may_hand_them_any_field(system):
    system.add("pets", PROVIDER)
    manifest = '[project]\nname = "petkit"\nversion = "1"\n'
    system.add("kit", {"pyproject.toml": manifest, "petkit/__init__.py": READER})
    system.edit("pets", {"openapi.yml": without("age")})
    assert broken(system.check("pets")) == []
    system.add("web", {"a.py": "from petkit import fetch_pet\nprint(fetch_pet()['age'])\n"})
    assert [each[0] for each in broken(system.check("pets"))] == ["incompatible_change"]
