"""What a central repository keeps beside its spec also holds for those that it judges."""

import pytest

from archproof.model.errors import ArchproofError
from tests.links.systems import codes
from tests.policy.judging import query
from tests.shop import WAIVER
from tests.support import commit

SPEC = """
repo Web "https://git.example/acme/web.git"
component Ui { repo: Web paths: "ui/**" }
component Data { repo: Web paths: "data/**" }
invariant Apart { deny flow Ui -> Data }
"""
LOOKUP = query(
    {"kind": "call", "callee": "lookup"}, {"kind": "flow", "from": "$subject", "to": "Data"}
)
RULE = ".archproof/rules/small.lisp"
DRIVERS = ".archproof/drivers.toml"
TABLE = '[[driver]]\necosystem = "pypi"\ntechnology = "postgres"\nmodules = ["ours"]\n'


def finds(subject):
    return {RULE: f"""(list (finding "{subject}" "too large" '()))"""}


@pytest.fixture
def web(system):
    """Returns a way to commit to the judged repository, and to get its verdict."""
    system.add("rules", {"architecture.ag": SPEC})
    commit(system.folder / "web", {"ui/a.py": "registry.lookup('rows')\n", "data/b.py": ""})

    def verdict(files=None, **request):
        commit(system.folder / "web", files)
        url = (system.folder / "web").as_uri()
        system.ask(None, "index_repo", url=url, repo_id="acme/web", spec_repo="acme/rules")
        return system.ask(None, "check_repo", repo_id="acme/web", **request)

    return verdict


def blocks(verdict):
    return [(each["invariant"], each["detected"]["file"]) for each in verdict["violations"]]


def test_central_queries_apply(system, web):
    assert web()["passed"]
    system.add("rules", LOOKUP)
    assert blocks(web()) == [("Apart", "ui/a.py")]
    assert len(web(LOOKUP)["violations"][0]["occurrences"]) == 1  # a copy is not run twice
    with pytest.raises(ArchproofError, match=r"the id 'Q' is also that of acme/rules:\.aglang"):
        web({path: text.replace("lookup", "other") for path, text in LOOKUP.items()})


def test_a_check_says_that_its_queries_stop_at_other_repositories(system, web):
    web()
    system.add("rules", LOOKUP)
    notes = system.check("rules")["coverage"]["rules_without_evidence"]
    assert any("queries" in each["reason"] and each["could_hide_violation"] for each in notes)


def test_a_scan_leaves_out_what_others_do_among_themselves(system, web):
    other = 'repo Far "https://git.example/acme/far.git"\ncomponent Job { repo: Far paths: "**" }'
    system.add("rules", {"architecture.ag": f"{SPEC}\n{other}"})
    assert not web({"ui/a.py": "import data.b\n"})["passed"]
    commit(system.folder / "far", {"a.py": ""})
    system.ask("far", "index_repo")
    scan = system.ask(None, "scan_repo", repo_id="acme/far")["scan"]
    assert (scan["passed"], scan["new_drift"]) == (True, [])


def test_central_custom_rules_apply_beside_a_repositorys_own(system, web):
    system.add("rules", finds("ui/a.py"))
    assert blocks(web()) == [("small", "ui/a.py")]
    assert blocks(web(finds("data/b.py"))) == [("small", "ui/a.py"), ("small", "data/b.py")]


def test_the_central_table_of_drivers_applies(system, web):
    closed = "node db : postgres {} invariant Closed { deny flow Ui -> db }"
    system.add("rules", {"architecture.ag": SPEC + closed})
    assert web({"ui/a.py": "import ours\nours.connect()\n"})["passed"]
    system.add("rules", {DRIVERS: TABLE + 'clients = ["connect"]\n'})
    assert blocks(system.ask(None, "check_repo", repo_id="acme/web")) == [("Closed", "ui/a.py")]
    system.add("rules", {DRIVERS: None})
    assert system.ask(None, "check_repo", repo_id="acme/web")["passed"]


def test_a_table_of_drivers_that_is_not_the_central_one_is_said(system, web):
    system.add("rules", {DRIVERS: TABLE})
    (note,) = web({DRIVERS: TABLE.replace("ours", "mine")})["coverage"]["unchecked_rules"]
    assert DRIVERS in note["rule_id"]
    assert web()["error"]["code"] == "incomplete"
    assert web({DRIVERS: TABLE})["coverage"]["unchecked_rules"] == []
    system.add("rules", {DRIVERS: None})
    assert "own_drivers" in codes(web())


def test_events_from_a_repositorys_own_query_are_said(system, web):
    events = query({"kind": "call", "callee": "lookup"}, {"kind": "event", "event": "Approved"})
    assert "own_events" in codes(web(events))
    system.add("rules", events)
    assert "own_events" not in codes(web())


def test_a_spec_that_is_ignored_needs_no_approval(web):
    base = web({"architecture.ag": SPEC + "invariant Back { deny flow Data -> Ui }"})["commit"]
    verdict = web({"architecture.ag": SPEC}, mode="diff", base=base)
    assert not verdict["requires_architecture_approval"]


def test_the_review_follows_a_central_spec_on_disk(system, web):
    def status():
        review = system.ask(None, "org_review", repo_ids=["acme/web"])
        return review["repositories"][0]["status"]

    web({"ui/a.py": "import data.b\n"})
    system.edit("rules", {"architecture.ag": SPEC.replace("Ui -> Data", "Data -> Ui")})
    assert status() == "passing"
    system.edit("rules", {"architecture.ag": SPEC})
    assert status() == "failing"


def test_a_held_waiver_follows_a_rename(system, web):
    (found,) = web({"ui/a.py": "import data.b\n"})["violations"]
    request = {"repo_id": "acme/web", "violation_id": found["violation_id"], **WAIVER}
    assert system.ask(None, "manage_waiver", **request)["waivers"][0]["held_in"] == "store"
    verdict = web({"ui/a.py": None, "ui/moved.py": "import data.b\n"})
    assert (verdict["passed"], len(verdict["suppressed"])) == (True, 1)


def test_rules_and_queries_in_subfolders_leave_no_pass(system, web):
    system.add("rules", {".archproof/rules/team/a.lisp": "'()"})
    verdict = web({".aglang/extractors/old/b.agq.yml": ""})
    assert not verdict["passed"] and "old/b.agq.yml: a file in a sub" in verdict["error"]["message"]
    coverage = verdict["coverage"]
    assert [each["rule_id"] for each in coverage["unchecked_rules"]] == [
        ".aglang/extractors/old/b.agq.yml:Unread",
        "acme/rules%3A.archproof/rules/team/a.lisp:Unread",
    ]
