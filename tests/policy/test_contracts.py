"""The contract gate: a component must serve what it implements, and nothing else."""

import pytest

from tests.policy.judging import codes, verdict_of
from tests.support import write

SPEC = """
contract Shop { GET "/users/{id}" rpc Get(A) -> B query user publishes: "placed" }
contract Admin { subscribes: "paid" }
component Api { paths: "api/**" implements: Shop, Admin }
component Web { paths: "web/**" consumes: Shop }
"""
PROTO = """
syntax = "proto3";
service Shop { rpc Get(A) returns (B); rpc Drop(A) returns (B); }
"""
SET_UP = """
import shop_pb2_grpc
from ariadne import MutationType, QueryType
from fastapi import APIRouter, FastAPI
from kafka import KafkaConsumer, KafkaProducer
app, query, mutation, producer = FastAPI(), QueryType(), MutationType(), KafkaProducer()
"""
WHOLE = {
    "route": '@app.get("/Users/{key}/")\ndef user(key): ...',
    "rpc": "class Shop(shop_pb2_grpc.ShopServicer):\n  def Get(self, request, context): ...",
    "graphql": '@query.field("user")\ndef resolve_user(*_): ...',
    "publishes": 'producer.send("placed", b"")',
    "subscribes": 'KafkaConsumer("paid")',
}


@pytest.fixture
def judged(tmp_path):
    def judge(served, client="", request=None, operation="check_repo", folder="api", extra=""):
        files = {
            "architecture.ag": SPEC,
            "shop.proto": PROTO,
            f"{folder}/a.py": "\n".join([SET_UP, *served]),
            f"{folder}/extra.py": f"{SET_UP}{extra}",
            "web/w.py": client,
        }
        return verdict_of(tmp_path, files, request, operation)

    return judge


@pytest.mark.parametrize("missing", [None, *WHOLE])
def test_every_kind_of_endpoint_must_be_served(missing, judged):
    verdict = judged([code for name, code in WHOLE.items() if name != missing])
    blamed = [each["invariant"] for each in verdict["contract_violations"]]
    assert blamed == {None: [], "subscribes": ["Admin"]}.get(missing, ["Shop"])


@pytest.mark.parametrize(
    ("extra", "is_broken"),
    [
        ('@app.delete("/users/{id}")\ndef drop(id): ...', True),
        ('router = APIRouter()\n@router.get("/mounted/nowhere")\ndef health(): ...', False),
        ("@app.get(chosen_at_run_time())\ndef anything(): ...", False),
        ("class More(shop_pb2_grpc.ShopServicer):\n  def Drop(self, request, context): ...", True),
        ('@mutation.field("user")\ndef change_user(*_): ...', True),
        ('producer.send("paid", b"")', True),
    ],
)
def test_nothing_else_may_be_served(extra, is_broken, judged):
    violations = judged(WHOLE.values(), extra=extra)["contract_violations"]
    blamed = [(violation["invariant"], violation["detected"]["file"]) for violation in violations]
    assert blamed == ([("Shop, Admin", "api/extra.py")] if is_broken else [])


def test_a_route_for_any_method_serves_the_declared_one(judged, tmp_path):
    write(tmp_path, {"api/b.js": "require('express')().all('/users/:id', handle)"})
    assert judged([code for name, code in WHOLE.items() if name != "route"])["passed"]


def test_test_code_serves_nothing(judged):
    assert len(judged(WHOLE.values(), folder="api/tests")["contract_violations"]) == 5


def test_only_a_check_of_single_files_skips_the_unserved(judged):
    assert judged([], request={"file_path": "api/a.py"}, operation="check_file")["passed"]
    scope = {"scope": {"kind": "component", "component": "Api"}}
    assert not judged([], request=scope, operation="check_scope")["passed"]


def test_an_implementer_with_no_file_serves_nothing(tmp_path):
    assert len(verdict_of(tmp_path, {"architecture.ag": SPEC})["contract_violations"]) == 5


def test_a_consumer_gets_warnings(judged):
    client = """
    import requests
    from kafka import KafkaConsumer
    requests.get("http://api/users/7?full=1")
    requests.put(f"http://api/users/{input()}")
    requests.get("http://api/health")
    KafkaConsumer("placed")
    """
    verdict = judged(WHOLE.values(), client)
    assert verdict["passed"]
    assert codes(verdict) == ["consumes_method_mismatch", "consumes_undeclared"]
