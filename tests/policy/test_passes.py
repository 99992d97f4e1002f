"""A pass is Z3's answer on the raw edges: a search that overlooks a violation is caught."""

import pytest

from archproof.engine.context import RequestContext
from archproof.model.errors import ArchproofError
from archproof.operations.registry import call
from archproof.policy import solver
from archproof.policy.network import Absence, Network, NoOtherCycle
from tests.support import write

EDGES = {"A": "B", "B": "CG", "C": "B", "G": "D", "D": "", "E": "A"}


def network():
    found = Network("Flow", lambda nodes: {n: dict.fromkeys(EDGES[n], ()) for n in nodes})
    found.load(EDGES)
    return found


@pytest.mark.parametrize(
    ("source", "target", "transitive", "blocked", "holds"),
    [
        ("A", "B", False, "", False),
        ("A", "C", False, "", True),
        ("E", "D", True, "", False),
        ("C", "C", True, "", False),
        ("B", "A", True, "", True),
        ("A", "D", True, "G", True),
        ("A", "G", True, "G", False),
        ("A", "D", True, "C", False),  # a gateway inside a cycle
        ("A", "C", True, "B", True),
    ],
)
def test_a_claim_among_others(source, target, transitive, blocked, holds):
    flows = network()
    sound = Absence(flows, frozenset("D"), frozenset("A"), transitive)
    claim = Absence(flows, frozenset(source), frozenset(target), transitive, frozenset(blocked))
    claims = [("Sound", sound)] * 5 + [("Tried", claim)]
    if holds:
        assert solver.confirm_absent(claims) is None
    else:
        with pytest.raises(ArchproofError, match="on the rule Tried, against the search"):
            solver.confirm_absent(claims)


def test_an_overlooked_cycle():
    solver.confirm_absent([("Found", NoOtherCycle(network(), frozenset(EDGES), [["B", "C"]]))])
    with pytest.raises(ArchproofError, match="on the rule Overlooked"):
        solver.confirm_absent([("Overlooked", NoOtherCycle(network(), frozenset(EDGES), []))])


def test_the_sources_of_all_rules_on_flows_are_read_in_one_batch(tmp_path):
    spec = "".join(f'component {name} {{ paths: "{name}/**" }}\n' for name in "ABCD")
    spec += "invariant I { deny flow A -> D  deny flow B -> D  only C -> A  deny reach A -> B }"
    sources = {f"{name}/x.py": f"import {name.lower()}\n" for name in "ABCD"}
    write(tmp_path, {"architecture.ag": spec, **sources})
    steps = []
    context = RequestContext.local(tmp_path).with_services(progress=lambda *s: steps.append(s))
    assert call("check_repo", {}, context)["passed"]
    assert steps == [(1, 3), (2, 3), (3, 3)]
