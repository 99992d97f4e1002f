"""What `onboard` finds in a source, and where a token may go. These are dry runs."""

import json
import time
from email.utils import formatdate
from types import SimpleNamespace

import pytest

from archproof.engine.context import RequestContext
from archproof.model.errors import ArchproofError
from archproof.onboarding.sources import api_client
from archproof.onboarding.sources.hosts import github_api_url
from archproof.operations.registry import call
from tests.platform.git_hosts import TOKEN, git_host, give_token, outcomes
from tests.support import ask, commit, git

FILES = {"a.py": ""}
NEW = ("planned", "new")
THEN = 1_700_000_000  # the host's clock need not agree with ours
DATE = {"Date": formatdate(THEN, usegmt=True)}


def listed(host, kind="github", owner="acme", **more):
    request = {"source": f"{host.url}/{owner}", "host_kind": kind, "dry_run": True, **more}
    return outcomes(ask(host.folder.parent, "onboard_repos", request))


@pytest.fixture
def acme(host):
    for name in ("web", "users", "orders"):
        host.add(f"acme/{name}", is_empty=False)
    return host


@pytest.fixture
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(api_client, "time", SimpleNamespace(sleep=taken.append, time=time.time))
    return taken


@pytest.mark.parametrize("kind", ["github", "gitlab"])
def test_every_page_is_read_and_the_unwanted_are_skipped(acme, monkeypatch, kind):
    give_token(monkeypatch, acme)
    acme.add("acme/old", is_empty=False, archived=True)
    acme.add("acme/copy", is_empty=False, fork=True)
    acme.add("acme/blank")
    acme.add("other/web", is_empty=False)
    assert listed(acme, kind, exclude=["ord*"]) == {
        "acme/web": NEW,
        "acme/users": NEW,
        "acme/orders": ("skipped", "excluded"),
        "acme/old": ("skipped", "archived"),
        "acme/copy": ("skipped", "fork"),
        "acme/blank": ("skipped", "empty"),
    }
    chosen = listed(acme, kind, include=["copy"], forks=True)
    assert [name for name in chosen if chosen[name] == NEW] == ["acme/copy"]


@pytest.mark.parametrize("page", ["acme/shop", "groups/acme/shop/-/issues", "Acme/Shop/"])
def test_a_public_gitlab_group_needs_no_token(acme, page):
    acme.add("acme/shop/backend/api", is_empty=False)
    acme.add("acme/shop/old", is_empty=False, archived=True)
    acme.add("acme/shop/blank")
    assert listed(acme, "gitlab", page) == {
        "acme/shop/backend/api": NEW,
        "acme/shop/old": ("skipped", "archived"),
        "acme/shop/blank": ("skipped", "empty"),
    }


def test_a_user_s_own_token_lists_what_is_private(host, monkeypatch):
    host.add("ada/notes", is_empty=False)
    give_token(monkeypatch, host)
    assert listed(host, owner="ada") == {"ada/notes": NEW}
    assert any(path.startswith("/api/v3/user/repos?") for path, _ in host.requests)


def test_where_github_has_its_api():
    assert github_api_url("https://github.com") == "https://api.github.com"
    assert github_api_url("https://git.example") == "https://git.example/api/v3"


@pytest.mark.parametrize(
    ("kind", "status", "headers", "message", "seconds"),
    [
        ("github", 403, {"x-ratelimit-remaining": 0, "x-ratelimit-reset": THEN + 90}, "", 90),
        ("github", 403, {"retry-after": 7}, "", 7),
        ("github", 403, {}, "You have exceeded a secondary rate limit.", 60),
        ("gitlab", 429, {"RateLimit-Remaining": 0, "RateLimit-Reset": THEN + 30}, "", 30),
        ("gitlab", 502, {}, "", 1),
    ],
)
def test_a_rate_limit_is_waited_out(acme, pauses, kind, status, headers, message, seconds):
    acme.replies.append(("&page=2", status, {**DATE, **headers}, {"message": message}))
    assert (len(listed(acme, kind)), pauses) == (3, [seconds])


def test_the_last_allowed_request_is_followed_by_a_pause(acme, pauses):
    spent = {**DATE, "x-ratelimit-remaining": 0, "x-ratelimit-reset": THEN + 20}
    acme.replies.append(("users/acme", 200, spent, {"type": "Organization"}))
    assert (len(listed(acme)), pauses) == (3, [20])


def test_a_long_pause_is_an_error(acme, pauses):
    acme.replies.append(("&page=2", 429, {"retry-after": 3000}, {}))
    with pytest.raises(ArchproofError, match="pause of 3000 seconds") as raised:
        listed(acme)
    assert (raised.value.code, pauses) == ("rate_limited", [])


