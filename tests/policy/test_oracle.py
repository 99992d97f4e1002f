"""The verdicts on random repositories and rules, against an oracle that tries every path."""

from random import Random

import pytest

from archproof.engine.context import RequestContext
from archproof.operations.registry import call
from tests.analysis import worlds
from tests.support import commit

ROUNDS = 25


def subject_of(violation):
    found = violation["detected"]
    if violation["type"] == "cycle_violation":
        return tuple(found["members"])
    if violation.get("hops"):
        return found["from"], found["to"]
    return found.get("from"), {"pg": worlds.DATABASE}.get(found["to"], found["to"]), found["file"]


def reported(verdict):
    assert verdict["passed"] == (not verdict["violations"])
    assert all(each["z3_proof"]["core"] for each in verdict["violations"])
    return {(each["invariant"], subject_of(each)) for each in verdict["violations"]}


@pytest.mark.parametrize("kind", worlds.KINDS)
def test_a_check_finds_exactly_what_the_oracle_finds(kind, tmp_path):
    context, outcomes = RequestContext.local(tmp_path), set()
    for seed in range(ROUNDS):
        random = Random(f"{kind} {seed}")
        design = worlds.random_design(random, random.randint(3, 5), laws=2)
        design = design._replace(
            laws=(worlds.random_law(random, design.parts, [kind]), *design.laws)
        )
        sites = worlds.random_sites(random, worlds.files_of(design), random.randint(4, 24))
        expected = design.offences(sites).keys()
        verdict = call("check_repo", {"overlay": worlds.repository(design, sites)}, context)
        assert reported(verdict) == expected, (seed, design.text(), sites)
        outcomes.add(any(block == "R0" for block, _ in expected))
    assert outcomes == {True, False}


@pytest.mark.parametrize("seed", range(12))
def test_a_diff_finds_what_the_change_brings(seed, tmp_path):
    random = Random(seed)
    design = worlds.random_design(random, random.randint(3, 5), laws=8)
    files = worlds.files_of(design)
    before = worlds.random_sites(random, files, random.randint(6, 18))
    commit(tmp_path, worlds.repository(design, before))
    context = RequestContext.local(tmp_path)

    def is_new(key, edges, known):
        """A tangle may grow or split, so its edges are sought in all the rule's tangles."""
        is_cycle = design.laws[int(key[0][1:])].kind == "cycle"
        old = (each for k, each in known.items() if k == key or (is_cycle and k[0] == key[0]))
        return bool(edges.difference(*old))

    for _ in range(8):
        after = random.sample(before, len(before) - random.randint(0, 3))
        after += worlds.random_sites(random, files, random.randint(0, 3))
        request = {"mode": "diff", "overlay": worlds.repository(design, after)}
        found = reported(call("check_repo", request, context))
        # An edge that lies only on a detour may count or not: telling is NP-hard.
        surely, at_most = (
            {
                key
                for key, edges in design.offences(after, walks).items()
                if is_new(key, edges, design.offences(before, not walks))
            }
            for walks in (False, True)
        )
        assert surely <= found <= at_most, (design.text(), before, after)
