"""Signing in through an identity provider, and what its groups then allow."""

import html
import re

import pytest
from joserfc.jwk import ECKey

from archproof.api.pages import routes as pages
from archproof.api.pages import views
from archproof.api.signin import provider as client_side
from archproof.api.signin.configuration import oidc_settings
from archproof.api.signin.groups import member_of, read_grants
from archproof.api.signin.sessions import COOKIE
from archproof.cli.dispatch import main
from archproof.engine.context import RequestContext
from archproof.model.errors import ArchproofError
from archproof.operations.registry import operations
from tests.api.browsing import SITE, csrf, is_signed_in, new_server
from tests.api.identity_provider import identity_provider

GROUPS = """\
groups:
  architects: {scope: write, repos: "*"}
  staff: {scope: read, repos: ["*"]}
  payments:
    scope: write
    repos: [acme/pay-*, acme/ledger]
"""
ADA = {"email": "ada@acme.example", "groups": ["architects", "chess"]}


@pytest.fixture
def groups_file(tmp_path):
    (path := tmp_path / "groups.yml").write_text(GROUPS)
    return path


@pytest.fixture
def provider(groups_file, monkeypatch):
    client_side._client.cache_clear()  # a later provider may get the same port
    with identity_provider() as started:
        started.users["ada"] = ADA
        for name, value in started.variables(SITE, groups_file).items():
            monkeypatch.setenv(name, value)
        yield started


@pytest.fixture
def context(tmp_path):
    return RequestContext.local(tmp_path)


@pytest.fixture
def client(provider, context):
    return new_server(context)


def callback(client, provider, user="ada", destination="/review/"):
    started = client.get("/review/oidc/start", params={"destination": destination})
    return provider.approve(started.headers["location"], user)


def principal(client):
    return client.app.state.sessions.principal(client.cookies[COOKIE])


def test_a_sign_in_may_end_on_another_server(client, provider, context):
    url = callback(client, provider, destination="/review/source?repo=a&file=é b.py#L13")
    other = new_server(context, client.cookies)
    done = other.get(url)
    assert done.headers["location"] == "/review/source?repo=a&file=%C3%A9%20b.py#L13"
    assert all(
        flag in done.headers["set-cookie"] for flag in ("HttpOnly", "Secure", "SameSite=lax")
    )
    assert list(other.cookies) == [COOKIE]
    assert principal(other)[:3] == ("ada@acme.example", "write", None)
    assert other.post("/v1/list_repos").status_code == 401  # a cookie is for the pages alone

    stolen = new_server(context, other.cookies)
    assert other.post("/review/logout", data={"csrf": csrf(stolen)}).status_code == 303
    assert not is_signed_in(stolen)


@pytest.mark.parametrize("host", ["archproof.example", "127.0.0.1"])
def test_no_route_is_open_though_there_is_no_token(client, host):
    paths = [f"/v1/{name}" for name in operations()]
    paths += [f"/review/{name}" for name in {*views.PAGES, *pages.FORMS}]
    paths += ["/mcp", "/metrics", "/openapi.json", "/webhooks/github", "/webhooks/gitlab"]
    form = {"csrf": client.app.state.sessions.csrf("")}
    for path in paths:
        for method in ("GET", "POST"):
            response = client.request(method, path, data=form, headers={"Host": host})
            assert response.status_code in (401, 403, 404, 405), (method, path)
    assert client.get("/review/").status_code == client.post("/mcp").status_code == 401


def test_two_tabs_sign_in_at_once(client, provider):
    urls = [callback(client, provider, destination=f"/review/?tab={n}") for n in (1, 2)]
    assert [client.get(url).headers["location"][-5:] for url in urls] == ["tab=1", "tab=2"]


@pytest.mark.parametrize("destination", ["//else.example/review/", "https://else.example", ""])
def test_a_sign_in_leads_only_to_our_pages(client, provider, destination):
    url = callback(client, provider, destination=destination)
    assert client.get(url).headers["location"] == "/review/"


def test_a_code_works_once_and_only_for_its_own_attempt(client, provider, context):
    first, second = callback(client, provider), callback(client, provider)
    assert "another browser" in new_server(context).get(first).text
    crossed = first.partition("&")[0] + "&" + second.partition("&")[2]
    assert "invalid_grant" in client.get(crossed).text  # PKCE
    assert not is_signed_in(client)

    url = callback(client, provider)
    again = new_server(context, client.cookies)
    assert (client.get(url).status_code, again.get(url).status_code) == (303, 401)


@pytest.mark.parametrize(
    "claims",
    [
        {"nonce": "other"},
        {"nonce": None},
        {"aud": "other"},
        {"iss": "https://a.example"},
        {"exp": 1},
    ],
    ids=str,
)
def test_a_wrong_id_token_is_refused(client, provider, claims):
    provider.id_claims = claims
    assert "was not accepted" in client.get(callback(client, provider)).text
    assert not is_signed_in(client)


def test_a_wrong_signature_is_refused_and_a_new_key_is_learnt(client, provider):
    provider.signing_key = ECKey.generate_key(auto_kid=True)
    assert "bad_signature" in client.get(callback(client, provider)).text
    provider.key = provider.signing_key
    assert client.get(callback(client, provider)).status_code == 303


def test_groups_may_come_from_userinfo_but_only_for_the_same_person(client, provider):
    provider.id_claims, provider.userinfo_claims = {"groups": None}, {"sub": "bob"}
    assert client.get(callback(client, provider)).status_code == 401
    provider.userinfo_claims = {}
    assert client.get(callback(client, provider)).status_code == 303


