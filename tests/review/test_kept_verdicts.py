"""Jobs store the verdicts that a review shows, and renew only those that a change bears on."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from archproof.engine.context import RequestContext
from archproof.engine.indexing import index
from archproof.engine.summaries import summarising
from archproof.engine.summaries.reading import renew_summaries
from archproof.operations.registry import call
from archproof.review import reviewer
from archproof.store.records import JobRequest
from tests.links.systems import calling, serving
from tests.review.backlog import Backlog
from tests.review.organisation import service
from tests.review.test_org_review import VIOLATION, statuses
from tests.support import commit

NAMES = ["cart", "orders", "stock"]
COMPONENTS = """component Api { paths: "api.py" } component Client { paths: "client.py" }
component Data { paths: "data.py" }\n"""
RULES = [
    "invariant Own { deny flow Api -> Data }",
    """repo Stock "https://git.example/stock" component Far { repo: Stock paths: "data.py" }
    invariant Apart { deny reach Client -> Far }""",
    "invariant Short { max hops 1 from service * }",
    'invariant Closed { deny flow service * -> service "orders" }',
]


@pytest.fixture
def backlog(tmp_path):
    return Backlog(RequestContext.local(tmp_path))


@pytest.fixture
def checked(monkeypatch):
    """The repositories that were checked for a summary."""
    names, check = [], summarising.check_for_caller

    def counting(context, revision, options):
        names.append(revision.repo_id)
        return check(context, revision, options)

    monkeypatch.setattr(summarising, "check_for_caller", counting)
    return names


def random_files(name, chance):
    others = [other for other in NAMES if other != name]
    routes = chance.choice([["/health"], [f"/{name}"], ["/health", f"/{name}"]])
    called = chance.sample(others, chance.randrange(3))
    urls = [f"http://{other}/{chance.choice([other, 'health'])}" for other in called]
    imports = chance.choice(["", "import data\n", "import client\n", "# A comment.\n"])
    return {
        "architecture.ag": COMPONENTS + chance.choice(RULES if name != "stock" else RULES[::2]),
        "api.py": imports + serving(*routes),
        "client.py": calling(*urls),
    }


@pytest.mark.parametrize("seed", range(2))
def test_after_any_commits_they_equal_fresh_checks(backlog, tmp_path, seed):
    chance = random.Random(seed)
    for name in NAMES:
        fixed = {"data.py": "", "pyproject.toml": f'[project]\nname = "{name}"\n'}
        commit(tmp_path / name, random_files(name, chance) | fixed)
    backlog.index(tmp_path, *NAMES)
    for step in range(8):
        name = chance.choice(NAMES)
        changed = chance.choice(list(random_files(name, chance).items()))
        commit(tmp_path / name, dict([changed, ("step", str(step))]))
        backlog.index(tmp_path, name)
        backlog.review_as_fresh()


def test_a_commit_starts_jobs_only_for_those_that_use_what_changed(backlog, tmp_path):
    def jobs_after(name, files):
        commit(tmp_path / name, files)
        return backlog.index(tmp_path, name)[1:]

    spec = {"architecture.ag": COMPONENTS + RULES[0], "data.py": "import money\n", "api.py": ""}
    library = {"pyproject.toml": '[project]\nname = "money"\n', "money/__init__.py": "x = 1\n"}
    jobs_after("money", library)
    jobs_after("stock", spec | {"api.py": serving("/a", "/b", "/health")})
    jobs_after("cart", spec | {"client.py": calling("http://stock/a", "http://stock/health")})
    jobs_after("orders", spec | {"client.py": calling("http://stock/b")})
    assert jobs_after("money", {"money/__init__.py": "# A comment.\nx = 2\n"}) == []
    assert jobs_after("stock", {"api.py": "# A comment.\n" + serving("/a", "/b", "/health")}) == []
    assert jobs_after("stock", {"data.py": "import money\nimport json\n"}) == []
    callers = [("scan", "cart"), ("scan", "orders")]
    assert sorted(jobs_after("stock", {"api.py": serving("/a", "/c", "/health")})) == callers
    assert statuses(backlog.ask("org_review"))["orders"] == "failing"
    renamed = {"money/__init__.py": None, "coins/__init__.py": ""}
    jobs_after("orders", {"client.py": ""})
    assert set(statuses(backlog.review_as_fresh()).values()) == {"passing", "no_spec"}
    assert sorted(jobs_after("money", renamed)) == [("scan", name) for name in NAMES]


def test_an_outdated_verdict_never_shows_as_passing(backlog, tmp_path, monkeypatch):
    monkeypatch.setattr(reviewer, "_MOST_CHECKED_FOR_A_VISITOR", 0)
    commit(tmp_path / "orders", service("orders", is_broken=True))
    backlog.index(tmp_path, "orders")
    expiry = datetime.now(UTC) + timedelta(5)
    waiver = {"owner": "a", "reason": "b", "expires_at": expiry.isoformat()}
    backlog.ask("manage_waiver", repo_id="orders", violation_id=VIOLATION, **waiver)
    renew_summaries(backlog.context)
    assert backlog.run() == [("index", "orders")]
    assert statuses(backlog.ask("org_review")) == {"orders": "passing"}
    backlog.context = backlog.context.with_services(now=lambda: expiry + timedelta(seconds=1))
    assert statuses(backlog.ask("org_review")) == {"orders": "pending"}
    backlog.run()
    assert statuses(backlog.ask("org_review")) == {"orders": "failing"}


def test_a_commit_during_a_check_outdates_it(backlog, tmp_path):
    def commit_once_checked(*arguments):
        monkeypatch.undo()
        judged = summarising.check_for_caller(*arguments)
        commit(tmp_path / "stock", {"api.py": "import data\n" + serving("/stock")})
        call("index_repo", {"repo_id": "stock"}, backlog.context.with_services(queue=None))
        return judged

    files = {"api.py": serving("/stock"), "data.py": "", "client.py": ""}
    commit(tmp_path / "stock", files | {"architecture.ag": COMPONENTS + RULES[0]})
    backlog.index(tmp_path, "stock")
    files = {"api.py": "", "data.py": "", "client.py": calling("http://stock/stock")}
    commit(tmp_path / "cart", files | {"architecture.ag": COMPONENTS + RULES[1]})
    with pytest.MonkeyPatch.context() as monkeypatch:
        monkeypatch.setattr(summarising, "check_for_caller", commit_once_checked)
        backlog.index(tmp_path, "cart")
    assert statuses(backlog.ask("org_review"))["cart"] == "failing"


def test_a_worker_that_dies_after_linking_leaves_no_stale_pass(backlog, tmp_path, monkeypatch):
    monkeypatch.setattr(reviewer, "_MOST_CHECKED_FOR_A_VISITOR", 0)
    files = {"api.py": serving("/stock"), "data.py": "", "client.py": ""}
    commit(tmp_path / "stock", files | {"architecture.ag": COMPONENTS + RULES[0]})
    files = {"api.py": "", "data.py": "", "client.py": calling("http://stock/stock")}
    commit(tmp_path / "cart", files | {"architecture.ag": COMPONENTS + RULES[1]})
    backlog.index(tmp_path, "stock", "cart")
    assert statuses(backlog.ask("org_review"))["cart"] == "passing"
    commit(tmp_path / "stock", {"api.py": "import data\n" + serving("/stock")})
    index(backlog.context, JobRequest("index", "stock"), lambda *_: None)
    assert statuses(backlog.ask("org_review")) == {"cart": "pending", "stock": "pending"}
    renew_summaries(backlog.context)
    assert ("scan", "cart") in backlog.run()
    assert statuses(backlog.review_as_fresh()) == {"cart": "failing", "stock": "failing"}


def test_a_limited_token_gets_a_stored_verdict_only_if_it_sees_all_behind_it(
    backlog, checked, tmp_path
):
    files = {"api.py": "import data\n" + serving("/stock"), "data.py": "", "client.py": ""}
    commit(tmp_path / "stock", files | {"architecture.ag": COMPONENTS + RULES[0]})
    files = {"api.py": "", "data.py": "", "client.py": calling("http://stock/stock")}
    commit(tmp_path / "cart", files | {"architecture.ag": COMPONENTS + RULES[1]})
    backlog.index(tmp_path, "stock", "cart")

    def review(*visible):
        checked.clear()
        context = backlog.context.with_caller(repo_ids=set(visible))
        return call("org_review", {"details": True}, context)

    assert (statuses(review("cart", "stock"))["cart"], checked) == ("failing", [])
    alone = review("cart")
    assert (statuses(alone), checked, alone["links"]) == ({"cart": "unknown"}, ["cart"], [])
    assert "data.py" not in str(alone)
