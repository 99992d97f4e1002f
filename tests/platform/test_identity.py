"""Which repository a URL means, and which commit a name means, on both stores."""

import pytest

from archproof.engine.context import RequestContext
from archproof.model.errors import ArchproofError
from archproof.operations.registry import call
from archproof.store.records import Registration
from tests.platform.cluster import entry_of, index
from tests.shop import WAIVER, ids_in
from tests.support import commit, git

SHOP, BILLING = "acme/shop/backend/api", "acme/billing/backend/api"
CODE = {"web/page.py": "", "db/rows.py": ""}
SPEC = """
component Web { paths: "web/**" }
component Db { paths: "db/**" }
invariant Apart { deny flow Web -> Db }
"""
BREAKS = {"web/page.py": "import db.rows\n"}


@pytest.fixture
def hosted(tmp_path, monkeypatch):
    """Makes a repository, which git fetches over SSH through a local command."""
    monkeypatch.setenv("GIT_SSH_VARIANT", "simple")
    monkeypatch.setenv("GIT_SSH_COMMAND", f'cd "{tmp_path}/host" && sh -c "$2" #')

    def make(path, files):
        commit(tmp_path / "host" / path, files)
        return f"git@git.example:{path}"

    return make


def passes(context, repo_id):
    return call("check_repo", {"repo_id": repo_id}, context)["passed"]


def store_as_released(context, repo_id):
    """Version 0.1 kept only the last two segments of an origin."""
    context.services.store().change(
        Registration, repo_id, lambda entry: entry._replace(origin="backend/api")
    )


def test_paths_that_end_alike_are_two_repositories(context, hosted):
    for path, change in [(SHOP, BREAKS), (BILLING, {})]:
        url = hosted(path, {"architecture.ag": SPEC, **CODE, **change})
        assert call("index_repo", {"url": url}, context)["repo_id"] == path
    assert (passes(context, SHOP), passes(context, BILLING)) == (False, True)


def test_a_default_id_never_replaces_another_repository(context, tmp_path):
    for path in (SHOP, BILLING):
        commit(tmp_path / path, {"architecture.ag": SPEC, **CODE})
    call("index_repo", {"url": (tmp_path / SHOP).as_uri()}, context)
    call("index_repo", {"repo": {"root": str(tmp_path / SHOP)}}, context)
    for place in ({"url": (tmp_path / BILLING).as_uri()}, {"repo": {"root": BILLING}}):
        with pytest.raises(ArchproofError, match=r"is taken by .*--repo-id"):
            call("index_repo", place, context)


@pytest.mark.parametrize("by_url", [True, False])
def test_a_stored_short_id_keeps_its_waivers_and_tokens(context, hosted, tmp_path, by_url):
    places = {}
    for path in (SHOP, BILLING):
        url, clone = hosted(path, {"architecture.ag": SPEC, **CODE, **BREAKS}), tmp_path / path
        git(tmp_path, "clone", "-q", url, clone)
        places[path] = {"url": url} if by_url else {"repo": {"root": str(clone)}}
    call("index_repo", {**places[SHOP], "repo_id": "backend/api"}, context)
    store_as_released(context, "backend/api")
    (violation,) = ids_in(call("check_repo", {"repo_id": "backend/api"}, context))
    call("manage_waiver", {"repo_id": "backend/api", "violation_id": violation, **WAIVER}, context)

    token = context.with_caller(repo_ids={"backend/api"})
    with pytest.raises(ArchproofError, match="may not"):
        call("index_repo", places[BILLING], token)
    assert call("index_repo", places[BILLING], context)["repo_id"] == BILLING
    assert call("index_repo", places[SHOP], token)["repo_id"] == "backend/api"
    assert call("index_repo", places[SHOP], context)["repo_id"] == "backend/api"
    assert {each.repo_id for each in context.services.store().registrations()} == {
        "backend/api",
        BILLING,
    }
    assert (passes(token, "backend/api"), passes(context, BILLING)) == (True, False)


@pytest.mark.parametrize("written", [f"https://git.example/{SHOP}.git", "git.example/backend/api"])
def test_a_central_spec_tells_such_paths_apart(context, hosted, tmp_path, written):
    spec = f"""
    repo Shop "{written}"
    repo Billing "ssh://git@git.example:2222/{BILLING}.git"
    component Web {{ repo: Shop paths: "web/**" }}
    component Db {{ repo: Shop paths: "db/**" }}
    component Invoices {{ repo: Billing paths: "**" }}
    invariant Apart {{ deny flow Web -> Db }}
    """
    call("index_repo", {"url": hosted("acme/rules", {"architecture.ag": spec})}, context)
    for path in (SHOP, BILLING):
        call("index_repo", {"url": hosted(path, CODE | BREAKS)}, context)
    assert (passes(context, SHOP), passes(context, BILLING)) == (False, True)
    git(tmp_path, "clone", "-q", f"git@git.example:{SHOP}", "clone")
    assert not call("check_repo", {}, RequestContext.local(tmp_path / "clone"))["passed"]


def test_a_stored_short_declaration_adopts_no_stranger(context, hosted):
    spec = f'repo Shop "https://git.example/{SHOP}"\ncomponent Web {{ repo: Shop paths: "**" }}'
    call("index_repo", {"url": hosted("acme/rules", {"architecture.ag": spec})}, context)
    context.services.store().change(
        Registration, "acme/rules", lambda e: e._replace(declares=("backend/api",))
    )
    call("index_repo", {"url": hosted(SHOP, CODE)}, context)
    assert entry_of(context, SHOP)["spec_repo"] == "acme/rules"
    call("index_repo", {"url": hosted(BILLING, CODE)}, context)
    assert entry_of(context, BILLING)["no_spec"]


@pytest.mark.parametrize("by_url", [True, False])
@pytest.mark.parametrize("name", ["release", "20261230", "deadbeef", "ab" * 20])
def test_a_branch_is_followed_whatever_else_has_its_name(context, tmp_path, name, by_url):
    root = tmp_path / "shop"
    first = commit(root, {"architecture.ag": SPEC, **CODE})
    git(root, "tag", name)
    git(root, "branch", name)
    index(context, root, by_url=by_url, ref=name)
    git(root, "symbolic-ref", "HEAD", f"refs/heads/{name}")
    tip = commit(root, BREAKS)
    git(root, "checkout", "-q", "main")
    assert call("index_repo", {"repo_id": "shop"}, context)["commit"] == tip
    entry = entry_of(context, "shop")
    assert (entry["ref"], entry["commit"]) == (name, tip)
    assert index(context, root, by_url=by_url, ref=f"refs/tags/{name}")["commit"] == first


def test_a_revision_is_indexed_but_not_followed(context, tmp_path):
    root = tmp_path / "shop"
    first, _ = commit(root, {"architecture.ag": SPEC, **CODE}), commit(root)
    for revision in (first[:6], first.upper(), "main~1"):
        assert index(context, root, ref=revision)["commit"] == first
        assert "ref" not in entry_of(context, "shop")
