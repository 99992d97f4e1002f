"""The repository that a git URL means."""

import pytest

from archproof.model.remotes import remote_path, url_problem
from tests.support import commit, run_cli

SPELLINGS = {
    "acme/shop": [
        "https://github.com/acme/shop.git/",
        "git@github.com:acme/shop.git",
        "ssh://git@ssh.github.com:443/acme/shop",
        "github.com/acme/shop",
        "acme/shop",
        "https://git.example/scm/acme/shop.git",
        "https://git.example/gitlab/acme/shop.git",
        "file:///srv/git/acme/shop.git",
        "/srv/git/acme/shop/.git",
    ],
    "acme/shop/backend/api": [
        "https://me:secret@git.example:8443/acme/shop/backend/api.git",
        "git@git.example:acme/shop/backend/api",
    ],
    "stash/backend/api": ["https://gitlab.com/stash/backend/api", "git@host:stash/backend/api"],
    "acme/Our Shop/api": [
        "https://acme@dev.azure.com/acme/Our%20Shop/_git/api",
        "git@ssh.dev.azure.com:v3/acme/Our%20Shop/api",
        "https://acme.visualstudio.com/DefaultCollection/Our%20Shop/_git/api",
    ],
}


@pytest.mark.parametrize("path", SPELLINGS)
def test_every_spelling_gives_the_whole_path(path):
    assert {(remote_path(url), url_problem(url)) for url in SPELLINGS[path]} == {(path, None)}


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("", "names no repository"),
        ("https://github.com/", "names no repository"),
        ("https://github.com/acme", "names an owner"),
        ("https://github.com/*/shop", "its host and its owner"),
        ("https://git.example/${GROUP}/shop", "a placeholder"),
        ("https://github.com/acme/shop.git#main", "a fragment"),
        ("https://github.com/acme/shop@main", "a revision"),
        ("https://github.com/acme/shop/tree/main", "a page"),
        ("https://git.example/acme/shop/-/tree/main", "a page"),
        ("https://git.example/projects/ACME/repos/shop/browse", "a page"),
    ],
)
def test_a_url_that_can_never_match_is_an_error_of_the_spec(tmp_path, url, cause):
    spec = f'repo Shop "{url}"\ncomponent Web {{ repo: Shop paths: "**" }}\n'
    commit(tmp_path, {"architecture.ag": spec, "page.py": ""})
    done = run_cli(tmp_path, "check")
    assert (done.returncode, "architecture.ag:1" in done.stderr) == (2, True)
    assert cause in done.stderr
