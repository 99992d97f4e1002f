"""Workflow policies, by GitHub's rules for triggers."""

import random
import re

import pytest

from archproof.model.errors import ArchproofError
from tests.policy.judging import codes, idle, verdict_of
from tests.support import commit

SPEC = """
node npm : package_registry {} node images : container_registry {}
component Release { paths: ".github/workflows/release.yml" }
workflow_policy W { %s }
"""
RELEASE = ".github/workflows/release.yml"
ON_TAG = 'allow publish Release -> npm when tag "v*"'
ON_MAIN = 'deny publish * -> npm when branch "main"'
ON_PULLS = "deny publish * -> npm when pull_request"
ORDER = 'require before Release "npm test" -> "npm publish"'
PUBLISH = "a: {steps: [{run: npm publish}]}"


def workflow(on, jobs=PUBLISH, more=""):
    return f"on: {on}\n{more}\njobs: {{{jobs}}}\n"


def judged(root, rule, text, path=RELEASE):
    return verdict_of(root, {"architecture.ag": SPEC % rule, path: text})


def under(condition):
    return f'a: {{steps: [{{run: npm publish, if: "{condition}"}}]}}'


@pytest.mark.parametrize(
    ("rule", "on", "jobs", "is_broken"),
    [
        (ON_MAIN, "push", PUBLISH, True),
        (ON_MAIN, "{push: {branches-ignore: [main]}}", PUBLISH, False),
        (ON_MAIN, "{push: {branches-ignore: [dev]}}", PUBLISH, True),
        (ON_MAIN, "{push: {tags: ['*']}}", PUBLISH, False),
        (ON_MAIN, "{push: {branches: ['**', '!main']}}", PUBLISH, False),
        (ON_MAIN, "{push: {branches: ['**', '!m*', 'ma?in']}}", PUBLISH, True),
        (ON_MAIN, "{push: {paths: [src]}}", PUBLISH, True),
        (ON_MAIN, "{pull_request: {branches: [main]}}", PUBLISH, False),
        (ON_TAG, "{push: {tags: ['v[0-9]+.[0-9]+']}}", PUBLISH, False),
        (ON_TAG, "{push: {tags: ['*']}}", PUBLISH, True),
        (ON_TAG, "{push: {tags: ['v*']}, pull_request: }", PUBLISH, True),
        (ON_TAG, "{push: {tags: ['v*'], branches: [main]}}", PUBLISH, True),
        (ON_TAG, "{push: {tags: ['v*']}, workflow_dispatch: }", PUBLISH, True),
        (ON_TAG, "[push, pull_request]", under("startsWith(github.ref, 'refs/tags/v')"), False),
        (ON_TAG, "[push, pull_request]", under("github.ref_type == 'tag'"), True),
        (ON_PULLS, "pull_request_target", PUBLISH, True),
        (ON_PULLS, "[push, pull_request]", under("${{ github.event_name == 'push' }}"), False),
        # As `if: |` leaves it. With the newline it is a string, and so always true.
        (ON_PULLS, "[push, pull_request]", under("${{ github.event_name == 'push' }}\\n"), True),
        (ON_PULLS, "[push, pull_request]", under("!(github.event_name == 'pull_request')"), False),
        (ON_PULLS, "[push, pull_request]", under("github.ref == 'refs/heads/main'"), False),
        (ON_PULLS, "pull_request_target", under("github.ref == 'refs/heads/main'"), True),
        (ON_PULLS, "[push, pull_request]", under("github.event_name == 'push' || inputs.go"), True),
        (
            ON_PULLS,
            "[push, pull_request]",
            under("!cancelled() && github.event_name == 'push'"),
            False,
        ),
        (ON_PULLS, "pull_request", "a: {steps: [{run: npm publish --dry-run}]}", False),
        (
            ON_PULLS,
            "pull_request",
            "a: {steps: [{run: npm publish --dry-run && npm publish}]}",
            True,
        ),
        (
            ON_PULLS,
            "pull_request",
            'a: {steps: [{run: "# npm publish\\necho npm publish"}]}',
            False,
        ),
        (ON_PULLS, "pull_request", "a: {steps: [{run: pnpm -r publish}]}", True),
        (ON_PULLS, "pull_request", "a: {steps: [{uses: JS-DevTools/npm-publish@v3}]}", True),
        (
            ON_PULLS,
            "pull_request",
            "g: {if: false}, a: {needs: g, steps: [{run: npm publish}]}",
            False,
        ),
        (
            ON_PULLS,
            "pull_request",
            "g: {if: false}, a: {needs: g, if: always(), steps: [{run: npm publish}]}",
            True,
        ),
        (
            "deny publish * -> images when pull_request",
            "[push, pull_request]",
            "a: {steps: [{uses: docker/build-push-action@v6,"
            " with: {push: \"${{ github.event_name != 'pull_request' }}\"}}]}",
            False,
        ),
        (ORDER, "push", "a: {steps: [{run: npm test && npm publish}]}", False),
        (ORDER, "push", "a: {steps: [{run: npm publish && npm test}]}", True),
        (ORDER, "push", "a: {steps: [{run: npm test}]}", False),
        (ORDER, "push", PUBLISH, True),
        (ORDER, "push", f"t: {{steps: [{{run: npm test}}]}}, {PUBLISH}", True),
        (
            ORDER,
            "push",
            "a: {needs: [m], steps: [{run: npm publish}]}, m: {needs: t},"
            " t: {steps: [{run: npm test}]}",
            False,
        ),
    ],
)
def test_steps(rule, on, jobs, is_broken, tmp_path):
    verdict = judged(tmp_path, rule, workflow(on, jobs))
    assert len(verdict["workflow_violations"]) == is_broken
    assert verdict["violations"] == []


