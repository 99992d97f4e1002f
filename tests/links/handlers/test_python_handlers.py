"""The shapes of FastAPI's and Flask's handlers."""

import json
import sys
from types import ModuleType

import pytest

from archproof.formats.openapi import read_openapi
from archproof.links.shapes import openapi
from tests.links.handlers.edits import breaks, changes, edited

MODELS = """
import enum
from dataclasses import dataclass
from typing import Annotated, Generic, Literal, Optional, TypeVar
from typing_extensions import NotRequired, TypedDict
from pydantic import AliasChoices, BaseModel, ConfigDict, Field, computed_field, constr
from pydantic import field_validator
from pydantic.alias_generators import to_camel
T = TypeVar("T")
Code = Annotated[str, Field(max_length=8)]
class State(str, enum.Enum):
    OPEN = "open"
    PAID = "paid"
class Base(BaseModel):
    id: int
@dataclass
class Address:
    street: str
class Extra(TypedDict):
    gift: bool
class Line(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel)
    unit_price: float
class Order(Base):
    total: int
    note: str = Field(alias="remark")
    state: State
    lines: list[Line]
    address: Address
    extra: Extra
    @computed_field
    @property
    def tax(self) -> float: ...
class Page(BaseModel, Generic[T]):
    items: list[T]
class Draft(BaseModel):
    code: Code
    count: int = 1
    coupon: Optional[str] = None
    kind: Literal["a", "b"] = "a"
"""
API = """
from typing import Annotated
from fastapi import Body, Depends, FastAPI, Header, Query, Request
app = FastAPI()
def paging(skip: int = 0): ...
Paging = Annotated[None, Depends(paging)]
@app.get("/orders", response_model=Page[Order])
def listed(request: Request, page: Paging, q: str | None = None, x_shop: str = Header("a")): ...
@app.post("/orders/{shop}")
def add(shop: str, draft: Draft, dry: Annotated[bool, Query(alias="dryRun")] = False) -> Base: ...
"""
FILES = {
    "api.py": "from shop.models import Base, Draft, Order, Page" + API,
    "shop/models.py": MODELS,
}
ITEM = "response.items[]"
CONFIRMED = [
    ({"    total: int\n": ""}, f"{ITEM}.total was removed"),
    ({"total: int": "total: str"}, f"{ITEM}.total changed from integer to string"),
    ({"total: int": "total: int | None"}, f"{ITEM}.total may now be null"),
    ({"total: int": "total: int = Field(exclude=True)"}, f"{ITEM}.total was removed"),
    ({"total: int": 'sum: int = Field(serialization_alias="total")'}, ""),
    ({"total: int": "total: int\n    more: str"}, ""),
    ({"note: str": "comment: str"}, ""),
    ({'"remark"': '"note"'}, f"{ITEM}.remark was removed"),
    ({"Order": "Purchase", "Line": "Row", "State": "Stage", "PAID": "DONE"}, ""),
    ({"    id: int": "    key: int"}, f"response.id was removed; {ITEM}.id was removed"),
    ({'PAID = "paid"': 'PAID = "paid"\n    LOST = "lost"'}, f"{ITEM}.state may now be lost"),
    ({"alias_generator=to_camel": ""}, f"{ITEM}.lines[].unitPrice was removed"),
    ({"street": "road"}, f"{ITEM}.address.street was removed"),
    ({"gift: bool": "gift: NotRequired[bool]"}, f"{ITEM}.extra.gift may now be missing"),
    ({"    @computed_field\n": ""}, f"{ITEM}.tax was removed"),
    ({"=Page[Order]": "=list[Order]"}, "response changed from object to array"),
    ({"count: int = 1": "count: int"}, "request.count is newly required"),
    (
        {"count: int = 1": "count: int = Field(1, multiple_of=2)"},
        "request.count now has a multipleOf of 2",
    ),
    ({"    count: int = 1\n": ""}, "request.count was removed"),
    ({"max_length=8": "max_length=4"}, "request.code changed its maxLength from 8 to 4"),
    ({"code: Code": "code: constr(max_length=9)"}, ""),
    ({"Optional[str] = None": 'str = ""'}, "request.coupon may no longer be null"),
    ({'"a", "b"': '"a"'}, "request.kind no longer takes b"),
    (
        {"class Draft(BaseModel)": 'class Draft(BaseModel, extra="forbid")'},
        "request no longer takes other fields",
    ),
    ({"skip: int = 0": "skip: int"}, "query.skip is newly required"),
    ({"skip: int = 0": "offset: int = 0"}, "query.skip was removed"),
    ({"page: Paging": "skip: int = 0"}, ""),
    ({'Header("a")': "Header()"}, "header.x-shop is newly required"),
    ({"dry:": "trial:"}, ""),
    ({"shop: str, d": "shop: int, d"}, "path.shop changed from string to integer"),
]
VALIDATOR = '\n    @field_validator("total")\n    def check(cls, value): ...'
WRITER = "\n    @model_serializer\n    def write(self): ..."
OTHERS = [
    ({"count: int = 1": "count: Decimal = 1"}, ""),
    (
        {"model_config = ConfigDict(": "class Config:\n        ", "=to_camel)": "=to_camel"},
        "",
    ),
    ({"q: str | None = None": "q: str"}, "query.q is newly required"),
    ({"total: int": "total: int" + VALIDATOR}, ""),
    ({"total: int": "total: int = 0"}, ""),
    ({"total: int": "total: Money"}, f"gap at {ITEM}.total"),
    ({"total: int": "total: int" + WRITER}, f"gap at {ITEM}"),
    ({"class Order(Base)": "class Order(Shared)"}, f"gap at {ITEM}"),
    ({"draft: Draft": "draft: Stranger"}, "gap at request"),
    ({"    total: int\n": "    total: (\n"}, "gap at a type"),
    ({"count: int = 1": 'n: int = Field(1, validation_alias=AliasChoices("n", "count"))'}, ""),
    (
        {"=Page[Order]": '=Page[Order], response_model_exclude={"items"}'},
        "response.items was removed",
    ),
]


