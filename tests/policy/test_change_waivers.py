from datetime import UTC, datetime, timedelta

from tests.policy.judging import codes
from tests.support import ask, commit, write

COMPONENTS = 'component Cli { paths: "cli/**" } component Docs { paths: "docs/**" }\n'
RULE = "change_policy Fresh { require touched Docs when touched Cli }\n"
DIFF = {"mode": "diff", "base": "HEAD"}


def test_a_check_without_a_diff_does_not_call_a_change_waiver_stale(tmp_path):
    commit(tmp_path, {"architecture.ag": COMPONENTS + RULE, "cli/a.py": "", "docs/a.md": ""})
    write(tmp_path, {"cli/a.py": "x = 1\n"})
    (violation,) = ask(tmp_path, "check_repo", DIFF)["change_violations"]
    expiry = (datetime.now(UTC) + timedelta(days=7)).isoformat()
    waiver = {"owner": "cli", "reason": "A rename", "expires_at": expiry}
    ask(
        tmp_path,
        "manage_waiver",
        {"action": "create", "violation_id": violation["violation_id"], **waiver},
    )
    assert not ask(tmp_path, "check_repo", DIFF)["passed"]
    assert ask(tmp_path, "check_repo", {**DIFF, "options": {"accept_exceptions": True}})["passed"]
    assert codes(ask(tmp_path, "check_repo")) == []
    assert [w["stale"] for w in ask(tmp_path, "manage_waiver", {"action": "list"})["waivers"]] == [
        False
    ]
    write(tmp_path, {"architecture.ag": COMPONENTS})
    assert codes(ask(tmp_path, "check_repo")) == ["stale_waiver"]
