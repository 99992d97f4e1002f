"""Tags and owners that a repository's own files give its components."""

import json

import pytest

from tests.policy.judging import verdict_of
from tests.support import commit, run_cli, write

CODE = {"libs/a/x.ts": "import '../b/x';", "libs/b/x.ts": ""}
SOURCES = {
    "project.json": {
        "libs/a/project.json": '{"tags": ["ui"]}',
        "libs/b/project.json": '// ours\r\n{"tags": ["db"],}',
    },
    "package.json": {
        "libs/a/package.json": json.dumps({"nx": {"tags": ["ui"]}}),
        "libs/b/package.json": json.dumps({"nx": {"tags": ["db"]}}),
        "nx.json": "{}",
    },
    "catalog": {
        f"libs/{name}/catalog-info.yaml": f"kind: Component\nmetadata: {{name: x, tags: [{tag}]}}"
        for name, tag in (("a", "ui"), ("b", "db"))
    },
    "CODEOWNERS": {".github/CODEOWNERS": "* @acme/ui\n/libs/b/ @acme/db\n"},
}


def spec(rule):
    return {"architecture.ag": f'component Libs {{ each: "libs/*" }}\ninvariant R {{ {rule} }}\n'}


@pytest.mark.parametrize("source", SOURCES)
def test_each_source(source, tmp_path):
    by = "owner" if source == "CODEOWNERS" else "tag"
    write(tmp_path, CODE | SOURCES[source])
    assert not verdict_of(tmp_path, spec(f'deny flow {by} "ui" -> {by} "db"'))["passed"]
    assert not verdict_of(tmp_path, spec(f'deny flow * except {by} "db" -> *'))["passed"]
    assert verdict_of(tmp_path, spec(f'deny flow {by} "db" -> {by} "ui"'))["passed"]


@pytest.mark.parametrize("rule", ['deny flow tag "uii" -> *', 'deny flow tag "uii" -> tag "db"'])
def test_a_tag_that_nothing_has_is_no_pass_unless_that_may_be(rule, tmp_path):
    write(tmp_path, CODE | SOURCES["project.json"] | spec(rule))
    assert run_cli(tmp_path, "check").returncode == 2
    write(tmp_path, spec(f"{rule} optional: true"))
    assert run_cli(tmp_path, "check").returncode == 0


def test_a_change_cannot_retag_itself_out_of_a_rule_but_may_add_a_project(tmp_path):
    rule = spec('deny flow * except tag "app" -> tag "db"')
    files = SOURCES["project.json"] | {
        "libs/c/project.json": '{"tags": ["app"]}',
        "libs/c/x.ts": "",
    }
    commit(tmp_path, CODE | files | rule | {"libs/a/x.ts": ""})
    write(tmp_path, {"libs/d/project.json": '{"tags": ["app"]}', "libs/d/x.ts": "import '../b/x';"})
    assert run_cli(tmp_path, "check", "--diff", "HEAD").returncode == 0
    write(tmp_path, CODE | {"libs/a/project.json": '{"tags": ["app"]}'})
    assert run_cli(tmp_path, "check").returncode == 0
    assert run_cli(tmp_path, "check", "--diff", "HEAD").returncode == 1