@pytest.mark.parametrize(
    ("rule", "grant", "is_broken"),
    [
        ("deny permission * id_token: write", "{id-token: write}", True),
        ("deny permission * id_token: write", "read-all", False),
        ("deny permission * contents: read", "{contents: read}", True),
        ("deny permission * contents: read", "{contents: write}", True),
        ("deny permission * contents: read", "{}", False),
        ('allow permission Release contents: write when tag "v*"', "{contents: write}", True),
        ('allow permission Release contents: write when branch "main"', "write-all", False),
    ],
)
@pytest.mark.parametrize("level", ["workflow", "job"])
def test_permissions(rule, grant, is_broken, level, tmp_path):
    on, line = "{push: {branches: [main]}}", f"permissions: {grant}"
    text = workflow(on, more=line) if level == "workflow" else workflow(on, f"a: {{{line}}}")
    assert judged(tmp_path, rule, text)["passed"] != is_broken


@pytest.mark.parametrize(
    ("scope", "is_broken"),
    [
        ({"kind": "file", "file": RELEASE}, True),
        ({"kind": "component", "component": "Release"}, True),
        ({"kind": "file", "file": "architecture.ag"}, False),
    ],
)
def test_scopes(scope, is_broken, tmp_path):
    files = {"architecture.ag": SPEC % ON_PULLS, RELEASE: workflow("pull_request")}
    assert verdict_of(tmp_path, files, {"scope": scope}, "check_scope")["passed"] != is_broken


def test_default_permissions_are_said_to_be_unknown(tmp_path):
    verdict = judged(tmp_path, "deny permission * contents: write", workflow("push"))
    assert codes(verdict) == ["default_permissions"]


@pytest.mark.parametrize("rule", [ON_TAG, "deny publish * -> npm"])
def test_a_workflow_in_no_component_does_not_escape(rule, tmp_path):
    stray = ".github/workflows/stray.yaml"
    verdict = judged(tmp_path, rule, workflow("{push: {tags: [v1]}}"), stray)
    assert [each["detected"]["file"] for each in verdict["workflow_violations"]] == [stray]


def test_reusable_workflows_and_composite_actions_run_when_their_users_do(tmp_path):
    files = {
        "architecture.ag": SPEC % ON_PULLS,
        ".github/workflows/pr.yml": workflow("pull_request", f"a: {{uses: ./{RELEASE}}}"),
        RELEASE: workflow("workflow_call", "a: {steps: [{uses: ./.github/actions/ship}]}"),
        ".github/actions/ship/action.yml": "runs: {steps: [{run: npm publish}]}",
    }
    (found,) = verdict_of(tmp_path, files)["workflow_violations"]
    assert (found["detected"]["file"], found["detected"]["event"]) == (RELEASE, "pull_request")


@pytest.mark.parametrize("before", [workflow("pull_request"), "on: ["])
def test_a_workflow_may_be_deleted(before, tmp_path):
    commit(tmp_path, {"architecture.ag": SPEC % ON_PULLS, RELEASE: before})
    verdict = verdict_of(tmp_path, {RELEASE: None}, {"mode": "diff"})
    assert verdict["passed"] and "no workflow" in "".join(idle(verdict).values())


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("on: push\njobs:\n\ta: 1\n", 3, "not valid YAML"),
        ("on: push\njobs: [a]\n", 2, "`jobs` must be a mapping"),
        ("jobs: {}\n", 1, "needs the key 'on'"),
        ("on: push\njobs:\n  a:\n    steps: {run: x}\n", 4, "`steps` must be a list"),
        ("on: push\njobs:\n  a:\n    needs: b\n", 4, "there is no job 'b'"),
        ("on: push\njobs:\n  a:\n    needs: a\n", 4, "need each other"),
        ("on: push\npermissions:\n  contents: wirte\njobs: {}\n", 3, "not 'wirte'"),
    ],
)
def test_a_malformed_workflow_gets_its_file_line_and_cause(text, line, cause, tmp_path):
    with pytest.raises(ArchproofError) as refusal:
        judged(tmp_path, ON_PULLS, text)
    assert (refusal.value.span.file, refusal.value.span.line) == (RELEASE, line)
    assert cause in refusal.value.message


