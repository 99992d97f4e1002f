"""A name that a query misspells must not read as a pass."""

import pytest

from tests.policy.judging import idle, query, verdict_of

SPEC = """
enum Status { Draft | Cancelled }
data Order { status: Status }
component Orders { paths: "src/**" }
machine Life on Order.status { deny transition * -> Cancelled }
"""


def judged(root, state="Cancelled", field="status", **match):
    emit = {"kind": "transition", "data": "Order", "field": field, "to": "$valueMember"}
    files = {"architecture.ag": SPEC, "src/a.ts": f"order.Status = Status.{state};"}
    return verdict_of(root, files | query({"kind": "assignment", **match}, emit))


def test_a_field_may_have_the_case_of_its_language(tmp_path):
    assert not judged(tmp_path, field="$property")["passed"]


@pytest.mark.parametrize(
    ("mistake", "name"),
    [({"field": "stauts"}, "Order.stauts"), ({"state": "Canceled"}, "Canceled")],
)
def test_an_undeclared_field_or_state_is_a_gap(mistake, name, tmp_path):
    (gap,) = judged(tmp_path, **mistake)["coverage"]["gaps"]
    assert f"names '{name}'" in gap["message"]


def test_an_undeclared_subject_is_reported(tmp_path):
    assert "did you mean 'Orders'?" in idle(judged(tmp_path, subject="Ordres"))["query:Q"]


@pytest.mark.parametrize(("operation", "passed"), [("$argumentMember", False), ("chrage", True)])
def test_an_operation_matches_in_any_case_and_a_misspelt_one_is_a_doubt(
    operation, passed, tmp_path
):
    spec = (
        SPEC + 'component Pay { paths: "pay/**" } invariant I { require operation charge in Pay }'
    )
    emit = {"kind": "operation", "operation": operation, "component": "$subject"}
    files = {"architecture.ag": spec, "src/a.ts": "run(Op.CHARGE);"}
    verdict = verdict_of(tmp_path, files | query({"kind": "call"}, emit))
    assert verdict["passed"] == passed
    assert ("can emit the operation 'charge'" in "".join(idle(verdict).values())) == passed
