"""ARCHPROOF_URL."""

import socket

import pytest

from archproof.api.tokens import Tokens
from tests.servers import over_cli, serving
from tests.shop import FLOW, SPEC, WAIVER, ids_in
from tests.support import run_cli, write


@pytest.fixture
def down():
    """The address of a port that this test holds, and on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield {"ARCHPROOF_URL": f"http://127.0.0.1:{held.getsockname()[1]}"}


def test_call_and_index_go_to_the_server(shop, tmp_path):
    data, token = tmp_path / "data", Tokens(tmp_path / "data").create("ci", "write")
    (tmp_path / "empty").mkdir()
    options = ("--root", tmp_path / "empty", "--root", shop)
    with serving(tmp_path / "empty", *options, env={"ARCHPROOF_DATA_DIR": str(data)}) as url:
        env = {"ARCHPROOF_URL": url, "ARCHPROOF_TOKEN": token}
        assert "Indexed mine at" in run_cli(shop, "index", ".", "--repo-id", "mine", env=env).stdout
        assert over_cli(shop, "check_repo", env=env)["repo_id"] == "mine"
        refused = run_cli(shop, "call", "check_repo", env={"ARCHPROOF_URL": url})
        assert (refused.returncode, "unauthorized" in refused.stdout) == (2, True)
    assert [each["registered"] for each in over_cli(shop, "list_repos")["repos"]] == [False]


def test_an_unreachable_server_gives_a_local_answer_that_says_so(shop, down):
    answer = over_cli(shop, "check_repo", env=down)
    assert (ids_in(answer)[0], answer["warnings"][0]["code"]) == (FLOW, "answered_locally")


@pytest.mark.parametrize(
    ("files", "operation", "request_"),
    [
        ({"architecture.ag": None}, "check_repo", {}),
        (
            {
                "architecture.ag": SPEC
                + 'repo Far "https://git.example/a/far"\ncomponent F { repo: Far paths: "**" }'
            },
            "check_repo",
            {},
        ),
        ({}, "list_contract_consumers", {"contract_id": "UsersApi"}),
        ({}, "manage_waiver", {"violation_id": FLOW, **WAIVER}),
    ],
)
def test_what_needs_the_server_is_not_answered_locally(shop, down, files, operation, request_):
    write(shop, files)
    assert over_cli(shop, operation, request_, env=down)["error"]["code"] == "unavailable"
