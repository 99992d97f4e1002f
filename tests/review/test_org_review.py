from datetime import UTC, datetime, timedelta

from archproof.engine.host import Host
from archproof.operations.registry import call
from tests.review.organisation import service
from tests.support import ask, commit, write

VIOLATION = "viol:orders:Layering:Api:Store:api/routes.py:1"


def statuses(review):
    return {each["repo_id"]: each["status"] for each in review["repositories"]}


def test_the_whole_review(company):
    ask(company, "scan_repo", {"repo_id": "orders"})
    review = ask(company, "org_review", {"details": True})
    assert statuses(review) == {"orders": "failing", "stock": "passing", "web": "passing"}
    assert review["owners"] == [{"owner": "checkout", "violations": 1, "repo_ids": ["orders"]}]
    links = [(each["from"], each["to"]) for each in review["links"]]
    assert links == [("orders", "stock"), ("stock", "orders"), ("web", "orders")]
    assert review["cycles"] == [["orders", "stock"]]
    assert [(day["violations"], day["new"]) for day in review["trend"]] == [(1, 1)]
    orders, _, web = review["repositories"]
    assert (orders["files"], orders["files_without_rule"], web["files_without_rule"]) == (4, 1, 2)
    assert orders["details"]["violations"][0]["violation_id"] == VIOLATION


def test_a_repository_that_cannot_be_checked_does_not_pass(company):
    write(company / "stock", {"architecture.ag": "component {"})
    review = ask(company, "org_review")
    assert statuses(review) == {"orders": "failing", "stock": "error", "web": "passing"}
    assert "architecture.ag:1" in review["repositories"][1]["error"]


def test_what_is_remembered_yields_to_waivers_time_and_commits(tmp_path):
    root, start = tmp_path / "orders", datetime.now(UTC)
    commit(root, service("orders", is_broken=True))
    ask(tmp_path, "index_repo", {"url": f"file://{root}", "repo_id": "orders"})

    def review(days=0):
        host = Host.local(tmp_path)._replace(now=lambda: start + timedelta(days))
        return call("org_review", {}, host)

    assert statuses(review()) == {"orders": "failing"}
    waiver = {"owner": "a", "reason": "b", "expires_at": (start + timedelta(5)).isoformat()}
    ask(tmp_path, "manage_waiver", {"repo_id": "orders", "violation_id": VIOLATION, **waiver})
    assert statuses(review()) == {"orders": "passing"}
    assert [each["expired"] for each in review()["expiring_waivers"]] == [False]
    assert statuses(review(days=6)) == {"orders": "failing"}
    commit(root, service("orders"))
    ask(tmp_path, "index_repo", {"repo_id": "orders"})
    assert statuses(review(days=6)) == {"orders": "passing"}


def test_a_scan_does_not_name_what_a_limited_caller_may_not_see(company):
    spec = (company / "web/architecture.ag").read_text()
    rule = 'repo Orders "https://git.example/orders"\ninvariant Inward { deny flow Far -> Stock }'
    far = """repo Stocks "https://git.example/stock"
        component Far { repo: Orders paths: "core/**" }
        component Stock { repo: Stocks paths: "api/**" }"""
    commit(company / "web", {"architecture.ag": f"{spec}\n{far}\n{rule}"})
    [found] = ask(company, "scan_repo", {"repo_id": "web"})["scan"]["new_drift"]
    assert "core/items.py" in found
    limited = Host.local(company)._replace(repo_ids={"web"})
    [scan] = call("list_scans", {"repo_id": "web"}, limited)["scans"]
    assert (scan["new_drift"], scan["summary"]["new_drift"]) == ([], 1)