FILTERS = {
    "main": "main",
    "*": "[^/]*",
    "**": ".*",
    "rel/*": "rel/[^/]*",
    "rel/**": "rel/.*",
    "v[0-9]+": "v[0-9]+",
    "v*.*": r"v[^/]*\.[^/]*",
    "*-rc": "[^/]*-rc",
}
NAMES = [
    "main",
    "x",
    "x/y",
    "rel/1",
    "rel/1/2",
    "v1",
    "v12",
    "v1.2",
    "v1.2-rc",
    "x-rc",
    "vx",
    "v/x",
]


@pytest.mark.parametrize("seed", range(25))
def test_filters_against_trying_every_name(seed, tmp_path):
    chance = random.Random(seed)
    patterns = [chance.choice(["", "", "!"]) + each for each in chance.sample(sorted(FILTERS), 3)]
    effect, glob = chance.choice(["allow", "deny"]), chance.choice(["main", "rel/*", "v*", "*-rc"])

    def runs(name):
        fitting = [each for each in patterns if re.fullmatch(FILTERS[each.lstrip("!")], name)]
        return bool(fitting) and not fitting[-1].startswith("!")

    def offends(name):
        return runs(name) and bool(re.fullmatch(glob.replace("*", ".*"), name)) == (
            effect == "deny"
        )

    rule = f'{effect} publish Release -> npm when branch "{glob}"'
    verdict = judged(tmp_path, rule, workflow(f"{{push: {{branches: {patterns}}}}}"))
    shown = [
        v["detected"]["ref"].removeprefix("refs/heads/") for v in verdict["workflow_violations"]
    ]
    assert all(map(offends, shown))
    assert shown or not any(map(offends, NAMES))


CALLED = ".github/workflows/called.yml"
CALL = f"uses: ./{CALLED}"


@pytest.mark.parametrize(
    ("rule", "jobs", "called", "is_broken"),
    [
        ("deny publish Release -> npm", f"a: {{{CALL}}}", "npm publish", True),
        (
            'deny publish Release -> npm when tag "*"',
            f"a: {{{CALL}}}",
            "npm publish",
            False,
        ),
        (ORDER, f"a: {{{CALL}}}", "npm publish", True),
        (
            ORDER,
            f"t: {{steps: [{{run: npm test}}]}}, a: {{needs: t, {CALL}}}",
            "npm publish",
            False,
        ),
        (
            ORDER,
            f"t: {{{CALL}}}, a: {{needs: t, steps: [{{run: npm publish}}]}}",
            "npm test",
            False,
        ),
    ],
)
def test_a_workflow_answers_for_those_that_it_calls(rule, jobs, called, is_broken, tmp_path):
    files = {
        "architecture.ag": SPEC % rule,
        RELEASE: f"on: pull_request\njobs: {{{jobs}}}\n",
        CALLED: f"on: workflow_call\njobs: {{b: {{steps: [{{run: {called}}}]}}}}\n",
    }
    found = verdict_of(tmp_path, files)["workflow_violations"]
    assert [each["detected"]["file"] for each in found] == [RELEASE] * is_broken


def test_a_workflow_of_another_repository_is_said_to_be_unread(tmp_path):
    text = "on: push\njobs: {a: {uses: acme/ci/.github/workflows/ship.yml@v1}}\n"
    (note,) = judged(tmp_path, ON_PULLS, text)["coverage"]["unchecked_rules"]
    assert note["could_hide_violation"] and "ship.yml@v1" in note["reason"]


def test_a_branch_may_be_named_in_any_script(tmp_path):
    text = "on: {push: {branches: [producción]}}\njobs: {a: {steps: [{run: npm publish}]}}\n"
    (found,) = judged(tmp_path, "deny publish * -> npm", text)["workflow_violations"]
    assert found["detected"]["ref"] == "refs/heads/producción"


def test_a_misspelt_scope_is_reported(tmp_path):
    verdict = judged(tmp_path, "deny permission * content: write", workflow("push"))
    assert "did you mean 'contents'?" in str(verdict["coverage"]["rules_without_evidence"])
