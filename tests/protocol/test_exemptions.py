"""Waivers, baselines and drift."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from archproof.engine.context import RequestContext
from archproof.model.errors import ArchproofError
from archproof.operations.registry import call
from tests.shop import DATABASE, FLOW, REACH, REPO_ID, USES_DATA, WAIVER, ids_in
from tests.support import ask, commit, git, run_cli, write

WAIVERS = ".archproof/waivers.yml"


def waive(root, violation_id, **more):
    return ask(root, "manage_waiver", {"violation_id": violation_id, **WAIVER, **more})


def codes(answer):
    return [each["code"] for each in answer["warnings"]]


def drift(root, base, **more):
    answer = ask(root, "list_drift", {"baseline_ref": base, **more})
    return [ids_in(answer, f"{state}_drift") for state in ("new", "existing", "resolved")]


def test_a_waiver_suppresses_until_it_expires(shop):
    waiver_id = waive(shop, FLOW, expires_at="2030-01-01")["waiver_id"]

    def check_on(*day):
        context = RequestContext.local(shop).with_services(now=lambda: datetime(*day, tzinfo=UTC))
        return call("check_repo", {}, context)

    before, after = check_on(2030, 1, 1, 23), check_on(2030, 1, 2, 1)
    assert ids_in(before) == [REACH, DATABASE]
    assert before["suppressed"][0]["waiver_id"] == waiver_id
    assert (ids_in(after), codes(after)) == ([FLOW, REACH, DATABASE], ["expired_waiver"])


def test_renew_list_and_revoke(shop):
    waiver_id = waive(shop, FLOW, expires_at="2001-01-01")["waiver_id"]
    assert FLOW in ids_in(ask(shop, "check_repo"))
    renewal = {"action": "renew", "waiver_id": waiver_id, "expires_at": "2999-01-01"}
    assert ask(shop, "manage_waiver", renewal)["status"] == "active"
    assert FLOW not in ids_in(ask(shop, "check_repo"))
    [listed] = ask(shop, "manage_waiver", {"action": "list"})["waivers"]
    assert (listed["owner"], listed["stale"]) == ("web", False)
    ask(shop, "manage_waiver", {"action": "revoke", "waiver_id": waiver_id})
    assert FLOW in ids_in(ask(shop, "check_repo"))


def test_waiving_again_replaces(shop):
    waive(shop, FLOW)
    waive(shop, FLOW, reason="no: 'quoted' # text\nover two lines")
    [listed] = ask(shop, "manage_waiver", {"action": "list"})["waivers"]
    assert listed["reason"] == "no: 'quoted' # text\nover two lines"


def test_a_waiver_that_matches_nothing_is_reported(shop):
    waive(shop, FLOW)
    write(shop, {"src/api/orders.ts": "export {};\n"})
    assert codes(ask(shop, "check_repo")) == ["stale_waiver"]


def test_a_new_edge_is_new_in_a_waived_file_or_path(shop):
    waive(shop, FLOW)
    waive(shop, REACH)
    write(shop, {"src/data/more.ts": "", "src/service/more.ts": USES_DATA})
    write(shop, {"src/api/orders.ts": USES_DATA + "import '../data/more';\n"})
    verdict = ask(shop, "check_repo")
    assert ids_in(verdict) == [FLOW, REACH, DATABASE]
    assert verdict["violations"][0]["detected"]["line"] == 3
    assert [h["file"] for h in verdict["violations"][1]["hops"] if h["new"]] == [
        "src/service/more.ts"
    ]


def test_waivers_follow_renames_and_forks(shop):
    waive(shop, FLOW)
    commit(shop)
    git(shop, "mv", "src/api/orders.ts", "src/api/purchases.ts")
    commit(shop)
    git(shop, "remote", "set-url", "origin", "git@git.example:someone/fork.git")
    [suppressed] = ids_in(ask(shop, "check_repo"), "suppressed")
    assert suppressed == "viol:someone/fork:DataBoundary:Api:Data:src/api/purchases.ts:1"


def test_comments_in_the_waiver_file_survive(shop):
    waive(shop, FLOW)
    write(shop, {WAIVERS: "# Reviewed each quarter.\n" + (shop / WAIVERS).read_text()})
    waive(shop, REACH)
    assert "# Reviewed each quarter." in (shop / WAIVERS).read_text()


def test_a_broken_waiver_file_stops_the_check_and_is_not_overwritten(shop):
    write(shop, {WAIVERS: "version: 1\nwaivers:\n  - ownr: web\n"})
    with pytest.raises(ArchproofError, match=r"waivers.yml:3:5.*did you mean 'owner'"):
        waive(shop, FLOW)
    assert run_cli(shop, "check").returncode == 2
    assert "ownr" in (shop / WAIVERS).read_text()


def test_processes_that_waive_at_once_lose_nothing(shop):
    write(shop, {f"src/api/f{n}.ts": USES_DATA for n in range(6)})

    def waive_in_a_process(n):
        request = {"violation_id": FLOW.replace("orders", f"f{n}"), **WAIVER}
        return run_cli(shop, "call", "manage_waiver", json.dumps(request)).returncode

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(waive_in_a_process, range(6))) == [0] * 6
    assert len(ask(shop, "check_repo")["suppressed"]) == 6


def test_a_baseline_fails_only_what_is_new(shop):
    ask(shop, "manage_baseline")
    commit(shop)
    assert ask(shop, "check_repo")["passed"]
    write(shop, {"src/api/users.ts": USES_DATA + "// another file\n" * 9})
    assert ids_in(ask(shop, "check_repo")) == [FLOW.replace("orders", "users")]


def test_fixing_a_baselined_violation_passes_and_writes_nothing(shop):
    ask(shop, "manage_baseline")
    commit(shop, {"src/api/orders.ts": "export {};\n"})
    verdict = ask(shop, "check_repo")
    assert (verdict["passed"], codes(verdict)) == (True, ["stale_baseline"])
    assert git(shop, "status", "--porcelain", "--ignored") == ""
    ask(shop, "manage_baseline", {"action": "prune"})
    write(shop, {"src/api/orders.ts": USES_DATA})
    assert ids_in(ask(shop, "check_repo")) == [FLOW]


def test_moving_lines_and_renaming_are_no_drift(shop):
    git(shop, "mv", "src/api/orders.ts", "src/api/purchases.ts")
    commit(shop, {"src/service/orders.ts": "\n\n" + USES_DATA})
    new, existing, resolved = drift(shop, "HEAD~1", current_ref="main")
    assert (new, len(existing), resolved) == ([], 3, [])


def test_drift_between_named_baselines(shop):
    ask(shop, "manage_baseline", {"name": "spring"})
    write(shop, {"src/ui/orders.ts": "", "src/api/users.ts": "import '../data/store';"})
    ask(shop, "manage_baseline", {"name": "autumn"})
    expected = [[FLOW.replace("orders", "users")], [FLOW, DATABASE], [REACH]]
    assert drift(shop, "spring", current_ref="autumn") == drift(shop, "spring") == expected
    assert not ask(shop, "check_repo")["suppressed"]


def test_drift_is_paged(shop):
    request, seen = {"repo_id": REPO_ID, "baseline_ref": "HEAD", "limit": 2}, []
    for _ in range(2):
        page = ask(shop, "list_drift", request)
        seen += ids_in(page, "existing_drift")
        request["cursor"] = page["next_cursor"]
    assert (sorted(seen), request["cursor"]) == (sorted([FLOW, REACH, DATABASE]), None)