@pytest.mark.parametrize(("status", "header"), [(301, "Location"), (200, "Link")])
def test_a_token_does_not_follow_to_another_host(acme, tmp_path, monkeypatch, status, header):
    give_token(monkeypatch, acme)
    with git_host(tmp_path / "other") as other:
        target = f"{other.url}/api/v3/orgs/acme/repos"
        value = target if header == "Location" else f'<{target}>; rel="next"'
        acme.replies.append(("orgs/acme/repos", status, {header: value}, []))
        with pytest.raises(ArchproofError, match="another scheme, host or port"):
            listed(acme)
        assert other.requests == []


def test_a_redirect_on_the_same_host_is_followed(acme):
    acme.replies.append(("groups/former", 301, {"Location": "/api/v4/groups/acme/projects"}, {}))
    acme.replies.append(("groups/former", 200, {}, []))  # none is archived
    assert len(listed(acme, "gitlab", "former")) == 3


@pytest.mark.parametrize("kept_in", ["file", "variable"])
def test_a_token_goes_only_to_its_own_host(acme, tmp_path, monkeypatch, kept_in):
    acme.is_private = True
    if kept_in == "variable":
        give_token(monkeypatch, acme)
    else:
        (tmp_path / "secrets").write_text(acme.url.replace("://", f"://me:{TOKEN}@") + "\n")
        monkeypatch.setenv("ARCHPROOF_GIT_CREDENTIALS", str(tmp_path / "secrets"))
    assert len(listed(acme)) == 3
    with git_host(tmp_path / "other") as other:
        other.is_private = True
        with pytest.raises(ArchproofError, match="If it is private, give a token"):
            listed(other)
        with pytest.raises(ArchproofError, match="cannot fetch"):
            ask(tmp_path, "index_repo", {"url": f"{other.url}/acme/web.git"})
        assert {authorization for _, authorization in other.requests} == {None}


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((401, {}, {"message": TOKEN}), "HTTP 401. Check the name, and that the token is valid"),
        ((200, {}, f"<html>{TOKEN}".encode()), "does not answer as this kind of host does"),
        ((200, {}, [{"id": 1, "full_name": f"@{TOKEN}/x"}]), "does not answer as"),
        ((200, {}, []), "has no repository. Private ones"),
        ((200, {"Link": '<repos?page=1>; rel="last", <>; rel="next"'}, []), "in a circle"),
    ],
)
def test_an_error_names_its_cause_and_not_the_token(acme, monkeypatch, reply, cause):
    give_token(monkeypatch, acme)
    acme.replies.append(("orgs/acme/repos", *reply))
    with pytest.raises(ArchproofError, match=cause) as raised:
        listed(acme)
    assert TOKEN not in json.dumps(raised.value.as_json())


def test_a_server_keeps_to_its_hosts_and_folders(acme, tmp_path):
    limited = RequestContext.local(tmp_path).with_caller(roots=(acme.folder,), git_hosts=set())
    (tmp_path / "list.txt").write_text(f"{acme.url}/acme/web.git")
    for source in (f"{acme.url}/acme", str(tmp_path), str(tmp_path / "list.txt")):
        with pytest.raises(ArchproofError) as raised:
            call("onboard_repos", {"source": source, "host_kind": "github"}, limited)
        assert raised.value.code == "forbidden"
    sent = call("onboard_repos", {"source": "mine", "urls": [f"{acme.url}/acme/web"]}, limited)
    assert (sent["summary"], acme.requests) == ({"failed": 1}, [])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_list_as_people_write_it(host, tmp_path, encoding):
    lines = [
        "# Our services",
        f"  {host.url}/acme/web.git\t# the shop",
        "",
        f"{host.url}/acme/web/",
        host.url.replace("://", f"://me:{TOKEN}@") + "/acme/users.git",
        f"{host.url}/acme/orders.git,{TOKEN}",
    ]
    (tmp_path / "list.txt").write_bytes("\r\n".join(lines).encode(encoding))
    answer = ask(tmp_path, "onboard_repos", {"source": "list.txt", "dry_run": True})
    assert [(r["name"], r["status"]) for r in answer["repositories"]] == [
        ("acme/web", "planned"),
        ("acme/web", "skipped"),
        ("line 5", "failed"),
        ("line 6", "failed"),
    ]
    assert TOKEN not in json.dumps(answer)


def test_a_folder_of_checkouts(tmp_path):
    top = tmp_path / "code"
    for name in ("web", "team/api", "unit/api", "web/vendor/inner", ".trash/old"):
        commit(top / name, FILES)
    git(top, "clone", "-q", "web", "web-copy")
    git(top / "web-copy", "remote", "set-url", "origin", "git@git.example:acme/web.git")
    git(top / "web", "remote", "add", "origin", "https://git.example/acme/web")
    git(top, "init", "-q", "blank")
    assert outcomes(ask(tmp_path, "onboard_repos", {"source": "code", "dry_run": True})) == {
        "blank": ("skipped", "empty"),
        "team/api": NEW,
        "unit/api": (
            "failed",
            "its id 'api' is taken by team/api. Exclude one, or index it with --repo-id",
        ),
        "web": NEW,
        "web-copy": ("skipped", "the same repository as web"),
    }
