"""A change to a handler's types breaks those who rely on what changed, and nobody else."""

import pytest

from archproof.extract.endpoints.handlers import reading
from tests.links.handlers.edits import edited
from tests.links.systems import WHOLE, broken
from tests.support import commit

PROVIDER = {
    "orders/api.py": """from fastapi import FastAPI
from orders.models import Order
app = FastAPI()
@app.get("/orders/latest")
def latest(shop: int = 0) -> Order: ...
""",
    "orders/models.py": """from pydantic import BaseModel
class Order(BaseModel):
    total: int
    note: str
""",
}
CALLER = """export async function total() {
  const order = await (await fetch("http://orders/orders/latest")).json();
  return order.total;
}
"""
DOCUMENT = """openapi: 3.0.0
paths:
  /orders/latest:
    get:
      responses:
        "200":
          content: {application/json: {schema: {properties: {total: {type: integer}}}}}
"""
COMPOSE = "services:\n  orders: {build: orders}\n  old: {build: old}\n  web: {build: web}\n"


def found(verdict):
    return [v["detected"]["change"].partition(", ")[2] for v in verdict["contract_violations"]]


@pytest.fixture
def shop(system):
    system.add("orders", PROVIDER | {"openapi.yml": DOCUMENT})
    system.add("web", {"a.ts": CALLER})
    return system


def test_the_violation_lies_at_the_field_and_names_the_line_that_reads_it(shop):
    shop.edit("orders", edited(PROVIDER, {"total: int": "total: str"}))
    verdict = shop.check("orders")
    assert broken(verdict) == [("incompatible_change", "GET /orders/latest", ["acme/web:a.ts:2"])]
    [violation] = verdict["contract_violations"]
    assert "a.ts:3: Reads response.total" in violation["message"]
    assert "orders/models.py" in str(violation["detected"])


def test_it_stays_a_violation_after_it_is_indexed(shop):
    shop.add("orders", edited(PROVIDER, {"total": "sum"}))
    assert found(shop.check("orders")) == ["response.total was removed"]


def test_a_change_to_both_the_code_and_its_document_is_reported_once(shop):
    shop.edit("orders", edited(PROVIDER | {"openapi.yml": DOCUMENT}, {"total": "sum"}))
    assert found(shop.check("orders")) == ["response.total was removed"]


@pytest.mark.parametrize(("field", "is_gap"), [("total: int", True), ("note: str", False)])
def test_a_type_that_is_no_longer_known_is_a_gap_for_those_who_read_it(shop, field, is_gap):
    shop.edit("orders", edited(PROVIDER, {field: field[:-3] + "Money"}))
    verdict = shop.check("orders")
    assert found(verdict) == []
    assert ("refers to Money, which could not be read" in str(verdict)) == is_gap


def test_no_handler_is_read_without_a_consumer_or_a_change_to_code(system, monkeypatch):
    monkeypatch.setattr(reading, "shapes_of", None)
    system.add("orders", PROVIDER)
    system.add("orders", edited(PROVIDER, {"note": "remark"}))
    system.add("web", {"a.ts": CALLER})
    system.edit("orders", {"notes.txt": "a"})
    assert found(system.check("orders")) == []


@pytest.mark.parametrize(
    ("folder", "edits", "expected"),
    [
        ("orders", {"total: int": "sum: int"}, ["response.total was removed"]),
        ("orders", {"note": "remark"}, []),
        ("orders", {"int = 0": "int"}, ["query.shop is newly required"]),
        ("old", {"total: int": "sum: int"}, []),
        (("orders", "web"), {"total": "sum"}, []),
        (("orders", "web"), {"int = 0": "int", 'latest"))': 'latest?shop=1"))'}, []),
    ],
)
def test_within_one_repository(system, folder, edits, expected):
    old = {p.replace("orders/", "old/"): t.replace("orders.", "old.") for p, t in PROVIDER.items()}
    files = PROVIDER | old | {"web/a.ts": CALLER, "compose.yml": COMPOSE, "architecture.ag": WHOLE}
    commit(system.folder / "shop", files)
    system.edit("shop", edited({p: t for p, t in files.items() if p.startswith(folder)}, edits))
    assert found(system.check("shop")) == expected
