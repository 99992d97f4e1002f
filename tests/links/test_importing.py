"""archproof import."""

import json

import pytest

from archproof.cli.dispatch import main
from archproof.spec.compiler import compile_spec
from tests.support import PROJECT

EXAMPLE = PROJECT / "examples/organisation/orders"


@pytest.fixture
def imported(tmp_path, capsys):
    def run(kind, text, *more):
        (tmp_path / "in").write_text(text)
        status = main(["import", kind, str(tmp_path / "in"), *more])
        out, err = capsys.readouterr()
        if status or not out.startswith("//"):
            return status, err
        contracts = compile_spec("a.ag", lambda _: out.encode()).contracts
        return {name: [e.name for e in each.endpoints] for name, each in contracts.items()}, err

    return run


def test_openapi_with_awkward_names(imported):
    body = {"responses": {"200": {"schema": {"$ref": "#/definitions/GET"}}}}
    paths = {"/a/{x}": {"get": body, "trace": {}}, "/a/{y}/": {"get": {}}, '/q"': {"put": {}}}
    whole = {"swagger": "2.0", "info": {"title": "3 d-shop"}, "basePath": "/v1", "paths": paths}
    text = json.dumps(whole | {"definitions": {"GET": {}}})
    contracts, left_out = imported("openapi", text)
    assert contracts == {"Api3DShop": ["GET /v1/a/{x}"]}
    assert left_out.count("left out") == 2
    assert imported("openapi", text, "--name", "A", "--base-path", "/")[0] == {"A": ["GET /a/{x}"]}


def test_proto(imported):
    text = "service Cart { rpc Get(.a.B) returns (stream C); }"
    text += " service data { rpc query(A) returns (A); }"
    assert imported("proto", text)[0] == {"Cart": ["Cart.Get"], "Data": ["data.query"]}
    assert imported("proto", text, "--name", "All")[0] == {"All": ["Cart.Get", "data.query"]}


@pytest.mark.parametrize(
    ("kind", "text", "more", "cause"),
    [
        ("openapi", "a: 1", [], "not an OpenAPI document"),
        ("openapi", "openapi: 3.0.0", [], "no operation"),
        ("proto", "message A {}", [], "no service"),
        ("proto", "service {", [], "expected a name"),
        ("proto", "service A { rpc B(C) returns (C); }", ["--name", "a b"], "cannot name"),
        ("proto", "service A { rpc B(C) returns (C); }", ["-o", __file__], "exists"),
    ],
)
def test_bad_input(imported, kind, text, more, cause):
    status, error = imported(kind, text, *more)
    assert status == 2
    assert cause in error


def test_the_example_has_the_contract_of_its_document(capsys):
    assert main(["import", "openapi", str(EXAMPLE / "openapi.yml")]) == 0
    assert capsys.readouterr().out == (EXAMPLE / "orders_api.ag").read_text()