@pytest.mark.parametrize(
    ("claim", "claims"),
    [
        ("realm_access.roles", {"realm_access": {"roles": ["staff"]}}),
        ("https://acme.example/groups", {"https://acme.example/groups": ["staff"]}),
        ("hd", {"hd": "staff"}),
    ],
)
def test_the_claim_of_the_groups_can_be_named(provider, context, monkeypatch, claim, claims):
    monkeypatch.setenv("ARCHPROOF_OIDC_GROUPS_CLAIM", claim)
    provider.users["7"] = {**ADA, "email_verified": False, "preferred_username": "ci", **claims}
    client = new_server(context)
    client.get(callback(client, provider, "7"))
    assert principal(client)[:2] == ("ci (7)", "read")


@pytest.mark.parametrize("method", ["client_secret_post", "none"])
def test_other_ways_for_the_client_to_prove_itself(provider, context, monkeypatch, method):
    provider.metadata["token_endpoint_auth_methods_supported"] = [method]
    if method == "none":
        monkeypatch.delenv("ARCHPROOF_OIDC_CLIENT_SECRET")
    client = new_server(context)
    assert client.get(callback(client, provider)).status_code == 303


def test_a_refusal_says_why(client, provider):
    provider.users["bob"] = {"email": "<b>ob", "groups": ["chess"]}
    refused = client.get(callback(client, provider, "bob"))
    assert refused.status_code == 403
    assert "&lt;b&gt;ob is in no group" in refused.text and "groups: chess" in refused.text
    url = re.sub(r"code=\w+", "error=access_denied", callback(client, provider))
    assert "refused: access_denied" in client.get(url).text
    assert not is_signed_in(client)


@pytest.mark.parametrize(
    ("metadata", "said"),
    [
        ({"issuer": "https://a.example"}, "does not match"),
        ({"token_endpoint": "http://a.example/token"}, "no token_endpoint with TLS"),
        ({"error": "down"}, "cannot be used"),
    ],
)
def test_a_provider_that_cannot_be_used(client, provider, metadata, said):
    provider.metadata |= metadata
    assert said in html.unescape(client.get("/review/oidc/start").text)


def test_changes_of_the_configuration_reach_open_sessions(
    client, provider, context, groups_file, monkeypatch
):
    client.get(callback(client, provider))
    groups_file.write_text("groups: {chess: {scope: read, repos: acme/web}}")
    assert principal(client)[1:3] == ("read", {"acme/web"})
    groups_file.write_text("groups: {chess: {scope: read, secret_word: acme/web}}")
    damaged = client.get("/review/")
    assert (damaged.status_code, "secret_word" in damaged.text) == (503, False)
    assert damaged.headers["content-type"].startswith("text/html")
    groups_file.write_text("groups: {others: {scope: read, repos: '*'}}")
    assert not is_signed_in(client)

    groups_file.write_text(GROUPS)
    assert is_signed_in(client)
    monkeypatch.setenv("ARCHPROOF_OIDC_ISSUER", f"{provider.url}/other")
    assert not is_signed_in(new_server(context, client.cookies))
    assert main(["token", "sign-out", "ada@acme.exampel"]) == 2
    assert main(["token", "sign-out", "ada@acme.example"]) == 0
    assert not is_signed_in(client)


def test_what_several_groups_add_up_to(groups_file):
    def member(*groups):
        registered = ["acme/pay-api", "acme/web", "other/acme/pay-api"]
        return member_of(groups, "ada", read_grants(groups_file), lambda: registered)

    assert member() is member("Architects") is None
    assert member("payments")[1:3] == ("write", {"acme/pay-api", "acme/ledger"})
    assert member("payments", "architects")[1:3] == ("write", None)
    both = member("payments", "staff")
    assert both.repo_ids is None and both.may("write", "acme/pay-api")
    assert not (
        both.may("write") or both.may("write", "acme/web") or both.may("admin", "acme/ledger")
    )
    groups_file.write_text('groups: {"*": {scope: write, repos: nothing/*}}')
    assert member().repo_ids == set()


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("", "is empty"),
        ("groups: {a: {scope: read}}", "'repos' is missing"),
        ("groups: {a: {scope: read, repo: x}}", "unknown key 'repo'"),
        ("groups: {a: {scope: wirte, repos: x}}", "read, write, admin"),
        ("groups:\n a:\n  scope: read\n  repos:\n", "not empty"),
        ("groups:\n a:\n  scope: read\n  repos: x, y", "need a list"),
        ("groups: {a: {scope: read, repos: x}, a: {scope: write, repos: x}}", "repeated"),
    ],
)
def test_a_mistake_in_the_groups_stops_the_start(provider, groups_file, text, said):
    groups_file.write_text(text)
    with pytest.raises(ArchproofError, match=said):
        oidc_settings()


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("ISSUER", "", "also needs ARCHPROOF_OIDC_ISSUER"),
        ("ISUER", "x", "ARCHPROOF_OIDC_ISSUER"),
        ("ISSUER", "http://login.example", "must start with https"),
        ("PUBLIC_URL", "http://archproof.example", "must be like"),
        ("PUBLIC_URL", f"{SITE}/review", "with no path"),
        ("GROUPS_FILE", "absent.yml", "no file of groups"),
    ],
)
def test_a_mistake_in_the_settings_stops_the_start(provider, monkeypatch, name, value, said):
    monkeypatch.setenv(f"ARCHPROOF_OIDC_{name}", value)
    with pytest.raises(ArchproofError, match=said):
        oidc_settings()