@pytest.mark.parametrize(("edits", "expected"), CONFIRMED + OTHERS)
def test_fastapi(edits, expected):
    assert changes(FILES, edits) == expected


def document_of(files, monkeypatch):
    module = ModuleType("provider")
    monkeypatch.setitem(sys.modules, "provider", module)
    exec(files["shop/models.py"] + files["api.py"].partition("\n")[2], vars(module))
    return {"a.json": read_openapi("a.json", json.dumps(module.app.openapi()).encode())}


@pytest.mark.parametrize(("edits", "expected"), CONFIRMED)
def test_fastapis_own_document_changes_alike(edits, expected, monkeypatch):
    old, new = (document_of(files, monkeypatch) for files in (FILES, edited(FILES, edits)))
    assert (
        "; ".join(sorted({str(c).removesuffix(".0") for _, c in openapi.compare(old, new)}))
        == expected
    )


def test_a_change_is_located_at_its_field_and_a_removal_at_its_class():
    lines = MODELS.split("\n")
    for edit, line in (("    total: str\n", "    total: int"), ("", "class Order(Base):")):
        [(file, change)] = breaks(FILES, edited(FILES, {"    total: int\n": edit}))
        assert (file, change.line) == ("shop/models.py", lines.index(line) + 1)


def test_a_moved_class_changes_nothing():
    moved = {"shop/models.py": "from .domain import *\n", "shop/domain.py": MODELS}
    assert breaks(FILES, FILES | moved) == []


FLASK = """from flask import Flask, jsonify
app = Flask(__name__)
def shown(order):
    return {"id": order.id, "total": 1}
@app.route("/orders/<id>")
def one(id):
    if not id:
        return jsonify({"error": "none"}), 404
    body = {"order": shown(load(id)), "next": None}
    return jsonify(body)
"""


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        ({'"total"': '"sum"'}, "response.order.total was removed"),
        ({'"error"': '"message"'}, ""),
        ({', "next": None}': '}\n    body["next"] = None'}, ""),
        ({', "next": None}': "}\n    body.update(more())"}, "gap at response"),
        ({"jsonify(body)": "jsonify(order=shown(1)), 200"}, "response.next was removed"),
    ],
)
def test_a_dictionary_that_is_returned(edits, expected):
    assert changes({"app.py": FLASK}, edits) == expected
