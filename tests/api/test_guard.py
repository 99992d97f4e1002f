"""Tokens, Host and Origin, roots and limits, on servers that these tests start on loopback."""

import json

import pytest

from archproof import settings
from archproof.api.rates import RateLimit
from archproof.api.tokens import Tokens
from archproof.model.errors import ArchproofError
from tests.servers import http_client, mcp_over_http, over_http, serving
from tests.shop import FLOW, REPO_ID, SPEC, WAIVER
from tests.support import ask, commit, run_cli


def refusal(response):
    return response.status_code, response.json()["error"]["code"]


@pytest.mark.parametrize("options", [["--host", "0.0.0.0"], ["--allow-host", "arch.example"]])
def test_beyond_loopback_needs_tokens(shop, options):
    done = run_cli(shop, "serve", "--port", "0", *options, timeout=120)
    assert (done.returncode, "archproof token create" in done.stderr) == (2, True)


def test_a_server_without_tokens(shop, tmp_path):
    commit(tmp_path / "outside", {"architecture.ag": SPEC, "secret.ag": "component Secret {}"})
    (shop / "link").symlink_to(tmp_path / "outside")
    with serving(shop) as url, http_client(url) as client:
        for path in ("/v1/check_repo", "/mcp"):
            for headers in ({"Host": "evil.example"}, {"Origin": "http://evil.example"}):
                assert refusal(client.post(path, json={}, headers=headers)) == (403, "forbidden")
        assert client.post("/v1/check_repo", headers={"Origin": url}).status_code == 200
        assert client.get("/v1/manifest").json()["tools"][0]["name"] == "check_repo"
        for root in (tmp_path / "outside", "../outside", "link", tmp_path / "absent"):
            request = {"repo": {"root": str(root)}}
            assert refusal(over_http(url, "check_repo", request)) == (403, "forbidden")
        for source in (f"file://{tmp_path}/outside", f"{url}/repo.git"):
            assert refusal(over_http(url, "index_repo", {"url": source})) == (403, "forbidden")
        for imported in ("../outside/secret.ag", "link/secret.ag", f"{tmp_path}/outside/secret.ag"):
            overlay = {"architecture.ag": f'import "{imported}"\n'}
            response = over_http(url, "check_repo", {"overlay": overlay})
            assert (response.status_code, "Secret" in response.text) == (422, False)
        large = client.post("/v1/check_repo", content=b" " * (16 * 1024 * 1024 + 1))
        assert refusal(large) == (413, "too_large")
        assert refusal(client.post("/v1/check_repo", content=b"{\xff")) == (400, "invalid_request")
        assert refusal(client.get("/v1/check_repo")) == (405, "method_not_allowed")
        assert refusal(client.get("/nowhere")) == (404, "not_found")


def test_a_server_with_tokens(shop, tmp_path):
    commit(tmp_path / "other", {"architecture.ag": SPEC})
    ask(tmp_path / "other", "index_repo")
    read = run_cli(shop, "token", "create", "reader").stdout.strip()
    tokens = Tokens(settings.data_dir())
    write, limited = tokens.create("writer", "write"), tokens.create("team", "write", [REPO_ID])
    assert read not in (settings.data_dir() / "tokens.json").read_text()
    waiver = {"violation_id": FLOW, **WAIVER}
    with serving(shop) as url:
        for token in (None, "wrong", json.dumps(read)):
            with http_client(url, token) as client:
                for path in ("/v1/check_repo", "/mcp", "/openapi.json"):
                    assert refusal(client.post(path, json={})) == (401, "unauthorized")
        assert over_http(url, "manage_waiver", {"action": "list"}, read).status_code == 200
        assert refusal(over_http(url, "manage_waiver", waiver, read)) == (403, "forbidden")
        with mcp_over_http(url, read) as client:
            assert not client.call("check_repo").is_error
            assert client.call("manage_waiver", waiver).is_error
        assert not (shop / ".archproof").exists()
        assert over_http(url, "manage_waiver", waiver, write).status_code == 200

        listed = over_http(url, "list_repos", {}, limited).json()["repos"]
        assert [each["repo_id"] for each in listed] == [REPO_ID]
        for repo in ({"repo_id": "other"}, {"repo_id": REPO_ID, "root": str(tmp_path / "other")}):
            assert over_http(url, "check_repo", {"repo": repo}, write).status_code == 200
            assert over_http(url, "check_repo", {"repo": repo}, limited).status_code == 403

        for name in ("reader", "writer", "team"):
            assert run_cli(shop, "token", "revoke", name).returncode == 0
        (settings.data_dir() / "tokens.json").unlink()
        assert [over_http(url, "check_repo", {}, each).status_code for each in (read, None)] == [
            401
        ] * 2


def test_a_damaged_token_file_admits_no_one(tmp_path):
    tokens = Tokens(tmp_path)
    tokens.create("team", "read", ["one"])
    file = tmp_path / "tokens.json"
    file.write_text(file.read_text().replace("repo_ids", "repos"))
    with pytest.raises(ArchproofError, match="json is damaged"):
        tokens.principal("")


def test_rate_limit():
    now = [0.0]
    limit = RateLimit(2, lambda: now[0])
    for _ in range(20):
        limit.admit("one")
    with pytest.raises(ArchproofError, match="more than 2 requests a second"):
        limit.admit("one")
    limit.admit("another")
    now[0] += 0.5
    limit.admit("one")
