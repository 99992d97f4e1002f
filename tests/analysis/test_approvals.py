"""A diff says when it excuses itself, and a locked one does not heed the excuse."""

import json

import pytest

from tests.policy.judging import query
from tests.shop import FLOW, SPEC, USES_DATA, WAIVER, ids_in
from tests.support import ask, commit, git, run_cli, write

LOOSER = SPEC.replace('"src/api/**"', '"src/api/**" exclude: "**/new.ts"')
NEW = {"src/api/new.ts": USES_DATA}


def flags(root, **request):
    verdict = ask(root, "check_repo", {"mode": "diff", **request})
    found = [each for each in verdict["warnings"] if "architecture approval" in each["message"]]
    assert verdict["requires_architecture_approval"] == bool(found)
    return [each["code"] for each in found]


def waive(root, **more):
    ask(root, "manage_waiver", {"violation_id": FLOW, **WAIVER, **more})


def test_a_loosened_spec_is_flagged_and_does_not_fool_a_locked_check(shop):
    write(shop, {"architecture.ag": LOOSER, **NEW})
    assert flags(shop) == ["loosened_spec"] * 2  # paths through Api are lost too
    done = run_cli(shop, "check", "--diff", "HEAD", "--accept-exceptions")
    assert done.returncode == 0 and "Needs architecture approval (2)" in done.stdout
    assert "src/api/new.ts belonged to Api, and now to nothing" in done.stdout
    assert flags(shop, options={"locked": True}) == []
    assert ids_in(ask(shop, "check_repo", {"mode": "diff", "options": {"locked": True}}))
    assert flags(shop, mode="staged") == []
    git(shop, "add", "-A")
    assert flags(shop, mode="staged") == ["loosened_spec"] * 2


@pytest.mark.parametrize(
    "spec", [f"// why\n{SPEC}", SPEC.replace("\n", "\r\n"), SPEC + "invariant N { deny cycle }"]
)
def test_a_spec_that_is_no_looser_needs_no_approval(shop, spec):
    assert flags(shop, overlay={"architecture.ag": spec}) == []


def test_an_imported_file_is_part_of_the_spec(shop):
    more = {"rules.ag": "invariant N { deny flow Data -> Ui }"}
    commit(shop, {"architecture.ag": f'import "rules.ag"\n{SPEC}', **more})
    assert flags(shop, overlay={"rules.ag": ""}) == ["loosened_spec"]


def test_what_cannot_be_compared_needs_approval(shop):
    commit(shop, {"architecture.ag": "componnet", ".archproof/drivers.toml": "# ours\n"})
    write(shop, {"architecture.ag": SPEC, ".archproof/drivers.toml": None})
    assert flags(shop) == ["uncompared_change"] * 2


def test_a_first_spec_needs_no_approval(shop):
    commit(shop, {"architecture.ag": None})
    assert flags(shop, overlay={"architecture.ag": SPEC}) == []


def test_waivers_are_flagged_when_they_appear_or_grow(shop):
    waive(shop, expires_at="2990-01-01")
    assert flags(shop) == ["new_waiver"]
    commit(shop)
    waive(shop, expires_at="2980-01-01", reason="sooner")
    assert flags(shop) == []
    waive(shop)
    assert flags(shop) == ["extended_waiver"]
    write(shop, {"src/data/more.ts": "", "src/api/orders.ts": f"{USES_DATA}import '../data/more';"})
    waive(shop, expires_at="2980-01-01")
    assert flags(shop) == ["extended_waiver"]


def test_a_baseline_is_flagged_only_when_it_gains_an_edge(shop):
    ask(shop, "manage_baseline")
    assert flags(shop) == ["grown_baseline"]
    commit(shop)
    git(shop, "mv", "src/api/orders.ts", "src/api/sales.ts")
    write(shop, {"app/controllers/orders.py": ""})
    ask(shop, "manage_baseline")
    assert flags(shop) == []
    write(shop, NEW)
    ask(shop, "manage_baseline")
    assert flags(shop) == ["grown_baseline"]


def test_an_ordinary_diff_loads_none_of_the_analysis(shop):
    write(shop, NEW)
    done = run_cli(shop, "check", "--diff", "HEAD", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "archproof.engine.approvals" in done.stderr
    for module in ("policy.analysis", "exemptions.waivers", "exemptions.baselines", "pydantic"):
        assert module not in done.stderr
    assert "requires_architecture_approval" not in json.loads(
        run_cli(shop, "check", "--format", "json").stdout
    )


def test_a_new_query_needs_approval_only_if_it_can_satisfy_a_rule(shop):
    match = {"kind": "call", "callee": "connect"}
    write(shop, query(match, {"kind": "flow", "from": "$subject", "to": "Ui"}, "Adds"))
    assert flags(shop) == []
    write(shop, query(match, {"kind": "event", "event": "Authorised"}, "Excuses"))
    assert flags(shop) == ["uncompared_change"]


def test_a_rule_behind_a_symlink_is_watched(shop):
    write(shop, {"rules/none.lisp": "'()", ".archproof/rules/README": ""})
    (shop / ".archproof/rules/none.lisp").symlink_to("../../rules/none.lisp")
    commit(shop)
    assert flags(shop) == []
    write(shop, {"rules/none.lisp": "; edited\n'()"})
    assert flags(shop) == ["uncompared_change"]
