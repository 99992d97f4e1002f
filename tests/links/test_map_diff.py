"""Architecture drift between two refs."""

import pytest

from archproof.engine.map_drift import commits
from tests.links.systems import calling, serving
from tests.links.test_catalog import ORDERS_DB
from tests.links.test_map import IMAGE, shop
from tests.support import ask, commit, git, run_cli, write

TO_STOCK, TO_PRICES = calling("http://stock/items"), calling("http://prices/items")


def causes(changes):
    return {(c["change"], c["description"]): c["cause"]["commit"] for c in changes}


def drift(root, ref, **request):
    return ask(root, "system_map", {"diff": ref, **request})["drift"]


def test_each_change_has_the_commit_that_made_it(tmp_path):
    base = commit(tmp_path, shop() | {"web/c.py": TO_STOCK})
    commit(tmp_path, {"web/passing.py": calling("https://api.stripe.com/v1")})
    rerouted = commit(tmp_path, {"web/c.py": TO_PRICES})
    commit(tmp_path, {"web/c.py": "# A comment\n" + TO_PRICES, "web/passing.py": None})
    stored = commit(tmp_path, {"stock/db.py": ORDERS_DB})
    write(tmp_path, {"mail/Dockerfile": IMAGE, "mail/app.py": serving("/send")})
    assert causes(drift(tmp_path, base)) == {
        ("appeared", "web calls prices"): rerouted,
        ("went", "web calls stock"): rerouted,
        ("appeared", "the datastore pg/orders"): stored,
        ("appeared", "stock stores data in pg/orders"): stored,
        ("appeared", "the service mail"): None,
    }


def test_a_moved_line_or_file_is_no_drift(tmp_path):
    commit(tmp_path, shop() | {"web/c.py": TO_STOCK})
    write(tmp_path, {"web/c.py": None, "web/clients/stock.py": "\n\n" + TO_STOCK})
    assert drift(tmp_path, "HEAD") == []


def test_a_merge_is_not_the_cause_of_what_it_brings_in(tmp_path):
    commit(tmp_path, shop())
    git(tmp_path, "checkout", "-qb", "feature")
    made = commit(tmp_path, {"web/c.py": TO_STOCK})
    commit(tmp_path, {"web/other.py": "pass\n"})
    git(tmp_path, "checkout", "-q", "main")
    commit(tmp_path, {"stock/db.py": ORDERS_DB})
    git(tmp_path, "merge", "-q", "--no-edit", "feature")
    assert causes(drift(tmp_path, "HEAD^1")) == {("appeared", "web calls stock"): made}


def test_a_branch_that_has_caught_up_with_its_base(tmp_path):
    commit(tmp_path, shop())
    git(tmp_path, "checkout", "-qb", "feature")
    for _ in range(3):
        commit(tmp_path)
    before_merge = commit(tmp_path, {"stock/c.py": TO_PRICES})
    git(tmp_path, "checkout", "-q", "main")
    commit(tmp_path, {"web/c.py": TO_STOCK})
    git(tmp_path, "checkout", "-q", "feature")
    git(tmp_path, "merge", "-q", "--no-edit", "main")
    after_merge = commit(tmp_path, {"web/c.py": None})
    assert causes(drift(tmp_path, "main")) == {
        ("appeared", "stock calls prices"): before_merge,
        ("went", "web calls stock"): after_merge,
    }


def test_past_the_limit_of_the_search_the_cause_is_a_range(tmp_path, monkeypatch):
    monkeypatch.setattr(commits, "_MOST_MAPS", 2)
    base = commit(tmp_path, shop())
    commit(tmp_path, {"web/c.py": TO_STOCK})
    tip = commit(tmp_path)
    (change,) = drift(tmp_path, base)
    assert (change["cause"]["after_commit"], change["cause"]["commit"]) == (base, tip)


def test_a_file_that_is_no_longer_read_casts_doubt(tmp_path):
    commit(tmp_path, shop(environment={"B": "http://stock"}) | {"web/c.py": calling("$B/other")})
    write(tmp_path, {"compose.yaml": "services: [\n"})
    answer = ask(tmp_path, "system_map", {"diff": "HEAD"})
    (change,) = (change for change in answer["drift"] if change["kind"] == "call")
    assert change["change"] == "went" and "compose.yaml" in change["doubt"]
    assert [gap["file"] for gap in answer["coverage"]["gaps"]] == ["compose.yaml"]


def test_the_rest_of_the_system_comes_from_the_index_or_from_other_folders(system, tmp_path):
    system.add("stock", {"Dockerfile": IMAGE, "app.py": serving("/items")})
    system.add("web", {"Dockerfile": IMAGE, "c.py": calling("$API_URL/items")})
    write(tmp_path / "stock", {"app.py": serving("/things")})
    expected = {("went", "web calls stock"): None}
    assert causes(drift(tmp_path / "stock", "HEAD")) == expected
    assert causes(drift(tmp_path, "HEAD", roots=["stock", "web"])) == expected
    listed = system.ask("stock", "list_drift", baseline_ref="HEAD")
    assert causes(listed["architecture_drift"]) == expected
    limited = system.ask("stock", "list_drift", sees=["stock"], baseline_ref="HEAD")
    assert limited["architecture_drift"] == []


def test_a_name_stays_text_in_markdown(tmp_path):
    commit(tmp_path, shop())
    write(tmp_path, {"web/`a|<b>@c.py": TO_STOCK})
    done = run_cli(tmp_path, "map", "--diff", "HEAD", "--format", "markdown")
    assert "| `` web/`a\\|<b>@c.py:2 `` | ` not committed ` |" in done.stdout


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--since", "yesterday"], "is not a date"),
        (["--since", "2001-01-01"], "is kept for 400 days"),
        (["--until", "2001-01-01"], "`until` needs `since`"),
        (["--diff", "nowhere"], "nowhere"),
        (["--diff", "HEAD", "--format", "svg"], "cannot be drawn"),
        (["--format", "markdown"], "needs --diff or --since"),
    ],
)
def test_a_bad_request_names_its_cause(tmp_path, words, cause):
    commit(tmp_path, shop())
    done = run_cli(tmp_path, "map", *words)
    assert done.returncode == 2 and cause in done.stderr
