"""The contract gate. Endpoint facts are given, so that no framework's reader takes part."""

import pytest

from archproof.graph.live import LiveGraph
from archproof.model.facts import Fact
from archproof.model.graph import PlacedFact
from tests.policy.judging import codes, verdict_of

SPEC = """
contract Shop { GET "/users/{id}" rpc Get(A) -> B query user publishes: "placed" }
contract Admin { subscribes: "paid" }
component Api { paths: "api/**" implements: Shop, Admin }
component Web { paths: "web/**" consumes: Shop }
"""
WHOLE = {
    "route": Fact("serves_route", 1, "", route="GET /Users/{key}/"),
    "rpc": Fact("serves_rpc", 2, "", rpc="Shop.get"),
    "graphql": Fact("serves_graphql", 3, "", graphql="query user"),
    "publishes": Fact("publishes_topic", 4, "", topic="placed"),
    "subscribes": Fact("subscribes_topic", 5, "", topic="paid"),
}


@pytest.fixture
def judged(tmp_path, monkeypatch):
    def judge(served, called=(), request=None, operation="check_repo", file="api/a.py"):
        given, real = {file: ("Api", served), "web/w.py": ("Web", called)}, LiveGraph.records

        def records(self, paths, kinds):
            return {
                path: record._replace(
                    facts=tuple(
                        PlacedFact(f"fact:{n}", f.kind, given[path][0], None, path, "x", False, f)
                        for n, f in enumerate(given[path][1])
                        if f.kind in kinds
                    )
                )
                for path, record in real(self, paths, kinds).items()
            }

        monkeypatch.setattr(LiveGraph, "records", records)
        files = {"architecture.ag": SPEC, **dict.fromkeys(given, "pass")}
        return verdict_of(tmp_path, files, request, operation)

    return judge


@pytest.mark.parametrize("missing", [None, *WHOLE])
def test_every_kind_of_endpoint_must_be_served(missing, judged):
    verdict = judged([fact for name, fact in WHOLE.items() if name != missing])
    blamed = [each["invariant"] for each in verdict["contract_violations"]]
    assert blamed == {None: [], "subscribes": ["Admin"]}.get(missing, ["Shop"])


@pytest.mark.parametrize(
    ("extra", "is_broken"),
    [
        (Fact("serves_route", 9, "", route="DELETE /users/{id}"), True),
        (Fact("serves_route", 9, "", route="ANY /users/{id}"), False),
        (Fact("serves_route", 9, "", "probable", route="GET /health"), False),
        (Fact("serves_route", 9, ""), False),
        (Fact("serves_rpc", 9, "", rpc="Shop.Drop"), True),
        (Fact("serves_graphql", 9, "", graphql="mutation user"), True),
        (Fact("publishes_topic", 9, "", topic="paid"), True),
    ],
)
def test_nothing_else_may_be_served(extra, is_broken, judged):
    found = judged([*WHOLE.values(), extra])["contract_violations"]
    assert [(v["invariant"], v["detected"]["line"]) for v in found] == [
        ("Shop, Admin", 9)
    ] * is_broken


def test_test_code_serves_nothing(judged):
    assert len(judged(WHOLE.values(), file="api/tests/a.py")["contract_violations"]) == 5


def test_only_a_check_of_single_files_skips_the_unserved(judged):
    assert judged([], request={"file_path": "api/a.py"}, operation="check_file")["passed"]
    scope = {"scope": {"kind": "component", "component": "Api"}}
    assert not judged([], request=scope, operation="check_scope")["passed"]


def test_an_implementer_with_no_file_serves_nothing(tmp_path):
    assert len(verdict_of(tmp_path, {"architecture.ag": SPEC})["contract_violations"]) == 5


def test_a_consumer_gets_warnings(judged):
    routes = ["GET /users/7?full=1", "PUT /users/{id}", "GET /health"]
    called = [Fact("calls_route", line, "", route=each) for line, each in enumerate(routes, 1)]
    verdict = judged(WHOLE.values(), [*called, Fact("subscribes_topic", 9, "", topic="placed")])
    assert verdict["passed"]
    assert codes(verdict) == ["consumes_method_mismatch", "consumes_undeclared"]
