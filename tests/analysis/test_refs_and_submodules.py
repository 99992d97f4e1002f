"""What a diff makes of a name that git finds ambiguous, and of a submodule."""

import pytest

from tests.analysis.test_other_rules import APART, BREAKS, DB, FILES, OTHER, WEB
from tests.support import commit, git, run_cli, write


def status(root, *flags):
    return run_cli(root, "check", *flags).returncode


@pytest.mark.parametrize("base", ["main", "main~0", "origin/main"])
@pytest.mark.parametrize("has_local_branch", [True, False])
def test_a_tag_does_not_stand_in_for_the_base(tmp_path, base, has_local_branch):
    clone = tmp_path / "clone"
    commit(tmp_path / "origin", FILES)
    git(tmp_path, "clone", "-q", "origin", clone)
    git(clone, "checkout", "-q", "-b", "feature")
    if not has_local_branch:
        git(clone, "branch", "-D", "main")
    commit(clone, BREAKS)
    git(clone, "tag", base.removesuffix("~0"))
    assert status(clone, f"--diff={base}") == 1
    assert status(clone, f"--diff=refs/tags/{base}") == 0


def test_a_branch_wins_over_a_short_commit_id_but_not_a_whole_one(tmp_path):
    clean, guilty = commit(tmp_path, FILES), commit(tmp_path, BREAKS)
    git(tmp_path, "branch", guilty[:8], clean)
    git(tmp_path, "update-ref", f"refs/heads/{clean}", guilty)
    assert (status(tmp_path, "--diff", guilty[:8]), status(tmp_path, "--diff", clean)) == (1, 1)


def with_submodule(tmp_path, path, inside, files):
    root = tmp_path / "repo"
    commit(tmp_path / "library", inside)
    commit(root, files)
    git(root, "-c", "protocol.file.allow=always", "submodule", "add", "-q", "../library", path)
    commit(root)
    return root


@pytest.mark.parametrize(
    ("selects", "expected"),
    [
        ('paths: "vendor/**"', 1),
        ('paths: "vendor/api/**"', 1),
        ('paths: "vendor/api/v1/*.proto"', 1),
        ('paths: "vendor/**/*.proto"', 1),
        ('each: "vendor/*"', 1),
        ('paths: "vendor/own/**"', 0),
    ],
)
def test_a_submodule_that_moves_is_a_change(tmp_path, selects, expected):
    spec = f"""
    component Api {{ {selects} }}
    component Docs {{ paths: "**/*.md" }}
    change_policy Documented {{ require touched Docs when touched Api }}
    """
    files = {"architecture.ag": spec, "api.md": "", "vendor/own/a.proto": ""}
    root = with_submodule(tmp_path, "vendor/api", {"v1/a.proto": ""}, files)
    assert status(root, "--diff=HEAD") == 0
    commit(root / "vendor/api", {"v1/a.proto": "// new\n"})
    assert (status(root, "--diff=HEAD"), status(root, "--staged")) == (expected, 0)
    git(root, "add", "-A")
    assert status(root, "--staged") == expected
    commit(root)
    git(tmp_path, "clone", "-q", root, "clone")  # which has no checkout of the submodule
    assert status(tmp_path / "clone", "--diff=HEAD~") == expected


@pytest.fixture
def shared_rules(tmp_path):
    files = {**FILES, "architecture.ag": f'import "shared/rules.ag"\n{WEB}{DB}{OTHER}'}
    return with_submodule(tmp_path, "shared", {"rules.ag": APART}, files)


def test_a_change_cannot_excuse_itself_by_moving_a_submodule(shared_rules):
    commit(shared_rules / "shared", {"rules.ag": ""})
    commit(shared_rules, BREAKS)
    flags = [(), ("--locked",), ("--accept-exceptions",)]
    assert [status(shared_rules, "--diff=HEAD~", *each) for each in flags] == [1, 1, 0]


def test_nor_by_removing_it(shared_rules):
    git(shared_rules, "rm", "-q", "shared")
    write(shared_rules, {"architecture.ag": WEB + DB + OTHER, **BREAKS})
    done = run_cli(shared_rules, "check", "--diff=HEAD")
    assert (done.returncode, "the submodule shared lacks" in done.stderr) == (2, True)
    assert status(shared_rules, "--diff=HEAD", "--accept-exceptions") == 0


def test_an_old_branch_obeys_a_rule_that_came_with_a_submodule(shared_rules):
    commit(shared_rules / "shared", {"rules.ag": ""})
    commit(shared_rules)
    git(shared_rules, "branch", "feature")
    commit(shared_rules / "shared", {"rules.ag": APART})
    commit(shared_rules)
    git(shared_rules, "checkout", "-q", "feature")
    git(shared_rules / "shared", "checkout", "-q", "HEAD~")
    commit(shared_rules, BREAKS)
    assert (status(shared_rules), status(shared_rules, "--diff=main")) == (0, 1)
